//! The rules that servers broke.

use std::cmp::Reverse;

use mcp_parity_model::{Finding, Level, Report};

use super::page::{INDENT, TerminalPage};
use crate::alike::group_by;
use crate::line::{Label, Line, PLAIN};
use crate::text::count;

/// The findings of a run of cases. Notes and accepted ones wait for `--verbose`.
pub(super) fn write_all(page: &mut TerminalPage, report: &Report) {
    let verbose = page.verbose;
    let shown = |finding: &&Finding| verbose || (is_open(finding) && finding.level > Level::Note);
    write(page, report.findings.iter().filter(shown));
}

pub(super) fn write_failing(page: &mut TerminalPage, report: &Report) {
    write(
        page,
        report.findings.iter().filter(|one| fails(report, one)),
    );
}

/// The findings of one server that `validate` checked, notes included.
pub(super) fn write_of(page: &mut TerminalPage, report: &Report, id: &str) {
    let verbose = page.verbose;
    let own = report
        .findings
        .iter()
        .filter(|finding| finding.implementation == id);
    write(page, own.filter(|finding| verbose || is_open(finding)));
}

pub(super) fn is_open(finding: &Finding) -> bool {
    finding.accepted.is_none()
}

/// Whether the finding is among the reasons for a failed run.
pub(crate) fn fails(report: &Report, finding: &Finding) -> bool {
    let is_strict = report.runs.iter().any(|run| run.strict);
    let least = if is_strict {
        Level::Warning
    } else {
        Level::Error
    };
    is_open(finding) && finding.level >= least
}

pub(super) fn label(finding: &Finding) -> Label {
    match finding.level {
        _ if !is_open(finding) => Label::ACCEPTED,
        Level::Error => Label::ERROR,
        Level::Warning => Label::WARNING,
        _ => Label::NOTE,
    }
}

/// The findings of each rule and level, gravest first.
pub(super) fn by_rule<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
    let mut rules = group_by(findings, |of| (&of.rule, of.level, &of.accepted));
    rules.sort_by_key(|alike| (!is_open(alike[0]), Reverse(alike[0].level)));
    rules
}

/// The implementations that have these findings, each once.
pub(super) fn names(findings: &[&Finding]) -> String {
    let ids = group_by(findings, |finding| &finding.implementation);
    let ids = ids.iter().map(|own| own[0].implementation.as_str());
    Vec::from_iter(ids).join(", ")
}

fn write<'a>(page: &mut TerminalPage, findings: impl Iterator<Item = &'a Finding>) {
    page.blocks(&by_rule(findings), |page, of_rule| {
        let first = of_rule[0];
        page.heading(
            label(first),
            &first.rule,
            Line::default().text(names(of_rule)),
        );
        let messages = group_by(of_rule.iter().copied(), |finding| &finding.message);
        let shown = messages.len().min(page.limit(4));
        for (index, alike) in messages[..shown].iter().enumerate() {
            let finding = alike[0];
            let mut lead = Line::indented(INDENT);
            if names(alike) != names(of_rule) {
                lead = lead.text(names(alike)).text(": ");
            }
            page.sentence(lead, &finding.message);
            write_occasion(page, alike);
            if page.verbose || (index == 0 && finding.level > Level::Note) {
                page.wire(&finding.wire);
                page.stderr(finding.stderr.as_deref());
            }
        }
        if shown < messages.len() {
            let more = format!("… and {} more of this rule", messages.len() - shown);
            page.push(Line::indented(INDENT).styled(PLAIN, more));
        }
        let fixes = of_rule.iter().filter_map(|finding| finding.fix.as_deref());
        for same in group_by(fixes, |fix| *fix).iter().take(shown) {
            page.note("fix", same[0]);
        }
        if let Some(reason) = &first.accepted {
            page.note("accepted", reason);
        }
    });
}

fn write_occasion(page: &mut TerminalPage, alike: &[&Finding]) {
    let first = alike[0];
    let times: usize = alike.iter().map(|finding| finding.count).sum();
    let is_repeated = alike.iter().any(|finding| finding.count > 1);
    let unnamed_tool = first
        .tool_name
        .as_ref()
        .filter(|tool| !first.message.contains(*tool));
    let place = first.case_id.as_ref().map(|case| format!("in {case}"));
    let place = place.or(unnamed_tool.map(|tool| format!("on the tool {tool}")));
    let place = place.or(first
        .revision
        .map(|revision| format!("under MCP {revision}")));
    match place {
        Some(place) if is_repeated => {
            page.note("seen", &format!("{}, first {place}", count(times, "time")));
        }
        Some(place) => page.note("seen", &place),
        None if is_repeated => page.note("seen", &count(times, "time")),
        None => {}
    }
}
