//! The part of a gate's report that is about one server.

use mcp_parity_model::{Assessment, Comparison, Decision, Report};

/// Deleting a server's reports must leave none of its answers in another's.
pub(crate) fn of(report: &Report, assessment: &Assessment) -> Report {
    let id = &assessment.implementation;
    let mut part = report.clone();
    if report.implementations.len() == 1 {
        return part;
    }
    part.implementations = vec![id.clone()];
    part.decision = Some(assessment.decision);
    part.gate = vec![assessment.clone()];
    for run in &mut part.runs {
        run.servers.retain(|record| record.id == *id);
    }
    part.findings.retain(|one| one.implementation == *id);
    part.rules.retain(|one| one.implementation == *id);
    part.surface.clear();
    recount_cases(&mut part, report, id);
    if assessment.decision == Decision::Ready {
        part.set_exit_reasons([]);
    } else {
        part.notices.push(format!(
            "This is the part about {id} of a run on {}. The exit code is the whole run's.",
            report.implementations.join(", ")
        ));
    }
    part
}

/// The assessment's reasons still name the cases on which the servers differed.
fn recount_cases(part: &mut Report, whole: &Report, id: &str) {
    part.summary.clear();
    part.summary.insert(id.to_owned(), Default::default());
    part.comparisons.clear();
    part.results.clear();
    (part.total_tests, part.passed_tests) = (0, 0);
    (part.failed_tests, part.skipped_tests) = (0, 0);
    for (case, results) in whole.cases() {
        let mut alone = Comparison::new(&case.category, &case.tool_name, &case.test_case);
        alone.case_id.clone_from(&case.case_id);
        alone.revision = case.revision;
        alone.steps.clone_from(&case.steps);
        alone.position.clone_from(&case.position);
        let own = results.iter().filter(|one| one.implementation == id);
        part.add_case(alone, own.cloned().collect());
    }
}
