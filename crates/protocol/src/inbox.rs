//! Matches what a server sends to the requests that wait for it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use mcp_parity_model::{
    Direction, Ending, Exchange, Frame, FramingFault, Json, ProcessEnd, Revision, Stray, Traffic,
};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep};

use crate::opening::settled_revision;
use crate::request::message;
use crate::{Host, Observer, Profile, Request, Tampering};

/// After a reply with a foreign id, how long the true one is still awaited.
const SUSPICION: Duration = Duration::from_millis(300);
const MAX_KEPT_FRAMES: usize = 1000;
const MAX_KEPT_BYTES: usize = 4 * 1024 * 1024;
const MAX_GIVEN_UP: usize = 1000;

/// How a request ended, and what else was said meanwhile.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Answer {
    pub exchange: Arc<Exchange>,
    /// The request, the reply, and what passed between them but for other requests' traffic.
    pub wire: Vec<(Direction, Arc<Frame>)>,
}

impl Answer {
    pub fn notifications(&self) -> impl Iterator<Item = &Json> {
        let received = self
            .wire
            .iter()
            .filter(|(direction, _)| *direction == Direction::Received);
        let messages = received.filter_map(|(_, frame)| frame.json.as_ref());
        messages.filter(|message| message.get("method").is_some() && message.get("id").is_none())
    }
}

/// A message for the transport.
pub(crate) struct Outgoing {
    pub(crate) frame: Arc<Frame>,
    /// A request's serial, and word of its end: a value if it was answered, none if not.
    pub(crate) request: Option<(i64, oneshot::Receiver<()>)>,
    pub(crate) tampering: Tampering,
}

/// A request that has no reply yet.
pub(crate) struct Waiter {
    serial: i64,
    /// Absent for exact text without one, which takes any reply that no other request claims.
    id: Option<Json>,
    request: Arc<Frame>,
    case: Option<Arc<str>>,
    raw: bool,
    tampered: bool,
    over: oneshot::Sender<()>,
    sent: Instant,
    wire: Vec<(Direction, Arc<Frame>)>,
    wire_bytes: usize,
    /// A reply that fitted no request while this one waited.
    suspect: Option<(Arc<Frame>, Stray)>,
    done: oneshot::Sender<Answer>,
}

impl Waiter {
    fn overhear(&mut self, direction: Direction, frame: &Arc<Frame>) {
        if self.wire.len() < MAX_KEPT_FRAMES && self.wire_bytes < MAX_KEPT_BYTES {
            self.wire_bytes += frame.bytes.len();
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

pub(crate) struct Inbox {
    pub(crate) profile: Profile,
    state: Mutex<State>,
}

pub(crate) struct State {
    observer: Observer,
    /// Absent once the client has hung up.
    outgoing: Option<mpsc::Sender<Outgoing>>,
    pub(crate) revision: Option<Revision>,
    pub(crate) closed: Option<ProcessEnd>,
    pub(crate) host: Option<Weak<dyn Host>>,
    /// How many of the server's requests the host has yet to answer.
    pub(crate) open_questions: usize,
    /// The subscriptions that await their acknowledgement, by serial.
    pub(crate) unacknowledged: BTreeMap<i64, oneshot::Sender<Arc<Frame>>>,
    pub(crate) last_serial: i64,
    waiters: Vec<Waiter>,
    given_up: VecDeque<Json>,
    last_reply: Option<Arc<Frame>>,
    /// The last notification's method, and the serial of the last request before it.
    last_notification: Option<(String, i64)>,
    /// Notifications that a reply may still belong to: no later request has been answered.
    fresh_notifications: usize,
}

impl Inbox {
    pub(crate) fn new(
        outgoing: mpsc::Sender<Outgoing>,
        profile: Profile,
        observer: Observer,
    ) -> Self {
        let state = State {
            observer,
            outgoing: Some(outgoing),
            revision: None,
            closed: None,
            host: None,
            open_questions: 0,
            unacknowledged: BTreeMap::new(),
            last_serial: 0,
            waiters: Vec::new(),
            given_up: VecDeque::new(),
            last_reply: None,
            last_notification: None,
            fresh_notifications: 0,
        };
        Self {
            profile,
            state: Mutex::new(state),
        }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `via` is the request whose HTTP response brought the frame.
    pub(crate) fn received(self: &Arc<Self>, frame: Arc<Frame>, via: Option<i64>) {
        let mut state = self.state();
        (state.observer)(&Traffic::Received(Arc::clone(&frame)));
        let awaits_anything = state.waiters.iter().position(|waiter| waiter.id.is_none());
        match (&frame.json, awaits_anything) {
            (Some(Json::Array(_)), Some(index)) => state.finish(index, Ending::Reply(frame)),
            (Some(Json::Array(batch)), None) if batch.iter().any(is_reply) => {
                for item in batch {
                    let part = Frame::new(item.to_string().into_bytes(), Some(item.clone()));
                    self.dispatch(&mut state, Arc::new(part));
                }
            }
            (Some(reply), _) if is_reply(reply) && state.claims(via, &frame) => {}
            _ => self.dispatch(&mut state, frame),
        }
    }

    fn dispatch(self: &Arc<Self>, state: &mut State, frame: Arc<Frame>) {
        match &frame.json {
            Some(reply) if is_reply(reply) => {
                if state.take_reply(&frame, reply) {
                    let inbox = Arc::clone(self);
                    tokio::spawn(async move {
                        sleep(SUSPICION).await;
                        inbox.state().settle_suspects();
                    });
                }
            }
            Some(request) if request.get("method").is_some() && request.get("id").is_some() => {
                state.overhear(Direction::Received, &frame);
                self.answer(state, request);
            }
            Some(notification) if notification.get("method").is_some() => {
                state.overhear(Direction::Received, &frame);
                state.acknowledge(&frame, notification);
                state.host().inspect(|host| host.notified(notification));
            }
            _ => state.overhear(Direction::Received, &frame),
        }
    }

    pub(crate) fn misframed(&self, fault: FramingFault) {
        let mut state = self.state();
        let unreadable = fault == FramingFault::TooDeep;
        (state.observer)(&Traffic::Misframed(fault));
        // It was most likely the reply, and no other will come.
        if unreadable && state.waiters.len() == 1 {
            state.finish(0, Ending::Abandoned);
        }
    }

    pub(crate) fn closed(&self, end: ProcessEnd) {
        let mut state = self.state();
        if state.outgoing.is_some() && state.waiters.is_empty() {
            (state.observer)(&Traffic::Exited(end.clone()));
        }
        while !state.waiters.is_empty() {
            state.finish(0, Ending::Closed(end.clone()));
        }
        state.closed = Some(end);
    }
}

pub(crate) fn is_reply(message: &Json) -> bool {
    let has = |key| message.get(key).is_some();
    let outcome = has("result") || has("error");
    // Without the envelope, an `error` or an `id` alone is a log line's.
    !has("method") && ((has("jsonrpc") && (outcome || has("id"))) || (outcome && has("id")))
}

impl State {
    pub(crate) fn next_serial(&mut self) -> i64 {
        self.last_serial += 1;
        self.last_serial
    }

    pub(crate) fn observe(&self, traffic: &Traffic) {
        (self.observer)(traffic);
    }

    /// A server that has stopped reading fills the queue; what does not fit is never answered.
    pub(crate) fn send(&mut self, frame: Arc<Frame>) {
        self.enqueue(Outgoing {
            frame,
            request: None,
            tampering: Tampering::default(),
        });
    }

    fn enqueue(&mut self, item: Outgoing) {
        let frame = Arc::clone(&item.frame);
        let outgoing = self.outgoing.as_ref().filter(|_| self.closed.is_none());
        if outgoing.is_some_and(|outgoing| outgoing.try_send(item).is_ok()) {
            self.observe(&Traffic::Sent(frame));
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.outgoing.is_some() && self.closed.is_none()
    }

    pub(crate) fn is_waiting(&self, serial: i64) -> bool {
        self.waiters.iter().any(|waiter| waiter.serial == serial)
    }

    /// A reply in the response to a waiting request is that request's, unless it names another.
    fn claims(&mut self, via: Option<i64>, frame: &Arc<Frame>) -> bool {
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

    pub(crate) fn send_notification(&mut self, method: &str, frame: Arc<Frame>) {
        self.last_notification = Some((method.to_owned(), self.last_serial));
        self.fresh_notifications += 1;
        self.send(frame);
    }

    pub(crate) fn send_request(
        &mut self,
        serial: i64,
        id: Option<Json>,
        request: Frame,
        settings: &Request,
        raw: bool,
    ) -> oneshot::Receiver<Answer> {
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

    /// Ends the client's side. Whatever happens afterwards is no crash.
    pub(crate) fn hang_up(&mut self) {
        self.outgoing = None;
        while !self.waiters.is_empty() {
            self.finish(0, Ending::Abandoned);
        }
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
        listeners.for_each(|waiter| waiter.overhear(direction, frame));
    }

    /// Returns whether the reply became a suspect, to be settled later.
    fn take_reply(&mut self, frame: &Arc<Frame>, reply: &Json) -> bool {
        let id = reply.get("id").filter(|id| !id.is_null());
        let previous = self.last_reply.replace(Arc::clone(frame));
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
            Stray::Repeated => previous.is_some_and(|previous| previous.bytes == frame.bytes),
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

    fn blame_suspect(&mut self, index: usize) {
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

    fn finish(&mut self, index: usize, ending: Ending) {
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
        let _ = waiter.done.send(Answer {
            exchange,
            wire: waiter.wire,
        });
    }
}
