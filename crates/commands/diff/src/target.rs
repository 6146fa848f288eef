//! What gets generated calls: a tool, a prompt, a resource template, or the listed resources.

use mcp_parity_model::{ExploredTool, GENERATED, Json, Object, Origin, excerpt};
use mcp_parity_protocol::{List, UriTemplate};
use mcp_parity_runner::{Session, text_arguments};
use mcp_parity_schema::{InputFault, InputPlan, SchemaValidator, UNKNOWN_ARGUMENT, WORKSPACE};
use mcp_parity_spec::{Case, Expect, Input, JsonTemplate, Scope, Spec, Step, StepAction, Template};

use crate::Options;
use crate::evidence::Evidence;
use crate::surface::{Offer, Surface};

const NAME_CHARS: usize = 100;
/// A target is given up after this many calls that a server never answered.
pub(crate) const MAX_HANGS: usize = 3;

pub(crate) struct Target {
    pub(crate) title: String,
    list: List,
    key: String,
    /// For a resource template: the parsed `key`, or why it cannot be filled in.
    template: Option<Result<UriTemplate, String>>,
    /// The servers that list it.
    pub(crate) among: Vec<String>,
    /// Not every server marks it read-only.
    pub(crate) writes: bool,
    /// The workspace is looked at around each call.
    pub(crate) watched: bool,
    max_calls: usize,
    pub(crate) plan: InputPlan,
    schemas: Vec<SchemaValidator>,
    pub(crate) evidence: Evidence,
}

/// An input for the target at this position.
#[derive(Debug, Clone)]
pub(crate) struct GeneratedCall {
    pub(crate) target: usize,
    pub(crate) input: Json,
}

/// All that two servers list and that may be called. Those that only read come first.
pub(crate) fn all(session: &mut Session, surface: &Surface, options: &Options) -> Vec<Target> {
    let shared = surface
        .offers
        .iter()
        .filter(|offer| offer.definitions.len() > 1);
    let (tools, others): (Vec<_>, Vec<_>) = shared.partition(|offer| offer.list == List::Tools);
    let may_call = |tool: &&&Offer| {
        let definitions = tool.definitions.iter().map(|(_, one)| one);
        session.may_call(&tool.key, definitions.chain(&tool.set_aside))
    };
    let callable = tools.iter().filter(may_call);
    let mut targets: Vec<_> = callable.map(|tool| Target::new(tool, options)).collect();
    if targets.is_empty() && !tools.is_empty() {
        session.notify(none_callable(session, &tools));
    }
    targets.sort_by_key(|target| target.writes);
    if session.settings().permission.only.is_empty() {
        let (resources, rest): (Vec<_>, Vec<_>) = others
            .into_iter()
            .partition(|offer| offer.list == List::Resources);
        for (index, offer) in resources.into_iter().enumerate() {
            if index == options.max_calls {
                session.notify(format!(
                    "Only the first {index} resources were read; --max-calls sets how many."
                ));
                break;
            }
            targets.push(Target::new(offer, options));
        }
        targets.extend(rest.into_iter().map(|offer| Target::new(offer, options)));
    }
    targets
}

fn none_callable(session: &Session, tools: &[&Offer]) -> String {
    let permission = &session.settings().permission;
    if !permission.only.is_empty() || !permission.skip.is_empty() {
        return "No tool may be called: --tools and --skip-tools leave none that is safe to call."
            .to_owned();
    }
    let names: Vec<_> = tools
        .iter()
        .take(3)
        .map(|tool| excerpt(&tool.key, 60))
        .collect();
    format!(
        "No tool may be called: the servers are not fully sealed, and no tool is marked as safe. Name \
         those that can safely take made-up arguments, as in --allow-tools {}",
        names.join(",")
    )
}

impl Target {
    fn new(offer: &Offer, options: &Options) -> Self {
        let (list, key) = (offer.list, offer.key.as_str());
        let definitions = || offer.definitions.iter().map(|(_, definition)| definition);
        let template = (list == List::Templates).then(|| UriTemplate::parse(key));
        let of_address = text_arguments(template.iter().flatten().flat_map(|template| {
            let names = template.variables().into_iter();
            names.map(|name| (name, !template.is_optional(name), None))
        }));
        let schemas: Vec<_> = match list {
            List::Tools | List::Prompts => definitions()
                .map(|one| one.get("inputSchema").unwrap_or(&of_address))
                .collect(),
            _ => vec![&of_address],
        };
        let is_read_only = |tool: &Json| {
            tool.get("annotations")
                .and_then(|all| all.get("readOnlyHint"))
                == Some(&Json::Bool(true))
        };
        let writes = list == List::Tools && !definitions().all(is_read_only);
        let max_calls = match list {
            _ if matches!(template, Some(Err(_))) => 0,
            List::Tools => options.max_calls,
            // Once more after the tools that write.
            List::Resources => 2,
            _ => options.max_calls.div_ceil(4),
        };
        let mut given = spec_inputs(&options.specs, key);
        given.truncate(if list == List::Tools {
            max_calls.div_ceil(4)
        } else {
            0
        });
        let (title, among): (_, Vec<_>) = (
            offer.title(),
            offer.definitions.iter().map(|(id, _)| id.clone()).collect(),
        );
        let mut tally = ExploredTool::new(&title);
        tally.succeeded = among.iter().map(|id| (id.clone(), 0)).collect();
        // A schema that declares nothing would make every input valid.
        let declares = |schema: &&Json| schema.get("properties").is_some();
        let any_declares = schemas.iter().any(declares);
        let strict = schemas
            .iter()
            .copied()
            .filter(|schema| !any_declares || declares(schema));
        Self {
            plan: InputPlan::new(key, &schemas, given, writes, options.seed),
            schemas: strict.filter_map(SchemaValidator::compile).collect(),
            evidence: Evidence::new(tally),
            key: key.to_owned(),
            template,
            watched: writes,
            title,
            list,
            among,
            writes,
            max_calls,
        }
    }

    /// Why its calls show nothing, if that is so.
    pub(crate) fn doubt(&self) -> Option<String> {
        match &self.template {
            Some(Err(cause)) => Some(format!("It was never read: {cause}.")),
            _ => self.evidence.doubt(self.plan.takes_arguments()),
        }
    }

    pub(crate) fn has_calls_left(&self) -> bool {
        self.evidence.tally.calls < self.max_calls && self.evidence.hangs < MAX_HANGS
    }

    /// None if the input is valid for some server.
    pub(crate) fn breach(&self, input: &Json) -> Option<InputFault> {
        // Most schemas allow it only because they say nothing.
        if input.get(UNKNOWN_ARGUMENT).is_some() {
            return Some(InputFault::Unknown);
        }
        let is_invalid = !self.schemas.is_empty()
            && self
                .schemas
                .iter()
                .all(|schema| schema.takes(input) == Some(false));
        is_invalid.then(|| self.plan.breach(input))
    }

    /// Prompts and addresses take text only. What else a server does with a request is `validate`'s.
    pub(crate) fn can_send(&self, input: &Json) -> bool {
        if self.list == List::Resources {
            return *input == Json::Object(Object::new());
        }
        let mut values = input
            .as_object()
            .into_iter()
            .flat_map(|members| members.values());
        self.list == List::Tools || values.all(|value| value.as_str().is_some())
    }

    pub(crate) fn step(&self, input: &Json) -> Step {
        let (method, params) = self.request(input);
        let mut step = Step::new(StepAction::Request {
            method: Template::literal(method),
            params: Some(JsonTemplate::with_workspace(&params)),
        });
        (step.name, step.expect) = (Some(format!("call {}", self.title)), Expect::any());
        step
    }

    fn request(&self, input: &Json) -> (&'static str, Json) {
        let named = || {
            Json::object([
                ("name", self.key.as_str().into()),
                ("arguments", input.clone()),
            ])
        };
        let read = |uri: String| ("resources/read", Json::object([("uri", uri.into())]));
        match self.list {
            List::Tools => ("tools/call", named()),
            List::Prompts => ("prompts/get", named()),
            _ if let Some(Ok(template)) = &self.template => read(template.expand(input)),
            _ => read(self.key.clone()),
        }
    }

    /// The start of the name of every case with such an input.
    pub(crate) fn class(&self, input: &Json) -> String {
        match self.breach(input) {
            None => format!("{GENERATED} valid"),
            Some(breach) => format!("{GENERATED} invalid, {breach}"),
        }
    }

    /// `shown` is the input as the name is to have it.
    pub(crate) fn case_name(&self, input: &Json, shown: &Json) -> String {
        format!(
            "{}: {}",
            self.class(input),
            excerpt(&shown.to_string(), NAME_CHARS)
        )
    }

    /// The case whose last call has this input. It has no steps yet.
    pub(crate) fn case(&self, input: &Json) -> (Spec, Case) {
        let mut spec = Spec::new(&self.title);
        spec.category = match self.list {
            List::Tools => "tools",
            List::Prompts => "prompts",
            _ => "resources",
        }
        .to_owned();
        let mut case = Case::new(&self.title, &self.case_name(input, input));
        case.origin = Origin::Generated;
        (spec, case)
    }
}

fn spec_inputs(specs: &[Spec], wanted: &str) -> Vec<Json> {
    let mut scope = Scope::default();
    scope.set("workspace", WORKSPACE.into());
    scope.set("dir", WORKSPACE.into());
    let steps = specs
        .iter()
        .flat_map(|spec| &spec.cases)
        .filter(|case| case.skip.is_none());
    let inputs = steps
        .flat_map(|case| &case.steps)
        .filter_map(|step| match &step.action {
            StepAction::Call {
                tool,
                input: Input::Value(input),
                ..
            } if tool.as_literal() == Some(wanted) => input.render(&scope).ok(),
            _ => None,
        });
    inputs.collect()
}
