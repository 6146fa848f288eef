//! The cases of a round that have their verdict.

use mcp_parity_model::{CaseResult, Comparison, Report};

/// Cases are judged in any order. Each goes straight to its place in the report's own lists, so
/// that a large run never holds them twice.
pub(super) struct Judged {
    lanes: usize,
    comparisons: Vec<Option<Comparison>>,
    /// One for each lane of each case.
    results: Vec<Option<CaseResult>>,
}

impl Judged {
    /// With room for `cases`. More may come.
    pub(super) fn new(lanes: usize, cases: usize) -> Self {
        Self {
            lanes,
            comparisons: Vec::with_capacity(cases),
            results: Vec::with_capacity(cases * lanes),
        }
    }

    pub(super) fn put(&mut self, number: usize, comparison: Comparison, results: Vec<CaseResult>) {
        if self.comparisons.len() <= number {
            self.comparisons.resize(number + 1, None);
            self.results.resize((number + 1) * self.lanes, None);
        }
        self.comparisons[number] = Some(comparison);
        for (place, result) in self.results[number * self.lanes..].iter_mut().zip(results) {
            *place = Some(result);
        }
    }

    pub(super) fn get(&self, number: usize) -> Option<(Comparison, Vec<CaseResult>)> {
        let comparison = self.comparisons.get(number)?.clone()?;
        let results = self.results[number * self.lanes..][..self.lanes].iter();
        Some((comparison, results.flatten().cloned().collect()))
    }

    pub(super) fn add_to(self, report: &mut Report) {
        report.add_cases(present(self.comparisons), present(self.results));
    }
}

#[expect(
    clippy::filter_map_identity,
    reason = "`flatten` would not reuse the memory"
)]
fn present<T>(places: Vec<Option<T>>) -> Vec<T> {
    places.into_iter().filter_map(|place| place).collect()
}
