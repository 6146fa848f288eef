use mcp_parity_model::{CaseResult, Failure, Outcome, Status};
use mcp_parity_spec::{Case, Spec};

use super::RepeatFailure;
use super::stopwatch::waits_for_server;
use crate::cases::CaseRun;
use crate::cases::worker::{is_isolated, needs_solitude};
use crate::server::milliseconds;
use crate::{Server, Session};

/// A case that has passed on a server, and that each repeat is held to.
pub struct BenchCase<'a> {
    pub(super) spec: &'a Spec,
    pub(super) case: &'a Case,
    passed: CaseResult,
    outcomes: Vec<Outcome>,
    is_isolated: bool,
}

impl<'a> BenchCase<'a> {
    /// The error says why the case cannot be timed on this server.
    pub fn new(
        server: &Server,
        spec: &'a Spec,
        case: &'a Case,
        result: &CaseResult,
    ) -> Result<Self, String> {
        match result.status {
            Status::Passed => {}
            Status::Skipped => return Err("it was skipped".to_owned()),
            _ => return Err("it did not pass".to_owned()),
        }
        if !case.steps.iter().any(waits_for_server) {
            return Err("none of its steps waits for the server".to_owned());
        }
        let seen = result.observations.load();
        let seen = seen.map_err(|cause| format!("its answers could not be read: {cause}"))?;
        let outcomes = Vec::from_iter(seen.iter().map(|seen| seen.outcome));
        let is_no_answer = |end: &&Outcome| **end != Outcome::Success && !end.is_refusal();
        if let Some(outcome) = outcomes.iter().find(is_no_answer) {
            return Err(format!("a step got no answer ({outcome})"));
        }
        Ok(Self {
            spec,
            case,
            passed: result.clone(),
            outcomes,
            is_isolated: is_isolated(server, case),
        })
    }

    /// Whether each repeat has a process of its own.
    pub fn is_isolated(&self) -> bool {
        self.is_isolated
    }

    pub fn may_overlap(&self) -> bool {
        !self.is_isolated && !needs_solitude(self.case)
    }

    /// Even a step that accepts any outcome must keep to one, or an error would pass for speed.
    pub(super) fn check(&self, mut run: CaseRun) -> Result<(), RepeatFailure> {
        if run.status == Status::Passed {
            let now = run.observations.iter().map(|seen| seen.outcome);
            let mut pairs = self.outcomes.iter().zip(now).enumerate();
            let Some((index, (before, now))) = pairs.find(|(_, (before, now))| *before != now)
            else {
                return Ok(());
            };
            let message = format!("the outcome was `{before}` at first, and is now `{now}`");
            let position = self.case.steps.get(index).map(|step| &step.position);
            let mut failure =
                Failure::new("success", message).at(position.and_then(Option::as_ref));
            failure.step = Some(index);
            run.status = Status::Failed;
            run.failures.push(failure);
        }
        Err(self.failure_of(run))
    }

    pub(super) fn failure_of(&self, mut run: CaseRun) -> RepeatFailure {
        if run.cut_short {
            return RepeatFailure::Interrupted;
        }
        let mut result = self.passed.clone();
        (result.started, result.duration) = (run.started, milliseconds(run.duration));
        result.observations = std::mem::take(&mut run.observations).into();
        result.repeats.clear();
        run.give_outcome_to(&mut result);
        RepeatFailure::Failed(Box::new(result))
    }
}

impl Session {
    /// Puts the result of a [`RepeatFailure`] in place of the one that had passed.
    pub fn replace_result(&mut self, failed: CaseResult) {
        let has_passed = |result: &CaseResult| {
            result.success
                && result.case_id == failed.case_id
                && result.implementation == failed.implementation
        };
        let found = self
            .cases()
            .find_map(|case| Some((case.results.iter().position(has_passed)?, case.clone())));
        if let Some((index, mut case)) = found {
            case.results[index] = failed;
            self.record(case);
        }
    }
}
