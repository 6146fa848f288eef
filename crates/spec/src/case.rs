use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use mcp_parity_model::{
    Accept, CompareSettings, Json, Origin, Position, UpstreamSettings, excerpt,
};

use crate::{
    Action, Capture, ClientSettings, Expect, Hook, JsonTemplate, Manner, Move, Needs, Template,
};

/// The cases of one YAML document.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Spec {
    /// As shown to the user.
    pub path: Option<PathBuf>,
    pub tool: String,
    pub category: String,
    pub description: Option<String>,
    /// What these capture is visible to every case, and to `after_all`.
    pub before_all: Vec<Hook>,
    pub after_all: Vec<Hook>,
    /// Narrowed to this spec's tool, where an entry does not name its own cases.
    pub accept: Vec<Accept>,
    /// For its hooks. Its cases have it already.
    pub upstream: Option<Arc<UpstreamSettings>>,
    pub cases: Vec<Case>,
    /// The SHA-256 of the file's text, whatever its encoding and line endings.
    pub source_hash: String,
}

impl Spec {
    pub fn new(tool: &str) -> Self {
        Self {
            path: None,
            tool: tool.to_owned(),
            category: "general".to_owned(),
            description: None,
            before_all: Vec::new(),
            after_all: Vec::new(),
            accept: Vec::new(),
            upstream: None,
            cases: Vec::new(),
            source_hash: String::new(),
        }
    }
}

impl Default for Spec {
    fn default() -> Self {
        Self::new("")
    }
}

/// A case, with all that it inherits from its spec. Each row of `each` is a case of its own.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Case {
    pub name: String,
    /// `tool/name`.
    pub id: String,
    pub origin: Origin,
    pub position: Option<Position>,
    pub quick: bool,
    pub serial: bool,
    pub isolate: bool,
    /// It has a fresh workspace to itself, and no folder in it.
    pub in_workspace: bool,
    /// It runs only on a sealed server, unless the user has switched the seal off.
    pub seal: bool,
    /// Whether it may be repeated to find volatile values, whatever it calls.
    pub recheck: Option<bool>,
    /// Why it is not to run.
    pub skip: Option<String>,
    pub only_for: Option<Vec<String>>,
    pub skip_for: Vec<String>,
    /// Programs that must be on `PATH`.
    pub requires: Vec<String>,
    pub(crate) needs: Needs,
    /// Nothing in it names a private folder or looks at a file. Unknown counts as false.
    pub is_fileless: bool,
    /// The row of `each`, for [`Scope::set_templated`](crate::Scope::set_templated).
    pub variables: IndexMap<String, Json>,
    pub client: ClientSettings,
    /// The spec's and the case's together.
    pub upstream: Option<Arc<UpstreamSettings>>,
    /// The spec's, then the case's.
    pub setup: Vec<Hook>,
    pub steps: Vec<Step>,
    /// The case's, then the spec's.
    pub teardown: Vec<Hook>,
}

impl Case {
    pub fn new(tool: &str, name: &str) -> Self {
        Self {
            name: name.to_owned(),
            id: format!("{tool}/{name}"),
            ..Self::default()
        }
    }

    /// Whether `onlyFor` and `skipFor` let it run on an implementation.
    pub fn applies_to(&self, implementation: &str) -> bool {
        let names = |ids: &[String]| ids.iter().any(|id| id == implementation);
        self.only_for.as_deref().is_none_or(names) && !names(&self.skip_for)
    }

    /// Whether it needs parity to play the API behind the server.
    pub fn uses_upstream(&self) -> bool {
        self.steps
            .iter()
            .any(|step| step.upstream.is_some() || step.expect.looks_at_requests())
    }

    /// The tools that its steps call by name and expect to be listed, with each step's settings.
    pub fn listed_tools(&self) -> impl Iterator<Item = (&str, &CompareSettings)> {
        self.steps.iter().filter_map(|step| match &step.action {
            StepAction::Call {
                tool,
                unlisted: false,
                ..
            } => Some((tool.as_literal()?, &*step.compare)),
            _ => None,
        })
    }
}

/// One thing done to a server, and what should come of it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Step {
    pub name: Option<String>,
    pub position: Option<Position>,
    pub action: StepAction,
    /// For a `Request`: text to send as its `arguments`, even if it is not JSON.
    pub exact_arguments: Option<Template>,
    pub manner: Manner,
    pub expect: Expect,
    pub capture: Vec<Capture>,
    /// The spec's, the case's and the step's together.
    pub compare: Arc<CompareSettings>,
    /// Likewise.
    pub upstream: Option<Arc<UpstreamSettings>>,
    pub timeout: Option<Duration>,
}

impl Step {
    /// A step that is expected to succeed.
    pub fn new(action: StepAction) -> Self {
        Self {
            name: None,
            position: None,
            action,
            exact_arguments: None,
            manner: Manner::default(),
            expect: Expect::default(),
            capture: Vec::new(),
            compare: Arc::default(),
            upstream: None,
            timeout: None,
        }
    }

    /// Its name, or else what it does: "call read_file".
    pub fn title(&self) -> String {
        if let Some(name) = &self.name {
            return name.clone();
        }
        let (verb, subject) = match &self.action {
            StepAction::Call { tool, .. } => ("call", tool),
            StepAction::Read { uri } => ("read", uri),
            StepAction::Prompt { name, .. } => ("prompt", name),
            StepAction::Request { method, .. } => ("request", method),
            StepAction::Notify { method, .. } => ("notify", method),
            StepAction::Raw(text) => ("raw", text),
            StepAction::Restart => return "restart".to_owned(),
            StepAction::Move(what) => return what.title(),
            StepAction::Action(action) => return action.title(),
        };
        format!("{verb} {}", excerpt(subject.source().trim(), 80))
    }
}

/// What a step does.
#[derive(Debug, Clone)]
pub enum StepAction {
    Call {
        tool: Template,
        input: Input,
        /// Call the tool even if the server does not list it.
        unlisted: bool,
    },
    Read {
        uri: Template,
    },
    Prompt {
        name: Template,
        input: Option<JsonTemplate>,
    },
    Request {
        method: Template,
        params: Option<JsonTemplate>,
    },
    Notify {
        method: Template,
        params: Option<JsonTemplate>,
    },
    Raw(Template),
    Restart,
    Move(Move),
    Action(Action),
}

/// The arguments of a tool call.
#[derive(Debug, Clone, Default)]
pub enum Input {
    /// The spec has no `input`.
    #[default]
    None,
    Value(JsonTemplate),
    /// Text to send as it is, after [`Template::render_json_text`].
    Exact(Template),
}
