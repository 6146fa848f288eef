//! Partial matching: an object may have more members; an array matches by position and length.

use mcp_parity_model::{Failure, Json, Location, Position};

use super::{brief, unchecked, unmet};
use crate::{JsonTemplate, Scope};

/// A place, with what should be there and what is.
type Mismatch<'j> = (Location, &'j Json, Option<&'j Json>);

/// What a place in `$` should hold at least.
#[derive(Debug, Clone)]
pub(crate) struct Subset {
    pub(crate) check: &'static str,
    pub(crate) at: Location,
    pub(crate) expected: JsonTemplate,
    pub(crate) position: Position,
}

impl Subset {
    pub(super) fn check(&self, view: &Json, scope: &Scope) -> Vec<Failure> {
        let position = Some(&self.position);
        let expected = match self.expected.render(scope) {
            Ok(expected) => expected,
            Err(error) => return vec![unchecked(self.check, error).at(position)],
        };
        let mismatches = mismatches(&expected, view.at(&self.at), &self.at);
        let failures = mismatches.into_iter().map(|(location, expected, actual)| {
            let wanted = match (expected, actual) {
                (Json::Array(wanted), Some(Json::Array(got))) => {
                    format!("to have a length of {}, not {}", wanted.len(), got.len())
                }
                _ => format!("to be {}", brief(expected)),
            };
            let path = location.to_string();
            unmet(self.check, &path, &wanted, Some(expected.clone()), actual).at(position)
        });
        failures.collect()
    }
}

/// Whether `actual` matches as `expect.json` would have it.
pub fn is_subset(expected: &Json, actual: &Json) -> bool {
    mismatches(expected, Some(actual), &Location::root()).is_empty()
}

fn mismatches<'j>(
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
