//! One server's way through the specs.

use std::path::Path;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use mcp_parity_model::{Event, Failure, Gap, GapKind, Json, Revision, ServerStatus, Status};
use mcp_parity_process::is_installed;
use mcp_parity_spec::{Case, Scope, Spec, StepAction};
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use super::attempt::{Attempt, case_scope};
use super::slot::{ServerSlot, case_dir};
use super::timing::Stopwatch;
use super::{CaseRun, Finished, SelectedSpec};
use crate::negotiation::StartOutcome;
use crate::server::root_uris;
use crate::{Server, StartError};

pub(crate) struct ServerWorker<'a> {
    pub(crate) index: usize,
    pub(crate) server: &'a Arc<Server>,
    /// Once cancelled, no further case starts on this worker.
    pub(crate) halt: CancellationToken,
    /// In a further pass, the number of its last case.
    pub(crate) repeats_until: Option<usize>,
    pub(crate) finished: UnboundedSender<Finished>,
}

/// The template variables after `beforeAll`, or why it failed.
pub(super) type Prologue = Result<Scope, Vec<Failure>>;

impl ServerWorker<'_> {
    /// A further pass, with a fresh process, workspace and state. Reports nothing if it cannot start.
    pub(crate) async fn repeat(self, revision: Revision, batches: &[Arc<SelectedSpec>]) {
        let server = self.server;
        server.log().is_repeating = true;
        let starting = server.start_fresh(revision);
        if let Some(Ok(connection)) = self.halt.run_until_cancelled(starting).await {
            self.run(Ok(connection), false, batches).await;
        }
        server.log().is_repeating = false;
    }

    /// Reports every case, run or not. With `stopped`, the entry's process has
    /// been ended to make room, and is started again.
    pub(crate) async fn run(
        self,
        entry: StartOutcome,
        stopped: bool,
        batches: &[Arc<SelectedSpec>],
    ) {
        let terms = entry
            .as_ref()
            .ok()
            .map(|first| (first.greeting().clone(), first.client().transport()));
        let unmet_need = |case: &Case| {
            let (greeting, transport) = terms.as_ref()?;
            let under = |revision| case.unmet_need(revision, *transport, &greeting.capabilities);
            let (unmet, mut log) = (under(greeting.revision)?, self.server.log());
            if let Some(own) = log.own_newest.filter(|own| under(*own).is_none()) {
                let (id, shared) = (self.server.id(), greeting.revision);
                let reason =
                    format!("{id} could run it under {own}, but the servers share only {shared}.");
                let gap = Gap::new(GapKind::OlderRevision, &case.id, reason);
                log.gaps.push(gap.or_flag(&format!("--protocol {shared}")));
            }
            Some(unmet)
        };
        let slot = entry.map(|connection| ServerSlot::around(connection, stopped));
        if let (Ok(slot), None) = (&slot, self.repeats_until)
            && self.server.context.settings.compares_lists()
            && let Some(Ok(connection)) = self.halt.run_until_cancelled(slot.connection()).await
        {
            self.halt
                .run_until_cancelled(self.server.record_lists(&connection))
                .await;
        }
        if let (Ok(slot), true) = (&slot, self.server.implementation().isolate) {
            slot.stop().await;
        }
        for batch in batches {
            let mut runnable = Vec::new();
            let lack = self.server.lacking_service(&batch.spec.category);
            let numbers = batch.first..=self.repeats_until.unwrap_or(usize::MAX);
            for ((index, case), _) in batch.spec.cases.iter().enumerate().zip(numbers) {
                let reason = self.skip_reason(&batch.spec, case);
                let skip = reason.or_else(|| unmet_need(case));
                let obstacle = skip.map(|reason| (Status::Skipped, reason));
                let obstacle = obstacle.or_else(|| lack.clone());
                match (
                    obstacle.or_else(|| self.lacking_seal(case).filter(|_| slot.is_ok())),
                    &slot,
                ) {
                    (Some((status, reason)), _) => {
                        self.report(batch, index, CaseRun::not_run(status, reason))
                    }
                    (None, Err(error)) => self.report(batch, index, not_started(error)),
                    (None, Ok(_)) => runnable.push(index),
                }
            }
            if let Ok(slot) = &slot {
                self.run_batch(slot, batch, &runnable).await;
            }
        }
        if let Ok(slot) = slot {
            slot.stop().await;
        }
    }

    fn report(&self, batch: &Arc<SelectedSpec>, index: usize, run: CaseRun) {
        // The other workers go on as far as this case, so that it is still compared.
        let is_first_pass = self.repeats_until.is_none();
        if run.status.fails() && self.server.context.settings.fail_fast && is_first_pass {
            self.halt.cancel();
        }
        // The collector outlives every worker.
        let _ = self.finished.send(Finished {
            batch: Arc::clone(batch),
            index,
            worker: self.index,
            run,
        });
    }

    /// A call that was made up under the seal may do harm without it.
    fn lacking_seal(&self, case: &Case) -> Option<(Status, String)> {
        let is_sealed = self
            .server
            .isolation
            .get()
            .is_some_and(|one| one.plan.seal_name().is_some());
        let is_waived = self.server.implementation().isolation.seal == Some(false);
        let reason = "it has `seal: true`, and the server is not sealed; --no-seal runs it anyway";
        (case.seal && !is_sealed && !is_waived).then(|| (Status::Error, reason.to_owned()))
    }

    fn skip_reason(&self, spec: &Spec, case: &Case) -> Option<String> {
        let categories = self.server.implementation().expected_categories.as_ref();
        if case.skip.is_some() {
            case.skip.clone()
        } else if !case.applies_to(self.server.id()) {
            Some("left out by `onlyFor` or `skipFor`".to_owned())
        } else if categories.is_some_and(|expected| !expected.contains(&spec.category)) {
            Some(format!(
                "`{}` is not among its `expectedCategories`",
                spec.category
            ))
        } else {
            let missing = case
                .requires
                .iter()
                .find(|program| !is_installed(program, Path::new(".")));
            let program = missing?;
            if self.server.context.settings.require_programs {
                let gap = Gap::new(
                    GapKind::MissingProgram,
                    &case.id,
                    format!("It requires `{program}`, which is not on PATH."),
                );
                self.server
                    .log()
                    .gaps
                    .push(gap.or_flag(&shell_words::join(["--skip", &case.id])));
            }
            Some(format!("install `{program}` to run it: not found on PATH"))
        }
    }

    async fn run_batch(&self, slot: &ServerSlot, batch: &Arc<SelectedSpec>, runnable: &[usize]) {
        let (spec, cases) = (&batch.spec, &batch.spec.cases);
        let last_shared = runnable
            .iter()
            .rfind(|index| !is_isolated(self.server, &cases[**index]));
        let last_shared = last_shared.filter(|_| !self.halt.is_cancelled());
        let prologue = match last_shared {
            Some(_) => before_all(slot, spec).await,
            None => Ok(Scope::default()),
        };
        // A failed `afterAll` is told through the last case, which therefore waits for it.
        let mut held = None;
        let mut deliver = |index: usize, run| match last_shared {
            Some(last) if *last == index && !spec.after_all.is_empty() => held = Some(run),
            _ => self.report(batch, index, run),
        };
        let overlap = self.server.context.settings.parallel_tests.max(1);
        // A request to the API belongs to whichever case is running.
        let may_overlap = |index: &usize| {
            overlap > 1 && slot.environment.stand_in.is_none() && !needs_solitude(&cases[*index])
        };
        for group in runnable.chunk_by(|a, b| may_overlap(a) && may_overlap(b)) {
            let prologue = &prologue;
            let attempt = |index: usize, alone| async move {
                (
                    index,
                    self.run_case(slot, spec, &cases[index], prologue, alone)
                        .await,
                )
            };
            if let [index] = *group {
                deliver(index, attempt(index, true).await.1);
                continue;
            }
            let mut runs = stream::iter(group)
                .map(|index| attempt(*index, false))
                .buffer_unordered(overlap);
            let mut spoiled = Vec::new();
            while let Some((index, run)) = runs.next().await {
                match run.spoiled && !is_isolated(self.server, &cases[index]) {
                    true => spoiled.push(index),
                    false => deliver(index, run),
                }
            }
            // One crash takes down all cases in flight. Alone, each shows whether it was to blame.
            spoiled.sort_unstable();
            for index in spoiled {
                deliver(index, attempt(index, true).await.1);
            }
        }
        if let Some(last) = last_shared {
            let failures = after_all(slot, spec, prologue).await;
            if let Some(mut run) = held {
                run.fail_to_run(failures);
                self.report(batch, *last, run);
            }
        }
    }

    async fn run_case(
        &self,
        slot: &ServerSlot,
        spec: &Spec,
        case: &Case,
        prologue: &Prologue,
        alone: bool,
    ) -> CaseRun {
        if self.server.context.settings.fail_fast {
            // Lets the collector judge the last case first.
            tokio::task::yield_now().await;
        }
        if self.halt.is_cancelled() {
            return CaseRun::halted();
        }
        self.server.context.emit(Event::CaseStarted {
            implementation: self.server.id(),
            case_id: &case.id,
        });
        if !is_isolated(self.server, case) {
            return play(slot, case, prologue, alone, None).await;
        }
        let play = async |own: &ServerSlot, prologue: &Prologue| {
            play(own, case, prologue, true, None).await
        };
        Box::pin(play_isolated(slot, spec, case, play)).await
    }
}

/// Has `play` run the case on a fresh process, between the hooks of its spec.
pub(super) async fn play_isolated(
    shared: &ServerSlot,
    spec: &Spec,
    case: &Case,
    play: impl AsyncFnOnce(&ServerSlot, &Prologue) -> CaseRun,
) -> CaseRun {
    let own = match own_slot(shared, case).await {
        Ok(own) => own,
        Err(error) => return not_started(&error),
    };
    let prologue = before_all(&own, spec).await;
    let mut run = play(&own, &prologue).await;
    run.fail_to_run(after_all(&own, spec, prologue).await);
    own.stop().await;
    run
}

/// What the client offers is settled when a process starts, so such a case needs its own.
pub(super) fn is_isolated(server: &Server, case: &Case) -> bool {
    case.isolate
        || case.in_workspace
        || server.implementation().isolate
        || case.client.roots.is_some()
        || !case.client.capabilities.is_empty()
        || case.answered_kinds().next().is_some()
}

async fn own_slot(shared: &ServerSlot, case: &Case) -> Result<ServerSlot, StartError> {
    let server = &shared.server;
    let environment = server.new_environment().await?;
    let mut profile = server.profile(&environment)?;
    if let Some(roots) = &case.client.roots {
        let dir = case_dir(&environment, case);
        let scope = case_scope(environment.scope(server.id()), case, &dir)?;
        profile.roots = Some(root_uris(roots, &scope)?);
    }
    let declared = &mut profile.capabilities;
    declared.extend(case.client.capabilities.clone());
    for kind in case.answered_kinds() {
        declared
            .entry(kind.to_owned())
            .or_insert(Json::Object(Default::default()));
    }
    Ok(ServerSlot::new(
        server,
        shared.revision,
        environment,
        profile,
    ))
}

fn not_started(error: &StartError) -> CaseRun {
    match error.status {
        ServerStatus::Skipped => CaseRun::not_run(Status::Skipped, &error.reason),
        _ => CaseRun::not_run(Status::Error, format!("the server is not ready: {error}")),
    }
}

/// Exact text takes whichever reply no request claims, a restart ends the others' process, and
/// a scenario takes every notification and question for its own.
pub(super) fn needs_solitude(case: &Case) -> bool {
    let disruptive =
        |action: &StepAction| matches!(action, StepAction::Restart | StepAction::Raw(_));
    case.serial || case.is_scenario() || case.steps.iter().any(|step| disruptive(&step.action))
}

pub(super) async fn play(
    slot: &ServerSlot,
    case: &Case,
    prologue: &Prologue,
    alone: bool,
    stopwatch: Option<Stopwatch>,
) -> CaseRun {
    match prologue {
        _ if slot.server.context.interrupt.is_cancelled() => CaseRun::halted(),
        Ok(scope) => {
            let mut attempt = Attempt::of_case(slot, case, scope.clone(), alone);
            attempt.stopwatch = stopwatch;
            attempt.play(case).await
        }
        Err(failures) => CaseRun::unable(failures.clone()),
    }
}

pub(super) async fn before_all(slot: &ServerSlot, spec: &Spec) -> Prologue {
    let mut attempt = Attempt::in_workspace(slot, slot.environment.scope(slot.server.id()));
    begin_hooks(slot, spec, "beforeAll");
    attempt.set_up("beforeAll", &spec.before_all).await;
    let (scope, run) = attempt.end();
    if run.failures.is_empty() {
        Ok(scope)
    } else {
        Err(run.failures)
    }
}

pub(super) async fn after_all(slot: &ServerSlot, spec: &Spec, prologue: Prologue) -> Vec<Failure> {
    let scope = prologue.unwrap_or_else(|_| slot.environment.scope(slot.server.id()));
    let mut attempt = Attempt::in_workspace(slot, scope);
    begin_hooks(slot, spec, "afterAll");
    attempt.tear_down("afterAll", &spec.after_all).await;
    attempt.end().1.failures
}

fn begin_hooks(slot: &ServerSlot, spec: &Spec, name: &str) {
    if let Some(stand_in) = &slot.environment.stand_in {
        stand_in.begin_case(
            Some(format!("{}/{name}", spec.tool).into()),
            spec.upstream.as_deref(),
        );
    }
}
