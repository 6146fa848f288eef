//! Looks up what a report's causes stand for.

use std::collections::HashMap;

use mcp_parity_model::{Cause, Difference, Report};

use crate::terminal::CaseBlock;

/// A cause, with its differences.
pub(crate) struct CauseView<'a> {
    pub(crate) cause: &'a Cause,
    /// Its plainest case. A cause in the lists has none.
    pub(crate) case: Option<&'a CaseBlock<'a>>,
    /// Those in that case, or in the lists.
    pub(crate) shown: Vec<&'a Difference>,
    pub(crate) all: Vec<&'a Difference>,
}

pub(crate) fn views<'a>(report: &'a Report, cases: &'a [CaseBlock<'a>]) -> Vec<CauseView<'a>> {
    let blank = |cause| CauseView {
        cause,
        case: None,
        shown: Vec::new(),
        all: Vec::new(),
    };
    let mut views = Vec::from_iter(report.causes.iter().map(blank));
    let positions: HashMap<_, _> = report
        .causes
        .iter()
        .enumerate()
        .map(|(index, cause)| (&cause.id, index))
        .collect();
    let of_cases = cases.iter().flat_map(|case| {
        case.comparison
            .differences
            .iter()
            .map(move |one| (Some(case), one))
    });
    for (case, difference) in of_cases.chain(report.surface.iter().map(|one| (None, one))) {
        let Some(position) = difference.cause.as_ref().and_then(|id| positions.get(id)) else {
            continue;
        };
        let view = &mut views[*position];
        let is_first = case.map(|case| &case.comparison.case_id) == view.cause.cases.first();
        view.case = view.case.or(case.filter(|_| is_first));
        if view.case.map(std::ptr::from_ref) == case.map(std::ptr::from_ref) {
            view.shown.push(difference);
        }
        view.all.push(difference);
    }
    views
}
