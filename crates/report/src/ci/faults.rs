//! The things that fail a run, each in a few printable lines.

use std::collections::HashMap;

use mcp_parity_model::{
    CaseResult, Comparison, Difference, Exit, Origin, Pace, Position, Report, ServerStatus,
    excerpt, first_few,
};

use crate::causes::views;
use crate::holders::{absence, holders};
use crate::marks::{server_state, split};
use crate::terminal::{self, CaseBlock};
use crate::text::{clip, count};

const MAX_LINES: usize = 10;
const LINE_WIDTH: usize = 400;

pub(super) struct CiFailure<'a> {
    /// A word such as `failed` or `diverge`.
    pub(super) kind: String,
    pub(super) subject: String,
    /// Never empty.
    pub(super) lines: Vec<String>,
    pub(super) position: Option<&'a Position>,
    /// For a cause: the command that shows it again.
    pub(super) rerun: Option<&'a str>,
}

impl<'a> CiFailure<'a> {
    fn new(
        kind: impl ToString,
        subject: &str,
        lines: impl IntoIterator<Item = String>,
        position: Option<&'a Position>,
    ) -> Self {
        let mut rest = lines.into_iter();
        let shown = rest.by_ref().take(MAX_LINES);
        let mut lines = Vec::from_iter(shown.map(|line| clip(&line, LINE_WIDTH)));
        match rest.count() {
            0 if lines.is_empty() => lines.push(kind.to_string()),
            0 => {}
            more => lines.push(format!("… and {more} more")),
        }
        Self {
            kind: kind.to_string(),
            subject: clip(subject, 200),
            lines,
            position,
            rerun: None,
        }
    }
}

/// Every fault, but for the cases that a server missed because it never became ready.
pub(super) fn all(report: &Report) -> Vec<CiFailure<'_>> {
    let mut faults = of_causes(report);
    for case in terminal::cases(report) {
        let results = case.results.iter();
        let own = results.filter(|of| of.status.fails() && !terminal::is_stranded(report, of));
        faults.extend(own.filter_map(|result| of_result(&case, result)));
        let has_cause = case
            .comparison
            .differences
            .iter()
            .any(|one| one.cause.is_some());
        faults.extend(of_comparison(&case).filter(|_| !has_cause));
    }
    faults.extend(outside_cases(report));
    faults
}

/// For each cause: how it shows, in a few lines of plain text.
pub fn cause_lines(report: &Report) -> Vec<Vec<String>> {
    of_causes(report)
        .into_iter()
        .map(|fault| fault.lines)
        .collect()
}

/// Worst first.
pub(super) fn of_causes(report: &Report) -> Vec<CiFailure<'_>> {
    let cases = terminal::cases(report);
    let faults = views(report, &cases).into_iter().map(|view| {
        let mut lines = Vec::from_iter(view.shown.iter().take(3).map(|one| in_words(one)));
        let id = view.case.map(|case| &case.comparison.case_id);
        let comparison = report.comparisons.iter().find(|case| match id {
            Some(id) => case.case_id == *id,
            None => view.cause.tools.contains(&case.tool_name),
        });
        let step = view
            .shown
            .first()
            .and_then(|one| comparison?.steps.get(one.step?)?.position.as_ref());
        let position = step.or(comparison.and_then(|case| case.position.as_ref()));
        match view.case {
            Some(case) if case.comparison.origin == Origin::Generated => {
                let seen = case
                    .results
                    .first()
                    .and_then(|one| one.observations.load().ok())
                    .unwrap_or_default();
                lines.extend(seen.iter().map(|sent| {
                    format!(
                        "sent: {}",
                        terminal::sent_call(sent).unwrap_or_else(|| "restart".to_owned())
                    )
                }));
            }
            Some(_) => lines.push(format!(
                "in {}",
                first_few(view.cause.cases.iter().cloned(), 3)
            )),
            None => lines.push(format!(
                "in {}",
                first_few(view.cause.tools.iter().cloned(), 8)
            )),
        }
        for (servers, sent) in view
            .case
            .iter()
            .flat_map(|case| case.requests(view.shown.first().and_then(|one| one.step)))
        {
            lines.extend(
                sent.iter()
                    .take(4)
                    .map(|line| format!("sent: by {servers}, {line}")),
            );
        }
        let rerun = comparison
            .filter(|_| id.is_some())
            .and_then(|case| case.rerun.as_deref());
        CiFailure {
            rerun,
            ..CiFailure::new(view.cause.harm, &view.cause.title, lines, position)
        }
    });
    faults.collect()
}

pub(super) fn of_result<'a>(case: &CaseBlock<'a>, result: &'a CaseResult) -> Option<CiFailure<'a>> {
    if !result.status.fails() {
        return None;
    }
    let mut messages = Vec::from_iter(result.failures.iter().map(|failure| &failure.message));
    if messages.is_empty() {
        messages.extend(&result.error);
    }
    let id = &result.implementation;
    let lines = messages.iter().map(|message| format!("{id}: {message}"));
    let mut failures = result.failures.iter();
    let position = failures.find_map(|failure| failure.position.as_ref());
    let position = position.or(case.comparison.position.as_ref());
    Some(CiFailure::new(result.status, &case.title, lines, position))
}

pub(super) fn of_comparison<'a>(case: &CaseBlock<'a>) -> Option<CiFailure<'a>> {
    let comparison: &'a Comparison = case.comparison;
    if !comparison.verdict.fails() {
        return None;
    }
    let real = || comparison.differences.iter().filter(|of| of.fails());
    let step = real().find_map(|of| comparison.steps.get(of.step?)?.position.as_ref());
    let position = step.or(comparison.position.as_ref());
    let lines = real().map(in_words);
    Some(CiFailure::new(
        comparison.verdict,
        &case.title,
        lines,
        position,
    ))
}

/// `value at $.text: rust, go have "a"; python has "b"`.
fn in_words(difference: &Difference) -> String {
    let place = format!("{} at {}", difference.kind, difference.path);
    if let Some(message) = &difference.message {
        return format!("{place} ({}): {message}", split(&difference.groups));
    }
    let sides = holders(difference).into_iter().map(|side| {
        let value = side.value.map(|value| excerpt(&value.to_string(), 100));
        let value = value.unwrap_or_else(|| format!("({})", absence(difference)));
        let verb = if side.ids.len() == 1 { "has" } else { "have" };
        let sample = if side.is_sample { "the like of " } else { "" };
        format!("{} {verb} {sample}{value}", side.ids.join(", "))
    });
    format!("{place}: {}", Vec::from_iter(sides).join("; "))
}

/// Servers, tool lists, rules and `accept` entries. A run that failed for another reason, or did
/// not end, has a fault here too, so that no reader takes it for a pass.
pub(super) fn outside_cases(report: &Report) -> Vec<CiFailure<'_>> {
    let mut faults = match report.decision {
        None => of_servers(report),
        Some(_) if report.exit_code == Exit::Success => Vec::new(),
        Some(_) => of_gate(report),
    };
    faults.extend(report.gaps.iter().map(|gap| {
        let lines = [gap.reason.clone(), format!("waive: {}", gap.waiver)];
        CiFailure::new("unchecked", &gap.subject, lines, None)
    }));
    let is_told = !faults.is_empty()
        || !report.causes.is_empty()
        || report.failed_tests > 0
        || report.comparisons.iter().any(|case| case.verdict.fails());
    if !report.complete || (report.exit_code != Exit::Success && !is_told) {
        let lines = [terminal::conclusion(report)].into_iter();
        let lines = lines.chain(report.notices.iter().cloned());
        faults.push(CiFailure::new("run", "the run as a whole", lines, None));
    }
    faults
}

/// The gate's reasons already sum up its servers and findings.
fn of_gate(report: &Report) -> Vec<CiFailure<'_>> {
    let faults = report.gate.iter().flat_map(|server| {
        server.reasons.iter().map(|reason| {
            let subject = format!("{} on {}", reason.id, server.implementation);
            let lines = [reason.title.clone(), format!("fix: {}", reason.fix)];
            let lines = lines.into_iter().chain(reason.details.iter().cloned());
            CiFailure::new(reason.decision, &subject, lines, None)
        })
    });
    faults.collect()
}

fn of_servers(report: &Report) -> Vec<CiFailure<'_>> {
    let (mut of_cases, mut of_tools) = (HashMap::new(), HashMap::new());
    for case in report.comparisons.iter().rev() {
        of_cases.extend(case.position.as_ref().map(|at| (&case.case_id, at)));
        of_tools.extend(case.position.as_ref().map(|at| (&case.tool_name, at)));
    }
    let mut faults = Vec::new();
    for server in terminal::unready(report) {
        if server.status != ServerStatus::Skipped {
            let subject = format!("{} {}", server.id, server_state(server).1);
            faults.push(CiFailure::new(
                "server",
                &subject,
                server.reason.clone(),
                None,
            ));
        }
    }
    for (title, all) in terminal::surface(report) {
        let real = Vec::from_iter(
            all.into_iter()
                .filter(|of| of.fails() && of.cause.is_none()),
        );
        if let Some(first) = real.first() {
            let at = first.tool_name.as_ref().and_then(|of| of_tools.get(of));
            let lines = real.iter().map(|of| in_words(of));
            faults.push(CiFailure::new("listing", &title, lines, at.copied()));
        }
    }
    for finding in &report.findings {
        if terminal::finding_fails(report, finding) {
            let subject = format!("{} on {}", finding.rule, finding.implementation);
            let fix = finding.fix.iter().map(|fix| format!("fix: {fix}"));
            let lines = [finding.message.clone()].into_iter().chain(fix);
            let at = finding.case_id.as_ref().and_then(|of| of_cases.get(of));
            faults.push(CiFailure::new("rule", &subject, lines, at.copied()));
        }
    }
    let is_strict = report.runs.iter().any(|run| run.strict);
    let unsure = terminal::judged_slowdowns(report, Pace::Inconclusive).filter(|_| is_strict);
    for (case, told) in terminal::judged_slowdowns(report, Pace::TooSlow).chain(unsure) {
        let at = of_cases.get(&case.to_owned()).copied();
        faults.push(CiFailure::new("slow", case, [told], at));
    }
    for entry in &report.stale_accepts {
        let at = entry.position.as_ref();
        let subject = at.map_or("an `accept` entry".to_owned(), ToString::to_string);
        let line = format!("this `accept` entry excused nothing: {}", entry.reason);
        faults.push(CiFailure::new("stale", &subject, [line], at));
    }
    faults
}

/// "… and 3 more problems", if only `shown` of the faults were.
pub(super) fn left_out(faults: &[CiFailure<'_>], shown: usize) -> Option<String> {
    let more = faults.len().checked_sub(shown).filter(|more| *more > 0)?;
    Some(format!("… and {}", count(more, "more problem")))
}
