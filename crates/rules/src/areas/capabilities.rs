//! What the server declares, against what it does.

use mcp_parity_model::Json;

use super::{completion, logging, prompts, resources, tasks, tools};
use crate::call::{Notice, WatchedRequest};
use crate::catalog::WatchedList;
use crate::formats::{has_meta_key_outline, is_meta_key};
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{Lenient, METHOD_NOT_FOUND, MISSING_CAPABILITY};
use crate::rule::rules;
use crate::session::ConversationState;
use crate::shapes::ValueLocation;
use crate::text::quote;

rules! {
    UNDECLARED_METHOD = "capabilities/undeclared-method", Note, R1..=R5, "2026-07-28/schema#methodnotfounderror",
        "The methods of a capability that the server did not declare get error -32601.",
        "Register a feature's handlers only if it is declared.";
    MISSING_CLIENT_CAPABILITY = "capabilities/missing-client-capability", Error, R5..=R5, "2026-07-28/basic#_meta",
        "Error -32021 names what is missing in the object `data.requiredCapabilities`.",
        "Send an object such as `{\"sampling\": {}}`, not a list of names.";
    LIST_CHANGED_DECLARED = "capabilities/list-changed-declared", Note, R1..=R5, "2026-07-28/server/tools#capabilities",
        "A `list_changed` notification comes only if `listChanged` was declared for that list.",
        "Declare `listChanged: true`, or do not send the notification.";
    EXTENSION_ID_FORMAT = "extensions/id-format", Error, R5..=R5, "2026-07-28/basic/versioning#extension-negotiation",
        "An extension's id is a `_meta` key with a prefix.",
        "Name it like `com.example/my-extension`.";
}

pub(crate) fn check_extension_ids(extensions: &Json, _: &ValueLocation, judge: &mut RuleContext) {
    for (id, _) in extensions.as_object().into_iter().flatten() {
        let problem = (!id.contains('/') || !is_meta_key(id))
            .then(|| format!("{} is not a valid id for an extension", quote(id)));
        let is_must = !id.contains('/') || !has_meta_key_outline(id);
        judge.error_if(is_must, |judge| judge.verdict(EXTENSION_ID_FORMAT, problem));
    }
}

pub(crate) fn answered(call: &WatchedRequest, judge: &mut RuleContext) {
    if call.code() == Some(MISSING_CAPABILITY) {
        let is_named = call
            .error_data()
            .member("requiredCapabilities")
            .as_object()
            .is_some();
        judge.require(
            MISSING_CLIENT_CAPABILITY,
            is_named,
            || "error -32021 has no object in `data.requiredCapabilities`",
        );
    }
    let declared_rule = match call.method.split('/').next() {
        Some("tools") => Some(tools::CAPABILITY_DECLARED),
        Some("resources") => Some(resources::CAPABILITY_DECLARED),
        Some("prompts") => Some(prompts::CAPABILITY_DECLARED),
        Some("completion") => Some(completion::CAPABILITY_DECLARED),
        Some("tasks") => Some(tasks::CAPABILITY_DECLARED).filter(|rule| judge.applies(rule)),
        _ => None,
    };
    let SentInput::Undeclared(capability) = call.input else {
        if let Some(rule) = declared_rule.filter(|_| call.succeeded()) {
            judge.pass(rule);
        }
        return;
    };
    // An SDK's default handlers answer with nothing, which offers no feature.
    let has_substance = call
        .result
        .is_some_and(|result| match WatchedList::of(call.method) {
            Some(list) => list.items(result).next().is_some(),
            None if capability == "completions" => {
                !result.member("completion").items_at("values").is_empty()
            }
            None => call.succeeded() && !call.method.ends_with("subscribe"),
        });
    if let Some(rule) = declared_rule.filter(|_| has_substance) {
        return judge.fail(
            rule,
            format!("the server serves {capability}, but does not declare that capability"),
        );
    }
    let rule = if capability == "completions" {
        completion::UNSUPPORTED
    } else {
        UNDECLARED_METHOD
    };
    judge.require(rule, call.code() == Some(METHOD_NOT_FOUND), || {
        let (method, outcome) = (call.method, call.outcome());
        format!(
            "`{method}` {outcome}, though `{capability}` is not declared; error -32601 is expected"
        )
    });
}

pub(crate) fn heard(notice: &Notice, session: &ConversationState, judge: &mut RuleContext) {
    if session.capabilities.is_none() {
        return;
    }
    let topic = notice.method.trim_start_matches("notifications/");
    if let Some(list) = topic.strip_suffix("/list_changed") {
        judge.require(
            LIST_CHANGED_DECLARED,
            session.capability(list).is_true("listChanged"),
            || {
                format!(
                    "the server sent `{}` without declaring `{list}.listChanged`",
                    notice.method
                )
            },
        );
    } else if topic == "message" {
        judge.require(
            logging::CAPABILITY_DECLARED,
            session.declares("logging"),
            || "the server sends log messages, but does not declare `logging`",
        );
    }
}
