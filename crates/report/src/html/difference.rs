//! A difference as columns: one for each group of implementations, with what it has there.

use std::borrow::Cow;

use mcp_parity_model::{Accept, Difference, DifferenceKind, Picture, Revision};
use serde::Serialize;

use super::value::ValueView;
use crate::accept;
use crate::alike::group_by;
use crate::holders::{absence, holders};
use crate::line::WIDTH;
use crate::text::revealed;
use crate::weight::Weight;

/// Entries are shown whole or not at all: a part of one would excuse more than it should.
const MAX_ACCEPT_BYTES: usize = 16 * 1024;

#[derive(Serialize)]
pub(super) struct Contrast<'a> {
    kind: DifferenceKind,
    path: Cow<'a, str>,
    weight: Weight,
    columns: Vec<ValueColumn<'a>>,
    /// What a column with no value says.
    absence: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<&'a str>,
    /// The other tools that differ in just this way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    also: Vec<&'a str>,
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
struct ValueColumn<'a> {
    servers: Vec<&'a str>,
    value: Option<ValueView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    picture: Option<&'a Picture>,
    /// The value is only the first server's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    sample: bool,
}

/// Those that fail first.
pub(super) fn contrasts(differences: &[Difference]) -> impl Iterator<Item = Contrast<'_>> {
    let mut sorted: Vec<_> = differences.iter().collect();
    sorted.sort_by_key(|difference| Weight::of(difference));
    sorted.into_iter().map(Contrast::new)
}

/// As [`contrasts`], with what several tools have in common told once.
pub(super) fn folded_contrasts(surface: &[Difference]) -> Vec<Contrast<'_>> {
    let causes = group_by(surface, |of| {
        let values = Vec::from_iter(of.values.values().map(ToString::to_string));
        let place = (of.kind, of.path.clone(), of.revision, of.groups.clone());
        (place, values, of.accepted.clone(), of.cosmetic)
    });
    let contrasts = causes.into_iter().map(|alike| Contrast {
        also: Vec::from_iter(alike[1..].iter().filter_map(|of| of.tool_name.as_deref())),
        accept: accept_yaml(alike.iter().flat_map(|of| &of.suggested_accept)),
        ..Contrast::new(alike[0])
    });
    let mut contrasts: Vec<_> = contrasts.collect();
    contrasts.sort_by_key(|contrast| contrast.weight);
    contrasts
}

pub(super) fn accept_yaml<'a>(entries: impl IntoIterator<Item = &'a Accept>) -> String {
    let lines = entries
        .into_iter()
        .flat_map(|entry| accept::lines(entry, WIDTH));
    let yaml = Vec::from_iter(lines).join("\n");
    if yaml.len() > MAX_ACCEPT_BYTES {
        return "# Too long to show here. It is in report.json.".to_owned();
    }
    yaml
}

impl<'a> Contrast<'a> {
    pub(super) fn new(difference: &'a Difference) -> Self {
        let holders = holders(difference);
        let values = ValueView::contrasted(&Vec::from_iter(holders.iter().map(|of| of.value)));
        let columns = holders
            .into_iter()
            .zip(values)
            .map(|(of, value)| ValueColumn {
                picture: of.ids.iter().find_map(|id| difference.images.get(*id)),
                servers: of.ids,
                value,
                sample: of.is_sample,
            });
        Self {
            kind: difference.kind,
            path: revealed(&difference.path),
            weight: Weight::of(difference),
            columns: columns.collect(),
            absence: absence(difference),
            also: Vec::new(),
            step: difference.step,
            tool: difference.tool_name.as_deref(),
            revision: difference.revision,
            message: difference.message.as_deref(),
            accepted: difference.accepted.as_deref(),
            accept: accept_yaml(&difference.suggested_accept),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_entry_is_left_out_whole() {
        let mut accept = Accept::default();
        accept.value = Some("x".repeat(MAX_ACCEPT_BYTES).into());
        assert!(accept_yaml([&accept]).starts_with("# Too long"));
    }

    #[test]
    fn tools_that_differ_alike_are_told_once() {
        let surface = [("a", 1), ("b", 2), ("c", 1)].map(|(tool, value)| {
            let mut difference = Difference::new(DifferenceKind::Schema, "$.x");
            difference.tool_name = Some(tool.to_owned());
            difference.values.insert("go".to_owned(), value.into());
            difference
        });
        let told = folded_contrasts(&surface).into_iter();
        let told: Vec<_> = told.map(|of| (of.tool, of.also)).collect();
        assert_eq!(told, [(Some("a"), vec!["c"]), (Some("b"), vec![])]);
    }
}
