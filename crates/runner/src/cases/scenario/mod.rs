//! Steps that make a conversation: streams, a server's questions, subscriptions, tasks, sessions.

mod changes;
mod handler;
mod request;
mod script;
mod session;
mod tasks;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mcp_parity_model::mcp::RELATED_TASK;
use mcp_parity_model::{Failure, Gathered, Json, Limits, Observation, Outcome};
use mcp_parity_protocol::{Completed, ServerRequestHandler};
use mcp_parity_spec::{Move, Step};

use self::changes::Watch;
use self::handler::ScenarioHandler;
pub(super) use self::handler::flooded;
use self::script::Cues;
use self::tasks::Task;
use super::attempt::Attempt;
use crate::Connection;

/// What a case has going with its server.
#[derive(Default)]
pub(super) struct ScenarioState {
    /// The case has scenario steps, so notifications are kept.
    pub(super) is_scenario: bool,
    limits: Limits,
    /// The client that takes the current step. The first has no name.
    speaker: Option<String>,
    parts: BTreeMap<Option<String>, ClientState>,
    tasks: HashMap<String, Task>,
}

/// One client's part in a case.
struct ClientState {
    handler: Arc<ScenarioHandler>,
    /// That of a named client. The first client's is the slot's.
    connection: Option<Arc<Connection>>,
    /// The connection whose session a step has ended.
    ended: Option<Arc<Connection>>,
    watches: Vec<Watch>,
}

/// What came of a step.
pub(super) struct Taken {
    pub(super) observation: Observation,
    pub(super) answer: Option<Completed>,
    /// How the server fell short of what the step itself asks, whatever its expectations.
    shortfall: Option<Failure>,
    /// A question that had no answer, which explains all else that went wrong.
    unanswered: Option<Failure>,
}

impl ScenarioState {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    fn part(&mut self) -> &mut ClientState {
        let keeps = self.is_scenario;
        self.parts
            .entry(self.speaker.clone())
            .or_insert_with(|| ClientState {
                handler: Arc::new(ScenarioHandler::new(keeps, self.limits)),
                connection: None,
                ended: None,
                watches: Vec::new(),
            })
    }

    fn handler(&mut self) -> Arc<ScenarioHandler> {
        Arc::clone(&self.part().handler)
    }

    /// Has the current client's handler hear this connection, until the case is over.
    pub(super) fn attend(&mut self, connection: &Connection) {
        let host: Arc<dyn ServerRequestHandler> = self.handler();
        connection.client().set_host(Arc::downgrade(&host));
    }

    pub(super) fn speak_as(&mut self, client: Option<&String>) {
        self.speaker = client.cloned();
    }
}

impl Taken {
    pub(super) fn new(observation: Observation, answer: Option<Completed>) -> Self {
        Self {
            observation,
            answer,
            shortfall: None,
            unanswered: None,
        }
    }

    /// A step that went well and has no result to show.
    pub(super) fn done() -> Self {
        Self::new(Observation::new("", Outcome::Success), None)
    }

    /// A step whose wait was in vain, though the server still answers.
    fn silence(detail: String) -> Self {
        let mut observation = Observation::new("", Outcome::NoReply);
        observation.detail = Some(detail);
        Self::new(observation, None)
    }

    fn succeeded(&self) -> bool {
        self.observation.outcome == Outcome::Success
    }

    fn with(mut self, part: Gathered, value: impl Into<Json>) -> Self {
        self.observation.gathered.insert(part, value.into());
        self
    }

    fn short_of(mut self, check: &str, problem: Option<String>) -> Self {
        let failure = problem.map(|problem| Failure::new(check, problem));
        self.shortfall = self.shortfall.or(failure);
        self
    }

    /// All that is wrong with the step, given its `unmet` expectations.
    pub(super) fn failures(&mut self, step: &Step, mut unmet: Vec<Failure>) -> Vec<Failure> {
        if step.expect.accepts_any_outcome() {
            return unmet;
        }
        if let Some(cause) = self.unanswered.take() {
            return vec![cause];
        }
        if unmet.first().is_none_or(|first| first.check != "success") {
            unmet.splice(..0, self.shortfall.take());
        }
        unmet
    }
}

impl From<(Observation, Completed)> for Taken {
    fn from((observation, answer): (Observation, Completed)) -> Self {
        Self::new(observation, Some(answer))
    }
}

impl Attempt<'_> {
    pub(super) async fn make_move(&mut self, step: &Step, what: &Move) -> Result<Taken, String> {
        let timeout = self.timeout(step.timeout);
        match what {
            Move::Subscribe(uri) => self.subscribe(self.text(uri)?, timeout).await,
            Move::Unsubscribe(uri) => self.unsubscribe(&self.text(uri)?, timeout).await,
            Move::Listen(lists) => self.listen(lists, timeout).await,
            Move::Wait(awaited) => self.wait(awaited, timeout).await,
            Move::Quiet(awaited, time) => self.quiet(awaited, *time, timeout).await,
            Move::PollTask(name) => self.poll_task(name, timeout).await,
            Move::CancelTask(name) => self.cancel_task(name, timeout).await,
            Move::AwaitTask(name) => {
                let handler = self.scene.handler();
                handler.prompt(Cues::new(step, &self.scope)?);
                let taken = self.await_task(name, timeout).await;
                let cues = handler.prompt(Cues::default());
                Ok(cues.judge(taken?))
            }
            Move::EndSession => self.end_session(timeout).await,
            Move::Reconnect => self.reconnect().await,
        }
    }

    /// Leaves the server as the next case expects to find it.
    pub(super) async fn close_scene(&mut self) {
        self.scene.speaker = None;
        if !self.scene.tasks.is_empty() {
            Box::pin(self.cancel_open_tasks()).await;
        }
        for part in self.scene.parts.values_mut() {
            for watch in part.watches.drain(..) {
                Box::pin(watch.end()).await;
            }
            if let Some(connection) = part.connection.take() {
                Box::pin(connection.link().stop()).await;
            }
        }
        let first = self.scene.parts.get_mut(&None);
        if let Some(ended) = first.and_then(|part| part.ended.take()) {
            // If that fails, the next case gets a fresh process.
            let _ = Box::pin(self.slot.renew(&ended)).await;
        }
    }
}

/// The params of a message, without what differs from one run to the next.
fn steady_params(message: &Json) -> Json {
    let params = message.get("params").and_then(Json::as_object);
    let mut params = params.cloned().unwrap_or_default();
    params.retain(|key, _| !["_meta", "progressToken", "elicitationId"].contains(&key.as_str()));
    Json::Object(params)
}
