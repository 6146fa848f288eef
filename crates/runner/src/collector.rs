//! Judges each case as soon as all its lanes are through with it.

mod recheck;
mod shelf;
mod snapshots;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use mcp_parity_model::{
    CaseResult, Comparison, Event, Observation, Observations, Revision, Spool, StepSummary,
};
use mcp_parity_spec::{Case, Spec};
use tokio_util::sync::CancellationToken;

use crate::cases::{Batch, CaseRun, Finished};
use crate::exercise::{Exercise, outline_case, outline_spec};
use crate::server::milliseconds;
use crate::{Protocol, Session};
pub(crate) use recheck::may_be_volatile;
use recheck::{Open, Passes};
use shelf::Shelf;
pub use snapshots::SnapshotSettings;

/// Observations beyond this many bytes of JSON go to disk.
const MEMORY_BUDGET: usize = 16 * 1024 * 1024;

pub(crate) struct Collector<'a> {
    session: &'a mut Session,
    revision: Option<Revision>,
    halt: &'a CancellationToken,
    spool: Spool,
    /// By the case's number, then by lane.
    waiting: BTreeMap<usize, BTreeMap<usize, CaseRun>>,
    judged: BTreeMap<usize, (Comparison, Vec<CaseResult>)>,
    passes: Passes,
    shelf: Shelf,
    exercise: Exercise,
}

impl<'a> Collector<'a> {
    pub(crate) fn new(
        session: &'a mut Session,
        revision: Option<Revision>,
        halt: &'a CancellationToken,
    ) -> Self {
        Self {
            session,
            revision,
            halt,
            spool: Spool::new(MEMORY_BUDGET),
            waiting: BTreeMap::new(),
            judged: BTreeMap::new(),
            passes: Passes::default(),
            shelf: Shelf::default(),
            exercise: Exercise::new(revision),
        }
    }

    /// Takes in a new spec, and leaves in it only the selected cases.
    pub(crate) fn plan(&mut self, mut spec: Spec, previous: Option<&Batch>) -> Batch {
        let context = Arc::clone(&self.session.context);
        let outline = outline_spec(&spec, &context.settings.selection);
        if let Err(cause) = self.session.judge.add_accept(&outline, &spec.accept) {
            self.cannot_judge(&spec.tool, &cause);
        }
        self.session.basis.specs.push(outline);
        let cases = std::mem::take(&mut spec.cases).into_iter();
        let (selected, left_out): (Vec<_>, Vec<_>) =
            cases.partition(|case| context.settings.selection.selects(&spec, case));
        for case in &left_out {
            let covering = self
                .exercise
                .covering(&self.session.judge, &outline_case(&spec, case));
            self.session.doubts.unexercised.extend(covering);
        }
        if let Some(path) = &spec.path {
            // Even if no case has a snapshot now, there may be unused ones to report.
            self.shelf.open(path);
        }
        spec.cases = selected;
        Batch {
            spec,
            first: previous.map_or(0, |batch| batch.first + batch.spec.cases.len()),
        }
    }

    pub(crate) fn add(
        &mut self,
        Finished {
            batch,
            index,
            lane,
            run,
        }: Finished,
    ) {
        let context = Arc::clone(&self.session.context);
        let implementation = self.session.servers[lane].id();
        context.emit(Event::CaseFinished {
            implementation,
            failed: run.status.fails(),
        });
        self.session.report.complete &= !run.cut_short;
        let number = batch.first + index;
        let runs = self.waiting.entry(number).or_default();
        runs.insert(lane, run);
        if runs.len() < self.session.servers.len() {
            return;
        }
        let runs = self.waiting.remove(&number).unwrap_or_default();
        let cut_short = runs.values().any(|run| run.cut_short);
        let mut comparison = self.outline(&batch.spec, &batch.spec.cases[index]);
        let results = runs
            .into_iter()
            .map(|(lane, run)| self.result(&comparison, lane, run));
        let results: Vec<_> = results.collect();
        let case = Open {
            wants_pass: self.compare(&mut comparison, &results)
                || self.may_take_snapshot(&batch.spec, &batch.spec.cases[index], &results),
            batch,
            index,
            comparison,
            results,
        };
        self.hold_or_settle(case, cut_short);
    }

    /// Returns whether another pass could still clear the case.
    fn compare(&mut self, comparison: &mut Comparison, results: &[CaseResult]) -> bool {
        let compared = self.session.judge.compare_case(comparison, results);
        compared.unwrap_or_else(|cause| {
            self.cannot_judge(&comparison.case_id, &cause);
            false
        })
    }

    /// Takes a case's verdict as it stands.
    fn settle(&mut self, open: Open) {
        let Open {
            batch,
            index,
            mut comparison,
            mut results,
            ..
        } = open;
        let context = Arc::clone(&self.session.context);
        let (spec, case) = (&batch.spec, &batch.spec.cases[index]);
        self.check_snapshots(spec, case, &comparison, &mut results);
        let Session { judge, doubts, .. } = &mut *self.session;
        let outline = outline_case(spec, case);
        (self.exercise).note(judge, doubts, &outline, &comparison, &results);
        if comparison.verdict.fails() || results.iter().any(|result| result.status.fails()) {
            comparison.rerun = self.rerun(spec, case);
            if context.settings.fail_fast {
                self.halt.cancel();
            }
        }
        if let Err(cause) = self.prepare_to_keep(&mut comparison, &mut results) {
            self.cannot_judge(&case.id, &cause);
        }
        context.emit(Event::CaseJudged {
            comparison: &comparison,
            results: &results,
        });
        self.judged
            .insert(batch.first + index, (comparison, results));
    }

    fn outline(&self, spec: &Spec, case: &Case) -> Comparison {
        let mut comparison = Comparison::new(&spec.category, &spec.tool, &case.name);
        comparison.case_id.clone_from(&case.id);
        comparison.revision = self.revision;
        comparison.position.clone_from(&case.position);
        for step in &case.steps {
            let mut summary = StepSummary::default();
            summary.title = step.title();
            summary.position.clone_from(&step.position);
            summary.compare = step.compare.clone();
            comparison.steps.push(summary);
        }
        comparison
    }

    fn result(&self, case: &Comparison, lane: usize, run: CaseRun) -> CaseResult {
        let (id, server) = (&self.session.report.runs[0].id, &self.session.servers[lane]);
        let mut result = CaseResult::new(id, server.id(), case, run.status);
        let own = || server.ledger().records.last()?.revision;
        result.revision = case.revision.or_else(own);
        result.started = run.started;
        result.duration = milliseconds(run.duration);
        result.error = run
            .failures
            .first()
            .map(|failure| failure.message.clone())
            .or(run.reason);
        result.observations = run.observations.into();
        result.failures = run.failures;
        result.wire = run.wire;
        result.stderr = Some(run.stderr).filter(|text| !text.is_empty());
        result
    }

    /// Drops the evidence that no one will ask for, removes secrets, and stores equal
    /// observations once.
    fn prepare_to_keep(
        &mut self,
        case: &mut Comparison,
        results: &mut [CaseResult],
    ) -> io::Result<()> {
        let secrets = &self.session.context.secrets;
        secrets.remove_from(case);
        let mut stored: Vec<(Arc<[Observation]>, Observations)> = Vec::new();
        for result in results {
            if !case.verdict.fails() && !result.status.fails() {
                (result.wire, result.stderr) = (Vec::new(), None);
            }
            secrets.remove_from(&mut result.error);
            secrets.remove_from(&mut result.failures);
            secrets.remove_from(&mut result.wire);
            secrets.remove_from(&mut result.stderr);
            let repeats = result.repeats.iter_mut().map(|pass| &mut pass.observations);
            for observations in [&mut result.observations].into_iter().chain(repeats) {
                let seen = std::mem::take(observations).load()?;
                let same = |other: &[Observation]| {
                    other.len() == seen.len()
                        && other.iter().zip(&*seen).all(|(a, b)| a.is_identical(b))
                };
                if let Some((_, kept)) = stored.iter().find(|(other, _)| same(other)) {
                    *observations = kept.clone();
                    continue;
                }
                let mut redacted = seen.to_vec();
                secrets.remove_from(&mut redacted);
                *observations = self.spool.store(redacted);
                stored.push((seen, observations.clone()));
            }
        }
        Ok(())
    }

    fn rerun(&self, spec: &Spec, case: &Case) -> Option<String> {
        let settings = self.session.settings();
        let mut words = settings.rerun.clone()?;
        if let Some(revision) = self
            .revision
            .filter(|_| settings.protocol != Protocol::Newest)
        {
            words.extend(["--protocol".to_owned(), revision.to_string()]);
        }
        words.extend(["--case".to_owned(), case.id.clone()]);
        words.extend(spec.path.iter().map(|path| path.display().to_string()));
        // Before quoting, which may respell a secret.
        self.session.context.secrets.remove_from(&mut words);
        Some(shell_words::join(words))
    }

    fn cannot_judge(&mut self, what: &str, cause: &dyn std::error::Error) {
        let Session { doubts, report, .. } = &mut *self.session;
        doubts.cannot_judge(report, what, cause);
    }

    /// Adds the round to the report, in the order of the specs, and compares the tools it called.
    pub(crate) fn finish(mut self) {
        self.close_snapshots();
        for (comparison, results) in std::mem::take(&mut self.judged).into_values() {
            self.session.report.add_case(comparison, results);
        }
        let Session {
            servers,
            judge,
            doubts,
            report,
            ..
        } = self.session;
        let records = servers
            .iter()
            .filter_map(|server| server.ledger().records.last().cloned());
        (self.exercise).compare_tools(judge, doubts, &Vec::from_iter(records), report);
    }
}
