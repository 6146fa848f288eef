//! Reactions to what is not a plain request: broken JSON, broken envelopes and batches.

use std::collections::VecDeque;
use std::sync::Arc;

use mcp_parity_model::{Direction, Ending, Exchange, Frame, Json};

use crate::call::WatchedRequest;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{self, Lenient, is_id, one_or_many};
use crate::rule::rules;
use crate::session::ConversationState;
use crate::text::quote;

rules! {
    PARSE_ERROR = "jsonrpc/parse-error", Note, R1..=R5, "2026-07-28/basic#error-codes",
        "Text that is not JSON gets error -32700.",
        "Answer it with -32700 and a null id, and read on.";
    INVALID_REQUEST = "jsonrpc/invalid-request", Note, R1..=R5, "2026-07-28/basic#error-codes",
        "JSON that is not a request gets error -32600. Serving it is a warning.",
        "Check `jsonrpc`, `method` and `id` before dispatching.";
    NULL_ID_REFUSED = "jsonrpc/null-id-refused", Warning, R1..=R5, "2026-07-28/basic#requests",
        "A request whose id is null gets no result.",
        "Answer it with -32600.";
    INVALID_PARAMS = "jsonrpc/invalid-params", Note, R1..=R5, "2026-07-28/basic#error-codes",
        "Params that do not fit the method get error -32602. Serving them is a warning.",
        "Check the params' members and types before running the handler.";
    BATCH_ACCEPTED = "jsonrpc/batch-accepted", Error, R2..=R2, "2025-03-26/basic#batching",
        "Each request of a batch is answered.",
        "Handle arrays of messages, or stop offering 2025-03-26.";
    BATCH_REFUSED = "jsonrpc/batch-refused", Note, R3..=R5, "2026-07-28/basic/transports/streamable-http#sending-messages",
        "A batch is not served in the revisions that dropped batches.",
        "Answer an array with -32600.";
}

const MAX_REMEMBERED: usize = 16;

struct SentBatch {
    frame: Arc<Frame>,
    number: u64,
    unanswered: Vec<Json>,
    has_result: bool,
    /// The client waited for its end, so what is unanswered will stay so.
    is_over: bool,
    case: Option<Arc<str>>,
}

#[derive(Default)]
pub(crate) struct Malformed {
    /// The latest frames whose replies the client cannot match by id.
    irregular: VecDeque<Arc<Frame>>,
    /// How many of their messages may still get a reply with no id.
    unanswered: usize,
    /// The number of the latest among all frames sent.
    pub(crate) last_irregular: u64,
    batch: Option<SentBatch>,
}

/// A server may refuse each item of a batch, or each line of a text, by itself.
fn messages_of(frame: &Frame) -> usize {
    let items = frame
        .json
        .as_ref()
        .map_or(0, |json| one_or_many(json).len());
    items.max(frame.bytes.split(|byte| *byte == b'\n').count())
}

impl Malformed {
    pub(crate) fn sent(
        &mut self,
        frame: &Arc<Frame>,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        let is_regular = frame.json.as_ref().is_some_and(|message| {
            message.str_at("jsonrpc") == Some("2.0")
                && message.get("id").is_none_or(is_id)
                && (message.str_at("method").is_some()
                    || message.has("result")
                    || message.has("error"))
        });
        if is_regular {
            return;
        }
        self.unanswered += messages_of(frame);
        self.last_irregular = session.sent_count();
        self.irregular.truncate(MAX_REMEMBERED - 1);
        self.irregular.push_front(Arc::clone(frame));
        let requests = frame
            .json
            .as_ref()
            .and_then(Json::as_array)
            .unwrap_or_default()
            .iter();
        let requests = requests.filter(|item| item.has("method") && is_id(item.member("id")));
        let ids: Vec<_> = requests.map(|item| item.member("id").clone()).collect();
        if !ids.is_empty() {
            self.settle_batch(session, judge);
            self.batch = Some(SentBatch {
                frame: Arc::clone(frame),
                number: session.sent_count(),
                unanswered: ids,
                has_result: false,
                is_over: false,
                case: None,
            });
        }
    }

    pub(crate) fn replied(&mut self, reply: &Json) {
        if let Some(batch) = &mut self.batch
            && let Some(place) = batch
                .unanswered
                .iter()
                .position(|id| id == reply.member("id"))
        {
            batch.unanswered.swap_remove(place);
            batch.has_result |= reply.has("result");
        }
    }

    /// Whether a reply that matches no request may answer one of the irregular frames. Each of
    /// their messages accounts for one reply with no id.
    pub(crate) fn explains(&mut self, reply: &Json) -> bool {
        let id = reply.member("id");
        if id.is_null() {
            let left = self.unanswered.checked_sub(1);
            self.unanswered = left.unwrap_or(0);
            return left.is_some();
        }
        self.irregular.iter().any(|frame| match &frame.json {
            Some(sent) => one_or_many(sent)
                .iter()
                .any(|message| message.member("id") == id),
            None => String::from_utf8_lossy(&frame.bytes).contains(&id.to_string()),
        })
    }

    pub(crate) fn ended(
        &mut self,
        exchange: &Exchange,
        input: &SentInput,
        judge: &mut RuleContext,
    ) {
        if exchange.reply().is_some()
            && self
                .irregular
                .iter()
                .any(|frame| Arc::ptr_eq(frame, &exchange.request))
        {
            self.unanswered = self.unanswered.saturating_sub(1);
        }
        let (rule, code, what) = match input {
            SentInput::NotJson => (PARSE_ERROR, message::PARSE_ERROR, "text that is not JSON"),
            SentInput::NotARequest => (
                INVALID_REQUEST,
                message::INVALID_REQUEST,
                "JSON that is not a request",
            ),
            SentInput::NullId => {
                let is_refused = exchange.result().is_none();
                judge.require(
                    NULL_ID_REFUSED,
                    is_refused,
                    || "a request with a null id succeeded",
                );
                return;
            }
            SentInput::Batch => {
                if let Some(batch) = &mut self.batch {
                    batch.is_over = !matches!(exchange.ending, Ending::Abandoned);
                    batch.case = exchange.case.clone();
                }
                return;
            }
            _ => return,
        };
        match exchange.ending {
            Ending::Abandoned => judge.fail(
                rule,
                format!("{what} got no reply; error {code} is expected"),
            ),
            // Over HTTP, a status may say it in place of an error.
            Ending::Refused(ref refusal) if (400..500).contains(&refusal.status) => {
                judge.pass(rule)
            }
            Ending::Refused(ref refusal) if refusal.status < 300 => judge.fail(
                rule,
                format!(
                    "{what} got HTTP {}; error {code} is expected",
                    refusal.status
                ),
            ),
            // The rule on invalid input speaks.
            Ending::TimedOut | Ending::Refused(_) => {}
            _ => judge.expect_code(
                rule,
                &WatchedRequest::new(exchange, input.clone()),
                code,
                what,
            ),
        }
    }

    /// Replies to a batch may come singly and late, so it is judged as late as can be.
    pub(crate) fn settle_batch(&mut self, session: &ConversationState, judge: &mut RuleContext) {
        let Some(batch) = self.batch.take() else {
            return;
        };
        if batch.is_over || batch.unanswered.is_empty() || session.survived > batch.number {
            let mut judge = judge.aside();
            judge.case = batch.case.as_deref();
            judge.wire.push((Direction::Sent, &batch.frame));
            judge.require(
                BATCH_ACCEPTED,
                batch.unanswered.is_empty(),
                || "requests in a batch went unanswered",
            );
            judge.require(
                BATCH_REFUSED,
                !batch.has_result,
                || "a batch was served, though this revision has none",
            );
        }
    }
}

pub(crate) fn bad_params(call: &WatchedRequest, judge: &mut RuleContext) {
    // These two have rules of their own.
    if call.input != SentInput::BadParams
        || matches!(call.method, "tools/call" | "completion/complete")
    {
        return;
    }
    let what = format!("{} with invalid params", quote(call.method));
    judge.expect_code(INVALID_PARAMS, call, message::INVALID_PARAMS, &what);
}
