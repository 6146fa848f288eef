//! Whether a case may be run a second time.

use mcp_parity_model::{CaseResult, Observation, excerpt};
use mcp_parity_spec::{Action, Case, Spec, StepAction};

use crate::{Recheck, Session};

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
    session: &Session,
    spec: &Spec,
    case: &Case,
    results: &[CaseResult],
) -> Option<String> {
    match case.recheck {
        Some(true) => return None,
        Some(false) => return Some(format!("`{}` has `recheck: false`", case.id)),
        None if session.settings().recheck == Recheck::Allowed => return None,
        None => {}
    }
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
    let of_hooks = hooks.find_map(|hook| of_action(session, &hook.action));
    let mut steps = case.steps.iter().enumerate();
    let deed = of_hooks.or_else(|| {
        steps.find_map(|(index, step)| {
            let taken = seen.iter().filter_map(|side| side.get(index));
            of_step(session, &step.action, &Vec::from_iter(taken))
        })
    })?;
    Some(format!("`{}` {deed}; --recheck allows it", case.id))
}

/// A name in a template is known only from what was sent.
fn of_step(session: &Session, action: &StepAction, taken: &[&Observation]) -> Option<String> {
    let of_request = |method: &str, tool: Option<&str>| match method {
        "tools/call" => of_call(session, tool),
        _ if READING_METHODS.contains(&method) || method.starts_with("notifications/") => None,
        _ => Some(format!("sends `{}`", excerpt(method, 80))),
    };
    match action {
        StepAction::Read { .. } | StepAction::Prompt { .. } => None,
        StepAction::Restart | StepAction::Move(_) => None,
        StepAction::Action(action) => of_action(session, action),
        StepAction::Call { tool, .. } if taken.is_empty() => of_call(session, tool.as_literal()),
        StepAction::Notify { method, .. } => of_request(method.source(), None),
        StepAction::Request { method, .. } if taken.is_empty() => of_request(method.source(), None),
        StepAction::Call { .. } | StepAction::Request { .. } => {
            (taken.iter()).find_map(|seen| of_request(&seen.method, seen.tool()))
        }
        StepAction::Raw(_) => Some("sends raw text".to_owned()),
    }
}

fn of_action(session: &Session, action: &Action) -> Option<String> {
    match action {
        Action::Call { tool, .. } => of_call(session, tool.as_literal()),
        _ => None,
    }
}

fn of_call(session: &Session, tool: Option<&str>) -> Option<String> {
    let Some(tool) = tool else {
        return Some("calls a tool that a template names".to_owned());
    };
    let ledgers = Vec::from_iter(session.servers.iter().map(|server| server.ledger()));
    let definitions = ledgers.iter().filter_map(|ledger| {
        let mut tools = ledger.records.last()?.tools.iter();
        tools.find(|one| one.str_at("name") == Some(tool))
    });
    let restraint = session
        .settings()
        .permission
        .check(tool, definitions)
        .err()?;
    let (tool, reason) = (excerpt(tool, 128), restraint.reason());
    Some(format!("calls `{tool}`, which is {reason}"))
}
