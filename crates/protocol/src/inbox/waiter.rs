//! A request from its sending to its end.

use std::sync::Arc;

use mcp_parity_model::{
    Bound, Direction, Ending, Exchange, Frame, Json, Limit, Limits, Stray, Traffic,
};
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::{InboxState, Outgoing};
use crate::opening::settled_revision;
use crate::request::message;
use crate::{Completed, Request};

/// So many ids are remembered, to know a late reply by.
const MAX_GIVEN_UP: usize = 1000;

/// A request that has no reply yet.
pub(super) struct Waiter {
    pub(super) serial: i64,
    /// Absent for exact text without one, which takes any reply that no other request claims.
    pub(super) id: Option<Json>,
    request: Arc<Frame>,
    case: Option<Arc<str>>,
    raw: bool,
    tampered: bool,
    over: oneshot::Sender<()>,
    pub(super) sent: Instant,
    wire: Vec<(Direction, Arc<Frame>)>,
    wire_bytes: usize,
    cut: Option<Bound>,
    /// A reply that fitted no request while this one waited.
    pub(super) suspect: Option<(Arc<Frame>, Stray)>,
    done: oneshot::Sender<Completed>,
}

impl Waiter {
    fn overhear(&mut self, direction: Direction, frame: &Arc<Frame>, limits: &Limits) {
        self.wire_bytes = self.wire_bytes.saturating_add(frame.bytes.len());
        self.cut = self.cut.or(limits.passed([
            (Limit::Notifications, self.wire.len()),
            (Limit::NotificationsSize, self.wire_bytes),
        ]));
        if self.cut.is_none() {
            self.wire.push((direction, Arc::clone(frame)));
        }
    }

    fn progress_token(&self) -> Option<&Json> {
        self.request
            .json
            .as_ref()?
            .get("params")?
            .get("_meta")?
            .get("progressToken")
    }
}

impl InboxState {
    pub(crate) fn send_request(
        &mut self,
        serial: i64,
        id: Option<Json>,
        request: Frame,
        settings: &Request,
        raw: bool,
    ) -> oneshot::Receiver<Completed> {
        let request = Arc::new(request);
        let (done, answer) = oneshot::channel();
        let (over, word) = oneshot::channel();
        self.enqueue(Outgoing {
            frame: Arc::clone(&request),
            request: Some((serial, word)),
            tampering: settings.tampering.clone(),
        });
        self.waiters.push(Waiter {
            serial,
            id,
            wire: vec![(Direction::Sent, Arc::clone(&request))],
            wire_bytes: 0,
            cut: None,
            request,
            case: settings.case.clone(),
            raw,
            tampered: !settings.tampering.is_empty(),
            over,
            sent: Instant::now(),
            suspect: None,
            done,
        });
        if let Some(end) = self.closed.clone() {
            self.finish(self.waiters.len() - 1, Ending::Closed(end));
        }
        answer
    }

    pub(crate) fn is_waiting(&self, serial: i64) -> bool {
        self.waiters.iter().any(|waiter| waiter.serial == serial)
    }

    /// Ends the request with this serial, if it still waits.
    pub(crate) fn give_up(&mut self, serial: i64, ending: Ending) {
        let Some(index) = self
            .waiters
            .iter()
            .position(|waiter| waiter.serial == serial)
        else {
            return;
        };
        self.given_up.extend(self.waiters[index].id.clone());
        if self.given_up.len() > MAX_GIVEN_UP {
            self.given_up.pop_front();
        }
        match ending {
            Ending::TimedOut if self.waiters[index].suspect.is_some() => self.blame_suspect(index),
            ending => self.finish(index, ending),
        }
    }

    /// Gives a request up, and tells the server unless the closing of its stream does.
    pub(crate) fn cancel(&mut self, serial: i64, reason: &str, by_closing: bool) {
        let was_waiting = self.is_waiting(serial);
        self.give_up(serial, Ending::Abandoned);
        if was_waiting && !by_closing {
            let method = "notifications/cancelled";
            let params = Json::object([("requestId", serial.into()), ("reason", reason.into())]);
            let frame = message([("method", Some(method.into())), ("params", Some(params))]);
            self.send_notification(method, Arc::new(frame));
        }
    }

    pub(crate) fn overhear(&mut self, direction: Direction, frame: &Arc<Frame>) {
        let token = frame
            .json
            .as_ref()
            .and_then(|json| json.get("params")?.get("progressToken"));
        let owned = token.is_some() && self.waiters.iter().any(|w| w.progress_token() == token);
        let listeners = self
            .waiters
            .iter_mut()
            .filter(|w| !owned || w.progress_token() == token);
        listeners.for_each(|waiter| waiter.overhear(direction, frame, &self.limits));
    }

    pub(super) fn finish(&mut self, index: usize, ending: Ending) {
        let mut waiter = self.waiters.remove(index);
        if let Some((frame, stray)) = waiter.suspect.take() {
            self.observe(&Traffic::Stray(
                frame.json.clone().unwrap_or_default(),
                stray,
            ));
            waiter.wire.push((Direction::Received, frame));
        }
        if let Ending::Reply(reply) | Ending::WrongId(reply) = &ending {
            waiter.wire.push((Direction::Received, Arc::clone(reply)));
            let _ = waiter.over.send(());
            if self
                .last_notification
                .as_ref()
                .is_some_and(|(_, before)| waiter.serial > *before)
            {
                self.fresh_notifications = 0;
            }
        }
        let mut exchange = Exchange::new(waiter.request, ending, waiter.sent.elapsed());
        exchange.case = waiter.case;
        exchange.raw = waiter.raw;
        exchange.tampered = waiter.tampered;
        if let (None, Some(revision)) = (self.revision, settled_revision(&exchange)) {
            self.revision = Some(revision);
            self.observe(&Traffic::Negotiated(revision));
        }
        let exchange = Arc::new(exchange);
        self.observe(&Traffic::Exchanged(Arc::clone(&exchange)));
        // The caller may have stopped waiting.
        let _ = waiter.done.send(Completed {
            exchange,
            wire: waiter.wire,
            cut: waiter.cut,
        });
    }
}
