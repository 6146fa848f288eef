//! Opens a conversation, and finds out which revision the server speaks.
//!
//! `server/discover` goes first, as it does from a current host. Older servers refuse it, exit on
//! it or ignore it, and silence must not cost a timeout. So a server that has read its input and
//! fallen idle is nudged: with `initialize`, then with a `Content-Length` header. If it was only
//! slow, the nudges have spoiled the process, and the caller starts another.

use std::time::Duration;

use mcp_parity_model::mcp::SERVER_INFO;
use mcp_parity_model::{
    Ending, Exchange, Frame, FramingFault, HttpRefusal, Json, ProcessEnd, Revision, Traffic,
    Transport, excerpt,
};
use tokio::time::Instant;

use crate::profile::client_info;
use crate::{Client, Completed, Pending, Request};

const POLL: Duration = Duration::from_millis(50);
/// Idle polls in a row before `initialize` is tried, and before the other framing is.
const POLLS_BEFORE_INITIALIZE: usize = 6;
const POLLS_BEFORE_HEADER: usize = 20;
/// How long the reply to an earlier request may trail the reply to a nudge.
const TRAILING: Duration = Duration::from_millis(200);

/// How to open.
#[non_exhaustive]
pub struct Opening<'a> {
    /// The revision to ask for. The server may answer with another.
    pub revision: Revision,
    pub timeout: Duration,
    /// Tells whether the server has read all its input and is doing nothing. Without it, the
    /// server is taken to understand the revision, and is never nudged.
    pub is_idle: Option<&'a (dyn Fn() -> bool + Sync)>,
}

impl Opening<'_> {
    pub fn new(revision: Revision, timeout: Duration) -> Self {
        Self {
            revision,
            timeout,
            is_idle: None,
        }
    }
}

/// What a server says of itself.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Greeting {
    pub revision: Revision,
    pub server_info: Option<Json>,
    pub capabilities: Json,
    pub instructions: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// Start a fresh process, and ask it for this revision.
    #[error("the server must be started again for revision {revision}")]
    Retry {
        revision: Revision,
        /// The client's own nudges spoiled the process, so its transcript proves nothing.
        nudged: bool,
    },
    #[error("{0}")]
    Closed(ProcessEnd),
    #[error("{0}")]
    Http(HttpRefusal),
    #[error("the server did not answer within {0:?}")]
    Silent(Duration),
    #[error("the server refused `initialize`: {0}")]
    Refused(String),
    /// The transcript shows the fault.
    #[error("{0}")]
    Unusable(String),
}

/// The revision that this exchange settles, if it is an opening one that succeeded.
pub(crate) fn settled_revision(exchange: &Exchange) -> Option<Revision> {
    let result = exchange.result()?;
    match exchange.method()? {
        "initialize" => {
            let revision: Revision = result.str_at("protocolVersion")?.parse().ok()?;
            (!revision.is_stateless()).then_some(revision)
        }
        "server/discover" => {
            newest_of(result.items_at("supportedVersions")).filter(|r| r.is_stateless())
        }
        _ => None,
    }
}

fn newest_of(versions: &[Json]) -> Option<Revision> {
    versions
        .iter()
        .filter_map(|version| version.as_str()?.parse().ok())
        .max()
}

impl Client {
    pub async fn open(&self, opening: &Opening<'_>) -> Result<Greeting, OpenError> {
        let older = opening.revision.min(Revision::NEWEST_WITH_HANDSHAKE);
        if !opening.revision.is_stateless() || self.transport() == Transport::Sse {
            return self.handshake(opening, older).await;
        }
        let request = Request::new("server/discover", None, opening.timeout);
        let mut discover = self.start_under(&request, Some(opening.revision));
        let retry = OpenError::Retry {
            revision: older,
            nudged: false,
        };
        let handshake = if goes_idle(&mut discover, opening, POLLS_BEFORE_INITIALIZE).await {
            let handshake = self.handshake(opening, older).await;
            discover.arrives_by(Instant::now() + TRAILING).await;
            if let Some(revision) = settled_revision(&discover.end(Ending::Abandoned).exchange) {
                return Err(OpenError::Retry {
                    revision,
                    nudged: true,
                });
            }
            handshake
        } else {
            // A server that reads nothing gets no blame for this one request in particular.
            let mut answer = discover.end(Ending::Abandoned);
            // A server that names a stateless revision is asked for that, not for a handshake.
            let offered = answer.exchange.error().and_then(newest_supported);
            if let Some(revision) = offered.filter(|revision| revision.is_stateless()) {
                let mut again = self.start_under(&request, Some(revision));
                again.arrives_by(again.deadline()).await;
                answer = again.end(Ending::Abandoned);
            }
            match (&answer.exchange.ending, settled_revision(&answer.exchange)) {
                (Ending::Reply(_), Some(revision)) => return Ok(greeting(revision, &answer)),
                (Ending::Refused(refusal), _) if refusal.wants_authorization() => {
                    return Err(OpenError::Http(refusal.clone()));
                }
                (Ending::Abandoned, _) => return Err(OpenError::Silent(opening.timeout)),
                (Ending::Closed(_), _) | (_, Some(_)) => return Err(retry),
                _ => {
                    self.handshake(&Opening::new(older, opening.timeout), older)
                        .await
                }
            }
        };
        // Some servers refuse `initialize`, or die, only because `server/discover` came first.
        handshake.map_err(|error| match error {
            OpenError::Refused(_) | OpenError::Closed(_) => retry,
            error => error,
        })
    }

    async fn handshake(
        &self,
        opening: &Opening<'_>,
        revision: Revision,
    ) -> Result<Greeting, OpenError> {
        let request = self.initialize_request(revision.as_str(), opening.timeout);
        let mut initialize = self.start_under(&request, None);
        let polls = if self.endpoint().is_some() {
            usize::MAX
        } else {
            POLLS_BEFORE_HEADER
        };
        if goes_idle(&mut initialize, opening, polls).await {
            return Err(self.try_content_length(initialize, &request, opening).await);
        }
        let answer = initialize.end(Ending::TimedOut);
        let exchange = &answer.exchange;
        match (
            &exchange.ending,
            settled_revision(exchange),
            exchange.error(),
        ) {
            (Ending::Closed(end), ..) => Err(OpenError::Closed(end.clone())),
            (Ending::Refused(refusal), ..) => Err(OpenError::Http(refusal.clone())),
            (Ending::WrongId(_), ..) => Err(OpenError::Unusable(
                "the server answered `initialize` under another id".into(),
            )),
            (Ending::Reply(_), Some(revision), _) => {
                self.notify("notifications/initialized", None);
                Ok(greeting(revision, &answer))
            }
            (Ending::Reply(_), None, Some(error)) => Err(refusal(error, revision)),
            (Ending::Reply(_), None, None) => {
                let version = exchange
                    .result()
                    .and_then(|result| result.get("protocolVersion"));
                let version = version.map_or("no protocolVersion".to_owned(), |version| {
                    format!(
                        "{}, which is not a revision with a handshake",
                        excerpt(&version.to_string(), 80)
                    )
                });
                Err(OpenError::Unusable(format!(
                    "the server answered `initialize` with {version}"
                )))
            }
            _ => Err(OpenError::Silent(opening.timeout)),
        }
    }

    /// The `initialize` that this client would send, for a version that need not exist.
    pub fn initialize_request(&self, version: &str, timeout: Duration) -> Request {
        let params = Json::object([
            ("protocolVersion", version.into()),
            ("capabilities", self.inbox.profile.capabilities()),
            ("clientInfo", client_info()),
        ]);
        Request::new("initialize", Some(params), timeout)
    }

    async fn try_content_length(
        &self,
        mut plain: Pending<'_>,
        request: &Request,
        opening: &Opening<'_>,
    ) -> OpenError {
        let serial = self.inbox.state().next_serial();
        let body = request.frame(serial, None, &self.inbox.profile);
        let header = format!("Content-Length: {}\r\n\r\n", body.bytes.len());
        let frame = Frame::new([header.as_bytes(), &body.bytes].concat(), None);
        let mut framed = self.start_frame(serial, Some(serial.into()), frame, request, true);
        let until = plain.deadline();
        tokio::select! {
            _ = plain.arrives_by(until) => {}
            _ = framed.arrives_by(until) => {}
        }
        plain.arrives_by(Instant::now() + TRAILING).await;
        let (plain, framed) = (plain.end(Ending::Abandoned), framed.end(Ending::Abandoned));
        match (&plain.exchange.ending, framed.exchange.result()) {
            (Ending::Abandoned, Some(_)) => {
                self.record(&Traffic::Misframed(FramingFault::WantsContentLength));
                let fault = "the server expects a Content-Length header; MCP is one message a line";
                OpenError::Unusable(fault.into())
            }
            (Ending::Abandoned, None) => OpenError::Silent(opening.timeout),
            _ => OpenError::Retry {
                revision: opening.revision,
                nudged: true,
            },
        }
    }
}

/// Waits for the request's end or deadline, unless the server is idle for `polls` polls first.
async fn goes_idle(pending: &mut Pending<'_>, opening: &Opening<'_>, polls: usize) -> bool {
    let mut idle_polls = 0;
    while idle_polls < polls {
        let until = pending.deadline().min(Instant::now() + POLL);
        if pending.arrives_by(until).await || until == pending.deadline() {
            return false;
        }
        let idle = opening.is_idle.is_some_and(|is_idle| is_idle());
        idle_polls = if idle { idle_polls + 1 } else { 0 };
    }
    true
}

fn newest_supported(error: &Json) -> Option<Revision> {
    newest_of(error.get("data")?.items_at("supported"))
}

fn refusal(error: &Json, asked: Revision) -> OpenError {
    match newest_supported(error) {
        Some(revision) if revision < asked => OpenError::Retry {
            revision,
            nudged: false,
        },
        _ => OpenError::Refused(excerpt(&error.to_string(), 300)),
    }
}

fn greeting(revision: Revision, answer: &Completed) -> Greeting {
    let member = |key| answer.exchange.result()?.get(key);
    let in_meta = member("_meta").and_then(|meta| meta.get(SERVER_INFO));
    Greeting {
        revision,
        server_info: in_meta.or_else(|| member("serverInfo")).cloned(),
        capabilities: member("capabilities").cloned().unwrap_or_default(),
        instructions: member("instructions")
            .and_then(Json::as_str)
            .map(str::to_owned),
    }
}
