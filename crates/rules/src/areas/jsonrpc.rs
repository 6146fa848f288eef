//! The JSON-RPC envelope of what the server sends.

use mcp_parity_model::{Ending, Exchange, Frame, Json, Stray, Transport};

use super::{cancel, schema};
use crate::call::{Notice, WatchedRequest, describe, tool_of};
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{Lenient, METHOD_NOT_FOUND, NULL, is_id, is_integer};
use crate::recent::Recent;
use crate::rule::{R5, rules};
use crate::text::{looks_made_up, quote, show};

rules! {
    VERSION_FIELD = "jsonrpc/version-field", Error, R1..=R5, "2026-07-28/basic#messages",
        "Each message is one JSON-RPC object with `\"jsonrpc\": \"2.0\"`.",
        "Put `\"jsonrpc\": \"2.0\"` in every request, reply and notification.";
    UTF8 = "jsonrpc/utf8", Error, R1..=R5, "2026-07-28/basic/transports#messages",
        "Messages are UTF-8. 2024-11-05 does not say so itself, but JSON does.",
        "Set the output's encoding to UTF-8, and send binary data as Base64.";
    REQUEST_ANSWERED = "jsonrpc/request-answered", Error, R1..=R5, "2026-07-28/basic#messages",
        "A valid request gets one reply before the deadline, and no second one.",
        "Reply once on every path through the handler, a panic or an exception included.";
    RESULT_ID_ECHO = "jsonrpc/result-id-echo", Error, R1..=R5, "2026-07-28/basic#result-responses",
        "A result has its request's id.",
        "Copy the id as it came, and keep its type.";
    ERROR_ID_ECHO = "jsonrpc/error-id-echo", Error, R1..=R5, "2026-07-28/basic#error-responses",
        "An error has its request's id, if that could be read.",
        "Copy the id into errors too, and keep its type.";
    RESULT_XOR_ERROR = "jsonrpc/result-xor-error", Error, R1..=R5, "2025-06-18/basic#responses",
        "A reply has either `result` or `error`.",
        "Leave the unused member out; setting it to null is not enough.";
    RESULT_IS_OBJECT = "jsonrpc/result-is-object", Error, R1..=R5, "2026-07-28/basic#result-responses",
        "`result` is an object.",
        "Send `{}` when there is nothing to return.";
    ERROR_SHAPE = "jsonrpc/error-shape", Error, R1..=R5, "2026-07-28/basic#error-responses",
        "`error` is an object with an integer `code` and a string `message`.",
        "Send both members, and put anything else under `data`.";
    NOTIFICATION_NO_REPLY = "jsonrpc/notification-no-reply", Error, R1..=R5, "2026-07-28/basic#notifications",
        "A notification is not answered.",
        "Write nothing for a message with no id, even if its method is unknown.";
    NOTIFICATION_NO_ID = "jsonrpc/notification-no-id", Error, R1..=R5, "2026-07-28/basic#notifications",
        "The server's notifications have no id.",
        "Leave `id` out; setting it to null is not enough.";
    SERVER_REQUEST_ID = "jsonrpc/server-request-id", Error, R1..=R4, "2025-11-25/basic#requests",
        "Each request from the server has a new string or integer id.",
        "Number the server's requests with one counter per session.";
    NO_SERVER_REQUESTS = "stateless/no-server-requests", Error, R5..=R5, "2026-07-28/basic/patterns",
        "The server sends no requests.",
        "Ask the client through an `input_required` result.";
    UNKNOWN_METHOD = "jsonrpc/unknown-method", Error, R1..=R5, "2026-07-28/basic#error-codes",
        "An unknown method gets error -32601. A server may have methods of its own, so only a \
         name such as `parity/…` or `no-such-method` counts as unknown. Another error \
         code is a warning, except over HTTP under 2026-07-28.",
        "End the dispatcher with a branch that answers -32601.";
}

fn check_envelope(message: &Json, frame: &Frame, judge: &mut RuleContext) {
    judge.require(
        VERSION_FIELD,
        message.str_at("jsonrpc") == Some("2.0"),
        || {
            let found = message.get("jsonrpc").map_or("missing".to_owned(), show);
            format!("a message's `jsonrpc` is {found}; \"2.0\" is required")
        },
    );
    let Err(error) = str::from_utf8(&frame.bytes) else {
        return judge.pass(UTF8);
    };
    let offset = error.valid_up_to();
    let chunks = frame.bytes[offset..]
        .utf8_chunks()
        .take_while(|c| c.valid().is_empty());
    let bytes = chunks.flat_map(|chunk| chunk.invalid()).take(8);
    let bytes: Vec<_> = bytes.map(|byte| format!("0x{byte:02x}")).collect();
    let message = format!(
        "a message has bytes that are not UTF-8 at offset {offset}: {}",
        bytes.join(" ")
    );
    judge.fail_as("bytes", UTF8.level, UTF8, &message);
}

/// A message that has a `method`. Tells whether it can be judged further.
pub(crate) fn check_notice(message: &Json, frame: &Frame, judge: &mut RuleContext) -> bool {
    check_envelope(message, frame, judge);
    let Some(method) = message.str_at("method") else {
        let found = show(message.member("method"));
        judge.fail(
            schema::MESSAGES_VALID,
            format!("a message's `method` is {found}; a string is required"),
        );
        return false;
    };
    if let Some(params) = message
        .get("params")
        .filter(|params| params.as_object().is_none())
    {
        let (method, found) = (quote(method), show(params));
        judge.fail(
            schema::MESSAGES_VALID,
            format!("`params` of {method} is {found}; an object is required"),
        );
        return false;
    }
    !method.starts_with("notifications/")
        || judge.require(NOTIFICATION_NO_ID, message.get("id").is_none(), || {
            format!("the notification {} has an id", quote(method))
        })
}

/// A message with no `method`. One that has an id or an outcome is judged with its request.
pub(crate) fn check_is_reply(message: &Json, judge: &mut RuleContext) {
    if ["id", "result", "error"]
        .iter()
        .all(|key| message.get(key).is_none())
    {
        judge.fail(
            RESULT_XOR_ERROR,
            "a message has no `method`, `result` or `error`",
        );
    }
}

/// Tells whether the reply can be judged further.
pub(crate) fn check_reply(exchange: &Exchange, input: &SentInput, judge: &mut RuleContext) -> bool {
    let (Ending::Reply(frame) | Ending::WrongId(frame)) = &exchange.ending else {
        return false;
    };
    let Some(reply @ Json::Object(_)) = &frame.json else {
        return false;
    };
    check_envelope(reply, frame, judge);
    if !input.is_unreadable() {
        check_id(exchange, reply, input, judge);
    }
    let request = exchange.request.json.as_ref();
    let (rule, problem) = match (reply.get("result"), reply.get("error")) {
        (Some(_), Some(_)) => (
            RESULT_XOR_ERROR,
            Some("has both `result` and `error`".to_owned()),
        ),
        (None, None) => (
            RESULT_XOR_ERROR,
            Some("has neither `result` nor `error`".to_owned()),
        ),
        (Some(Json::Object(_)), None) => (RESULT_IS_OBJECT, None),
        (Some(other), None) => {
            let problem = format!("has {} as its `result`; an object is required", show(other));
            (RESULT_IS_OBJECT, Some(problem))
        }
        (None, Some(error)) => {
            let fits = is_integer(error.member("code")) && error.str_at("message").is_some();
            let problem = "has an `error` without an integer `code` and a string `message`";
            (ERROR_SHAPE, (!fits).then(|| problem.to_owned()))
        }
    };
    let Some(problem) = problem else {
        judge.pass(RESULT_XOR_ERROR);
        judge.pass(rule);
        return true;
    };
    judge.tool = request.and_then(tool_of).map(str::to_owned);
    judge.fail(
        rule,
        format!("the reply to {} {problem}", describe(request)),
    );
    false
}

fn check_id(exchange: &Exchange, reply: &Json, input: &SentInput, judge: &mut RuleContext) {
    let (sent, echoed) = (exchange.id().unwrap_or(&NULL), reply.get("id"));
    let rule = if reply.has("error") {
        ERROR_ID_ECHO
    } else {
        RESULT_ID_ECHO
    };
    if echoed == Some(sent) {
        return judge.pass(rule);
    }
    // A server that could not make a request of it has no id to give, and how an older server
    // refuses `server/discover` proves nothing.
    let has_no_id = (*input == SentInput::BadParams || exchange.raw) && !reply.has("id");
    let is_of_older_era = judge.revision() < R5 && exchange.method() == Some("server/discover");
    if !(reply.has("error") && (has_no_id || is_of_older_era)) {
        let request = describe(exchange.request.json.as_ref());
        let echoed = echoed.map_or("no id".to_owned(), |id| format!("id {}", show(id)));
        let message = format!(
            "{request} was sent with id {}, and its reply has {echoed}",
            show(sent)
        );
        judge.fail_as("another id", rule.level, rule, &message);
    }
}

pub(crate) fn stray(reply: &Json, stray: &Stray, judge: &mut RuleContext) {
    let id = reply
        .get("id")
        .map_or("no id".to_owned(), |id| format!("id {}", show(id)));
    match stray {
        Stray::ToNotification(method) => {
            let message = format!(
                "{} was answered, with {id}; notifications get no reply",
                quote(method)
            );
            judge.fail(NOTIFICATION_NO_REPLY, message);
        }
        Stray::Repeated => {
            // The id is in the evidence. Without it, every process gives the same finding.
            judge.fail(REQUEST_ANSWERED, "a request was answered more than once");
        }
        _ => {
            let rule = if reply.has("error") {
                ERROR_ID_ECHO
            } else {
                RESULT_ID_ECHO
            };
            let message = format!("a reply with {id} belongs to no request");
            judge.fail_as("no request", rule.level, rule, &message);
        }
    }
}

pub(crate) fn unknown_method(call: &WatchedRequest, judge: &mut RuleContext) {
    if call.code() == Some(METHOD_NOT_FOUND) || looks_made_up(call.method) {
        let what = format!("the unknown method {}", quote(call.method));
        let is_must = call.error.is_none()
            || (judge.revision() == R5 && judge.transport() == Transport::Http);
        judge.error_if(is_must, |judge| {
            judge.expect_code(UNKNOWN_METHOD, call, METHOD_NOT_FOUND, &what)
        });
    }
}

/// The ids of the requests that the server has sent.
#[derive(Default)]
pub(crate) struct ServerRequests(Recent<()>);

impl ServerRequests {
    /// Tells whether the request can be judged further.
    pub(crate) fn check(&mut self, request: &Notice, judge: &mut RuleContext) -> bool {
        let (id, method) = (request.id.unwrap_or(&NULL), quote(request.method));
        if judge.applies(NO_SERVER_REQUESTS) {
            judge.fail(
                NO_SERVER_REQUESTS,
                format!("the server sent the request {method}"),
            );
            return false;
        }
        let is_new = self.0.insert(id, ()).is_none();
        judge.require(SERVER_REQUEST_ID, is_id(id) && is_new, || match is_id(id) {
            true => format!("the server's {method} request has an id that it used before"),
            false => format!("the server's {method} request has {} as its id", show(id)),
        });
        true
    }

    pub(crate) fn heard(&self, notice: &Notice, judge: &mut RuleContext) {
        if let ("notifications/cancelled", Some(id)) =
            (notice.method, notice.params.get("requestId"))
        {
            judge.require(
                cancel::SERVER_OWN_REQUESTS,
                !self.0.never_had(id),
                || "the server cancelled a request that it never sent",
            );
        }
    }
}
