//! Whether a server is fit to release, and why not.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Changes, Inventory};

/// Worse ones compare greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decision {
    Ready,
    Review,
    Unknown,
    AuthorizationRequired,
    Blocked,
}

impl Decision {
    pub const ALL: &[Self] = &[
        Self::Ready,
        Self::Review,
        Self::Unknown,
        Self::AuthorizationRequired,
        Self::Blocked,
    ];

    /// Completes "the server …".
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Ready => "is fit to release",
            Self::Review => "needs a look before it is released",
            Self::Unknown => "could not be checked in full",
            Self::AuthorizationRequired => "could not be checked without credentials",
            Self::Blocked => "is not fit to release",
        }
    }
}

/// How much a reason weighs. Graver ones compare greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Something could not be checked.
    Unknown,
    Medium,
    High,
    /// The server cannot be used at all.
    Critical,
}

impl Severity {
    pub const ALL: &[Self] = &[Self::Unknown, Self::Medium, Self::High, Self::Critical];
}

/// The part of the gate that gives a reason. Among equally grave reasons, this is their order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Concern {
    Connection,
    Baseline,
    Specs,
    Protocol,
    Hosts,
    Surface,
    Latency,
}

/// One thing that keeps a server from being `ready`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// The rule of its findings, or a name of that form.
    pub id: String,
    pub concern: Concern,
    pub severity: Severity,
    /// The decision that it alone leads to.
    pub decision: Decision,
    pub title: String,
    /// A line for each place where it shows.
    pub details: Vec<String>,
    pub fix: String,
    /// The address of the specification's section, or of a host rule's source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
}

impl Reason {
    /// Its decision follows from its severity.
    pub fn new(
        concern: Concern,
        id: &str,
        severity: Severity,
        title: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            id: id.to_owned(),
            concern,
            severity,
            decision: match severity {
                Severity::Unknown => Decision::Unknown,
                Severity::Medium => Decision::Review,
                Severity::High | Severity::Critical => Decision::Blocked,
            },
            title: title.into(),
            details: Vec::new(),
            fix: fix.into(),
            reference: None,
        }
    }

    pub fn with_details(self, details: impl IntoIterator<Item = String>) -> Self {
        let details = details.into_iter().collect();
        Self { details, ..self }
    }
}

/// What a host does with a tool or a server. Worse ones compare greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reception {
    /// No known rule of the host is broken.
    Fits,
    /// The host renames, cuts or rewrites something.
    Altered,
    /// The host has no transport or authorization in common with the server.
    Unreachable,
    Refused,
}

/// A host rule that a tool or a server breaks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Objection {
    pub rule: String,
    pub reception: Reception,
}

impl Objection {
    pub fn new(rule: &str, reception: Reception) -> Self {
        let rule = rule.to_owned();
        Self { rule, reception }
    }

    pub fn worst<'a>(objections: impl IntoIterator<Item = &'a Self>) -> Reception {
        let receptions = objections.into_iter().map(|objection| objection.reception);
        receptions.max().unwrap_or(Reception::Fits)
    }
}

/// One column of the tool-by-host table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HostFit {
    pub host: String,
    pub name: String,
    /// Whether `--clients` names it.
    pub required: bool,
    /// What it holds against the server as a whole.
    pub server: Vec<Objection>,
    /// What it holds against each tool that does not fit.
    pub tools: BTreeMap<String, Vec<Objection>>,
}

impl HostFit {
    pub fn new(host: &str, name: &str, required: bool) -> Self {
        Self {
            host: host.to_owned(),
            name: name.to_owned(),
            required,
            server: Vec::new(),
            tools: BTreeMap::new(),
        }
    }

    pub fn reception(&self) -> Reception {
        Objection::worst(self.tools.values().flatten().chain(&self.server))
    }
}

/// What the gate makes of one server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Assessment {
    pub implementation: String,
    /// The worst that its reasons lead to.
    pub decision: Decision,
    /// Gravest first.
    pub reasons: Vec<Reason>,
    /// An estimate of the tokens that its tools and instructions take of a model's context.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context_tokens: Option<usize>,
    pub hosts: Vec<HostFit>,
    /// Absent if the server could not be opened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inventory: Option<Inventory>,
    /// What changed since the baseline, if one was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Changes>,
}

impl Assessment {
    /// One that is not decided yet.
    pub fn new(implementation: &str, inventory: Option<Inventory>) -> Self {
        Self {
            implementation: implementation.to_owned(),
            decision: Decision::Unknown,
            reasons: Vec::new(),
            context_tokens: None,
            hosts: Vec::new(),
            inventory,
            baseline: None,
        }
    }
}

macro_rules! shown_as_stored {
    ($($type:ty),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

shown_as_stored!(Decision, Severity, Concern, Reception);
