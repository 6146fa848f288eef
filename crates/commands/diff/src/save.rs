//! Turns the divergences of a report into specs.

use mcp_parity_model::{CaseResult, Comparison, Json, Outcome, Report, Texts};
use mcp_parity_schema::WORKSPACE;
use mcp_parity_spec::{CaseDraft, SpecDraft, StepDraft, escape_templates};

/// One spec for each tool that diverged, with a case for each cause.
pub fn divergence_specs(report: &Report) -> Vec<SpecDraft> {
    let mut specs: Vec<SpecDraft> = Vec::new();
    // A call that was made up under the seal may do harm without it.
    let is_sealed = report.servers().all(|server| server.seal.is_some());
    for (case, results) in report.cases().filter(|(case, _)| case.verdict.fails()) {
        let Some(draft) = draft(case, results, report.implementations.len(), is_sealed) else {
            continue;
        };
        match specs.iter_mut().find(|spec| spec.tool == case.tool_name) {
            Some(spec) => spec.cases.push(draft),
            None => {
                let mut spec = SpecDraft::new(&case.tool_name, vec![draft]);
                spec.category = Some(case.category.clone());
                specs.push(spec);
            }
        }
    }
    specs
}

fn draft(
    case: &Comparison,
    results: &[CaseResult],
    servers: usize,
    is_sealed: bool,
) -> Option<CaseDraft> {
    let seen = results.iter().map(|result| result.observations.load().ok());
    let seen: Vec<_> = seen.collect::<Option<_>>()?;
    let escaped = escape_templates(WORKSPACE.to_owned());
    let steps = seen.first()?.iter().enumerate().map(|(index, sent)| {
        let mut step = StepDraft::request(&sent.method, sent.params.as_ref());
        step.rewrite(&|text| {
            text.contains(&escaped)
                .then(|| text.replace(&escaped, WORKSPACE))
        });
        // Without its fixture such a step fails, where it would else agree on "not found".
        let mut outcomes = seen.iter().filter_map(|own| Some(own.get(index)?.outcome));
        match outcomes.all(|outcome| outcome == Outcome::Success) {
            true => step,
            false => step.expecting("success", "any".into()),
        }
    });
    let mut draft = CaseDraft::new(&case.test_case, steps.collect());
    draft.comment.clone_from(&case.note);
    draft.compare = case.suggested_compare.clone();
    draft.keys.insert("isolate".to_owned(), Json::Bool(true));
    if is_sealed {
        draft.keys.insert("seal".to_owned(), Json::Bool(true));
    }
    if results.len() < servers {
        let listing = results
            .iter()
            .map(|result| result.implementation.as_str().into());
        draft
            .keys
            .insert("onlyFor".to_owned(), Json::Array(listing.collect()));
    }
    Some(draft)
}
