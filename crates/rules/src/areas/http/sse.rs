//! HTTP+SSE. Servers negotiate later revisions over it than the one that defines it.

use super::response::WatchedResponse;
use crate::judge::RuleContext;
use crate::rule::rules;

rules! {
    ENDPOINT_EVENT = "sse/endpoint-event", Error, R1..=R4, "2024-11-05/basic/transports#http-with-sse",
        "The stream opens with an `endpoint` event that says where to post.",
        "Send that event as soon as the client connects, and flush it.",
        sse();
    MESSAGES = "sse/two-endpoints", Error, R1..=R4, "2024-11-05/basic/transports#http-with-sse",
        "Messages are posted to that endpoint, and the server's come as JSON in `message` events.",
        "Send nothing else in those events; keep the stream alive with comment lines.",
        sse();
}

pub(super) fn responded(response: &WatchedResponse, judge: &mut RuleContext) {
    let http = response.http;
    if http.method == "GET" && http.is_success() && http.is_event_stream() && !http.tampered {
        let mut events = http.events.iter().filter(|event| event.data.is_some());
        judge.require(
            ENDPOINT_EVENT,
            events.any(|event| event.name.as_deref() == Some("endpoint")),
            || "the stream did not open with an `endpoint` event",
        );
    }
}
