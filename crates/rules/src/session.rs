//! What is known of a connection: its revision, both sides' capabilities, and open requests.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;

use mcp_parity_model::{Exchange, Frame, Json, Limits, Revision};

use crate::catalog::KnownLists;
use crate::message::{Lenient, NULL, is_id};

const MAX_PENDING: usize = 4096;
const MAX_OTHERS: usize = 16;

/// A frame that the client sent, and its number among them, from 1.
#[derive(Clone)]
pub(crate) struct SentFrame {
    pub(crate) number: u64,
    pub(crate) frame: Arc<Frame>,
}

impl SentFrame {
    pub(crate) fn json(&self) -> &Json {
        self.frame.json.as_ref().unwrap_or(&NULL)
    }

    pub(crate) fn is(&self, frame: &Arc<Frame>) -> bool {
        Arc::ptr_eq(&self.frame, frame) || self.frame.bytes == frame.bytes
    }
}

#[derive(Default)]
pub(crate) struct ConversationState {
    pub(crate) limits: Limits,
    pub(crate) revision: Option<Revision>,
    /// The server's, once it has told them.
    pub(crate) capabilities: Option<Json>,
    /// From `server/discover`.
    pub(crate) advertised_versions: Vec<Json>,
    /// From `initialize`. A stateless request brings its own.
    pub(crate) client_capabilities: Json,
    /// `initialize` has succeeded.
    pub(crate) has_shaken_hands: bool,
    /// The client has sent `notifications/initialized`.
    pub(crate) is_initialized: bool,
    pub(crate) catalog: KnownLists,
    /// A call of a made-up tool succeeded, so any name will.
    pub(crate) takes_any_tool: Cell<bool>,
    /// Requests that await their reply.
    pub(crate) pending: VecDeque<SentFrame>,
    /// The latest frames that were not requests: notifications, replies and broken text.
    pub(crate) others: VecDeque<SentFrame>,
    pub(crate) last_sent: Option<SentFrame>,
    /// The request that was answered last.
    pub(crate) last_answered: Option<Arc<Frame>>,
    /// Its number among the frames sent.
    pub(crate) answered_number: u64,
    /// The server has outlived every frame up to this number.
    pub(crate) survived: u64,
}

impl ConversationState {
    /// How many frames the client has sent.
    pub(crate) fn sent_count(&self) -> u64 {
        self.last_sent.as_ref().map_or(0, |last| last.number)
    }

    pub(crate) fn send(&mut self, frame: &Arc<Frame>) {
        let outgoing = SentFrame {
            number: self.sent_count() + 1,
            frame: Arc::clone(frame),
        };
        let message = outgoing.json();
        let method = message.str_at("method");
        match method {
            Some("initialize") => {
                self.client_capabilities = message.member("params").member("capabilities").clone();
            }
            Some("notifications/initialized") => self.is_initialized = true,
            _ => {}
        }
        let is_request = method.is_some() && message.has("jsonrpc") && is_id(message.member("id"));
        let (queue, limit) = if is_request {
            (&mut self.pending, MAX_PENDING)
        } else {
            (&mut self.others, MAX_OTHERS)
        };
        if queue.len() == limit {
            queue.pop_front();
        }
        queue.push_back(outgoing.clone());
        self.last_sent = Some(outgoing);
    }

    pub(crate) fn end(&mut self, exchange: &Exchange) {
        let is_it = |sent: &SentFrame| sent.is(&exchange.request);
        let place = self.pending.iter().position(is_it);
        let sent = place.and_then(|place| self.pending.remove(place));
        if exchange.reply().is_some() {
            self.last_answered = Some(Arc::clone(&exchange.request));
            self.answered_number = sent.map_or(0, |sent| sent.number);
            self.survived = self.survived.max(self.answered_number);
        }
    }

    /// Takes in the result of `initialize` or `server/discover`.
    pub(crate) fn learn(&mut self, result: &Json) {
        let capabilities = result.member("capabilities");
        self.capabilities = capabilities.as_object().map(|_| capabilities.clone());
        if let Some(versions) = result.member("supportedVersions").as_array() {
            self.advertised_versions = versions.to_vec();
        }
    }

    /// The settings of a capability or extension; null if it is not declared.
    pub(crate) fn capability(&self, name: &str) -> &Json {
        let all = self.capabilities.as_ref().unwrap_or(&NULL);
        let extension = || all.member("extensions").member(name);
        all.get(name).unwrap_or_else(extension)
    }

    pub(crate) fn declares(&self, name: &str) -> bool {
        !self.capability(name).is_null()
    }

    /// Whether the server told its capabilities, and this was not among them.
    pub(crate) fn lacks(&self, name: &str) -> bool {
        self.capabilities.is_some() && !self.declares(name)
    }

    pub(crate) fn pending_requests(&self) -> impl Iterator<Item = &Json> {
        self.pending.iter().map(SentFrame::json)
    }
}
