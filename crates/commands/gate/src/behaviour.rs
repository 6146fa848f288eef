//! Turns what `diff` found between a server and its baseline into reasons.

use mcp_parity_model::{Concern, Exit, Harm, Reason, Report, Severity, first_few};

/// `found` is the report of that search, and `lines` tell each of its causes.
pub fn hold_behaviour(report: &mut Report, id: &str, found: &Report, lines: Vec<Vec<String>>) {
    let Some(assessment) = report
        .gate
        .iter_mut()
        .find(|one| one.implementation == id && one.inventory.is_some())
    else {
        return;
    };
    // The lists have been compared already.
    for (cause, lines) in found
        .causes
        .iter()
        .zip(lines)
        .filter(|(cause, _)| cause.harm != Harm::Listing)
    {
        let fix = format!(
            "Restore the old behaviour or, if the change is meant, run `parity accept {} --reason TEXT`.",
            cause.id
        );
        let reason = Reason::new(
            Concern::Baseline,
            "baseline/behaviour",
            Severity::High,
            format!("{}.", cause.title),
            fix,
        );
        let (sent, seen): (Vec<_>, Vec<_>) = lines
            .into_iter()
            .partition(|line| line.starts_with("sent: "));
        let others = (cause.tools.len() > 1)
            .then(|| format!("also in {}", first_few(cause.tools[1..].iter().cloned(), 8)));
        assessment.reasons.push(
            reason.with_details(
                sent.into_iter()
                    .chain(seen.into_iter().take(1))
                    .chain(others),
            ),
        );
    }
    let troubles = Vec::from_iter(
        found
            .servers()
            .filter_map(|record| Some(format!("{}: {}", record.id, record.reason.as_ref()?))),
    );
    if !troubles.is_empty() || found.exit_code == Exit::Unavailable {
        let fix =
            "Run `parity diff` on the two to see why; they must start side by side, and sealed.";
        let reason = Reason::new(
            Concern::Baseline,
            "baseline/behaviour-not-compared",
            Severity::Medium,
            "Its behaviour could not be compared with the baseline's.",
            fix,
        );
        assessment.reasons.push(reason.with_details(troubles));
    } else if !found.gaps.is_empty() {
        let tools = first_few(found.gaps.iter().map(|gap| gap.subject.clone()), 8);
        report.notices.push(format!("{id}: the behaviour of {tools} was not fully compared with the baseline's; `parity diff` says why."));
    }
}
