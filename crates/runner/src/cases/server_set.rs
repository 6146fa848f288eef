//! Runs one case at a time on a set of servers. A whole suite goes through `suite` instead, which
//! lets each server work at its own pace and repeats many cases in one pass.

use std::io;
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use futures_util::future::join_all;
use mcp_parity_model::{Event, Gathered, Origin, Revision, Status};
use mcp_parity_spec::{Case, Spec};

use super::running::StateChange;
use super::{CaseRun, ManualCaller, RunningServer};
use crate::collector::may_be_volatile;
use crate::repeatable::{obstacle, writes};
use crate::{JudgedCase, Recheck, Session, StartError};

/// Running servers, side by side.
#[derive(Default)]
pub struct ServerSet(pub Vec<Rc<RunningServer>>);

impl ServerSet {
    /// The same servers, with fresh processes, workspaces and state.
    pub async fn fresh(&self) -> Result<Self, StartError> {
        let fresh = join_all(self.0.iter().map(|one| one.fresh())).await;
        let fresh = fresh.into_iter().map(|one| one.map(Rc::new));
        fresh.collect::<Result<_, _>>().map(Self)
    }

    /// Absent unless they all speak the same.
    pub fn revision(&self) -> Option<Revision> {
        let mut all = self.0.iter().map(|one| one.revision());
        all.next().filter(|first| all.all(|other| other == *first))
    }

    /// Puts back the files that cases changed, and tells whether there were any.
    pub async fn tidy(&self) -> bool {
        join_all(self.0.iter().map(|one| one.tidy()))
            .await
            .contains(&true)
    }

    /// Keeps what a case that has just run captures, and has the spares play it before a repeat.
    pub fn remember(&self, case: &Rc<Case>, judged: &JudgedCase) {
        let captures = case.steps.last().map_or(&[][..], |step| &step.capture);
        for (one, result) in self.running(case).into_iter().zip(&judged.results) {
            let seen = result.observations.load().unwrap_or_default();
            for (capture, answer) in captures.iter().zip(seen.last().into_iter().cycle()) {
                one.scope
                    .borrow_mut()
                    .set(&capture.name, capture.extract(answer).unwrap_or_default());
            }
            one.writes
                .borrow_mut()
                .push(StateChange::Case(Rc::clone(case)));
        }
    }

    /// Whether a server could not be started again.
    pub fn is_lost(&self) -> bool {
        self.0.iter().any(|one| one.server().log().lost.is_some())
    }

    fn running(&self, case: &Case) -> Vec<&RunningServer> {
        let all = self.0.iter().map(Rc::as_ref);
        all.filter(|one| case.applies_to(one.server().id()))
            .collect()
    }

    pub async fn stop(self) {
        join_all(self.0.iter().map(|one| one.stop())).await;
    }
}

impl Session {
    /// As [`Self::connect_all`]. Servers that are not ready are only reported.
    pub async fn start_servers(&mut self) -> ServerSet {
        let entries = self.connect_all().await;
        self.shared_revision(&entries);
        let running = join_all(entries.into_iter().flatten().map(RunningServer::new)).await;
        ServerSet(running.into_iter().map(Rc::new).collect())
    }

    /// Runs the case on each server that it applies to, and compares their answers. If they differ
    /// and the case may be repeated, it runs again on spare processes, to find the volatile values.
    pub fn run_case<'a>(
        &'a self,
        servers: &'a ServerSet,
        spec: &'a Spec,
        case: &'a Case,
        caller: Option<&'a dyn ManualCaller>,
    ) -> LocalBoxFuture<'a, io::Result<JudgedCase>> {
        Box::pin(async move {
            let mut judged = self.run_once(servers, spec, case, caller).await?;
            let running = servers.running(case);
            if caller.is_some() {
                note_manual_writes(&running, case, &mut judged);
            }
            let earlier = Vec::from_iter(running.iter().map(|one| one.writes.borrow().len()));
            let mut barrier = self.note_history(&running, spec, case, &judged);
            if caller.is_some_and(ManualCaller::was_asked) {
                barrier.get_or_insert_with(|| "a server asked a question".to_owned());
            }
            if barrier.is_none()
                && let Some(error) = self
                    .further_passes(&running, &earlier, case, &mut judged)
                    .await?
            {
                barrier = bar(&running, format!("a second process did not start: {error}"));
            }
            if let Some(why) =
                barrier.filter(|_| judged.wants_pass && may_be_volatile(&judged.comparison))
            {
                let note = format!("It was not repeated to look for volatile values, as {why}.");
                judged.comparison.note.get_or_insert(note);
            }
            Ok(judged)
        })
    }

    /// The first half of [`Self::run_case`], for a search that knows when a repeat is worth its cost.
    pub fn run_once<'a>(
        &'a self,
        servers: &'a ServerSet,
        spec: &'a Spec,
        case: &'a Case,
        caller: Option<&'a dyn ManualCaller>,
    ) -> LocalBoxFuture<'a, io::Result<JudgedCase>> {
        Box::pin(async move {
            let running = servers.running(case);
            let mut runs =
                join_all(running.iter().map(|one| self.first_pass(one, case, caller))).await;
            let mut judged = JudgedCase::new(spec, case, servers.revision());
            if caller.is_some_and(ManualCaller::overlapped) && forget_effects(&mut runs) {
                let note =
                    "Another call ran meanwhile, so changed files and requests were not compared.";
                judged.comparison.note = Some(note.to_owned());
            }
            for (one, run) in running.iter().zip(runs) {
                self.add_result(&mut judged, one.server(), run);
            }
            self.compare(&mut judged)?;
            Ok(judged)
        })
    }

    /// The second half, for the latest case, whether or not it was [remembered](ServerSet::remember).
    pub fn repeat_case<'a>(
        &'a self,
        servers: &'a ServerSet,
        case: &'a Rc<Case>,
        judged: &'a mut JudgedCase,
    ) -> LocalBoxFuture<'a, io::Result<()>> {
        Box::pin(async move {
            let running = servers.running(case);
            let earlier = Vec::from_iter(running.iter().map(|one| {
                let writes = one.writes.borrow();
                let is_last = matches!(writes.last(), Some(StateChange::Case(last)) if Rc::ptr_eq(last, case));
                writes.len() - usize::from(is_last)
            }));
            let failure = self
                .further_passes(&running, &earlier, case, judged)
                .await?;
            failure.map_or(Ok(()), |error| Err(io::Error::other(error)))
        })
    }

    /// Repeats the case for as long as that may clear it. Gives the error, if a spare did not start.
    async fn further_passes(
        &self,
        running: &[&RunningServer],
        earlier: &[usize],
        case: &Case,
        judged: &mut JudgedCase,
    ) -> io::Result<Option<StartError>> {
        let mut spare = 0;
        while judged.wants_pass {
            let repeats = running.iter().zip(earlier);
            let repeats =
                join_all(repeats.map(|(one, earlier)| one.repeat(spare, case, *earlier))).await;
            let runs = match repeats.into_iter().collect::<Result<Vec<_>, _>>() {
                Ok(runs) => runs,
                Err(error) => return Ok(Some(error)),
            };
            for (index, run) in runs.into_iter().enumerate() {
                judged.add_repeat(index, spare + 2, run);
            }
            self.compare(judged)?;
            spare += 1;
        }
        Ok(None)
    }

    async fn first_pass(
        &self,
        one: &RunningServer,
        case: &Case,
        caller: Option<&dyn ManualCaller>,
    ) -> CaseRun {
        if let Some(reason) = &case.skip {
            return CaseRun::not_run(Status::Skipped, reason);
        }
        let (implementation, case_id) = (one.server().id(), &case.id);
        self.context.emit(Event::CaseStarted {
            implementation,
            case_id,
        });
        let run = one.play(case, caller).await;
        let failed = run.status.fails();
        self.context.emit(Event::CaseFinished {
            implementation,
            failed,
        });
        run
    }

    /// Notes what the case means for later repeats. Gives the reason, if it may not be repeated.
    fn note_history(
        &self,
        running: &[&RunningServer],
        spec: &Spec,
        case: &Case,
        judged: &JudgedCase,
    ) -> Option<String> {
        let servers = Vec::from_iter(running.iter().map(|one| Arc::clone(one.server())));
        let known = running.iter().find_map(|one| one.barrier.borrow().clone());
        let own = match self.settings().recheck {
            Recheck::Never => Some("`recheck` is off".to_owned()),
            _ => obstacle(self.settings(), &servers, spec, case, &judged.results),
        };
        if let Some(why) = own {
            return bar(running, why);
        }
        let only_reads = case.origin == Origin::Manual && case.recheck == Some(true);
        if !only_reads && writes(&servers, spec, case, &judged.results) {
            let case = Rc::new(case.clone());
            running.iter().for_each(|one| {
                one.writes
                    .borrow_mut()
                    .push(StateChange::Case(Rc::clone(&case)))
            });
        }
        known
    }
}

/// A person may send a write to some servers only, or cancel it. Their states then differ anyway.
fn note_manual_writes(running: &[&RunningServer], case: &Case, judged: &mut JudgedCase) {
    let are_uneven = running
        .windows(2)
        .any(|two| two[0].manual_writes != two[1].manual_writes);
    if are_uneven && judged.comparison.verdict.fails() {
        let note = "They may not have had the same writes. Restart them to compare like with like.";
        judged.comparison.note = Some(note.to_owned());
    }
    for (one, result) in running
        .iter()
        .zip(&judged.results)
        .filter(|_| case.recheck != Some(true))
    {
        let seen = result.observations.load().unwrap_or_default();
        let sent = seen.first().and_then(|seen| seen.params.as_ref());
        // A cancelled write may or may not have happened, so it is like no other.
        let told = sent.map(|sent| format!("{:?} {:?}", sent.get("name"), sent.get("arguments")));
        one.manual_writes
            .borrow_mut()
            .push(told.unwrap_or_else(|| one.server().id().to_owned()));
    }
}

/// No spare can be brought to their state any more.
fn bar(running: &[&RunningServer], why: String) -> Option<String> {
    for one in running {
        one.barrier.borrow_mut().get_or_insert_with(|| why.clone());
    }
    Some(why)
}

/// Tells whether there were any.
fn forget_effects(runs: &mut [CaseRun]) -> bool {
    let seen = runs.iter_mut().flat_map(|run| &mut run.observations);
    let changes = seen.map(|seen| {
        std::mem::take(&mut seen.files).len()
            + seen.gathered.remove(&Gathered::Requests).iter().count()
    });
    changes.sum::<usize>() > 0
}
