//! Repeats a round from a fresh start, to tell volatile values from real differences.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use mcp_parity_compare::MAX_PASSES;
use mcp_parity_model::{
    CaseResult, Comparison, DifferenceKind, Event, ServerStatus, Status, Verdict,
};
use tokio::sync::mpsc;

use super::{Collector, Waiting};
use crate::cases::{CaseRun, Finished, SelectedSpec, ServerWorker};
use crate::repeatable::obstacle;
use crate::{JudgedCase, Recheck};

/// One pass of a case, with the workers.
type PassRuns = Vec<(usize, CaseRun)>;

/// A case with its secrets still in, since it may have to be compared again.
pub(super) struct Open {
    pub(super) batch: Arc<SelectedSpec>,
    pub(super) index: usize,
    pub(super) judged: JudgedCase,
}

#[derive(Default)]
pub(super) struct Passes {
    /// The cases that await another pass, by number.
    open: BTreeMap<usize, Open>,
    /// The first case that may not be repeated, and why. No later one can be, either.
    barrier: Option<(usize, String)>,
    /// How many cases it left with a divergence that may be volatile.
    barred: usize,
}

impl Collector<'_> {
    /// Keeps a case for the further passes, or else settles it.
    pub(super) fn hold_or_settle(&mut self, mut case: Open, cut_short: bool) {
        let context = Arc::clone(&self.session.context);
        let (settings, number) = (&context.settings, case.batch.first + case.index);
        let ran = case
            .judged
            .results
            .iter()
            .any(|one| one.status != Status::Skipped);
        let is_before_barrier = |passes: &Passes| {
            let barrier = passes.barrier.as_ref();
            barrier.is_none_or(|(first, _)| number < *first)
        };
        if settings.recheck == Recheck::Never {
            return self.settle(case);
        }
        if (ran || cut_short) && is_before_barrier(&self.passes) {
            let spec = &case.batch.spec;
            let found = obstacle(
                settings,
                &self.session.servers,
                spec,
                &spec.cases[case.index],
                &case.judged.results,
            );
            if let Some(why) = found {
                self.passes.barrier = Some((number, why));
            }
        }
        // Its report is compared later, when it is too late for another pass.
        let is_alone = self.session.servers.len() == 1;
        case.judged.wants_pass |= is_alone && ran && settings.recheck == Recheck::Allowed;
        let is_lost = case
            .judged
            .results
            .iter()
            .any(|result| result.status.fails())
            || (case.judged.comparison.verdict.fails()
                && !may_be_volatile(&case.judged.comparison));
        if !case.judged.wants_pass || (settings.fail_fast && is_lost) {
            self.settle(case);
        } else if is_before_barrier(&self.passes) {
            for result in &mut case.judged.results {
                if let Ok(seen) = result.observations.load() {
                    result.observations = self.session.spool.store(seen);
                }
            }
            self.passes.open.insert(number, case);
        } else {
            self.settle_barred(case);
        }
    }

    fn settle_barred(&mut self, case: Open) {
        let is_alone = self.session.servers.len() == 1;
        self.passes.barred += usize::from(is_alone || may_be_volatile(&case.judged.comparison));
        self.settle(case);
    }

    /// Runs the cases again, up to the last that is open, until none is.
    pub(crate) async fn recheck(&mut self, batches: &[Arc<SelectedSpec>], limit: usize) {
        // Overlapping cases finish out of order, so the barrier may have moved up.
        if let Some((first, _)) = self.passes.barrier {
            let behind = self.passes.open.split_off(&first);
            (behind.into_values()).for_each(|case| self.settle_barred(case));
        }
        for pass in 2..=MAX_PASSES {
            let last = self.passes.open.keys().next_back().copied();
            let is_interrupted = self.session.context.interrupt.is_cancelled();
            let Some(last) = last.filter(|_| !is_interrupted) else {
                break;
            };
            if !self.repeat(pass, batches, last, limit).await {
                break;
            }
        }
        let passes = std::mem::take(&mut self.passes);
        passes.open.into_values().for_each(|case| self.settle(case));
        if let (Some((_, why)), 1..) = (passes.barrier, passes.barred) {
            let cases = match passes.barred {
                1 => "1 case was".to_owned(),
                count => format!("{count} cases were"),
            };
            let notice = format!("{cases} not repeated to look for volatile values, as {why}.");
            if !self.session.report.notices.contains(&notice) {
                self.session.report.notices.push(notice);
            }
        }
    }

    /// One more pass. False if a server could not be started for it.
    async fn repeat(
        &mut self,
        pass: usize,
        batches: &[Arc<SelectedSpec>],
        last: usize,
        limit: usize,
    ) -> bool {
        let (context, servers) = (self.session.context.clone(), self.session.servers.clone());
        let cases = last + 1;
        context.emit(Event::Repeating { pass, cases });
        let (finished, mut runs) = mpsc::unbounded_channel();
        let workers = servers.iter().enumerate().filter_map(|(index, server)| {
            let log = server.log();
            let record = log.records.last()?;
            let revision = record
                .revision
                .filter(|_| record.status == ServerStatus::Ready)?;
            let worker = ServerWorker {
                index,
                server,
                halt: context.interrupt.child_token(),
                repeats_until: Some(last),
                finished: finished.clone(),
            };
            Some(worker.repeat(revision, batches))
        });
        let workers: Vec<_> = workers.collect();
        drop(finished);
        let mut waiting = Waiting::new(workers.len());
        let collecting = async {
            while let Some(Finished {
                batch,
                index,
                worker,
                run,
            }) = runs.recv().await
            {
                context.emit(Event::CaseFinished {
                    implementation: servers[worker].id(),
                    failed: run.status.fails(),
                });
                if let Some(all) =
                    waiting.add(batch.first + index, worker, run, &mut self.session.spool)
                {
                    self.add_pass(pass, batch, index, all);
                }
            }
        };
        let running = stream::iter(workers)
            .buffer_unordered(limit)
            .collect::<()>();
        tokio::join!(biased; collecting, running);
        servers.iter().all(|server| server.log().lost.is_none())
    }

    fn add_pass(&mut self, pass: usize, batch: Arc<SelectedSpec>, index: usize, runs: PassRuns) {
        let number = batch.first + index;
        if runs.iter().any(|(_, run)| run.cut_short) {
            return;
        }
        let Some(mut case) = self.passes.open.remove(&number) else {
            return self.confirm(pass, batch, index, runs);
        };
        for (worker, run) in runs {
            case.judged.add_repeat(worker, pass, run);
        }
        self.compare(&mut case.judged);
        // Two samples of an id may share a form by chance, which a snapshot would then demand.
        let (spec, results) = (&batch.spec, &case.judged.results);
        case.judged.wants_pass |= pass < MAX_PASSES
            && results.iter().any(has_varied)
            && self.may_take_snapshot(spec, &spec.cases[index], results);
        if case.judged.wants_pass {
            self.passes.open.insert(number, case);
        } else {
            self.settle(case);
        }
    }

    /// A case that has its verdict runs again when a later case needs another pass. That can fail
    /// it, but cannot clear an earlier failure.
    fn confirm(&mut self, pass: usize, batch: Arc<SelectedSpec>, index: usize, runs: PassRuns) {
        let recorded = self
            .session
            .cases
            .get(self.first_position + batch.first + index);
        let Some(mut judged) = recorded.cloned().flatten() else {
            return;
        };
        let (mut has_changed, mut has_failed) = (false, false);
        for (worker, mut run) in runs {
            let result = &judged.results[worker];
            // The first pass has lost its secrets already.
            self.session.redact(&mut run.observations);
            let first = result.observations.load();
            has_changed |= first.is_ok_and(|first| *first != *run.observations);
            has_failed |= run.status.fails() && result.status == Status::Passed;
            judged.add_repeat(worker, pass, run);
        }
        let first = judged.comparison.clone();
        if has_changed && first.verdict != Verdict::Unstable {
            self.compare(&mut judged);
        }
        let is_newly_unstable =
            judged.comparison.verdict == Verdict::Unstable && first.verdict != Verdict::Unstable;
        if !is_newly_unstable {
            judged.comparison = first;
        }
        if is_newly_unstable || has_failed {
            self.settle(Open {
                batch,
                index,
                judged,
            });
        }
    }
}

fn has_varied(result: &CaseResult) -> bool {
    let first = result.observations.load().ok();
    (result.repeats.iter()).any(|pass| pass.observations.load().ok() != first)
}

/// Whether it diverges only in ways that changing values or names can explain.
pub(crate) fn may_be_volatile(case: &Comparison) -> bool {
    use DifferenceKind::{Files, Missing, Order, Value};
    let mut failing = case.differences.iter().filter(|one| one.fails());
    case.verdict == Verdict::Diverge
        && failing.all(|one| matches!(one.kind, Value | Missing | Order | Files))
}
