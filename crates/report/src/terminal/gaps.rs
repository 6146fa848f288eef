//! What was asked for and not checked.

use mcp_parity_model::Report;

use super::page::TerminalPage;
use crate::line::{Label, Line};

pub(super) fn write(page: &mut TerminalPage, report: &Report) {
    page.blocks(&report.gaps, |page, gap| {
        page.heading(
            Label::GAP,
            &gap.subject,
            Line::default().text("not checked"),
        );
        page.note("why", &gap.reason);
        page.note("waive", &gap.waiver);
    });
}
