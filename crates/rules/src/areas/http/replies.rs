//! What a POST gets back, and requests whose response holds no reply.

use mcp_parity_model::{Exchange, FramingFault, HttpRefusal, Level, Transport};

use super::response::{WatchedResponse, is_busy};
use super::{sse, streams};
use crate::areas::stdio::excess;
use crate::areas::{discover, jsonrpc, process};
use crate::call::{describe, tool_of};
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::Lenient;
use crate::rule::rules;
use crate::session::ConversationState;
use crate::text::{looks_made_up, quote};

rules! {
    CONTENT_TYPE = "http/response-content-type", Error, R2..=R5, "2026-07-28/basic/transports/streamable-http#sending-messages",
        "A request is answered as `application/json` or `text/event-stream`.",
        "Set `Content-Type`, and put the reply in the response to the request's own POST.",
        http();
    NOTIFICATION = "http/notification-202", Error, R2..=R5, "2026-07-28/basic/transports/streamable-http#sending-messages",
        "A notification gets 202 and no body, or an error status.",
        "Answer a message that has no id with an empty 202.",
        http();
    CLIENT_RESPONSE = "http/client-response-202", Error, R2..=R4, "2025-11-25/basic/transports#sending-messages-to-the-server",
        "The client's reply to a request of the server's gets 202 and no body, or an error status.",
        "Answer a message that has no method with an empty 202.",
        http();
    CONCURRENT = "http/concurrent-posts", Note, R2..=R5, "2025-11-25/basic/transports#multiple-connections",
        "A request is served while others are open.",
        "Keep a response for each request, not one for the session.",
        http();
    READABLE = "http/message-readable", Warning, R1..=R5, "2026-07-28/basic/transports/streamable-http#sending-messages",
        "No body or event is too long or too deeply nested for parity to read.",
        "Page or truncate large results, or return a link to a resource.",
        any_http(), own();
}

const JSON: &str = "application/json";
const EVENTS: &str = "text/event-stream";

pub(super) fn responded(response: &WatchedResponse, judge: &mut RuleContext) {
    let (http, message) = (response.http, response.message);
    if response.is_to_request() {
        if http.is_success() {
            let found = http.media_type();
            let is_fine = matches!(found.as_deref(), Some(JSON | EVENTS));
            judge.require(CONTENT_TYPE, is_fine, || {
                let found = found.map_or("no `Content-Type`".to_owned(), |found| quote(&found));
                let status = http.status;
                format!("a request got HTTP {status} with {found}; {JSON} or {EVENTS} is required")
            });
        }
        return;
    }
    let (rule, what) = match (response.method(), message.get("id")) {
        (Some(_), None) => (NOTIFICATION, "a notification"),
        (None, Some(_)) if message.has("result") || message.has("error") => {
            (CLIENT_RESPONSE, "the client's reply")
        }
        _ => return,
    };
    let is_fine = !http.is_success() || (http.status == 202 && http.body.is_none());
    judge.require(rule, is_fine, || {
        let body = http.body.as_ref().map_or("", |_| " and a body");
        let status = http.status;
        format!("{what} got HTTP {status}{body}; 202 and no body are required")
    });
}

/// A body or an event that holds no message.
pub(crate) fn not_a_message(text: &str, judge: &mut RuleContext) {
    let rule = match judge.transport() {
        Transport::Sse => sse::MESSAGES,
        _ => jsonrpc::VERSION_FIELD,
    };
    let message = format!("an event's data is not a message: {}", quote(text));
    // Only stdout has a MUST NOT for this. A reply that is lost breaks another rule.
    judge.fail_as("no message", Level::Warning, rule, &message);
}

pub(crate) fn misframed(fault: &FramingFault, judge: &mut RuleContext) {
    let message = match fault {
        FramingFault::Beyond(bound) => excess("a message", *bound),
        _ => "a message cannot be read".to_owned(),
    };
    judge.fail(READABLE, message);
}

/// A request that got its reply. `overlaps` tells whether others were open.
pub(crate) fn answered(overlaps: bool, judge: &mut RuleContext) {
    judge.pass(READABLE);
    judge.pass(sse::MESSAGES);
    if overlaps {
        judge.pass(CONCURRENT);
    }
}

/// A request whose response held no reply.
pub(crate) fn refused(
    exchange: &Exchange,
    refusal: &HttpRefusal,
    input: &SentInput,
    session: &ConversationState,
    judge: &mut RuleContext,
) {
    let request = exchange.request.json.as_ref();
    judge.tool = request.and_then(tool_of).map(str::to_owned);
    let (request, status) = (describe(request), refusal.status);
    let is_valid = input.is_valid(judge.revision()) && !exchange.raw;
    let media_type = refusal.media_type();
    let rule = match (status, media_type.as_deref()) {
        _ if is_busy(status) && !session.pending.is_empty() => {
            let message = format!("a request got HTTP {status} while another was open");
            return judge.fail(CONCURRENT, message);
        }
        // Whoever limits size or rate, or redirects, need not speak JSON-RPC.
        (300..400 | 413 | 429, _) => return,
        (500.., _) if !is_valid => process::INVALID_INPUT,
        _ if input.is_unreadable() => return,
        (400.., _) if !is_valid => return judge.pass(process::INVALID_INPUT),
        _ if !is_valid => process::INVALID_INPUT,
        (400..500, _) if *input == SentInput::UnsupportedVersion => discover::UNSUPPORTED_ERROR,
        (400..500, _) if exchange.method().is_some_and(looks_made_up) => jsonrpc::UNKNOWN_METHOD,
        (200..300, Some(EVENTS)) if judge.applies(streams::HAS_RESPONSE) => streams::HAS_RESPONSE,
        // The rule on the content type speaks.
        (200..300, found)
            if !matches!(found, Some(JSON | EVENTS)) && judge.applies(CONTENT_TYPE) =>
        {
            return;
        }
        _ => jsonrpc::REQUEST_ANSWERED,
    };
    let (level, subject) = match is_valid {
        true => (Level::Error, request),
        false => (Level::Warning, format!("invalid input ({request})")),
    };
    // A body may hold a time or a request id.
    let kind = format!("{subject} {status}");
    judge.fail_as(
        &kind,
        level,
        rule,
        &format!("{subject} got no reply; {refusal}"),
    );
}
