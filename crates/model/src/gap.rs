//! What a run was asked to check, and did not.

use serde::{Deserialize, Serialize};

/// A part of the work that was not checked. A run with any gap cannot exit 0.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gap {
    pub kind: GapKind,
    /// A tool, a case or a server.
    pub subject: String,
    /// Why it was not checked, in whole sentences.
    pub reason: String,
    /// The flag or `accept` entry that lets the run pass without it.
    pub waiver: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GapKind {
    /// `diff` was not allowed to call a tool.
    NotCalled,
    /// The calls of `diff` did not show whether the servers agree.
    Inconclusive,
    /// A server kept answering 429.
    RateLimited,
    /// A list was not read to its end.
    ListCutShort,
    /// A program in a case's `requires` is not installed.
    MissingProgram,
    /// No report was given for an implementation of the config.
    MissingImplementation,
    /// The timings were too noisy to hold against `--max-slowdown`.
    UndecidedSlowdown,
    /// One that a later release has stored.
    #[serde(other)]
    Unknown,
}

impl Gap {
    pub fn new(
        kind: GapKind,
        subject: impl Into<String>,
        reason: impl Into<String>,
        waiver: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            subject: subject.into(),
            reason: reason.into(),
            waiver: waiver.into(),
        }
    }
}
