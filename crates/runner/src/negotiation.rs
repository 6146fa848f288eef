//! Gets all servers of a round onto one revision.

use std::sync::Arc;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use mcp_parity_model::{Revision, ServerStatus};

use crate::{Connection, Protocol, Server, Session, StartError};

pub(crate) const NO_SHARED_REVISION: &str =
    "The servers share no protocol revision, so each ran under its own newest.";

/// How a server enters a round.
pub(crate) type StartOutcome = Result<Connection, StartError>;

impl Server {
    /// Connects under `revision` and no other.
    pub async fn connect_exactly(self: &Arc<Self>, revision: Revision) -> StartOutcome {
        let refusal = match self.connect(revision).await {
            Ok(connection) if connection.revision() == revision => return Ok(connection),
            Ok(connection) => {
                connection.link().terminate().await;
                format!("it offers {}", connection.revision())
            }
            Err(error) if error.other_revision => error.reason,
            Err(error) => return Err(error),
        };
        let reason = format!("it does not speak {revision}: {refusal}");
        Err(StartError {
            other_revision: true,
            ..StartError::unavailable(reason)
        })
    }
}

impl Session {
    /// Prepares and starts all servers at once under one revision, and tells how each start went.
    pub async fn connect_all(&self) -> Vec<Result<Connection, StartError>> {
        let servers = self.servers.clone();
        let prepared = join_all(servers.iter().map(|server| server.prepare())).await;
        let field = PreparedServers {
            servers: &servers,
            prepared: &prepared,
            limit: servers.len().max(1),
        };
        let entries = match self.settings().protocol {
            Protocol::Only(revision) => field.at(revision, false).await,
            _ => field.at_newest_shared().await,
        };
        for (server, entry) in servers.iter().zip(&entries) {
            server.record(
                entry.as_ref().ok().map(|open| open.revision()),
                entry.as_ref(),
            );
        }
        entries
    }
}

/// The servers of a session, with how their preparation went.
pub(crate) struct PreparedServers<'a> {
    pub(crate) servers: &'a [Arc<Server>],
    pub(crate) prepared: &'a [Result<(), StartError>],
    /// How many may run at once.
    pub(crate) limit: usize,
}

impl PreparedServers<'_> {
    /// With `optional`, a server that lacks the revision is skipped.
    pub(crate) async fn at(&self, revision: Revision, optional: bool) -> Vec<StartOutcome> {
        let mut entries = self
            .enter(|server| async move { server.connect_exactly(revision).await })
            .await;
        for error in entries.iter_mut().filter_map(|entry| entry.as_mut().err()) {
            if optional && error.other_revision {
                error.status = ServerStatus::Skipped;
            }
        }
        entries
    }

    /// The newest revision that all speak. If there is none, each speaks its own newest.
    pub(crate) async fn at_newest_shared(&self) -> Vec<StartOutcome> {
        let mut entries = self.at_own_newest().await;
        for (server, entry) in self.servers.iter().zip(&entries) {
            server.log().own_newest = entry.as_ref().ok().map(Connection::revision);
        }
        let Some(mut ceiling) = revisions(&entries).min() else {
            return entries;
        };
        for &revision in Revision::ALL.iter().rev() {
            if revision > ceiling {
                continue;
            }
            let moved = stream::iter(self.servers.iter().zip(entries));
            let moved = moved.map(|(server, entry)| self.move_to(server, entry, revision));
            entries = moved.buffered(self.limit).collect().await;
            if entries
                .iter()
                .any(|entry| entry.as_ref().is_err_and(|error| error.other_revision))
            {
                break;
            }
            if revisions(&entries).all(|spoken| spoken == revision) {
                return entries;
            }
            ceiling = revisions(&entries).min().unwrap_or(revision);
        }
        drop(entries);
        self.at_own_newest().await
    }

    async fn at_own_newest(&self) -> Vec<StartOutcome> {
        self.enter(|server| async move { server.connect(server.context.settings.newest).await })
            .await
    }

    async fn move_to(
        &self,
        server: &Arc<Server>,
        entry: StartOutcome,
        revision: Revision,
    ) -> StartOutcome {
        match entry {
            Ok(connection) if connection.revision() != revision => {
                connection.link().terminate().await;
                drop(connection);
                self.make_room(server.connect(revision).await).await
            }
            settled => settled,
        }
    }

    async fn enter<F: Future<Output = StartOutcome>>(
        &self,
        connect: impl Fn(Arc<Server>) -> F,
    ) -> Vec<StartOutcome> {
        let entries = self
            .servers
            .iter()
            .zip(self.prepared)
            .map(|(server, prepared)| {
                let connecting = connect(Arc::clone(server));
                async move {
                    prepared.clone()?;
                    self.make_room(connecting.await).await
                }
            });
        stream::iter(entries).buffered(self.limit).collect().await
    }

    /// Servers that may not all run at once are stopped here, and started again at their turn.
    async fn make_room(&self, entry: StartOutcome) -> StartOutcome {
        if let (Ok(connection), true) = (&entry, self.limit < self.servers.len()) {
            connection.link().stop().await;
        }
        entry
    }
}

pub(crate) fn revisions(entries: &[StartOutcome]) -> impl Iterator<Item = Revision> {
    entries.iter().flatten().map(Connection::revision)
}
