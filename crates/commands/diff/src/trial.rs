//! Tries calls on the servers, as the steps of one case.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use mcp_parity_model::{ApiRequest, CompareSettings, Json, Observation, Outcome};
use mcp_parity_runner::{JudgedCase, ServerSet, Session};
use mcp_parity_spec::Case;

use crate::call::{Call, Delivery, Effect};
use crate::sequence::Sequence;
use crate::target::Target;

/// The run cannot go on: a server could not be started again. The report says why.
#[derive(Debug)]
pub(crate) struct Lost;

/// Some calls, and what came of them. The last is the one that matters.
#[derive(Debug, Clone)]
pub(crate) struct Trial {
    pub(crate) calls: Vec<Call>,
    pub(crate) case: Rc<Case>,
    pub(crate) judged: JudgedCase,
    /// Each server's observations.
    seen: Vec<Arc<[Observation]>>,
}

impl Trial {
    /// Makes one pass. There is at least one call.
    pub(crate) async fn run(
        session: &Session,
        servers: &ServerSet,
        sequence: Sequence<'_>,
        compare: &CompareSettings,
    ) -> Result<Self, Lost> {
        let (spec, case) = sequence.case(session, compare, false);
        let judged = session
            .run_once(servers, &spec, &case, None)
            .await
            .map_err(|_| Lost)?;
        let seen = judged
            .results
            .iter()
            .map(|result| result.observations.load());
        let seen = seen.collect::<Result<_, _>>().map_err(|_| Lost)?;
        let trial = Self {
            calls: sequence.calls[sequence.first..].to_vec(),
            case: Rc::new(case),
            judged,
            seen,
        };
        if !trial.is_whole() && servers.is_lost() {
            return Err(Lost);
        }
        Ok(trial)
    }

    /// Makes further passes on spare processes, to set volatile values aside.
    pub(crate) async fn repeat(
        &mut self,
        session: &Session,
        servers: &ServerSet,
    ) -> Result<(), Lost> {
        session
            .repeat_case(servers, &self.case, &mut self.judged)
            .await
            .map_err(|_| Lost)
    }

    /// Whether a text that really differs also changed between the passes, as one with an id in it
    /// does. No mask is suggested for such a text.
    pub(crate) fn differs_in_volatile_text(&self) -> bool {
        let differences = self.judged.comparison.differences.iter();
        let real = Vec::from_iter(differences.filter(|one| !one.cosmetic));
        let views =
            |seen: &[Observation]| Json::Array(seen.iter().map(Observation::view).collect());
        let mut sides = self.judged.results.iter().zip(&self.seen);
        sides.any(|(result, first)| {
            let values = real
                .iter()
                .filter_map(|one| one.values.get(&result.implementation));
            let texts = Vec::from_iter(values.flat_map(Json::strings));
            let (first, passes) = (views(first), result.repeats.iter());
            let passes = passes.filter_map(|pass| Some(views(&pass.observations.load().ok()?)));
            passes.filter(|again| *again != first).any(|again| {
                let again = HashSet::<_>::from_iter(again.strings());
                texts.iter().any(|text| !again.contains(text))
            })
        })
    }

    /// Whether every server took every step. One stops where it has no id to pass on.
    pub(crate) fn is_whole(&self) -> bool {
        self.judged.results.iter().all(|result| result.success)
    }

    pub(crate) fn last(&self) -> &Call {
        &self.calls[self.calls.len() - 1]
    }

    pub(crate) fn last_step(&self) -> usize {
        self.case.steps.len() - 1
    }

    /// The call of each step. A restart counts as part of the call after it.
    pub(crate) fn calls_by_step(&self) -> impl Iterator<Item = &Call> {
        let steps = |call| std::iter::repeat_n(call, 1 + usize::from(is_after_restart(call)));
        self.calls.iter().flat_map(steps)
    }

    /// Each server's answer in a step, with its id.
    pub(crate) fn answers_at(&self, step: usize) -> Vec<(&str, &Observation)> {
        let sides = self.judged.results.iter().zip(&self.seen);
        sides
            .filter_map(|(result, seen)| Some((result.implementation.as_str(), seen.get(step)?)))
            .collect()
    }

    /// Each server's answer to the last call.
    pub(crate) fn answers(&self) -> impl Iterator<Item = &Observation> + Clone {
        self.seen
            .iter()
            .filter_map(|seen| seen.get(self.last_step()))
    }

    pub(crate) fn had(&self, outcome: Outcome) -> bool {
        self.answers().any(|answer| answer.outcome == outcome)
    }

    pub(crate) fn has_succeeded(&self) -> bool {
        self.is_whole()
            && self
                .answers()
                .all(|answer| answer.outcome == Outcome::Success)
    }

    /// Whether every server sent its API a request.
    pub(crate) fn has_reached_api(&self) -> bool {
        self.is_whole()
            && self
                .answers()
                .all(|answer| answer.requests().next().is_some())
    }

    /// Whether every server got a made-up reply, and so as far as the input can take it.
    pub(crate) fn has_got_made_up_reply(&self) -> bool {
        self.is_whole()
            && self
                .answers()
                .all(|answer| answer.requests().any(ApiRequest::got_made_up_reply))
    }

    pub(crate) fn changed_files(&self) -> bool {
        self.seen
            .iter()
            .flat_map(|seen| seen.iter())
            .any(|answer| !answer.files.is_empty())
    }

    /// The gravest that any of its calls had.
    pub(crate) fn effect(&self, targets: &[Target]) -> Effect {
        let steps = self
            .seen
            .iter()
            .flat_map(|seen| self.calls_by_step().zip(seen.iter()));
        let is_hidden = |(call, answer): (&Call, &Observation)| {
            targets[call.target].changes_state()
                && answer.outcome == Outcome::Success
                && answer.files.is_empty()
                // The stand-in keeps nothing, but a service does.
                && answer.requests().all(|request| request.source() == "service")
        };
        match () {
            () if steps.into_iter().any(is_hidden) => Effect::Hidden,
            () if self.changed_files()
                && self
                    .calls
                    .iter()
                    .any(|call| targets[call.target].changes_state()) =>
            {
                Effect::Files
            }
            () => Effect::Nothing,
        }
    }
}

fn is_after_restart(call: &Call) -> bool {
    call.delivery == Delivery::AfterRestart
}
