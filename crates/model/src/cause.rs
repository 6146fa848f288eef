//! What several differences have in common.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Difference, DifferenceKind, first_few};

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
    /// Set between an old and a new version, as is `digest`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<ChangeKind>,
    /// Of the values that show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// If `diff` found it: its plainest case as a spec.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec: Option<String>,
}

impl Cause {
    /// One with no tools, cases or calls yet.
    pub fn new(id: String, title: String, harm: Harm, first: &Difference) -> Self {
        Self {
            id,
            title,
            harm,
            kind: first.kind,
            path: first.path.clone(),
            groups: first.groups.clone(),
            tools: Vec::new(),
            cases: Vec::new(),
            calls: 0,
            change: first.change,
            digest: None,
            spec: None,
        }
    }
}

/// What a difference is, from an old version to a new one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

/// Something that only the new version has. It fails no run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Addition {
    /// As in "`created` in the answer".
    pub title: String,
    /// Those that have it. Empty if it is a tool itself.
    pub tools: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
}

impl fmt::Display for Addition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title)?;
        match self.tools.is_empty() {
            true => Ok(()),
            false => write!(
                f,
                " of {}",
                first_few(self.tools.iter().map(|tool| format!("`{tool}`")), 3)
            ),
        }
    }
}
