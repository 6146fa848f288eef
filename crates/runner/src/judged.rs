//! A case with every server's answers and its verdict, and the one way into the report.

use std::io;
use std::sync::Arc;

use mcp_parity_model::{
    CaseResult, CompareSettings, Comparison, Event, Failure, Observation, Repeat, Revision, Status,
    StepSummary,
};
use mcp_parity_spec::{Case, Spec};

use crate::cases::CaseRun;
use crate::server::milliseconds;
use crate::{Server, Session};

/// One case on a set of servers. Until it is [recorded](Session::record), its secrets are in.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct JudgedCase {
    pub comparison: Comparison,
    pub results: Vec<CaseResult>,
    /// One more pass could show that what differs is volatile.
    pub(crate) wants_pass: bool,
    /// Its place in the report. Without one, it goes last.
    pub(crate) position: Option<usize>,
}

impl JudgedCase {
    /// The case before any server has run it.
    pub fn new(spec: &Spec, case: &Case, revision: Option<Revision>) -> Self {
        let mut comparison = Comparison::new(&spec.category, &spec.tool, &case.name);
        comparison.case_id.clone_from(&case.id);
        (comparison.revision, comparison.origin) = (revision, case.origin);
        comparison.position.clone_from(&case.position);
        comparison.steps.extend(case.steps.iter().map(|step| {
            let mut summary = StepSummary::default();
            summary.title = step.title();
            summary.position.clone_from(&step.position);
            summary.compare = CompareSettings::clone(&step.compare);
            summary
        }));
        Self {
            comparison,
            results: Vec::new(),
            wants_pass: false,
            position: None,
        }
    }

    pub fn fails(&self) -> bool {
        self.comparison.verdict.fails() || self.results.iter().any(|one| one.status.fails())
    }

    /// Gives the case, and each of its results, another name.
    pub fn rename(&mut self, tool: &str, name: &str) {
        let id = format!("{tool}/{name}");
        let names = || (tool.to_owned(), name.to_owned(), id.clone());
        let case = &mut self.comparison;
        (case.tool_name, case.test_case, case.case_id) = names();
        for result in &mut self.results {
            (result.tool_name, result.test_case, result.case_id) = names();
        }
    }

    /// Fails the result at `index`, on a check that is made after the case has run.
    pub fn fail(&mut self, index: usize, failure: Failure) {
        let result = &mut self.results[index];
        (result.status, result.success) = (Status::Failed, false);
        result.error.get_or_insert_with(|| failure.message.clone());
        result.failures.push(failure);
    }

    /// Adds a further pass to the result at `index`. A failure in any pass is the case's.
    pub(crate) fn add_repeat(&mut self, index: usize, pass: usize, mut run: CaseRun) {
        let result = &mut self.results[index];
        if result.status == Status::Skipped {
            return;
        }
        let seen = std::mem::take(&mut run.observations);
        let repeat = Repeat::new(run.started, milliseconds(run.duration), seen.into());
        result.repeats.push(repeat);
        if run.status.fails() && !result.status.fails() {
            let messages = run.failures.iter_mut().map(|failure| &mut failure.message);
            for message in messages.chain(&mut run.reason) {
                *message = format!("in pass {pass}: {message}");
            }
            run.give_outcome_to(result);
        }
    }
}

impl Session {
    /// Adds the first pass of `server` to the case.
    pub(crate) fn add_result(&self, case: &mut JudgedCase, server: &Server, mut run: CaseRun) {
        let (id, outline) = (&self.report.runs[0].id, &case.comparison);
        let mut result = CaseResult::new(id, server.id(), outline, run.status);
        (result.started, result.duration) = (run.started, milliseconds(run.duration));
        let own = || server.log().records.last()?.revision;
        result.revision = outline.revision.or_else(own);
        result.observations = std::mem::take(&mut run.observations).into();
        run.give_outcome_to(&mut result);
        case.results.push(result);
    }

    /// Gives the case its verdict, from all its passes so far.
    pub(crate) fn compare(&self, case: &mut JudgedCase) -> io::Result<()> {
        case.wants_pass = false;
        self.excuse_old_version(case);
        for server in &self.servers {
            server
                .log()
                .records
                .iter()
                .for_each(|record| self.judge().note_version(record));
        }
        case.wants_pass = (self.judge()).compare_case(&mut case.comparison, &case.results)?;
        Ok(())
    }

    /// Puts a case into the report, and announces it. One that was recorded before is replaced.
    pub fn record(&mut self, mut case: JudgedCase) -> &JudgedCase {
        let is_explained = case.comparison.verdict.fails();
        for result in &mut case.results {
            if !is_explained && !result.status.fails() {
                (result.wire, result.stderr) = (Vec::new(), None);
            }
        }
        if let Err(cause) = self.store_observations(&mut case.results) {
            let id = &case.comparison.case_id;
            self.accept_usage.cannot_judge(&mut self.report, id, &cause);
        }
        let position = *case.position.get_or_insert(self.cases.len());
        if self.cases.len() <= position {
            self.cases.resize(position + 1, None);
        }
        self.context.emit(Event::CaseJudged {
            comparison: &case.comparison,
            results: &case.results,
            is_revised: self.cases[position].is_some(),
        });
        self.cases[position].insert(case)
    }

    /// Those that are recorded, in the report's order.
    pub fn cases(&self) -> impl Iterator<Item = &JudgedCase> {
        self.cases.iter().flatten()
    }

    /// Stores equal observations once. Their secrets are removed now, since they may go to disk.
    fn store_observations(&mut self, results: &mut [CaseResult]) -> io::Result<()> {
        let mut all = Vec::new();
        for result in results {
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
                    steps.for_each(|step| self.context.secrets.remove_from(step));
                    self.spool.store(seen)
                }
            };
        }
        Ok(())
    }
}
