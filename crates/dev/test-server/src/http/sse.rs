//! HTTP+SSE: a stream for each client, and an address to post to.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::random_id;
use super::wire::{Request, Response};
use crate::rpc::Outlet;
use crate::session::Session;
use crate::volume::reply_text;

#[derive(Default)]
pub(super) struct Sse<'a>(Mutex<HashMap<String, Arc<Client<'a>>>>);

struct Client<'a> {
    session: Session<'a>,
    stream: Response<'a>,
}

impl<'a> Sse<'a> {
    pub(super) fn connect(&self, stream: Response<'a>) {
        let (id, options) = (random_id(), stream.options);
        let session = Session::new(options);
        let client = Arc::new(Client { session, stream });
        self.0
            .lock()
            .unwrap()
            .insert(id.clone(), Arc::clone(&client));
        client.stream.start_events();
        let address = &options.http.post_to;
        client
            .stream
            .event(&format!("event: endpoint\ndata: {address}?{id}\n"));
        client.stream.wait_for_end();
        self.0.lock().unwrap().remove(&id);
        client.session.close();
    }

    pub(super) fn post(&self, request: &Request, response: &Response) {
        let Some(client) = self.0.lock().unwrap().get(&request.query).cloned() else {
            return response.text(404, "No such session");
        };
        let Ok(message) = serde_json::from_slice(&request.body) else {
            return response.text(400, "Not JSON");
        };
        response.text(202, "");
        if client.session.admit(&message) {
            response.end();
        }
        client.session.handle(&message, &*client);
    }
}

impl Outlet for Client<'_> {
    fn send(&self, message: &Value) {
        self.stream
            .event(&format!("event: message\ndata: {message}\n"));
    }

    fn reply(&self, method: &str, message: &Value) {
        if !self.stream.flood(method) {
            let text = reply_text(self.stream.options, method, message);
            self.stream
                .event(&format!("event: message\ndata: {text}\n"));
        }
    }
}
