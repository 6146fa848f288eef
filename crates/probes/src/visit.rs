//! The probes of one revision.

use std::sync::Arc;

use mcp_parity_model::{Ending, Json};
use mcp_parity_protocol::{Answer, List};
use mcp_parity_runner::{Connection, Server, Session};

/// A date that no revision has.
const UNKNOWN_VERSION: &str = "2099-01-01";

enum Probe {
    List(List),
    Request(&'static str, Option<Json>),
    /// Some servers ignore it, so it is not waited out.
    UnknownMethod,
}

/// Sends each probe, with a fresh process after one that crashed or hung the server.
pub(crate) async fn all_probes(
    session: &Session,
    server: &Arc<Server>,
    mut connection: Connection,
) {
    let revision = connection.revision();
    for probe in probes_for(&connection) {
        let answer: Answer = match probe {
            Probe::List(list) => connection.list(list).await.last_page,
            Probe::Request(method, params) => {
                connection
                    .send(&connection.new_request(method, params))
                    .await
            }
            Probe::UnknownMethod => {
                let request = connection.new_request("parity/no-such-method", None);
                connection.client().request_or_silence(&request).await
            }
        };
        if !matches!(
            answer.exchange.ending,
            Ending::Reply(_) | Ending::WrongId(_)
        ) {
            connection.link().terminate().await;
            connection = match server.connect_exactly(revision).await {
                Ok(fresh) => fresh,
                Err(error) => return server.record(Some(revision), Err(&error)),
            };
        }
    }
    let permission = &session.settings().permission;
    let mut callable = connection.listed_tools().to_vec();
    callable.retain(|tool| {
        let name = tool.str_at("name");
        name.is_some_and(|name| permission.check(name, [tool]).is_ok())
    });
    crate::http::probe(server, &connection, &callable).await;
    connection.link().stop().await;
}

fn probes_for(connection: &Connection) -> Vec<Probe> {
    // Connecting has listed the tools.
    let lists = List::ALL
        .iter()
        .filter(|list| **list != List::Tools && connection.declares(list.capability()));
    let mut probes: Vec<_> = lists.copied().map(Probe::List).collect();
    if !connection.revision().is_stateless() {
        probes.push(Probe::Request("ping", None));
    }
    if connection.declares("tools") {
        let call = [
            ("name", "parity-no-such-tool".into()),
            ("arguments", Json::Object(Default::default())),
        ];
        probes.push(Probe::Request("tools/call", Some(Json::object(call))));
    }
    probes.push(Probe::UnknownMethod);
    probes
}

/// Opens a fresh process with a revision that does not exist.
pub(crate) async fn unknown_version(server: &Arc<Server>) {
    let launched = async {
        let place = server.new_place().await?;
        server.launch(&place, &server.profile(&place)?).await
    };
    match launched.await {
        Ok(link) => {
            let request = link
                .client()
                .initialize_request(UNKNOWN_VERSION, server.startup_timeout());
            link.client().request(&request).await;
            link.terminate().await;
        }
        Err(error) => server.record(None, Err(&error)),
    }
}
