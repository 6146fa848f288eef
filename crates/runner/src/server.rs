use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use mcp_parity_model::{Event, Revision, ServerRecord, ServerStatus};
use mcp_parity_process::{Launch, is_installed, run_task};
use mcp_parity_protocol::{OpenError, Opening, Profile};
use mcp_parity_rules::Watched;
use mcp_parity_spec::{ClientSettings, Implementation, Scope, TemplateError};

use crate::files::in_background;
use crate::ledger::Ledger;
use crate::session::Context;
use crate::{Connection, Link, Place};

/// Long enough for `npx -y` to download a server.
const DEFAULT_STARTUP_TIMEOUT: Duration = Duration::from_secs(30);
/// A server may ask for a fresh process once for each revision.
const MAX_STARTS: usize = Revision::ALL.len();

/// One implementation in a session: it starts processes, and keeps what they showed.
pub struct Server {
    implementation: Implementation,
    pub(crate) context: Arc<Context>,
    /// Set once a process has outlived its stdin.
    pub(crate) lingers: OnceLock<()>,
    ledger: Mutex<Ledger>,
}

/// Why a server is not ready.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct StartError {
    pub status: ServerStatus,
    pub reason: String,
    pub stderr: String,
    /// It runs, but not under the revision that was asked for.
    pub other_revision: bool,
}

impl StartError {
    pub(crate) fn new(status: ServerStatus, reason: impl ToString) -> Self {
        Self {
            status,
            reason: reason.to_string(),
            stderr: String::new(),
            other_revision: false,
        }
    }

    pub(crate) fn unavailable(reason: impl ToString) -> Self {
        Self::new(ServerStatus::Unavailable, reason)
    }
}

impl From<TemplateError> for StartError {
    fn from(error: TemplateError) -> Self {
        Self::unavailable(error)
    }
}

impl Server {
    pub(crate) fn new(implementation: Implementation, context: Arc<Context>) -> Self {
        Self {
            implementation,
            context,
            lingers: OnceLock::new(),
            ledger: Mutex::default(),
        }
    }

    pub fn id(&self) -> &str {
        &self.implementation.id
    }

    pub fn implementation(&self) -> &Implementation {
        &self.implementation
    }

    pub(crate) fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add_watched(&self, watched: Watched) {
        self.ledger().add(watched);
    }

    /// Checks `requires`, and runs `prepare`.
    pub async fn prepare(&self) -> Result<(), StartError> {
        let Implementation {
            requires,
            cwd,
            prepare,
            ..
        } = &self.implementation;
        let missing = requires
            .iter()
            .filter(|program| !is_installed(program, cwd));
        let missing: Vec<_> = missing.map(|program| format!("`{program}`")).collect();
        if !missing.is_empty() {
            let required = self.context.settings.require_all;
            let status = if required {
                ServerStatus::Unavailable
            } else {
                ServerStatus::Skipped
            };
            let reason = format!(
                "install {} to run it: not found on PATH",
                missing.join(" and ")
            );
            return Err(StartError::new(status, reason));
        }
        if let Some(command) = prepare {
            self.context.emit(Event::Preparing {
                implementation: self.id(),
            });
            let mut scope = Scope::default();
            scope.set("implementation", self.id().into());
            run_task(&Launch::new(command.render(&scope)?, cwd), None)
                .await
                .map_err(|error| {
                    let reason = format!("`prepare` failed: {error}");
                    StartError {
                        stderr: error.output,
                        ..StartError::unavailable(reason)
                    }
                })?;
        }
        self.context.emit(Event::Starting {
            implementation: self.id(),
        });
        Ok(())
    }

    /// Fresh private folders, with the fixture in the workspace.
    pub async fn new_place(&self) -> Result<Arc<Place>, StartError> {
        let fixture = self
            .implementation
            .fixture
            .clone()
            .or_else(|| self.context.settings.fixture.clone());
        let place = in_background(move || Place::new(fixture.as_deref())).await;
        let failed =
            |cause| StartError::unavailable(format!("its workspace could not be made: {cause}"));
        place.map(Arc::new).map_err(failed)
    }

    /// What the config has the client offer to this server.
    pub fn profile(&self, place: &Place) -> Result<Profile, StartError> {
        Ok(profile(
            &self.implementation.client,
            &place.scope(self.id()),
        )?)
    }

    /// Starts a process, and says nothing to it yet.
    pub fn launch(
        self: &Arc<Self>,
        place: &Arc<Place>,
        profile: &Profile,
    ) -> Result<Link, StartError> {
        let mut launch = render_launch(&self.implementation, &place.scope(self.id()))?;
        launch.marker = Some(place.state().to_owned());
        Link::spawn(self, place, &launch, profile).map_err(StartError::unavailable)
    }

    /// Connects in a fresh place under `revision`, or the nearest one that the server offers.
    pub async fn connect(self: &Arc<Self>, revision: Revision) -> Result<Connection, StartError> {
        let place = self.new_place().await?;
        self.open(&place, &self.profile(&place)?, revision, true)
            .await
    }

    /// Connects under a revision that the server has spoken before.
    pub async fn reconnect(
        self: &Arc<Self>,
        place: &Arc<Place>,
        profile: &Profile,
        revision: Revision,
    ) -> Result<Connection, StartError> {
        let connection = self.open(place, profile, revision, false).await?;
        if connection.revision() != revision {
            let reason = format!(
                "it spoke {revision} before, and {} now",
                connection.revision()
            );
            return Err(StartError::new(ServerStatus::Broken, reason));
        }
        Ok(connection)
    }

    async fn open(
        self: &Arc<Self>,
        place: &Arc<Place>,
        profile: &Profile,
        mut revision: Revision,
        mut may_nudge: bool,
    ) -> Result<Connection, StartError> {
        let mut earlier = Vec::new();
        loop {
            let began = Instant::now();
            let link = self.launch(place, profile)?;
            let is_idle = || link.process().is_idle();
            let mut opening = Opening::new(revision, self.startup_timeout());
            opening.is_idle = may_nudge.then_some(&is_idle);
            let error = match link.client().open(&opening).await {
                Ok(greeting) => {
                    earlier
                        .into_iter()
                        .for_each(|watched| self.add_watched(watched));
                    return ready(Connection::new(link, greeting, began.elapsed())).await;
                }
                Err(error) => error,
            };
            link.terminate().await;
            let watched = link.take_watched();
            match error {
                OpenError::Retry {
                    revision: next,
                    nudged,
                } if earlier.len() < MAX_STARTS => {
                    earlier.extend(watched.filter(|_| !nudged));
                    (revision, may_nudge) = (next, may_nudge && !nudged);
                }
                error => {
                    return Err(self.failure(&error, &link, earlier.into_iter().chain(watched)));
                }
            }
        }
    }

    pub fn startup_timeout(&self) -> Duration {
        let default = DEFAULT_STARTUP_TIMEOUT.max(self.context.settings.timeout);
        self.implementation.startup_timeout.unwrap_or(default)
    }

    fn failure(
        &self,
        error: &OpenError,
        link: &Link,
        seen: impl Iterator<Item = Watched>,
    ) -> StartError {
        let answered = !matches!(error, OpenError::Closed(_) | OpenError::Silent(_));
        for mut watched in seen {
            // A server that never ran broke no rule by dying, but what it printed may say why.
            if !answered {
                watched
                    .findings
                    .retain(|finding| finding.rule.starts_with("stdio/"));
                watched.coverage.clear();
            }
            self.add_watched(watched);
        }
        let status = if answered {
            ServerStatus::Broken
        } else {
            ServerStatus::Unavailable
        };
        let mut failure = StartError::new(status, error);
        failure.other_revision = matches!(error, OpenError::Refused(_));
        failure.stderr = link.stderr();
        link.place.mask(&mut failure.stderr, None);
        failure
    }

    /// Puts the outcome of a start into the report, and announces it.
    pub fn record(&self, revision: Option<Revision>, started: Result<&Connection, &StartError>) {
        let status = started.map_or_else(|error| error.status, |_| ServerStatus::Ready);
        let mut record = ServerRecord::new(self.id(), &self.implementation.target(), status);
        record.name.clone_from(&self.implementation.name);
        record.language.clone_from(&self.implementation.language);
        record.revision = revision;
        match started {
            Ok(connection) => {
                record.startup = Some(milliseconds(connection.startup));
                record
                    .server_info
                    .clone_from(&connection.greeting().server_info);
                record.capabilities = Some(connection.greeting().capabilities.clone());
                record.tools = connection.tools().to_vec();
                connection.link().place.mask(&mut record, None);
            }
            Err(error) => {
                record.reason = Some(error.reason.clone());
                record.stderr = Some(error.stderr.clone()).filter(|text| !text.is_empty());
            }
        }
        self.ledger().records.push(record.clone());
        self.context.secrets.remove_from(&mut record);
        self.context.emit(Event::Server(&record));
    }
}

async fn ready(connection: Connection) -> Result<Connection, StartError> {
    match connection.load_tools().await {
        Ok(()) => Ok(connection),
        Err(reason) => {
            let mut failure = StartError::new(ServerStatus::Broken, reason);
            failure.stderr = connection.link().stderr();
            connection.link().place.mask(&mut failure.stderr, None);
            Err(failure)
        }
    }
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

pub(crate) fn render_launch(
    implementation: &Implementation,
    scope: &Scope,
) -> Result<Launch, TemplateError> {
    let argv = implementation.command.iter().map(|word| word.render(scope));
    let mut launch = Launch::new(argv.collect::<Result<_, _>>()?, &implementation.cwd);
    launch.inherit_env = implementation.inherit_env;
    for (name, value) in &implementation.env {
        launch.env.push((name.clone(), value.render(scope)?));
    }
    Ok(launch)
}

pub(crate) fn profile(client: &ClientSettings, scope: &Scope) -> Result<Profile, TemplateError> {
    let mut profile = Profile::default();
    if let Some(roots) = &client.roots {
        let uris = roots
            .iter()
            .map(|root| root.render(scope).map(|root| file_uri(&root)));
        profile.roots = Some(uris.collect::<Result<_, _>>()?);
    }
    Ok(profile)
}

fn file_uri(path_or_uri: &str) -> String {
    if path_or_uri.contains("://") {
        return path_or_uri.to_owned();
    }
    let encode = |byte: u8| match byte {
        b'\\' if cfg!(windows) => "/".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"/-._~:".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    let path: String = path_or_uri.bytes().map(encode).collect();
    format!("file:///{}", path.trim_start_matches('/'))
}
