//! How far `parity diff` got with each tool.

use mcp_parity_model::{Exploration, ExploredTool, Report, Verdict};

use super::cases::CaseBlock;
use super::page::TerminalPage;
use crate::line::{DIM, Label, Line, MARGIN, PLAIN};
use crate::table;
use crate::text::{clip, count};

/// Each case that shows too little, unless a gap tells of it.
pub(super) fn write_inconclusive(
    page: &mut TerminalPage,
    report: &Report,
    cases: &[CaseBlock<'_>],
) {
    let unsure = cases
        .iter()
        .filter(|case| case.comparison.verdict == Verdict::Inconclusive)
        .filter(|case| {
            report
                .gaps
                .iter()
                .all(|gap| gap.subject != case.comparison.tool_name)
        });
    page.blocks(&Vec::from_iter(unsure), |page, case| {
        page.heading(
            Label::UNSURE,
            &case.comparison.tool_name,
            Line::default().text("inconclusive"),
        );
        page.note("why", case.comparison.note.as_deref().unwrap_or_default());
    });
}

pub(super) fn headline(exploration: &Exploration, servers: usize) -> String {
    let calls = exploration.tools.iter().map(|tool| tool.calls).sum();
    let (calls, servers) = (
        count(calls, "generated call"),
        count(servers, "implementation"),
    );
    format!("{calls} × {servers}, seed {}", exploration.seed)
}

pub(super) fn write_table(page: &mut TerminalPage, exploration: &Exploration) {
    let row = |tool: &ExploredTool| {
        let numbers = [
            tool.calls.to_string(),
            tool.invalid.to_string(),
            succeeded(tool),
            tool.diverged.to_string(),
        ];
        let cells = [clip(&tool.tool_name, 40)].into_iter().chain(numbers);
        let reach = if tool.requests_only {
            ", requests only"
        } else {
            ""
        };
        cells.chain([format!("{}{reach}", tool.verdict)]).collect()
    };
    let shown = exploration.tools.iter().take(page.limit(60));
    let rows: Vec<_> = shown.map(row).collect();
    let text = table(&["", "calls", "invalid", "succeeded", "diverged"], &rows);
    for (index, line) in text.lines().enumerate().filter(|_| !rows.is_empty()) {
        page.push(Line::indented(MARGIN).styled(if index == 0 { DIM } else { PLAIN }, line));
    }
    if let more @ 1.. = exploration.tools.len() - rows.len() {
        page.push(Line::indented(MARGIN).text(format!("… and {more} more")));
    }
}

/// One number, or the range over the servers.
fn succeeded(tool: &ExploredTool) -> String {
    let counts = || tool.succeeded.values().copied();
    match (counts().min().unwrap_or(0), counts().max().unwrap_or(0)) {
        (least, most) if least == most => most.to_string(),
        (least, most) => format!("{least}–{most}"),
    }
}
