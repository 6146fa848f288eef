//! Streamable HTTP with sessions. What is stateless goes on to `stateless`.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::options::Replies;
use super::outlet::{Backlog, Post};
use super::wire::{Request, Response};
use super::{random_id, stateless};
use crate::fault::Fault;
use crate::options::Options;
use crate::rpc::{INVALID_REQUEST, PARSE_ERROR, STATELESS, reserved};
use crate::session::Session;

pub(super) struct Streamable<'a> {
    options: &'a Options,
    stateless: Session<'a>,
    sessions: Mutex<HashMap<String, Arc<Session<'a>>>>,
    opened: AtomicU64,
    /// What is left of each stream that broke off, by its last event's id.
    backlogs: Mutex<HashMap<String, Vec<Value>>>,
}

fn status_of(code: i64) -> Option<u16> {
    matches!(code, PARSE_ERROR | INVALID_REQUEST).then_some(400)
}

impl<'a> Streamable<'a> {
    pub(super) fn new(options: &'a Options) -> Self {
        Self {
            options,
            stateless: Session::new(options),
            sessions: Mutex::default(),
            opened: AtomicU64::new(0),
            backlogs: Mutex::default(),
        }
    }

    pub(super) fn serve(&self, request: &Request, response: Response) {
        let has_sessions = self.options.revisions().any(|known| known != STATELESS);
        if request.method != "POST" && !has_sessions {
            return response.text(405, "Method not allowed");
        }
        let message = match serde_json::from_slice(&request.body) {
            Ok(message) => message,
            Err(_) if request.method != "POST" => Value::Null,
            Err(_) => {
                let post = Post::new(&response, false, &status_of);
                return self.stateless.refuse_unreadable(&post);
            }
        };
        let version = request.header("mcp-protocol-version");
        let meta = &message["params"]["_meta"];
        let is_stateless =
            version == Some(STATELESS) || meta.get(reserved("protocolVersion")).is_some();
        if !has_sessions || (is_stateless && self.options.speaks(STATELESS)) {
            return stateless::serve(&self.stateless, request, &message, &response);
        }
        if message["method"] == "initialize" {
            let (id, session) = self.open();
            return self.post(&session, &message, &response.with("Mcp-Session-Id", &id));
        }
        let Some(id) = request.header("mcp-session-id") else {
            return response.text(400, "No session id");
        };
        let Some(session) = self.sessions.lock().unwrap().get(id).cloned() else {
            let is_wrong = self.options.has(Fault::EndedSession400);
            return response.text(if is_wrong { 400 } else { 404 }, "No such session");
        };
        let is_unknown = version.is_some_and(|version| !self.options.speaks(version));
        if is_unknown && !self.options.has(Fault::IgnoreHeaders) {
            return response.text(400, "Unsupported protocol version");
        }
        match (request.method.as_str(), request.header("last-event-id")) {
            ("POST", _) => self.post(&session, &message, &response),
            ("GET", Some(last)) => self.resume(last, &response),
            ("GET", None) => {
                response.start_events();
                response.wait_for_end();
            }
            ("DELETE", _) if self.options.has(Fault::UndeadSessions) => response.text(200, ""),
            ("DELETE", _) => {
                self.sessions.lock().unwrap().remove(id);
                session.close();
                response.text(200, "");
            }
            _ => response.text(405, "Method not allowed"),
        }
    }

    fn open(&self) -> (String, Arc<Session<'a>>) {
        let number = self.opened.fetch_add(1, Ordering::SeqCst);
        let id = match self.options.has(Fault::CountedSessions) {
            true => format!("session-{number:012}"),
            false => random_id(),
        };
        let session = Arc::new(Session::new(self.options));
        let mut sessions = self.sessions.lock().unwrap();
        sessions.insert(id.clone(), Arc::clone(&session));
        (id, session)
    }

    fn post(&self, session: &Session, message: &Value, response: &Response) {
        let is_call = session.admit(message);
        if is_call && self.options.http.replies == Replies::Resumed {
            let (backlog, id) = (Backlog::default(), random_id());
            session.handle(message, &backlog);
            let messages = backlog.0.into_inner().unwrap();
            self.backlogs.lock().unwrap().insert(id.clone(), messages);
            response.start_events();
            return response.event(&format!("id: {id}\nretry: 5\ndata:\n"));
        }
        let post = Post::new(response, true, &status_of);
        session.handle(message, &post);
        post.finish(message);
    }

    fn resume(&self, last: &str, response: &Response) {
        let Some(messages) = self.backlogs.lock().unwrap().remove(last) else {
            return response.text(400, "No such event");
        };
        response.start_events();
        for message in messages {
            response.event(&format!("id: {}\ndata: {message}\n", random_id()));
        }
    }
}
