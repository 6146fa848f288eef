//! Finds the request that a reply belongs to, also when its id is wrong.

use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{Ending, Frame, Json, Stray, Traffic};
use tokio::time::sleep;

use super::{Inbox, InboxState, Waiter};

/// After a reply with a foreign id, how long the true one is still awaited.
const SUSPICION: Duration = Duration::from_millis(300);

impl Inbox {
    pub(super) fn settle_suspects_later(self: &Arc<Self>) {
        let inbox = Arc::clone(self);
        tokio::spawn(async move {
            sleep(SUSPICION).await;
            inbox.state().settle_suspects();
        });
    }
}

impl InboxState {
    /// A reply in the response to a waiting request is that request's, unless it names another.
    pub(super) fn claims(&mut self, via: Option<i64>, frame: &Arc<Frame>) -> bool {
        let id = frame
            .json
            .as_ref()
            .and_then(|reply| reply.get("id"))
            .filter(|id| !id.is_null());
        let index = self
            .waiters
            .iter()
            .position(|waiter| Some(waiter.serial) == via && waiter.id.is_some());
        let is_named = self
            .waiters
            .iter()
            .any(|waiter| id.is_some() && waiter.id.as_ref() == id);
        let Some(index) = index.filter(|_| !is_named) else {
            return false;
        };
        self.waiters[index].suspect = Some((Arc::clone(frame), Stray::UnknownId));
        self.blame_suspect(index);
        true
    }

    /// Returns whether the reply became a suspect, to be settled later.
    pub(super) fn take_reply(&mut self, frame: &Arc<Frame>, reply: &Json) -> bool {
        let id = reply.get("id").filter(|id| !id.is_null());
        let is_same_again = self.last_reply == frame.bytes;
        self.last_reply.clone_from(&frame.bytes);
        let exact = self
            .waiters
            .iter()
            .position(|w| id.is_some() && w.id.as_ref() == id);
        let stray = self.classify(id);
        let for_raw = self.waiters.iter().position(|waiter| waiter.id.is_none());
        if let Some(index) = exact.or(for_raw.filter(|_| stray != Stray::Late)) {
            self.finish(index, Ending::Reply(Arc::clone(frame)));
            return false;
        }
        let explained = match stray {
            Stray::Late => true,
            Stray::ToNotification(_) if self.fresh_notifications > 0 => {
                self.fresh_notifications -= 1;
                true
            }
            Stray::Repeated => is_same_again,
            _ => false,
        };
        match self
            .waiters
            .iter_mut()
            .find(|waiter| waiter.suspect.is_none())
        {
            Some(waiter) if !explained => {
                waiter.suspect = Some((Arc::clone(frame), stray));
                true
            }
            _ => {
                self.observe(&Traffic::Stray(reply.clone(), stray));
                false
            }
        }
    }

    /// What a reply with this id is, if no request waits for it.
    fn classify(&self, id: Option<&Json>) -> Stray {
        match (id.map(Json::as_i64), &self.last_notification) {
            _ if id.is_some_and(|id| self.given_up.contains(id)) => Stray::Late,
            // A server that answers a notification has no id to echo, and sends its zero value.
            (None | Some(Some(0)), Some((method, _))) => Stray::ToNotification(method.clone()),
            (Some(Some(id)), _) if (1..=self.last_serial).contains(&id) => Stray::Repeated,
            _ => Stray::UnknownId,
        }
    }

    /// While a request waits without a suspect, the suspects may be its replies as well.
    fn settle_suspects(&mut self) {
        let ripe = |waiter: &Waiter| waiter.suspect.is_some() && waiter.sent.elapsed() >= SUSPICION;
        while !self.waiters.is_empty() && self.waiters.iter().all(ripe) {
            self.blame_suspect(0);
        }
    }

    pub(super) fn blame_suspect(&mut self, index: usize) {
        let Some((frame, _)) = self.waiters[index].suspect.take() else {
            return;
        };
        // JSON-RPC answers a request whose id could not be read with an error that has none.
        let anonymous_error = frame.json.as_ref().is_some_and(|reply| {
            reply.get("error").is_some() && reply.get("id").is_none_or(Json::is_null)
        });
        let ending = if anonymous_error {
            Ending::Reply(frame)
        } else {
            Ending::WrongId(frame)
        };
        self.finish(index, ending);
    }
}
