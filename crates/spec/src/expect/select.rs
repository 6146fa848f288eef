//! JSONPath over an answer.

use std::cell::OnceCell;

use mcp_parity_model::{Json, Location, Observation, Segment};
use serde_json_path::{JsonPath, PathElement};

pub(crate) fn parse_path(path: &str) -> Result<JsonPath, String> {
    JsonPath::parse(path).map_err(|error| format!("bad JSONPath `{path}`: {error}"))
}

/// `$`, ready to be queried.
pub(super) struct Queryable {
    pub(super) view: Json,
    /// The copy that the JSONPath library needs. It finds places; values come from `view`.
    rounded: OnceCell<serde_json::Value>,
}

impl Queryable {
    pub(super) fn of(observation: &Observation) -> Self {
        Self {
            view: observation.view(),
            rounded: OnceCell::new(),
        }
    }

    pub(super) fn select(&self, path: &str) -> Result<Vec<(Location, &Json)>, String> {
        let rounded = self.rounded.get_or_init(|| self.view.to_value());
        let found = parse_path(path)?.query_located(rounded);
        let found = found.locations().filter_map(|place| {
            let segments = place.iter().map(|element| match element {
                PathElement::Name(key) => Segment::Key((*key).to_owned()),
                PathElement::Index(index) => Segment::Index(*index),
            });
            let location: Location = segments.collect();
            self.view.at(&location).map(|value| (location, value))
        });
        Ok(found.collect())
    }
}
