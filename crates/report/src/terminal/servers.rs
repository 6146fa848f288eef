//! The servers: those that took no part, and what `validate` found of each.

use mcp_parity_model::{CaseResult, Coverage, Report, ServerRecord, ServerStatus, Status};

use super::findings;
use super::page::{INDENT, TerminalPage};
use crate::alike::group_by;
use crate::line::{INFO, Label, Line, PLAIN};
use crate::marks::{server_facts, server_state};
use crate::text::count;

pub(super) const COVERAGE: [(Coverage, &str); 4] = [
    (Coverage::Passed, "passed"),
    (Coverage::Broken, "broken"),
    (Coverage::NotExercised, "not exercised"),
    (Coverage::NotApplicable, "not applicable"),
];

/// The servers that are not ready, once for each reason.
pub(crate) fn unready(report: &Report) -> Vec<&ServerRecord> {
    let servers = report.servers();
    // With no cases to leave out, a server that only lacks a further revision is checked in full.
    let is_checked = |id: &String| {
        report.results.is_empty()
            && report
                .servers()
                .any(|one| one.id == *id && one.status == ServerStatus::Ready)
    };
    let unready = servers.filter(|server| match server.status {
        ServerStatus::Skipped => !is_checked(&server.id),
        status => status != ServerStatus::Ready,
    });
    let alike = group_by(unready, |server| (&server.id, &server.reason));
    alike.iter().map(|records| records[0]).collect()
}

/// Whether the result is an error only because its server never became ready.
pub(crate) fn is_stranded(report: &Report, result: &CaseResult) -> bool {
    let has = |wanted: &dyn Fn(&ServerRecord) -> bool| {
        let mut servers = report.servers();
        servers.any(|server| server.id == result.implementation && wanted(server))
    };
    result.status == Status::Error
        && has(&|server| {
            matches!(
                server.status,
                ServerStatus::Unavailable | ServerStatus::Broken | ServerStatus::Unauthorized
            )
        })
        && !has(&|server| {
            let revisions = server.revision.zip(result.revision);
            server.status == ServerStatus::Ready && revisions.is_none_or(|(a, b)| a == b)
        })
}

pub(super) fn write_unready(page: &mut TerminalPage, report: &Report) {
    for server in unready(report) {
        let (label, state) = server_state(server);
        page.heading(label, &format!("{} {state}", server.id), Line::default());
        if let Some(reason) = &server.reason {
            let (reason, command) = match reason.rsplit_once('\n') {
                Some((why, last)) if last.starts_with("parity login ") => (why, Some(last)),
                _ => (&**reason, None),
            };
            page.prose(Line::indented(INDENT), PLAIN, reason);
            if let Some(command) = command {
                // Never wrapped, so that it can be pasted.
                page.push(Line::indented(INDENT + 2).text(command));
            }
        }
        if server.status != ServerStatus::Skipped {
            page.note("server", &server.target);
        }
        page.stderr(server.stderr.as_deref());
        let results = report.results.iter();
        let own = results.filter(|result| result.implementation == server.id);
        let stranded = own.filter(|result| is_stranded(report, result)).count();
        if stranded > 0 {
            page.note("not run", &count(stranded, "case"));
        }
    }
}

pub(super) fn write_validated(page: &mut TerminalPage, report: &Report) {
    for id in &report.implementations {
        let servers = report.servers();
        let ready =
            servers.filter(|server| server.id == *id && server.status == ServerStatus::Ready);
        let facts: Vec<_> = ready.map(server_facts).collect();
        if !facts.is_empty() {
            page.heading(Label("SERVER", INFO), id, Line::default());
            for facts in facts {
                page.prose(Line::indented(INDENT), PLAIN, &facts);
            }
            write_rules(page, report, id);
        }
        findings::write_of(page, report, id);
    }
}

pub(super) fn rules<'a>(report: &'a Report, id: &str, status: Coverage) -> Vec<&'a str> {
    let rules = report.rules.iter();
    let rules = rules.filter(|rule| rule.implementation == id && rule.status == status);
    rules.map(|rule| rule.rule.as_str()).collect()
}

fn write_rules(page: &mut TerminalPage, report: &Report, id: &str) {
    if !page.verbose {
        return;
    }
    for (status, name) in COVERAGE {
        let rules = rules(report, id, status);
        if !rules.is_empty() {
            let title = format!("{} {name}", count(rules.len(), "rule"));
            page.push(Line::indented(INDENT).text(title));
            for rule in rules {
                page.push(Line::indented(INDENT + 2).text(rule));
            }
        }
    }
}
