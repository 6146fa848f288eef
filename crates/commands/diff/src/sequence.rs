//! Turns calls into the steps of a case, which pass on to each server the ids that it made up.

use std::sync::Arc;

use mcp_parity_compare::fingerprint;
use mcp_parity_model::{
    CompareSettings, DifferenceKind, GENERATED, Json, Origin, UpstreamSettings, excerpt,
};
use mcp_parity_protocol::List;
use mcp_parity_runner::Session;
use mcp_parity_schema::WORKSPACE;
use mcp_parity_spec::{
    Capture, Case, Expect, JsonTemplate, Spec, Step, StepAction, Template, escape_templates,
};

use crate::call::{Call, Delivery};
use crate::made_up::MadeUp;
use crate::target::Target;

const NAME_CHARS: usize = 200;
pub(crate) const COPIES: usize = 4;

/// A call as a spec has it.
pub(crate) struct StepRequest {
    pub(crate) method: &'static str,
    /// `{{` starts a template here.
    pub(crate) params: Json,
    pub(crate) captures: Vec<Capture>,
}

/// Some calls. Those before `first` have been made already, and only lend their ids.
#[derive(Clone, Copy)]
pub(crate) struct Sequence<'a> {
    pub(crate) targets: &'a [Target],
    pub(crate) calls: &'a [Call],
    pub(crate) first: usize,
}

impl Sequence<'_> {
    fn own(&self) -> &[Call] {
        &self.calls[self.first..]
    }

    /// The last call captures all its ids if it `goes_on`. The others capture those that are used.
    pub(crate) fn requests(&self, goes_on: bool) -> Vec<StepRequest> {
        let (mut ids, mut requests) = (Vec::<(String, &MadeUp)>::new(), Vec::new());
        for (position, call) in self.calls.iter().enumerate() {
            let earlier = ids.len();
            ids.extend(
                call.made_up
                    .iter()
                    .enumerate()
                    .map(|(index, made)| (format!("id{}", earlier + index + 1), made)),
            );
            if position < self.first {
                continue;
            }
            let later = &self.calls[position + 1..];
            let is_used = |made: &MadeUp| {
                (goes_on && later.is_empty()) || later.iter().any(|call| made.is_in(&call.input))
            };
            let captures = ids[earlier..].iter().filter(|(_, made)| is_used(made));
            let (method, params) = self.targets[call.target].request(&call.input);
            requests.push(StepRequest {
                method,
                params: templated(&params, "", &ids[..earlier]),
                captures: captures.map(|(name, made)| made.capture(name)).collect(),
            });
        }
        requests
    }

    pub(crate) fn case(
        &self,
        session: &Session,
        compare: &CompareSettings,
        goes_on: bool,
    ) -> (Spec, Case) {
        let of = |call: &Call| &self.targets[call.target];
        let last = of(&self.calls[self.calls.len() - 1]);
        // The report keeps the names of cases as they are, and these are made from a server's texts.
        let mut tool = last.title.clone();
        session.redact(&mut tool);
        let (mut spec, mut case) = (Spec::new(&tool), Case::new(&tool, &self.name(session)));
        spec.category = match last.list {
            List::Tools => "tools",
            List::Prompts => "prompts",
            _ => "resources",
        }
        .to_owned();
        case.origin = Origin::Generated;
        // A server is never sent a tool that it does not list, and so has not marked.
        let mut among = last.among.clone();
        among.retain(|id| self.own().iter().all(|call| of(call).among.contains(id)));
        case.only_for = Some(among);
        case.is_fileless = !self.own().iter().any(|call| of(call).watched);
        for (call, request) in self.own().iter().zip(self.requests(goes_on)) {
            if call.delivery == Delivery::AfterRestart {
                case.steps.push(Step::new(StepAction::Restart));
            }
            let params = JsonTemplate::parse(&request.params)
                .unwrap_or_else(|_| JsonTemplate::literal(request.params));
            let mut step = Step::new(StepAction::Request {
                method: Template::literal(request.method),
                params: Some(params),
            });
            (step.name, step.expect) = (Some(format!("call {}", of(call).title)), Expect::any());
            (step.capture, step.compare) = (request.captures, Arc::new(settings(call, compare)));
            step.manner.at_once = (call.delivery == Delivery::AtOnce).then_some(COPIES);
            let replies = Vec::from_iter(call.variation.iter().map(|one| one.rule.clone()));
            step.upstream = (!replies.is_empty()).then(|| {
                Arc::new(UpstreamSettings {
                    replies,
                    ..Default::default()
                })
            });
            case.steps.push(step);
        }
        (spec, case)
    }

    /// `generated valid: INPUT`, and what comes before it.
    fn name(&self, session: &Session) -> String {
        let (last, earlier) = self.own().split_last().expect("there is a call");
        let mut input = last.input.clone();
        session.redact(&mut input);
        let mut name = match self.targets[last.target].breach(&last.input) {
            None => format!("{GENERATED} valid: "),
            Some(breach) => format!("{GENERATED} invalid, {breach}: "),
        };
        name += &excerpt(&input.to_string(), NAME_CHARS);
        if let Some(before) = earlier.last() {
            let mut tool = self.targets[before.target].title.clone();
            session.redact(&mut tool);
            let inputs = earlier
                .iter()
                .map(|call| format!("{} {}", self.targets[call.target].title, call.input));
            name += &format!(
                " after {tool} [{}]",
                fingerprint(&String::from_iter(inputs))
            );
        }
        name.extend(
            last.condition()
                .map(|condition| format!(" when {condition}")),
        );
        name + match last.delivery {
            Delivery::Plain => "",
            Delivery::AfterRestart => " after a restart",
            Delivery::AtOnce => " at once",
        }
    }
}

/// Of calls that overlap, only the outcome is compared: the rest depends on which came first.
pub(crate) fn settings(call: &Call, shared: &CompareSettings) -> CompareSettings {
    use DifferenceKind::{Files, Missing, Order, Request, Type, Value};
    let mut settings = shared.clone();
    if call.delivery == Delivery::AtOnce {
        settings
            .allow
            .extend([Value, Type, Missing, Order, Files, Request]);
        settings.ignore.push("$.error".to_owned());
    }
    settings
}

/// `value`, which stands at `key`, with the workspace and the `ids` as its only templates.
fn templated(value: &Json, key: &str, ids: &[(String, &MadeUp)]) -> Json {
    if let Some(expression) = ids
        .iter()
        .rev()
        .find_map(|(name, made)| made.expression(name, key, value))
    {
        return format!("{{{{ {expression} }}}}").into();
    }
    match value {
        Json::String(text) if text.contains(WORKSPACE) => {
            let parts = text
                .split(WORKSPACE)
                .map(|part| part.replace('{', "{{ '{' }}"));
            Vec::from_iter(parts).join(WORKSPACE).into()
        }
        Json::Array(items) => {
            Json::Array(items.iter().map(|item| templated(item, key, ids)).collect())
        }
        Json::Object(members) => Json::object(
            members
                .iter()
                .map(|(key, member)| (escape_templates(key.clone()), templated(member, key, ids))),
        ),
        other => escape_templates(other.clone()),
    }
}
