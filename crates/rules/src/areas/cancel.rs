//! Cancellation. A message may cross a cancellation on the wire, so the server is taken to know
//! of one only after it has answered a request that was sent later.

use mcp_parity_model::{Ending, Exchange, Json, ProcessEnd};

use crate::Rule;
use crate::judge::RuleContext;
use crate::message::{Lenient, SUBSCRIPTION_ID};
use crate::recent::Recent;
use crate::rule::rules;
use crate::session::ConversationState;

rules! {
    STOPS_WORK = "cancel/stops-work", Warning, R1..=R5, "2026-07-28/basic/patterns/cancellation#behavior-requirements",
        "A cancelled request gets no reply, unless that was already on its way.",
        "Stop the handler, and drop its result.";
    SILENT_AFTERWARDS = "cancel/silent-afterwards", Error, R5..=R5, "2026-07-28/basic/transports/stdio#cancellation",
        "No progress is reported for a cancelled request, unless it was already on its way.",
        "Check for cancellation before each notification.";
    INVALID_IGNORED = "cancel/invalid-ignored", Warning, R1..=R5, "2026-07-28/basic/patterns/cancellation#error-handling",
        "The server lives through a cancellation that is malformed or names an unknown request.",
        "Ignore such a notification.";
    RACE_TOLERATED = "cancel/race-tolerated", Error, R1..=R5, "2026-07-28/basic/patterns/cancellation#timing-considerations",
        "The server lives through a cancellation that arrives after its reply.",
        "Ignore a cancellation of a request that is over.";
    SERVER_OWN_REQUESTS = "cancel/server-own-requests", Error, R1..=R4, "2025-11-25/basic/utilities/cancellation#behavior-requirements",
        "The server cancels only requests that it sent.",
        "End a client's request with an error, not with a cancellation.";
    SERVER_LISTEN_ONLY = "cancel/server-listen-only", Error, R5..=R5, "2026-07-28/basic/patterns/cancellation#behavior-requirements",
        "The server cancels nothing but a subscription.",
        "End any other request with an error.";
}

#[derive(Clone, Copy)]
enum Fate {
    Answered,
    /// It has a finding already.
    TimedOut,
    Abandoned,
    /// By the frame with this number.
    Cancelled(u64),
}

#[derive(Default)]
pub(crate) struct Cancellations {
    fates: Recent<Fate>,
    /// The last cancellation with nothing to cancel, and the rule that it tests.
    idle: Option<(u64, &'static Rule)>,
    /// The number of the last cancellation of a running request.
    effective: Option<u64>,
}

impl Cancellations {
    pub(crate) fn sent(&mut self, message: &Json, session: &ConversationState) {
        if message.str_at("method") != Some("notifications/cancelled") {
            return;
        }
        let (id, number) = (
            message.member("params").member("requestId"),
            session.sent_count(),
        );
        let is_pending = session
            .pending_requests()
            .any(|request| request.member("id") == id);
        match self.fates.get(id).filter(|_| !is_pending) {
            Some(Fate::TimedOut | Fate::Cancelled(_)) => {}
            Some(Fate::Answered) => self.idle = Some((number, RACE_TOLERATED)),
            None if !is_pending => self.idle = Some((number, INVALID_IGNORED)),
            _ => {
                self.fates.insert(id, Fate::Cancelled(number));
                self.effective = Some(number);
            }
        }
    }

    pub(crate) fn ended(&mut self, exchange: &Exchange) {
        let Some(id) = exchange.id() else {
            return;
        };
        let fate = match (&exchange.ending, self.fates.get(id)) {
            (Ending::Abandoned, Some(cancelled @ Fate::Cancelled(_))) => *cancelled,
            (Ending::Abandoned, _) => Fate::Abandoned,
            (Ending::TimedOut, _) => Fate::TimedOut,
            _ => Fate::Answered,
        };
        self.fates.insert(id, fate);
    }

    /// The server has just answered a request.
    pub(crate) fn survived(&mut self, session: &ConversationState, judge: &mut RuleContext) {
        if let Some((_, rule)) = self.idle.take_if(|(number, _)| *number < session.survived) {
            judge.pass(rule);
        }
        if self
            .effective
            .take_if(|number| *number < session.survived)
            .is_some()
        {
            judge.pass(STOPS_WORK);
            judge.pass(SILENT_AFTERWARDS);
        }
    }

    pub(crate) fn exit_fault(&self, end: &ProcessEnd) -> Option<(&'static Rule, String)> {
        let message = format!("{end} after a cancellation that had nothing to cancel");
        self.idle.map(|(_, rule)| (rule, message))
    }

    fn is_known_cancelled(&self, id: &Json, session: &ConversationState) -> bool {
        matches!(self.fates.get(id), Some(Fate::Cancelled(number)) if *number < session.survived)
    }

    pub(crate) fn answered_late(
        &self,
        reply: &Json,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        // The end of a subscription may be confirmed.
        let ends_subscription = !reply.member("result").meta(SUBSCRIPTION_ID).is_null();
        if self.is_known_cancelled(reply.member("id"), session) && !ends_subscription {
            judge.fail(STOPS_WORK, "a cancelled request was answered all the same");
        }
    }

    pub(crate) fn still_talking(
        &self,
        id: &Json,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        if self.is_known_cancelled(id, session) {
            judge.fail(
                SILENT_AFTERWARDS,
                "progress was reported for a cancelled request",
            );
        }
    }
}
