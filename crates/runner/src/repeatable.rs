//! Whether a case may be run a second time.

use std::sync::Arc;

use mcp_parity_model::{CaseResult, Json, Observation, Origin, excerpt};
use mcp_parity_spec::{Action, Case, Spec, StepAction};

use crate::permission::Required;
use crate::{NotCalled, Permission, Recheck, Server, Settings};

const READING_METHODS: [&str; 9] = [
    "ping",
    "server/discover",
    "tools/list",
    "prompts/list",
    "prompts/get",
    "resources/list",
    "resources/templates/list",
    "resources/read",
    "completion/complete",
];

/// Why the case may not be repeated, as the end of a sentence. `results` are of its first pass.
pub(crate) fn obstacle(
    settings: &Settings,
    servers: &[Arc<Server>],
    spec: &Spec,
    case: &Case,
    results: &[CaseResult],
) -> Option<String> {
    match case.recheck {
        Some(true) => return None,
        Some(false) => return Some(format!("`{}` has `recheck: false`", case.id)),
        // A config vouches for repeating its specs, and not for what a person types.
        None if settings.recheck == Recheck::Allowed && case.origin == Origin::Spec => return None,
        None => {}
    }
    let check = &|tool: &str, all: Vec<&Json>| settings.permission.check(tool, all);
    let rule = ToolRule { servers, check };
    let deed = first_effect(&rule, spec, case, results)?;
    Some(match case.origin {
        Origin::Spec => format!("`{}` {deed}; --recheck allows it", case.id),
        _ => format!("this call or an earlier one {deed}"),
    })
}

/// Whether the case may have changed what the servers keep.
pub(crate) fn writes(
    servers: &[Arc<Server>],
    spec: &Spec,
    case: &Case,
    results: &[CaseResult],
) -> bool {
    let check = &|tool: &str, all: Vec<&Json>| {
        Permission::default().check_for(Required::ReadOnly, tool, all)
    };
    first_effect(&ToolRule { servers, check }, spec, case, results).is_some()
}

/// The servers, and what tells from a tool's name and definitions whether a call is harmless.
struct ToolRule<'a> {
    servers: &'a [Arc<Server>],
    check: &'a HarmlessCheck<'a>,
}

type HarmlessCheck<'a> = dyn Fn(&str, Vec<&Json>) -> Result<(), NotCalled> + 'a;

/// The first thing that the case does beyond reading, as the end of a sentence.
fn first_effect(
    rule: &ToolRule,
    spec: &Spec,
    case: &Case,
    results: &[CaseResult],
) -> Option<String> {
    let seen = results
        .iter()
        .filter_map(|one| one.observations.load().ok());
    let seen: Vec<_> = seen.collect();
    let hooks = [
        &spec.before_all,
        &case.setup,
        &case.teardown,
        &spec.after_all,
    ];
    let mut hooks = hooks.into_iter().flatten();
    let of_hooks = hooks.find_map(|hook| of_action(rule, &hook.action));
    let mut steps = case.steps.iter().enumerate();
    of_hooks.or_else(|| {
        steps.find_map(|(index, step)| {
            let taken = seen.iter().filter_map(|side| side.get(index));
            of_step(rule, &step.action, &Vec::from_iter(taken))
        })
    })
}

/// A name in a template is known only from what was sent.
fn of_step(rule: &ToolRule, action: &StepAction, taken: &[&Observation]) -> Option<String> {
    let of_request = |method: &str, tool: Option<&str>| match method {
        "tools/call" => of_call(rule, tool),
        _ if READING_METHODS.contains(&method) || method.starts_with("notifications/") => None,
        _ => Some(format!("sends `{}`", excerpt(method, 80))),
    };
    match action {
        StepAction::Read { .. } | StepAction::Prompt { .. } => None,
        StepAction::Restart | StepAction::Move(_) => None,
        StepAction::Action(action) => of_action(rule, action),
        StepAction::Call { tool, .. } if taken.is_empty() => of_call(rule, tool.as_literal()),
        StepAction::Notify { method, .. } => of_request(method.source(), None),
        StepAction::Request { method, .. } if taken.is_empty() => of_request(method.source(), None),
        StepAction::Call { .. } | StepAction::Request { .. } => {
            (taken.iter()).find_map(|seen| of_request(&seen.method, seen.tool()))
        }
        StepAction::Raw(_) => Some("sends raw text".to_owned()),
    }
}

fn of_action(rule: &ToolRule, action: &Action) -> Option<String> {
    match action {
        Action::Call { tool, .. } => of_call(rule, tool.as_literal()),
        _ => None,
    }
}

fn of_call(rule: &ToolRule, tool: Option<&str>) -> Option<String> {
    let Some(tool) = tool else {
        return Some("calls a tool that a template names".to_owned());
    };
    let logs = Vec::from_iter(rule.servers.iter().map(|server| server.log()));
    let definitions = logs.iter().filter_map(|log| {
        let mut tools = log.records.last()?.tools.iter();
        tools.find(|one| one.str_at("name") == Some(tool))
    });
    let restraint = (rule.check)(tool, definitions.collect()).err()?;
    let (tool, reason) = (excerpt(tool, 128), restraint.reason());
    Some(format!("calls `{tool}`, which is {reason}"))
}
