//! Tasks: those of 2025-11-25, and the extension of the stateless revisions.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mcp_parity_model::{Failure, Gathered, Json, Observation, Outcome, excerpt};
use mcp_parity_protocol::Request;
use mcp_parity_spec::AsTask;
use tokio::time::sleep;

use super::request::wants_input;
use super::{RELATED_TASK, Taken};
use crate::Connection;
use crate::cases::attempt::Attempt;

const DEFAULT_POLL_MS: i64 = 100;
/// A server's wish for the time between polls is kept within these.
const POLL_MS: (i64, i64) = (10, 5000);
/// The name of a task that its own step awaits. No spec can write it.
const UNNAMED: &str = "";

#[derive(Clone)]
pub(super) struct Task {
    id: Json,
    /// The params of the call that started it.
    call: Option<Json>,
    connection: Arc<Connection>,
    is_over: bool,
}

impl Task {
    fn params(&self) -> Json {
        Json::object([("taskId", self.id.clone())])
    }
}

fn status_of(taken: &Taken) -> &str {
    let result = taken.observation.result.as_ref();
    result
        .and_then(|task| task.str_at("status"))
        .unwrap_or("unknown")
}

fn is_running(status: &str) -> bool {
    matches!(status, "working" | "input_required")
}

fn with_status(taken: Taken, status: &str) -> Taken {
    taken.with(Gathered::Task, Json::object([("status", status.into())]))
}

impl Attempt<'_> {
    pub(super) async fn start_task(
        &mut self,
        mut request: Request,
        how: &AsTask,
    ) -> Result<Taken, String> {
        request.uses_tasks = true;
        let (began, limit) = (Instant::now(), request.timeout);
        let connection = self.connection().await?;
        let mut started = Taken::from(self.exchange(request).await?);
        let result = started.observation.result.as_ref();
        let created = match connection.revision().is_stateless() {
            true => result.filter(|result| result.str_at("resultType") == Some("task")),
            false => result.and_then(|result| result.get("task")),
        };
        let Some(id) = created.and_then(|task| task.get("taskId")).cloned() else {
            let problem = "the server answered the call at once, without a task";
            let problem = started.succeeded().then(|| problem.to_owned());
            return Ok(started.short_of("task", problem));
        };
        let task = Task {
            id,
            call: started.observation.params.clone(),
            connection,
            is_over: false,
        };
        if let AsTask::Start(name) = how {
            self.scene.tasks.insert(name.clone(), task);
            started.observation.result = None;
            return Ok(started.with(Gathered::Task, Json::Object(Default::default())));
        }
        self.scene.tasks.insert(UNNAMED.to_owned(), task);
        let mut ended = self
            .await_task(UNNAMED, limit.saturating_sub(began.elapsed()))
            .await?;
        // The call's own messages name the progress token.
        ended.answer = started.answer;
        Ok(ended)
    }

    fn task(&self, name: &str) -> Result<Task, String> {
        let task = self.scene.tasks.get(name).cloned();
        task.ok_or_else(|| format!("the server did not start the task `{name}`"))
    }

    /// Sends `tasks/get` or `tasks/cancel`, and remembers a final status.
    async fn ask_task(
        &mut self,
        method: &str,
        name: &str,
        limit: Duration,
    ) -> Result<Taken, String> {
        let mut taken = self.ask(method, self.task(name)?.params(), limit).await?;
        taken.observation.params = None;
        if let Some(task) = self.scene.tasks.get_mut(name) {
            task.is_over |= matches!(status_of(&taken), "completed" | "failed" | "cancelled");
        }
        Ok(taken)
    }

    pub(super) async fn poll_task(&mut self, name: &str, limit: Duration) -> Result<Taken, String> {
        let polled = self.ask_task("tasks/get", name, limit).await?;
        Ok(match polled.succeeded() {
            true => with_status(Taken::done(), status_of(&polled)),
            false => polled,
        })
    }

    pub(super) async fn cancel_task(
        &mut self,
        name: &str,
        limit: Duration,
    ) -> Result<Taken, String> {
        let mut last = self.ask_task("tasks/cancel", name, limit).await?;
        if last.succeeded() && self.connection().await?.revision().is_stateless() {
            last = self.poll_to_end(name, limit, false).await?;
        }
        if !last.succeeded() {
            return Ok(last);
        }
        let status = status_of(&last);
        let problem = (status != "cancelled")
            .then(|| format!("the task is `{}`, not `cancelled`", excerpt(status, 40)));
        Ok(with_status(Taken::done(), status).short_of("cancelTask", problem))
    }

    pub(super) async fn await_task(
        &mut self,
        name: &str,
        limit: Duration,
    ) -> Result<Taken, String> {
        let task = self.task(name)?;
        let (mut outcome, polled) = if self.connection().await?.revision().is_stateless() {
            let polled = self.poll_to_end(name, limit, true).await?;
            let state = polled.observation.result.as_ref().unwrap_or(&Json::Null);
            (Observation::of_reply("", state), polled)
        } else {
            let fetched = self.ask("tasks/result", task.params(), limit).await?;
            if !fetched.succeeded() && !fetched.observation.outcome.is_refusal() {
                return Ok(fetched);
            }
            (
                fetched.observation,
                self.ask_task("tasks/get", name, limit).await?,
            )
        };
        if !polled.succeeded() {
            return Ok(polled);
        }
        let status = match status_of(&polled) {
            "cancelled" => {
                let problem = Some("the task was cancelled".to_owned());
                return Ok(with_status(Taken::done(), "cancelled").short_of("task", problem));
            }
            "failed" if outcome.outcome == Outcome::ToolError => "completed",
            status => status,
        };
        (outcome.method, outcome.params) = ("tools/call".to_owned(), task.call);
        outcome.result.iter_mut().for_each(forget_task);
        Ok(with_status(Taken::new(outcome, None), status))
    }

    /// The last `tasks/get` of the extension, or what kept the task from ending.
    async fn poll_to_end(
        &mut self,
        name: &str,
        limit: Duration,
        answers: bool,
    ) -> Result<Taken, String> {
        let (began, mut answered) = (Instant::now(), HashSet::new());
        loop {
            let polled = self.ask_task("tasks/get", name, limit).await?;
            let status = status_of(&polled);
            let (Some(state), true) = (&polled.observation.result, is_running(status)) else {
                return Ok(polled);
            };
            if answers && let Some(stuck) = self.update(name, state, &mut answered, limit).await? {
                return Ok(stuck);
            }
            let left = limit.saturating_sub(began.elapsed());
            if left.is_zero() {
                let detail = format!("the task was still `{status}` when its time was up");
                return Ok(Taken::silence(detail));
            }
            let wish = state.get("pollIntervalMs").and_then(Json::as_i64);
            let pause = wish.unwrap_or(DEFAULT_POLL_MS).clamp(POLL_MS.0, POLL_MS.1);
            sleep(left.min(Duration::from_millis(pause.unsigned_abs()))).await;
        }
    }

    /// Answers the task's new questions. Gives what went wrong, if anything did.
    async fn update(
        &mut self,
        name: &str,
        state: &Json,
        answered: &mut HashSet<String>,
        limit: Duration,
    ) -> Result<Option<Taken>, String> {
        let questions = state.get("inputRequests").and_then(Json::as_object);
        let mut questions = questions.cloned().unwrap_or_default();
        questions.retain(|key, _| answered.insert(key.clone()));
        if questions.is_empty() {
            return Ok(None);
        }
        let connection = self.connection().await?;
        let Some(responses) = connection.client().input_responses(&questions).await else {
            let mut stuck = Taken::silence(wants_input(state));
            stuck.unanswered = Some(Failure::new("answer", wants_input(state)));
            return Ok(Some(stuck));
        };
        let params = [
            ("taskId", self.task(name)?.id),
            ("inputResponses", responses),
        ];
        let updated = self
            .ask("tasks/update", Json::object(params), limit)
            .await?;
        Ok(Some(updated).filter(|updated| !updated.succeeded()))
    }

    pub(super) async fn cancel_open_tasks(&mut self) {
        for (_, task) in self.scene.tasks.drain() {
            let connection = &task.connection;
            if !task.is_over && connection.client().is_open() {
                let mut request = connection.new_request("tasks/cancel", Some(task.params()));
                request.uses_tasks = true;
                connection.client().request(&request).await;
            }
        }
    }
}

fn forget_task(result: &mut Json) {
    if let Some(members) = result.as_object_mut()
        && let Some(Json::Object(meta)) = members.get_mut("_meta")
        && meta.shift_remove(RELATED_TASK).is_some()
        && meta.is_empty()
    {
        members.shift_remove("_meta");
    }
}
