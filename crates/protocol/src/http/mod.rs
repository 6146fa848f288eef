//! The HTTP transports: Streamable HTTP, with sessions or stateless, and the older HTTP+SSE.

mod endpoint;
mod events;
mod fetch;
mod routing;
mod sse;
mod streamable;
mod tls;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mcp_parity_model::{Ending, HttpExchange, ProcessEnd, Transport};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

pub use endpoint::{
    AuthChallenge, Authorizer, Endpoint, Tampering, crypto_provider, http_client, is_confidential,
    is_loopback,
};
pub use fetch::root_cause;
pub use routing::{has_valid_header_annotations, mirrored_arguments};
pub use tls::trust_certificates;

use self::routing::Routing;
use crate::Peer;
use crate::inbox::{Inbox, Outgoing};

/// How long after a lost connection the exit of a launched server is awaited.
const EXIT_GRACE: Duration = Duration::from_millis(500);

/// What the tasks of one HTTP conversation share.
pub(crate) struct Http {
    pub(crate) endpoint: Endpoint,
    client: reqwest::Client,
    inbox: Arc<Inbox>,
    /// The server's process, if parity launched it.
    peer: Option<Box<dyn Peer>>,
    memory: Mutex<Memory>,
    /// Turns true when the client hangs up.
    closing: watch::Sender<bool>,
}

/// What earlier responses told.
#[derive(Default)]
struct Memory {
    session: Option<String>,
    session_ended: bool,
    routing: Routing,
}

impl Http {
    pub(crate) fn new(
        endpoint: Endpoint,
        inbox: Arc<Inbox>,
        peer: Option<Box<dyn Peer>>,
    ) -> Result<Self, String> {
        let client = http_client(&endpoint.url)?;
        Ok(Self {
            endpoint,
            client,
            inbox,
            peer,
            memory: Mutex::default(),
            closing: watch::Sender::new(false),
        })
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn session(&self) -> Option<String> {
        self.memory().session.clone()
    }

    /// Carries the client's messages until it hangs up.
    pub(crate) async fn carry(self: Arc<Self>, outgoing: mpsc::Receiver<Outgoing>) {
        match self.endpoint.transport {
            Transport::Sse => sse::carry(&self, outgoing).await,
            _ => streamable::carry(&self, outgoing).await,
        }
    }

    /// Tells the inbox when a launched server exits.
    pub(crate) async fn watch_process(self: Arc<Self>) {
        if let Some(peer) = &self.peer {
            let status = peer.exited().await;
            self.inbox.closed(ProcessEnd::new(status, peer.stderr()));
        }
    }

    async fn hung_up(&self) {
        let _ = self.closing.subscribe().wait_for(|closing| *closing).await;
    }

    /// How a request ends whose connection failed. `what` completes "the server …".
    async fn lost(&self, what: String) -> Ending {
        let Some(peer) = &self.peer else {
            return Ending::Closed(ProcessEnd::new(what, ""));
        };
        let status = timeout(EXIT_GRACE, peer.exited()).await.unwrap_or(what);
        Ending::Closed(ProcessEnd::new(status, peer.stderr()))
    }

    /// A request with no body, such as a GET or a DELETE. Of an event stream, only the head is read.
    pub(crate) async fn bare(
        &self,
        method: &str,
        tampering: &Tampering,
    ) -> Result<Arc<HttpExchange>, String> {
        let asking = async {
            let mut fetched = self
                .fetch(
                    method,
                    &self.endpoint.url,
                    None,
                    self.session_headers(),
                    tampering,
                )
                .await?;
            if !fetched.exchange.is_event_stream() {
                fetched.read_body().await;
            }
            Ok(self.record(fetched.exchange))
        };
        let limit = self.endpoint.timeout;
        let exchange: Result<_, String> = timeout(limit, asking)
            .await
            .unwrap_or_else(|_| Err(format!("did not answer {method} within {limit:?}")));
        if method == "DELETE" && tampering.is_empty() {
            self.memory().session_ended = true;
        }
        exchange
    }
}
