//! `accept` entries: the suggested ones as YAML to paste, and the stale ones.

use mcp_parity_model::{Accept, Report};

use super::page::{INDENT, TerminalPage};
use crate::accept::lines;
use crate::line::{DIM, Label, Line, WIDTH};

/// An entry is shown whole or not at all: a part of one would excuse more than it should.
const MAX_ENTRY_BYTES: usize = 600;

/// `is_shared` says that the block also stands for other places, which the entries do not cover.
pub(super) fn suggest<'a>(
    page: &mut TerminalPage,
    entries: impl IntoIterator<Item = &'a Accept>,
    is_shared: bool,
) {
    let mut unique = Vec::new();
    for entry in entries {
        let lines = lines(entry, WIDTH - INDENT - 2);
        if !unique.contains(&lines) {
            unique.push(lines);
        }
    }
    if unique.is_empty() {
        return;
    }
    let total = unique.len();
    unique.retain(|lines| lines.concat().len() <= page.limit(MAX_ENTRY_BYTES));
    unique.truncate(page.limit(4));
    if unique.is_empty() {
        return page.note(
            "accept",
            "too long to show: see `suggestedAccept` in the JSON report",
        );
    }
    page.note(
        "accept",
        "if this is meant, run `parity accept`, or paste under `accept:` with a reason",
    );
    for line in unique.iter().flatten() {
        page.push(Line::indented(INDENT + 2).text(line));
    }
    if is_shared {
        let comment = "# not for the places under `also in`: rerun for theirs, or widen with `*`";
        page.push(Line::indented(INDENT + 2).styled(DIM, comment));
    }
    if total > unique.len() {
        let more = total - unique.len();
        let comment = format!("# and {more} more, under `suggestedAccept` in the JSON report");
        page.push(Line::indented(INDENT + 2).styled(DIM, comment));
    }
}

pub(super) fn write_stale(page: &mut TerminalPage, report: &Report) {
    page.blocks(&report.stale_accepts, |page, stale| {
        page.heading(
            Label::STALE,
            "this `accept` entry excused nothing",
            Line::default(),
        );
        match &stale.position {
            Some(position) => page.source(Some(position)),
            None => page.data("entry", &lines(stale, usize::MAX).concat()),
        }
        page.note("reason", &stale.reason);
        page.note(
            "fix",
            "remove it; if the servers still differ, correct what it names",
        );
    });
}
