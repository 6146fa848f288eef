//! `resultType`, which every result of the stateless revision has.

use crate::call::WatchedRequest;
use crate::judge::RuleContext;
use crate::message::{CLIENT_CAPABILITIES, Lenient, TASKS_EXTENSION};
use crate::rule::rules;
use crate::session::ConversationState;
use crate::text::show;

rules! {
    TYPE_PRESENT = "result/type-present", Error, R5..=R5, "2026-07-28/basic#result-responses",
        "Every result has `resultType`.",
        "Add `\"resultType\": \"complete\"`, and to lists `ttlMs` and `cacheScope` as well.";
    TYPE_KNOWN = "result/type-known", Error, R5..=R5, "2026-07-28/basic#resulttype",
        "`resultType` is `complete`, `input_required`, or a value of an extension that both sides \
         declared.",
        "Use `complete` for a final result.";
}

/// Tells whether the result is in the form of the stateless revision at all. One that is not
/// lacks that revision's other members for the same reason.
pub(crate) fn check_type(
    call: &WatchedRequest,
    session: &ConversationState,
    judge: &mut RuleContext,
) -> bool {
    if !judge.applies(TYPE_PRESENT) {
        return false;
    }
    let Some(kind) = call.result.and_then(|result| result.get("resultType")) else {
        let effect = match call.method {
            "tools/list" => "see no tools",
            "prompts/list" => "see no prompts",
            "resources/list" => "see no resources",
            _ => "reject it",
        };
        let (method, revision) = (call.method, judge.revision());
        let message =
            format!("the `{method}` result lacks `resultType`; hosts on {revision} will {effect}");
        judge.fail(TYPE_PRESENT, message);
        return false;
    };
    judge.pass(TYPE_PRESENT);
    let mut extensions = call.params.meta(CLIENT_CAPABILITIES).entries("extensions");
    let may_be_extension =
        extensions.any(|(name, _)| name != TASKS_EXTENSION && session.declares(name));
    let is_known = match kind.as_str() {
        Some("complete" | "input_required" | "task") => true,
        Some(_) => may_be_extension,
        None => false,
    };
    judge.require(TYPE_KNOWN, is_known, || {
        format!(
            "the `{}` result has {} as its `resultType`",
            call.method,
            show(kind)
        )
    })
}
