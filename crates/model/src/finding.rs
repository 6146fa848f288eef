use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Revision, WireMessage};

/// How much a finding weighs. Graver ones compare greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    Note,
    Warning,
    Error,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A rule that a server broke.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    pub implementation: String,
    pub rule: String,
    pub level: Level,
    pub message: String,
    /// How often it happened. The other fields tell of the first time.
    pub count: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_name: Option<String>,
    /// A JSON pointer into the tool's definition.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case_id: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wire: Vec<WireMessage>,
    /// The end of the server's stderr, where it may explain the finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// The reason of the `accept` entry that excuses it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
}

impl Finding {
    pub fn new(implementation: &str, rule: &str, level: Level, message: impl Into<String>) -> Self {
        Self {
            implementation: implementation.to_owned(),
            rule: rule.to_owned(),
            level,
            message: message.into(),
            count: 1,
            fix: None,
            revision: None,
            tool_name: None,
            pointer: None,
            case_id: None,
            wire: Vec::new(),
            stderr: None,
            accepted: None,
        }
    }
}

/// What became of a rule on one server. Over several processes, the greatest stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Coverage {
    /// It is about another revision, transport or capability.
    NotApplicable,
    /// No traffic put it to the test.
    NotExercised,
    Passed,
    Broken,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleCoverage {
    pub implementation: String,
    pub rule: String,
    pub status: Coverage,
}

impl RuleCoverage {
    pub fn new(implementation: &str, rule: &str, status: Coverage) -> Self {
        Self {
            implementation: implementation.to_owned(),
            rule: rule.to_owned(),
            status,
        }
    }
}
