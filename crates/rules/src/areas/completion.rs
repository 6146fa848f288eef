//! Completion of arguments.

use mcp_parity_model::Json;

use crate::call::WatchedRequest;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message;
use crate::rule::rules;
use crate::shapes::ValueLocation;

rules! {
    CAPABILITY_DECLARED = "completion/capability-declared", Error, R2..=R5, "2026-07-28/server/utilities/completion#capabilities",
        "A server that suggests values declares `completions`.",
        "Add `\"completions\": {}` to the capabilities.";
    RESULT_SHAPE = "completion/result-shape", Error, R1..=R5, "2026-07-28/server/utilities/completion#completion-results",
        "`completion.values` is an array of at most 100 strings.",
        "Reply with `completion: { values: [...] }`. Of more than 100, send the first 100 and set `hasMore`.";
    UNSUPPORTED = "completion/unsupported", Warning, R2..=R5, "2026-07-28/server/utilities/completion#error-handling",
        "Without `completions`, `completion/complete` gets error -32601.",
        "Declare the capability, or remove the handler.";
    INVALID_PARAMS = "completion/invalid-params", Warning, R2..=R5, "2026-07-28/server/utilities/completion#error-handling",
        "Completing for an unknown prompt, or with no argument, gets error -32602.",
        "Check `ref` and `argument` before suggesting values.",
        needs("completions");
}

const MAX_VALUES: usize = 100;

pub(crate) fn check_count(values: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    if values
        .as_array()
        .is_some_and(|values| values.len() > MAX_VALUES)
    {
        place.fail(
            RESULT_SHAPE,
            &format!("has more than {MAX_VALUES} values"),
            judge,
        );
    }
}

pub(crate) fn answered(call: &WatchedRequest, judge: &mut RuleContext) {
    let what = match (call.method, &call.input) {
        ("completion/complete", SentInput::UnlistedPrompt) => "completing for an unknown prompt",
        ("completion/complete", SentInput::BadParams) => "completing without `ref` or `argument`",
        _ => return,
    };
    judge.expect_code(INVALID_PARAMS, call, message::INVALID_PARAMS, what);
}
