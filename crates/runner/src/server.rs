use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use indexmap::IndexMap;
use mcp_parity_model::{Event, Revision, ServerRecord, ServerStatus};
use mcp_parity_process::{Daemons, Launch, is_installed, run_task};
use mcp_parity_protocol::{Authorizer, Profile};
use mcp_parity_rules::Watched;
use mcp_parity_spec::{ClientSettings, Implementation, Scope, Template, TemplateError};

use crate::authorization::authorizer;
use crate::cleanups::PendingCleanups;
use crate::files::in_background;
use crate::isolation::{Isolation, IsolationLog};
use crate::log::ServerLog;
use crate::remote::Route;
use crate::session::Context;
use crate::{Connection, Environment, container};

/// Long enough for `npx -y` to download a server.
pub(crate) const DEFAULT_STARTUP_TIMEOUT: Duration = Duration::from_secs(30);

/// One implementation in a session: it starts processes, and keeps what they showed.
pub struct Server {
    implementation: Implementation,
    pub(crate) context: Arc<Context>,
    /// Set once a process has outlived its stdin.
    pub(crate) lingers: OnceLock<()>,
    /// Set once an HTTP endpoint has been found.
    pub(crate) route: OnceLock<Route>,
    /// Absent for stdio.
    pub(crate) authorizer: Option<Result<Arc<dyn Authorizer>, mcp_parity_protocol::auth::Error>>,
    /// Set once it is prepared.
    pub(crate) isolation: OnceLock<Arc<Isolation>>,
    /// Its environments add to this as they are dropped.
    isolation_log: Arc<Mutex<IsolationLog>>,
    /// What `prepare` left running.
    daemons: OnceLock<Daemons>,
    log: Mutex<ServerLog>,
    cleanups: PendingCleanups,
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

    /// Without the private paths of `environment`, and with what its isolation may have to do with it.
    pub(crate) fn masked(mut self, environment: &Environment) -> Self {
        if self.status != ServerStatus::Unauthorized && !self.other_revision {
            for sentence in environment.explain_failure() {
                self.reason = format!("{}. {sentence}", self.reason.trim_end_matches('.'));
            }
        }
        environment.mask(&mut self.reason, None);
        environment.mask(&mut self.stderr, None);
        self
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
        let remote = implementation.remote.as_ref();
        Self {
            authorizer: remote.map(|remote| authorizer(&implementation, remote, &context)),
            implementation,
            context,
            lingers: OnceLock::new(),
            route: OnceLock::new(),
            isolation: OnceLock::new(),
            isolation_log: Arc::default(),
            daemons: OnceLock::new(),
            log: Mutex::default(),
            cleanups: PendingCleanups::default(),
        }
    }

    pub fn id(&self) -> &str {
        &self.implementation.id
    }

    pub fn implementation(&self) -> &Implementation {
        &self.implementation
    }

    pub(crate) fn log(&self) -> MutexGuard<'_, ServerLog> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn isolation_log(&self) -> MutexGuard<'_, IsolationLog> {
        self.isolation_log
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// The newest revision under which it has been recorded as ready.
    pub fn newest_ready_revision(&self) -> Option<Revision> {
        let log = self.log();
        let ready = log
            .records
            .iter()
            .filter(|record| record.status == ServerStatus::Ready);
        ready.filter_map(|record| record.revision).max()
    }

    pub fn add_watched(&self, watched: Watched) {
        self.log().add(watched);
    }

    /// Checks `requires`, runs `prepare`, and decides on its isolation.
    pub fn prepare(&self) -> LocalBoxFuture<'_, Result<(), StartError>> {
        Box::pin(async move {
            let Implementation {
                requires,
                cwd,
                prepare,
                container,
                services,
                ..
            } = &self.implementation;
            let essential = services.iter().filter(|one| one.categories.is_empty());
            let missing = requires
                .iter()
                .chain(essential.flat_map(|service| &service.requires))
                .map(String::as_str)
                .chain(container.iter().map(|one| container::engine(one, cwd)))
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
            if prepare.is_some() || container.is_some() {
                self.context.emit(Event::Preparing {
                    implementation: self.id(),
                });
            }
            let mut scope = Scope::default();
            scope.set("implementation", self.id().into());
            if let Some(command) = prepare {
                let mut launch = Launch::new(command.render(&scope)?, cwd);
                launch.allowance = self.context.settings.allowance();
                let daemons = run_task(&launch, None).await.map_err(|error| {
                    let reason = format!("`prepare` failed: {error}");
                    StartError {
                        stderr: error.output,
                        ..StartError::unavailable(reason)
                    }
                })?;
                self.daemons.get_or_init(|| daemons);
            }
            if let Some(container) = container {
                container::pull(container, cwd, &scope).await?;
            }
            self.prepare_isolation().await?;
            self.context.emit(Event::Starting {
                implementation: self.id(),
            });
            Ok(())
        })
    }

    pub(crate) fn fixture(&self) -> Option<PathBuf> {
        let own = self.implementation.fixture.as_ref();
        own.or(self.context.settings.fixture.as_ref()).cloned()
    }

    /// Fresh private folders, with the fixture in the workspace and the services running.
    pub fn new_environment(&self) -> LocalBoxFuture<'_, Result<Arc<Environment>, StartError>> {
        Box::pin(async move {
            let fixture = self.fixture();
            let unprepared = || StartError::unavailable("it has not been prepared");
            let isolation = Arc::clone(self.isolation.get().ok_or_else(unprepared)?);
            let environment =
                in_background(move || Environment::new(fixture.as_deref(), isolation)).await;
            let failed = |cause| {
                StartError::unavailable(format!("its workspace could not be made: {cause}"))
            };
            let mut environment = environment.map_err(failed)?;
            environment.cleanups = self.cleanups.clone();
            environment.isolation_log = Arc::clone(&self.isolation_log);
            if !self.implementation.services.is_empty() {
                // An earlier environment's services may hold a lock or a fixed port.
                self.cleanups.finished().await;
            }
            self.start_services(&mut environment).await?;
            self.start_stand_in(&mut environment)?;
            Ok(Arc::new(environment))
        })
    }

    /// The command, in its container if it has one, behind its wrapper.
    pub(crate) fn launch_in(&self, environment: &Environment) -> Result<Launch, StartError> {
        let scope = environment.scope(self.id());
        let mut launch = render_launch(&self.implementation, &scope)?;
        match &self.implementation.container {
            Some(container) => launch = container::enclose(container, launch, environment, &scope)?,
            None => environment.isolation.apply(&mut launch, environment, None),
        }
        environment
            .stand_in
            .iter()
            .for_each(|one| one.apply(&mut launch));
        let wrapper = rendered(&self.implementation.wrapper, &scope)?;
        launch.argv.splice(..0, wrapper);
        launch.allowance = self.context.settings.allowance();
        Ok(launch)
    }

    /// Whether its start could show it the folders of `environment`.
    pub(crate) fn is_told_of(&self, environment: &Environment, profile: &Profile) -> bool {
        let (own, scope) = (&self.implementation, environment.scope(self.id()));
        let (Ok(Launch { mut argv, env, .. }), Ok(wrapper), None) = (
            render_launch(own, &scope),
            rendered(&own.wrapper, &scope),
            &own.container,
        ) else {
            return true;
        };
        argv.extend(wrapper);
        let remote = self.implementation.remote.iter();
        let address = remote.flat_map(|remote| remote.headers.values().chain([&remote.url]));
        let mut told = (argv
            .into_iter()
            .chain(env.into_iter().map(|(_, value)| value)))
        .chain(address.filter_map(|part| part.render(&scope).ok()))
        .chain(profile.roots.iter().flatten().cloned());
        !self.implementation.services.is_empty()
            || told.any(|text| text.contains(environment.name()))
    }

    /// What the config has the client offer to this server.
    pub fn profile(&self, environment: &Environment) -> Result<Profile, StartError> {
        Ok(profile(
            &self.implementation.client,
            &environment.scope(self.id()),
        )?)
    }

    pub fn startup_timeout(&self) -> Duration {
        let default = DEFAULT_STARTUP_TIMEOUT.max(self.context.settings.timeout);
        self.implementation.startup_timeout.unwrap_or(default)
    }

    /// Puts the outcome of a start into the report, and announces it.
    pub fn record(&self, revision: Option<Revision>, started: Result<&Connection, &StartError>) {
        let status = started.map_or_else(|error| error.status, |_| ServerStatus::Ready);
        let mut record = ServerRecord::new(self.id(), &self.implementation.target(), status);
        record.name.clone_from(&self.implementation.name);
        record.language.clone_from(&self.implementation.language);
        record.revision = revision;
        let seal = self.isolation.get().and_then(|one| one.plan.seal_name());
        record.seal = seal.map(str::to_owned);
        match started {
            Ok(connection) => {
                record.transport = Some(connection.client().transport());
                record.startup = Some(milliseconds(connection.startup));
                record
                    .server_info
                    .clone_from(&connection.greeting().server_info);
                record.capabilities = Some(connection.greeting().capabilities.clone());
                record.tools = connection.tools().to_vec();
                connection.link().environment.mask(&mut record, None);
            }
            Err(error) => {
                record.reason = Some(error.reason.clone());
                record.stderr = Some(error.stderr.clone()).filter(|text| !text.is_empty());
            }
        }
        self.log().records.push(record.clone());
        self.context.emit(Event::Server(&record));
    }
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

pub(crate) fn render_launch(
    implementation: &Implementation,
    scope: &Scope,
) -> Result<Launch, TemplateError> {
    let Implementation {
        command, cwd, env, ..
    } = implementation;
    let mut launch = launch_of(command, cwd, env, scope)?;
    launch.inherit_env = implementation.inherit_env;
    Ok(launch)
}

pub(crate) fn launch_of(
    command: &[Template],
    cwd: &Path,
    env: &IndexMap<String, Template>,
    scope: &Scope,
) -> Result<Launch, TemplateError> {
    let mut launch = Launch::new(rendered(command, scope)?, cwd);
    for (name, value) in env {
        launch.env.push((name.clone(), value.render(scope)?));
    }
    Ok(launch)
}

pub(crate) fn rendered(words: &[Template], scope: &Scope) -> Result<Vec<String>, TemplateError> {
    words.iter().map(|word| word.render(scope)).collect()
}

pub(crate) fn profile(client: &ClientSettings, scope: &Scope) -> Result<Profile, TemplateError> {
    let mut profile = Profile::default();
    profile.capabilities.clone_from(&client.capabilities);
    if let Some(roots) = &client.roots {
        profile.roots = Some(root_uris(roots, scope)?);
    }
    Ok(profile)
}

pub(crate) fn root_uris(roots: &[Template], scope: &Scope) -> Result<Vec<String>, TemplateError> {
    let uris = roots
        .iter()
        .map(|root| root.render(scope).map(|root| file_uri(&root)));
    uris.collect()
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
