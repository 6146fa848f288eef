//! Rules by servers, for a validation of several.

use anstyle::Style;
use mcp_parity_model::{Coverage, Level, Report};
use unicode_width::UnicodeWidthStr;

use super::findings::is_open;
use super::page::TerminalPage;
use crate::alike::group_by;
use crate::line::{BAD, BOLD, DIM, GOOD, INFO, Label, Line, MARGIN, PLAIN, WARN};

/// The rules that any server broke, gravest first; with `--verbose`, all that any was put to.
pub(super) fn write(page: &mut TerminalPage, report: &Report) {
    let ids = &report.implementations;
    let least = if page.verbose {
        Coverage::Passed
    } else {
        Coverage::Broken
    };
    let rules = group_by(&report.rules, |entry| &entry.rule);
    let rules = rules
        .iter()
        .filter(|of| of.iter().any(|entry| entry.status >= least));
    let mut rules: Vec<_> = rules.map(|entries| entries[0].rule.as_str()).collect();
    if ids.len() < 2 || rules.is_empty() {
        return;
    }
    rules.sort_by_key(|rule| {
        std::cmp::Reverse(ids.iter().map(|id| gravest(report, rule, id)).max())
    });

    let first = MARGIN + rules.iter().map(|rule| rule.width()).max().unwrap_or(0);
    let row = |lead: Line, cells: Vec<(Style, &str)>| {
        let (mut line, mut column) = (lead, first + 2);
        for (id, (style, text)) in ids.iter().zip(cells) {
            line = line.pad_to(column).styled(style, text);
            column += id.width().max("accepted".len()) + 2;
        }
        line
    };
    page.blank();
    let header = ids.iter().map(|id| (BOLD, id.as_str())).collect();
    page.push(row(Line::labelled(Label("Rules", PLAIN)), header));
    for rule in &rules {
        let cells = ids.iter().map(|id| cell(report, rule, id)).collect();
        page.push(row(Line::indented(MARGIN).text(rule), cells));
    }
}

/// The level of the gravest finding that is not accepted.
fn gravest(report: &Report, rule: &str, id: &str) -> Option<Level> {
    let findings = report.findings.iter();
    let own = findings.filter(|of| of.rule == rule && of.implementation == id && is_open(of));
    own.map(|finding| finding.level).max()
}

fn cell(report: &Report, rule: &str, id: &str) -> (Style, &'static str) {
    let mut entries = report.rules.iter();
    let entry = entries.find(|of| of.rule == rule && of.implementation == id);
    match (gravest(report, rule, id), entry.map(|entry| entry.status)) {
        (Some(Level::Error), _) => (BAD, "error"),
        (Some(Level::Warning), _) => (WARN, "warning"),
        (Some(_), _) => (INFO, "note"),
        (_, Some(Coverage::Broken)) => (INFO, "accepted"),
        (_, Some(Coverage::Passed)) => (GOOD, "✓"),
        (_, Some(Coverage::NotApplicable)) => (DIM, "n/a"),
        _ => (DIM, "not run"),
    }
}
