//! `parity history diff`.

use mcp_parity_gate::changes::compare_reports;
use mcp_parity_gate::history::{History, HistoryEntry};
use mcp_parity_model::{Exit, Impact, excerpt};
use mcp_parity_report::printable;
use serde_json::json;

use crate::args::GlobalArgs;
use crate::execution::print;
use crate::problem::Problem;

pub(super) fn run(
    global: &GlobalArgs,
    history: &History,
    old: &HistoryEntry,
    new: &HistoryEntry,
) -> Result<Exit, Problem> {
    let compared = compare_reports(&history.report(old.id)?, &history.report(new.id)?);
    let Some((_, changes)) = compared.first() else {
        return Err(Problem::Usage(format!("report {} has no decision", new.id)));
    };
    print(|out| {
        if global.json {
            let mut told = json!(changes);
            (told["old"], told["new"]) = (json!(old), json!(new));
            return writeln!(out, "{told:#}");
        }
        writeln!(out, "{} → {}", title(old), title(new))?;
        for change in &changes.changes {
            let impact = change.impact.to_string();
            writeln!(out, "  {impact:8}  {}", printable(&change.to_string()))?;
            if let Some((words, example)) = change.example() {
                let example = excerpt(&example.to_string(), 400);
                writeln!(out, "{:12}{words}: {}", "", printable(&example))?;
            }
        }
        for part in &changes.not_compared {
            writeln!(out, "  not compared: {}", printable(part))?;
        }
        writeln!(out, "{}", changes.tally())
    })?;
    Ok(match changes.with_impact(Impact::Breaking).next() {
        Some(_) => Exit::Failure,
        None if changes.not_compared.is_empty() => Exit::Success,
        None => Exit::Usage,
    })
}

fn title(entry: &HistoryEntry) -> String {
    let time = entry.timestamp.format("%Y-%m-%d %H:%M");
    format!("Report {} ({time}, {})", entry.id, entry.decision)
}
