//! What was asked for and not checked.

use mcp_parity_model::{Report, first_few};

use super::page::TerminalPage;
use crate::alike::group_by;
use crate::line::{Label, Line};

pub(super) fn write(page: &mut TerminalPage, report: &Report) {
    let alike = group_by(&report.gaps, |gap| (gap.kind, &gap.reason));
    page.blocks(&alike, |page, gaps| {
        let subjects = first_few(gaps.iter().map(|gap| gap.subject.clone()), page.limit(20));
        page.heading(Label::GAP, &subjects, Line::default().text("not checked"));
        page.note("why", &gaps[0].reason);
        page.note(
            if gaps.len() > 1 { "waive one" } else { "waive" },
            &gaps[0].waiver,
        );
    });
}
