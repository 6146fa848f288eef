//! One line of the matrix: all that the page filters, sorts and charts by.

use std::collections::BTreeSet;

use mcp_parity_model::{
    CaseResult, Comparison, Difference, DifferenceKind, Json, Revision, Status, Verdict, excerpt,
};
use serde::Serialize;

use super::difference::weight;
use crate::holders::{absence, holders};

const NOTE_CHARS: usize = 160;
const OUTLINED_BYTES: usize = 32;

/// Id, category, revision, verdict, kinds of difference, note, and a cell for each implementation.
/// A tuple, as a large report has very many.
#[derive(Serialize)]
pub(super) struct Row<'a>(
    &'a str,
    &'a str,
    Option<Revision>,
    Verdict,
    BTreeSet<DifferenceKind>,
    String,
    Vec<Option<Cell>>,
);

/// Status, group and milliseconds.
#[derive(Serialize)]
struct Cell(Status, Option<usize>, f64);

impl<'a> Row<'a> {
    pub(super) fn new(case: &'a Comparison, results: &[CaseResult], ids: &[String]) -> Self {
        let cells = ids.iter().map(|id| {
            let result = results.iter().find(|result| result.implementation == *id)?;
            let group = case.groups.iter().position(|group| group.contains(id));
            let duration = (result.duration * 100.0).round() / 100.0;
            Some(Cell(result.status, group, duration))
        });
        Self(
            &case.case_id,
            &case.category,
            case.revision,
            case.verdict,
            case.differences.iter().map(|found| found.kind).collect(),
            excerpt(&note(case, results), NOTE_CHARS),
            cells.collect(),
        )
    }
}

/// The weightiest thing to know about a case, if there is anything.
fn note(case: &Comparison, results: &[CaseResult]) -> String {
    let real = || case.differences.iter().filter(|found| !found.cosmetic);
    let failed = results.iter().find(|result| result.status.fails());
    let first = real().min_by_key(|found| weight(found));
    match first.filter(|found| found.fails() || failed.is_none()) {
        Some(found) => match real().count() - 1 {
            0 => outline(found),
            more => format!("{}, and {more} more", outline(found)),
        },
        None => {
            let mut reasons = failed.into_iter().chain(results);
            let reason = reasons.find_map(|result| result.error.clone());
            reason.or(case.note.clone()).unwrap_or_default()
        }
    }
}

/// Its kind and place, and its values if all are short.
fn outline(difference: &Difference) -> String {
    let mut outline = difference.kind.to_string();
    if difference.path != "$" {
        outline = format!("{outline} at {}", difference.path);
    }
    let values = holders(difference).into_iter().map(|holders| {
        let text = match holders.value {
            None => absence(difference).to_owned(),
            Some(Json::Array(_) | Json::Object(_)) => return None,
            Some(scalar) => scalar.to_string(),
        };
        (text.len() <= OUTLINED_BYTES).then_some(text)
    });
    match values.collect::<Option<Vec<_>>>() {
        Some(values) => format!("{outline}: {}", values.join(" ≠ ")),
        None => outline,
    }
}
