//! The end of the report: a line for each thing that went wrong, and how the run ends.

use std::collections::BTreeSet;

use mcp_parity_model::{Exit, ExitReason, Level, Pace, Report, ServerStatus, Verdict};
use unicode_width::UnicodeWidthStr;

use super::cases::CaseBlock;
use super::divergences;
use super::failures;
use super::findings;
use super::page::TerminalPage;
use super::{bench, is_validation, servers};
use crate::line::{BAD, DIM, GOOD, Label, Line, MARGIN, PLAIN, WARN};
use crate::marks::{server_state, split};
use crate::text::{clip, count};

/// What went wrong, where, and with whom.
type RecapLine = (Label, String, String);

pub(super) fn write(page: &mut TerminalPage, report: &Report, cases: &[CaseBlock<'_>]) {
    let sections = [
        unready(report),
        failed(report, cases),
        diverged(report, cases),
        listed_differently(report),
        broken_rules(report),
        too_slow(report),
        stale(report),
    ];
    let most = page.limit(20);
    let shown = sections
        .iter()
        .flat_map(|entries| entries.iter().take(most));
    let column = shown.map(|(_, place, _)| place.width()).max().unwrap_or(0);
    for entries in sections {
        for (label, place, who) in entries.iter().take(most) {
            let line = Line::labelled(*label).text(clip(place, 70));
            let line = line.pad_to(MARGIN + column.min(60)).text("  ");
            page.push(line.clipped(DIM, who));
        }
        if let Some((label, ..)) = entries.get(most) {
            page.push(Line::labelled(*label).text(format!("… and {} more", entries.len() - most)));
        }
    }
    write_last_line(page, report, cases);
}

fn unready(report: &Report) -> Vec<RecapLine> {
    let entries = servers::unready(report).into_iter().map(|server| {
        let (label, state) = server_state(server);
        (label, format!("{} {state}", server.id), String::new())
    });
    entries.collect()
}

fn failed(report: &Report, cases: &[CaseBlock<'_>]) -> Vec<RecapLine> {
    let entries = failures::causes(report, cases)
        .into_iter()
        .map(|(index, causes)| {
            let results: Vec<_> = causes
                .iter()
                .flat_map(|cause| &cause.first)
                .copied()
                .collect();
            let others = BTreeSet::from_iter(causes.iter().flat_map(|cause| &cause.also));
            let who = and_others(failures::names(&results), others.len());
            (
                failures::label(&results),
                cases[index].title.to_string(),
                who,
            )
        });
    entries.collect()
}

/// A search has told its cases under their causes, and their names say little.
fn diverged(report: &Report, cases: &[CaseBlock<'_>]) -> Vec<RecapLine> {
    let entries = cases
        .iter()
        .filter(|_| report.exploration.is_none())
        .filter_map(|case| {
            let (label, who) = match case.comparison.verdict {
                Verdict::Diverge => (Label::DIFF, split(&case.comparison.groups)),
                Verdict::Unstable => (Label::UNSTABLE, String::new()),
                Verdict::Inconclusive => (Label::UNSURE, "inconclusive".to_owned()),
                _ => return None,
            };
            Some((label, case.title.to_string(), who))
        });
    entries.collect()
}

fn listed_differently(report: &Report) -> Vec<RecapLine> {
    let entries = divergences::surface(report)
        .into_iter()
        .filter(|_| report.exploration.is_none())
        .filter_map(|(title, all)| {
            let real = all.iter().filter(|difference| difference.fails()).count();
            (real > 0).then(|| (Label::DIFF, title, count(real, "difference")))
        });
    entries.collect()
}

fn broken_rules(report: &Report) -> Vec<RecapLine> {
    let open = report
        .findings
        .iter()
        .filter(|of| findings::is_open(of) && of.level > Level::Note);
    let entries = findings::by_rule(open).into_iter().map(|alike| {
        (
            findings::label(alike[0]),
            alike[0].rule.clone(),
            findings::names(&alike),
        )
    });
    entries.collect()
}

fn too_slow(report: &Report) -> Vec<RecapLine> {
    let judged = bench::judged(report, Pace::TooSlow);
    Vec::from_iter(judged.map(|(case, told)| (Label("SLOW", BAD), case.to_owned(), told)))
}

fn stale(report: &Report) -> Vec<RecapLine> {
    let entries = report.stale_accepts.iter().map(|entry| {
        let place = entry.position.as_ref().map(ToString::to_string);
        let place = place.unwrap_or_else(|| "an `accept` entry".to_owned());
        (Label::STALE, place, entry.reason.clone())
    });
    entries.collect()
}

fn and_others(who: String, others: usize) -> String {
    match others {
        0 => who,
        _ => format!("{who} (and {})", count(others, "more case")),
    }
}

pub(super) fn write_last_line(page: &mut TerminalPage, report: &Report, cases: &[CaseBlock<'_>]) {
    let mut parts = problems(report, cases);
    let label = match report.exit_code {
        Exit::Success if report.complete => Label("PASSED", GOOD),
        Exit::Success | Exit::Interrupted => Label("STOPPED", WARN),
        Exit::Incomplete => Label("PARTIAL", WARN),
        _ => Label("FAILED", BAD),
    };
    if let Some(cause) = report.exit_reasons.last().copied().and_then(cause) {
        parts.insert(0, cause.to_owned());
    }
    if report.exit_code == Exit::Success && report.complete {
        parts.splice(..0, passed(report, cases));
    }
    let mut text = format!("exit {}", u8::from(report.exit_code));
    if !parts.is_empty() {
        text = format!("{text}: {}", parts.join(", "));
    }
    if !report.complete {
        text.push_str("; the run is incomplete");
    }
    // One line, however long, for a script that reads the last.
    page.push(Line::labelled(label).styled(PLAIN, text));
}

/// What a run that passed has shown, and how much of it was left out.
fn passed(report: &Report, cases: &[CaseBlock<'_>]) -> Vec<String> {
    if is_validation(report) {
        return vec!["no errors".to_owned()];
    }
    if report.exploration.is_some() {
        return vec!["no divergence found".to_owned()];
    }
    let passes = |case: &&CaseBlock<'_>| case.results.iter().any(|result| result.success);
    let ran = cases.iter().filter(passes).count();
    let skipped = (ran < cases.len()).then(|| format!("{} skipped", cases.len() - ran));
    let passed = format!("{} passed", count(ran, "case"));
    let measured = report.bench.iter().flat_map(bench::achievements);
    [passed]
        .into_iter()
        .chain(skipped)
        .chain(measured)
        .collect()
}

/// Counts of what failed the run, then of what a pass should not be taken to include.
fn problems(report: &Report, cases: &[CaseBlock<'_>]) -> Vec<String> {
    let servers = |wanted| {
        let such = servers::unready(report)
            .into_iter()
            .filter(|server| server.status == wanted);
        BTreeSet::from_iter(such.map(|server| &server.id)).len()
    };
    let failed = cases.iter().filter(|case| {
        let mut results = case.results.iter();
        results.any(|result| result.status.fails() && !servers::is_stranded(report, result))
    });
    let verdicts = |wanted| {
        cases
            .iter()
            .filter(|case| case.comparison.verdict == wanted)
            .count()
    };
    let rules = |fails| {
        let open = report
            .findings
            .iter()
            .filter(|of| findings::is_open(of) && of.level > Level::Note);
        findings::by_rule(open.filter(|of| findings::fails(report, of) == fails)).len()
    };
    let explored = report.exploration.iter().flat_map(|all| &all.tools);
    let inconclusive = explored.filter(|tool| tool.verdict == Verdict::Inconclusive);
    let slowdowns = |pace| bench::judged(report, pace).count();
    let counts = [
        (servers(ServerStatus::Unavailable), "unavailable server"),
        (servers(ServerStatus::Unauthorized), "protected server"),
        (servers(ServerStatus::Broken), "unusable server"),
        (failed.count(), "failed case"),
        (report.causes.len(), "cause"),
        (verdicts(Verdict::Diverge), "diverging case"),
        (verdicts(Verdict::Unstable), "unstable case"),
        (
            report.surface.iter().filter(|of| of.fails()).count(),
            "listing difference",
        ),
        (rules(true), "broken rule"),
        (report.stale_accepts.len(), "stale accept"),
        (slowdowns(Pace::TooSlow), "excessive slowdown"),
        (slowdowns(Pace::Inconclusive), "inconclusive slowdown"),
        (inconclusive.count(), "inconclusive tool"),
        (report.gaps.len(), "gap"),
        (rules(false), "warning"),
        (servers(ServerStatus::Skipped), "skipped server"),
    ];
    let counts = counts.into_iter().filter(|(number, _)| *number > 0);
    counts.map(|(number, noun)| count(number, noun)).collect()
}

/// None for the reasons that the counts of [`problems`] already give.
fn cause(reason: ExitReason) -> Option<&'static str> {
    Some(match reason {
        ExitReason::Interrupted => "interrupted",
        ExitReason::TooLittleMeasured => "too little was measured",
        ExitReason::NotJudged => "not all could be judged, as a note says",
        ExitReason::NothingChecked => "nothing was checked",
        ExitReason::ServerLost => "a server could not be started again",
        ExitReason::ReportNotSaved => "a report could not be written",
        ExitReason::AuthorizationRequired => "authorization is required",
        _ => return None,
    })
}
