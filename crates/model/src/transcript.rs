//! What passed between the client and one server. The protocol rules read nothing else.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{
    Bound, Circumstance, HttpExchange, HttpRefusal, Json, JsonError, Limits, Revision, Transport,
};

/// One entry of a transcript.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Traffic {
    /// The first entry, unless the transport is stdio.
    Carried(Transport),
    /// An HTTP response is over. The messages in it have come before, as `Received`.
    Http(Arc<HttpExchange>),
    /// What a probe found out on the side.
    Noticed(Circumstance),
    Sent(Arc<Frame>),
    /// Every byte from the server is in one of these, message or not.
    Received(Arc<Frame>),
    /// A request is over. It follows the `Received` of its reply.
    Exchanged(Arc<Exchange>),
    /// A reply that belongs to no waiting request. It follows its own `Received`.
    Stray(Json, Stray),
    /// The server's messages are not delimited as the transport demands.
    Misframed(FramingFault),
    /// The revision in force from here on. It comes before the `Exchanged` of the reply that
    /// settled it.
    Negotiated(Revision),
    /// The server ended by itself while no request was waiting.
    Exited(ProcessEnd),
    /// The client closed the connection in good order.
    Stopped(Shutdown),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Sent,
    Received,
}

/// One message's worth of bytes, without the delimiter.
#[derive(Debug)]
#[non_exhaustive]
pub struct Frame {
    pub bytes: Vec<u8>,
    /// The bytes as JSON, if they are; bytes that are not UTF-8 are read as U+FFFD.
    pub json: Option<Json>,
    /// The limit that kept them from being read as JSON.
    pub beyond: Option<Bound>,
}

impl Frame {
    pub fn new(bytes: Vec<u8>, json: Option<Json>) -> Self {
        Self {
            bytes,
            json,
            beyond: None,
        }
    }

    pub fn parse(bytes: Vec<u8>) -> Self {
        Self::parse_within(bytes, &Limits::DEFAULT)
    }

    pub fn parse_within(bytes: Vec<u8>, limits: &Limits) -> Self {
        let parsed = Json::parse_within(&lossy(&bytes), limits);
        let limit = parsed.as_ref().err().and_then(JsonError::limit);
        Self {
            bytes,
            json: parsed.ok(),
            beyond: limit.map(|limit| limits.bound(limit)),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum FramingFault {
    /// One message was spread over several lines.
    MultiLine,
    /// No newline separated a message from what came before or after it.
    Unterminated,
    /// The server answers only messages that follow a `Content-Length` header.
    WantsContentLength,
    /// A message is too long, too deep or too full for the client to read.
    Beyond(Bound),
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stray {
    /// It answers the notification with this method.
    ToNotification(String),
    /// Its id was already answered.
    Repeated,
    /// No request had its id.
    UnknownId,
    /// It answers a request that the client had cancelled or given up on.
    Late,
}

/// A request, and how it ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Exchange {
    pub request: Arc<Frame>,
    pub ending: Ending,
    pub duration: Duration,
    /// The id of the case that sent it.
    pub case: Option<Arc<str>>,
    /// Sent as the user's exact text, which need not be a valid request.
    pub raw: bool,
    /// Sent with headers that a probe set or removed.
    pub tampered: bool,
}

impl Exchange {
    pub fn new(request: Arc<Frame>, ending: Ending, duration: Duration) -> Self {
        Self {
            request,
            ending,
            duration,
            case: None,
            raw: false,
            tampered: false,
        }
    }

    pub fn method(&self) -> Option<&str> {
        self.request.json.as_ref()?.str_at("method")
    }

    pub fn id(&self) -> Option<&Json> {
        self.request.json.as_ref()?.get("id")
    }

    pub fn params(&self) -> Option<&Json> {
        self.request.json.as_ref()?.get("params")
    }

    /// The whole reply, even one that came under another id.
    pub fn reply(&self) -> Option<&Json> {
        match &self.ending {
            Ending::Reply(reply) | Ending::WrongId(reply) => reply.json.as_ref(),
            _ => None,
        }
    }

    pub fn result(&self) -> Option<&Json> {
        self.reply()?.get("result")
    }

    pub fn error(&self) -> Option<&Json> {
        self.reply()?.get("error")
    }
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Ending {
    /// A reply with the request's id, or an error with none.
    Reply(Arc<Frame>),
    /// The only reply that came had another id.
    WrongId(Arc<Frame>),
    /// Nothing came before the deadline.
    TimedOut,
    /// Its HTTP response held no reply.
    Refused(HttpRefusal),
    /// The server went away.
    Closed(ProcessEnd),
    /// The client stopped waiting, and the server is not to blame.
    Abandoned,
}

/// How a server went away.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProcessEnd {
    /// Completes "the server …": "exited with status 1", "closed its stdout".
    pub status: String,
    /// The end of its stderr.
    pub stderr: String,
}

impl ProcessEnd {
    /// How the `status` begins if no connection could be made.
    pub const UNREACHABLE: &str = "could not be reached";

    pub fn is_unreachable(&self) -> bool {
        self.status.starts_with(Self::UNREACHABLE)
    }

    pub fn new(status: impl Into<String>, stderr: impl Into<String>) -> Self {
        Self {
            status: status.into(),
            stderr: stderr.into(),
        }
    }
}

impl fmt::Display for ProcessEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the server {}", self.status)
    }
}

/// What happened after the client closed the server's stdin.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shutdown {
    /// The processes still alive after `waited`, each as "name (pid N)".
    pub survivors: Vec<String>,
    /// The signal that ended them.
    pub signal: Option<String>,
    pub waited: Duration,
}

/// A frame as a report keeps it: text, cut short if it is long.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WireMessage {
    pub direction: Direction,
    pub text: String,
}

impl WireMessage {
    const MAX_BYTES: usize = 16 * 1024;

    pub fn new(direction: Direction, frame: &Frame) -> Self {
        let kept = &frame.bytes[..frame.bytes.len().min(Self::MAX_BYTES)];
        let mut text = lossy(kept).into_owned();
        if kept.len() < frame.bytes.len() {
            text.push_str(&format!("… ({} bytes in all)", frame.bytes.len()));
        }
        Self { direction, text }
    }
}

/// As `String::from_utf8_lossy`, which is far slower on the usual, valid text.
fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}
