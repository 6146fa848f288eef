//! Probes of the first message, each of which takes a process of its own.

use std::sync::Arc;

use mcp_parity_model::{Circumstance, Json, Revision, Traffic};
use mcp_parity_rules::check_other_connection;
use mcp_parity_runner::{Server, StartError, WatchedClient};

use crate::lists::{self, Lists};
use crate::probe::{TRAILING, UNKNOWN_VERSION};
use crate::tour::TourContext;

async fn launch(server: &Arc<Server>, capabilities: &[&str]) -> Option<WatchedClient> {
    let launched = async {
        let place = server.new_environment().await?;
        let mut profile = server.profile(&place)?;
        let declared = |name: &&str| ((*name).to_owned(), Json::Object(Default::default()));
        profile
            .capabilities
            .extend(capabilities.iter().map(declared));
        server.launch(&place, &profile).await
    };
    let record = |error: &StartError| server.record(None, Err(error));
    launched.await.inspect_err(record).ok()
}

/// Asks for a revision that does not exist, and then for the one that was offered in its place,
/// unless that is among those that the server has `echoed`.
pub(crate) async fn unknown_version(server: &Arc<Server>, mut echoed: Vec<Revision>) {
    let offered = handshake(server, UNKNOWN_VERSION, &echoed).await;
    if let Some(offered) = offered.filter(|offered| !echoed.contains(offered)) {
        echoed.push(offered);
        handshake(server, offered.as_str(), &echoed).await;
    }
}

/// Declares every capability, and holds `notifications/initialized` back for one exchange.
async fn handshake(server: &Arc<Server>, version: &str, known: &[Revision]) -> Option<Revision> {
    let link = launch(server, &["roots", "sampling", "elicitation"]).await?;
    let client = link.client();
    client.record(&Traffic::Noticed(Circumstance::Speaks(known.to_vec())));
    let mut request = client.initialize_request(version, server.startup_timeout());
    client.request(&request).await;
    let revision = client.revision();
    if revision.is_some() {
        (request.method, request.params) = ("ping".to_owned(), None);
        // Some servers take nothing at all before the notification, and are free to.
        let mut early = client.start(&request);
        early.ends_within(TRAILING).await;
        drop(early);
        client.notify("notifications/initialized", None);
        client.start(&request).ends_within(TRAILING).await;
    }
    link.terminate().await;
    revision
}

/// Lists on a fresh connection with no `server/discover`, and compares with the `first` one.
pub(crate) async fn without_discovery(
    shared: &TourContext<'_>,
    server: &Arc<Server>,
    first: &Lists,
) {
    if first.0.is_empty() {
        return;
    }
    let Some(link) = launch(server, &[]).await else {
        return;
    };
    link.client().skip_opening();
    let mut timeout = server.startup_timeout();
    for (index, walked) in first.0.iter().enumerate() {
        let listing = link.client().list(walked.list, timeout).await;
        timeout = shared.session.settings().timeout;
        if index == 0 && link.client().is_open() {
            // The rules need the capabilities to tell which of them apply.
            link.client()
                .request(&link.client().sentinel(timeout, None))
                .await;
        }
        if !listing.complete {
            break;
        }
        let (method, names) = (
            walked.list.method(),
            lists::names(&link, walked.list, &listing),
        );
        server.add_watched(check_other_connection(
            server.id(),
            method,
            &walked.names,
            &names,
        ));
    }
    link.terminate().await;
}
