//! How a server differs from an earlier version of itself.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Json;

/// What a change does to those who use the earlier version. Worse ones compare greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Impact {
    Safe,
    /// It may break a client or change what a model does, or it could not be proved safe.
    Risky,
    Breaking,
}

impl Impact {
    pub const WORST_FIRST: [Self; 3] = [Self::Breaking, Self::Risky, Self::Safe];
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    pub impact: Impact,
    /// Its class, such as `tool-removed`.
    pub rule: String,
    /// `server`, or a kind and a name: `tool read_file`.
    pub subject: String,
    /// The place in a tool's arguments or result, as a JSONPath.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub message: String,
    /// Arguments that the old input schema takes and the new one refuses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Json>,
    /// Structured content that the new output schema allows and the old one refuses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Json>,
}

impl Change {
    pub fn new(impact: Impact, rule: &str, subject: &str, message: String) -> Self {
        Self {
            impact,
            rule: rule.to_owned(),
            subject: subject.to_owned(),
            path: None,
            message,
            call: None,
            result: None,
        }
    }

    /// Its `call` or `result`, with the words that introduce it.
    pub fn example(&self) -> Option<(&'static str, &Json)> {
        let call = self.call.as_ref().map(|call| ("now refused", call));
        call.or(self.result.as_ref().map(|result| ("now possible", result)))
    }
}

/// One line, without the example.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{} at {path}: {}", self.subject, self.message),
            None => write!(f, "{}: {}", self.subject, self.message),
        }
    }
}

/// All that changed in one server since its baseline.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Changes {
    /// The baseline's target and version.
    pub since: String,
    /// Worst first.
    pub changes: Vec<Change>,
    /// Each part that could not be compared, and why. It may hide further changes.
    pub not_compared: Vec<String>,
}

impl Changes {
    pub fn with_impact(&self, impact: Impact) -> impl Iterator<Item = &Change> {
        let all = self.changes.iter();
        all.filter(move |change| change.impact == impact)
    }

    /// As in `1 breaking, 0 risky, 3 safe`.
    pub fn tally(&self) -> String {
        let count = |impact| format!("{} {impact}", self.with_impact(impact).count());
        Impact::WORST_FIRST.map(count).join(", ")
    }
}
