//! The parts of a step that make it a conversation, and what a case needs of a server.

use std::time::Duration;

use mcp_parity_model::{Json, Revision, Transport};

use crate::{Case, JsonTemplate, Step, StepAction, Template};

const TASKS_EXTENSION: &str = "extensions.io.modelcontextprotocol/tasks";

/// How a step is taken. The default is a plain request.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Manner {
    /// The name of the client that takes it, if not the first.
    pub client: Option<String>,
    pub progress: bool,
    pub log_level: Option<&'static str>,
    pub cancel: Option<Cancel>,
    /// How many copies of the request are in flight together.
    pub at_once: Option<usize>,
    pub task: Option<AsTask>,
    /// Present if the step answers the server's questions, or looks at them.
    pub script: Option<Box<Script>>,
}

/// When a request is cancelled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cancel {
    After(Duration),
    AtProgress,
}

/// How far a step follows the task that it starts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AsTask {
    ToItsEnd,
    /// Later steps know it by this name.
    Start(String),
}

/// The answers to what a server may ask during a step.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Script {
    pub sampling: Answers,
    pub elicitation: Answers,
    /// Paths or URIs.
    pub roots: Option<Vec<Template>>,
    /// The step has expectations on what is asked, so an answer may be left over.
    pub is_checked: bool,
}

/// The answers to one kind of question.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Answers {
    pub in_order: Vec<ScriptedResponse>,
    /// There is one answer, and it serves every question.
    pub repeats: bool,
}

/// One answer. Its values are templates, until the runner renders them.
#[derive(Debug, Clone)]
pub enum ScriptedResponse<T = JsonTemplate> {
    Result(T),
    /// Accepts an elicitation, perhaps with content.
    Accept(Option<T>),
    Error(T),
}

/// A step that follows notifications, a task or a session.
#[derive(Debug, Clone)]
pub enum Move {
    Subscribe(Template),
    Unsubscribe(Template),
    /// The capabilities whose lists are to be followed.
    Listen(Vec<&'static str>),
    Wait(Awaited),
    Quiet(Awaited, Duration),
    PollTask(String),
    AwaitTask(String),
    CancelTask(String),
    EndSession,
    Reconnect,
}

/// The notifications that a step looks for.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Awaited {
    pub method: String,
    /// A subset of their params.
    pub params: Option<JsonTemplate>,
}

impl Move {
    pub(crate) fn title(&self) -> String {
        match self {
            Self::Subscribe(uri) => format!("subscribe {}", uri.source()),
            Self::Unsubscribe(uri) => format!("unsubscribe {}", uri.source()),
            Self::Listen(lists) => format!("listen {}", lists.join(", ")),
            Self::Wait(awaited) => format!("wait {}", awaited.method),
            Self::Quiet(awaited, _) => format!("quiet {}", awaited.method),
            Self::PollTask(name) => format!("pollTask {name}"),
            Self::AwaitTask(name) => format!("awaitTask {name}"),
            Self::CancelTask(name) => format!("cancelTask {name}"),
            Self::EndSession => "session end".to_owned(),
            Self::Reconnect => "session reconnect".to_owned(),
        }
    }
}

impl Step {
    /// Whether it is more than a request and its reply.
    pub(crate) fn is_scenario(&self) -> bool {
        let manner = &self.manner;
        matches!(self.action, StepAction::Move(_))
            || manner.progress
            || manner.client.is_some()
            || manner.log_level.is_some()
            || manner.cancel.is_some()
            || manner.task.is_some()
            || manner.script.is_some()
    }
}

/// Where a case applies. The default is everywhere.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    pub(crate) since: Option<Revision>,
    pub(crate) until: Option<Revision>,
    pub(crate) transports: Option<Vec<Transport>>,
    /// Paths into the server's capabilities, as in `resources.subscribe`.
    pub(crate) capabilities: Vec<String>,
}

impl Case {
    pub fn is_scenario(&self) -> bool {
        self.steps.iter().any(Step::is_scenario)
    }

    /// The client capabilities that its answers stand for.
    pub fn answered_kinds(&self) -> impl Iterator<Item = &'static str> {
        let scripts = self
            .steps
            .iter()
            .filter_map(|step| step.manner.script.as_ref());
        let kinds = scripts.flat_map(|script| {
            [
                ("sampling", !script.sampling.in_order.is_empty()),
                ("elicitation", !script.elicitation.in_order.is_empty()),
                ("roots", script.roots.is_some()),
            ]
        });
        kinds.filter_map(|(kind, is_answered)| is_answered.then_some(kind))
    }

    /// Why it cannot run in a conversation on these terms, if it cannot.
    pub fn unmet_need(
        &self,
        revision: Revision,
        transport: Transport,
        capabilities: &Json,
    ) -> Option<String> {
        let needs = &self.needs;
        let has = |path: &String| {
            declares(capabilities, path)
                || (path == "tasks" && declares(capabilities, TASKS_EXTENSION))
        };
        if let Some(since) = needs.since.filter(|since| revision < *since) {
            Some(format!(
                "it needs revision {since} or later, not {revision}"
            ))
        } else if let Some(until) = needs.until.filter(|until| revision > *until) {
            Some(format!(
                "it needs revision {until} or earlier, not {revision}"
            ))
        } else if let Some(feature) = self.steps.iter().find_map(|step| lacking(step, revision)) {
            Some(format!("revision {revision} has no {feature}"))
        } else if let Some(all) = needs
            .transports
            .as_ref()
            .filter(|all| !all.contains(&transport))
        {
            let names: Vec<_> = all.iter().map(Transport::to_string).collect();
            Some(format!("it needs {}, not {transport}", names.join(" or ")))
        } else {
            let missing = needs.capabilities.iter().find(|path| !has(path));
            missing.map(|path| format!("the server does not declare `{path}`"))
        }
    }
}

/// What the step uses that the revision does not have.
fn lacking(step: &Step, revision: Revision) -> Option<&'static str> {
    if step.manner.task.is_some() && revision < Revision::V2025_11_25 {
        return Some("tasks");
    }
    let script = step.manner.script.as_ref()?;
    let (sampling, elicitation) = (&script.sampling.in_order, &script.elicitation.in_order);
    let is_error = |response: &ScriptedResponse| matches!(response, ScriptedResponse::Error(_));
    if !elicitation.is_empty() && revision < Revision::V2025_06_18 {
        Some("elicitation")
    } else if revision.is_stateless() && sampling.iter().chain(elicitation).any(is_error) {
        Some("way to answer a server with an error")
    } else {
        None
    }
}

/// The name of an extension holds dots too.
fn declares(capabilities: &Json, path: &str) -> bool {
    match (capabilities.get(path), path.split_once('.')) {
        (Some(declared), _) => !matches!(declared, Json::Null | Json::Bool(false)),
        (None, Some((outer, rest))) => capabilities
            .get(outer)
            .is_some_and(|inner| declares(inner, rest)),
        (None, None) => false,
    }
}
