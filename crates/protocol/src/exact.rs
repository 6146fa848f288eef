//! For callers that alter a message before it goes out, and decide how long to wait for it.

use std::time::Duration;

use mcp_parity_model::{Ending, Frame, Json, Revision, Traffic};
use tokio::time::Instant;

use crate::client::request_id;
use crate::{Client, Completed, Pending, Request};

impl Client {
    /// Speaks the stateless revision without having asked `server/discover`.
    pub fn skip_opening(&self) {
        let mut state = self.inbox.state();
        state.revision = Some(Revision::V2026_07_28);
        state.observe(&Traffic::Negotiated(Revision::V2026_07_28));
    }

    /// The message that would carry the request, under an id of its own.
    pub fn message(&self, request: &Request) -> Json {
        let serial = self.inbox.state().next_serial();
        let frame = request.frame(serial, self.revision(), &self.inbox.profile);
        frame.json.unwrap_or_default()
    }

    /// Sends `text` exactly. Unless it is a well-formed request, it takes any reply that no
    /// request claims.
    pub fn start_exact(&self, text: &str, timeout: Duration) -> Pending<'_> {
        let frame = Frame::parse(text.into());
        let id = request_id(&frame).cloned();
        let (serial, raw) = (self.inbox.state().next_serial(), id.is_none());
        self.start_frame(serial, id, frame, &Request::new("", None, timeout), raw)
    }
}

impl Pending<'_> {
    /// Waits so long at most, and never beyond the request's deadline.
    pub async fn ends_within(&mut self, time: Duration) -> bool {
        let left = self.deadline().saturating_duration_since(Instant::now());
        self.arrives_by(Instant::now() + time.min(left)).await
    }

    /// Stops waiting, as if the deadline had come.
    pub fn time_out(self) -> Completed {
        self.end(Ending::TimedOut)
    }
}
