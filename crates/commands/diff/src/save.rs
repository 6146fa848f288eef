//! Turns divergences into specs, and into commands that run them again.

use mcp_parity_model::{CompareSettings, Difference, DifferenceKind, Json, Outcome};
use mcp_parity_runner::Session;
use mcp_parity_spec::{CaseDraft, SpecDraft, StepDraft, escape_templates};
use mcp_parity_upstream::rules_to_repeat;

use crate::call::Delivery;
use crate::divergence::Divergence;
use crate::sequence::{COPIES, Sequence, settings};
use crate::target::Target;
use crate::trial::Trial;

/// The trial as a case, without its secrets.
pub(crate) fn draft(
    session: &Session,
    trial: &Trial,
    targets: &[Target],
    shared: &CompareSettings,
) -> CaseDraft {
    let requests = Sequence {
        targets,
        calls: &trial.calls,
        first: 0,
    }
    .requests(false);
    let mut steps = Vec::new();
    for (call, request) in trial.calls.iter().zip(requests) {
        if call.delivery == Delivery::AfterRestart {
            steps.push(StepDraft::default().with("restart", true.into()));
        }
        let mut step = StepDraft::templated(request.method, &request.params);
        if targets[call.target].is_unknown_tool() {
            step = step.with("unlisted", true.into());
        }
        if call.delivery == Delivery::AtOnce {
            step = step.with("atOnce", (COPIES as i64).into());
        }
        let answers = trial.answers_at(steps.len());
        let mut replies = Vec::from_iter(call.variation.iter().map(|one| one.rule.clone()));
        replies.extend(rules_to_repeat(
            answers.iter().flat_map(|(_, answer)| answer.requests()),
        ));
        if let Some(replies) = serde_json::to_value(&replies)
            .ok()
            .filter(|_| !replies.is_empty())
        {
            step = step.with(
                "upstream",
                escape_templates(Json::object([("replies", replies.into())])),
            );
        } else if answers
            .iter()
            .any(|(_, answer)| answer.requests().next().is_some())
        {
            step = step.with("upstream", Json::Object(Default::default()));
        }
        session.redact(&mut step);
        if !request.captures.is_empty() {
            let captures = request
                .captures
                .iter()
                .map(|one| (&one.name, one.to_json()));
            step = step.with("capture", Json::object(captures));
        }
        // Without its fixture a step that succeeded fails, where it would else agree on "not found".
        if answers
            .iter()
            .any(|(_, answer)| answer.outcome != Outcome::Success)
        {
            step = step.expecting("success", "any".into());
        }
        steps.push(step);
    }
    let case = &trial.judged.comparison;
    let mut draft = CaseDraft::new(&case.test_case, steps);
    draft.compare = settings(trial.last(), shared).merged(&case.suggested_compare);
    session.redact(&mut draft.compare);
    // A call that was made up under the seal may do harm without it.
    if session
        .server_records()
        .iter()
        .all(|server| server.seal.is_some())
    {
        draft.keys.insert("seal".to_owned(), true.into());
    }
    if trial.judged.results.len() < session.servers().len() {
        let listing = trial
            .judged
            .results
            .iter()
            .map(|result| result.implementation.as_str().into());
        draft
            .keys
            .insert("onlyFor".to_owned(), Json::Array(listing.collect()));
    }
    draft
}

/// A spec of the divergence's case. Between two versions, it expects what the old one did.
pub(crate) fn regression(
    session: &Session,
    divergence: &Divergence,
    title: &str,
    targets: &[Target],
    shared: &CompareSettings,
) -> String {
    let (trial, old) = (&divergence.trial, session.settings().compare.old.as_deref());
    let mut case = draft(session, trial, targets, shared);
    let answers = trial.answers_at(trial.last_step());
    if let Some((id, answer)) = answers.iter().find(|(id, _)| Some(*id) == old) {
        let view = answer.view();
        let is_steady = trial.judged.comparison.suggested_compare.is_empty()
            && !trial.differs_in_volatile_text();
        let is_in_view = |one: &&Difference| {
            is_steady
                && one.kind != DifferenceKind::Outcome
                && !one.path.contains('*')
                && one.path != "$.requests"
                && view.as_object().is_some_and(|view| {
                    view.keys()
                        .any(|key| one.path.starts_with(&format!("$.{key}")))
                })
        };
        let paths = divergence
            .differences(targets)
            .filter(is_in_view)
            .map(|one| {
                let test = one
                    .values
                    .get(*id)
                    .map_or(("exists", false.into()), |value| ("equals", value.clone()));
                (&one.path, Json::object([test]))
            });
        let mut paths = Json::object(paths);
        session.redact(&mut paths);
        if let Some(mut step) = case.steps.pop() {
            step = step.expecting("success", (answer.outcome == Outcome::Success).into());
            if paths.as_object().is_some_and(|paths| !paths.is_empty()) {
                step = step.expecting("paths", paths);
            }
            case.steps.push(step);
        }
    }
    case.comment = Some(title.to_owned());
    let mut specs = Vec::new();
    add(&mut specs, trial, case);
    specs.iter().map(SpecDraft::to_string).collect()
}

/// Adds the case to the spec of its tool.
pub(crate) fn add(specs: &mut Vec<SpecDraft>, trial: &Trial, mut case: CaseDraft) {
    let of = &trial.judged.comparison;
    case.keys.insert("isolate".to_owned(), true.into());
    match specs.iter_mut().find(|spec| spec.tool == of.tool_name) {
        Some(spec) => spec.cases.push(case),
        None => {
            let mut spec = SpecDraft::new(&of.tool_name, vec![case]);
            spec.category = Some(of.category.clone());
            specs.push(spec);
        }
    }
}

/// A command that pipes the case to `parity test`.
pub(crate) fn rerun(session: &Session, case: &CaseDraft) -> Option<String> {
    let mut words = session.settings().rerun.clone()?;
    words.push("/dev/stdin".to_owned());
    let mut keys = case.keys.clone();
    keys.insert("name".to_owned(), "again".into());
    if !case.compare.is_empty() {
        keys.insert(
            "compare".to_owned(),
            serde_json::to_value(&case.compare).ok()?.into(),
        );
    }
    let steps = case
        .steps
        .iter()
        .map(|step| Json::Object(step.keys.clone()));
    keys.insert("steps".to_owned(), Json::Array(steps.collect()));
    let spec = Json::object([
        ("tool", "diff".into()),
        ("cases", Json::Array(vec![Json::Object(keys)])),
    ]);
    // YAML refuses some characters that JSON leaves as they are.
    let escaped = |c: char| {
        if mcp_parity_model::is_unsafe_to_print(c) {
            format!("\\U{:08x}", u32::from(c))
        } else {
            c.to_string()
        }
    };
    let spec = String::from_iter(spec.to_string().chars().map(escaped));
    Some(format!(
        "printf %s {} | {}",
        shell_words::quote(&spec),
        shell_words::join(words)
    ))
}
