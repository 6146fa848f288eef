//! The list of cases: all that the page filters, sorts and charts by.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use mcp_parity_model::{
    CaseResult, Comparison, Difference, DifferenceKind, Json, Report, Revision, Status, Verdict,
    excerpt,
};
use serde::Serialize;

use crate::holders::{absence, holders};
use crate::weight::Weight;

const NOTE_CHARS: usize = 160;
const OUTLINED_BYTES: usize = 32;

/// In columns, with what cases have in common told once: the page reads it all before it draws.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Index<'a> {
    ids: Vec<&'a str>,
    shapes: IndexSet<IndexShape<'a>>,
    shape_of: Vec<usize>,
    notes: IndexSet<String>,
    note_of: Vec<usize>,
    /// Hundredths of a millisecond, by case and then by implementation.
    durations: Vec<u64>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct IndexShape<'a> {
    category: &'a str,
    revision: Option<Revision>,
    verdict: Verdict,
    kinds: BTreeSet<DifferenceKind>,
    /// One for each implementation.
    cells: Vec<Option<MatrixCell>>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct MatrixCell {
    status: Status,
    group: Option<usize>,
}

impl<'a> Index<'a> {
    pub(super) fn new(report: &'a Report) -> Self {
        let mut index = Self::default();
        for (case, results) in report.cases() {
            index.add(case, results, &report.implementations);
        }
        index
    }

    fn add(&mut self, case: &'a Comparison, results: &[CaseResult], ids: &[String]) {
        let mut cells = Vec::with_capacity(ids.len());
        for id in ids {
            let result = results.iter().find(|result| result.implementation == *id);
            let duration = result.map_or(0.0, |result| result.duration);
            self.durations.push((duration * 100.0).round() as u64);
            cells.push(result.map(|result| MatrixCell {
                status: result.status,
                group: case.groups.iter().position(|group| group.contains(id)),
            }));
        }
        let shape = IndexShape {
            category: &case.category,
            revision: case.revision,
            verdict: case.verdict,
            kinds: case.differences.iter().map(|found| found.kind).collect(),
            cells,
        };
        let note = excerpt(&note(case, results), NOTE_CHARS);
        self.ids.push(&case.case_id);
        self.shape_of.push(self.shapes.insert_full(shape).0);
        self.note_of.push(self.notes.insert_full(note).0);
    }
}

/// The weightiest thing to know about a case, if there is anything.
fn note(case: &Comparison, results: &[CaseResult]) -> String {
    let real = || case.differences.iter().filter(|found| !found.cosmetic);
    let failed = results.iter().find(|result| result.status.fails());
    let first = real().min_by_key(|found| Weight::of(found));
    match first.filter(|found| found.fails() || failed.is_none()) {
        Some(found) => match real().count() - 1 {
            0 => outline(found, results),
            more => format!("{}, and {more} more", outline(found, results)),
        },
        None => {
            let mut reasons = failed.into_iter().chain(results);
            let reason = reasons.find_map(|result| result.error.clone());
            reason.or(case.note.clone()).unwrap_or_default()
        }
    }
}

/// Its kind and place, and if all values are short, those in the order of the columns.
fn outline(difference: &Difference, results: &[CaseResult]) -> String {
    let mut outline = difference.kind.to_string();
    if difference.path != "$" {
        outline = format!("{outline} at {}", difference.path);
    }
    let mut all = holders(difference);
    all.sort_by_key(|holders| {
        results
            .iter()
            .position(|one| holders.ids.contains(&one.implementation.as_str()))
    });
    let values = all.into_iter().map(|holders| {
        let text = match holders.value {
            None => absence(difference).to_owned(),
            Some(Json::Array(_) | Json::Object(_)) => return None,
            Some(scalar) => scalar.to_string(),
        };
        (text.len() <= OUTLINED_BYTES).then(|| format!("{} {text}", holders.ids.join(", ")))
    });
    match values.collect::<Option<Vec<_>>>() {
        Some(values) => format!("{outline}: {}", values.join(" ≠ ")),
        None => outline,
    }
}
