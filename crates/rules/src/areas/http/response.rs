//! An HTTP exchange, as the checks want to see it.

use mcp_parity_model::{HttpExchange, Json};

use crate::call::describe;
use crate::message::{Lenient, NULL, is_id};

pub(super) struct WatchedResponse<'a> {
    pub(super) http: &'a HttpExchange,
    pub(super) status: u16,
    /// What was posted, or null.
    pub(super) message: &'a Json,
    /// The first reply in the body or the stream.
    pub(super) reply: Option<&'a Json>,
}

impl<'a> WatchedResponse<'a> {
    pub(super) fn new(http: &'a HttpExchange) -> Self {
        let posted = http.request.as_ref().and_then(|frame| frame.json.as_ref());
        Self {
            http,
            status: http.status,
            message: posted.unwrap_or(&NULL),
            reply: http
                .messages()
                .find(|message| message.has("result") || message.has("error")),
        }
    }

    pub(super) fn method(&self) -> Option<&'a str> {
        let is_versioned = self.message.str_at("jsonrpc") == Some("2.0");
        self.message.str_at("method").filter(|_| is_versioned)
    }

    pub(super) fn is_to_request(&self) -> bool {
        self.method().is_some() && is_id(self.message.member("id"))
    }

    pub(super) fn params(&self) -> &'a Json {
        self.message.member("params")
    }

    pub(super) fn code(&self) -> Option<i64> {
        self.reply?.member("error").member("code").as_i64()
    }

    /// The server may have turned the request away unread.
    pub(super) fn is_busy(&self) -> bool {
        is_busy(self.status)
    }

    /// Names the request in a finding.
    pub(super) fn request(&self) -> String {
        match &self.http.request {
            Some(frame) => describe(frame.json.as_ref()),
            None => self.http.method.clone(),
        }
    }

    /// Completes "the request …".
    pub(super) fn outcome(&self) -> String {
        match self.code() {
            Some(code) => format!("got HTTP {} with error {code}", self.status),
            None => format!("got HTTP {}", self.status),
        }
    }
}

pub(super) fn is_busy(status: u16) -> bool {
    matches!(status, 409 | 423 | 429 | 503)
}
