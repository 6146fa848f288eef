//! Partial matching: an object may have more members; an array matches by position and length.

use mcp_parity_model::{Json, Location};

/// A place, with what should be there and what is.
type Mismatch<'j> = (Location, &'j Json, Option<&'j Json>);

pub(super) fn is_subset(expected: &Json, actual: &Json) -> bool {
    mismatches(expected, Some(actual), &Location::root()).is_empty()
}

pub(super) fn mismatches<'j>(
    expected: &'j Json,
    actual: Option<&'j Json>,
    at: &Location,
) -> Vec<Mismatch<'j>> {
    match (expected, actual) {
        (Json::Object(wanted), Some(Json::Object(got))) => wanted
            .iter()
            .flat_map(|(key, member)| mismatches(member, got.get(key), &at.key(key)))
            .collect(),
        (Json::Array(wanted), Some(Json::Array(got))) if wanted.len() == got.len() => wanted
            .iter()
            .enumerate()
            .flat_map(|(index, item)| mismatches(item, got.get(index), &at.index(index)))
            .collect(),
        _ if actual == Some(expected) => Vec::new(),
        _ => vec![(at.clone(), expected, actual)],
    }
}
