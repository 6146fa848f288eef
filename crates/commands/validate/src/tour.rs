//! One server's way through the revisions.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{Json, Revision, ServerStatus, Transport};
use mcp_parity_protocol::has_valid_header_annotations;
use mcp_parity_runner::{Connection, Protocol, Server, Session};
use mcp_parity_spec::Spec;

use crate::visit::{Omissions, Visit};
use crate::{expected, http, openings};

/// What the tours of one session have in common.
pub(crate) struct TourContext<'a> {
    pub(crate) session: &'a Session,
    pub(crate) patience: Duration,
    /// What each server listed when it was first met.
    pub(crate) tools: Vec<Arc<[Json]>>,
}

impl TourContext<'_> {
    /// The connection's tools that parity may call.
    pub(crate) fn callable(&self, connection: &Connection) -> Vec<Json> {
        let (listed, revision) = (connection.listed_tools(), connection.revision());
        // The first revision has no annotations, so what the server said in another stands.
        let own = (revision > Revision::V2024_11_05).then_some(&listed);
        let mut definitions = HashMap::<_, Vec<_>>::new();
        for tool in self.tools.iter().chain(own).flat_map(|tools| tools.iter()) {
            definitions
                .entry(tool.str_at("name"))
                .or_default()
                .push(tool);
        }
        let has_headers =
            revision.is_stateless() && connection.client().transport() == Transport::Http;
        let mut seen = HashSet::new();
        let callable = listed.iter().filter(|tool| {
            tool.str_at("name").is_some_and(|name| {
                let all = definitions.get(&Some(name)).into_iter().flatten();
                seen.insert(name)
                    && self.session.may_call(name, all.copied())
                    && (!has_headers || has_valid_header_annotations(tool))
            })
        });
        callable.cloned().collect()
    }
}

pub(crate) struct Tour<'a> {
    server: &'a Arc<Server>,
    newest: Revision,
    tools: Arc<[Json]>,
    /// Absent if the server had to make room for others.
    connection: Option<Connection>,
}

impl<'a> Tour<'a> {
    /// Meets the server under the newest revision that is wanted of it.
    pub(crate) async fn begin(
        session: &Session,
        server: &'a Arc<Server>,
        specs: &[Spec],
    ) -> Option<Self> {
        let wanted = match session.settings().protocol {
            Protocol::Only(revision) => Some(revision),
            _ => None,
        };
        let first = match (server.prepare().await, wanted) {
            (Err(error), _) => Err(error),
            (Ok(()), Some(revision)) => server.connect_exactly(revision).await,
            (Ok(()), None) => server.connect(Revision::NEWEST).await,
        };
        let first = match first {
            Ok(connection) => connection,
            Err(error) => {
                if error.status == ServerStatus::Unauthorized {
                    http::probe_from_outside(server).await;
                }
                server.record(wanted, Err(&error));
                return None;
            }
        };
        expected::check(server, specs, &first.tools());
        server.record(Some(first.revision()), Ok(&first));
        let may_stay = session.settings().parallel_implementations >= session.servers().len();
        if !may_stay {
            first.link().terminate().await;
        }
        Some(Self {
            server,
            newest: first.revision(),
            tools: first.listed_tools(),
            connection: may_stay.then_some(first),
        })
    }

    pub(crate) fn tools(&self) -> Arc<[Json]> {
        Arc::clone(&self.tools)
    }

    /// Visits each revision in a fresh process, and gives notices of what was left out.
    pub(crate) async fn finish(self, shared: &TourContext<'_>) -> Vec<String> {
        let (server, newest) = (self.server, self.newest);
        let mut omissions = Omissions::default();
        let visit = Visit::new(shared, server, newest, self.connection, &mut omissions);
        visit.run().await;

        let protocol = shared.session.settings().protocol;
        let further = Revision::ALL
            .iter()
            .rev()
            .filter(|revision| match protocol {
                Protocol::All => **revision < newest,
                Protocol::Newest => {
                    newest.is_stateless() && **revision == Revision::NEWEST_WITH_HANDSHAKE
                }
                _ => false,
            });
        let mut spoken = vec![newest];
        for &wanted in further {
            let opened = match protocol {
                Protocol::All => server.connect_exactly(wanted).await,
                _ => server.connect(wanted).await,
            };
            match opened {
                Ok(connection) => {
                    let revision = connection.revision();
                    server.record(Some(revision), Ok(&connection));
                    spoken.push(revision);
                    let visit =
                        Visit::new(shared, server, revision, Some(connection), &mut omissions);
                    visit.run().await;
                }
                // The server is free to lack a further revision.
                Err(mut error) => {
                    if error.other_revision {
                        error.status = ServerStatus::Skipped;
                        error.reason = format!("it does not speak {wanted}");
                    }
                    server.record(Some(wanted), Err(&error));
                }
            }
        }
        spoken.retain(|revision| !revision.is_stateless());
        if !spoken.is_empty() {
            openings::unknown_version(server, spoken).await;
        }
        omissions.notices(server.id(), shared.patience)
    }
}
