//! What a difference means for the run.

use mcp_parity_model::Difference;
use serde::Serialize;

/// In the order shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Weight {
    Diverge,
    Accepted,
    Cosmetic,
}

impl Weight {
    pub(crate) fn of(difference: &Difference) -> Self {
        match difference.cosmetic {
            _ if difference.fails() => Self::Diverge,
            true => Self::Cosmetic,
            false => Self::Accepted,
        }
    }
}
