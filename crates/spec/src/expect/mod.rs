//! Expectations: whether one answer is right.

mod binary;
mod capture;
mod check;
mod fails_when;
mod files;
mod matcher;
mod notifications;
mod pattern;
mod schema;
mod select;
mod subset;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{
    Failure, FileState, Json, Location, Observation, Outcome, Position, excerpt,
};

use crate::{Scope, Snapshot};

pub(crate) use binary::{BinaryCheck, ImageCheck};
pub use capture::Capture;
pub(crate) use check::{ANSWER_NAMES, Check, CustomCheck};
pub use fails_when::FailsWhen;
pub(crate) use files::{FileCheck, FileFacet};
pub(crate) use matcher::{Condition, Matcher, Operand, TYPE_NAMES, Test};
pub(crate) use notifications::Notification;
pub(crate) use pattern::{Pattern, check_regex};
pub(crate) use schema::ExpectedSchema;
pub(crate) use select::parse_path;
pub(crate) use subset::Subset;
pub use subset::is_subset;

type FileAt<'a> = &'a dyn Fn(&str) -> Result<Option<(FileState, Vec<u8>)>, String>;

/// What a step brought about, as expectations see it.
#[derive(Clone, Copy)]
pub struct StepOutput<'a> {
    observation: &'a Observation,
    duration: Duration,
    file_at: FileAt<'a>,
}

impl<'a> StepOutput<'a> {
    /// `file_at` gives what is at a path from the case's `dir`, and the bytes of a file there.
    pub fn new(observation: &'a Observation, duration: Duration, file_at: FileAt<'a>) -> Self {
        Self {
            observation,
            duration,
            file_at,
        }
    }
}

impl fmt::Debug for StepOutput<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answer")
            .field("observation", self.observation)
            .field("duration", &self.duration)
            .finish_non_exhaustive()
    }
}

/// The outcomes that a step may have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum WantedOutcome {
    #[default]
    Success,
    Refusal,
    Any,
}

/// What a step should bring about. The default asks only for success.
#[derive(Debug, Clone, Default)]
pub struct Expect {
    wanted: WantedOutcome,
    /// The line that says so, if one does.
    position: Option<Position>,
    checks: Arc<[Check]>,
}

impl Expect {
    pub(crate) fn new(
        wanted: WantedOutcome,
        position: Option<Position>,
        checks: Vec<Check>,
    ) -> Self {
        Self {
            wanted,
            position,
            checks: checks.into(),
        }
    }

    /// Accepts every outcome, so that the step is only compared.
    pub fn any() -> Self {
        Self::new(WantedOutcome::Any, None, Vec::new())
    }

    /// The same checks, of a refusal.
    pub fn refused(self) -> Self {
        let wanted = WantedOutcome::Refusal;
        Self { wanted, ..self }
    }

    /// Adds a check written in Rust. Its error is the failure's message.
    pub fn with_check(
        self,
        check: impl Fn(&Observation) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        let custom = Check::Custom(CustomCheck(Arc::new(check)));
        let checks = self.checks.iter().cloned().chain([custom]).collect();
        Self { checks, ..self }
    }

    #[cfg(test)]
    pub(crate) fn expects_failure(&self) -> bool {
        self.wanted == WantedOutcome::Refusal
    }

    pub fn accepts_any_outcome(&self) -> bool {
        self.wanted == WantedOutcome::Any
    }

    pub fn expects_notifications(&self) -> bool {
        let mut checks = self.checks.iter();
        checks.any(|check| matches!(check, Check::Notifications(_)))
    }

    pub(crate) fn looks_at_requests(&self) -> bool {
        let requests = Location::root().key("requests");
        self.checks.iter().any(|check| match check {
            Check::At(place, _) => *place == requests,
            Check::Subset(subset) => subset.at == requests,
            Check::Snapshot(snapshot) => snapshot.requests,
            _ => false,
        })
    }

    /// The runner checks it, once every implementation has answered.
    pub(crate) fn snapshot(&self) -> Option<&Snapshot> {
        self.checks.iter().find_map(|check| match check {
            Check::Snapshot(snapshot) => Some(snapshot),
            _ => None,
        })
    }

    /// Every expectation that is not met; if the outcome is wrong, only that.
    pub fn check(&self, answer: &StepOutput<'_>, scope: &Scope) -> Vec<Failure> {
        match self.wrong_outcome(answer.observation) {
            Some(failure) => vec![failure],
            None => check::all(&self.checks, answer, scope),
        }
    }

    fn wrong_outcome(&self, observation: &Observation) -> Option<Failure> {
        let outcome = observation.outcome;
        let wanted = match self.wanted {
            WantedOutcome::Success if outcome != Outcome::Success => "success",
            WantedOutcome::Refusal if !outcome.is_refusal() => "an error",
            _ => return None,
        };
        let code = observation.error.as_ref().and_then(|e| e.get("code"));
        let got = match (outcome, code) {
            (Outcome::RpcError, Some(code)) => format!("{outcome} {}", brief(code)),
            (Outcome::Success | Outcome::NoReply, _) => outcome.to_string(),
            _ => format!("a {outcome}"),
        };
        let said = observation.error_text().or_else(|| observation.text());
        let said = said.map(|text| excerpt(&Json::from(text).to_string(), 300));
        let cause = observation.detail.clone().or(said);
        let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
        let mut failure = Failure::new("success", format!("expected {wanted}, got {got}{cause}"));
        failure.path = Some("$".to_owned());
        failure.expected = Some(wanted.trim_start_matches("an ").into());
        failure.actual = Some(outcome.to_string().into());
        Some(failure.at(self.position.as_ref()))
    }
}

/// A value for a message: as JSON, so that `"5"` is not `5`, and short.
fn brief(value: &Json) -> String {
    excerpt(&value.to_string(), 120)
}

/// The failure of `check`, which wanted the value at `path` to do something: "to be 5".
fn unmet(
    check: &str,
    path: &str,
    wanted: &str,
    expected: Option<Json>,
    actual: Option<&Json>,
) -> Failure {
    let got = actual.map_or_else(|| "nothing".to_owned(), brief);
    let mut failure = Failure::new(check, format!("expected {path} {wanted}, got {got}"));
    failure.path = Some(path.to_owned());
    failure.expected = expected;
    failure.actual = actual.cloned();
    failure
}

/// The failure of a check that could not be made.
fn unchecked(check: &str, cause: impl fmt::Display) -> Failure {
    Failure::new(check, format!("cannot check `{check}`: {cause}"))
}
