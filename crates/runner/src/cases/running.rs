//! One running server, for a command that decides on each case from the answers so far.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use mcp_parity_model::{Observation, Origin, Outcome};
use mcp_parity_spec::{Case, Scope, Step};
use tokio::sync::Mutex;

use super::CaseRun;
use super::attempt::Attempt;
use super::slot::ServerSlot;
use crate::files::{copy_tree, in_background, remove_tree};
use crate::{Connection, Server, StartError};

/// The person behind a call that is made by hand.
pub trait ManualCaller {
    /// Is ready once the request to `server` is to be cancelled, in place of the run's timeout.
    fn stop<'a>(&'a self, server: &'a str) -> LocalBoxFuture<'a, Stop>;
    /// Whether another call ran at the same time, so that changed files may be that one's.
    fn overlapped(&self) -> bool;
    /// Whether a server asked the person something, which a repeat could not.
    fn was_asked(&self) -> bool;
    /// Hears that the request never got to `server`, which is left out of the case.
    fn lose(&self, server: &str, reason: String);
}

pub enum Stop {
    /// With the words for it. The request counts as unanswered.
    TimedOut(String),
    /// The server is left out of the case.
    Cancelled,
}

#[derive(Clone)]
pub(super) enum StateChange {
    Case(Rc<Case>),
    /// The workspace was put back.
    Tidied,
}

/// A process with its workspace, and the spare processes on which its cases are repeated.
pub struct RunningServer {
    slot: ServerSlot,
    /// What has changed its state so far. A spare gets the same before a repeat.
    pub(super) writes: RefCell<Vec<StateChange>>,
    /// Its variables, with what generated cases have captured.
    pub(super) scope: RefCell<Scope>,
    /// What a person has sent it that may have changed its state.
    pub(super) manual_writes: RefCell<Vec<String>>,
    /// Why no more of its cases are repeated.
    pub(super) barrier: RefCell<Option<String>>,
    /// One for each further pass, started when it is first needed.
    spares: Mutex<Vec<RunningServer>>,
    /// For a spare: how many of the `writes` it has had.
    replayed: Cell<usize>,
}

impl RunningServer {
    /// A process that crashes or hangs is replaced before the next case.
    pub async fn new(connection: Connection) -> Self {
        let server = Self::of(ServerSlot::around(connection, false));
        server.mark_pristine().await;
        server
    }

    /// The caller keeps the conversation: it hears the server's questions, and nothing restarts.
    pub fn held(connection: Arc<Connection>) -> Self {
        let mut slot = ServerSlot::around(connection, false);
        slot.is_held = true;
        Self::of(slot)
    }

    fn of(slot: ServerSlot) -> Self {
        Self {
            scope: RefCell::new(slot.environment.scope(slot.server.id())),
            slot,
            writes: RefCell::default(),
            manual_writes: RefCell::default(),
            barrier: RefCell::default(),
            spares: Mutex::default(),
            replayed: Cell::default(),
        }
    }

    /// The same server, with a fresh process, workspace and state.
    pub(super) async fn fresh(&self) -> Result<Self, StartError> {
        let ServerSlot {
            server, revision, ..
        } = &self.slot;
        Ok(Self::new(server.start_fresh(*revision).await?).await)
    }

    pub fn server(&self) -> &Arc<Server> {
        &self.slot.server
    }

    pub(super) fn revision(&self) -> mcp_parity_model::Revision {
        self.slot.revision
    }

    pub fn workspace(&self) -> &Path {
        self.slot.environment.workspace()
    }

    pub async fn connection(&self) -> Result<Arc<Connection>, StartError> {
        self.slot.connection().await
    }

    /// Takes one step outside any case. Nothing is masked, compared or recorded.
    pub fn take_step<'a>(&'a self, step: &'a Step) -> LocalBoxFuture<'a, Observation> {
        Box::pin(async move {
            let mut attempt = self.attempt_in_workspace();
            (attempt.has_files, attempt.keeps_notifications) = (false, true);
            let problem = attempt.step(step).await.err();
            attempt.run.observations.pop().unwrap_or_else(|| {
                let mut lost = Observation::new("", Outcome::Crash);
                lost.detail = problem;
                lost
            })
        })
    }

    fn attempt_in_workspace(&self) -> Attempt<'_> {
        Attempt::in_workspace(&self.slot, self.scope.borrow().clone())
    }

    /// Only a spec's case has a folder of its own.
    pub(super) async fn play(&self, case: &Case, caller: Option<&dyn ManualCaller>) -> CaseRun {
        if case.origin == Origin::Spec {
            let scope = self.slot.environment.scope(self.server().id());
            return Attempt::of_case(&self.slot, case, scope, true)
                .play(case)
                .await;
        }
        let mut attempt = self.attempt_in_workspace();
        (attempt.has_files, attempt.caller) = (!case.is_fileless, caller);
        attempt.take_steps(case).await;
        let (scope, run) = attempt.end();
        if case.origin == Origin::Generated {
            self.scope.replace(scope);
        }
        run
    }

    /// Plays the case on the spare at `index`, once that has had the first `earlier` writes. With
    /// another history, a count that differs would change too, and pass for volatile.
    pub(super) async fn repeat(
        &self,
        index: usize,
        case: &Case,
        earlier: usize,
    ) -> Result<CaseRun, StartError> {
        let mut spares = self.spares.lock().await;
        while spares.len() <= index {
            spares.push(self.fresh().await?);
        }
        let spare = &spares[index];
        let replayed = spare.replayed.replace(self.writes.borrow().len());
        for position in replayed..earlier {
            let missed = self.writes.borrow()[position].clone();
            match missed {
                StateChange::Case(case) => drop(spare.play(&case, None).await),
                StateChange::Tidied => drop(spare.restore_if_changed().await),
            }
        }
        Ok(spare.play(case, None).await)
    }

    /// Puts back the files that cases changed, and tells whether there were any.
    pub(super) async fn tidy(&self) -> bool {
        let had_changed = self.restore_if_changed().await;
        self.writes
            .borrow_mut()
            .extend(had_changed.then_some(StateChange::Tidied));
        had_changed
    }

    async fn restore_if_changed(&self) -> bool {
        self.slot
            .refresh(&self.slot.listing, self.workspace())
            .await;
        let has_changed = self.slot.listing.lock().await.differs_from_mark();
        if has_changed {
            self.restore().await;
        }
        has_changed
    }

    /// The workspace is now as the fixture fills it.
    async fn mark_pristine(&self) {
        self.slot
            .refresh(&self.slot.listing, self.workspace())
            .await;
        self.slot.listing.lock().await.mark();
    }

    async fn restore(&self) {
        let (path, fixture) = (self.workspace().to_path_buf(), self.server().fixture());
        if let Err(cause) = in_background(move || refill(&path, fixture.as_deref())).await {
            let reason = format!("its workspace could not be put back: {cause}");
            self.server().log().lost.get_or_insert(reason);
        }
        self.mark_pristine().await;
    }

    /// Ends the process in good order, for the rules to see. The spares are killed with `self`.
    pub async fn stop(&self) {
        self.slot.stop().await;
    }
}

/// The folder itself stays, since a process may have it open.
fn refill(workspace: &Path, fixture: Option<&Path>) -> std::io::Result<()> {
    if workspace.is_symlink() || workspace.is_file() {
        std::fs::remove_file(workspace)?;
    }
    std::fs::create_dir_all(workspace)?;
    for entry in std::fs::read_dir(workspace)? {
        remove_tree(&entry?.path())?;
    }
    fixture.map_or(Ok(()), |fixture| copy_tree(fixture, workspace))
}
