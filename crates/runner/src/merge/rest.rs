//! What a merge takes over without judging it again: runs, findings, rules and notices.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use mcp_parity_compare::missing_descriptions;
use mcp_parity_model::{Finding, GapKind, Report, RuleCoverage};

use super::PartialReport;
use super::fit::MergeLayout;
use crate::finish::{NOTHING_CHECKED, cause};

/// A report with no cases yet.
pub(super) fn gather(parts: &[PartialReport], layout: &MergeLayout) -> Report {
    let mut report = Report::new(parts[0].run.clone(), layout.implementations.clone());
    report.runs = parts.iter().map(|part| part.run.clone()).collect();
    let starts = parts.iter().map(|part| part.run.started);
    report.timestamp = starts.fold(report.timestamp, Ord::min);
    for id in &layout.implementations {
        report.findings.extend(findings(parts, id));
        report.rules.extend(rules(parts, id));
    }
    let gaps = parts.iter().flat_map(|part| &part.report.gaps);
    // Another report may have the server that one run did not know.
    report.gaps = gaps
        .filter(|gap| gap.kind != GapKind::UnknownImplementation)
        .cloned()
        .collect();
    report.notices = Vec::from_iter(IndexSet::<_>::from_iter(parts.iter().flat_map(notices)));
    report
}

fn findings(parts: &[PartialReport], id: &str) -> Vec<Finding> {
    let all = parts.iter().flat_map(|part| &part.report.findings);
    let mut by_cause = IndexMap::<_, Vec<&Finding>>::new();
    for finding in all.filter(|finding| finding.implementation == id) {
        by_cause.entry(cause(finding)).or_default().push(finding);
    }
    let folded = by_cause.into_values().map(|alike| {
        // What happens outside cases happens in every shard, and only once in a whole run.
        let (mut in_cases, mut outside) = (0_usize, BTreeMap::new());
        for finding in &alike {
            if finding.case_id.is_some() {
                in_cases = in_cases.saturating_add(finding.count);
            } else {
                let most = outside.entry(finding.revision).or_insert(0);
                *most = finding.count.max(*most);
            }
        }
        let mut first = alike[0].clone();
        first.count = outside.into_values().fold(in_cases, usize::saturating_add);
        first
    });
    let mut findings: Vec<_> = folded.collect();
    findings.sort_by_key(|finding| Reverse(finding.level));
    findings
}

fn rules(parts: &[PartialReport], id: &str) -> Vec<RuleCoverage> {
    let all = parts.iter().flat_map(|part| &part.report.rules);
    let mut greatest = BTreeMap::new();
    for rule in all.filter(|rule| rule.implementation == id) {
        let status = greatest.entry(&rule.rule).or_insert(rule.status);
        *status = rule.status.max(*status);
    }
    let rules = greatest.into_iter();
    (rules.map(|(rule, status)| RuleCoverage::new(id, rule, status))).collect()
}

/// Less those on what the merge judges anew.
fn notices(part: &PartialReport) -> Vec<String> {
    let rounds = part
        .report
        .surface
        .chunk_by(|a, b| a.revision == b.revision);
    let mut outdated: Vec<_> = rounds.flat_map(missing_descriptions).collect();
    outdated.push(NOTHING_CHECKED.to_owned());
    let notices = part.report.notices.iter();
    notices
        .filter(|one| !outdated.contains(one))
        .cloned()
        .collect()
}
