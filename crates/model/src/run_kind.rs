use std::fmt;

use serde::{Deserialize, Serialize};

/// The subcommand that a run belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RunKind {
    Test,
    Call,
    Validate,
    Diff,
    Gate,
    Bench,
    Init,
    Inspect,
    Jest,
    /// One that a later release has stored.
    #[serde(other)]
    Unknown,
}

/// As it is typed.
impl fmt::Display for RunKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
