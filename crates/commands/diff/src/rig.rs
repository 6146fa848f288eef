//! Tries calls on the servers, in as many passes as it takes to tell volatile from different.

use std::sync::Arc;

use mcp_parity_model::{
    CaseResult, Comparison, Observation, Outcome, Repeat, Revision, StepSummary,
};
use mcp_parity_runner::{Judge, Panel};

use crate::target::{Call, Target};

/// The run cannot go on: a server could not be started again. The report says why.
#[derive(Debug)]
pub(crate) struct Lost;

/// Some calls, and what came of them. The last is the one that matters.
#[derive(Debug, Clone)]
pub(crate) struct Trial {
    pub(crate) calls: Vec<Call>,
    pub(crate) case: Comparison,
    pub(crate) results: Vec<CaseResult>,
    /// Each server's observations.
    seen: Vec<Arc<[Observation]>>,
}

impl Trial {
    pub(crate) fn last(&self) -> &Call {
        &self.calls[self.calls.len() - 1]
    }

    /// Each server's answer to the last call.
    pub(crate) fn answers(&self) -> impl Iterator<Item = &Observation> + Clone {
        self.seen.iter().filter_map(|seen| seen.last())
    }

    pub(crate) fn had(&self, outcome: Outcome) -> bool {
        self.answers().any(|answer| answer.outcome == outcome)
    }
}

/// A panel for each pass. A later one starts when it is first needed.
pub(crate) struct Rig {
    first: Panel,
    /// Each with how many of `writes` it has had.
    later: Vec<(Panel, usize)>,
    /// The calls so far that may have changed a server's state.
    writes: Vec<Call>,
    revision: Option<Revision>,
}

impl Rig {
    pub(crate) fn new(first: Panel, revision: Option<Revision>) -> Self {
        Self {
            first,
            later: Vec::new(),
            writes: Vec::new(),
            revision,
        }
    }

    pub(crate) async fn fresh(&self) -> Result<Self, Lost> {
        let first = self.first.fresh().await.map_err(|_| Lost)?;
        Ok(Self::new(first, self.revision))
    }

    /// Plays `calls`, of which there is at least one, as the steps of one case.
    pub(crate) async fn try_calls(
        &mut self,
        calls: Vec<Call>,
        targets: &[Target],
        judge: &mut Judge,
    ) -> Result<Trial, Lost> {
        let last = &calls[calls.len() - 1];
        let mut case = targets[last.target].case(&last.input, &last.input);
        case.revision = self.revision;
        case.steps.extend(calls.iter().map(|call| {
            let mut step = StepSummary::default();
            step.title = format!("call {}", targets[call.target].title);
            step
        }));
        let earlier = self.writes.len();
        let writes = calls.iter().filter(|call| targets[call.target].writes);
        self.writes.extend(writes.cloned());
        let mut results = play(&self.first, &case, &calls, targets).await?;
        let mut pass = 0;
        while judge.compare_case(&mut case, &results).map_err(|_| Lost)? {
            if pass == self.later.len() {
                self.later
                    .push((self.first.fresh().await.map_err(|_| Lost)?, 0));
            }
            // With another history, a count that differs would change too, and pass for volatile.
            let (panel, done) = &mut self.later[pass];
            for missed in &self.writes[*done..earlier] {
                play(panel, &case, std::slice::from_ref(missed), targets).await?;
            }
            *done = self.writes.len();
            let again = play(panel, &case, &calls, targets).await?;
            for (result, again) in results.iter_mut().zip(again) {
                let repeat = Repeat::new(again.started, again.duration, again.observations);
                result.repeats.push(repeat);
            }
            pass += 1;
        }
        let seen = results.iter().map(|result| result.observations.load());
        let seen = seen.collect::<Result<_, _>>().map_err(|_| Lost)?;
        Ok(Trial {
            calls,
            case,
            results,
            seen,
        })
    }

    /// Puts back the files that calls changed unwatched, and tells whether there were any.
    pub(crate) async fn tidy(&self) -> bool {
        for (panel, _) in &self.later {
            panel.tidy().await;
        }
        self.first.tidy().await
    }

    /// Only the first panel is stopped in good order, for the rules to see; the others are killed.
    pub(crate) async fn stop(self) {
        self.first.stop().await;
    }
}

async fn play(
    panel: &Panel,
    case: &Comparison,
    calls: &[Call],
    targets: &[Target],
) -> Result<Vec<CaseResult>, Lost> {
    let of = |call: &Call| &targets[call.target];
    let requests: Vec<_> = calls
        .iter()
        .map(|call| of(call).request(&call.input))
        .collect();
    // A server is never sent a tool that it does not list, and so has not marked.
    let mut among = of(&calls[calls.len() - 1]).among.clone();
    among.retain(|id| calls.iter().all(|call| of(call).among.contains(id)));
    let watch = calls.iter().any(|call| of(call).watched);
    let results = panel.play(case, &requests, &among, watch).await;
    match results.iter().any(|result| result.status.fails()) {
        true => Err(Lost),
        false => Ok(results),
    }
}
