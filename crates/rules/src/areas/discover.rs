//! `server/discover`, and versions in the stateless revision.

use std::sync::Arc;

use mcp_parity_model::{Direction, Ending, Exchange, Frame, Json, Level, ProcessEnd};

use super::jsonrpc;
use crate::Rule;
use crate::call::WatchedRequest;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{
    CLIENT_INFO, Lenient, METHOD_NOT_FOUND, PROTOCOL_VERSION, UNSUPPORTED_VERSION,
};
use crate::rule::{R5, rules};
use crate::session::ConversationState;
use crate::text::quote;

rules! {
    OPENING_ANSWERED = "discover/opening-answered", Warning, R1..=R4, "2026-07-28/basic/versioning#backward-compatibility-with-initialization-based-versions",
        "A server with a handshake answers an opening `server/discover`, with any error, and \
         lives on.",
        "Answer requests that come before `initialize` with an error, and keep reading.",
        own();
    IMPLEMENTED = "discover/implemented", Error, R5..=R5, "2026-07-28/server/discover#discoverresult",
        "`server/discover` is answered with `supportedVersions` and `capabilities`.",
        "Implement the method, and return both members.";
    VERSIONS_CONSISTENT = "discover/versions-consistent", Note, R5..=R5, "2026-07-28/basic/versioning#protocol-version-negotiation",
        "Error -32022 and `server/discover` list the same stateless versions.",
        "Build both from one list.";
    OPTIONAL_FOR_CLIENT = "discover/optional-for-client", Note, R5..=R5, "2026-07-28/server/discover#when-to-call",
        "A list is served to a client that has not called `server/discover`.",
        "Keep no state that `server/discover` must set up.";
    UNSUPPORTED_ERROR = "version/unsupported-error", Error, R5..=R5, "2026-07-28/basic/versioning#protocol-version-negotiation",
        "A request for an unknown version gets error -32022, with `supported` and `requested` in \
         its `data`.",
        "Check the version of every request, not only of the first.";
    INITIALIZE_NAMES_VERSIONS = "version/initialize-names-versions", Warning, R5..=R5, "2026-07-28/basic/versioning#backward-compatibility-with-initialization-based-versions",
        "A server that refuses `initialize` says which versions it speaks.",
        "Name them in the error's message, which is all that an older client can show.";
    REMOVED_METHODS = "version/removed-methods", Note, R5..=R5, "2026-07-28/changelog#major-changes",
        "Methods that the revision dropped, such as `ping`, get error -32601.",
        "Serve them only after a handshake.";
}

const ADVICE: &str = "newer clients open that way; answer with an error";

/// The `server/discover` that a client sends before it knows the server's era.
#[derive(Default)]
pub(crate) struct FirstDiscover {
    pub(crate) was_tried: bool,
    id: Option<Json>,
    unanswered: Option<Arc<Frame>>,
}

impl FirstDiscover {
    pub(crate) fn sent(&mut self, message: &Json, session: &ConversationState) {
        if session.revision.is_none() && message.str_at("method") == Some("server/discover") {
            self.was_tried = true;
            self.id = message.get("id").cloned();
        }
    }

    /// Tells whether the exchange is the opening one.
    pub(crate) fn ended(&mut self, exchange: &Exchange) -> bool {
        let is_it =
            exchange.method() == Some("server/discover") && exchange.id() == self.id.as_ref();
        if is_it && matches!(exchange.ending, Ending::Abandoned | Ending::TimedOut) {
            self.unanswered = Some(Arc::clone(&exchange.request));
        }
        is_it
    }

    pub(crate) fn answered_late(&mut self, reply: &Json) {
        if reply.get("id") == self.id.as_ref() {
            self.unanswered = None;
        }
    }

    /// Silence means something only from a server that then took the handshake.
    pub(crate) fn finish(&self, session: &ConversationState, judge: &mut RuleContext) {
        if let (Some(request), true) = (&self.unanswered, session.has_shaken_hands) {
            let mut judge = judge.aside();
            judge.wire.push((Direction::Sent, request));
            let message = format!("`server/discover` as the first message got no reply; {ADVICE}");
            judge.fail(OPENING_ANSWERED, message);
        }
    }
}

pub(crate) fn exit_fault(end: &ProcessEnd) -> (&'static Rule, String) {
    let message = format!("{end} when `server/discover` was the first message; {ADVICE}");
    (OPENING_ANSWERED, message)
}

/// The reply to an opening `server/discover` that did not settle on the stateless revision.
pub(crate) fn not_settled(
    call: &WatchedRequest,
    session: &mut ConversationState,
    judge: &mut RuleContext,
) {
    judge.pass(OPENING_ANSWERED);
    match call
        .result
        .map(|result| result.member("supportedVersions").as_array())
    {
        Some(Some(versions)) => session.advertised_versions = versions.to_vec(),
        Some(None) => {
            let message =
                "`server/discover` succeeded without `supportedVersions`, as if any method would";
            judge.fail_at(Level::Warning, jsonrpc::UNKNOWN_METHOD, message);
        }
        None => {}
    }
}

pub(crate) fn answered(
    call: &WatchedRequest,
    session: &mut ConversationState,
    judge: &mut RuleContext,
) {
    if call.input != SentInput::Valid {
        return;
    }
    if call.method == "server/discover" {
        match call.result {
            Some(result) => session.learn(result),
            // Without `clientInfo`, the rule on that speaks.
            None if call.params.meta(CLIENT_INFO).is_null() => {}
            None => judge.expect_result(IMPLEMENTED, call, "`server/discover`"),
        }
    } else if session.sent_count() == 1
        && call.method.ends_with("/list")
        && call.code() != Some(METHOD_NOT_FOUND)
    {
        judge.expect_result(
            OPTIONAL_FOR_CLIENT,
            call,
            "a list request as the first message",
        );
    }
}

/// A request for an unsupported version or a removed method.
pub(crate) fn refused(call: &WatchedRequest, session: &ConversationState, judge: &mut RuleContext) {
    if call.input == SentInput::RemovedMethod {
        let (method, outcome) = (quote(call.method), call.outcome());
        judge.require(
            REMOVED_METHODS,
            call.code() == Some(METHOD_NOT_FOUND),
            || {
                format!(
                    "{method}, which this revision dropped, {outcome}; error -32601 is expected"
                )
            },
        );
        return;
    }
    if call.code() != Some(UNSUPPORTED_VERSION) {
        let what = "a request for a version that does not exist";
        return judge.expect_code(UNSUPPORTED_ERROR, call, UNSUPPORTED_VERSION, what);
    }
    let data = call.error_data();
    let supported = data.items_at("supported");
    let is_whole =
        !supported.is_empty() && data.member("requested") == call.params.meta(PROTOCOL_VERSION);
    judge.require(
        UNSUPPORTED_ERROR,
        is_whole,
        || "error -32022 lacks `data.supported`, or the requested version in `data.requested`",
    );
    if is_whole && !session.advertised_versions.is_empty() {
        let is_stateless = |version: &&Json| version.as_str() >= Some(R5.as_str());
        let covers = |a: &[Json], b: &[Json]| {
            b.iter()
                .filter(is_stateless)
                .take(100)
                .all(|v| a.contains(v))
        };
        let agree = covers(supported, &session.advertised_versions)
            && covers(&session.advertised_versions, supported);
        judge.require(
            VERSIONS_CONSISTENT,
            agree,
            || "error -32022 lists other versions than `server/discover` does",
        );
    }
}
