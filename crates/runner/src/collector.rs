//! Judges each case as soon as all its lanes are through with it.

mod judged;
mod recheck;
mod shelf;
mod snapshots;
mod waiting;

use std::io;
use std::sync::Arc;

use mcp_parity_model::{
    CaseResult, CompareSettings, Comparison, Event, Observation, Revision, Spool, StepSummary,
};
use mcp_parity_spec::{Case, Spec};
use tokio_util::sync::CancellationToken;

use crate::cases::{Batch, CaseRun, Finished};
use crate::exercise::{Exercise, outline_case};
use crate::{Protocol, Session};
use judged::Judged;
pub(crate) use recheck::may_be_volatile;
use recheck::{Open, Passes};
use shelf::Shelf;
pub use snapshots::SnapshotSettings;
use waiting::Waiting;

/// Observations beyond this many bytes of JSON go to disk.
const MEMORY_BUDGET: usize = 32 * 1024 * 1024;

pub(crate) struct Collector<'a> {
    session: &'a mut Session,
    revision: Option<Revision>,
    halt: &'a CancellationToken,
    spool: Spool,
    waiting: Waiting,
    judged: Judged,
    passes: Passes,
    shelf: Shelf,
    exercise: Exercise,
}

impl<'a> Collector<'a> {
    /// `cases` is how many are expected, if that is known.
    pub(crate) fn new(
        session: &'a mut Session,
        revision: Option<Revision>,
        halt: &'a CancellationToken,
        cases: Option<usize>,
    ) -> Self {
        let lanes = session.servers.len();
        Self {
            session,
            revision,
            halt,
            spool: Spool::new(MEMORY_BUDGET),
            waiting: Waiting::new(lanes),
            judged: Judged::new(lanes, cases.unwrap_or(0)),
            passes: Passes::default(),
            shelf: Shelf::default(),
            exercise: Exercise::new(revision),
        }
    }

    /// Takes in a new spec, and leaves in it only the selected cases.
    pub(crate) fn plan(&mut self, mut spec: Spec, previous: Option<&Batch>) -> Batch {
        let context = Arc::clone(&self.session.context);
        let selection = &context.settings.selection;
        if let Err(cause) = self
            .session
            .judge
            .add_accept(spec.cases.iter().map(|case| &case.id), &spec.accept)
        {
            self.cannot_judge(&spec.tool, &cause);
        }
        let (mut cases, mut left_out) = (std::mem::take(&mut spec.cases), Vec::new());
        let mut positions = 0..;
        cases.retain(|case| {
            let (position, is_selected) = (positions.next(), selection.selects(&spec, case));
            if let (Some(position), false) = (position, is_selected) {
                let mut outline = outline_case(&spec, case);
                outline.filtered = !selection.passes_filters(&spec, case);
                let covering = self.exercise.covering(&self.session.judge, &outline);
                self.session.doubts.unexercised.extend(covering);
                left_out.push((position, outline));
            }
            is_selected
        });
        if let Some(path) = &spec.path {
            // Even if no case has a snapshot now, there may be unused ones to report.
            self.shelf.open(path);
        }
        spec.cases = cases;
        Batch {
            spec,
            left_out,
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
        let Some(runs) = self.waiting.add(batch.first + index, lane, run) else {
            return;
        };
        let cut_short = runs.iter().any(|(_, run)| run.cut_short);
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
        self.judged.put(batch.first + index, comparison, results);
    }

    fn outline(&self, spec: &Spec, case: &Case) -> Comparison {
        let mut comparison = Comparison::new(&spec.category, &spec.tool, &case.name);
        comparison.case_id.clone_from(&case.id);
        comparison.revision = self.revision;
        comparison.position.clone_from(&case.position);
        comparison.steps.reserve_exact(case.steps.len());
        for step in &case.steps {
            let mut summary = StepSummary::default();
            summary.title = step.title();
            summary.position.clone_from(&step.position);
            summary.compare = CompareSettings::clone(&step.compare);
            comparison.steps.push(summary);
        }
        comparison
    }

    fn result(&self, case: &Comparison, lane: usize, run: CaseRun) -> CaseResult {
        let (id, server) = (&self.session.report.runs[0].id, &self.session.servers[lane]);
        let mut result = run.into_result(id, server.id(), case);
        let own = || server.ledger().records.last()?.revision;
        result.revision = case.revision.or_else(own);
        result
    }

    /// Drops the evidence that no one will ask for, and stores equal observations once. Their
    /// secrets are removed now, since they may go to disk.
    fn prepare_to_keep(
        &mut self,
        case: &mut Comparison,
        results: &mut [CaseResult],
    ) -> io::Result<()> {
        let secrets = &self.session.context.secrets;
        // Spare room would add up over a large suite.
        case.groups.shrink_to_fit();
        case.groups.iter_mut().for_each(Vec::shrink_to_fit);
        let mut all = Vec::new();
        for result in results {
            trim_evidence(result, case);
            all.push(&mut result.observations);
            all.extend(result.repeats.iter_mut().map(|pass| &mut pass.observations));
        }
        // Taken first, so that no secret stays behind if one cannot be read.
        let seen = Vec::from_iter(all.iter_mut().map(|own| std::mem::take(*own).load()));
        let seen = seen.into_iter().collect::<io::Result<Vec<_>>>()?;
        let first_alike = |(index, own): (usize, &Arc<[Observation]>)| {
            seen[..index].iter().position(|other| {
                own.len() == other.len() && own.iter().zip(&**other).all(|(a, b)| a.is_identical(b))
            })
        };
        let firsts = Vec::from_iter(seen.iter().enumerate().map(first_alike));
        for (index, (mut seen, first)) in seen.into_iter().zip(firsts).enumerate() {
            *all[index] = match first {
                Some(first) => all[first].clone(),
                None => {
                    let steps = Arc::make_mut(&mut seen).iter_mut();
                    steps.for_each(|step| secrets.remove_from(step));
                    self.spool.store(seen).marked_as_redacted()
                }
            };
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
        self.judged.add_to(&mut self.session.report);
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

/// Drops the messages and stderr that no one will ask for.
pub(crate) fn trim_evidence(result: &mut CaseResult, case: &Comparison) {
    if !case.verdict.fails() && !result.status.fails() {
        (result.wire, result.stderr) = (Vec::new(), None);
    }
}
