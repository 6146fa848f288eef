//! From a report's evidence to its decisions and its exit code.

use std::cmp::Reverse;
use std::collections::HashSet;

use mcp_parity_model::{Assessment, Decision, Exit, ExitReason, Finding, Reason, Report};
use mcp_parity_runner::Judge;

use crate::{Policy, hosts, reasons, surface};

/// What the gate's own rules make of one server.
#[derive(Default)]
pub(crate) struct Verdicts {
    /// Applies the run's `accept` entries.
    judge: Option<Judge>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) reasons: Vec<Reason>,
}

impl Verdicts {
    /// Gives the findings back, with those marked that an entry excuses.
    pub(crate) fn add(&mut self, mut findings: Vec<Finding>) -> &[Finding] {
        if let Some(judge) = &mut self.judge {
            findings
                .iter_mut()
                .for_each(|finding| judge.excuse(finding));
        }
        let first = self.findings.len();
        self.findings.extend(findings);
        &self.findings[first..]
    }
}

/// Decides on each server of a report that [`examine`](crate::examine) led to. Reasons that its
/// assessments already hold, such as those of a baseline, count like the gate's own.
pub fn decide(report: &mut Report, policy: &Policy) {
    let mut surveyed = std::mem::take(&mut report.gate);
    for id in report.implementations.clone() {
        let mut assessment = match surveyed.iter().position(|one| one.implementation == id) {
            Some(index) => surveyed.swap_remove(index),
            None => Assessment::new(&id, None),
        };
        let found = reasons::of(report, &assessment, policy);
        assessment.reasons.extend(found);
        judge_inventory(report, &mut assessment, policy);
        settle(&mut assessment);
        report.gate.push(assessment);
    }
    drop_repeated_records(report);
    report.decision = report.gate.iter().map(|one| one.decision).max();
    // The thresholds alone say what fails a gate. What kept it from running still stands.
    let mut reasons = std::mem::take(&mut report.exit_reasons);
    reasons.retain(|reason| reason.exit() > Exit::Failure);
    let is_refused = report.gate.iter().any(|one| fails(one, policy));
    reasons.extend(is_refused.then_some(ExitReason::GateFailed));
    report.set_exit_reasons(reasons);
}

fn judge_inventory(report: &mut Report, assessment: &mut Assessment, policy: &Policy) {
    let (id, Some(inventory)) = (&assessment.implementation, &assessment.inventory) else {
        return;
    };
    let accept = report.runs.iter().flat_map(|run| &run.accept);
    let accept: Vec<_> = accept
        .filter(|entry| entry.rule.is_some())
        .cloned()
        .collect();
    let mut verdicts = Verdicts {
        judge: Judge::new(&Default::default(), &accept).ok(),
        ..Verdicts::default()
    };
    let starts = report.servers().filter(|record| record.id == *id);
    let subject = hosts::CheckedServer {
        id,
        inventory,
        startup: starts.filter_map(|record| record.startup).reduce(f64::min),
        findings: report
            .findings
            .iter()
            .filter(|one| one.implementation == *id)
            .collect(),
    };
    assessment.hosts = hosts::judge(&subject, &policy.clients, &mut verdicts);
    surface::judge(id, inventory, policy.max_context_tokens, &mut verdicts);
    assessment.context_tokens = Some(surface::context_tokens(inventory));
    assessment.reasons.extend(verdicts.reasons);
    report.findings.extend(verdicts.findings);
}

/// The probes, the survey and the specs each start the server.
fn drop_repeated_records(report: &mut Report) {
    for run in &mut report.runs {
        let mut seen = HashSet::new();
        run.servers
            .retain(|one| seen.insert((one.id.clone(), one.revision, one.reason.clone())));
    }
}

fn settle(assessment: &mut Assessment) {
    let rank = |reason: &Reason| (Reverse((reason.decision, reason.severity)), reason.concern);
    assessment.reasons.sort_by_key(rank);
    let gravest = assessment.reasons.first();
    assessment.decision = gravest.map_or(Decision::Ready, |reason| reason.decision);
}

fn fails(assessment: &Assessment, policy: &Policy) -> bool {
    let mut severities = assessment.reasons.iter().map(|reason| reason.severity);
    policy.fail_on_result.contains(&assessment.decision)
        || policy
            .fail_on_severity
            .is_some_and(|least| severities.any(|severity| severity >= least))
}
