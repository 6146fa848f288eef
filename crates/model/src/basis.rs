//! What a run of specs records so that it can be merged with others.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{CompareSettings, Revision};

/// One of several parts of a suite, written `2/3`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub struct Shard {
    /// From 1.
    pub index: u16,
    pub count: u16,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('/');
        match parts.and_then(|(index, count)| index.parse().ok().zip(count.parse().ok())) {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("expected I/N with I from 1 to N, as in 2/3".to_owned()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// What a verdict on the whole run rests on, besides the results.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MergeInputs {
    /// The config's enabled implementations, whether they ran or not.
    pub configured: Vec<String>,
    /// Whether no spec of the config was left out.
    pub all_specs: bool,
    /// What `--protocol` named, if it was one revision.
    pub revision: Option<Revision>,
    /// Whether it was `all`.
    pub all_revisions: bool,
    /// A command that runs the same servers again.
    pub rerun: Vec<String>,
    /// Every spec that was loaded, those of other shards too.
    pub specs: Vec<SpecOutline>,
    /// The positions, in the run's `accept`, of the entries that excused something.
    pub used_accepts: Vec<usize>,
    /// A server could not be started again.
    pub lost: bool,
    /// A case was refused for want of credentials.
    pub unauthorized: bool,
    /// Something could not be compared, and a notice says what.
    pub unjudged: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpecOutline {
    /// How many of the run's `accept` entries are its own. They follow the config's, in order.
    pub accepts: usize,
    pub cases: Vec<CaseOutline>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CaseOutline {
    pub id: String,
    /// Its spec's tool.
    pub tool: String,
    /// A filter left it out of every shard.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub filtered: bool,
    /// The listed tools that its steps call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only_for: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skip_for: Vec<String>,
}

impl CaseOutline {
    /// Whether `onlyFor` and `skipFor` let it run on an implementation.
    pub fn applies_to(&self, implementation: &str) -> bool {
        let names = |ids: &[String]| ids.iter().any(|id| id == implementation);
        self.only_for.as_deref().is_none_or(names) && !names(&self.skip_for)
    }
}

/// A tool, with those settings of a step that bear on comparing its definition.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    pub tool: String,
    #[serde(default, skip_serializing_if = "CompareSettings::is_empty")]
    pub compare: CompareSettings,
}

impl ToolCall {
    pub fn new(tool: &str, step: &CompareSettings) -> Self {
        Self {
            tool: tool.to_owned(),
            compare: CompareSettings {
                ignore: step.ignore.clone(),
                allow: step.allow.clone(),
                ..CompareSettings::default()
            },
        }
    }
}
