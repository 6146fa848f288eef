use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Accept, ChangeKind, CompareSettings, Json, Picture, Position, Revision};

/// Whether the implementations agree on a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    Agree,
    Cosmetic,
    Accepted,
    Diverge,
    Unstable,
    /// Fewer than two implementations ran it.
    NotCompared,
    Inconclusive,
}

impl Verdict {
    pub fn fails(self) -> bool {
        matches!(self, Self::Diverge | Self::Unstable)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DifferenceKind {
    Outcome,
    Channel,
    Value,
    Type,
    Missing,
    Order,
    Files,
    Request,
    Schema,
    Wording,
    Format,
    Wrapper,
    Volatile,
}

impl DifferenceKind {
    pub const ALL: &[Self] = &[
        Self::Outcome,
        Self::Channel,
        Self::Value,
        Self::Type,
        Self::Missing,
        Self::Order,
        Self::Files,
        Self::Request,
        Self::Schema,
        Self::Wording,
        Self::Format,
        Self::Wrapper,
        Self::Volatile,
    ];

    pub fn is_cosmetic(self) -> bool {
        matches!(
            self,
            Self::Wording | Self::Format | Self::Wrapper | Self::Volatile
        )
    }
}

impl fmt::Display for DifferenceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for DifferenceKind {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(text))
    }
}

/// One place where implementations differ.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Difference {
    pub kind: DifferenceKind,
    /// A JSONPath that `compare` and `accept` take.
    pub path: String,
    /// True of the cosmetic kinds, and of those that `compare.allow` names.
    pub cosmetic: bool,
    /// What each implementation has there. One that is in `groups` but not here has nothing.
    pub values: BTreeMap<String, Json>,
    /// The implementations compared at this place, grouped by what they have there.
    pub groups: Vec<Vec<String>>,
    /// The step of the case, from 0. Absent in the surface.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_name: Option<String>,
    /// What `tool_name` names, in the surface. Older reports lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<ListedKind>,
    /// Set in the surface only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
    /// The difference in a sentence, where the values alone do not tell it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The images there, each under the first of the implementations that have it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub images: BTreeMap<String, Picture>,
    /// The reasons of the `accept` entries that excuse it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    /// The id of the cause that it belongs to, if it fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Set between an old and a new version. An addition counts as cosmetic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<ChangeKind>,
    /// The narrowest entries that would excuse it, with an empty reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suggested_accept: Vec<Accept>,
}

impl Difference {
    pub fn new(kind: DifferenceKind, path: impl Into<String>) -> Self {
        Self {
            kind,
            path: path.into(),
            cosmetic: kind.is_cosmetic(),
            values: BTreeMap::new(),
            groups: Vec::new(),
            step: None,
            tool_name: None,
            about: None,
            revision: None,
            message: None,
            images: BTreeMap::new(),
            accepted: None,
            cause: None,
            change: None,
            suggested_accept: Vec::new(),
        }
    }

    /// Real, and not accepted.
    pub fn fails(&self) -> bool {
        !self.cosmetic && self.accepted.is_none()
    }
}

/// A step as a report needs it, to point at it and to compare it again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepSummary {
    /// Its `name`, or else what it does: "call read_file".
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    /// What its spec, case and step add to the run's `compare`.
    #[serde(default, skip_serializing_if = "CompareSettings::is_empty")]
    pub compare: CompareSettings,
}

/// What a server lists, and so what a difference in the surface can be about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ListedKind {
    Tool,
    Resource,
    Template,
    Prompt,
    Capabilities,
}

impl ListedKind {
    /// The first word of a title, as in "prompt review" or "server capabilities".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Resource => "resource",
            Self::Template => "template",
            Self::Prompt => "prompt",
            Self::Capabilities => "server",
        }
    }

    /// Reads the `tool` of an `accept` entry, which is a pattern, or a title in an older report.
    pub fn of_title(title: &str) -> Self {
        let others = [
            Self::Resource,
            Self::Template,
            Self::Prompt,
            Self::Capabilities,
        ];
        let first_word = title.split_once(' ').map(|(word, _)| word);
        let fits = |kind: &Self| first_word.is_some_and(|word| crate::wildcard(word, kind.noun()));
        others.into_iter().find(fits).unwrap_or(Self::Tool)
    }
}

/// Where a case comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// A user wrote it.
    #[default]
    Spec,
    /// `parity diff` made it up.
    Generated,
    /// A person made the call in the inspector.
    Manual,
}

impl Origin {
    fn is_spec(&self) -> bool {
        *self == Self::Spec
    }
}

/// One case under one revision, across the implementations. Every selected case has one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Comparison {
    /// Absent if the servers share none, or none got as far as agreeing on one.
    pub revision: Option<Revision>,
    pub category: String,
    pub tool_name: String,
    pub test_case: String,
    pub case_id: String,
    #[serde(default, skip_serializing_if = "Origin::is_spec")]
    pub origin: Origin,
    pub verdict: Verdict,
    /// Implementations with no real difference between them, accepted or not; largest first.
    pub groups: Vec<Vec<String>>,
    pub differences: Vec<Difference>,
    /// In the order of each result's observations.
    pub steps: Vec<StepSummary>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    /// What a generated case stands for, or why it is inconclusive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// A command that runs the case again; set where something went wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
    /// The `ignore` paths and `mask` patterns that would make its further passes unnecessary.
    #[serde(default, skip_serializing_if = "CompareSettings::is_empty")]
    pub suggested_compare: CompareSettings,
}

impl Comparison {
    pub fn new(category: &str, tool_name: &str, test_case: &str) -> Self {
        Self {
            revision: None,
            category: category.to_owned(),
            tool_name: tool_name.to_owned(),
            test_case: test_case.to_owned(),
            case_id: format!("{tool_name}/{test_case}"),
            origin: Origin::Spec,
            verdict: Verdict::NotCompared,
            groups: Vec::new(),
            differences: Vec::new(),
            steps: Vec::new(),
            position: None,
            note: None,
            rerun: None,
            suggested_compare: CompareSettings::default(),
        }
    }
}
