//! Gets from a server's description to an open conversation.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::LocalBoxFuture;
use mcp_parity_model::{Revision, ServerStatus};
use mcp_parity_process::Process;
use mcp_parity_protocol::{OpenError, Opening, Profile};
use mcp_parity_rules::Watched;

use crate::port::Port;
use crate::remote::{self, Route};
use crate::{Connection, Environment, Server, StartError, WatchedClient};

/// A server may ask for a fresh start once for each revision.
const MAX_STARTS: usize = Revision::ALL.len();
/// Over HTTP nothing shows whether a server is at work, so it counts as idle after this long.
const HTTP_PATIENCE: Duration = Duration::from_secs(2);
/// Nor does anything show it in a container, which takes a while to start.
const CONTAINER_PATIENCE: Duration = Duration::from_secs(10);

/// One way to get at a server.
struct Way<'a> {
    environment: &'a Arc<Environment>,
    profile: &'a Profile,
    /// Absent for stdio.
    route: Option<Route>,
    /// The process behind the route, if parity launched it.
    host: Option<Arc<Process>>,
}

/// A way that led nowhere.
struct Miss {
    error: OpenError,
    stderr: String,
    watched: Vec<Watched>,
}

impl Server {
    /// Connects in a fresh environment under `revision`, or the nearest one that the server offers.
    pub fn connect(
        self: &Arc<Self>,
        revision: Revision,
    ) -> LocalBoxFuture<'_, Result<Connection, StartError>> {
        Box::pin(async move {
            let environment = self.new_environment().await?;
            self.open(&environment, &self.profile(&environment)?, revision, true)
                .await
        })
    }

    /// Starts it again with a fresh process, workspace and state. A failure goes into the report.
    pub(crate) async fn start_fresh(
        self: &Arc<Self>,
        revision: Revision,
    ) -> Result<Connection, StartError> {
        let starting = async {
            let environment = self.new_environment().await?;
            self.reconnect(&environment, &self.profile(&environment)?, revision)
                .await
        };
        starting.await.inspect_err(|error| self.log().lose(error))
    }

    /// Connects under a revision that the server has spoken before.
    pub(crate) fn reconnect<'a>(
        self: &'a Arc<Self>,
        environment: &'a Arc<Environment>,
        profile: &'a Profile,
        revision: Revision,
    ) -> LocalBoxFuture<'a, Result<Connection, StartError>> {
        Box::pin(async move {
            same_revision(
                self.open(environment, profile, revision, false).await?,
                revision,
            )
        })
    }

    /// Starts a process if the server has a command, and says nothing to it yet.
    pub async fn launch(
        self: &Arc<Self>,
        environment: &Arc<Environment>,
        profile: &Profile,
    ) -> Result<WatchedClient, StartError> {
        let route = self.routes(environment)?.swap_remove(0);
        let host = self
            .on_free_port(environment, || self.start_host(environment))
            .await?;
        let mut link = self.link(&Way {
            environment,
            profile,
            route,
            host,
        })?;
        link.own_process();
        Ok(link)
    }

    /// Stdio has one route, which is `None`.
    fn routes(&self, environment: &Environment) -> Result<Vec<Option<Route>>, StartError> {
        let (Some(remote), None) = (&self.implementation().remote, self.route.get()) else {
            return Ok(vec![self.route.get().cloned()]);
        };
        let (url, _) = remote::address(remote, &environment.scope(self.id()))
            .map_err(StartError::unavailable)?;
        let routes = remote::routes(&url, remote.transport);
        if routes.is_empty() {
            return Err(StartError::unavailable(
                "a URL cannot be reached over stdio",
            ));
        }
        Ok(routes.into_iter().map(Some).collect())
    }

    async fn start_host(
        &self,
        environment: &Environment,
    ) -> Result<Option<Arc<Process>>, StartError> {
        let implementation = self.implementation();
        let Some(remote) = implementation
            .remote
            .as_ref()
            .filter(|_| implementation.is_launched())
        else {
            return Ok(None);
        };
        let scope = environment.scope(self.id());
        let (url, _) = remote::address(remote, &scope).map_err(StartError::unavailable)?;
        let launch = self.launch_in(environment)?;
        let started = remote::start(&launch, &url, self.startup_timeout()).await;
        started
            .map(|process| Some(Arc::new(process)))
            .map_err(|error| error.masked(environment))
    }

    fn link(self: &Arc<Self>, way: &Way<'_>) -> Result<WatchedClient, StartError> {
        let scope = way.environment.scope(self.id());
        if let (Some(remote), Some(route)) = (&self.implementation().remote, &way.route) {
            let endpoint = self.endpoint(remote, &scope, route)?;
            return WatchedClient::over_http(
                self,
                way.environment,
                endpoint,
                way.host.clone(),
                way.profile,
            );
        }
        let launch = self.launch_in(way.environment)?;
        WatchedClient::spawn(self, way.environment, &launch, way.profile)
            .map_err(StartError::unavailable)
    }

    /// Starts again if another process took `{{ port }}` before the server could bind it.
    async fn on_free_port<T, F: Future<Output = Result<T, StartError>>>(
        &self,
        environment: &Environment,
        start: impl Fn() -> F,
    ) -> Result<T, StartError> {
        let implementation = self.implementation();
        let listens = implementation.remote.is_some() && implementation.is_launched();
        let mut retries = 0..Port::RETRIES;
        loop {
            let error = match start().await {
                Err(error) => error,
                started => return started,
            };
            match environment.port.as_ref().filter(|_| listens) {
                Some(port) if retries.next().is_some() && port.gives_way(&error).await => {}
                _ => return Err(error),
            }
        }
    }

    async fn open(
        self: &Arc<Self>,
        environment: &Arc<Environment>,
        profile: &Profile,
        revision: Revision,
        may_nudge: bool,
    ) -> Result<Connection, StartError> {
        let opening = || self.open_once(environment, profile, revision, may_nudge);
        self.on_free_port(environment, opening).await
    }

    async fn open_once(
        self: &Arc<Self>,
        environment: &Arc<Environment>,
        profile: &Profile,
        revision: Revision,
        may_nudge: bool,
    ) -> Result<Connection, StartError> {
        let routes = self.routes(environment)?;
        let began = Instant::now();
        let host = self.start_host(environment).await?;
        let launching = began.elapsed();
        let mut misses = Vec::new();
        for route in routes {
            let way = Way {
                environment,
                profile,
                route,
                host: host.clone(),
            };
            match self.open_way(&way, revision, may_nudge).await? {
                Ok(mut connection) => {
                    way.route.map(|route| self.route.get_or_init(|| route));
                    connection.startup += launching;
                    connection.link_mut().own_process();
                    return connection.with_tools().await;
                }
                Err(miss) => misses.push(miss),
            }
            if misses.last().is_some_and(Miss::is_final) {
                break;
            }
        }
        if let Some(host) = host {
            host.terminate().await;
        }
        Err(self.failure(misses).masked(environment))
    }

    /// The outer error is one of launching, the inner one of the conversation.
    async fn open_way(
        self: &Arc<Self>,
        way: &Way<'_>,
        mut revision: Revision,
        mut may_nudge: bool,
    ) -> Result<Result<Connection, Miss>, StartError> {
        let in_container = self.implementation().container.is_some();
        let mut watched = Vec::new();
        loop {
            let began = Instant::now();
            let link = self.link(way)?;
            let is_idle = || match way.route {
                Some(_) => began.elapsed() > HTTP_PATIENCE,
                None if in_container => began.elapsed() > CONTAINER_PATIENCE,
                None => link.is_idle(),
            };
            let mut opening = Opening::new(revision, self.startup_timeout());
            opening.is_idle = may_nudge.then_some(&is_idle);
            let error = match link.client().open(&opening).await {
                Ok(greeting) => {
                    watched
                        .into_iter()
                        .for_each(|earlier| self.add_watched(earlier));
                    return Ok(Ok(Connection::new(link, greeting, began.elapsed())));
                }
                Err(error) => error,
            };
            link.terminate().await;
            match error {
                OpenError::Retry {
                    revision: next,
                    nudged,
                } if watched.len() < MAX_STARTS => {
                    watched.extend(link.take_watched().filter(|_| !nudged));
                    (revision, may_nudge) = (next, may_nudge && !nudged);
                }
                error => {
                    watched.extend(link.take_watched());
                    return Ok(Err(Miss {
                        error,
                        stderr: link.stderr(),
                        watched,
                    }));
                }
            }
        }
    }

    /// Tells the most telling of the misses, and keeps what the rules saw of it.
    fn failure(&self, mut misses: Vec<Miss>) -> StartError {
        let several = misses.len() > 1;
        let telling = misses.iter().position(Miss::is_final);
        let telling = telling.or_else(|| misses.iter().position(|miss| !miss.is_wrong_address()));
        let Miss {
            error,
            stderr,
            watched,
        } = misses.swap_remove(telling.unwrap_or(0));
        let status = match &error {
            OpenError::Http(refusal) if refusal.wants_authorization() => ServerStatus::Unauthorized,
            OpenError::Closed(_) | OpenError::Silent(_) | OpenError::Http(_) => {
                ServerStatus::Unavailable
            }
            _ => ServerStatus::Broken,
        };
        for mut watched in watched {
            // A server that never ran broke no rule by dying, but what it printed may say why.
            if status == ServerStatus::Unavailable {
                watched
                    .findings
                    .retain(|finding| finding.rule.starts_with("stdio/"));
                watched.coverage.clear();
            }
            self.add_watched(watched);
        }
        let reason = match telling {
            None if several => {
                format!("no MCP endpoint is at this URL, nor at /mcp or /sse beside it: {error}")
            }
            _ => error.to_string(),
        };
        let other_revision = matches!(error, OpenError::Refused(_));
        StartError {
            stderr,
            other_revision,
            ..StartError::new(status, reason)
        }
    }
}

impl Miss {
    /// Whether trying another route would be wrong, or in vain.
    fn is_final(&self) -> bool {
        match &self.error {
            OpenError::Http(refusal) => refusal.wants_authorization(),
            OpenError::Refused(_) => false,
            _ => true,
        }
    }

    fn is_wrong_address(&self) -> bool {
        matches!(&self.error, OpenError::Http(refusal) if matches!(refusal.status, 200..300 | 404 | 405))
    }
}

impl Connection {
    /// A second client beside this one: another session of the same process over HTTP, another
    /// process on the same files over stdio.
    pub async fn another(&self, profile: &Profile) -> Result<Self, StartError> {
        let (server, environment) = (&self.link().server, &self.link().environment);
        let route = server.route.get().cloned();
        let host = route.as_ref().and(self.link().process().cloned());
        let way = Way {
            environment,
            profile,
            route,
            host,
        };
        match server.open_way(&way, self.revision(), false).await? {
            Ok(connection) => same_revision(connection.with_tools().await?, self.revision()),
            Err(miss) => Err(server.failure(vec![miss]).masked(environment)),
        }
    }

    async fn with_tools(self) -> Result<Self, StartError> {
        match self.load_tools().await {
            Ok(()) => Ok(self),
            Err(error) => Err(StartError {
                stderr: self.link().stderr(),
                ..error
            }
            .masked(&self.link().environment)),
        }
    }
}

fn same_revision(connection: Connection, revision: Revision) -> Result<Connection, StartError> {
    if connection.revision() == revision {
        return Ok(connection);
    }
    let reason = format!(
        "it spoke {revision} before, and {} now",
        connection.revision()
    );
    Err(StartError::new(ServerStatus::Broken, reason))
}
