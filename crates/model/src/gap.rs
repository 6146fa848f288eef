//! What a run was asked to check, and did not.

use serde::{Deserialize, Serialize};

use crate::{Accept, Report, wildcard};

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
    /// Only what a tool sent to its API was compared, since the replies were made up.
    RequestsOnly,
    /// A server kept answering 429.
    RateLimited,
    /// A list was not read to its end.
    ListCutShort,
    /// A message was beyond one of the limits.
    MessageUnread,
    /// A program in a case's `requires` is not installed.
    MissingProgram,
    /// A case's `onlyFor` names no known server.
    UnknownImplementation,
    /// A case needs a newer revision than the servers share.
    OlderRevision,
    /// No report was given for an implementation of the config.
    MissingImplementation,
    /// The timings were too noisy to hold against `--max-slowdown`.
    UndecidedSlowdown,
    /// One that a later release has stored.
    #[serde(other)]
    Unknown,
}

impl GapKind {
    /// What an `accept` entry's `rule` calls each kind.
    pub const RULES: [(Self, &str); 11] = [
        (Self::NotCalled, "gap/not-called"),
        (Self::Inconclusive, "gap/inconclusive"),
        (Self::RequestsOnly, "gap/requests-only"),
        (Self::RateLimited, "gap/rate-limited"),
        (Self::ListCutShort, "gap/list-cut-short"),
        (Self::MessageUnread, "gap/message-unread"),
        (Self::MissingProgram, "gap/missing-program"),
        (Self::UnknownImplementation, "gap/unknown-implementation"),
        (Self::OlderRevision, "gap/older-revision"),
        (Self::MissingImplementation, "gap/missing-implementation"),
        (Self::UndecidedSlowdown, "gap/undecided-slowdown"),
    ];

    fn rule(self) -> &'static str {
        let found = Self::RULES.iter().find(|(kind, _)| *kind == self);
        found.map_or("gap/unknown", |(_, rule)| rule)
    }
}

impl Gap {
    pub fn new(kind: GapKind, subject: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            kind,
            subject: subject.into(),
            reason: reason.into(),
            waiver: format!("`{{ rule: {}, reason: … }}` under `accept:`", kind.rule()),
        }
    }

    /// Names a flag that waives it, as well as the entry.
    pub fn or_flag(self, flag: &str) -> Self {
        let waiver = format!("{flag}, or {}", self.waiver);
        Self { waiver, ..self }
    }

    /// A pattern that only happens to match, such as `*`, waives nothing.
    fn is_waived_by(&self, entry: &Accept) -> bool {
        let names_kind =
            |rule: &String| rule.starts_with("gap/") && wildcard(rule, self.kind.rule());
        entry.rule.as_ref().is_some_and(names_kind)
            && entry.covers(Some(&self.subject), Some(&self.subject))
            && (entry.implementations.is_empty() || entry.implementations.contains(&self.subject))
    }
}

impl Report {
    /// Turns each gap that an `accept` entry waives into a notice.
    pub(crate) fn waive_gaps(&mut self) {
        let entries = || self.runs.iter().flat_map(|run| &run.accept);
        self.gaps.retain(|gap| {
            let entry = entries().find(|entry| gap.is_waived_by(entry));
            let told = |entry: &Accept| {
                format!(
                    "{} was not checked, as accepted: {}",
                    gap.subject, entry.reason
                )
            };
            self.notices.extend(entry.map(told));
            entry.is_none()
        });
    }
}
