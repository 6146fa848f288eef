//! What several differences have in common.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::DifferenceKind;

/// How much a cause matters, worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Harm {
    /// A server crashes or hangs.
    Crash,
    /// Other files or stored data are left behind.
    Effect,
    /// One server succeeds where another fails, or they fail in other ways.
    Outcome,
    Answer,
    /// It takes an unusual but valid input, such as zero or an empty text.
    EdgeInput,
    InvalidInput,
    /// The servers list other things.
    Listing,
}

impl fmt::Display for Harm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One way in which the servers differ. Each of its differences has its `id` as their `cause`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    /// A short fingerprint, the same in every run.
    pub id: String,
    /// What was observed, in a sentence.
    pub title: String,
    pub harm: Harm,
    /// These three are those of its first difference.
    pub kind: DifferenceKind,
    pub path: String,
    pub groups: Vec<Vec<String>>,
    pub tools: Vec<String>,
    /// The ids of the cases that show it, the plainest first. None for a listing.
    pub cases: Vec<String>,
    /// How many calls showed it.
    pub calls: usize,
}
