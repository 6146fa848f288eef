//! The runs that wait for the other workers to finish their case.

use std::collections::HashMap;

use mcp_parity_model::{Observations, Status};

use crate::cases::CaseRun;
use crate::spool::Spool;

/// So many cases wait in memory, however large their answers are.
const NEAR: usize = 2;

pub(super) struct Waiting {
    workers: usize,
    /// By the case's number: each run's worker, and its observations if they were taken out.
    runs: HashMap<usize, Vec<(usize, CaseRun, Option<Observations>)>>,
}

impl Waiting {
    pub(super) fn new(workers: usize) -> Self {
        let runs = HashMap::new();
        Self { workers, runs }
    }

    /// Gives all runs of the case in the order of their workers, if this was the last.
    pub(super) fn add(
        &mut self,
        number: usize,
        worker: usize,
        mut run: CaseRun,
        spool: &mut Spool,
    ) -> Option<Vec<(usize, CaseRun)>> {
        let mut all = self.runs.remove(&number).unwrap_or_default();
        // A worker may be any distance ahead of the slowest.
        let is_far_ahead = all.len() + 1 < self.workers && self.runs.len() > NEAR;
        let stored =
            is_far_ahead.then(|| spool.store(std::mem::take(&mut run.observations).into()));
        all.push((worker, run, stored));
        if all.len() < self.workers {
            self.runs.insert(number, all);
            return None;
        }
        all.sort_unstable_by_key(|(worker, ..)| *worker);
        Some(
            all.into_iter()
                .map(|(worker, run, stored)| (worker, restored(run, stored)))
                .collect(),
        )
    }
}

fn restored(run: CaseRun, stored: Option<Observations>) -> CaseRun {
    match stored.map(|stored| stored.load()) {
        None => run,
        Some(Ok(seen)) => CaseRun {
            observations: seen.to_vec(),
            ..run
        },
        Some(Err(cause)) => {
            let reason = format!("its answers could not be read back from disk: {cause}");
            CaseRun::not_run(Status::Error, reason)
        }
    }
}
