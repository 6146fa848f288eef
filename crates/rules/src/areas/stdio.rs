//! The stdio transport: what is on stdout, how it is cut, and leaving when stdin closes.

use std::collections::BTreeSet;

use mcp_parity_model::{Bound, Frame, FramingFault, Json, Limit, Shutdown, Transport, first_few};

use super::{discover, http, jsonrpc, malformed, process};
use crate::Rule;
use crate::call::tool_of;
use crate::judge::RuleContext;
use crate::message::{is_message, one_or_many};
use crate::rule::{R2, rules};
use crate::session::ConversationState;
use crate::text::quote;

rules! {
    STDOUT_CLEAN = "stdio/stdout-clean", Error, R1..=R5, "2026-07-28/basic/transports/stdio",
        "Every line on stdout is a protocol message.",
        "Write banners and logs to stderr, those of libraries and child processes too.",
        stdio();
    ONE_LINE = "stdio/one-line-per-message", Error, R1..=R5, "2026-07-28/basic/transports/stdio",
        "Each message is one line that ends in a newline, with no header before it.",
        "Read a line at a time, and write compact JSON followed by `\\n`.",
        stdio();
    READABLE = "stdio/message-readable", Warning, R1..=R5, "2026-07-28/basic/transports/stdio",
        "No message is too long or too deeply nested for parity to read.",
        "Page or truncate large results, or return a link to a resource.",
        stdio(), own();
    EXIT_ON_EOF = "stdio/exit-on-eof", Warning, R1..=R5, "2026-07-28/basic/transports/stdio#shutdown",
        "The server and its children end when stdin closes. Only 2026-07-28 asks for it, but in \
         any revision the rest are left behind when a host quits.",
        "At the end of input, stop timers and child processes, and exit.",
        stdio();
}

const OTHER_FRAMING: &str =
    "the server expects another framing, with `Content-Length` headers; MCP is one message a line";

/// The messages of a frame. Tells of a frame that has none.
pub(crate) fn messages_in<'a>(
    frame: &'a Frame,
    session: &ConversationState,
    judge: &mut RuleContext,
) -> &'a [Json] {
    let messages = frame.json.as_ref().map(one_or_many).unwrap_or_default();
    if !messages.is_empty() && messages.iter().all(is_message) {
        judge.pass(STDOUT_CLEAN);
        judge.pass(ONE_LINE);
        judge.pass(READABLE);
        let is_batch = frame
            .json
            .as_ref()
            .is_some_and(|json| json.as_array().is_some());
        let has_notices = messages
            .iter()
            .any(|message| message.get("method").is_some());
        if is_batch && has_notices && judge.revision() != R2 {
            let message = "the server sent a batch, which only 2025-03-26 has";
            judge.fail(jsonrpc::VERSION_FIELD, message);
        }
        return messages;
    }
    let line = String::from_utf8_lossy(&frame.bytes);
    if judge.transport() != Transport::Stdio {
        http::replies::not_a_message(&line, judge);
        return &[];
    }
    let starts_with = |start: &str| {
        line.get(..start.len())
            .is_some_and(|s| s.eq_ignore_ascii_case(start))
    };
    if starts_with("content-length:") {
        judge.fail(ONE_LINE, OTHER_FRAMING);
    } else if let (true, Err(error)) = (starts_with("{\"jsonrpc\""), Json::parse(&line)) {
        let message = format!(
            "a message on stdout is not JSON ({error}): {}",
            quote(&line)
        );
        judge.fail_as("broken", STDOUT_CLEAN.level, STDOUT_CLEAN, &message);
    } else {
        let line = quote(&line);
        let called = BTreeSet::from_iter(session.pending_requests().filter_map(tool_of).map(quote));
        let during =
            (!called.is_empty()).then(|| format!(", during a call of {}", first_few(called, 3)));
        let during = during.unwrap_or_default();
        let message = format!(
            "stdout has a line that is not a message{during}: {line}; logs belong on stderr"
        );
        judge.fail_as("noise", STDOUT_CLEAN.level, STDOUT_CLEAN, &message);
    }
    &[]
}

#[derive(Default)]
pub(crate) struct Framing {
    wants_header: bool,
    /// The client gave up reading, so the connection's end is no crash.
    pub(crate) stopped_reading: bool,
}

impl Framing {
    pub(crate) fn misframed(&mut self, fault: &FramingFault, judge: &mut RuleContext) {
        self.stopped_reading |=
            matches!(fault, FramingFault::Beyond(bound) if bound.limit() == Limit::MessageSize);
        match fault {
            _ if judge.transport() != Transport::Stdio => http::replies::misframed(fault, judge),
            FramingFault::MultiLine => {
                judge.fail(ONE_LINE, "a message is spread over several lines")
            }
            FramingFault::Unterminated => {
                judge.fail(ONE_LINE, "a message is not followed by a newline")
            }
            FramingFault::WantsContentLength => {
                self.wants_header = true;
                judge.fail(ONE_LINE, OTHER_FRAMING);
            }
            FramingFault::Beyond(bound) => judge.fail(READABLE, excess("a line on stdout", *bound)),
            _ => judge.fail(ONE_LINE, "a message is not on a line of its own"),
        }
    }

    /// The rules that a server with another framing only seems to break.
    pub(crate) fn symptoms(&self) -> &'static [&'static Rule] {
        if self.wants_header {
            &[
                STDOUT_CLEAN,
                jsonrpc::REQUEST_ANSWERED,
                process::INVALID_INPUT,
                malformed::PARSE_ERROR,
                discover::OPENING_ANSWERED,
            ]
        } else {
            &[]
        }
    }
}

/// Tells which limit kept a message from being read.
pub(crate) fn excess(subject: &str, bound: Bound) -> String {
    match bound.limit() {
        Limit::MessageSize => format!("{subject} is longer than {bound}"),
        Limit::MessageDepth => format!("a message is nested too deeply to read: more than {bound}"),
        _ => format!("a message holds more than {bound}"),
    }
}

pub(crate) fn stopped(shutdown: &Shutdown, judge: &mut RuleContext) {
    judge.require(EXIT_ON_EOF, shutdown.survivors.is_empty(), || {
        // Without the pids, every process of one server gives the same finding.
        let name = |survivor: &String| quote(survivor.split(" (pid ").next().unwrap_or_default());
        let mut names: Vec<_> = shutdown.survivors.iter().map(name).collect();
        names.sort();
        names.dedup();
        let signal = shutdown.signal.as_ref();
        let end = signal.map_or(String::new(), |signal| {
            format!(", until {signal} ended them")
        });
        format!(
            "processes lived on after stdin closed{end}: {}",
            names.join(", ")
        )
    });
}
