//! The gate's decisions as Markdown, for a job summary or a pull request.

use std::io::{self, Write};

use mcp_parity_model::{Assessment, Changes, Decision, Reason, Report};

use super::markup::{MAX_BYTES, cell, prose};
use crate::gate::{LEGEND, facts, has_objections, host_rows, mark};
use crate::text::count;

const MAX_DETAILS: usize = 10;
const MAX_ROWS: usize = 50;

/// Writes what the gate decided of each server. A server's text never becomes markup or a link.
pub(super) fn write(report: &Report, decision: Decision, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Vec::new();
    write_whole(report, decision, &mut page)?;
    if page.len() > MAX_BYTES {
        let last_break = page[..MAX_BYTES].iter().rposition(|byte| *byte == b'\n');
        page.truncate(last_break.unwrap_or(0));
        page.extend("\n\n… report.html and report.json have the rest.\n".bytes());
    }
    out.write_all(&page)
}

fn write_whole(report: &Report, decision: Decision, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# Release gate: {decision}")?;
    for assessment in &report.gate {
        write_server(assessment, out)?;
    }
    if !report.gaps.is_empty() {
        writeln!(out, "\n## Not checked\n")?;
    }
    for gap in &report.gaps {
        let told = format!(
            "{}: {} To pass without it: {}",
            gap.subject, gap.reason, gap.waiver
        );
        writeln!(out, "- {}", prose(&told))?;
    }
    if !report.notices.is_empty() {
        writeln!(out, "\n## Notes\n")?;
    }
    for notice in &report.notices {
        writeln!(out, "- {}", prose(notice))?;
    }
    Ok(())
}

fn write_server(assessment: &Assessment, out: &mut dyn Write) -> io::Result<()> {
    let (id, decision) = (prose(&assessment.implementation), assessment.decision);
    writeln!(
        out,
        "\n## {id}: {decision}\n\nThe server {}.",
        decision.meaning()
    )?;
    if let Some(facts) = facts(assessment) {
        writeln!(out, "\nChecked: {}.", prose(&facts))?;
    }
    for (index, reason) in assessment.reasons.iter().enumerate() {
        write_reason(index + 1, reason, out)?;
    }
    if let Some(changes) = &assessment.baseline {
        write_changes(changes, out)?;
    }
    if !has_objections(assessment) {
        return Ok(());
    }
    let names = assessment.hosts.iter().map(|host| cell(&host.name));
    writeln!(
        out,
        "\n### Hosts\n\n| Tool | {} |",
        Vec::from_iter(names).join(" | ")
    )?;
    writeln!(out, "|---|{}", ":-:|".repeat(assessment.hosts.len()))?;
    let rows = host_rows(assessment);
    for (name, receptions) in rows.iter().take(MAX_ROWS) {
        let marks = Vec::from_iter(receptions.iter().copied().map(mark));
        writeln!(out, "| {} | {} |", cell(name), marks.join(" | "))?;
    }
    if rows.len() > MAX_ROWS {
        writeln!(out, "\n… and {}.", count(rows.len() - MAX_ROWS, "more row"))?;
    }
    writeln!(out, "\n{LEGEND}")
}

fn write_reason(number: usize, reason: &Reason, out: &mut dyn Write) -> io::Result<()> {
    let Reason {
        decision,
        severity,
        details,
        ..
    } = reason;
    writeln!(
        out,
        "\n### {number}. {}: {decision} ({severity})\n",
        prose(&reason.id)
    )?;
    writeln!(out, "{}\n", prose(&reason.title))?;
    for detail in details.iter().take(MAX_DETAILS) {
        writeln!(out, "- {}", prose(detail))?;
    }
    if details.len() > MAX_DETAILS {
        writeln!(out, "- … and {} more", details.len() - MAX_DETAILS)?;
    }
    let gap = if details.is_empty() { "" } else { "\n" };
    write!(out, "{gap}**Fix:** {}", prose(&reason.fix))?;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/:.-_#?=&%".contains(c);
    match &reason.reference {
        Some(url) if url.starts_with("https://") && url.chars().all(is_plain) => {
            writeln!(out, " ([source]({url}))")
        }
        _ => writeln!(out),
    }
}

fn write_changes(all: &Changes, out: &mut dyn Write) -> io::Result<()> {
    let (since, tally) = (prose(&all.since), all.tally());
    writeln!(out, "\n### Changes\n\nSince {since}: {tally}.\n")?;
    for part in &all.not_compared {
        writeln!(out, "- **not compared:** {}", prose(part))?;
    }
    for change in all.changes.iter().take(MAX_ROWS) {
        writeln!(
            out,
            "- **{}:** {}",
            change.impact,
            prose(&change.to_string())
        )?;
    }
    match all.changes.len().saturating_sub(MAX_ROWS) {
        0 => Ok(()),
        more => writeln!(out, "- … and {more} more"),
    }
}
