//! Which fields the protocol has under the revision that each side ran under.

use std::ops::RangeInclusive;

use mcp_parity_model::Revision::{self, V2025_03_26, V2025_06_18, V2025_11_25, V2026_07_28};

use crate::tree::Role;

/// The revision of each side, where it is known.
#[derive(Debug, Clone, Default)]
pub(crate) struct Revisions(Vec<Option<Revision>>);

impl FromIterator<Option<Revision>> for Revisions {
    fn from_iter<I: IntoIterator<Item = Option<Revision>>>(revisions: I) -> Self {
        Self(revisions.into_iter().collect())
    }
}

impl Revisions {
    pub(crate) fn of(&self, side: usize) -> Option<Revision> {
        self.0.get(side).copied().flatten()
    }

    fn lacks(&self, side: usize, role: Role, key: &str) -> bool {
        let both = self.of(side).zip(defined(role, key));
        both.is_some_and(|(own, defined)| !defined.contains(&own))
    }

    /// Whether the side cannot be expected to send the field, though another side's revision has it.
    pub(crate) fn exempts(&self, side: usize, role: Role, key: &str) -> bool {
        self.lacks(side, role, key) && (0..self.0.len()).any(|other| !self.lacks(other, role, key))
    }

    /// Whether the field means nothing to the side's clients, whatever it holds.
    pub(crate) fn voids(&self, side: usize, role: Role, key: &str) -> bool {
        matches!(key, "ttlMs" | "cacheScope" | "resultType") && self.lacks(side, role, key)
    }
}

/// The revisions that have a field; none if all do.
fn defined(role: Role, key: &str) -> Option<RangeInclusive<Revision>> {
    let since = match (role, key) {
        (Role::Tool, "annotations") => V2025_03_26,
        (Role::Tool, "outputSchema")
        | (Role::Result, "structuredContent")
        | (Role::Tool | Role::Entry, "title")
        | (Role::Tool | Role::Entry | Role::Block, "_meta")
        | (Role::Annotations, "lastModified") => V2025_06_18,
        (Role::Tool | Role::Entry | Role::Block, "icons") => V2025_11_25,
        (Role::Tool, "execution") => return Some(V2025_11_25..=V2025_11_25),
        (Role::Result | Role::Listing, "resultType" | "ttlMs" | "cacheScope") => V2026_07_28,
        _ => return None,
    };
    Some(since..=Revision::NEWEST)
}
