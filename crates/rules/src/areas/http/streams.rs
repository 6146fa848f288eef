//! The event streams of Streamable HTTP.

use std::sync::Arc;

use mcp_parity_model::{Frame, Json};

use super::response::WatchedResponse;
use crate::judge::RuleContext;
use crate::message::{Lenient, NULL};
use crate::recent::Recent;
use crate::rule::rules;
use crate::session::ConversationState;
use crate::text::quote;

rules! {
    TERMINATED = "http/event-terminated", Error, R1..=R5, "2026-07-28/basic/transports/streamable-http#receiving-messages",
        "A blank line ends each event, as the event stream format demands.",
        "Write two newlines after an event's last line: clients discard an unfinished event.",
        any_http(), own();
    HAS_RESPONSE = "http/stream-has-response", Error, R2..=R4, "2025-11-25/basic/transports#sending-messages-to-the-server",
        "A request's stream carries its reply, at the latest when it is resumed. This SHOULD is \
         an error, since the request is otherwise never answered.",
        "Write the reply before closing the stream, or give events ids and replay them.",
        http();
    NOT_CLOSED_EARLY = "http/stream-not-closed-early", Warning, R2..=R3, "2025-06-18/basic/transports#sending-messages-to-the-server",
        "A request's stream stays open until its reply.",
        "Close it early only for clients of 2025-11-25, which resume it.",
        http();
    RETRY_BEFORE_CLOSE = "http/retry-before-close", Warning, R4..=R4, "2025-11-25/basic/transports#sending-messages-to-the-server",
        "A stream that is closed before its reply has a `retry` field.",
        "Say in `retry` how many milliseconds the client should wait.",
        http();
    ENDS = "http/stream-ends-after-response", Warning, R2..=R5, "2026-07-28/basic/transports/streamable-http#receiving-messages",
        "A request's stream ends after its reply.",
        "End the response once the reply is written.",
        http();
    PRIMING = "http/priming-event", Warning, R4..=R4, "2025-11-25/basic/transports#sending-messages-to-the-server",
        "A request's stream opens with an event that has an id and no data.",
        "Turn on resumption, which in most SDKs takes an event store, or answer with JSON.",
        http();
    RELATED = "http/stream-messages-related", Warning, R2..=R4, "2025-11-25/basic/transports#sending-messages-to-the-server",
        "A request's stream carries no progress of another request.",
        "Send progress through the context of the request that it is about.",
        http();
    SCOPED = "http/stream-notifications-scoped", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#receiving-messages",
        "A request's stream carries no progress of another request.",
        "Send progress through the context of the request that it is about.",
        http();
    NO_BUFFERING = "http/no-buffering-header", Warning, R5..=R5, "2026-07-28/basic/transports/streamable-http#receiving-messages",
        "An event stream has the header `X-Accel-Buffering: no`.",
        "Add it, or proxies hold events back.",
        http();
    GET_STREAM = "http/get-stream-or-405", Error, R2..=R4, "2025-11-25/basic/transports#listening-for-messages-from-the-server",
        "GET gives an event stream, or 405.",
        "Route GET on the same path, if only to answer 405.",
        http();
    GET_NO_RESPONSES = "http/get-no-responses", Error, R2..=R4, "2025-11-25/basic/transports#listening-for-messages-from-the-server",
        "The GET stream carries no reply, unless it resumes a request's stream.",
        "Send each reply in the response to its POST.",
        http();
    GET_UNRELATED = "http/get-unrelated", Warning, R2..=R4, "2025-11-25/basic/transports#listening-for-messages-from-the-server",
        "The GET stream carries no progress of a request.",
        "Send progress through the context of the request that it is about.",
        http();
    EVENT_ID_UNIQUE = "http/event-id-unique", Error, R2..=R4, "2025-11-25/basic/transports#resumability-and-redelivery",
        "No two events of a session have the same id.",
        "Put the stream's identity into each id, or count across the session.",
        http();
    REPLAY_SAME_STREAM = "http/replay-same-stream", Error, R2..=R4, "2025-11-25/basic/transports#resumability-and-redelivery",
        "A resumed stream replays no event of another stream.",
        "Store events by stream, and replay only the one that `Last-Event-ID` belongs to.",
        http();
}

pub(super) fn check_terminated(response: &WatchedResponse, judge: &mut RuleContext) {
    if !response.http.events.is_empty() {
        let problem = "an event was never terminated: no blank line follows its message";
        let problem = response.http.unterminated.then(|| problem.to_owned());
        // A reply that a client discards leaves it waiting.
        let is_reply = problem.is_some()
            && response
                .http
                .messages()
                .last()
                .is_some_and(|last| !last.has("method"));
        judge.error_if(is_reply, |judge| judge.verdict(TERMINATED, problem));
    }
}

#[derive(Default)]
pub(super) struct EventStreamWatch {
    count: u64,
    /// The stream on which each event id came first.
    ids: Recent<u64>,
    /// The progress tokens of requests. A task's outlives its request, and is not among them.
    tokens: Recent<()>,
    has_listened: bool,
}

impl EventStreamWatch {
    pub(super) fn sent(&mut self, frame: &Arc<Frame>) {
        let params = frame.json.as_ref().unwrap_or(&NULL).member("params");
        let token = params.meta("progressToken");
        if !token.is_null() && !params.has("task") {
            self.tokens.insert(token, ());
        }
    }

    pub(super) fn responded(
        &mut self,
        response: &WatchedResponse,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        let http = response.http;
        let is_stream = http.is_success() && http.is_event_stream();
        let resumed = http.request_header("last-event-id");
        let is_listening = http.method == "GET" && resumed.is_none();
        // A later GET may find the place of the first still taken.
        if is_listening && !std::mem::replace(&mut self.has_listened, true) {
            judge.require(GET_STREAM, is_stream || http.status == 405, || {
                let outcome = response.outcome();
                format!("GET {outcome} and no event stream; 405 is required then")
            });
        }
        if !is_stream {
            return;
        }
        self.check_ids(response, resumed, judge);
        if is_listening {
            let has_progress = self.progress(response).next().is_some();
            let message = "the GET stream carried a reply";
            judge.require(GET_NO_RESPONSES, response.reply.is_none(), || message);
            let message = "the GET stream carried the progress of a request";
            judge.require(GET_UNRELATED, !has_progress, || message);
        } else if response.is_to_request() {
            check_course(response, session, judge);
            let own = response.params().meta("progressToken");
            for token in self.progress(response) {
                for rule in [RELATED, SCOPED] {
                    let message = "a request's stream carried the progress of another";
                    judge.require(rule, token == own, || message);
                }
            }
        }
    }

    /// The known tokens of the progress that a stream reports.
    fn progress<'a>(&self, response: &WatchedResponse<'a>) -> impl Iterator<Item = &'a Json> {
        let messages = response.http.messages();
        messages
            .filter(|message| message.str_at("method") == Some("notifications/progress"))
            .map(|message| message.member("params").member("progressToken"))
            .filter(|token| self.tokens.get(token).is_some())
    }

    fn check_ids(
        &mut self,
        response: &WatchedResponse,
        resumed: Option<&str>,
        judge: &mut RuleContext,
    ) {
        self.count += 1;
        let stream = match resumed.map(|id| self.ids.get(&id.into())) {
            Some(Some(original)) => *original,
            Some(None) => return,
            None => self.count,
        };
        let ids = response.http.events.iter().flat_map(|event| &event.id);
        // An empty id only clears the client's last one.
        for id in ids.filter(|id| !id.is_empty()) {
            let key = Json::from(id.as_str());
            let first = self.ids.get(&key).copied();
            let (rule, holds, what) = match resumed {
                Some(_) => (
                    REPLAY_SAME_STREAM,
                    first.is_none_or(|first| first == stream),
                    "a resumed stream replayed another's event",
                ),
                None => (EVENT_ID_UNIQUE, first.is_none(), "two events have the id"),
            };
            if holds {
                judge.pass(rule);
                self.ids.insert(&key, stream);
            } else {
                judge.fail_as(what, rule.level, rule, &format!("{what} {}", quote(id)));
            }
        }
    }
}

/// How the stream of a request opens and ends.
fn check_course(response: &WatchedResponse, session: &ConversationState, judge: &mut RuleContext) {
    let http = response.http;
    let buffering = http.header("x-accel-buffering");
    judge.require(
        NO_BUFFERING,
        buffering.is_some_and(|value| value.eq_ignore_ascii_case("no")),
        || "an event stream lacks `X-Accel-Buffering: no`",
    );
    // The revision is not yet agreed when the stream of `initialize` opens.
    if let Some(first) = http.events.first()
        && response.method() != Some("initialize")
    {
        judge.require(
            PRIMING,
            first.id.is_some() && first.data.is_none(),
            || "a request's stream did not open with an event that has an id and no data",
        );
    }
    let is_awaited = |request: &Arc<Frame>| session.pending.iter().any(|sent| sent.is(request));
    if response.reply.is_some() {
        judge.pass(HAS_RESPONSE);
        judge.pass(NOT_CLOSED_EARLY);
        let message = "a request's stream stayed open after its reply";
        judge.require(ENDS, http.ended || http.unterminated, || message);
    } else if http.ended && http.request.as_ref().is_some_and(is_awaited) {
        judge.fail(NOT_CLOSED_EARLY, "a stream was closed before its reply");
        judge.require(
            RETRY_BEFORE_CLOSE,
            http.events.iter().any(|event| event.retry.is_some()),
            || "a stream was closed before its reply, with no `retry` field",
        );
    }
}
