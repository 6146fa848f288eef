//! The report for a terminal: each thing that went wrong, then a summary.

mod accept;
mod answers;
mod cases;
mod changes;
mod difference;
mod divergences;
mod exploration;
mod failures;
mod findings;
mod gate;
mod line_diff;
mod matrix;
mod outcome;
mod page;
mod servers;
mod summary;
mod values;
mod volatile;

use std::io::{self, BufWriter, Write};

use mcp_parity_model::Report;

use crate::Detail;
use crate::line::{Label, Line, PLAIN};
use page::Page;

/// Writes the report for a person to read. It is styled with ANSI escapes, which an `anstream`
/// stream strips where they are not wanted; it reads the same without them.
pub fn write_terminal(report: &Report, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    let page = &mut Page::new(detail);
    let cases = cases::of(report);
    servers::write_unready(page, report);
    if report.runs.first().is_some_and(|run| run.command == "call") {
        cases.iter().for_each(|case| answers::write(page, case));
    }
    failures::write(page, report, &cases);
    divergences::write_cases(page, &cases);
    divergences::write_surface(page, report);
    exploration::write_inconclusive(page, &cases);
    if report.decision.is_some() {
        gate::write(page, report);
    } else if is_validation(report) {
        servers::write_validated(page, report);
        matrix::write(page, report);
    } else {
        findings::write_all(page, report);
    }
    volatile::write(page, &cases);
    accept::write_stale(page, report);
    if !report.notices.is_empty() {
        page.blank();
    }
    for notice in &report.notices {
        page.prose(Line::labelled(Label::NOTE), PLAIN, notice);
    }
    if let Some(decision) = report.decision {
        gate::write_outcome(page, report, decision);
    } else {
        summary::write(page, report, &cases);
        outcome::write(page, report, &cases);
    }

    let mut out = BufWriter::new(out);
    for line in &page.lines {
        writeln!(out, "{}", line.render(true))?;
    }
    out.flush()
}

fn is_validation(report: &Report) -> bool {
    let first = report.runs.first();
    first.is_some_and(|run| run.command == "validate")
}
