//! Log messages and their levels.

use mcp_parity_model::Json;

use crate::call::{Notice, WatchedRequest};
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{INVALID_PARAMS, LOG_LEVEL, LOG_LEVELS, Lenient};
use crate::rule::{R5, rules};
use crate::session::ConversationState;

rules! {
    CAPABILITY_DECLARED = "logging/capability-declared", Error, R1..=R5, "2026-07-28/server/utilities/logging#capabilities",
        "A server that sends log messages declares `logging`.",
        "Add `\"logging\": {}` to the capabilities, or log to stderr.";
    SET_LEVEL = "logging/set-level", Note, R1..=R4, "2025-11-25/server/utilities/logging#setting-log-level",
        "`logging/setLevel` takes each of the eight levels.",
        "Implement the method, and map the levels that your logger lacks to the nearest.",
        needs("logging");
    INVALID_LEVEL = "logging/invalid-level", Warning, R1..=R5, "2026-07-28/server/utilities/logging#error-handling",
        "A level that does not exist gets error -32602.",
        "Check the level against the eight of RFC 5424.",
        needs("logging");
    MESSAGE_SHAPE = "logging/message-shape", Error, R1..=R5, "2026-07-28/server/utilities/logging#log-message-notifications",
        "A log message has one of the eight levels, and `data`.",
        "Write `warning`, not `warn`, and put the text in `data`.";
    LEVEL_RESPECTED = "logging/level-respected", Note, R1..=R5, "2026-07-28/server/utilities/logging#per-request-log-level",
        "Nothing below the level that the client asked for is sent.",
        "Compare each message's level with the client's before sending it.",
        needs("logging");
    OPT_IN_ONLY = "logging/opt-in-only", Error, R5..=R5, "2026-07-28/server/utilities/logging#per-request-log-level",
        "Log messages come only during a request that names a level.",
        "Send none unless the request has `io.modelcontextprotocol/logLevel`.";
    REQUEST_STREAM_ONLY = "logging/request-stream-only", Error, R5..=R5, "2026-07-28/server/utilities/logging#per-request-log-level",
        "Log messages are not sent on a subscription.",
        "Send each with the request that caused it.";
    NO_SECRETS = "logging/no-secrets", Warning, R1..=R5, "2026-07-28/server/utilities/logging#security",
        "A log message holds none of the secrets that parity knows of. It is no error, since \
         parity tells a secret by its name alone.",
        "Remove credentials from what is logged.",
        needs("logging");
}

pub(crate) fn searched(secret: Option<&str>, judge: &mut RuleContext) {
    let problem = secret.map(|label| format!("a log message holds a secret: {label}"));
    judge.verdict(NO_SECRETS, problem);
}

fn severity(level: &Json) -> Option<usize> {
    LOG_LEVELS
        .iter()
        .position(|known| level.as_str() == Some(known))
}

pub(crate) fn bad_level(
    call: &WatchedRequest,
    session: &ConversationState,
    judge: &mut RuleContext,
) {
    if !session.lacks("logging") {
        judge.expect_code(INVALID_LEVEL, call, INVALID_PARAMS, "an unknown log level");
    }
}

/// The least severity that the client wants.
#[derive(Default)]
pub(crate) struct Floor {
    /// From `logging/setLevel`.
    of_session: Option<usize>,
    /// A request that wanted logs was given up on, and may still be running.
    has_orphan: bool,
}

impl Floor {
    pub(crate) fn given_up(&mut self, params: &Json) {
        self.has_orphan |= !params.meta(LOG_LEVEL).is_null();
    }

    pub(crate) fn answered(&mut self, call: &WatchedRequest, judge: &mut RuleContext) {
        if call.method == "logging/setLevel" && call.input == SentInput::Valid {
            judge.expect_result(SET_LEVEL, call, "`logging/setLevel`");
            if call.succeeded() {
                self.of_session = severity(call.params.member("level"));
            }
        }
    }

    pub(crate) fn heard(
        &self,
        notice: &Notice,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        if notice.method != "notifications/message" || self.has_orphan {
            return;
        }
        let pending = || session.pending_requests();
        let floor = if judge.revision() == R5 {
            let levels = pending().map(|request| request.member("params").meta(LOG_LEVEL));
            let floor = levels.filter(|level| !level.is_null()).map(severity).min();
            judge.require(
                OPT_IN_ONLY,
                floor.is_some(),
                || "the server sent a log message that no request asked for",
            );
            floor.flatten()
        } else {
            let is_changing =
                pending().any(|request| request.str_at("method") == Some("logging/setLevel"));
            self.of_session.filter(|_| !is_changing)
        };
        if let (Some(floor), Some(level)) = (floor, severity(notice.params.member("level"))) {
            judge.require(LEVEL_RESPECTED, level >= floor, || {
                format!(
                    "the server logged at `{}`, below the `{}` that was asked for",
                    LOG_LEVELS[level], LOG_LEVELS[floor]
                )
            });
        }
    }
}
