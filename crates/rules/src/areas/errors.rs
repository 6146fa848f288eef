//! The codes and wording of errors, whatever caused them.

use crate::call::WatchedRequest;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{
    ELICITATION_REQUIRED, HEADER_MISMATCH, MISSING_CAPABILITY, RESOURCE_NOT_FOUND,
    UNSUPPORTED_VERSION,
};
use crate::rule::rules;

rules! {
    RESERVED_RANGE = "errors/reserved-range", Error, R5..=R5, "2026-07-28/basic#error-codes",
        "Of the codes from -32020 to -32099, only the defined ones are sent, each for its purpose.",
        "Give the server's own errors codes outside -32768 to -32000.";
    RETIRED_CODES = "errors/retired-codes", Error, R5..=R5, "2026-07-28/basic#error-codes",
        "The codes -32002 and -32042 are no longer sent.",
        "Use -32602 for a missing resource, and an `input_required` result for a URL elicitation.";
    LEGACY_RANGE = "errors/legacy-range", Warning, R5..=R5, "2026-07-28/basic#error-codes",
        "No other code from -32768 to -32000 is sent, apart from the five of JSON-RPC.",
        "Use a standard code, or one outside that range.";
    CONCISE_MESSAGE = "errors/concise-message", Warning, R1..=R5, "2026-07-28/schema#error",
        "An error's message is short, and not many lines such as a stack trace.",
        "Keep one sentence in `message`, and move details to `data` or stderr.";
}

/// Lenient, since "one sentence" cannot be measured.
const MAX_LINES: usize = 3;
const MAX_CHARS: usize = 1000;

pub(crate) fn check(call: &WatchedRequest, judge: &mut RuleContext) {
    let (Some(error), Some(code)) = (call.error, call.code()) else {
        return;
    };
    let is_misused = code == UNSUPPORTED_VERSION
        && call.input == SentInput::Valid
        && call.method != "initialize";
    let is_retired = matches!(code, RESOURCE_NOT_FOUND | ELICITATION_REQUIRED);
    let is_defined = matches!(
        code,
        HEADER_MISMATCH | MISSING_CAPABILITY | UNSUPPORTED_VERSION
    );
    let is_reserved = (-32099..=-32020).contains(&code) && !is_defined && !is_retired;
    let is_legacy =
        matches!(code, -32019..=-32000 | -32599..=-32100 | -32699..=-32604 | -32768..=-32701);
    judge.require(RETIRED_CODES, !is_retired, || {
        format!("error {code} is retired in this revision")
    });
    judge.require(
        RESERVED_RANGE,
        !is_reserved && !is_misused,
        || match is_misused {
            true => format!("error {code} refused a request whose version the server supports"),
            false => format!("error {code} is in the range that the protocol keeps for itself"),
        },
    );
    judge.require(LEGACY_RANGE, !is_legacy || is_retired, || {
        format!("error {code} is in a range that new servers should leave alone")
    });
    let message = error.str_at("message").unwrap_or_default();
    let is_short = message.lines().count() <= MAX_LINES && message.chars().count() <= MAX_CHARS;
    judge.require(CONCISE_MESSAGE, is_short, || {
        format!("an error's message runs to more than {MAX_LINES} lines or {MAX_CHARS} characters")
    });
}
