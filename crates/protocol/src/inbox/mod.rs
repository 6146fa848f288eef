//! Matches what a server sends to the requests that wait for it.

mod outgoing;
mod replies;
mod waiter;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use mcp_parity_model::{
    Bound, Direction, Ending, Frame, FramingFault, Json, Limits, ProcessEnd, Revision, Traffic,
};
use tokio::sync::{mpsc, oneshot};

pub(crate) use self::outgoing::Outgoing;
use self::waiter::Waiter;
use crate::{Observer, Profile, ServerRequestHandler};

pub(crate) struct Inbox {
    pub(crate) profile: Profile,
    pub(crate) limits: Limits,
    state: Mutex<InboxState>,
}

pub(crate) struct InboxState {
    limits: Limits,
    observer: Observer,
    /// Absent once the client has hung up.
    outgoing: Option<mpsc::Sender<Outgoing>>,
    pub(crate) revision: Option<Revision>,
    pub(crate) closed: Option<ProcessEnd>,
    pub(crate) host: Option<Weak<dyn ServerRequestHandler>>,
    /// How many of the server's requests the host has yet to answer.
    pub(crate) open_questions: usize,
    /// The subscriptions that await their acknowledgement, by serial.
    pub(crate) unacknowledged: BTreeMap<i64, oneshot::Sender<Arc<Frame>>>,
    pub(crate) last_serial: i64,
    waiters: Vec<Waiter>,
    given_up: VecDeque<Json>,
    /// Its bytes alone, so that a large reply's values can be freed.
    last_reply: Vec<u8>,
    /// The last notification's method, and the serial of the last request before it.
    last_notification: Option<(String, i64)>,
    /// Notifications that a reply may still belong to: no later request has been answered.
    fresh_notifications: usize,
}

impl Inbox {
    pub(crate) fn new(
        outgoing: mpsc::Sender<Outgoing>,
        profile: Profile,
        limits: Limits,
        observer: Observer,
    ) -> Self {
        let state = InboxState {
            limits,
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
            last_reply: Vec::new(),
            last_notification: None,
            fresh_notifications: 0,
        };
        Self {
            profile,
            limits,
            state: Mutex::new(state),
        }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, InboxState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `via` is the request whose HTTP response brought the frame.
    pub(crate) fn received(self: &Arc<Self>, frame: Arc<Frame>, via: Option<i64>) {
        let mut state = self.state();
        if let Some(bound) = frame.beyond {
            return state.unreadable(bound, via);
        }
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

    fn dispatch(self: &Arc<Self>, state: &mut InboxState, frame: Arc<Frame>) {
        match &frame.json {
            Some(reply) if is_reply(reply) => {
                if state.take_reply(&frame, reply) {
                    self.settle_suspects_later();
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
        self.state().observe(&Traffic::Misframed(fault));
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

impl InboxState {
    pub(crate) fn next_serial(&mut self) -> i64 {
        self.last_serial += 1;
        self.last_serial
    }

    pub(crate) fn observe(&self, traffic: &Traffic) {
        (self.observer)(traffic);
    }

    pub(crate) fn is_open(&self) -> bool {
        self.outgoing.is_some() && self.closed.is_none()
    }

    /// Ends the client's side. Whatever happens afterwards is no crash.
    pub(crate) fn hang_up(&mut self) {
        self.outgoing = None;
        while !self.waiters.is_empty() {
            self.finish(0, Ending::Abandoned);
        }
    }

    /// A message beyond a limit was most likely the reply, and no other will come.
    fn unreadable(&mut self, bound: Bound, via: Option<i64>) {
        self.observe(&Traffic::Misframed(FramingFault::Beyond(bound)));
        match (via, &self.waiters[..]) {
            (Some(serial), _) | (None, &[Waiter { serial, .. }]) => {
                self.give_up(serial, Ending::Abandoned);
            }
            _ => {}
        }
    }
}
