//! The steps of a script that are about HTTP.
//!
//! | Step | Meaning |
//! |---|---|
//! | `over TRANSPORT` | Before anything else |
//! | `http FIELDS` | The response to the latest message is over |
//! | `tamper` | The next `http`, and the replies before it, are to requests with altered headers |
//! | `refused STATUS TYPE` | The latest open request ends with a response that holds no reply |
//! | `noticed KIND VALUE` | What a probe found out |
//!
//! The fields are `method`, `url`, `sent` (the request's headers), `status`, `headers`, `body`,
//! `events`, `ended` and `unterminated`. Unless they say otherwise, the request has credentials and
//! the right headers, and the body is the latest reply. As an event's data, `reply` stands for it.

use std::sync::Arc;

use mcp_parity_model::{
    Circumstance, Ending, Frame, HttpExchange, HttpRefusal, Json, Protection, Revision,
    StreamEvent, Traffic,
};
use serde_json::{Value, json};

use crate::script::{frame, merged, yaml};

const URL: &str = "http://127.0.0.1/mcp";

#[derive(Default)]
pub(crate) struct Http {
    request: Option<Arc<Frame>>,
    pub(crate) reply: Option<Arc<Frame>>,
    pub(crate) is_tampering: bool,
    session: Option<String>,
}

impl Http {
    pub(crate) fn sent(&mut self, frame: &Arc<Frame>) {
        (self.request, self.reply) = (Some(Arc::clone(frame)), None);
    }

    pub(crate) fn exchange(&mut self, fields: Value, revision: Option<Revision>) -> Traffic {
        let is_stream = fields.get("events").is_some();
        let defaults = json!({
            "method": "POST", "url": URL, "sent": self.right_headers(revision), "status": 200,
            "headers": {"content-type": if is_stream { "text/event-stream" } else { "application/json" }},
        });
        let fields = merged(defaults, fields);
        let mut http = HttpExchange::default();
        http.method = text(&fields["method"]).unwrap();
        http.url = text(&fields["url"]).unwrap();
        http.status = serde_json::from_value(fields["status"].clone()).unwrap();
        (http.request_headers, http.headers) = (pairs(&fields["sent"]), pairs(&fields["headers"]));
        if http.method == "POST" {
            http.request = self.request.clone();
            http.body = self.data(&fields["body"]);
            http.body = http.body.or(self.reply.clone().filter(|_| !is_stream));
        }
        for fields in fields["events"].as_array().into_iter().flatten() {
            let mut event = StreamEvent::default();
            (event.name, event.id) = (text(&fields["event"]), text(&fields["id"]));
            (event.retry, event.data) = (fields["retry"].as_u64(), self.data(&fields["data"]));
            http.events.push(event);
        }
        http.tampered = std::mem::take(&mut self.is_tampering);
        http.ended = fields["ended"] != false;
        http.unterminated = fields["unterminated"] == true;
        let issued = http.header("mcp-session-id").map(str::to_owned);
        self.session = self.session.take().or(issued);
        Traffic::Http(Arc::new(http))
    }

    fn right_headers(&self, revision: Option<Revision>) -> Value {
        let message = self.request.as_ref().and_then(|frame| frame.json.as_ref());
        let message = message.map(Json::to_value).unwrap_or_default();
        let version = &message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"];
        json!({
            "authorization": "",
            "mcp-session-id": self.session,
            "mcp-protocol-version": version.as_str().or(revision.map(Revision::as_str)),
            "mcp-method": message["method"],
            "mcp-name": message["params"]["name"],
        })
    }

    fn data(&self, value: &Value) -> Option<Arc<Frame>> {
        match value {
            Value::Null => None,
            Value::String(word) if word == "reply" => self.reply.clone(),
            value => Some(frame(&value.to_string())),
        }
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn pairs(headers: &Value) -> Vec<(String, String)> {
    let headers = headers.as_object().into_iter().flatten();
    headers
        .filter_map(|(name, value)| Some((name.clone(), text(value)?)))
        .collect()
}

pub(crate) fn refusal(status: &str, media_type: &str) -> Ending {
    let mut refusal = HttpRefusal::new(status.parse().unwrap(), "");
    refusal.headers = vec![("content-type".to_owned(), media_type.to_owned())];
    Ending::Refused(refusal)
}

pub(crate) fn noticed(kind: &str, value: &str) -> Traffic {
    Traffic::Noticed(match kind {
        "listens" => Circumstance::Listens(vec![value.parse().unwrap()]),
        "session" => Circumstance::OtherSession(value.to_owned()),
        "speaks" => Circumstance::Speaks(vec![value.parse().unwrap()]),
        "logged" => Circumstance::Logged((!value.is_empty()).then(|| value.to_owned())),
        "stateless" => Circumstance::RefusesHandshake,
        "protected" => Circumstance::Protected(Box::new(protection(yaml(value)))),
        _ => panic!("unknown circumstance: {kind}"),
    })
}

/// A faultless one, but for `fields`.
fn protection(fields: Value) -> Protection {
    let issuer = json!({
        "issuer": "https://as.example",
        "authorization_endpoint": "https://as.example/authorize",
        "code_challenge_methods_supported": ["S256"],
    });
    let defaults = json!({
        "url": URL,
        "challenge": r#"Bearer resource_metadata="http://127.0.0.1/meta", scope="read""#,
        "metadata": {"resource": URL, "authorization_servers": ["https://as.example"]},
        "issuer": issuer,
        "origin": issuer,
    });
    let fields = merged(defaults, fields);
    let document = |key| fields.get(key).cloned().map(Json::from);
    let mut protection = Protection::default();
    protection.url = text(&fields["url"]).unwrap();
    protection.challenge = text(&fields["challenge"]);
    protection.resource_metadata = document("metadata");
    protection.issuers = vec![("https://as.example".to_owned(), document("issuer"))];
    protection.origin_metadata = document("origin");
    protection
}
