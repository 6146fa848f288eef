//! One case on one slot, from its folder to its teardown.
//!
//! A future is as large as its largest path, and is copied as it is passed on. So here and in the
//! steps, the paths that a plain call does not take are boxed.

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use futures_util::future::LocalBoxFuture;
use mcp_parity_model::{Direction, Ending, Failure, Frame, Status, WireMessage};
use mcp_parity_process::OutputPosition;
use mcp_parity_protocol::Completed;
use mcp_parity_spec::{Case, Hook, Scope, Step, TemplateError};

use super::scenario::ScenarioState;
use super::slot::{ServerSlot, case_dir};
use super::timing::Stopwatch;
use super::{CaseRun, ManualCaller};
use crate::Connection;
use crate::files::{holds_few_files, in_background_unless, remove_tree};

const MAX_WIRE_MESSAGES: usize = 100;

pub(super) struct Attempt<'a> {
    pub(super) slot: &'a ServerSlot,
    pub(super) case_id: Option<Arc<str>>,
    pub(super) dir: PathBuf,
    pub(super) scope: Scope,
    /// No other case is in flight, so all changes in the workspace are this one's.
    pub(super) alone: bool,
    /// Its `dir` exists, and its steps' changes to files are looked for.
    pub(super) has_files: bool,
    pub(super) run: CaseRun,
    pub(super) scene: ScenarioState,
    /// Present while the case is being timed. Its files are not watched then.
    pub(super) stopwatch: Option<Stopwatch>,
    /// Present for a call that a person makes.
    pub(super) caller: Option<&'a dyn ManualCaller>,
    /// Why the server took no part in that call after all.
    pub(super) left_out: Option<String>,
    /// Each observation gets the notifications that came before its reply, expected or not.
    pub(super) keeps_notifications: bool,
    began: Instant,
    /// Its folder was made, so its teardown is due.
    has_entered: bool,
    /// The process last spoken to, and where its stderr stood when the case first did.
    spoken_to: Option<(Arc<Connection>, OutputPosition)>,
}

pub(super) fn case_scope(
    mut scope: Scope,
    case: &Case,
    dir: &Path,
) -> Result<Scope, TemplateError> {
    scope.set("dir", dir.to_string_lossy().into_owned().into());
    scope.set_templated(&case.variables)?;
    Ok(scope)
}

impl<'a> Attempt<'a> {
    /// For the hooks of a whole spec, whose `dir` is the workspace.
    pub(super) fn in_workspace(slot: &'a ServerSlot, mut scope: Scope) -> Self {
        let dir = slot.environment.workspace().to_path_buf();
        scope.set("dir", dir.to_string_lossy().into_owned().into());
        Self::new(slot, dir, scope)
    }

    fn new(slot: &'a ServerSlot, dir: PathBuf, scope: Scope) -> Self {
        Self {
            slot,
            case_id: None,
            dir,
            scope,
            alone: true,
            has_files: true,
            run: CaseRun::new(),
            scene: ScenarioState::new(slot.server.context.settings.limits),
            stopwatch: None,
            caller: None,
            left_out: None,
            keeps_notifications: false,
            began: Instant::now(),
            has_entered: false,
            spoken_to: None,
        }
    }

    pub(super) fn of_case(slot: &'a ServerSlot, case: &Case, scope: Scope, alone: bool) -> Self {
        if !case.is_fileless {
            slot.use_files();
        }
        let mut attempt = Self::new(slot, case_dir(&slot.environment, case), scope);
        attempt.case_id = Some(case.id.as_str().into());
        (attempt.alone, attempt.has_files) = (alone, slot.has_files());
        attempt.scene.is_scenario = case.is_scenario();
        attempt
    }

    /// Sets the case up, takes its steps, and tears it down.
    pub(super) async fn play(mut self, case: &Case) -> CaseRun {
        self.begin(case).await;
        self.take_steps(case).await;
        self.run.server_time = self.stopwatch.take().unwrap_or_default().elapsed();
        self.finish(case).await
    }

    /// Makes the case's folder, and sets it up.
    pub(super) async fn begin(&mut self, case: &Case) {
        if let Some(stand_in) = &self.slot.environment.stand_in {
            stand_in.begin_case(self.case_id.clone(), case.upstream.as_deref());
        }
        match self.enter(case) {
            Ok(()) => {
                self.has_entered = true;
                self.set_up("setup", &case.setup).await;
            }
            Err(problem) => {
                self.run
                    .fail_to_run([Failure::new("setup", problem).at(case.position.as_ref())]);
            }
        }
    }

    /// Tears the case down, and removes its folder.
    pub(super) async fn finish(mut self, case: &Case) -> CaseRun {
        if self.has_entered {
            self.close_scene().await;
            self.tear_down("teardown", &case.teardown).await;
        }
        self.leave().await;
        self.end().1
    }

    fn enter(&mut self, case: &Case) -> Result<(), String> {
        let scope = case_scope(std::mem::take(&mut self.scope), case, &self.dir);
        self.scope = scope.map_err(|error| error.to_string())?;
        if !self.has_files {
            return Ok(());
        }
        if self.slot.environment.workspace().is_symlink() {
            return Err("the workspace was replaced by a link".to_owned());
        }
        std::fs::create_dir_all(&self.dir)
            .map_err(|cause| format!("its folder could not be made: {cause}"))
    }

    async fn leave(&self) {
        // What will not go now is tried again with the whole workspace.
        if self.has_files
            && self.dir != self.slot.environment.workspace()
            && !self.slot.environment.workspace().is_symlink()
            && std::fs::remove_dir(&self.dir).is_err()
        {
            let dir = self.dir.clone();
            let is_small = holds_few_files(&dir);
            let _ = in_background_unless(is_small, move || remove_tree(&dir)).await;
        }
    }

    /// Runs hooks until one fails or the run is interrupted.
    pub(super) async fn set_up(&mut self, name: &str, hooks: &[Hook]) {
        let interrupt = &self.slot.server.context.interrupt;
        for hook in hooks {
            match interrupt.run_until_cancelled(self.hook(name, hook)).await {
                Some(true) => {}
                Some(false) => return,
                None => return self.interrupted().await,
            }
        }
    }

    /// Runs every hook, whatever has happened.
    pub(super) async fn tear_down(&mut self, name: &str, hooks: &[Hook]) {
        for hook in hooks {
            self.hook(name, hook).await;
        }
    }

    fn hook<'s>(&'s mut self, name: &'s str, hook: &'s Hook) -> LocalBoxFuture<'s, bool> {
        Box::pin(async move {
            self.slot.use_files();
            let Err(problem) = self.act(&hook.action, hook.timeout).await else {
                return true;
            };
            let failure = Failure::new(name, format!("`{name}` failed: {problem}"));
            self.run.fail_to_run([failure.at(hook.position.as_ref())]);
            false
        })
    }

    pub(super) fn is_going_well(&self) -> bool {
        self.run.status == Status::Passed
    }

    /// Later steps rest on earlier ones, so the first that fails ends the case.
    pub(super) async fn take_steps(&mut self, case: &Case) {
        for (index, step) in case.steps.iter().enumerate() {
            if !self.is_going_well() {
                return;
            }
            self.take_step(index, step).await;
        }
    }

    pub(super) fn take_step<'s>(
        &'s mut self,
        index: usize,
        step: &'s Step,
    ) -> LocalBoxFuture<'s, ()> {
        Box::pin(async move {
            let interrupt = &self.slot.server.context.interrupt;
            let taken = interrupt.run_until_cancelled(pin!(self.step(step))).await;
            let Some(taken) = taken else {
                return self.interrupted().await;
            };
            let (status, mut failures) = match taken {
                Ok(unmet) if unmet.is_empty() => return,
                Ok(unmet) => (Status::Failed, unmet),
                Err(problem) => (Status::Error, vec![Failure::new("step", problem)]),
            };
            for failure in &mut failures {
                failure.step = Some(index);
                failure.position = failure.position.take().or_else(|| step.position.clone());
            }
            self.run.status = status;
            self.run.failures.extend(failures);
        })
    }

    /// The server may still be at work on the abandoned request, and would hold up the teardown.
    async fn interrupted(&mut self) {
        self.run = CaseRun::halted();
        if let Some((connection, _)) = self.spoken_to.take() {
            self.slot.discard(&connection).await;
        }
    }

    pub(super) async fn connection(&mut self) -> Result<Arc<Connection>, String> {
        let connection = match self.guest().await? {
            Some(guest) => guest,
            None => self.slot.connection().await.map_err(|error| {
                self.run.stderr.clone_from(&error.stderr);
                format!("the server could not be started again: {error}")
            })?,
        };
        if !self.slot.is_held {
            self.scene.attend(&connection);
        }
        if self
            .spoken_to
            .as_ref()
            .is_none_or(|(known, _)| !Arc::ptr_eq(known, &connection))
        {
            self.keep_stderr();
            self.spoken_to = Some((Arc::clone(&connection), connection.link().stderr_mark()));
        }
        Ok(connection)
    }

    pub(super) fn last_connection(&self) -> Option<&Connection> {
        self.spoken_to.as_ref().map(|(connection, _)| &**connection)
    }

    pub(super) fn keep_wire(&mut self, wire: &[(Direction, Arc<Frame>)]) {
        let messages = wire
            .iter()
            .map(|(direction, frame)| WireMessage::new(*direction, frame));
        self.run.wire.extend(messages);
        // The first request and the latest messages tell the most.
        if self.run.wire.len() > MAX_WIRE_MESSAGES {
            self.run
                .wire
                .drain(1..=self.run.wire.len() - MAX_WIRE_MESSAGES);
        }
    }

    /// Keeps an answer's messages, and has a process that crashed or hangs replaced.
    pub(super) async fn note(&mut self, answer: &Completed, connection: &Arc<Connection>) {
        self.keep_wire(&answer.wire);
        if let Ending::Refused(refusal) = &answer.exchange.ending {
            self.slot.server.log().unauthorized |= refusal.wants_authorization();
        } else if answer.exchange.reply().is_none() && !self.slot.is_held {
            self.run.spoiled = true;
            self.slot.discard(connection).await;
        }
    }

    fn keep_stderr(&mut self) {
        let Some((connection, mark)) = self.spoken_to.take() else {
            return;
        };
        let written = connection.link().stderr_since(mark);
        if !self.run.stderr.is_empty() && !written.is_empty() {
            self.run.stderr.push('\n');
        }
        self.run.stderr.push_str(&written);
    }

    /// The variables as the hooks left them, and what happened.
    pub(super) fn end(mut self) -> (Scope, CaseRun) {
        if let Some(reason) = self.left_out {
            return (self.scope, CaseRun::not_run(Status::Skipped, reason));
        }
        self.run.duration = self.began.elapsed();
        self.keep_stderr();
        let (environment, run) = (&self.slot.environment, &mut self.run);
        let dir = Some(self.dir.as_path()).filter(|dir| *dir != environment.workspace());
        environment.mask(&mut run.observations, dir);
        environment.mask(&mut run.failures, dir);
        environment.mask(&mut run.wire, dir);
        environment.mask(&mut run.stderr, dir);
        (self.scope, self.run)
    }
}
