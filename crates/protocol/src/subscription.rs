//! `subscriptions/listen`, the request through which a stateless server tells of changes.

use std::sync::Arc;

use mcp_parity_model::mcp::SUBSCRIPTION_ID;
use mcp_parity_model::{Direction, Ending, Frame, Json};
use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::inbox::{Inbox, InboxState};
use crate::{Client, Completed, Request};

/// An acknowledged stream, whose notifications go to the [`Host`](crate::Host). Dropping it
/// cancels it.
pub struct Subscription {
    stream: SubscriptionStream,
    /// The request and its acknowledgement.
    wire: [(Direction, Arc<Frame>); 2],
}

struct SubscriptionStream {
    inbox: Arc<Inbox>,
    serial: i64,
    cancels_by_closing: bool,
}

impl Subscription {
    /// The part of the filter that the server granted.
    pub fn granted(&self) -> Option<&Json> {
        let acknowledgement = self.wire[1].1.json.as_ref()?;
        acknowledgement.get("params")?.get("notifications")
    }

    /// Whether the server has not ended it.
    pub fn is_open(&self) -> bool {
        self.stream.inbox.state().is_waiting(self.stream.serial)
    }

    pub fn wire(&self) -> &[(Direction, Arc<Frame>)] {
        &self.wire
    }
}

impl Drop for SubscriptionStream {
    fn drop(&mut self) {
        let mut state = self.inbox.state();
        state.unacknowledged.remove(&self.serial);
        let reason = "The subscription has ended";
        state.cancel(self.serial, reason, self.cancels_by_closing);
    }
}

impl InboxState {
    /// One that names no subscription is taken for the oldest, and left to the rules.
    pub(crate) fn acknowledge(&mut self, frame: &Arc<Frame>, notification: &Json) {
        if notification.str_at("method") != Some("notifications/subscriptions/acknowledged") {
            return;
        }
        let meta = notification
            .get("params")
            .and_then(|params| params.get("_meta"));
        let id = meta.and_then(|meta| meta.get(SUBSCRIPTION_ID));
        let waiting = match id.and_then(Json::as_i64) {
            Some(serial) => self.unacknowledged.remove(&serial),
            None => self.unacknowledged.pop_first().map(|(_, oldest)| oldest),
        };
        if let Some(waiting) = waiting {
            let _ = waiting.send(Arc::clone(frame));
        }
    }
}

impl Client {
    /// Sends a `subscriptions/listen` request, whose timeout holds until it is acknowledged.
    /// The error tells how it ended instead.
    pub async fn listen(&self, request: &Request) -> Result<Subscription, Completed> {
        let (acknowledge, acknowledgement) = oneshot::channel();
        let (serial, sent, mut ended) = {
            let mut state = self.inbox.state();
            let serial = state.next_serial();
            let frame = request.frame(serial, state.revision, self.profile());
            let sent = Arc::new(Frame::new(frame.bytes.clone(), frame.json.clone()));
            state.unacknowledged.insert(serial, acknowledge);
            let ended = state.send_request(serial, Some(serial.into()), frame, request, false);
            (serial, sent, ended)
        };
        let stream = SubscriptionStream {
            inbox: Arc::clone(&self.inbox),
            serial,
            cancels_by_closing: self.cancels_by_closing(),
        };
        tokio::select! {
            biased;
            Ok(Ok(frame)) = timeout(request.timeout, acknowledgement) => {
                let wire = [(Direction::Sent, sent), (Direction::Received, frame)];
                return Ok(Subscription { stream, wire });
            }
            Ok(Ok(answer)) = timeout(request.timeout, &mut ended) => return Err(answer),
            else => self.inbox.state().give_up(serial, Ending::TimedOut),
        }
        let answer = ended.try_recv();
        Err(answer.expect("a request leaves the inbox only with its answer"))
    }
}
