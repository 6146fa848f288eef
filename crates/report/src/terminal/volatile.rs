//! The settings that would spare a run its further passes.

use mcp_parity_model::CompareSettings;

use super::cases::CaseBlock;
use super::page::{INDENT, TerminalPage};
use crate::accept::compare_lines;
use crate::alike::group_by;
use crate::line::{INFO, Label, Line};
use crate::text::count;

/// One block for the tools that need the same settings.
pub(super) fn write(page: &mut TerminalPage, cases: &[CaseBlock<'_>]) {
    let volatile = cases.iter().map(|case| case.comparison);
    let volatile = volatile.filter(|case| !case.suggested_compare.is_empty());
    let tools = group_by(volatile, |case| &case.tool_name);
    let tools = tools.into_iter().map(|cases| {
        let mut settings = CompareSettings::default();
        (cases.iter()).for_each(|case| settings.add_new(&case.suggested_compare));
        (&cases[0].tool_name, cases.len(), compare_lines(&settings))
    });
    let blocks = group_by(tools, |(.., lines)| lines.clone());
    page.blocks(&blocks, |page, alike| {
        let tools = Vec::from_iter(alike.iter().map(|(tool, ..)| tool.as_str()));
        let cases = count(alike.iter().map(|(_, cases, _)| cases).sum(), "case");
        let aside = format!("in {cases}, values change from one pass to the next");
        let label = Label("VOLATILE", INFO);
        page.heading(label, &tools.join(", "), Line::default().text(aside));
        page.note("compare", "to need no second pass, paste into the spec");
        for line in &alike[0].2 {
            page.push(Line::indented(INDENT + 2).text(line));
        }
    });
}
