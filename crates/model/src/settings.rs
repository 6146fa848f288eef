//! What a user has said about comparing. A report keeps it, so that it can be judged again.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{DifferenceKind, Json, Position, Revision};

/// A `compare` block.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct CompareSettings {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore_files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unordered: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
    #[serde(skip_serializing_if = "ImageSettings::is_empty")]
    pub images: ImageSettings,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mask: Vec<String>,
    /// Regexes whose matches are deleted, in order and before `mask`: text that only one side adds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub strip: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<DifferenceKind>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exact: Vec<String>,
    /// The regex that recognises each cause of an error, by name. The first that matches wins.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub errors: IndexMap<String, String>,
    /// The id of the earlier of two versions. Differences then have a direction, and additions pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<String>,
}

/// How far two images may be apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ImageSettings {
    /// In each channel of a pixel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<u8>,
    /// How many pixels may be further apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pixels: Option<usize>,
}

impl ImageSettings {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl CompareSettings {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Adds those of `other`'s `ignore` paths and `mask` patterns that are new.
    pub fn add_new(&mut self, other: &Self) {
        for (own, more) in [
            (&mut self.ignore, &other.ignore),
            (&mut self.mask, &other.mask),
        ] {
            for item in more {
                if !own.contains(item) {
                    own.push(item.clone());
                }
            }
        }
    }

    /// Adds a narrower level's settings: lists grow, and its tolerance and causes come first.
    pub fn merged(&self, inner: &Self) -> Self {
        let mut errors = inner.errors.clone();
        for (name, pattern) in &self.errors {
            errors
                .entry(name.clone())
                .or_insert_with(|| pattern.clone());
        }
        Self {
            ignore: [&*self.ignore, &inner.ignore].concat(),
            ignore_files: [&*self.ignore_files, &inner.ignore_files].concat(),
            unordered: [&*self.unordered, &inner.unordered].concat(),
            tolerance: inner.tolerance.or(self.tolerance),
            images: ImageSettings {
                tolerance: inner.images.tolerance.or(self.images.tolerance),
                pixels: inner.images.pixels.or(self.images.pixels),
            },
            mask: [&*self.mask, &inner.mask].concat(),
            strip: [&*self.strip, &inner.strip].concat(),
            allow: [&*self.allow, &inner.allow].concat(),
            exact: [&*self.exact, &inner.exact].concat(),
            errors,
            old: self.old.clone(),
        }
    }
}

/// An `accept` entry: a known difference or finding, and why it is tolerated.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Accept {
    /// A pattern over case ids, in which `*` stands for any text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// A pattern over tool names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// With a rule, the entry excuses findings; without, differences.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Only a probe of `validate` breaks the rule, so no run of specs makes the entry stale.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub probe: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<DifferenceKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "Json::present"
    )]
    pub value: Option<Json>,
    /// What the servers that are not set aside must have there.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "Json::present"
    )]
    pub others: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matches: Option<String>,
    /// The only revisions under which it applies; empty for all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub revisions: Vec<Revision>,
    /// With the id of a cause, the entry excuses that cause while it has this `digest` and no further `tools`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    /// It is for one change, and lapses once it stands in the base revision.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub change: bool,
    /// Empty only in a suggestion or with `rule` or `cause`, where it stands for every server.
    pub implementations: Vec<String>,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
}

impl Accept {
    /// Whether both say the same, wherever they stand.
    pub fn is_like(&self, other: &Self) -> bool {
        Self {
            position: other.position.clone(),
            ..self.clone()
        } == *other
    }

    /// Whether `revisions` lets the entry apply to a server that ran under `revision`.
    pub fn applies_under(&self, revision: Option<Revision>) -> bool {
        self.revisions.is_empty() || revision.is_some_and(|own| self.revisions.contains(&own))
    }

    /// Whether `case` and `tool` let the entry apply to that case id and tool name.
    pub fn covers(&self, case: Option<&str>, tool: Option<&str>) -> bool {
        [(&self.case, case), (&self.tool, tool)]
            .into_iter()
            .all(|(pattern, text)| {
                pattern
                    .as_ref()
                    .is_none_or(|pattern| text.is_some_and(|text| wildcard(pattern, text)))
            })
    }
}

/// Only `*` is special, since case names are prose that may hold `?`, `[` or `{`.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(mut rest) = text.strip_prefix(parts.next().unwrap_or_default()) else {
        return false;
    };
    let Some(last) = parts.next_back() else {
        return rest.is_empty();
    };
    for part in parts {
        match rest.split_once(part) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    rest.ends_with(last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        for pattern in ["read/a [b]?", "*", "read/*", "*[b]?", "r*d*a*", "**"] {
            assert!(wildcard(pattern, "read/a [b]?"), "{pattern}");
        }
        for pattern in ["read", "", "*x*", "read/a [b]?*?", "ead*"] {
            assert!(!wildcard(pattern, "read/a [b]?"), "{pattern}");
        }
    }
}
