//! Multi-round-trip requests: how a stateless server asks the client for input.

use mcp_parity_model::Json;

use super::{elicitation, sampling};
use crate::call::{Notice, WatchedRequest};
use crate::judge::RuleContext;
use crate::message::{CLIENT_CAPABILITIES, Lenient};
use crate::recent::{Recent, digest};
use crate::rule::rules;
use crate::shapes::{requests, results};
use crate::text::quote;

rules! {
    ONLY_THREE_METHODS = "mrtr/only-three-methods", Error, R5..=R5, "2026-07-28/basic/patterns/mrtr#supported-requests",
        "Only `tools/call`, `prompts/get` and `resources/read` get an `input_required` result.",
        "Answer other methods from what the request holds.";
    HAS_REQUESTS_OR_STATE = "mrtr/has-requests-or-state", Error, R5..=R5, "2026-07-28/basic/patterns/mrtr#server-requirements-basic-workflow",
        "An `input_required` result has `inputRequests`, `requestState` or both.",
        "Say what is needed, or give a state with which to try again.";
    REQUEST_ENTRIES = "mrtr/request-entries", Error, R5..=R5, "2026-07-28/basic/patterns/mrtr#server-requirements-basic-workflow",
        "Each entry of `inputRequests` asks for elicitation, sampling or roots.",
        "Write each as `{\"method\": …, \"params\": …}` with one of those three methods.";
    DECLARED_ONLY = "mrtr/declared-only", Error, R5..=R5, "2026-07-28/basic/patterns/mrtr#server-requirements-basic-workflow",
        "Input is asked for only through capabilities that the request declared.",
        "Answer error -32021 when the capability is missing.";
    RESPONSES_VALIDATED = "mrtr/responses-validated", Warning, R5..=R5, "2026-07-28/basic/patterns/mrtr#error-handling",
        "A retry whose `inputResponses` are not objects gets a JSON-RPC error.",
        "Check each response's shape, and answer -32602.";
    EXTRA_IGNORED = "mrtr/extra-ignored", Warning, R5..=R5, "2026-07-28/basic/patterns/mrtr#error-handling",
        "A retry is not refused for having responses that were not asked for.",
        "Read only the keys that you need.";
    MISSING_ASKED_AGAIN = "mrtr/missing-asked-again", Warning, R5..=R5, "2026-07-28/basic/patterns/mrtr#error-handling",
        "A retry that lacks a response is not refused.",
        "Ask for the missing input again with another `input_required` result.";
}

const MAX_KEYS: usize = 64;

/// By the request that got an `input_required` result, digests of the keys that it asked for.
#[derive(Default)]
pub(crate) struct Rounds(Recent<Vec<u64>>);

/// What stays the same when a request is sent again.
fn identity(call: &WatchedRequest, state: &Json) -> Json {
    let members = ["name", "uri", "arguments"].map(|key| call.params.member(key).clone());
    Json::Array(
        members
            .into_iter()
            .chain([call.method.into(), state.clone()])
            .collect(),
    )
}

impl Rounds {
    pub(crate) fn answered(&mut self, call: &WatchedRequest, judge: &mut RuleContext) {
        if !judge.applies(ONLY_THREE_METHODS) {
            return;
        }
        if call.params.has("inputResponses") || call.params.has("requestState") {
            self.retried(call, judge);
        }
        let Some(result) = call.result_of_type("input_required") else {
            return;
        };
        let may_ask = matches!(call.method, "tools/call" | "prompts/get" | "resources/read");
        let is_sound =
            judge.require(ONLY_THREE_METHODS, may_ask, || {
                format!("`{}` got an `input_required` result", call.method)
            }) && results::INPUT_REQUIRED.check(result, "an `input_required` result", judge);
        if !is_sound {
            return;
        }
        judge.require(
            HAS_REQUESTS_OR_STATE,
            result.has("inputRequests") || result.has("requestState"),
            || "an `input_required` result has neither `inputRequests` nor `requestState`",
        );
        check_requests(result, call.params.meta(CLIENT_CAPABILITIES), judge);
        let keys: Vec<_> = result
            .entries("inputRequests")
            .map(|(key, _)| digest(key))
            .collect();
        if keys.len() <= MAX_KEYS {
            self.0
                .insert(&identity(call, result.member("requestState")), keys);
        }
    }

    fn retried(&self, call: &WatchedRequest, judge: &mut RuleContext) {
        let Some(asked) = self
            .0
            .get(&identity(call, call.params.member("requestState")))
        else {
            return;
        };
        let responses = || call.params.entries("inputResponses");
        let given: Vec<_> = responses().map(|(key, _)| digest(key)).collect();
        if responses()
            .any(|(key, response)| asked.contains(&digest(key)) && response.as_object().is_none())
        {
            judge.require(
                RESPONSES_VALIDATED,
                call.error.is_some(),
                || "a retry with a malformed response was not refused",
            );
        } else if asked.iter().any(|key| !given.contains(key)) {
            judge.expect_result(MISSING_ASKED_AGAIN, call, "a retry that lacked a response");
        } else if given.len() > asked.len() {
            judge.expect_result(EXTRA_IGNORED, call, "a retry with an extra response");
        }
    }
}

/// Judges the `inputRequests` of a result or a task.
pub(crate) fn check_requests(holder: &Json, declared: &Json, judge: &mut RuleContext) {
    for (key, entry) in holder.entries("inputRequests") {
        let method = entry.str_at("method").unwrap_or_default();
        let (Some(capability), Some((_, shape))) =
            (sampling::capability_for(method), requests::of(method))
        else {
            let message = format!(
                "the input request {} is not for elicitation, sampling or roots",
                quote(key)
            );
            judge.fail_as("method", REQUEST_ENTRIES.level, REQUEST_ENTRIES, &message);
            continue;
        };
        judge.pass(REQUEST_ENTRIES);
        judge.require(DECLARED_ONLY, declared.has(capability), || {
            format!(
                "the server asked for `{method}`, though the request did not declare `{capability}`"
            )
        });
        let none = Json::Object(Default::default());
        let params = entry.get("params").unwrap_or(&none);
        if shape.check(params, &format!("the params of `{method}`"), judge) {
            let request = Notice {
                id: None,
                method,
                params,
            };
            sampling::asked(&request, declared, judge);
            elicitation::asked(&request, declared, judge);
        }
    }
}
