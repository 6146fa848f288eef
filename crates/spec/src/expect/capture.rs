use mcp_parity_model::{Failure, Json, Observation, Position};
use regex::Regex;

use super::select::Queryable;

/// A value to take from an answer, for the templates of later steps.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Capture {
    pub name: String,
    /// A JSONPath that selects one value.
    pub(crate) path: String,
    /// Takes only a part of that text: the first group, or else the whole match.
    pub(crate) pattern: Option<Regex>,
    pub(crate) position: Option<Position>,
}

impl Capture {
    pub fn new(name: String, path: String, pattern: Option<Regex>) -> Self {
        Self {
            name,
            path,
            pattern,
            position: None,
        }
    }

    /// As a spec has it, under its name.
    pub fn to_json(&self) -> Json {
        let path = Json::from(self.path.as_str());
        match &self.pattern {
            Some(pattern) => Json::object([("path", path), ("matches", pattern.as_str().into())]),
            None => path,
        }
    }

    pub fn extract(&self, observation: &Observation) -> Result<Json, Box<Failure>> {
        let Self { name, path, .. } = self;
        let document = Queryable::of(observation);
        let cause = match document.select(path).as_deref() {
            Ok([(_, value)]) => match self.part_of(value) {
                Some(part) => return Ok(part),
                None => format!("{path} is no text that `matches` is found in"),
            },
            Ok([]) => format!("{path} selects nothing"),
            Ok(many) => format!("{path} selects {} values, not one", many.len()),
            Err(cause) => cause.clone(),
        };
        let mut failure = Failure::new("capture", format!("cannot capture `{name}`: {cause}"));
        failure.path = Some(path.clone());
        Err(Box::new(failure.at(self.position.as_ref())))
    }

    fn part_of(&self, value: &Json) -> Option<Json> {
        let Some(pattern) = &self.pattern else {
            return Some(value.clone());
        };
        let groups = pattern.captures(value.as_str()?)?;
        Some(groups.get(1).or(groups.get(0))?.as_str().into())
    }
}
