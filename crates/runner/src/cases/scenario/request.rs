//! Sends a step's request in its manner: with progress and logs, a script, or a cancellation.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join_all;
use mcp_parity_model::{Direction, Ending, Failure, Gathered, Json, Outcome, excerpt};
use mcp_parity_protocol::{Completed, Request};
use mcp_parity_spec::{Cancel, Step, StepAction};
use tokio::time::sleep;

use super::handler::is_for_user;
use super::script::Cues;
use super::{Taken, steady_params};
use crate::cases::attempt::Attempt;
use crate::cases::step::{observe, observe_request};

const PROGRESS: &str = "notifications/progress";
const LOG: &str = "notifications/message";
/// How long a server may take to notice a cancellation.
const WINDING_DOWN: Duration = Duration::from_millis(200);

impl Attempt<'_> {
    pub(in crate::cases) async fn converse(
        &mut self,
        step: &Step,
        mut request: Request,
    ) -> Result<Taken, String> {
        let (manner, timeout) = (&step.manner, request.timeout);
        let wants_all = step.expect.expects_notifications();
        request.wants_progress = manner.progress || wants_all;
        request.log_level = manner.log_level.or(wants_all.then_some("debug"));
        let is_stateless = self.connection().await?.revision().is_stateless();
        if let (Some(level), false) = (manner.log_level, is_stateless) {
            let params = Json::object([("level", level.into())]);
            let set = Box::pin(self.ask("logging/setLevel", params, timeout)).await?;
            // A server that has no levels may still log, and its logs then show that.
            if !set.succeeded() && !set.observation.outcome.is_refusal() {
                return Ok(set);
            }
        }

        let handler = self.scene.handler();
        let mark = handler.mark();
        handler.prompt(Cues::new(step, &self.scope)?);
        let taken = match (manner.cancel, &manner.task) {
            (Some(when), _) => Box::pin(self.send_and_cancel(request, when, mark)).await,
            (None, Some(how)) => Box::pin(self.start_task(request, how)).await,
            (None, None) if let Some(copies) = manner.at_once => {
                Box::pin(self.send_at_once(request, copies)).await
            }
            (None, None) => self.exchange(request).await.map(Taken::from),
        };
        let cues = handler.prompt(Cues::default());
        let mut taken = taken?;
        // A bare request may be a user's own round of a longer exchange.
        if manner.script.is_some() || !matches!(step.action, StepAction::Request { .. }) {
            refuse_interim(&mut taken);
        }
        // Among overlapping cases a question is nobody's, so each is run again alone.
        let mut received = messages(taken.answer.as_ref(), Direction::Received);
        self.run.spoiled |=
            !self.alone && (received.any(is_for_user) || taken.unanswered.is_some());
        drop(received);
        let mut taken = cues.judge(taken);

        if manner.progress {
            let tokens = progress_tokens(taken.answer.as_ref());
            let is_own = |message: &Json| {
                progress_token(message).is_some_and(|token| tokens.contains(token))
            };
            let progress = handler.take(mark, usize::MAX, is_own)?;
            taken = match manner.cancel {
                None => taken.with(Gathered::Progress, all_params(&progress)),
                Some(Cancel::After(_)) => taken,
                Some(Cancel::AtProgress) => {
                    let first = progress.get(..1).unwrap_or_default();
                    taken.with(Gathered::Progress, all_params(first))
                }
            };
        }
        if manner.log_level.is_some() {
            // In a session, logs belong to no request, and may trail its reply.
            if !is_stateless && (taken.succeeded() || taken.observation.outcome.is_refusal()) {
                Box::pin(self.round_trip(timeout)).await?;
            }
            let logs = handler.take(mark, usize::MAX, |message| is(message, LOG))?;
            taken = taken.with(Gathered::Logs, all_params(&logs));
        }
        Ok(taken)
    }

    /// The step's answer is the first that is no success, or else the first.
    async fn send_at_once(&mut self, request: Request, copies: usize) -> Result<Taken, String> {
        let connection = self.connection().await?;
        let answers = join_all((0..copies).map(|_| connection.send(&request))).await;
        let mut all = Vec::new();
        for answer in answers {
            self.note(&answer, &connection).await;
            let mut observation = observe_request(request.clone(), &answer);
            self.slot
                .server
                .implementation()
                .fails_when
                .apply(&mut observation);
            all.push(Taken::new(observation, Some(answer)));
        }
        let worst = all.into_iter().min_by_key(Taken::succeeded);
        Ok(worst.unwrap_or_else(Taken::done))
    }

    async fn send_and_cancel(
        &mut self,
        request: Request,
        when: Cancel,
        mark: usize,
    ) -> Result<Taken, String> {
        let (connection, handler) = (self.connection().await?, self.scene.handler());
        // A request that was cancelled earlier may still be reporting.
        let earlier = connection.client().last_id();
        let is_own = |message: &Json| {
            progress_token(message)
                .is_some_and(|token| token.as_i64().is_none_or(|id| id > earlier))
        };
        let was_due = Cell::new(false);
        let due = async {
            match when {
                Cancel::After(time) => sleep(time).await,
                Cancel::AtProgress => handler.hear(mark, is_own).await,
            }
            was_due.set(true);
        };
        let answer = connection.send_until(&request, due).await;
        let timeout = request.timeout;
        let is_cancelled = was_due.get() && matches!(answer.exchange.ending, Ending::Abandoned);
        let mut observation = observe_request(request, &answer);
        if !is_cancelled {
            self.note(&answer, &connection).await;
            let problem = match when {
                Cancel::AtProgress if !was_due.get() => {
                    "the server answered before its progress could set off the cancellation"
                }
                _ => "the server answered before the request could be cancelled",
            };
            let taken = Taken::new(observation, Some(answer)).with(Gathered::Cancelled, false);
            return Ok(taken.short_of("cancel", Some(problem.to_owned())));
        }
        self.keep_wire(&answer.wire);
        sleep(WINDING_DOWN).await;
        (observation.outcome, observation.detail) = match self.round_trip(timeout).await? {
            None => (Outcome::Success, None),
            Some(lost) => {
                let detail = lost.observation.detail.unwrap_or_default();
                let detail = format!("after the cancellation, {detail}");
                (lost.observation.outcome, Some(detail))
            }
        };
        Ok(Taken::new(observation, Some(answer)).with(Gathered::Cancelled, true))
    }

    /// Lets what the server has sent so far arrive. Gives what went wrong, if no reply comes.
    pub(super) async fn round_trip(&mut self, timeout: Duration) -> Result<Option<Taken>, String> {
        let connection = self.connection().await?;
        let client = connection.client();
        let answer = client
            .request(&client.sentinel(timeout, self.case_id.clone()))
            .await;
        self.note(&answer, &connection).await;
        let lost = answer.exchange.reply().is_none();
        Ok(lost.then(|| Taken::new(observe(&answer.exchange, timeout), None)))
    }

    /// Sends a request that serves a step.
    pub(super) async fn ask(
        &mut self,
        method: &str,
        params: Json,
        timeout: Duration,
    ) -> Result<Taken, String> {
        let mut request = self.request(method, Some(params));
        request.timeout = timeout;
        request.uses_tasks = method.starts_with("tasks/");
        self.exchange(request).await.map(Taken::from)
    }
}

/// A result that asks for input is not the request's own.
fn refuse_interim(taken: &mut Taken) {
    let is_interim = |result: &mut Json| result.str_at("resultType") == Some("input_required");
    let Some(interim) = taken.observation.result.take_if(is_interim) else {
        return;
    };
    let cause = wants_input(&interim);
    taken.observation.outcome = Outcome::NoReply;
    taken.observation.detail = Some(cause.clone());
    taken.unanswered = Some(Failure::new("answer", cause));
}

/// Tells of a result whose `inputRequests` were not met.
pub(super) fn wants_input(result: &Json) -> String {
    let questions = result.get("inputRequests").and_then(Json::as_object);
    let methods = questions
        .into_iter()
        .flat_map(|questions| questions.values());
    let methods: Vec<_> = methods
        .filter_map(|question| question.str_at("method"))
        .collect();
    match excerpt(&methods.join(", "), 200) {
        methods if methods.is_empty() => "the server keeps sending the request back".to_owned(),
        methods => format!("the server still waits for an answer to {methods}; see `answer`"),
    }
}

fn is(message: &Json, method: &str) -> bool {
    message.str_at("method") == Some(method)
}

/// That of a progress notification.
fn progress_token(message: &Json) -> Option<&Json> {
    let params = message.get("params").filter(|_| is(message, PROGRESS))?;
    params.get("progressToken")
}

fn all_params(messages: &[Json]) -> Json {
    Json::Array(messages.iter().map(steady_params).collect())
}

fn messages(answer: Option<&Completed>, direction: Direction) -> impl Iterator<Item = &Json> {
    let wire = answer.into_iter().flat_map(|answer| &answer.wire);
    wire.filter(move |(way, _)| *way == direction)
        .filter_map(|(_, frame)| frame.json.as_ref())
}

/// Each round of a request has a token of its own.
fn progress_tokens(answer: Option<&Completed>) -> Vec<Json> {
    messages(answer, Direction::Sent)
        .filter_map(|request| request.get("params")?.get("_meta")?.get("progressToken"))
        .cloned()
        .collect()
}
