//! The two headers that follow a handshake: the session's id and the revision.

use std::collections::VecDeque;
use std::sync::Arc;

use mcp_parity_model::{Frame, Revision};

use super::response::WatchedResponse;
use crate::judge::RuleContext;
use crate::message::METHOD_NOT_FOUND;
use crate::rule::rules;
use crate::text::quote;

rules! {
    ID_CHARSET = "session/id-charset", Error, R2..=R4, "2025-11-25/basic/transports#session-management",
        "A session id has only visible ASCII characters.",
        "Use a random UUID.",
        http();
    ID_UNIQUE = "session/id-unique", Warning, R2..=R4, "2025-11-25/basic/transports#session-management",
        "A session id has 16 characters or more, is no bare number, and differs from the next \
         session's in more than a few places.",
        "Use a random UUID.",
        http();
    MISSING_ID = "session/missing-id-400", Warning, R2..=R4, "2025-11-25/basic/transports#session-management",
        "A request that is refused for lacking the session id gets 400.",
        "Answer 400 when the header is absent, and 404 when its session is unknown.",
        http();
    ENDED = "session/ended-404", Error, R2..=R4, "2025-11-25/basic/transports#session-management",
        "A request in a session that has ended gets 404.",
        "Answer 400 when the header is absent, and 404 when its session is unknown.",
        http();
    DELETE = "session/delete", Note, R2..=R4, "2025-11-25/basic/transports#session-management",
        "DELETE ends the session, or gets 405.",
        "Route DELETE on the same path.",
        http();
    VERSION_INVALID = "http/version-header-invalid", Error, R3..=R4, "2025-11-25/basic/transports#protocol-version-header",
        "An `MCP-Protocol-Version` that names no revision gets 400.",
        "Check the header against the revisions that the server speaks.",
        http();
    VERSION_ABSENT = "http/version-header-absent", Warning, R3..=R4, "2025-11-25/basic/transports#protocol-version-header",
        "A request without `MCP-Protocol-Version` is served.",
        "Fall back on the negotiated revision, or on 2025-03-26.",
        http();
}

const HEADER: &str = "mcp-session-id";
const MIN_LENGTH: usize = 16;
/// Counters and clocks differ in fewer places, and random ids all but never do.
const MIN_DIFFERENCES: usize = 6;
const MAX_REMEMBERED: usize = 16;

#[derive(Default)]
pub(crate) struct Sessions {
    id: Option<String>,
    /// The server has ended the session, so it owes no further reply.
    pub(crate) has_ended: bool,
    /// What was sent since, as opposed to what was on its way.
    sent_too_late: VecDeque<Arc<Frame>>,
}

impl Sessions {
    pub(crate) fn is_in_use(&self) -> bool {
        self.id.is_some()
    }

    pub(super) fn sent(&mut self, frame: &Arc<Frame>) {
        if self.has_ended {
            self.sent_too_late.truncate(MAX_REMEMBERED - 1);
            self.sent_too_late.push_front(Arc::clone(frame));
        }
    }

    /// Tells whether the response is about the session or the revision, and nothing else.
    pub(super) fn responded(
        &mut self,
        response: &WatchedResponse,
        judge: &mut RuleContext,
    ) -> bool {
        let http = response.http;
        let id = http.request_header(HEADER);
        if self.has_ended {
            let is_it = |sent| http.request.iter().any(|own| Arc::ptr_eq(own, sent));
            if id.is_some() && self.sent_too_late.iter().any(is_it) {
                judge.require(ENDED, http.status == 404, || {
                    let outcome = response.outcome();
                    format!("an ended session {outcome}; clients start again only on 404")
                });
            }
            return true;
        }
        if response.method() == Some("initialize") {
            if let Some(id) = http.header(HEADER).filter(|_| self.id.is_none()) {
                check_id(id, judge);
                self.id = Some(id.to_owned());
            }
            return false;
        }
        match http.method.as_str() {
            "POST" if http.tampered => self.check_tampered(response, judge),
            "POST" if id.is_some() && http.status == 404 => {
                self.has_ended = response.code() != Some(METHOD_NOT_FOUND);
            }
            "DELETE" if id.is_some() && !http.tampered => {
                self.has_ended = http.is_success();
                judge.require(DELETE, self.has_ended || http.status == 405, || {
                    format!("DELETE {}; success or 405 is expected", response.outcome())
                });
            }
            _ => return false,
        }
        true
    }

    fn check_tampered(&self, response: &WatchedResponse, judge: &mut RuleContext) {
        let (http, outcome) = (response.http, response.outcome());
        if self.is_in_use() && http.request_header(HEADER).is_none() {
            judge.require(MISSING_ID, http.is_success() || http.status == 400, || {
                format!("a request without the session id {outcome}; 400 is expected")
            });
            return;
        }
        match http.request_header("mcp-protocol-version") {
            None => judge.require(VERSION_ABSENT, http.is_success(), || {
                format!("a request without `MCP-Protocol-Version` {outcome}")
            }),
            Some(version) if version.parse::<Revision>().is_ok() => return,
            Some(version) => judge.require(VERSION_INVALID, http.status == 400, || {
                let header = quote(&format!("MCP-Protocol-Version: {version}"));
                format!("a request with {header} {outcome}; 400 is required")
            }),
        };
    }

    /// `other` is the id of a second session.
    pub(super) fn other(&self, other: &str, judge: &mut RuleContext) {
        let Some(id) = self.id.as_ref().filter(|id| !is_guessable(id)) else {
            return;
        };
        let unlike = id.bytes().zip(other.bytes()).filter(|(a, b)| a != b);
        let differences = unlike.count() + id.len().abs_diff(other.len());
        judge.require(
            ID_UNIQUE,
            differences >= MIN_DIFFERENCES,
            || match differences {
                0 => "two sessions have the same id",
                _ => "the ids of two sessions hardly differ, so one can be guessed from the other",
            },
        );
    }
}

fn is_guessable(id: &str) -> bool {
    id.len() < MIN_LENGTH || (id.len() <= 20 && id.bytes().all(|byte| byte.is_ascii_digit()))
}

/// No finding quotes an id, which is a secret of sorts.
fn check_id(id: &str, judge: &mut RuleContext) {
    let stranger = id.chars().find(|character| !character.is_ascii_graphic());
    let problem = stranger.map(|found| format!("the session id holds U+{:04X}", u32::from(found)));
    judge.verdict(ID_CHARSET, problem);
    let message = "the session id is short or a bare number, so it can be guessed";
    judge.require(ID_UNIQUE, !is_guessable(id), || message);
}
