//! Servers side by side, for a command that decides on each request from the answers so far.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use futures_util::future::join_all;
use mcp_parity_model::{CaseResult, Comparison, Failure, Json, Texts};
use mcp_parity_protocol::Request;
use mcp_parity_spec::{Expect, JsonTemplate, Step, StepAction, Template};
use tokio::sync::Mutex;

use super::attempt::Attempt;
use super::stage::Stage;
use crate::files::{Snapshot, copy_tree, in_background, remove_tree};
use crate::{Connection, StartError};

/// A process and a workspace for each server. A process that crashes or hangs is replaced.
pub struct Panel {
    run: String,
    seats: Vec<Seat>,
}

struct Seat {
    stage: Stage,
    /// The workspace as every case is to find it.
    tidy: Mutex<Arc<Snapshot>>,
}

impl Panel {
    pub(crate) async fn around(run: &str, connections: Vec<Connection>) -> Self {
        let seats = connections
            .into_iter()
            .map(|open| Seat::new(Stage::around(open, false)));
        Self {
            run: run.to_owned(),
            seats: join_all(seats).await,
        }
    }

    /// Another panel of the same servers, with fresh processes, workspaces and state.
    pub async fn fresh(&self) -> Result<Self, StartError> {
        let seats = self.seats.iter().map(async |Seat { stage, .. }| {
            let server = &stage.server;
            let place = server.new_place().await.inspect_err(|error| {
                server
                    .ledger()
                    .lost
                    .get_or_insert_with(|| error.to_string());
            })?;
            let profile = server.profile(&place)?;
            let stage = Stage::new(server, stage.revision, place, profile);
            stage.connection().await?;
            Ok(Seat::new(stage).await)
        });
        let seats: Result<_, StartError> = join_all(seats).await.into_iter().collect();
        Ok(Self {
            run: self.run.clone(),
            seats: seats?,
        })
    }

    /// Each server's id and workspace.
    pub fn workspaces(&self) -> impl Iterator<Item = (&str, &Path)> {
        let stages = self.seats.iter().map(|seat| &seat.stage);
        stages.map(|stage| (stage.server.id(), stage.place.workspace()))
    }

    /// Each server's connection, in the order of [`Self::workspaces`].
    pub async fn connections(&self) -> Result<Vec<Arc<Connection>>, StartError> {
        let connections = self.seats.iter().map(|seat| seat.stage.connection());
        join_all(connections).await.into_iter().collect()
    }

    /// Sends the `requests`, each a method and its params, to the servers `among`, all at once.
    /// `{{ workspace }}` in a text is each server's own; nothing else is a template.
    ///
    /// With `watch`, the results tell which files changed, and those are then put back.
    pub async fn play(
        &self,
        case: &Comparison,
        requests: &[(&str, Json)],
        among: &[String],
        watch: bool,
    ) -> Vec<CaseResult> {
        let seats = self.seats.iter();
        let seats = seats.filter(|seat| among.iter().any(|id| id == seat.stage.server.id()));
        join_all(seats.map(|seat| seat.play(&self.run, case, requests, watch))).await
    }

    /// Puts back what requests that were not watched have changed. Tells whether there was any.
    pub async fn tidy(&self) -> bool {
        let changed = self.seats.iter().map(async |seat| {
            let now = seat.stage.snapshot(seat.stage.place.workspace()).await;
            let has_changed = now.differs_from(&*seat.tidy.lock().await);
            if has_changed {
                seat.restore().await;
            }
            has_changed
        });
        join_all(changed).await.contains(&true)
    }

    /// Ends the processes in good order.
    pub async fn stop(self) {
        join_all(self.seats.iter().map(|seat| seat.stage.stop())).await;
    }
}

impl Seat {
    async fn new(stage: Stage) -> Self {
        let tidy = Mutex::new(stage.snapshot(stage.place.workspace()).await);
        Self { stage, tidy }
    }

    async fn play(
        &self,
        run: &str,
        case: &Comparison,
        requests: &[(&str, Json)],
        watch: bool,
    ) -> CaseResult {
        let (stage, began) = (&self.stage, Instant::now());
        let workspace = stage.place.workspace().to_string_lossy();
        let mut attempt = Attempt::in_workspace(stage, stage.place.scope(stage.server.id()));
        for (method, params) in requests {
            let mut params = params.clone();
            params.rewrite(&|text| {
                let placeholder = "{{ workspace }}";
                text.contains(placeholder)
                    .then(|| text.replace(placeholder, &workspace))
            });
            if let Err(problem) = send(&mut attempt, method, params, watch).await {
                attempt.run.fail_to_run([Failure::new("step", problem)]);
                break;
            }
        }
        attempt.run.duration = began.elapsed();
        let played = attempt.end().1;
        if played
            .observations
            .iter()
            .any(|seen| !seen.files.is_empty())
        {
            self.restore().await;
        }
        let mut result = played.into_result(run, stage.server.id(), case);
        result.revision = Some(stage.revision);
        result
    }

    async fn restore(&self) {
        let (server, workspace) = (&self.stage.server, self.stage.place.workspace());
        let own = server.implementation().fixture.clone();
        let fixture = own.or_else(|| server.context.settings.fixture.clone());
        let path = workspace.to_path_buf();
        if let Err(cause) = in_background(move || refill(&path, fixture.as_deref())).await {
            let reason = format!("its workspace could not be put back: {cause}");
            server.ledger().lost.get_or_insert(reason);
        }
        *self.tidy.lock().await = self.stage.snapshot(workspace).await;
    }
}

async fn send(
    attempt: &mut Attempt<'_>,
    method: &str,
    params: Json,
    watch: bool,
) -> Result<(), String> {
    if watch {
        let mut step = Step::new(StepAction::Request {
            method: Template::literal(method),
            params: Some(JsonTemplate::literal(params)),
        });
        step.expect = Expect::any();
        return attempt.step(&step).await.map(drop);
    }
    let request = Request::new(method, Some(params), attempt.timeout(None));
    let (observation, _) = attempt.exchange(request).await?;
    attempt.run.observations.push(observation);
    Ok(())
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
