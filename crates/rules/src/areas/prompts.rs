//! Prompts.

use mcp_parity_model::Json;

use crate::call::WatchedRequest;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{INVALID_PARAMS, Lenient};
use crate::rule::rules;
use crate::shapes::ValueLocation;

rules! {
    CAPABILITY_DECLARED = "prompts/capability-declared", Error, R1..=R5, "2026-07-28/server/prompts#capabilities",
        "A server that has prompts declares `prompts`.",
        "Add `\"prompts\": {}` to the capabilities.";
    LIST_WORKS = "prompts/list-works", Error, R1..=R5, "2026-07-28/server/prompts#capabilities",
        "`prompts/list` gives an array of well-formed prompts, each with a `name`.",
        "Return `[]` for no prompts, and leave optional members out instead of sending null.",
        needs("prompts");
    GET_SHAPE = "prompts/get-shape", Error, R1..=R5, "2026-07-28/server/prompts#promptmessage",
        "Each message of a prompt has the role `user` or `assistant`, and one content block.",
        "Use `user` in place of `system`, and one message for each block.",
        needs("prompts");
    EMBEDDED_RESOURCE = "prompts/embedded-resource", Error, R1..=R5, "2026-07-28/server/prompts#embedded-resources",
        "A resource inside a prompt has a MIME type.",
        "Add `mimeType` to the resource.",
        needs("prompts");
    UNKNOWN_NAME = "prompts/unknown-name", Warning, R1..=R5, "2026-07-28/server/prompts#error-handling",
        "A prompt that is not listed gets error -32602.",
        "Look the name up first, and answer -32602 if it is not there.",
        needs("prompts");
    MISSING_ARGUMENT = "prompts/missing-argument", Warning, R1..=R5, "2026-07-28/server/prompts#error-handling",
        "A prompt without one of its required arguments gets error -32602.",
        "Check the required arguments before filling in the prompt.",
        needs("prompts");
}

pub(crate) fn check_embedded(block: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    if block.str_at("type") != Some("resource") {
        return;
    }
    if block.member("resource").has("mimeType") {
        judge.pass(EMBEDDED_RESOURCE);
    } else {
        place.fail(
            EMBEDDED_RESOURCE,
            "embeds a resource without `mimeType`",
            judge,
        );
    }
}

pub(crate) fn answered(call: &WatchedRequest, judge: &mut RuleContext) {
    match (call.method, &call.input) {
        ("prompts/list", SentInput::Valid) if !call.params.has("cursor") => {
            judge.expect_list(LIST_WORKS, call);
        }
        ("prompts/get", SentInput::UnlistedPrompt) => {
            judge.expect_code(
                UNKNOWN_NAME,
                call,
                INVALID_PARAMS,
                "getting an unknown prompt",
            );
        }
        ("prompts/get", SentInput::MissingPromptArgument) => {
            let what = "getting a prompt without a required argument";
            judge.expect_code(MISSING_ARGUMENT, call, INVALID_PARAMS, what);
        }
        _ => {}
    }
}
