//! The counts of a run.

use std::collections::BTreeSet;

use anstyle::Style;
use mcp_parity_model::{Coverage, Level, Report, ServerStatus, Status, Verdict};

use super::cases::CaseBlock;
use super::findings::is_open;
use super::page::TerminalPage;
use super::{exploration, is_validation, servers};
use crate::alike::group_by;
use crate::line::{BAD, BOLD, DIM, GOOD, Label, Line, MARGIN, PLAIN, WARN, WIDTH};
use crate::table::widths;
use crate::text::{count, duration};
use crate::weight::Weight;

const VERDICTS: [(Verdict, &str); 7] = [
    (Verdict::Agree, "agree"),
    (Verdict::Cosmetic, "cosmetic"),
    (Verdict::Accepted, "accepted"),
    (Verdict::Diverge, "diverge"),
    (Verdict::Unstable, "unstable"),
    (Verdict::Inconclusive, "inconclusive"),
    (Verdict::NotCompared, "not compared"),
];

/// A heading, the style of a count above zero, and the count for each implementation.
type CountColumn = (&'static str, Style, Vec<usize>);

pub(super) fn write(page: &mut TerminalPage, report: &Report, cases: &[CaseBlock<'_>]) {
    page.blank();
    page.push(Line::default().styled(DIM, "─".repeat(WIDTH)));
    let runs = report.runs.iter();
    let time: i64 = runs
        .map(|run| (run.ended - run.started).num_milliseconds())
        .sum();
    let lead = Line::labelled(Label("Summary", PLAIN));
    let lead = lead.styled(DIM, format!("[{}] ", duration(time as f64)));
    page.prose(lead, PLAIN, &headline(report, cases));
    if is_validation(report) {
        write_table(page, report, &rule_columns(report));
    } else if let Some(explored) = &report.exploration {
        exploration::write_table(page, explored);
    } else if !cases.is_empty() {
        write_table(page, report, &case_columns(report));
    }
    write_skipped(page, report);
    write_unshown(page, report);
}

fn headline(report: &Report, cases: &[CaseBlock<'_>]) -> String {
    if let Some(explored) = &report.exploration {
        return exploration::headline(explored, report.implementations.len());
    }
    let number = count(cases.len(), "case");
    match report.implementations.as_slice() {
        ids if is_validation(report) => {
            format!(
                "{} checked against the protocol's rules",
                count(ids.len(), "server")
            )
        }
        _ if cases.is_empty() => "no case ran".to_owned(),
        [only] => format!("{number} on {only}"),
        ids => {
            let verdicts = VERDICTS.iter().filter_map(|(verdict, words)| {
                let such = cases
                    .iter()
                    .filter(|case| case.comparison.verdict == *verdict);
                Some(such.count())
                    .filter(|n| *n > 0)
                    .map(|n| format!("{n} {words}"))
            });
            let verdicts = Vec::from_iter(verdicts).join(", ");
            format!(
                "{number} × {}: {verdicts}",
                count(ids.len(), "implementation")
            )
        }
    }
}

fn case_columns(report: &Report) -> Vec<CountColumn> {
    let columns = [
        ("pass", GOOD, Status::Passed),
        ("fail", BAD, Status::Failed),
        ("error", BAD, Status::Error),
        ("skipped", WARN, Status::Skipped),
    ];
    let ids = &report.implementations;
    let mut counts = columns.map(|_| vec![0; ids.len()]);
    for result in &report.results {
        let column = columns.iter().position(|of| of.2 == result.status);
        let row = ids.iter().position(|id| *id == result.implementation);
        if let Some((column, row)) = column.zip(row) {
            counts[column][row] += 1;
        }
    }
    let columns = columns.into_iter().zip(counts);
    Vec::from_iter(columns.map(|((heading, style, _), counts)| (heading, style, counts)))
}

fn rule_columns(report: &Report) -> Vec<CountColumn> {
    let column = |(status, heading)| {
        let style = match status {
            Coverage::Passed => GOOD,
            Coverage::Broken => WARN,
            _ => PLAIN,
        };
        let ids = report.implementations.iter();
        let counts = ids.map(|id| servers::rules(report, id, status).len());
        (heading, style, counts.collect())
    };
    servers::COVERAGE.map(column).into()
}

fn write_table(page: &mut TerminalPage, report: &Report, columns: &[CountColumn]) {
    let ids = report.implementations.iter().map(|id| vec![id]);
    let id_width = widths(&Vec::from_iter(ids)).first().copied().unwrap_or(0);
    let first = |text: &str| {
        Line::indented(MARGIN)
            .styled(BOLD, text)
            .pad_to(MARGIN + id_width)
    };
    let width = |(heading, _, counts): &CountColumn| {
        let digits = counts.iter().map(|count| count.to_string().len());
        digits.fold(heading.len(), usize::max) + 2
    };
    let header = columns.iter().fold(first(""), |line, column| {
        line.styled(DIM, format!("{:>1$}", column.0, width(column)))
    });
    page.push(header.styled(DIM, "  revision"));
    for (index, id) in report.implementations.iter().enumerate() {
        let row = columns.iter().fold(first(id), |line, column| {
            let number = column.2[index];
            let style = if number == 0 { DIM } else { column.1 };
            line.styled(style, format!("{number:>0$}", width(column)))
        });
        page.push(row.text("  ").text(revisions(report, id)));
    }
}

fn revisions(report: &Report, id: &str) -> String {
    let own = report.servers().filter(|server| server.id == id);
    let ready = own.filter(|server| server.status == ServerStatus::Ready);
    let revisions = BTreeSet::from_iter(ready.filter_map(|server| server.revision));
    if revisions.is_empty() {
        return "-".to_owned();
    }
    Vec::from_iter(revisions.iter().map(|revision| revision.as_str())).join(", ")
}

fn write_skipped(page: &mut TerminalPage, report: &Report) {
    let skipped = report
        .results
        .iter()
        .filter(|of| of.status == Status::Skipped);
    let by_id = group_by(skipped, |result| (&result.error, &result.implementation));
    // Implementations that skipped the same cases for the same reason share a line.
    let reasons = group_by(by_id, |results| {
        let cases = results
            .iter()
            .map(|result| (&result.case_id, result.revision));
        (&results[0].error, Vec::from_iter(cases))
    });
    let shown = reasons.len().min(page.limit(8));
    for alike in &reasons[..shown] {
        let ids = alike
            .iter()
            .map(|results| results[0].implementation.as_str());
        let (cases, ids) = (
            count(alike[0].len(), "case"),
            Vec::from_iter(ids).join(", "),
        );
        let reason = alike[0][0].error.as_deref().unwrap_or("no reason given");
        let text = format!("{cases} on {ids}: {reason}");
        page.push(Line::labelled(Label::SKIP).clipped(PLAIN, text));
    }
    if shown < reasons.len() {
        let more = format!("… and for {}", count(reasons.len() - shown, "more reason"));
        page.push(Line::labelled(Label::SKIP).text(more));
    }
}

fn write_unshown(page: &mut TerminalPage, report: &Report) {
    let differences = |weight| {
        let of_cases = report.comparisons.iter().flat_map(|case| &case.differences);
        of_cases
            .chain(&report.surface)
            .filter(|of| Weight::of(of) == weight)
            .count()
    };
    let (open, accepted): (Vec<_>, Vec<_>) = report.findings.iter().partition(|of| is_open(of));
    let notes = open.iter().filter(|finding| finding.level == Level::Note);
    let counts = [
        (differences(Weight::Cosmetic), "cosmetic difference"),
        (differences(Weight::Accepted), "accepted difference"),
        (accepted.len(), "accepted finding"),
        (
            if is_validation(report) {
                0
            } else {
                notes.count()
            },
            "note",
        ),
    ];
    let counts = counts.iter().filter(|(number, _)| *number > 0);
    let counts = Vec::from_iter(counts.map(|(number, noun)| count(*number, noun))).join(", ");
    if !counts.is_empty() {
        let hint = if page.verbose { "" } else { " (see --verbose)" };
        page.prose(
            Line::labelled(Label::NOTE),
            PLAIN,
            &format!("{counts}{hint}"),
        );
    }
}
