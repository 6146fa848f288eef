//! What changed since the baseline. The reasons tell the changes that are not safe.

use mcp_parity_model::{Changes, Impact};

use super::page::{INDENT, TerminalPage};
use crate::line::{INFO, Label, Line, PLAIN};

pub(super) fn write(page: &mut TerminalPage, changes: &Changes) {
    page.heading(Label("CHANGES", INFO), &changes.tally(), Line::default());
    page.note("since", &changes.since);
    let safe: Vec<_> = changes.with_impact(Impact::Safe).collect();
    let shown = page.limit(10);
    for change in safe.iter().take(shown) {
        let lead = Line::indented(INDENT).text("- safe: ");
        page.prose(lead, PLAIN, &change.to_string());
    }
    if safe.len() > shown {
        let more = format!("… and {} more, in the JSON report", safe.len() - shown);
        page.push(Line::indented(INDENT).text(more));
    }
}
