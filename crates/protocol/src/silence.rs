//! Tells a server that ignores a message from one that is slow, without waiting out a timeout:
//! it answers a later request, the sentinel.

use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{Frame, Revision, Transport};

use crate::client::request_id;
use crate::{Client, Completed, Pending, Request};

/// Most replies come within this time, and need no sentinel.
const PROMPT: Duration = Duration::from_millis(100);
/// How long the reply to a request may trail the sentinel's.
const TRAILING: Duration = Duration::from_secs(1);
/// The same for text that is no request, which is refused as it is read or never.
const TRAILING_REFUSAL: Duration = Duration::from_millis(300);
/// How long the sentinel's reply is awaited once it is no longer needed.
const SENTINEL_GRACE: Duration = Duration::from_secs(5);

impl Client {
    /// A request that every server must answer.
    pub fn sentinel(&self, timeout: Duration, case: Option<Arc<str>>) -> Request {
        let stateless = self.revision().is_some_and(Revision::is_stateless);
        let method = if stateless { "server/discover" } else { "ping" };
        Request {
            case,
            ..Request::new(method, None, timeout)
        }
    }

    /// Sends `text` exactly, and a newline, and waits for whatever answers it.
    /// Text that is not a request may get silence.
    pub async fn raw(&self, text: &str, timeout: Duration, case: Option<Arc<str>>) -> Completed {
        let frame = Frame::parse(text.strip_suffix('\n').unwrap_or(text).into());
        let id = request_id(&frame).cloned();
        let is_request = id.is_some();
        let sentinel = self.sentinel(timeout, case);
        let serial = self.inbox.state().next_serial();
        let mut pending = self.start_frame(serial, id, frame, &sentinel, true);
        if is_request || self.has_responses() {
            return pending.answer().await;
        }
        pending.race(&sentinel, Duration::MAX).await;
        pending.ends_within(TRAILING_REFUSAL).await;
        pending.time_out()
    }

    /// Over Streamable HTTP, the end of its response tells that a message gets no reply.
    pub fn has_responses(&self) -> bool {
        self.transport() == Transport::Http
    }
}

impl<'a> Pending<'a> {
    /// For a request that takes no work, but may be ignored.
    pub async fn answer_or_silence(mut self, sentinel: &Request) -> Completed {
        if self.client.has_responses() {
            return self.answer().await;
        }
        if !self.ends_within(PROMPT).await {
            self.ends_before(sentinel, Duration::MAX).await;
            self.ends_within(TRAILING).await;
        }
        self.time_out()
    }

    /// Sends the sentinel, and tells whether this request ends first, and within `limit`.
    pub async fn ends_before(&mut self, sentinel: &Request, limit: Duration) -> bool {
        let Some(mut later) = self.race(sentinel, limit).await else {
            return false;
        };
        // Its reply would otherwise come as a late one, which no rule reads.
        later.ends_within(SENTINEL_GRACE).await;
        true
    }

    /// Gives the sentinel back if this request ended first.
    async fn race(&mut self, sentinel: &Request, limit: Duration) -> Option<Pending<'a>> {
        let mut later = self.client.start(sentinel);
        let is_first = tokio::select! {
            ended = self.ends_within(limit) => ended,
            _ = later.ends_within(limit) => false,
        };
        is_first.then_some(later)
    }
}
