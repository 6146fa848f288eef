//! The decisions of the gate, each with its reasons.

use anstyle::Style;
use mcp_parity_model::{Assessment, Decision, Reason, Report};

use super::page::{INDENT, Page};
use crate::gate::facts;
use crate::line::{BAD, DIM, GOOD, INFO, Label, Line, PLAIN, WARN, WIDTH};
use crate::text::count;

fn label(decision: Decision) -> Label {
    let (word, style): (_, Style) = match decision {
        Decision::Ready => ("READY", GOOD),
        Decision::Review => ("REVIEW", WARN),
        Decision::AuthorizationRequired => ("AUTH", WARN),
        Decision::Blocked => ("BLOCKED", BAD),
        _ => ("UNKNOWN", WARN),
    };
    Label(word, style)
}

pub(super) fn write(page: &mut Page, report: &Report) {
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
    }
}

fn write_reason(page: &mut Page, reason: &Reason) {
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

/// A line for each server that a script can read, then one for the run.
pub(super) fn write_outcome(page: &mut Page, report: &Report, decision: Decision) {
    page.blank();
    page.push(Line::default().styled(DIM, "─".repeat(WIDTH)));
    for assessment in &report.gate {
        page.push(Line::labelled(label(assessment.decision)).text(verdict(assessment)));
    }
    let exit = u8::from(report.exit_code);
    let label = match exit {
        0 => Label("PASSED", GOOD),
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
