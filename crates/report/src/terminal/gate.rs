//! The decisions of the gate, each with its reasons.

use std::collections::BTreeSet;

use mcp_parity_model::{Assessment, Decision, Reason, Reception, Report};

use super::page::{INDENT, TerminalPage};
use crate::alike::group_by;
use crate::gate::{LEGEND, facts, has_objections, host_rows, mark};
use crate::line::{BAD, DIM, GOOD, INFO, Label, Line, PLAIN, WARN, WIDTH};
use crate::table::table;
use crate::text::count;

fn label(decision: Decision) -> Label {
    let (word, style) = match decision {
        Decision::Ready => ("READY", GOOD),
        Decision::Review => ("REVIEW", WARN),
        Decision::AuthorizationRequired => ("AUTH", WARN),
        Decision::Blocked => ("BLOCKED", BAD),
        _ => ("UNKNOWN", WARN),
    };
    Label(word, style)
}

pub(super) fn write(page: &mut TerminalPage, report: &Report) {
    for assessment in &report.gate {
        page.heading(
            Label("SERVER", INFO),
            &assessment.implementation,
            Line::default(),
        );
        if let Some(facts) = facts(assessment) {
            page.prose(Line::indented(INDENT), PLAIN, &facts);
        }
        page.blocks(&assessment.reasons, write_reason);
        if let Some(changes) = &assessment.baseline {
            super::changes::write(page, changes);
        }
        write_hosts(page, assessment);
        write_alterations(page, report, assessment);
    }
}

fn write_reason(page: &mut TerminalPage, reason: &Reason) {
    let aside = Line::default().styled(DIM, reason.severity.to_string());
    page.heading(label(reason.decision), &reason.id, aside);
    page.prose(Line::indented(INDENT), PLAIN, &reason.title);
    let shown = page.limit(5);
    for detail in reason.details.iter().take(shown) {
        page.prose(Line::indented(INDENT).text("- "), PLAIN, detail);
    }
    if reason.details.len() > shown {
        let more = format!("… and {} more", reason.details.len() - shown);
        page.push(Line::indented(INDENT).text(more));
    }
    page.note("fix", &reason.fix);
    if let Some(reference) = &reason.reference {
        page.unbroken("see", reference);
    }
}

/// The columns are numbered, since a dozen names do not fit side by side.
fn write_hosts(page: &mut TerminalPage, assessment: &Assessment) {
    if !(has_objections(assessment) || (page.verbose && !assessment.hosts.is_empty())) {
        return;
    }
    page.heading(
        Label("HOSTS", INFO),
        &assessment.implementation,
        Line::default(),
    );
    let numbers: Vec<_> = (1..=assessment.hosts.len())
        .map(|n| n.to_string())
        .collect();
    let mut rows = host_rows(assessment);
    let all = rows.len();
    rows.retain(|(_, cells)| page.verbose || cells.iter().any(|cell| *cell > Reception::Altered));
    rows.truncate(page.limit(20));
    let cells = rows.iter().map(|(name, cells)| {
        let marks = cells.iter().map(|cell| mark(*cell).to_owned());
        Vec::from_iter([name.clone()].into_iter().chain(marks))
    });
    let header: Vec<_> = [""]
        .into_iter()
        .chain(numbers.iter().map(String::as_str))
        .collect();
    if !rows.is_empty() {
        for line in table(&header, &Vec::from_iter(cells)).lines() {
            page.push(Line::indented(INDENT).text(line));
        }
        let names = numbers.iter().zip(&assessment.hosts);
        let names = names.map(|(number, host)| format!("{number} {}", host.host));
        page.note("hosts", &Vec::from_iter(names).join(", "));
        page.note("marks", LEGEND);
    }
    let fine = assessment
        .hosts
        .iter()
        .filter(|host| host.reception() <= Reception::Altered);
    let fine = Vec::from_iter(fine.map(|host| host.name.as_str()));
    if !fine.is_empty() {
        page.note("fits", &fine.join(", "));
    }
    if rows.len() < all {
        let rest = count(all - rows.len(), "row");
        page.note(
            "left out",
            &format!("{rest}; --verbose shows more, and the HTML report all"),
        );
    }
}

/// What a host that was asked for changes or leaves out. That is no reason against the release.
fn write_alterations(page: &mut TerminalPage, report: &Report, assessment: &Assessment) {
    let hosts = assessment
        .hosts
        .iter()
        .filter(|host| host.required || page.verbose);
    let objections = hosts.flat_map(|host| {
        host.tools
            .values()
            .flatten()
            .chain(&host.server)
            .map(move |one| (host, one))
    });
    let altering = objections.filter(|(_, one)| one.reception == Reception::Altered);
    page.blocks(
        &group_by(altering, |(_, one)| one.rule.clone()),
        |page, alike| {
            let rule = &alike[0].1.rule;
            let hosts = BTreeSet::from_iter(alike.iter().map(|(host, _)| host.name.as_str()));
            page.heading(
                Label::NOTE,
                rule,
                Line::default().styled(DIM, Vec::from_iter(hosts).join(", ")),
            );
            let found = report
                .findings
                .iter()
                .filter(|one| one.rule == *rule && one.implementation == assessment.implementation);
            let found = Vec::from_iter(found.take(page.limit(5)));
            for finding in &found {
                page.prose(Line::indented(INDENT).text("- "), PLAIN, &finding.message);
            }
            found
                .first()
                .and_then(|one| one.fix.as_ref())
                .into_iter()
                .for_each(|fix| page.note("fix", fix));
        },
    );
}

/// A line for each server that a script can read, then one for the run.
pub(super) fn write_outcome(page: &mut TerminalPage, report: &Report, decision: Decision) {
    page.blank();
    page.push(Line::default().styled(DIM, "─".repeat(WIDTH)));
    for assessment in &report.gate {
        page.push(Line::labelled(label(assessment.decision)).text(verdict(assessment)));
    }
    let exit = u8::from(report.exit_code);
    let label = match exit {
        0 => Label("PASSED", GOOD),
        5 => Label("PARTIAL", WARN),
        _ => Label("FAILED", BAD),
    };
    page.push(Line::labelled(label).text(format!("exit {exit}: {decision}")));
}

fn verdict(assessment: &Assessment) -> String {
    let verdict = format!("{}: {}", assessment.implementation, assessment.decision);
    match assessment.reasons.len() {
        0 => verdict,
        reasons => format!("{verdict} ({})", count(reasons, "reason")),
    }
}
