//! Streamable HTTP: one POST for each message, answered with JSON or with an event stream.

use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::mcp::{METHOD_NOT_FOUND, PROTOCOL_VERSION};
use mcp_parity_model::{Ending, Frame, Json, ProcessEnd, Revision};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::fetch::{Fetched, Headers, message_of};
use super::{Http, Tampering};
use crate::inbox::{Outgoing, is_reply};

/// How long a stream is still read after its request has ended, to see whether it ends too.
const LINGER: Duration = Duration::from_millis(300);
const LINGER_STEPS: u32 = 20;
/// Some servers send the head of a GET stream only with its first event.
const LISTEN_HEAD: Duration = Duration::from_millis(200);
/// The next message waits this long at most for a notification's receipt.
const RECEIPT: Duration = Duration::from_secs(2);
const DEFAULT_RETRY: Duration = Duration::from_millis(200);
/// Keeps a server that says `retry: 0` from being polled in a tight loop.
const LEAST_RETRY: Duration = Duration::from_millis(10);
/// How often in a row the GET stream is resumed with no message. A request has its deadline.
const MAX_RESUMPTIONS: usize = 20;
/// Further messages wait, so that a flood of server requests opens no flood of connections.
const MAX_IN_FLIGHT: usize = 256;

pub(super) async fn carry(http: &Arc<Http>, mut outgoing: mpsc::Receiver<Outgoing>) {
    let mut tasks = JoinSet::new();
    while let Some(item) = outgoing.recv().await {
        while tasks.try_join_next().is_some() {}
        if tasks.len() >= MAX_IN_FLIGHT {
            tasks.join_next().await;
        }
        let method = item
            .frame
            .json
            .as_ref()
            .and_then(|message| message.str_at("method"));
        let is_notification = item.request.is_none() && method.is_some();
        let opens_session = method == Some("notifications/initialized");
        let (done, receipt) = oneshot::channel::<()>();
        let poster = Arc::clone(http);
        tasks.spawn(async move {
            poster.post(item).await;
            drop(done);
        });
        // Nothing else keeps a later request from overtaking it.
        if is_notification {
            let _ = timeout(RECEIPT, receipt).await;
        }
        if opens_session {
            let (listening, head) = oneshot::channel();
            tasks.spawn(Arc::clone(http).listen(listening));
            let _ = timeout(LISTEN_HEAD, head).await;
        }
    }
    http.closing.send_replace(true);
    let _ = timeout(LINGER * 2, tasks.join_all()).await;
    let ended = http.memory().session_ended;
    if http.session().is_some() && !ended {
        let _ = timeout(RECEIPT, http.bare("DELETE", &Tampering::default())).await;
    }
}

/// In steps, so that a stall of this process uses up only one.
async fn linger() {
    for _ in 0..LINGER_STEPS {
        sleep(LINGER / LINGER_STEPS).await;
    }
}

/// Where to take up an event stream again.
#[derive(Default)]
struct Bookmark {
    last_id: Option<String>,
    retry: Option<Duration>,
    fruitless: usize,
}

impl Http {
    /// The headers of a request that has no body.
    pub(super) fn session_headers(&self) -> Headers {
        let mut headers = vec![(
            "accept".to_owned(),
            "application/json, text/event-stream".to_owned(),
        )];
        let revision = self
            .inbox
            .state()
            .revision
            .filter(|revision| *revision >= Revision::V2025_06_18);
        headers.extend(
            revision.map(|revision| ("mcp-protocol-version".to_owned(), revision.to_string())),
        );
        headers.extend(self.session().map(|id| ("mcp-session-id".to_owned(), id)));
        headers
    }

    fn post_headers(&self, frame: &Frame) -> Headers {
        let mut headers = self.session_headers();
        headers.push(("content-type".to_owned(), "application/json".to_owned()));
        let Some(message) = &frame.json else {
            return headers;
        };
        let meta = message.get("params").and_then(|params| params.get("_meta"));
        let version = meta.and_then(|meta| meta.str_at(PROTOCOL_VERSION));
        headers
            .extend(version.map(|version| ("mcp-protocol-version".to_owned(), version.to_owned())));
        if version.is_some() || self.is_stateless() {
            headers.extend(self.memory().routing.headers(message));
        }
        headers
    }

    fn is_stateless(&self) -> bool {
        self.inbox
            .state()
            .revision
            .is_some_and(Revision::is_stateless)
    }

    async fn post(&self, item: Outgoing) {
        let Outgoing {
            frame,
            request,
            tampering,
        } = item;
        let sending = self.fetch(
            "POST",
            &self.endpoint.url,
            Some(&frame),
            self.post_headers(&frame),
            &tampering,
        );
        let Some((serial, over)) = request else {
            let receipt = async {
                let mut fetched = sending.await.ok()?;
                let _ = timeout(LINGER, fetched.read_body()).await;
                Some(self.record(fetched.exchange))
            };
            return drop(timeout(self.endpoint.timeout, receipt).await);
        };
        let mut current = None;
        let talking = async {
            let ending = match sending.await {
                Ok(fetched) => {
                    self.read_reply(serial, &frame, current.insert(fetched))
                        .await
                }
                Err(what) => self.lost(what).await,
            };
            self.inbox.state().give_up(serial, ending);
        };
        // Closing its stream is how a stateless request is cancelled, so that must not wait.
        let given_up = async {
            let answered = over.await.is_ok();
            if answered || !self.is_stateless() {
                linger().await;
            }
            !answered
        };
        // On a busy machine both may be ready, and the server must not be blamed for that.
        let is_abandoned = tokio::select! {
            biased;
            () = talking => false,
            is_abandoned = given_up => is_abandoned,
        };
        // A reply that crossed the cancellation has had no time yet to end its stream.
        if let Some(fetched) = current.as_mut().filter(|_| is_abandoned)
            && fetched.exchange.messages().any(is_reply)
        {
            let mut bookmark = Bookmark::default();
            tokio::select! {
                biased;
                () = self.deliver_events(fetched, Some(serial), &mut bookmark) => {}
                () = linger() => {}
            }
        }
        self.record_any(current);
    }

    /// Delivers what the response holds. The ending counts only if the request still waits.
    async fn read_reply(&self, serial: i64, request: &Frame, fetched: &mut Fetched) -> Ending {
        let is_initialize =
            request.json.as_ref().and_then(|json| json.str_at("method")) == Some("initialize");
        if let Some(id) = fetched
            .exchange
            .header("mcp-session-id")
            .filter(|_| is_initialize)
        {
            self.memory().session.get_or_insert_with(|| id.to_owned());
        }
        if !fetched.exchange.is_event_stream() {
            fetched.read_body().await;
            return self.deliver_body(serial, fetched);
        }
        let mut bookmark = Bookmark::default();
        loop {
            self.deliver_events(fetched, Some(serial), &mut bookmark)
                .await;
            let resumable =
                bookmark.last_id.is_some() && fetched.exchange.ended && !self.is_stateless();
            if !resumable || !self.inbox.state().is_waiting(serial) {
                break;
            }
            match self.resume(&mut bookmark).await {
                Some(resumed) => drop(self.record(std::mem::replace(fetched, resumed).exchange)),
                None => break,
            }
        }
        if self.inbox.state().is_waiting(serial) && self.peer.is_some() {
            // The stream may have ended because the process did, which is told on its own.
            sleep(LINGER).await;
        }
        self.unanswered(fetched)
    }

    pub(super) fn deliver_body(&self, serial: i64, fetched: &Fetched) -> Ending {
        let exchange = &fetched.exchange;
        let json = exchange.messages().next();
        let code = json.and_then(|reply| reply.get("error")?.get("code")?.as_i64());
        let had_session = exchange.request_header("mcp-session-id").is_some() && !exchange.tampered;
        if exchange.status == 404 && had_session && code != Some(METHOD_NOT_FOUND) {
            self.memory().session_ended = true;
            self.inbox.state().closed = Some(ProcessEnd::new("ended the session", ""));
            return self.unanswered(fetched);
        }
        let is_batch = |json: &Json| {
            json.as_array()
                .is_some_and(|items| items.iter().any(is_reply))
        };
        let is_unread = exchange.body.iter().any(|body| body.beyond.is_some());
        let holds_reply = is_unread || json.is_some_and(|json| is_reply(json) || is_batch(json));
        if let (Some(body), true) = (
            &exchange.body,
            holds_reply && !matches!(exchange.status, 401 | 403),
        ) {
            self.deliver(body, Some(serial));
        }
        self.unanswered(fetched)
    }

    fn deliver(&self, frame: &Arc<Frame>, serial: Option<i64>) {
        frame
            .json
            .iter()
            .for_each(|message| self.memory().routing.learn(message));
        self.inbox.received(Arc::clone(frame), serial);
    }

    async fn deliver_events(
        &self,
        fetched: &mut Fetched,
        serial: Option<i64>,
        bookmark: &mut Bookmark,
    ) {
        loop {
            let events = fetched.next_events().await;
            if events.is_empty() {
                return;
            }
            for event in events {
                if let Some(frame) = message_of(&event) {
                    bookmark.fruitless = 0;
                    self.deliver(frame, serial);
                }
                bookmark.retry = event.retry.map(Duration::from_millis).or(bookmark.retry);
                // An empty id clears the last one.
                bookmark.last_id = event
                    .id
                    .or(bookmark.last_id.take())
                    .filter(|id| !id.is_empty());
            }
        }
    }

    fn record_any(&self, fetched: Option<Fetched>) {
        if let Some(fetched) = fetched {
            self.record(fetched.exchange);
        }
    }

    async fn resume(&self, bookmark: &mut Bookmark) -> Option<Fetched> {
        sleep(bookmark.retry.unwrap_or(DEFAULT_RETRY).max(LEAST_RETRY)).await;
        self.get_stream(bookmark.last_id.clone()).await
    }

    async fn get_stream(&self, last_id: Option<String>) -> Option<Fetched> {
        let mut headers = self.session_headers();
        headers.push(("accept".to_owned(), "text/event-stream".to_owned()));
        headers.extend(last_id.map(|id| ("last-event-id".to_owned(), id)));
        let mut fetched = self
            .fetch(
                "GET",
                &self.endpoint.url,
                None,
                headers,
                &Tampering::default(),
            )
            .await
            .ok()?;
        if fetched.exchange.is_success() && fetched.exchange.is_event_stream() {
            return Some(fetched);
        }
        let _ = timeout(LINGER, fetched.read_body()).await;
        self.record(fetched.exchange);
        None
    }

    /// Holds the stream for messages that belong to no request. `listening` is dropped at its head.
    async fn listen(self: Arc<Self>, listening: oneshot::Sender<()>) {
        let mut current = None;
        let reading = async {
            current = self.get_stream(None).await;
            drop(listening);
            let mut bookmark = Bookmark::default();
            while let Some(fetched) = &mut current {
                self.deliver_events(fetched, None, &mut bookmark).await;
                let over = !fetched.exchange.ended || self.memory().session_ended;
                self.record_any(current.take());
                bookmark.fruitless += 1;
                if !over && bookmark.fruitless <= MAX_RESUMPTIONS {
                    current = self.resume(&mut bookmark).await;
                }
            }
        };
        tokio::select! {
            () = reading => {}
            () = self.hung_up() => {}
        }
        self.record_any(current);
    }
}
