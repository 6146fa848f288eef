//! What the server lists, and whether that depends on who asks.

use std::collections::BTreeSet;

use mcp_parity_model::Json;
use mcp_parity_model::mcp::CLIENT_INFO;
use mcp_parity_protocol::{List, Listing};
use mcp_parity_rules::check_client_info;
use mcp_parity_runner::{Connection, Server, WatchedClient};
use serde_json::json;

use crate::probe::ProcessState;

/// A list that was walked to its end.
pub(crate) struct Walked {
    pub(crate) list: List,
    items: Vec<Json>,
    pub(crate) names: BTreeSet<String>,
}

#[derive(Default)]
pub(crate) struct Lists(pub(crate) Vec<Walked>);

impl Lists {
    /// Also fetches the last page again, if it had a cursor.
    pub(crate) async fn walk(&mut self, connection: &Connection, list: List) -> ProcessState {
        let listing = connection.list(list).await;
        if !listing.complete {
            return ProcessState::of(&listing.last_page);
        }
        let cursor = listing.last_page.exchange.params();
        let cursor = cursor.and_then(|params| params.get("cursor")).cloned();
        self.0.push(Walked {
            list,
            names: names(connection.link(), list, &listing),
            items: listing.items,
        });
        let Some(cursor) = cursor else {
            return ProcessState::Usable;
        };
        let again = connection.new_request(list.method(), Some(Json::object([("cursor", cursor)])));
        ProcessState::of(&connection.client().request(&again).await)
    }

    pub(crate) fn items(&self, list: List) -> &[Json] {
        let walked = self.0.iter().find(|walked| walked.list == list);
        walked.map_or(&[], |walked| &walked.items)
    }

    pub(crate) fn complete(&self) -> Vec<List> {
        self.0.iter().map(|walked| walked.list).collect()
    }

    /// A list may change with time, and one that does cannot be held against another's.
    pub(crate) fn keep_unchanged(&mut self, later: &Self) {
        self.0.retain(|walked| {
            let mut again = later.0.iter();
            again.any(|again| again.list == walked.list && again.names == walked.names)
        });
    }
}

/// What identifies each item, with the process's private paths masked.
pub(crate) fn names(link: &WatchedClient, list: List, listing: &Listing) -> BTreeSet<String> {
    let names = listing
        .items
        .iter()
        .filter_map(|item| item.str_at(list.key()));
    let mut names: Vec<_> = names.map(str::to_owned).collect();
    link.environment().mask(&mut names, None);
    names.into_iter().collect()
}

/// Walks each list again under another `clientInfo`.
pub(crate) async fn as_another_client(
    server: &Server,
    connection: &Connection,
    lists: &Lists,
) -> ProcessState {
    let client = json!({ "name": "another-client", "version": "1.0.0" });
    let params = json!({ "_meta": { CLIENT_INFO: client } });
    for Walked {
        list, names: usual, ..
    } in &lists.0
    {
        let first = connection.new_request(list.method(), Some(params.clone().into()));
        let listing = connection.client().list_from(*list, first).await;
        if listing.complete {
            let other = names(connection.link(), *list, &listing);
            server.add_watched(check_client_info(server.id(), list.method(), usual, &other));
        } else if ProcessState::of(&listing.last_page) != ProcessState::Usable {
            return ProcessState::Spoiled;
        }
    }
    ProcessState::Usable
}
