//! The requests with which parity puts a server to the protocol's rules.
//!
//! A probe only sends. The rules judge what comes back, as they do all other traffic.

mod expected;
mod http;
mod visit;

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use mcp_parity_model::{Revision, ServerStatus};
use mcp_parity_runner::{Connection, Protocol, Server, Session, StartError};
use mcp_parity_spec::Spec;

/// Probes each server of the session. `specs` tell which tools make up a category.
pub async fn validate(session: &Session, specs: &[Spec]) {
    let settings = session.settings();
    let servers = stream::iter(session.servers());
    let limit = settings.parallel_implementations.max(1);
    let probing = servers.for_each_concurrent(limit, |server| probe(session, server, specs));
    session.until_interrupted(probing).await;
}

async fn probe(session: &Session, server: &Arc<Server>, specs: &[Spec]) {
    let protocol = session.settings().protocol;
    let wanted = match protocol {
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
            return server.record(wanted, Err(&error));
        }
    };
    expected::check(server, specs, &first.tools());
    let newest = first.revision();
    let mut handshakes = !newest.is_stateless();
    visit(session, server, first).await;

    let older = Revision::ALL
        .iter()
        .rev()
        .filter(|revision| **revision < newest);
    match protocol {
        Protocol::All => {
            for &revision in older {
                handshakes |= follow_up(
                    session,
                    server,
                    revision,
                    server.connect_exactly(revision).await,
                )
                .await;
            }
        }
        Protocol::Newest if newest.is_stateless() => {
            let revision = Revision::NEWEST_WITH_HANDSHAKE;
            handshakes = follow_up(session, server, revision, server.connect(revision).await).await;
        }
        _ => {}
    }
    if handshakes {
        visit::unknown_version(server).await;
    }
}

/// Visits a further revision, which the server is free to lack. Tells whether it had it.
async fn follow_up(
    session: &Session,
    server: &Arc<Server>,
    wanted: Revision,
    opened: Result<Connection, StartError>,
) -> bool {
    match opened {
        Ok(connection) => {
            visit(session, server, connection).await;
            true
        }
        Err(mut error) => {
            if error.other_revision {
                error.status = ServerStatus::Skipped;
            }
            server.record(Some(wanted), Err(&error));
            false
        }
    }
}

async fn visit(session: &Session, server: &Arc<Server>, connection: Connection) {
    server.record(Some(connection.revision()), Ok(&connection));
    visit::all_probes(session, server, connection).await;
}
