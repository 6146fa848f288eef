//! How a server turns away a request with no credentials, false ones or too few rights.
//!
//! The specification's authorization is optional, and a server with a key of its own is not
//! bound by it. So its MUSTs are errors only where the server shows that it means to follow it.

use mcp_parity_model::{Level, challenge_parameter};

use super::response::WatchedResponse;
use crate::judge::RuleContext;
use crate::rule::rules;

rules! {
    AUTHENTICATED = "http/authenticated", Note, R1..=R5, "2026-07-28/basic/transports/streamable-http#security--endpoint",
        "A request without credentials is refused. This SHOULD is a note, since a server may be \
         public on purpose.",
        "Require a token, unless anyone who can reach the server may use it.",
        any_http();
    CHALLENGE_401 = "auth/challenge-401", Warning, R2..=R5, "2026-07-28/basic/authorization#error-handling",
        "A request that is refused for having no token gets 401. This MUST is a warning, since \
         the server may have a scheme of its own.",
        "Answer 401: clients start to log in on no other status.",
        http();
    INVALID_TOKEN = "auth/invalid-token-401", Error, R2..=R5, "2026-07-28/basic/authorization#token-handling",
        "A protected server answers a made-up token with 401. Another refusal is a warning.",
        "Verify the token of every request, and answer 401 if that fails.",
        http();
    SCOPE_403 = "auth/scope-403", Error, R2..=R5, "2026-07-28/basic/authorization#error-handling",
        "A challenge that says `insufficient_scope` comes with 403.",
        "Keep 401 for tokens that are missing or invalid.",
        http();
    SCOPE_CHALLENGE = "auth/scope-challenge", Warning, R4..=R5, "2026-07-28/basic/authorization#runtime-insufficient-scope-errors",
        "That challenge has `scope` and `resource_metadata`.",
        "Name all the scopes that the request needs, and the metadata's URL.",
        http();
}

#[derive(Default)]
pub(super) struct AuthWatch {
    has_credentials: bool,
    refuses_strangers: bool,
}

impl AuthWatch {
    pub(super) fn may_be_protected(&self) -> bool {
        self.has_credentials || self.refuses_strangers
    }

    /// Tells whether the response is about credentials, and nothing else.
    pub(super) fn responded(
        &mut self,
        response: &WatchedResponse,
        judge: &mut RuleContext,
    ) -> bool {
        let (http, outcome) = (response.http, response.outcome());
        let is_denied = matches!(http.status, 401 | 403);
        // A transcript holds no value of a real credential.
        let is_real =
            |(name, value): &(String, String)| value.is_empty() && !name.starts_with("mcp-");
        if http.request_headers.iter().any(is_real) {
            self.has_credentials = true;
            check_scope(response, judge);
            return is_denied;
        }
        if http.request_header("authorization").is_some() {
            let message = format!("a made-up token {outcome}; 401 is required");
            match http.status {
                401 => judge.pass(INVALID_TOKEN),
                _ if !self.refuses_strangers => {}
                200..300 => judge.fail(INVALID_TOKEN, message),
                _ => judge.fail_at(Level::Warning, INVALID_TOKEN, message),
            }
            return true;
        }
        // A firewall may object to whatever else a probe did.
        if http.status == 403 && http.tampered && !self.has_credentials {
            return true;
        }
        if is_denied {
            self.refuses_strangers = true;
            judge.pass(AUTHENTICATED);
            judge.require(CHALLENGE_401, http.status == 401, || {
                format!("a request without credentials {outcome}; 401 is required")
            });
        } else if http.is_success() && response.is_to_request() && response.code().is_none() {
            let mut judge = judge.aside();
            judge.fail(AUTHENTICATED, "requests are served without credentials");
        }
        is_denied || self.has_credentials
    }
}

fn check_scope(response: &WatchedResponse, judge: &mut RuleContext) {
    let challenge = response.http.header("www-authenticate").unwrap_or_default();
    let parameter = |name| challenge_parameter(challenge, name);
    if parameter("error").as_deref() != Some("insufficient_scope") {
        return;
    }
    judge.require(SCOPE_403, response.status == 403, || {
        let status = response.status;
        format!("`insufficient_scope` came with HTTP {status}; 403 is required")
    });
    let mut wanted = ["scope", "resource_metadata"].into_iter();
    let missing = wanted.find(|name| parameter(name).is_none());
    let problem = missing.map(|name| format!("an `insufficient_scope` challenge lacks `{name}`"));
    judge.verdict(SCOPE_CHALLENGE, problem);
}
