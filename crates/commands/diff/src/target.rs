//! What gets generated calls: a tool, a prompt, a resource template, or the listed resources.

use std::rc::Rc;

use mcp_parity_model::{ExploredTool, Json, Object, excerpt};
use mcp_parity_protocol::{List, UriTemplate};
use mcp_parity_runner::{Session, text_arguments};
use mcp_parity_schema::{
    InputFault, InputPlan, Reach, SchemaValidator, ToolFacts, Trait, Traits, UNKNOWN_ARGUMENT,
    traits,
};

use crate::Options;
use crate::evidence::Evidence;
use crate::given::pins;
use crate::role::ToolRole;
use crate::surface::{Offer, Surface};
use crate::trial::Trial;

/// A target is given up after this many calls that a server never answered.
pub(crate) const MAX_HANGS: usize = 3;
/// The name that is called to see how a server answers a tool that it lacks.
const UNKNOWN_TOOL: &str = "parity_unknown_tool";

#[derive(Clone)]
pub(crate) struct Target {
    pub(crate) title: String,
    pub(crate) list: List,
    key: String,
    /// For a resource template: the parsed `key`, or why it cannot be filled in.
    template: Option<Result<UriTemplate, String>>,
    /// The servers that list it.
    pub(crate) among: Vec<String>,
    pub(crate) role: ToolRole,
    /// The workspace is looked at around each call.
    pub(crate) watched: bool,
    pub(crate) max_calls: usize,
    /// How many of those it has had, and in how many scenes it was the last call.
    pub(crate) single_calls: usize,
    pub(crate) scenes: usize,
    /// How often it has put the servers out of step, and by which inputs.
    pub(crate) drifts: usize,
    pub(crate) avoided: Vec<Traits>,
    /// For a reader that needs no particular argument: the input with which it reads back.
    pub(crate) overview: Option<Json>,
    /// The calls that have reached its API, each by other routes, and how many of them were varied.
    pub(crate) api_calls: Vec<Trial>,
    pub(crate) varied: usize,
    pub(crate) plan: InputPlan,
    schemas: Rc<[SchemaValidator]>,
    /// Between two versions: what the old one takes, and the arguments that only the new one declares.
    old_schema: Option<Rc<SchemaValidator>>,
    new_arguments: Vec<String>,
    pub(crate) evidence: Evidence,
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
    let (is_sealed, old) = (
        session.is_fully_sealed(),
        session.settings().compare.old.clone(),
    );
    let new = |offer: &Offer| Target::new(offer, options, is_sealed, old.as_deref());
    let mut targets: Vec<_> = callable.map(|tool| new(tool)).collect();
    if targets.is_empty() && !tools.is_empty() {
        session.notify(none_callable(session, &tools));
    }
    targets.sort_by_key(|target| target.role);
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
            targets.push(new(offer));
        }
        targets.extend(rest.into_iter().map(new));
        let unknown = tools
            .first()
            .filter(|_| targets.iter().any(Target::is_tool))
            .map(|any| new(&any.renamed(UNKNOWN_TOOL)));
        targets.extend(unknown.map(|target| Target {
            max_calls: 1,
            role: ToolRole::Reader,
            overview: None,
            ..target
        }));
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
    fn new(offer: &Offer, options: &Options, is_sealed: bool, old: Option<&str>) -> Self {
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
            List::Resources => 1,
            _ => options.max_calls.div_ceil(4),
        };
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
        let of_old = offer
            .definitions
            .iter()
            .position(|(id, _)| Some(id.as_str()) == old)
            .and_then(|index| schemas.get(index).copied());
        let names = |schema: &Json| {
            Vec::from_iter(
                schema
                    .get("properties")
                    .and_then(Json::as_object)
                    .into_iter()
                    .flat_map(Object::keys)
                    .cloned(),
            )
        };
        let mut new_arguments = Vec::from_iter(schemas.iter().flat_map(|schema| names(schema)));
        new_arguments.retain(|name| of_old.is_some_and(|schema| !names(schema).contains(name)));
        let facts = ToolFacts {
            name: key,
            description: definitions()
                .find_map(|one| one.str_at("description"))
                .unwrap_or_default(),
            schemas: of_old.map_or_else(|| schemas.clone(), |schema| vec![schema]),
            reach: Reach { writes, is_sealed },
            pinned: pins(&options.args, key),
        };
        Self {
            plan: InputPlan::new(facts, options.seed),
            schemas: strict.filter_map(SchemaValidator::compile).collect(),
            old_schema: of_old.and_then(SchemaValidator::compile).map(Rc::new),
            new_arguments,
            evidence: Evidence::new(tally),
            key: key.to_owned(),
            role: if list == List::Tools {
                ToolRole::of(key, definitions())
            } else {
                ToolRole::Reader
            },
            template,
            watched: writes,
            title,
            list,
            among,
            max_calls,
            single_calls: 0,
            scenes: 0,
            drifts: 0,
            avoided: Vec::new(),
            api_calls: Vec::new(),
            varied: 0,
            overview: None,
        }
    }

    pub(crate) fn changes_state(&self) -> bool {
        self.role != ToolRole::Reader
    }

    pub(crate) fn is_unknown_tool(&self) -> bool {
        self.key == UNKNOWN_TOOL
    }

    pub(crate) fn is_tool(&self) -> bool {
        self.list == List::Tools && !self.is_unknown_tool()
    }

    /// Why its calls show nothing, if that is so.
    pub(crate) fn doubt(&self) -> Option<String> {
        match &self.template {
            Some(Err(cause)) => Some(format!("It was never read: {cause}.")),
            _ => self.evidence.doubt(self),
        }
    }

    pub(crate) fn is_given_up(&self) -> bool {
        self.evidence.hangs >= MAX_HANGS
    }

    /// None if the input is valid for some server.
    pub(crate) fn breach(&self, input: &Json) -> Option<InputFault> {
        // Most schemas allow it only because they say nothing.
        if input.get(UNKNOWN_ARGUMENT).is_some() {
            return Some(InputFault::Unknown);
        }
        let refusals = self
            .schemas
            .iter()
            .filter(|schema| schema.takes(input) == Some(false))
            .count();
        // Go's SDK declares null for every list, which makes it no input that a user would send.
        let has_null = || traits(input).iter().any(Trait::is_null);
        match refusals {
            0 => None,
            all if all == self.schemas.len() => Some(self.plan.breach(input)),
            _ => has_null().then_some(InputFault::Null),
        }
    }

    /// Whether only the new version is meant to take it.
    pub(crate) fn is_new_input(&self, input: &Json) -> bool {
        self.new_arguments
            .iter()
            .any(|name| input.get(name).is_some())
            || (self
                .old_schema
                .as_ref()
                .is_some_and(|old| old.takes(input) == Some(false))
                && self
                    .schemas
                    .iter()
                    .any(|schema| schema.takes(input) == Some(true)))
    }

    /// Prompts and addresses take text only. What else a server does with a request is `validate`'s.
    pub(crate) fn can_send(&self, input: &Json) -> bool {
        if self.is_new_input(input) {
            return false;
        }
        if self.list == List::Resources {
            return *input == Json::Object(Object::new());
        }
        let mut values = input
            .as_object()
            .into_iter()
            .flat_map(|members| members.values());
        self.list == List::Tools || values.all(|value| value.as_str().is_some())
    }

    pub(crate) fn request(&self, input: &Json) -> (&'static str, Json) {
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
}
