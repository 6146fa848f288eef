//! Runs cases on one server.

mod action;
mod attempt;
mod running;
mod scenario;
mod server_set;
mod slot;
mod step;
mod timing;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use mcp_parity_model::{CaseOutline, CaseResult, Failure, Observation, Status, WireMessage};
use mcp_parity_spec::Spec;

pub use running::{ManualCaller, RunningServer, Stop};
pub use server_set::ServerSet;
pub use timing::{BenchCase, RepeatFailure, TimedServer};
pub(crate) use worker::ServerWorker;

/// A spec with only its selected cases.
pub(crate) struct SelectedSpec {
    pub(crate) spec: Spec,
    /// The others, with their positions among all.
    pub(crate) left_out: Vec<(usize, CaseOutline)>,
    /// The number of its first case in the whole run.
    pub(crate) first: usize,
}

/// A worker is through with a case of a batch.
pub(crate) struct Finished {
    pub(crate) batch: Arc<SelectedSpec>,
    pub(crate) index: usize,
    pub(crate) worker: usize,
    pub(crate) run: CaseRun,
}

/// One case on one server, with private paths masked and secrets still in.
pub(crate) struct CaseRun {
    pub(crate) status: Status,
    /// Why it did not run.
    pub(crate) reason: Option<String>,
    pub(crate) started: DateTime<Utc>,
    pub(crate) duration: Duration,
    /// How long the server took over the steps, if they were timed.
    pub(crate) server_time: Duration,
    pub(crate) observations: Vec<Observation>,
    pub(crate) failures: Vec<Failure>,
    pub(crate) wire: Vec<WireMessage>,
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
            server_time: Duration::ZERO,
            observations: Vec::new(),
            failures: Vec::new(),
            wire: Vec::new(),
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

    fn unable(failures: Vec<Failure>) -> Self {
        let mut run = Self::new();
        run.fail_to_run(failures);
        run
    }

    fn halted() -> Self {
        Self {
            cut_short: true,
            ..Self::not_run(Status::Skipped, "the run was stopped")
        }
    }

    /// Makes its status, and the evidence for that, the result's.
    pub(crate) fn give_outcome_to(self, result: &mut CaseResult) {
        (result.status, result.success) = (self.status, self.status == Status::Passed);
        let first_failure = self.failures.first().map(|failure| failure.message.clone());
        result.error = first_failure.or(self.reason);
        (result.failures, result.wire) = (self.failures, self.wire);
        result.stderr = Some(self.stderr).filter(|text| !text.is_empty());
    }

    /// The case could not run as written.
    fn fail_to_run(&mut self, failures: impl IntoIterator<Item = Failure>) {
        for failure in failures {
            self.status = Status::Error;
            self.failures.push(failure);
        }
    }
}
