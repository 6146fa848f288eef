//! The inputs and values that the user has written down.

use mcp_parity_model::{GENERATED, Json, Object, first_few};
use mcp_parity_runner::Session;
use mcp_parity_schema::{KnownValues, WORKSPACE};
use mcp_parity_spec::{Input, Scope, Spec, StepAction};

use crate::Options;
use crate::target::Target;

const MAX_NAMED: usize = 8;

/// The values of `args` that apply to `tool`, by argument. Those that name the tool win.
pub(crate) fn pins(args: &Object, tool: &str) -> Object {
    let general = args.iter().map(|(name, value)| (name.as_str(), value));
    let own = args
        .iter()
        .filter_map(|(name, value)| Some((name.strip_prefix(tool)?.strip_prefix('.')?, value)));
    general
        .chain(own)
        .map(|(name, value)| (name.to_owned(), value.clone()))
        .collect()
}

/// Has each target try the inputs of `accept` entries and of specs first, and tells which it cannot.
pub(crate) fn give(
    session: &mut Session,
    targets: &mut [Target],
    known: &KnownValues,
    options: &Options,
) {
    let mut dropped = Vec::new();
    for target in targets.iter_mut() {
        // An entry excuses a cause by its case, so the search must come to that very case again.
        let prefix = format!("{}/{GENERATED} ", target.title);
        for entry in &session.settings().accept {
            let name = entry.case.as_ref().and_then(|id| id.strip_prefix(&prefix));
            if let Some(input) = name.and_then(|name| Json::parse(name.split_once(": ")?.1).ok()) {
                target.plan.give(input, known);
            }
        }
        for (id, input) in spec_inputs(&options.specs, &target.title) {
            match input.is_some_and(|input| target.plan.give(input, known)) {
                true => target.max_calls += 1,
                false => dropped.push(id.to_owned()),
            }
        }
    }
    dropped.dedup();
    if !dropped.is_empty() {
        session.notify(format!(
            "Some inputs of these cases were not tried, as they need an earlier step's value, are no \
             object, or are not safe to send: {}.",
            first_few(dropped, MAX_NAMED)
        ));
    }
    for name in options.args.keys() {
        let applies = |target: &Target| {
            let own = name
                .strip_prefix(&target.title)
                .and_then(|rest| rest.strip_prefix('.'));
            target.plan.has_argument(own.unwrap_or(name))
        };
        if !targets.iter().any(applies) {
            session.notify(format!(
                "--arg or `args` names `{name}`, which no tool that is called takes."
            ));
        }
    }
}

/// Each input of the tool, with the id of its case. None if it cannot be rendered outside its case.
fn spec_inputs<'a>(specs: &'a [Spec], wanted: &str) -> Vec<(&'a str, Option<Json>)> {
    let mut inputs = Vec::new();
    for case in specs
        .iter()
        .flat_map(|spec| &spec.cases)
        .filter(|case| case.skip.is_none())
    {
        for step in &case.steps {
            let StepAction::Call { tool, input, .. } = &step.action else {
                continue;
            };
            if tool.as_literal() != Some(wanted) {
                continue;
            }
            let mut scope = Scope::default();
            scope.set("workspace", WORKSPACE.into());
            scope.set("dir", WORKSPACE.into());
            let rendered = scope
                .set_templated(&case.variables)
                .ok()
                .and_then(|()| match input {
                    Input::None => Some(Json::Object(Object::new())),
                    Input::Value(value) => value.render(&scope).ok(),
                    Input::Exact(text) => Json::parse(&text.render_json_text(&scope).ok()?).ok(),
                });
            inputs.push((case.id.as_str(), rendered));
        }
    }
    inputs
}
