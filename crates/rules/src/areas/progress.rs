//! Progress notifications.

use mcp_parity_model::{Exchange, Json, Number};

use super::{cancel, tasks};
use crate::call::{Notice, tool_of};
use crate::judge::RuleContext;
use crate::message::{Lenient, one_or_many};
use crate::recent::Recent;
use crate::rule::rules;
use crate::session::ConversationState;

rules! {
    TOKEN_KNOWN = "progress/token-known", Error, R1..=R5, "2026-07-28/basic/patterns/progress#behavior-requirements",
        "Progress names a token that the client sent, with its type unchanged.",
        "Copy `_meta.progressToken` from the request, and send no progress without one.";
    INCREASES = "progress/increases", Error, R1..=R5, "2026-07-28/basic/patterns/progress#progress-flow",
        "`progress` is greater in each notification than in the one before.",
        "Skip the notification when nothing has advanced.";
    STOPS = "progress/stops", Error, R1..=R5, "2026-07-28/basic/patterns/progress#implementation-notes",
        "No progress follows the reply.",
        "Wait for the notifications to be written, and stop timers, before replying.";
}

/// The server chooses how long its numbers and task ids are; longer ones are not remembered.
const MAX_KEPT_BYTES: usize = 1024;

enum ProgressState {
    Running,
    Answered,
    /// The client stopped waiting for the request with this id.
    GivenUp(Json),
    /// The reply made the task with this id, which carries the token on.
    Task(Json),
}

struct Token {
    stage: ProgressState,
    last: Option<Number>,
    tool: Option<String>,
}

#[derive(Default)]
pub(crate) struct ProgressTokens(Recent<Token>);

impl ProgressTokens {
    pub(crate) fn sent(&mut self, message: &Json) {
        for request in one_or_many(message) {
            if let Some(token) = request
                .member("params")
                .member("_meta")
                .get("progressToken")
            {
                let tool = tool_of(request).map(str::to_owned);
                self.0.insert(
                    token,
                    Token {
                        stage: ProgressState::Running,
                        last: None,
                        tool,
                    },
                );
            }
        }
    }

    pub(crate) fn ended(&mut self, exchange: &Exchange, judge: &mut RuleContext) {
        let token = exchange.params().map(|params| params.meta("progressToken"));
        let Some(token) = token
            .filter(|token| !token.is_null())
            .and_then(|token| self.0.get_mut(token))
        else {
            return;
        };
        let task = exchange
            .result()
            .and_then(|result| result.get("task").unwrap_or(result).get("taskId"));
        token.stage = match (exchange.reply(), task) {
            (None, _) => ProgressState::GivenUp(exchange.id().cloned().unwrap_or_default()),
            (_, Some(Json::String(task))) if task.len() <= MAX_KEPT_BYTES => {
                ProgressState::Task(task.as_str().into())
            }
            (_, Some(_)) => ProgressState::Running,
            (_, None) => ProgressState::Answered,
        };
        if token.last.is_some() && exchange.reply().is_some() {
            judge.pass(STOPS);
        }
    }

    pub(crate) fn heard(
        &mut self,
        notice: &Notice,
        session: &ConversationState,
        cancellations: &cancel::Cancellations,
        tasks: &tasks::Tasks,
        judge: &mut RuleContext,
    ) {
        if notice.method != "notifications/progress" {
            return;
        }
        let name = notice.params.member("progressToken");
        judge.require(
            TOKEN_KNOWN,
            !self.0.never_had(name),
            || "the server reported progress under a token that no request had",
        );
        let Some(token) = self.0.get_mut(name) else {
            return;
        };
        judge.tool = token.tool.clone();
        match &token.stage {
            ProgressState::Running => {}
            ProgressState::Answered => {
                return judge.fail(STOPS, "progress was reported after the reply");
            }
            ProgressState::GivenUp(id) => return cancellations.still_talking(id, session, judge),
            ProgressState::Task(id) => {
                judge.require(
                    tasks::PROGRESS_TOKEN,
                    !tasks.is_over(id),
                    || "progress was reported for a task that had ended",
                );
            }
        }
        let progress = notice.params.member("progress").as_number();
        if let (Some(last), Some(progress)) = (&token.last, progress) {
            if progress > last {
                judge.pass(INCREASES);
            } else {
                let message = format!("`progress` went from {last} to {progress}");
                judge.fail_as("no rise", INCREASES.level, INCREASES, &message);
            }
        }
        token.last = progress
            .filter(|number| number.literal().len() <= MAX_KEPT_BYTES)
            .cloned();
    }
}
