//! Runs cases on one server.

mod action;
mod attempt;
mod lane;
mod live;
mod panel;
mod scenario;
mod stage;
mod step;
mod timing;

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use mcp_parity_model::{
    CaseOutline, CaseResult, Comparison, Failure, Observation, Status, WireMessage,
};
use mcp_parity_spec::Spec;
use serde::{Deserialize, Serialize};

use crate::server::milliseconds;
pub(crate) use lane::Lane;
pub use panel::Panel;
pub use timing::{Setback, Subject, Turn};

/// A spec with only its selected cases.
pub(crate) struct Batch {
    pub(crate) spec: Spec,
    /// The others, with their positions among all.
    pub(crate) left_out: Vec<(usize, CaseOutline)>,
    /// The number of its first case in the whole run.
    pub(crate) first: usize,
}

/// A lane is through with a case of a batch.
pub(crate) struct Finished {
    pub(crate) batch: Arc<Batch>,
    pub(crate) index: usize,
    pub(crate) lane: usize,
    pub(crate) run: CaseRun,
}

/// One case on one server, with private paths masked and secrets still in.
#[derive(Serialize, Deserialize)]
pub(crate) struct CaseRun {
    pub(crate) status: Status,
    /// Why it did not run.
    pub(crate) reason: Option<String>,
    pub(crate) started: DateTime<Utc>,
    pub(crate) duration: Duration,
    pub(crate) observations: Vec<Observation>,
    pub(crate) failures: Vec<Failure>,
    pub(crate) wire: Vec<WireMessage>,
    /// The size of its messages before they were cut short.
    pub(crate) wire_bytes: usize,
    pub(crate) stderr: String,
    /// The run was halted before the case was over.
    pub(crate) cut_short: bool,
    /// The process crashed or hung during the case.
    pub(crate) spoiled: bool,
}

impl CaseRun {
    fn new() -> Self {
        Self {
            status: Status::Passed,
            reason: None,
            started: Utc::now(),
            duration: Duration::ZERO,
            observations: Vec::new(),
            failures: Vec::new(),
            wire: Vec::new(),
            wire_bytes: 0,
            stderr: String::new(),
            cut_short: false,
            spoiled: false,
        }
    }

    pub(crate) fn not_run(status: Status, reason: impl Into<String>) -> Self {
        Self {
            status,
            reason: Some(reason.into()),
            ..Self::new()
        }
    }

    fn halted() -> Self {
        Self {
            cut_short: true,
            ..Self::not_run(Status::Skipped, "the run was stopped")
        }
    }

    pub(crate) fn into_result(
        self,
        run: &str,
        implementation: &str,
        case: &Comparison,
    ) -> CaseResult {
        let mut result = CaseResult::new(run, implementation, case, self.status);
        (result.started, result.duration) = (self.started, milliseconds(self.duration));
        let first_failure = self.failures.first().map(|failure| failure.message.clone());
        result.error = first_failure.or(self.reason);
        result.observations = self.observations.into();
        (result.failures, result.wire) = (self.failures, self.wire);
        result.stderr = Some(self.stderr).filter(|text| !text.is_empty());
        result
    }

    /// The case could not run as written.
    fn fail_to_run(&mut self, failures: impl IntoIterator<Item = Failure>) {
        for failure in failures {
            self.status = Status::Error;
            self.failures.push(failure);
        }
    }
}
