//! The tasks of 2025-11-25.

use mcp_parity_model::Json;

use crate::call::{Notice, WatchedRequest};
use crate::catalog::WatchedList;
use crate::formats::is_timestamp;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{INVALID_PARAMS, INVALID_REQUEST, Lenient, METHOD_NOT_FOUND, RELATED_TASK};
use crate::recent::{Recent, digest};
use crate::rule::{R4, rules};
use crate::session::ConversationState;
use crate::shapes::ValueLocation;
use crate::shapes::results::{CORE_TASK, CREATED_TASK, TASKS};
use crate::text::{looks_made_up, mentions};

rules! {
    CAPABILITY_DECLARED = "tasks/capability-declared", Error, R4..=R4, "2025-11-25/basic/utilities/tasks#capabilities",
        "A server that makes tasks declares `tasks`.",
        "Declare `tasks.requests.tools.call`.";
    UNDECLARED_IGNORED = "tasks/undeclared-ignored", Error, R4..=R4, "2025-11-25/basic/utilities/tasks#task-support-and-handling",
        "A server without tasks serves a call that asks for one as a plain call.",
        "Ignore `params.task`.";
    FORBIDDEN_TOOL = "tasks/forbidden-tool", Warning, R4..=R4, "2025-11-25/basic/utilities/tasks#tool-level-negotiation",
        "Asking for a task of a tool that has none gets error -32601.",
        "Check the tool's `execution.taskSupport` before running it.",
        needs("tasks");
    REQUIRED_TOOL = "tasks/required-tool", Error, R4..=R4, "2025-11-25/basic/utilities/tasks#tool-level-negotiation",
        "A plain call of a tool that runs only as a task gets error -32601, or -32600.",
        "Refuse the call with a JSON-RPC error, or make the task `optional`.",
        needs("tasks");
    CREATE_RESULT = "tasks/create-result", Error, R4..=R4, "2025-11-25/basic/utilities/tasks#result-retrieval",
        "A task is made only on request, with a new id and the status `working`.",
        "Generate a fresh id for each task, and reply before the work begins.",
        needs("tasks");
    FIELDS = "tasks/fields", Error, R4..=R4, "2025-11-25/basic/utilities/tasks#ttl-and-resource-management",
        "A task has an id, a status, `ttl`, and `createdAt` and `lastUpdatedAt` in ISO 8601.",
        "Send all five wherever a task appears; `ttl` may be null.",
        needs("tasks");
    TRANSITIONS = "tasks/transitions", Error, R4..=R4, "2025-11-25/basic/utilities/tasks#task-status-lifecycle",
        "A task that has ended keeps its status.",
        "Drop the outcome of work that finishes after a cancellation.",
        needs("tasks");
    RESULT = "tasks/result", Error, R4..=R4, "2025-11-25/basic/utilities/tasks#result-retrieval",
        "`tasks/result` answers only when the task has ended.",
        "Hold the request until the task's status is final.",
        needs("tasks");
    RELATED_META = "tasks/related-meta", Error, R4..=R4, "2025-11-25/basic/utilities/tasks#associating-task-related-messages",
        "The result of `tasks/result` names its task in `_meta`.",
        "Add `io.modelcontextprotocol/related-task` with the `taskId`.",
        needs("tasks");
    RELATED_META_OMITTED = "tasks/related-meta-omitted", Warning, R4..=R4, "2025-11-25/basic/utilities/tasks#associating-task-related-messages",
        "Messages that hold a task do not name it again in `_meta`.",
        "Leave `io.modelcontextprotocol/related-task` out of them.",
        needs("tasks");
    PROGRESS_TOKEN = "tasks/progress-token", Error, R4..=R4, "2025-11-25/basic/utilities/progress#behavior-requirements",
        "A task's progress stops when the task ends.",
        "Stop reporting before setting the final status.",
        needs("tasks");
    CANCEL = "tasks/cancel", Error, R4..=R4, "2025-11-25/basic/utilities/tasks#task-cancellation",
        "`tasks/cancel` gives the task as `cancelled`, or error -32602 if it had ended.",
        "Set the status before replying, and refuse to cancel a task that is over.",
        needs("tasks");
    BAD_ID_OR_CURSOR = "tasks/bad-id-or-cursor", Error, R4..=R4, "2025-11-25/basic/utilities/tasks#protocol-errors",
        "A made-up task id or list cursor gets error -32602.",
        "Answer -32602 when the look-up fails.",
        needs("tasks");
    FAILURE_MESSAGE = "tasks/failure-message", Warning, R4..=R4, "2025-11-25/basic/utilities/tasks#task-execution-errors",
        "A failed task has a `statusMessage`.",
        "Put the cause of the failure there.",
        needs("tasks");
}

pub(crate) fn check_timestamp(time: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    let rule = if judge.applies(FIELDS) {
        FIELDS
    } else {
        super::tasks_ext::CREATE_RESULT
    };
    place.require_format(rule, time, is_timestamp, "an ISO 8601 time", judge);
}

#[derive(Clone, Copy, Default)]
struct WatchedTask {
    was_created: bool,
    /// A digest of its final status.
    outcome: Option<u64>,
    /// When its end was seen, or its result given, this many frames had been sent.
    ended_at: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Tasks(Recent<WatchedTask>);

impl Tasks {
    pub(crate) fn is_over(&self, id: &Json) -> bool {
        self.0.get(id).is_some_and(|task| task.outcome.is_some())
    }

    fn update(&mut self, id: &Json, change: impl FnOnce(&mut WatchedTask)) {
        let mut task = self.0.get(id).copied().unwrap_or_default();
        change(&mut task);
        self.0.insert(id, task);
    }

    pub(crate) fn heard(
        &mut self,
        notice: &Notice,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        if notice.method == "notifications/tasks/status" {
            check_unrelated(notice.params, notice.method, judge);
            self.saw(notice.params, None, session, judge);
        }
    }

    pub(crate) fn answered(
        &mut self,
        call: &WatchedRequest,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        if judge.revision() != R4 || call.input != SentInput::Valid {
            return;
        }
        if call.method == "tools/call" {
            return self.called(call, session, judge);
        }
        let (id, subject) = (call.params.member("taskId"), || {
            format!("the `{}` result", call.method)
        });
        let task = self.0.get(id).copied().unwrap_or_default();
        let had_ended = task.ended_at.is_some_and(|at| at < session.answered_number);
        match (call.method, call.result) {
            ("tasks/get" | "tasks/cancel" | "tasks/result", _)
                if id.as_str().is_some_and(looks_made_up) =>
            {
                let what = format!("`{}` of an unknown task", call.method);
                judge.expect_code(BAD_ID_OR_CURSOR, call, INVALID_PARAMS, &what);
            }
            ("tasks/cancel", _) if had_ended => {
                judge.expect_code(
                    CANCEL,
                    call,
                    INVALID_PARAMS,
                    "cancelling a task that had ended",
                );
            }
            ("tasks/get" | "tasks/cancel", Some(result))
                if CORE_TASK.check(result, &subject(), judge) =>
            {
                check_unrelated(result, call.method, judge);
                if call.method == "tasks/cancel" {
                    judge.require(
                        CANCEL,
                        result.str_at("status") == Some("cancelled"),
                        || "`tasks/cancel` gave a task that is not `cancelled`",
                    );
                }
                self.saw(result, Some(session.answered_number), session, judge);
            }
            ("tasks/list", Some(result)) if TASKS.check(result, &subject(), judge) => {
                check_unrelated(result, call.method, judge);
            }
            ("tasks/result", Some(result)) => {
                judge.require(
                    RELATED_META,
                    result.meta(RELATED_TASK).member("taskId") == id,
                    || "the `tasks/result` result does not name its task in `_meta`",
                );
                self.update(id, |task| {
                    task.ended_at = task.ended_at.or(Some(session.sent_count()))
                });
            }
            _ => {}
        }
    }

    fn called(
        &mut self,
        call: &WatchedRequest,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        let has_tasks = session
            .capability("tasks")
            .member("requests")
            .member("tools")
            .has("call");
        let name = call.params.str_at("name").unwrap_or_default();
        let tool = session.catalog.listing(WatchedList::Tools).get(name);
        let support = tool.map(|tool| {
            tool.definition
                .member("execution")
                .str_at("taskSupport")
                .unwrap_or("forbidden")
        });
        match (call.created_task(), call.params.has("task"), support) {
            (Some(_), ..) if !has_tasks => {
                judge.fail(
                    CAPABILITY_DECLARED,
                    "the server made a task, but does not declare tasks for `tools/call`",
                );
            }
            (_, true, Some("forbidden")) if has_tasks => {
                let what = "asking for a task of a tool that has none";
                judge.expect_code(FORBIDDEN_TOOL, call, METHOD_NOT_FOUND, what);
            }
            (Some(task), is_wanted, _) => self.created(call, task, is_wanted, judge),
            (None, true, _) if !has_tasks => {
                let blames_task = call
                    .error
                    .and_then(|e| e.str_at("message"))
                    .is_some_and(|m| mentions(m, &["task"]));
                judge.require(
                    UNDECLARED_IGNORED,
                    !blames_task,
                    || "a call was refused for `params.task`, which a server without tasks ignores",
                );
            }
            (None, false, Some("required"))
                if has_tasks && call.code() != Some(INVALID_REQUEST) =>
            {
                let what = "a plain call of a tool that runs only as a task";
                judge.expect_code(REQUIRED_TOOL, call, METHOD_NOT_FOUND, what);
            }
            _ => {}
        }
    }

    fn created(
        &mut self,
        call: &WatchedRequest,
        task: &Json,
        is_wanted: bool,
        judge: &mut RuleContext,
    ) {
        judge.pass(CAPABILITY_DECLARED);
        if !call
            .result
            .is_some_and(|result| CREATED_TASK.check(result, "a new task", judge))
        {
            return;
        }
        let id = task.member("taskId");
        let problem = if !is_wanted {
            Some("a plain call was answered with a task")
        } else if self.0.get(id).is_some_and(|task| task.was_created) {
            Some("a new task has the id of an earlier one")
        } else {
            (task.str_at("status") != Some("working")).then_some("a new task is not `working`")
        };
        judge.verdict(CREATE_RESULT, problem.map(str::to_owned));
        self.update(id, |task| task.was_created = true);
    }

    /// `asked_at` is the number of the request that showed the task. Only a request that was sent
    /// after the task's end was seen cannot show an older state.
    fn saw(
        &mut self,
        state: &Json,
        asked_at: Option<u64>,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        let (id, status) = (
            state.member("taskId"),
            state.str_at("status").unwrap_or_default(),
        );
        let is_final = matches!(status, "completed" | "failed" | "cancelled");
        let before = self.0.get(id).copied().unwrap_or_default();
        if before
            .ended_at
            .zip(asked_at)
            .is_some_and(|(ended, asked)| ended < asked)
        {
            match before.outcome {
                Some(outcome) => judge.require(TRANSITIONS, outcome == digest(status), || {
                    format!("a task that had ended became `{status}`")
                }),
                None => judge.require(
                    RESULT,
                    is_final,
                    || "`tasks/result` answered before the task had ended",
                ),
            };
        }
        if status == "failed" {
            judge.require(
                FAILURE_MESSAGE,
                state.has("statusMessage"),
                || "a failed task has no `statusMessage`",
            );
        }
        if is_final && before.outcome.is_none() {
            self.update(id, |task| {
                task.outcome = Some(digest(status));
                task.ended_at = Some(session.sent_count());
            });
        }
    }
}

fn check_unrelated(holder: &Json, method: &str, judge: &mut RuleContext) {
    judge.require(
        RELATED_META_OMITTED,
        holder.meta(RELATED_TASK).is_null(),
        || format!("`{method}` repeats its task in `_meta`"),
    );
}
