//! Tries calls on the servers, as the steps of one case.

use std::sync::Arc;

use mcp_parity_model::{Observation, Outcome};
use mcp_parity_runner::{JudgedCase, ServerSet, Session};

use crate::target::{GeneratedCall, Target};

/// The run cannot go on: a server could not be started again. The report says why.
#[derive(Debug)]
pub(crate) struct Lost;

/// Some calls, and what came of them. The last is the one that matters.
#[derive(Debug, Clone)]
pub(crate) struct Trial {
    pub(crate) calls: Vec<GeneratedCall>,
    pub(crate) judged: JudgedCase,
    /// Each server's observations.
    seen: Vec<Arc<[Observation]>>,
}

impl Trial {
    /// There is at least one call.
    pub(crate) async fn run(
        session: &Session,
        servers: &ServerSet,
        targets: &[Target],
        calls: Vec<GeneratedCall>,
    ) -> Result<Self, Lost> {
        let of = |call: &GeneratedCall| &targets[call.target];
        let last = &calls[calls.len() - 1];
        let (spec, mut case) = of(last).case(&last.input);
        case.steps
            .extend(calls.iter().map(|call| of(call).step(&call.input)));
        // A server is never sent a tool that it does not list, and so has not marked.
        let mut among = of(last).among.clone();
        among.retain(|id| calls.iter().all(|call| of(call).among.contains(id)));
        case.only_for = Some(among);
        case.is_fileless = !calls.iter().any(|call| of(call).watched);
        let judged = session
            .run_case(servers, &spec, &case, None)
            .await
            .map_err(|_| Lost)?;
        let mut seen = Vec::new();
        for result in &judged.results {
            let observations = result.observations.load().ok().filter(|_| result.success);
            seen.push(observations.ok_or(Lost)?);
        }
        Ok(Self {
            calls,
            judged,
            seen,
        })
    }

    pub(crate) fn last(&self) -> &GeneratedCall {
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
