//! Queues messages for the transport.

use std::sync::Arc;

use mcp_parity_model::{Frame, Traffic};
use tokio::sync::oneshot;

use super::InboxState;
use crate::Tampering;

/// A message for the transport.
pub(crate) struct Outgoing {
    pub(crate) frame: Arc<Frame>,
    /// A request's serial, and word of its end: a value if it was answered, none if not.
    pub(crate) request: Option<(i64, oneshot::Receiver<()>)>,
    pub(crate) tampering: Tampering,
}

impl InboxState {
    /// A server that has stopped reading fills the queue; what does not fit is never answered.
    pub(crate) fn send(&mut self, frame: Arc<Frame>) {
        self.enqueue(Outgoing {
            frame,
            request: None,
            tampering: Tampering::default(),
        });
    }

    pub(super) fn enqueue(&mut self, item: Outgoing) {
        let frame = Arc::clone(&item.frame);
        let outgoing = self.outgoing.as_ref().filter(|_| self.closed.is_none());
        if outgoing.is_some_and(|outgoing| outgoing.try_send(item).is_ok()) {
            self.observe(&Traffic::Sent(frame));
        }
    }

    pub(crate) fn send_notification(&mut self, method: &str, frame: Arc<Frame>) {
        self.last_notification = Some((method.to_owned(), self.last_serial));
        self.fresh_notifications += 1;
        self.send(frame);
    }
}
