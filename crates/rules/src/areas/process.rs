//! Crashes and hangs, and which message is to blame for them.

use std::sync::Arc;

use mcp_parity_model::{Direction, Exchange, Frame, ProcessEnd};

use super::jsonrpc;
use crate::Rule;
use crate::call::{describe, tool_of};
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::rule::rules;
use crate::session::ConversationState;

rules! {
    CRASH = "process/crash", Error, R1..=R5, "2026-07-28/basic/transports/stdio#shutdown",
        "The server keeps running while it is sent valid messages, unknown methods included.",
        "Catch the failure where requests are dispatched, and answer with an error.",
        own();
    INVALID_INPUT = "process/invalid-input", Warning, R1..=R5, "2026-07-28/basic#error-codes",
        "Invalid input, such as raw text, wrong arguments or a made-up cursor, neither ends the \
         server nor goes unanswered until the deadline.",
        "Check input before using it, and answer what is wrong with an error.",
        own();
}

pub(crate) fn answered(input: &SentInput, judge: &mut RuleContext) {
    if input.is_valid(judge.revision()) {
        judge.pass(CRASH);
        judge.pass(jsonrpc::REQUEST_ANSWERED);
    } else {
        judge.pass(INVALID_INPUT);
    }
}

fn name_tool(frame: &Frame, judge: &mut RuleContext) {
    judge.tool = frame.json.as_ref().and_then(tool_of).map(str::to_owned);
}

pub(crate) fn timed_out(
    exchange: &Exchange,
    input: &SentInput,
    session: &mut ConversationState,
    judge: &mut RuleContext,
) {
    // It was still running at the deadline, so a later crash has another cause.
    session.others.retain(|sent| !sent.is(&exchange.request));
    let is_valid = input.is_valid(judge.revision());
    let may_wait = matches!(
        exchange.method(),
        Some("subscriptions/listen" | "tasks/result")
    );
    if may_wait || (is_valid && input.is_unreadable()) {
        return;
    }
    name_tool(&exchange.request, judge);
    let request = describe(exchange.request.json.as_ref());
    if is_valid && !exchange.raw && !exchange.tampered {
        judge.fail(
            jsonrpc::REQUEST_ANSWERED,
            format!("{request} got no reply before the deadline"),
        );
    } else {
        judge.fail(
            INVALID_INPUT,
            format!("invalid input got no reply before the deadline: {request}"),
        );
    }
}

/// `exchange` is the oldest request that was waiting, and `blamed` the finding of an area that
/// knows the cause.
pub(crate) fn died(
    end: &ProcessEnd,
    exchange: Option<&Exchange>,
    blamed: Option<(&Rule, String)>,
    session: &ConversationState,
    judge: &mut RuleContext,
) {
    let revision = judge.revision();
    let is_invalid = |frame: &Arc<Frame>| !SentInput::of(frame, session).is_valid(revision);
    let unproven = session
        .others
        .iter()
        .filter(|sent| sent.number > session.survived);
    let mut suspects = unproven.chain(&session.pending).map(|sent| &sent.frame);
    let last = exchange
        .map(|e| &e.request)
        .or(session.last_sent.as_ref().map(|sent| &sent.frame));
    let culprit = suspects.find(|frame| is_invalid(frame)).or(last);

    let mut judge = judge.aside();
    judge.stderr = Some(&end.stderr);
    let Some(culprit) = culprit else {
        return judge.fail(CRASH, format!("{end} before it was sent anything"));
    };
    // A server may answer an unknown method first, and exit as the next request goes out.
    let is_unusual = |frame: &&Arc<Frame>| {
        !Arc::ptr_eq(frame, culprit) && SentInput::of(frame, session) == SentInput::UnknownMethod
    };
    let earlier = session.last_answered.as_ref().filter(is_unusual);
    let evidence = earlier.into_iter().chain([culprit]);
    judge.wire = evidence.map(|frame| (Direction::Sent, &**frame)).collect();
    if let Some((rule, message)) = blamed {
        return judge.fail(rule, message);
    }
    name_tool(culprit, &mut judge);
    let what = describe(culprit.json.as_ref());
    if is_invalid(culprit) || exchange.is_some_and(|exchange| exchange.raw || exchange.tampered) {
        return judge.fail(INVALID_INPUT, format!("{end} on invalid input: {what}"));
    }
    let when = if exchange.is_some() {
        "during"
    } else {
        "after"
    };
    let earlier = earlier.map_or(String::new(), |frame| {
        format!(", just after {}", describe(frame.json.as_ref()))
    });
    judge.fail(CRASH, format!("{end} {when} {what}{earlier}"));
}
