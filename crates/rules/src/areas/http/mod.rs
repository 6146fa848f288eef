//! The HTTP transports. What a request deviates in is read from its headers, so one rule judges
//! the response to it, whoever sent it.

pub(crate) mod auth;
pub(crate) mod exposure;
pub(crate) mod metadata;
pub(crate) mod replies;
mod response;
pub(crate) mod routing;
pub(crate) mod sessions;
pub(crate) mod sse;
pub(crate) mod stateless;
pub(crate) mod streams;

use std::sync::Arc;

use mcp_parity_model::{Circumstance, Direction, Frame, HttpExchange, Transport};

use self::response::WatchedResponse;
use crate::Rule;
use crate::judge::RuleContext;
use crate::rule::R5;
use crate::session::ConversationState;

/// What the HTTP rules remember of one client's requests.
#[derive(Default)]
pub(crate) struct HttpWatch {
    pub(crate) sessions: sessions::Sessions,
    access: auth::AuthWatch,
    streams: streams::EventStreamWatch,
    /// The server speaks no revision with a handshake.
    is_stateless_only: bool,
}

impl HttpWatch {
    pub(crate) fn sent(&mut self, frame: &Arc<Frame>) {
        self.sessions.sent(frame);
        self.streams.sent(frame);
    }

    pub(crate) fn responded<'a>(
        &mut self,
        http: &'a HttpExchange,
        session: &ConversationState,
        judge: &mut RuleContext<'a>,
    ) {
        let sent = http.request.iter().map(|f| (Direction::Sent, &**f));
        let received = http.body.iter().map(|f| (Direction::Received, &**f));
        judge.wire = sent.chain(received).collect();
        let response = WatchedResponse::new(http);
        if response.is_busy()
            || exposure::origin(&response, judge)
            || self.access.responded(&response, judge)
        {
            return;
        }
        streams::check_terminated(&response, judge);
        if judge.transport() == Transport::Sse {
            return sse::responded(&response, judge);
        }
        let is_stateless = session.revision == Some(R5);
        if !is_stateless && response.method() == Some("server/discover") {
            return routing::opening_refused(&response, judge);
        }
        // Until a revision is settled, a refusal may only mean that the endpoint is elsewhere.
        if session.revision.is_none() {
            return;
        }
        let is_judged = if is_stateless {
            stateless::older_request(&response, self.is_stateless_only, judge)
                || routing::responded(&response, self.is_stateless_only, session, judge)
        } else {
            self.sessions.responded(&response, judge)
        };
        if !is_judged && !http.tampered {
            replies::responded(&response, judge);
            stateless::statuses(&response, session, judge);
            self.streams.responded(&response, session, judge);
        }
    }

    pub(crate) fn noticed(&mut self, circumstance: &Circumstance, judge: &mut RuleContext) {
        match circumstance {
            Circumstance::Listens(addresses) => exposure::listens(addresses, judge),
            Circumstance::OtherSession(id) => self.sessions.other(id, judge),
            Circumstance::RefusesHandshake => self.is_stateless_only = true,
            Circumstance::Protected(protection) => metadata::check(protection, judge),
            _ => {}
        }
    }

    /// Whether the rule is about something that this server does not have.
    pub(crate) fn lacks_subject_of(&self, rule: &Rule) -> bool {
        match rule.id.split_once('/') {
            Some(("auth", _)) => !self.access.may_be_protected(),
            Some(("session", _)) => !self.sessions.is_in_use(),
            _ => false,
        }
    }
}
