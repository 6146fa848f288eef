//! The probes of the HTTP transports. Each alters one header of a request that is otherwise right,
//! and none leaves the server's origin.

mod access;
mod routing;
mod sessions;
mod sockets;
mod stranger;

use std::cell::Cell;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use mcp_parity_model::{Circumstance, Ending, HttpExchange, Json, Revision, Traffic, Transport};
use mcp_parity_protocol::{Client, Endpoint, OpenError, Opening, Request, Tampering};
use mcp_parity_runner::{Connection, Server};
use tokio::time::timeout;

pub(crate) use self::access::probe_from_outside;
pub use self::stranger::authorization;

/// For what no other request can follow. What takes longer is dropped without blame.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long a probe is awaited before a plain request follows it, and again after that one's reply.
const SILENCE: Duration = Duration::from_millis(750);
/// A name that can never be registered.
const FOREIGN_ORIGIN: &str = "https://parity.invalid";
const VERSION: &str = "mcp-protocol-version";

/// Does nothing over stdio. It comes last, since a server may drop this session for a second one.
/// `callable` are the listed tools that parity may call.
pub(crate) async fn probe(server: &Server, connection: &Connection, callable: &[Json]) {
    let Some(endpoint) = connection.client().endpoint() else {
        return;
    };
    let prober = Prober::new(connection);
    if server.implementation().is_launched() {
        let port = endpoint.url.port_or_known_default();
        if let Some(addresses) = port.and_then(sockets::bound_to) {
            prober.notice(Circumstance::Listens(addresses));
        }
    }
    prober
        .tampered(Tampering::default().set("origin", FOREIGN_ORIGIN))
        .await;
    access::probe(&prober, endpoint).await;
    if endpoint.transport == Transport::Sse {
        return;
    }
    join_all([(); 3].map(|()| prober.tampered(Tampering::default()))).await;
    match connection.revision().is_stateless() {
        true => routing::probe(&prober, callable).await,
        false => sessions::probe(&prober).await,
    };
}

struct Prober<'a> {
    connection: &'a Connection,
    has_hung: Cell<bool>,
}

impl<'a> Prober<'a> {
    fn new(connection: &'a Connection) -> Self {
        let has_hung = Cell::new(false);
        Self {
            connection,
            has_hung,
        }
    }

    fn client(&self) -> &Client {
        self.connection.client()
    }

    fn is_usable(&self) -> bool {
        !self.has_hung.get() && self.client().closed().is_none()
    }

    fn notice(&self, circumstance: Circumstance) {
        self.client().record(&Traffic::Noticed(circumstance));
    }

    /// A request that takes no work, and that the server must answer.
    fn plain_request(&self) -> Request {
        let method = match self.connection.revision().is_stateless() {
            false => "ping",
            true if self.connection.declares("tools") => "tools/list",
            true => "server/discover",
        };
        self.connection.new_request(method, None)
    }

    async fn tampered(&self, tampering: Tampering) -> Option<Ending> {
        self.send(&self.plain_request(), tampering).await
    }

    /// `None` if the server is gone, or passes the request over. It is not blamed for the latter.
    async fn send(&self, request: &Request, tampering: Tampering) -> Option<Ending> {
        if !self.is_usable() {
            return None;
        }
        let mut request = request.clone();
        (request.tampering, request.timeout) = (tampering, Duration::MAX);
        let mut answering = pin!(self.client().start(&request).answer());
        let mut answer = timeout(SILENCE, &mut answering).await;
        if answer.is_err() {
            let following = self.client().request(&self.plain_request()).await;
            if matches!(following.exchange.ending, Ending::TimedOut) {
                self.has_hung.set(true);
            }
            answer = timeout(SILENCE, answering).await;
        }
        let ending = answer.ok()?.exchange.ending.clone();
        (!matches!(ending, Ending::Closed(_))).then_some(ending)
    }

    /// Opens a conversation beside this one, and tells its session id. No rule watches it, since
    /// the server is free to refuse it.
    async fn open_aside(&self, revision: Revision) -> Option<Result<Option<String>, OpenError>> {
        let endpoint = self.client().endpoint().filter(|_| self.is_usable())?;
        let client = unwatched(endpoint.clone(), Some(self.client()))?;
        let opened = client.open(&Opening::new(revision, PATIENCE)).await;
        client.close().await;
        Some(opened.map(|_| client.session_id()))
    }
}

/// A client with the profile and the limits of `model`, or else the default ones.
fn unwatched(endpoint: Endpoint, model: Option<&Client>) -> Option<Client> {
    let terms = model.map(|model| (model.profile().clone(), *model.limits()));
    let (profile, limits) = terms.unwrap_or_default();
    Client::over_http(endpoint, None, profile, limits, Box::new(|_| {})).ok()
}

/// A request with no body.
async fn bare(client: &Client, method: &str) -> Option<Arc<HttpExchange>> {
    let untouched = Tampering::default();
    let asking = client.http_request(method, &untouched);
    timeout(PATIENCE, asking).await.ok()?.ok()
}
