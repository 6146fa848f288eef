//! Hands each entry of a transcript to the areas that judge it.

use std::sync::Arc;

use mcp_parity_model::{
    Circumstance, Direction, Ending, Exchange, Finding, Frame, HttpRefusal, Json, Limits,
    ProcessEnd, Stray, Traffic, Transport,
};

use crate::areas::{
    caching, cancel, capabilities, completion, config, discover, elicitation, errors, http,
    jsonrpc, lifecycle, logging, malformed, meta, mrtr, pagination, process, progress, prompts,
    resources, result, sampling, stdio, subscriptions, tasks, tasks_ext, tool_calls, tools,
};
use crate::call::{Notice, WatchedRequest, tool_of};
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::ledger::FindingList;
use crate::message::{Lenient, NULL};
use crate::rule::{R4, R5};
use crate::session::ConversationState;
use crate::shapes::{requests, results};
use crate::text::quote;
use crate::{Rule, Watched};

/// Judges the transcript of one server process as it happens, in bounded memory.
pub struct Watcher {
    ledger: FindingList,
    session: ConversationState,
    areas: Areas,
}

/// What the areas that look beyond one message remember.
#[derive(Default)]
struct Areas {
    cancellations: cancel::Cancellations,
    framing: stdio::Framing,
    http: http::HttpWatch,
    is_dead: bool,
    /// A request ran out of time, and may be what keeps the server from leaving.
    has_hung: bool,
    /// How many frames had been sent when the client last waited out a 429.
    throttled_at: u64,
    log_floor: logging::Floor,
    malformed: malformed::Malformed,
    opening: discover::FirstDiscover,
    pages: pagination::PagingWatch,
    progress: progress::ProgressTokens,
    rounds: mrtr::Rounds,
    server_requests: jsonrpc::ServerRequests,
    streams: subscriptions::SubscriptionWatch,
    subscribed: resources::Subscribed,
    tasks: tasks::Tasks,
    extension_tasks: tasks_ext::ExtensionTasks,
    url_elicitations: elicitation::UrlElicitations,
}

impl Watcher {
    pub fn new(implementation: &str) -> Self {
        Self {
            ledger: FindingList::new(implementation),
            session: ConversationState::default(),
            areas: Areas::default(),
        }
    }

    /// Judges by the limits that the client keeps.
    pub fn within(mut self, limits: Limits) -> Self {
        self.session.limits = limits;
        self
    }

    pub fn observe(&mut self, traffic: &Traffic) {
        if let Traffic::Carried(transport) = traffic {
            self.ledger.transport = *transport;
        }
        let (session, areas) = (&mut self.session, &mut self.areas);
        let mut judge = RuleContext::new(&mut self.ledger, session.revision);
        match traffic {
            Traffic::Sent(frame) => {
                session.send(frame);
                areas.sent(frame, session, &mut judge);
            }
            Traffic::Received(frame) => {
                judge.wire.push((Direction::Received, frame));
                areas.received(frame, session, &mut judge);
            }
            Traffic::Exchanged(exchange) => {
                areas.exchanged(exchange, session, &mut judge.of(exchange));
            }
            Traffic::Stray(reply, stray) => {
                let frame = Frame::new(reply.to_string().into_bytes(), None);
                judge.wire.push((Direction::Received, &frame));
                areas.stray(reply, stray, session, &mut judge);
            }
            Traffic::Http(exchange) if !areas.is_dead => {
                areas.http.responded(exchange, session, &mut judge);
            }
            Traffic::Noticed(Circumstance::Speaks(revisions)) => {
                let versions = revisions.iter().map(|revision| revision.as_str().into());
                session.advertised_versions.extend(versions);
            }
            Traffic::Noticed(Circumstance::Throttled) => areas.throttled_at = session.sent_count(),
            Traffic::Noticed(Circumstance::Logged(secret)) => {
                logging::searched(secret.as_deref(), &mut judge);
            }
            Traffic::Noticed(circumstance) => areas.http.noticed(circumstance, &mut judge),
            Traffic::Misframed(fault) => areas.framing.misframed(fault, &mut judge),
            Traffic::Negotiated(revision) => session.revision = Some(*revision),
            Traffic::Exited(end) => areas.died(end, None, session, &mut judge),
            Traffic::Stopped(shutdown) if !areas.is_dead && !areas.has_hung => {
                stdio::stopped(shutdown, &mut judge);
            }
            _ => {}
        }
    }

    /// Those so far, in the order in which they first came.
    pub fn findings(&self) -> &[Finding] {
        &self.ledger.findings
    }

    pub fn finish(self) -> Watched {
        let Self {
            mut ledger,
            session,
            mut areas,
        } = self;
        let mut judge = RuleContext::new(&mut ledger, session.revision);
        areas.malformed.settle_batch(&session, &mut judge);
        areas.opening.finish(&session, &mut judge);
        let transport = judge.transport();
        let applies = |rule: &Rule| {
            let is_of_revision = match session.revision {
                Some(revision) => rule.revisions.contains(&revision),
                // A process that was only asked `server/discover`, in vain, is of the older era.
                None => !areas.opening.was_tried || *rule.revisions.start() <= R4,
            };
            let is_declared = !rule.capability.is_some_and(|name| session.lacks(name));
            let has_subject =
                rule.transports.contains(&transport) && !areas.http.lacks_subject_of(rule);
            is_of_revision
                && is_declared
                && has_subject
                && !config::RULES.iter().any(|r| r.id == rule.id)
        };
        ledger.close(crate::all(), areas.framing.symptoms(), applies)
    }
}

impl Areas {
    fn sent(&mut self, frame: &Arc<Frame>, session: &ConversationState, judge: &mut RuleContext) {
        self.malformed.sent(frame, session, judge);
        let message = frame.json.as_ref().unwrap_or(&NULL);
        self.http.sent(frame);
        self.opening.sent(message, session);
        self.cancellations.sent(message, session);
        self.progress.sent(message);
        self.streams.sent(message);
        self.subscribed.sent(message);
    }

    fn received(
        &mut self,
        frame: &Frame,
        session: &mut ConversationState,
        judge: &mut RuleContext,
    ) {
        for message in stdio::messages_in(frame, session, judge) {
            match message.get("method") {
                Some(_) if jsonrpc::check_notice(message, frame, judge) => {
                    let notice = Notice {
                        id: message.get("id"),
                        method: message.str_at("method").unwrap_or_default(),
                        params: message.member("params"),
                    };
                    self.heard(&notice, session, judge);
                }
                Some(_) => {}
                None => {
                    self.malformed.replied(message);
                    jsonrpc::check_is_reply(message, judge);
                }
            }
        }
    }

    fn heard(&mut self, notice: &Notice, session: &mut ConversationState, judge: &mut RuleContext) {
        if notice.id.is_some() && !self.server_requests.check(notice, judge) {
            return;
        }
        let Some((since, shape)) = requests::of(notice.method) else {
            return;
        };
        if since > judge.revision() {
            return lifecycle::too_new(&quote(notice.method), since, judge);
        }
        let none = Json::Object(Default::default());
        let may_lack = notice.params.is_null() && notice.method != "notifications/cancelled";
        let params = if may_lack { &none } else { notice.params };
        let subject = format!("the params of `{}`", notice.method);
        if !(requests::ANY_PARAMS.check(params, &subject, judge)
            & shape.check(params, &subject, judge))
        {
            return;
        }
        if notice.id.is_some() {
            lifecycle::asked(notice, session, judge);
            sampling::asked(notice, &session.client_capabilities, judge);
            elicitation::asked(notice, &session.client_capabilities, judge);
            return self.url_elicitations.note(notice.params);
        }
        self.pages.heard(notice, session);
        if !self.streams.heard(notice, judge) {
            return;
        }
        // The Python SDK 1.x logs the fault in a frame that no client may send.
        let is_provoked = self.malformed.last_irregular > 0
            && self.malformed.last_irregular + 1 >= session.survived;
        judge.error_if(!is_provoked, |judge| {
            capabilities::heard(notice, session, judge)
        });
        self.log_floor.heard(notice, session, judge);
        self.progress
            .heard(notice, session, &self.cancellations, &self.tasks, judge);
        self.subscribed.heard(notice, judge);
        self.server_requests.heard(notice, judge);
        self.url_elicitations.heard(notice, judge);
        self.tasks.heard(notice, session, judge);
    }

    fn exchanged<'a>(
        &mut self,
        exchange: &'a Exchange,
        session: &mut ConversationState,
        judge: &mut RuleContext<'a>,
    ) {
        let input = SentInput::of(&exchange.request, session);
        if let Ending::Closed(end) = &exchange.ending {
            return self.died(end, Some(exchange), session, judge);
        }
        let is_opening = self.opening.ended(exchange);
        let mut pending = session.pending.iter();
        let was_throttled =
            pending.any(|sent| sent.is(&exchange.request) && sent.number <= self.throttled_at);
        session.end(exchange);
        self.cancellations.ended(exchange);
        self.progress.ended(exchange, judge);
        let is_denied = matches!(&exchange.ending, Ending::Refused(r) if r.wants_authorization());
        let is_tampered = exchange.tampered && !matches!(exchange.ending, Ending::TimedOut);
        // The HTTP rules judge these.
        if is_denied || is_tampered || self.http.sessions.has_ended {
            return;
        }
        self.malformed.ended(exchange, &input, judge);
        if let Ending::Refused(refusal) = &exchange.ending {
            self.refused(exchange, refusal, &input, session, judge);
        }
        if exchange.reply().is_none() {
            self.log_floor.given_up(exchange.params().unwrap_or(&NULL));
            if matches!(exchange.ending, Ending::TimedOut) && !is_opening && !was_throttled {
                self.has_hung |=
                    exchange.method() != Some("subscriptions/listen") && !input.is_unreadable();
                process::timed_out(exchange, &input, session, judge);
            }
            return;
        }
        let is_sound = jsonrpc::check_reply(exchange, &input, judge);
        self.cancellations.survived(session, judge);
        process::answered(&input, judge);
        http::replies::answered(!session.pending.is_empty(), judge);
        if is_sound && !input.is_unreadable() {
            let call = WatchedRequest::new(exchange, input);
            self.answered(&call, exchange, is_opening, session, judge);
        }
    }

    fn refused(
        &mut self,
        exchange: &Exchange,
        refusal: &HttpRefusal,
        input: &SentInput,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        let was_too_long = judge.transport() == Transport::Http
            && std::mem::take(&mut self.framing.stopped_reading);
        // A server may end a session at any time.
        let ends_session = refusal.status == 404 && self.http.sessions.is_in_use();
        // Before a revision is settled, the client is still looking for the endpoint and its era.
        if session.revision.is_some() && !was_too_long && !ends_session {
            http::replies::refused(exchange, refusal, input, session, judge);
        }
    }

    fn answered(
        &mut self,
        call: &WatchedRequest,
        exchange: &Exchange,
        is_opening: bool,
        session: &mut ConversationState,
        judge: &mut RuleContext,
    ) {
        let found_before = judge.found;
        if is_opening && session.revision != Some(R5) {
            return discover::not_settled(call, session, judge);
        }
        match call.input {
            SentInput::OutOfPlace => return,
            SentInput::MissingMeta => meta::missing(call, judge),
            SentInput::UnsupportedVersion | SentInput::RemovedMethod => {
                discover::refused(call, session, judge)
            }
            SentInput::UnknownMethod => {
                jsonrpc::unknown_method(call, judge);
                tasks_ext::removed_method(call, session, judge);
            }
            SentInput::BadLogLevel => logging::bad_level(call, session, judge),
            _ if call.method == "initialize" => {
                lifecycle::handshake(call, session, &self.opening, judge)
            }
            _ => self.served(call, exchange, session, judge),
        }
        judge.tool = None;
        // An error that a more specific rule has just faulted is not faulted again.
        if judge.found == found_before {
            errors::check(call, judge);
        }
    }

    /// A request that the server could read, for a method of its revision.
    fn served(
        &mut self,
        call: &WatchedRequest,
        exchange: &Exchange,
        session: &mut ConversationState,
        judge: &mut RuleContext,
    ) {
        let subject = format!("the `{}` result", call.method);
        if let Some(any) = call.result {
            results::ANY_RESULT.check(any, &subject, judge);
            if result::check_type(call, session, judge) {
                meta::check_server_info(any, judge);
                caching::check_hints(call, &subject, judge);
            }
        }
        capabilities::answered(call, judge);
        let request = exchange.request.json.as_ref().unwrap_or(&NULL);
        judge.tool = tool_of(request).map(str::to_owned);
        let found_before = judge.found;
        let fits = match (call.complete(), results::of(call.method)) {
            // What is wrong with such a result is that it is one, which is told below.
            _ if call.input == SentInput::UnlistedTool && call.succeeded() => false,
            (Some(result), Some(shape)) => shape.check(result, &subject, judge),
            _ => true,
        };
        self.pages.answered(call, exchange, session, judge);
        discover::answered(call, session, judge);
        lifecycle::ping(call, judge);
        lifecycle::kept_so_far(session, judge);
        meta::served_without_client_info(call, judge);
        malformed::bad_params(call, judge);
        tools::listed(call, judge);
        resources::answered(call, session, judge);
        prompts::answered(call, judge);
        completion::answered(call, judge);
        self.subscribed.answered(call, session, judge);
        self.log_floor.answered(call, judge);
        subscriptions::answered(call, judge);
        self.rounds.answered(call, judge);
        self.url_elicitations.answered(call, judge);
        self.tasks.answered(call, session, judge);
        self.extension_tasks.answered(call, session, judge);
        if call.error.is_none() || judge.found == found_before {
            tool_calls::answered(call, fits, session, judge);
        }
    }

    fn stray(
        &mut self,
        reply: &Json,
        stray: &Stray,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        if *stray == Stray::Late {
            self.opening.answered_late(reply);
            self.cancellations.answered_late(reply, session, judge);
        } else if !self.malformed.explains(reply) {
            jsonrpc::stray(reply, stray, judge);
        }
    }

    fn died(
        &mut self,
        end: &ProcessEnd,
        exchange: Option<&Exchange>,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        if self.http.sessions.has_ended && exchange.is_some() {
            return;
        }
        // Every waiting request hears of the same death.
        if std::mem::replace(&mut self.is_dead, true) || self.framing.stopped_reading {
            return;
        }
        let blamed = if self.opening.was_tried && session.revision.is_none() {
            Some(discover::exit_fault(end))
        } else {
            self.cancellations.exit_fault(end)
        };
        process::died(end, exchange, blamed, session, judge);
    }
}
