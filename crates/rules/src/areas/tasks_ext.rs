//! The tasks extension of 2026-07-28.

use mcp_parity_model::Json;

use super::mrtr;
use crate::call::WatchedRequest;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{
    CLIENT_CAPABILITIES, INVALID_PARAMS, Lenient, METHOD_NOT_FOUND, MISSING_CAPABILITY,
    TASKS_EXTENSION,
};
use crate::recent::Recent;
use crate::rule::{R5, rules};
use crate::session::ConversationState;
use crate::shapes::MessageShape;
use crate::shapes::results::TASK;
use crate::text::{looks_made_up, quote};

rules! {
    OPT_IN = "tasks-ext/opt-in", Error, R5..=R5, "2026-07-28/basic/versioning#extension-negotiation",
        "Only a request that declares the extension gets a task.",
        "Run the tool to its end, or answer error -32021.",
        needs(TASKS_EXTENSION);
    METHODS_NEED_CAPABILITY = "tasks-ext/methods-need-capability", Error, R5..=R5, "2026-07-28/basic/versioning#extension-negotiation",
        "A task method whose request does not declare the extension gets error -32021.",
        "Check the request's `extensions` before looking the task up.",
        needs(TASKS_EXTENSION);
    CREATE_RESULT = "tasks-ext/create-result", Error, R5..=R5, "2026-07-28/basic#resulttype",
        "Only `tools/call` gets the result type `task`, with the task's members at the top.",
        "Put `taskId`, `status`, both times and `ttlMs` directly in the result.",
        needs(TASKS_EXTENSION);
    DURABLE = "tasks-ext/durable", Error, R5..=R5, "2026-07-28/basic/versioning#extension-negotiation",
        "`tasks/get` finds a task as soon as it is announced.",
        "Store the task before replying to the call.",
        needs(TASKS_EXTENSION);
    GET_BY_STATUS = "tasks-ext/get-by-status", Error, R5..=R5, "2026-07-28/basic/versioning#extension-negotiation",
        "`tasks/get` gives the task with its `result`, `error` or `inputRequests`, as its status calls for.",
        "Put the outcome in the task itself.",
        needs(TASKS_EXTENSION);
    TOOL_ERROR_COMPLETED = "tasks-ext/tool-error-completed", Error, R5..=R5, "2026-07-28/basic/versioning#extension-negotiation",
        "A task whose tool gave `isError` is `completed`, not `failed`.",
        "Keep `failed` for JSON-RPC errors.",
        needs(TASKS_EXTENSION);
    EMPTY_ACKS = "tasks-ext/empty-acks", Error, R5..=R5, "2026-07-28/basic/versioning#extension-negotiation",
        "`tasks/update` and `tasks/cancel` get empty results.",
        "Leave the task out; the client polls for it.",
        needs(TASKS_EXTENSION);
    UNKNOWN_ID = "tasks-ext/unknown-id", Error, R5..=R5, "2026-07-28/basic/versioning#extension-negotiation",
        "`tasks/get` of a made-up id gets error -32602.",
        "Answer -32602 when the look-up fails.",
        needs(TASKS_EXTENSION);
    NO_PROGRESS_ON_LISTEN = "tasks-ext/no-progress-on-listen", Error, R5..=R5, "2026-07-28/basic/versioning#extension-negotiation",
        "A subscription to tasks carries no progress.",
        "Tell of progress in the task's `statusMessage`.",
        needs(TASKS_EXTENSION);
    LEGACY_REMOVED = "tasks-ext/legacy-removed", Error, R5..=R5, "2026-07-28/basic/versioning#extension-negotiation",
        "With the extension, `tasks/result` gets error -32601 and the `tasks` capability is gone.",
        "Keep both for 2025-11-25 only.",
        needs(TASKS_EXTENSION);
}

pub(crate) fn removed_method(
    call: &WatchedRequest,
    session: &ConversationState,
    judge: &mut RuleContext,
) {
    if call.method == "tasks/result" && session.declares(TASKS_EXTENSION) {
        judge.expect_code(LEGACY_REMOVED, call, METHOD_NOT_FOUND, "`tasks/result`");
    }
}

/// By task id, whether the task is still to be asked for the first time.
#[derive(Default)]
pub(crate) struct ExtensionTasks(Recent<bool>);

impl ExtensionTasks {
    pub(crate) fn answered(
        &mut self,
        call: &WatchedRequest,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        if judge.revision() < R5 {
            return;
        }
        let is_declared = call
            .params
            .meta(CLIENT_CAPABILITIES)
            .member("extensions")
            .has(TASKS_EXTENSION);
        if let Some(task) = call.result_of_type("task") {
            return self.created(call, task, is_declared, judge);
        }
        if call.input != SentInput::Valid || !session.declares(TASKS_EXTENSION) {
            return;
        }
        match (call.method, call.result) {
            ("server/discover", _) => {
                judge.require(
                    LEGACY_REMOVED,
                    !session.declares("tasks"),
                    || "the server declares the `tasks` capability beside the extension",
                );
            }
            ("tasks/get" | "tasks/update" | "tasks/cancel", _) if !is_declared => {
                let what = format!("`{}` without the extension", call.method);
                judge.expect_code(METHODS_NEED_CAPABILITY, call, MISSING_CAPABILITY, &what);
            }
            ("tasks/get", _) => self.polled(call, judge),
            ("tasks/update" | "tasks/cancel", Some(Json::Object(members))) => {
                let extra = members
                    .keys()
                    .find(|key| !matches!(key.as_str(), "_meta" | "resultType"));
                let problem = extra.map(|key| {
                    format!(
                        "the `{}` result is not empty: it has {}",
                        call.method,
                        quote(key)
                    )
                });
                judge.verdict(EMPTY_ACKS, problem);
            }
            _ => {}
        }
    }

    fn created(
        &mut self,
        call: &WatchedRequest,
        task: &Json,
        is_declared: bool,
        judge: &mut RuleContext,
    ) {
        let is_sound =
            judge.require(CREATE_RESULT, call.method == "tools/call", || {
                format!("the `{}` result has the type `task`", call.method)
            }) && judge.require(
                OPT_IN,
                is_declared,
                || "a request that did not declare the tasks extension got a task",
            ) && MessageShape::Ruled(CREATE_RESULT, &TASK).check(task, "a new task", judge);
        if is_sound {
            // One with a short life may rightly be gone by the time it is asked for.
            let lasts = task
                .member("ttlMs")
                .as_i64()
                .is_none_or(|ttl| ttl >= 60_000);
            self.0.insert(task.member("taskId"), lasts);
        }
    }

    fn polled(&mut self, call: &WatchedRequest, judge: &mut RuleContext) {
        let id = call.params.member("taskId");
        if id.as_str().is_some_and(looks_made_up) {
            return judge.expect_code(
                UNKNOWN_ID,
                call,
                INVALID_PARAMS,
                "`tasks/get` of an unknown task",
            );
        }
        if self.0.get_mut(id).is_some_and(std::mem::take) {
            judge.require(
                DURABLE,
                call.code() != Some(INVALID_PARAMS),
                || "`tasks/get` did not find a task that was just announced",
            );
        }
        let shape = MessageShape::Ruled(GET_BY_STATUS, &TASK);
        let Some(task) = call
            .result
            .filter(|task| shape.check(task, "the `tasks/get` result", judge))
        else {
            return;
        };
        let status = task.str_at("status").unwrap_or_default();
        if task.member("result").is_true("isError")
            && !judge.require(
                TOOL_ERROR_COMPLETED,
                status != "failed",
                || "a task is `failed` for a result with `isError`",
            )
        {
            return;
        }
        let needed = match status {
            "completed" => "result",
            "failed" => "error",
            "input_required" => "inputRequests",
            _ => return,
        };
        judge.require(GET_BY_STATUS, task.has(needed), || {
            format!("a task that is `{status}` lacks `{needed}`")
        });
        mrtr::check_requests(task, call.params.meta(CLIENT_CAPABILITIES), judge);
    }
}
