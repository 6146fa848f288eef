//! The statuses of the stateless revision, and what it does with the requests of older ones.

use super::response::WatchedResponse;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{
    CLIENT_CAPABILITIES, INVALID_PARAMS, Lenient, METHOD_NOT_FOUND, MISSING_CAPABILITY,
    PROTOCOL_VERSION, UNSUPPORTED_VERSION,
};
use crate::rule::rules;
use crate::session::ConversationState;

rules! {
    META_INVALID = "http/meta-invalid-400", Error, R5..=R5, "2026-07-28/basic#_meta",
        "The error for a request that lacks a required `_meta` field comes with status 400.",
        "Check `_meta` before the response starts, and set the status.",
        http();
    CAPABILITY = "http/missing-capability-400", Error, R5..=R5, "2026-07-28/basic#_meta",
        "Error -32021 comes with status 400.",
        "Start the response only once there is something to send, and set the status.",
        http();
    VERSION = "http/unsupported-version-400", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#protocol-version-header",
        "Error -32022 comes with status 400.",
        "Check the version before the response starts, and set the status.",
        http();
    UNKNOWN_METHOD = "http/unknown-method-404", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#protocol-version-header",
        "Error -32601 for a method that the server lacks comes with status 404.",
        "Look the method up before the response starts, and set the status.",
        http();
    GET_DELETE = "http/get-delete-405", Warning, R5..=R5, "2026-07-28/basic/transports/streamable-http#earlier-streamable-http-revisions",
        "A server that refuses the handshake answers GET and DELETE with 405.",
        "Allow only POST on the endpoint.",
        http();
    HEADERS_IGNORED = "http/legacy-headers-ignored", Warning, R5..=R5, "2026-07-28/basic/transports/streamable-http#earlier-streamable-http-revisions",
        "A server that refuses the handshake ignores `Mcp-Session-Id` and `Last-Event-ID`, and \
         returns no session id.",
        "Remove what is left of session handling.",
        http();
}

/// Tells whether the request has a part that only older revisions know.
pub(super) fn older_request(
    response: &WatchedResponse,
    is_stateless_only: bool,
    judge: &mut RuleContext,
) -> bool {
    let (http, outcome) = (response.http, response.outcome());
    let is_bare = matches!(http.method.as_str(), "GET" | "DELETE");
    let mut headers = ["Mcp-Session-Id", "Last-Event-ID"].into_iter();
    let header = headers.find(|name| http.request_header(name).is_some());
    match header {
        _ if !is_stateless_only => {}
        _ if is_bare => {
            judge.require(GET_DELETE, http.status == 405, || {
                format!("{} {outcome}; 405 is expected", http.method)
            });
        }
        Some(name) if !http.is_success() => {
            judge.fail(
                HEADERS_IGNORED,
                format!("a request with `{name}` {outcome}"),
            );
        }
        Some(_) => {
            let has_session = http.header("mcp-session-id").is_some();
            judge.require(
                HEADERS_IGNORED,
                !has_session,
                || "a response has a session id",
            );
        }
        None => {}
    }
    is_bare || header.is_some()
}

pub(super) fn statuses(
    response: &WatchedResponse,
    session: &ConversationState,
    judge: &mut RuleContext,
) {
    let (Some(code), Some(request)) = (response.code(), &response.http.request) else {
        return;
    };
    // With neither field, it is a request of the older era.
    let meta = response.params().member("_meta");
    if !judge.applies(VERSION) || !(meta.has(PROTOCOL_VERSION) || meta.has(CLIENT_CAPABILITIES)) {
        return;
    }
    let (rule, status) = match (code, SentInput::of(request, session)) {
        (INVALID_PARAMS, SentInput::MissingMeta) => (META_INVALID, 400),
        // After a notification, the status has left already.
        (MISSING_CAPABILITY, _) if response.http.messages().count() == 1 => (CAPABILITY, 400),
        (UNSUPPORTED_VERSION, _) => (VERSION, 400),
        (
            METHOD_NOT_FOUND,
            SentInput::UnknownMethod | SentInput::RemovedMethod | SentInput::Undeclared(_),
        ) => (UNKNOWN_METHOD, 404),
        _ => return,
    };
    judge.require(rule, response.status == status, || {
        let found = response.status;
        format!("error {code} came with HTTP {found}; {status} is required")
    });
}
