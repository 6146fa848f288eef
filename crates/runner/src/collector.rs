//! Judges each case as soon as all its workers are through with it.

mod recheck;
mod snapshot_files;
mod snapshots;
mod waiting;

use std::sync::Arc;

use mcp_parity_model::{Event, Revision};
use mcp_parity_spec::{Case, Spec};
use tokio_util::sync::CancellationToken;

use crate::cases::{Finished, SelectedSpec};
use crate::coverage::{RoundCoverage, outline_case};
use crate::{JudgedCase, Protocol, Session};
pub(crate) use recheck::may_be_volatile;
use recheck::{Open, Passes};
use snapshot_files::SnapshotFiles;
pub use snapshots::SnapshotSettings;
use waiting::Waiting;

pub(crate) struct Collector<'a> {
    session: &'a mut Session,
    revision: Option<Revision>,
    halt: &'a CancellationToken,
    /// The position in the report of the round's first case.
    first_position: usize,
    waiting: Waiting,
    passes: Passes,
    snapshot_files: SnapshotFiles,
    coverage: RoundCoverage,
}

impl<'a> Collector<'a> {
    pub(crate) fn new(
        session: &'a mut Session,
        revision: Option<Revision>,
        halt: &'a CancellationToken,
    ) -> Self {
        let workers = session.servers.len();
        Self {
            first_position: session.cases.len(),
            session,
            revision,
            halt,
            waiting: Waiting::new(workers),
            passes: Passes::default(),
            snapshot_files: SnapshotFiles::default(),
            coverage: RoundCoverage::new(revision),
        }
    }

    /// Takes in a new spec, and leaves in it only the selected cases.
    pub(crate) fn plan(&mut self, mut spec: Spec, previous: Option<&SelectedSpec>) -> SelectedSpec {
        let context = Arc::clone(&self.session.context);
        let selection = &context.settings.selection;
        let ids = spec.cases.iter().map(|case| &case.id);
        let added = self.session.judge().add_accept(ids, &spec.accept);
        if let Err(cause) = added {
            self.cannot_judge(&spec.tool, &cause);
        }
        let (mut cases, mut left_out) = (std::mem::take(&mut spec.cases), Vec::new());
        let mut positions = 0..;
        cases.retain(|case| {
            let (position, is_selected) = (positions.next(), selection.selects(&spec, case));
            if let (Some(position), false) = (position, is_selected) {
                let mut outline = outline_case(&spec, case);
                outline.filtered = !selection.passes_filters(&spec, case);
                let covering = self.coverage.covering(&self.session.judge(), &outline);
                self.session.accept_usage.unexercised.extend(covering);
                left_out.push((position, outline));
            }
            is_selected
        });
        if let Some(path) = &spec.path {
            // Even if no case has a snapshot now, there may be unused ones to report.
            self.snapshot_files.open(path);
        }
        spec.cases = cases;
        SelectedSpec {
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
            worker,
            run,
        }: Finished,
    ) {
        let context = Arc::clone(&self.session.context);
        let implementation = self.session.servers[worker].id();
        context.emit(Event::CaseFinished {
            implementation,
            failed: run.status.fails(),
        });
        self.session.report.complete &= !run.cut_short;
        let number = batch.first + index;
        let Some(runs) = self
            .waiting
            .add(number, worker, run, &mut self.session.spool)
        else {
            return;
        };
        let cut_short = runs.iter().any(|(_, run)| run.cut_short);
        let (spec, case) = (&batch.spec, &batch.spec.cases[index]);
        let mut judged = JudgedCase::new(spec, case, self.revision);
        judged.position = Some(self.first_position + number);
        for (worker, run) in runs {
            (self.session).add_result(&mut judged, &self.session.servers[worker], run);
        }
        self.compare(&mut judged);
        judged.wants_pass |= self.may_take_snapshot(spec, case, &judged.results);
        self.hold_or_settle(
            Open {
                batch,
                index,
                judged,
            },
            cut_short,
        );
    }

    fn compare(&mut self, case: &mut JudgedCase) {
        if let Err(cause) = self.session.compare(case) {
            self.cannot_judge(&case.comparison.case_id, &cause);
        }
    }

    /// Records a case with its verdict as it stands.
    fn settle(
        &mut self,
        Open {
            batch,
            index,
            mut judged,
        }: Open,
    ) {
        let (spec, case) = (&batch.spec, &batch.spec.cases[index]);
        self.check_snapshots(spec, case, &mut judged);
        let Session {
            judge,
            accept_usage,
            ..
        } = &mut *self.session;
        let judge = judge.get_mut();
        let outline = outline_case(spec, case);
        (self.coverage).note(
            judge,
            accept_usage,
            &outline,
            &judged.comparison,
            &judged.results,
        );
        if judged.fails() {
            judged.comparison.rerun = self.rerun(spec, case);
            if self.session.settings().fail_fast {
                self.halt.cancel();
            }
        }
        self.session.record(judged);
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
        let Session {
            accept_usage,
            report,
            ..
        } = &mut *self.session;
        accept_usage.cannot_judge(report, what, cause);
    }

    /// Saves the snapshots, and compares what the servers list.
    pub(crate) fn finish(mut self) {
        self.close_snapshots();
        let settings = self.session.settings();
        // A shard does not know what the other shards' specs excuse, so the merge compares the rest.
        let is_shard = settings
            .selection
            .share
            .as_ref()
            .is_some_and(|share| share.shard.count > 1);
        let is_whole = settings.compares_lists() && !is_shard && !self.halt.is_cancelled();
        let Session {
            servers,
            judge,
            accept_usage,
            report,
            ..
        } = self.session;
        let judge = judge.get_mut();
        let records = servers
            .iter()
            .filter_map(|server| server.log().records.last().cloned());
        (self.coverage).compare_lists(
            judge,
            accept_usage,
            &Vec::from_iter(records),
            is_whole,
            report,
        );
    }
}
