//! The changes between two versions as Markdown, in the manner of release notes.

use mcp_parity_model::{ChangeKind, Report};

use super::faults;
use super::markup::{code, prose};
use crate::accept::command;

const MAX_ITEMS: usize = 15;
const MAX_LINES: usize = 6;

pub(super) fn notes(report: &Report) -> String {
    let added = report.additions.iter().map(|one| {
        let example = one
            .example
            .as_ref()
            .map(|example| format!("\\\n  {}", code(example)));
        format!(
            "- {}{}\n",
            prose(&one.to_string()),
            example.unwrap_or_default()
        )
    });
    let mut page = section("Added", added.collect());
    let lines = faults::cause_lines(report);
    for (heading, is_removal) in [("Changed", false), ("Removed", true)] {
        let own = report
            .causes
            .iter()
            .zip(&lines)
            .filter(|(cause, _)| (cause.change == Some(ChangeKind::Removed)) == is_removal);
        let items = own.map(|(cause, lines)| {
            // The call comes before what it shows.
            let (sent, seen): (Vec<_>, Vec<_>) =
                lines.iter().partition(|line| line.starts_with("sent: "));
            let shown = sent
                .into_iter()
                .take(MAX_LINES - 1)
                .chain(seen.into_iter().take(1));
            let example = String::from_iter(shown.map(|line| format!("  - {}\n", code(line))));
            format!(
                "- {}\n{example}  - If this is meant: {}\n",
                prose(&cause.title),
                code(&command(cause))
            )
        });
        page += &section(heading, items.collect());
    }
    let run = &report.runs[0];
    match &run.base {
        _ if page.is_empty() && report.exit_code == mcp_parity_model::Exit::Success => {
            "No change in behaviour needs a look.\n\n".to_owned()
        }
        Some(base) if !report.causes.is_empty() => {
            let again = code(&format!("parity {} --base {base}", run.command));
            format!(
                "{page}To accept a change, run {again} on your machine and then its command, and commit the config.\n\n"
            )
        }
        _ => page,
    }
}

fn section(heading: &str, items: Vec<String>) -> String {
    let more = items
        .len()
        .checked_sub(MAX_ITEMS + 1)
        .map(|more| format!("- … and {} more\n", more + 1));
    match items.is_empty() {
        true => String::new(),
        false => format!(
            "#### {heading}\n\n{}{}\n",
            items[..items.len().min(MAX_ITEMS)].concat(),
            more.unwrap_or_default()
        ),
    }
}
