//! The report for a terminal: each thing that went wrong, then a summary.

mod accept;
mod answers;
mod bench;
mod cases;
mod causes;
mod changes;
mod difference;
mod divergences;
mod exploration;
mod failures;
mod findings;
mod gaps;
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

use mcp_parity_model::{Report, RunKind};

use crate::Detail;
use crate::line::{Label, Line, MARGIN, PLAIN};
pub(crate) use bench::judged as judged_slowdowns;
pub(crate) use cases::{CaseBlock, of as cases};
pub(crate) use causes::call as sent_call;
pub(crate) use divergences::surface;
pub(crate) use findings::fails as finding_fails;
use page::TerminalPage;
pub(crate) use servers::{is_stranded, unready};

/// Writes the report for a person to read. It is styled with ANSI escapes, which an `anstream`
/// stream strips where they are not wanted; it reads the same without them.
pub fn write_terminal(report: &Report, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    for line in lines(report, detail) {
        writeln!(out, "{}", line.render(true))?;
    }
    out.flush()
}

/// Writes the cause at this position, with its case and the servers' answers.
pub fn write_cause(report: &Report, position: usize, out: &mut dyn Write) -> io::Result<()> {
    let (page, cases) = (&mut TerminalPage::new(Detail::default()), cases::of(report));
    causes::write_one(page, &crate::causes::views(report, &cases)[position], true);
    page.lines
        .drain(..)
        .try_for_each(|line| writeln!(out, "{}", line.render(true)))
}

/// The report with no styles.
pub(crate) fn plain_lines(report: &Report, detail: Detail) -> Vec<String> {
    let lines = lines(report, detail).into_iter();
    lines.map(|line| line.render(false)).collect()
}

/// Its counts alone; for the gate, its decisions.
pub(crate) fn summary_lines(report: &Report) -> Vec<String> {
    let page = &mut TerminalPage::new(Detail::default());
    match report.decision {
        Some(decision) => gate::write_outcome(page, report, decision),
        None => summary::write(page, report, &cases::of(report)),
    }
    let lines = page.lines.drain(..).map(|line| line.render(false));
    lines
        .skip_while(|line| line.chars().all(|c| c == '─'))
        .collect()
}

/// Its last line, without the label: "exit 1: 2 diverging cases".
pub(crate) fn conclusion(report: &Report) -> String {
    let page = &mut TerminalPage::new(Detail::default());
    match report.decision {
        Some(decision) => gate::write_outcome(page, report, decision),
        None => outcome::write_last_line(page, report, &cases::of(report)),
    }
    let last = page.lines.pop().unwrap_or_default();
    last.render(false).chars().skip(MARGIN).collect()
}

fn lines(report: &Report, detail: Detail) -> Vec<Line> {
    let page = &mut TerminalPage::new(detail);
    let cases = cases::of(report);
    servers::write_unready(page, report);
    if report
        .runs
        .first()
        .is_some_and(|run| run.command == RunKind::Call)
    {
        cases.iter().for_each(|case| answers::write(page, case));
    }
    causes::write_additions(page, report);
    causes::write(page, report, &cases);
    failures::write(page, report, &cases);
    divergences::write_cases(page, &cases);
    divergences::write_surface(page, report);
    exploration::write_inconclusive(page, report, &cases);
    if report.decision.is_some() {
        gate::write(page, report);
    } else if is_validation(report) {
        servers::write_validated(page, report);
        matrix::write(page, report);
    } else if causes::is_brief(page, report) {
        findings::write_failing(page, report);
    } else {
        findings::write_all(page, report);
    }
    volatile::write(page, &cases);
    accept::write_stale(page, report);
    bench::write(page, report);
    gaps::write(page, report);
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
    std::mem::take(&mut page.lines)
}

fn is_validation(report: &Report) -> bool {
    let first = report.runs.first();
    first.is_some_and(|run| run.command == RunKind::Validate)
}
