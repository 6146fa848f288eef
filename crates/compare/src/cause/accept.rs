//! Applies the `accept` entries that name a cause. They are for changes between two versions.

use std::collections::HashMap;

use mcp_parity_model::{Accept, Cause, Difference, Origin, Report, Verdict};

use super::fingerprint;

/// Gives each cause its digest, and takes out those that an entry excuses.
pub fn accept_causes(report: &mut Report, entries: &[Accept]) {
    let digests = Vec::from_iter(report.causes.iter().map(|cause| digest(cause, report)));
    let mut reasons = HashMap::new();
    for (cause, digest) in report.causes.iter_mut().zip(digests) {
        cause.digest = Some(digest);
        let holds = |entry: &&Accept| {
            entry.cause.as_ref() == Some(&cause.id)
                && entry.digest == cause.digest
                && cause.tools.iter().all(|tool| entry.tools.contains(tool))
        };
        if let Some(entry) = entries.iter().find(holds) {
            reasons.insert(cause.id.clone(), entry.reason.clone());
            report.notices.push(format!(
                "Accepted: {}. {}",
                entry.reason.trim_end_matches('.'),
                cause.title
            ));
        }
    }
    report
        .causes
        .retain(|cause| !reasons.contains_key(&cause.id));
    let excuse = |difference: &mut Difference| {
        let reason = difference.cause.as_ref().and_then(|id| reasons.get(id));
        if reason.is_some() {
            (
                difference.accepted,
                difference.cause,
                difference.suggested_accept,
            ) = (reason.cloned(), None, Vec::new());
        }
        reason.is_some()
    };
    for difference in &mut report.surface {
        excuse(difference);
    }
    for case in &mut report.comparisons {
        let excused = case
            .differences
            .iter_mut()
            .map(excuse)
            .filter(|is_excused| *is_excused)
            .count();
        if excused > 0 && !case.differences.iter().any(Difference::fails) {
            (case.verdict, case.rerun) = (Verdict::Accepted, None);
        }
    }
    for tool in report.exploration.iter_mut().flat_map(|all| &mut all.tools) {
        if tool.verdict.fails()
            && !report
                .causes
                .iter()
                .any(|cause| cause.tools.contains(&tool.tool_name))
        {
            (tool.verdict, tool.diverged) = (Verdict::Accepted, 0);
        }
    }
}

/// Of the places and values that show the cause. A search may find more or fewer cases, so only its first counts.
fn digest(cause: &Cause, report: &Report) -> String {
    let cases = report.comparisons.iter().filter(|case| {
        case.origin != Origin::Generated || cause.cases.first() == Some(&case.case_id)
    });
    let all = cases
        .flat_map(|case| &case.differences)
        .chain(&report.surface);
    let pins = all
        .filter(|one| one.cause.as_ref() == Some(&cause.id))
        .flat_map(|one| &one.suggested_accept);
    fingerprint(&String::from_iter(pins.map(|pin| {
        serde_json::json!([pin.case, pin.tool, pin.path, pin.value, pin.others]).to_string()
    })))
}
