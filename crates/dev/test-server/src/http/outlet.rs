//! Writes what a session says into the response to a POST.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use super::options::Replies;
use super::random_id;
use super::wire::Response;
use crate::fault::Fault;
use crate::rpc::Outlet;
use crate::volume::reply_text;

pub(super) struct Post<'a> {
    response: &'a Response<'a>,
    /// Events have ids, and a stream opens with one that has no data.
    is_resumable: bool,
    /// The status that an error's code demands, if any.
    status_of: &'a (dyn Fn(i64) -> Option<u16> + Sync),
    has_begun: AtomicBool,
}

impl<'a> Post<'a> {
    pub(super) fn new(
        response: &'a Response<'a>,
        is_resumable: bool,
        status_of: &'a (dyn Fn(i64) -> Option<u16> + Sync),
    ) -> Self {
        Self {
            response,
            is_resumable,
            status_of,
            has_begun: AtomicBool::new(false),
        }
    }

    /// Ends a response to `message` that nothing was written to.
    pub(super) fn finish(&self, message: &Value) {
        if self.has_begun.load(Ordering::SeqCst) {
            return;
        }
        if message.get("method").is_some() && message.get("id").is_some() {
            self.start_events();
        } else if self.response.options.has(Fault::NotificationBody) {
            self.response.text(200, "OK");
        } else {
            self.response.text(202, "");
        }
    }

    fn start_events(&self) {
        if !self.has_begun.swap(true, Ordering::SeqCst) {
            self.response.start_events();
            if self.is_resumable {
                self.response.event(&format!("{}data:\n", self.id_field()));
            }
        }
    }

    fn id_field(&self) -> String {
        match self.is_resumable {
            true => format!("id: {}\n", random_id()),
            false => String::new(),
        }
    }
}

impl Outlet for Post<'_> {
    fn send(&self, message: &Value) {
        self.start_events();
        let id = self.id_field();
        self.response.event(&format!("{id}data: {message}\n"));
    }

    fn reply(&self, method: &str, message: &Value) {
        let (response, options) = (self.response, self.response.options);
        let status = message["error"]["code"].as_i64().and_then(self.status_of);
        let is_plain = (options.http.replies == Replies::Json || status.is_some())
            && !options.spoils(Fault::FloodNotifications, method);
        let text = reply_text(options, method, message);
        if options.spoils(Fault::UnterminatedEvent, method) {
            self.start_events();
            response.write(&format!("data: {text}\n"));
            response.wait_for_end();
        } else if is_plain && !self.has_begun.swap(true, Ordering::SeqCst) {
            response.head(status.unwrap_or(200), "application/json");
            if !response.flood(method) {
                response.write(&text);
            }
        } else {
            self.start_events();
            if !response.flood(method) {
                response.event(&format!("{}data: {text}\n", self.id_field()));
            }
        }
    }
}

/// Keeps the messages of a stream, for the client to fetch by resuming it.
#[derive(Default)]
pub(super) struct Backlog(pub(super) Mutex<Vec<Value>>);

impl Outlet for Backlog {
    fn send(&self, message: &Value) {
        self.0.lock().unwrap().push(message.clone());
    }

    fn reply(&self, _method: &str, message: &Value) {
        self.send(message);
    }
}
