use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Comparison, Json, Observations, Position, Revision, WireMessage};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    Passed,
    /// An expectation was not met.
    Failed,
    /// The case could not run as written: a hook failed, a tool or the server is missing.
    Error,
    Skipped,
}

impl Status {
    pub fn fails(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// An expectation that was not met, or whatever stopped a case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// What failed, in the spec's own keys: `text.contains`, `success`, `setup`.
    pub check: String,
    /// A sentence that stands alone, with both values in short.
    pub message: String,
    /// The step, from 0. Absent for a hook.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "Json::present"
    )]
    pub expected: Option<Json>,
    /// Absent, beside an `expected`, if the answer has nothing there.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "Json::present"
    )]
    pub actual: Option<Json>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
}

impl Failure {
    pub fn new(check: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            check: check.into(),
            message: message.into(),
            step: None,
            path: None,
            expected: None,
            actual: None,
            position: None,
        }
    }

    pub fn at(self, position: Option<&Position>) -> Self {
        Self {
            position: position.cloned(),
            ..self
        }
    }
}

/// A further pass of a case on one implementation, from a fresh start.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repeat {
    pub started: DateTime<Utc>,
    /// Milliseconds, hooks included.
    pub duration: f64,
    pub observations: Observations,
}

impl Repeat {
    pub fn new(started: DateTime<Utc>, duration: f64, observations: Observations) -> Self {
        Self {
            started,
            duration,
            observations,
        }
    }
}

/// One case on one implementation under one revision.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CaseResult {
    pub run: String,
    pub implementation: String,
    pub revision: Option<Revision>,
    pub category: String,
    pub tool_name: String,
    pub test_case: String,
    pub case_id: String,
    pub status: Status,
    /// Whether the status is `passed`.
    pub success: bool,
    /// When its first hook began.
    pub started: DateTime<Utc>,
    /// Milliseconds, hooks included.
    pub duration: f64,
    /// The first failure's message, or why the case was skipped.
    pub error: Option<String>,
    /// One for each step that ran, with private paths masked.
    pub observations: Observations,
    /// The second and later passes, where they were needed to find volatile values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repeats: Vec<Repeat>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
    /// Kept only where the case failed or diverged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wire: Vec<WireMessage>,
    /// The end of what the server wrote to stderr during the case. Kept like `wire`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
}

impl CaseResult {
    pub fn new(run: &str, implementation: &str, case: &Comparison, status: Status) -> Self {
        Self {
            run: run.to_owned(),
            implementation: implementation.to_owned(),
            revision: case.revision,
            category: case.category.clone(),
            tool_name: case.tool_name.clone(),
            test_case: case.test_case.clone(),
            case_id: case.case_id.clone(),
            status,
            success: status == Status::Passed,
            started: Utc::now(),
            duration: 0.0,
            error: None,
            observations: Observations::default(),
            repeats: Vec::new(),
            failures: Vec::new(),
            wire: Vec::new(),
            stderr: None,
        }
    }
}
