//! A difference as columns: one for each group of implementations, with what it has there.

use mcp_parity_model::{Difference, DifferenceKind, Revision};
use serde::Serialize;

use super::accept;
use super::value::Value;

#[derive(Serialize)]
pub(super) struct Contrast<'a> {
    kind: DifferenceKind,
    path: &'a str,
    weight: Weight,
    columns: Vec<Column<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revision: Option<Revision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<&'a str>,
    /// Lines to paste under `accept:`.
    #[serde(skip_serializing_if = "String::is_empty")]
    accept: String,
}

#[derive(Serialize)]
struct Column<'a> {
    servers: &'a [String],
    value: Option<Value>,
}

/// In the order shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Weight {
    Diverge,
    Accepted,
    Cosmetic,
}

pub(super) fn weight(difference: &Difference) -> Weight {
    if difference.fails() {
        Weight::Diverge
    } else if difference.cosmetic {
        Weight::Cosmetic
    } else {
        Weight::Accepted
    }
}

/// Those that fail first.
pub(super) fn contrasts(differences: &[Difference]) -> impl Iterator<Item = Contrast<'_>> {
    let mut sorted: Vec<_> = differences.iter().collect();
    sorted.sort_by_key(|difference| weight(difference));
    sorted.into_iter().map(Contrast::new)
}

impl<'a> Contrast<'a> {
    fn new(difference: &'a Difference) -> Self {
        let groups = difference.groups.iter();
        let values: Vec<_> = groups
            .clone()
            .map(|group| difference.values.get(group.first()?))
            .collect();
        let columns = groups.zip(Value::contrasted(&values));
        Self {
            kind: difference.kind,
            path: &difference.path,
            weight: weight(difference),
            columns: columns
                .map(|(servers, value)| Column { servers, value })
                .collect(),
            step: difference.step,
            tool: difference.tool_name.as_deref(),
            revision: difference.revision,
            message: difference.message.as_deref(),
            accepted: difference.accepted.as_deref(),
            accept: accept::yaml(&difference.suggested_accept),
        }
    }
}
