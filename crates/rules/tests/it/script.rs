//! Plays a short script to a watcher, as the client would. Values are YAML, and steps are
//! separated by newlines or ` ; `.
//!
//! | Step | Meaning |
//! |---|---|
//! | `server CAPS`, `client CAPS` | Before anything else: what each side declares |
//! | `settle REVISION` | The client assumes a revision without an opening |
//! | `> METHOD PARAMS`, `>> METHOD PARAMS`, `raw TEXT` | A request, a notification, exact text |
//! | `= RESULT`, `! CODE DATA`, `reply MESSAGE` | The reply to the latest open request |
//! | `timeout`, `abandon`, `exit` | Its other ends |
//! | `< METHOD PARAMS`, `<? ID METHOD PARAMS`, `out TEXT` | From the server, unasked |
//! | `stray KIND MESSAGE`, `misframed KIND`, `stop SURVIVOR` | What else the client reports |
//! | `tool FIELDS`, `call ARGUMENTS`, `sync` | List the tool `t`; call it; any good exchange |
//!
//! The steps about HTTP are in `http_steps`.
//! Stateless messages get the members that they need; the value `absent` takes one out.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{
    Bound, Ending, Exchange, Frame, FramingFault, Json, Limit, ProcessEnd, Revision, Shutdown,
    Stray, Traffic,
};
use mcp_parity_rules::{Watched, Watcher};
use serde_json::{Value, json};

use crate::http_steps::{self, Http};

const SERVER: &str = "{tools: {listChanged: true}, prompts: {listChanged: true}, logging: {},
    resources: {listChanged: true, subscribe: true}, completions: {}}";
const CLIENT: &str = "{sampling: {}, roots: {}, elicitation: {form: {}, url: {}}}";
const ABBREVIATIONS: &[(&str, &str)] = &[
    (
        "$tasks",
        "{tools: {}, tasks: {list: {}, cancel: {}, requests: {tools: {call: {}}}}}",
    ),
    ("$extension", "{tools: {}, extensions: {io/tasks: {}}}"),
    ("$task", "taskId: a, ttl: null, ttlMs: null, $times"),
    ("io/", "io.modelcontextprotocol/"),
    ("$info", "serverInfo: {name: s, version: '1'}"),
    (
        "$times",
        "createdAt: '2026-01-01T00:00:00Z', lastUpdatedAt: '2026-01-01T00:00:00Z'",
    ),
    ("$text", "{type: text, text: hi}"),
    (
        "$form",
        "{message: m, requestedSchema: {type: object, properties: {}}}",
    ),
];

/// Remembers what it parsed, since thousands of players use the same defaults.
pub(crate) fn yaml(text: &str) -> Value {
    thread_local!(static PARSED: RefCell<HashMap<String, Value>> = RefCell::default());
    PARSED.with_borrow_mut(|parsed| {
        parsed
            .entry(text.to_owned())
            .or_insert_with(|| parse(text))
            .clone()
    })
}

fn parse(text: &str) -> Value {
    let expand = |text: String, (short, long): &(&str, &str)| text.replace(short, long);
    let text = ABBREVIATIONS.iter().fold(text.to_owned(), expand);
    let text = if text.is_empty() { "{}" } else { &text };
    serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

pub(crate) fn merged(base: Value, over: Value) -> Value {
    match (base, over) {
        (Value::Object(mut base), Value::Object(over)) => {
            for (key, value) in over {
                let old = base.shift_remove(&key).unwrap_or_default();
                if value != "absent" {
                    base.insert(key, merged(old, value));
                }
            }
            Value::Object(base)
        }
        (_, over) => over,
    }
}

/// `¤` stands for a byte that is not UTF-8.
pub(crate) fn frame(text: &str) -> Arc<Frame> {
    let parts: Vec<_> = text.split('¤').map(str::as_bytes).collect();
    Arc::new(Frame::parse(parts.join(&0xff)))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

pub(crate) struct Player {
    watcher: Watcher,
    /// The revision to open with before the first step.
    opening: Option<Revision>,
    revision: Option<Revision>,
    server: Value,
    client: Value,
    last_id: i64,
    waiting: Vec<Arc<Frame>>,
    http: Http,
    pub(crate) case: String,
}

impl Player {
    pub(crate) fn new(opening: Option<Revision>) -> Self {
        Self {
            watcher: Watcher::new("demo"),
            opening,
            revision: None,
            server: yaml(SERVER),
            client: yaml(CLIENT),
            last_id: 0,
            waiting: Vec::new(),
            http: Http::default(),
            case: "a case".to_owned(),
        }
    }

    pub(crate) fn play(&mut self, script: &str) -> &mut Self {
        let steps = script
            .lines()
            .flat_map(|line| line.split(" ; "))
            .map(str::trim);
        steps
            .filter(|step| !step.is_empty())
            .for_each(|step| self.step(step));
        self
    }

    pub(crate) fn finish(self) -> Watched {
        self.watcher.finish()
    }

    fn open(&mut self) {
        let Some(revision) = self.opening.take() else {
            return;
        };
        let capabilities = &self.server;
        self.play(&if revision.is_stateless() {
            format!("> server/discover ; = {{supportedVersions: [{revision}], capabilities: {capabilities}}}")
        } else {
            format!(
                "> initialize {{protocolVersion: {revision}}}
                 = {{protocolVersion: {revision}, capabilities: {capabilities}, $info}}
                 >> notifications/initialized"
            )
        });
    }

    fn step(&mut self, step: &str) {
        let (verb, rest) = first_word(step);
        let (word, value) = first_word(rest);
        if !matches!(verb, "server" | "client" | "over") {
            self.open();
        }
        match verb {
            "server" => self.server = yaml(rest),
            "client" => self.client = yaml(rest),
            "settle" => self.settle(rest.parse().unwrap()),
            ">" => self.request(word, yaml(value)),
            ">>" => self.send(
                &json!({"jsonrpc": "2.0", "method": word, "params": yaml(value)}).to_string(),
                false,
            ),
            "raw" => self.send(rest, true),
            "=" => self.result(yaml(rest)),
            "!" => self.reply(
                json!({"error": {"code": yaml(word), "message": "no", "data": yaml(value)}}),
            ),
            "reply" => self.reply(yaml(rest)),
            "timeout" => self.end(Ending::TimedOut),
            "abandon" => self.end(Ending::Abandoned),
            "exit" => self.exit(),
            "<" => self.receive(&json!({"jsonrpc": "2.0", "method": word, "params": yaml(value)})),
            "<?" => {
                let (method, params) = first_word(value);
                self.receive(&json!({"jsonrpc": "2.0", "id": yaml(word), "method": method, "params": yaml(params)}));
            }
            "out" => self.watcher.observe(&Traffic::Received(frame(rest))),
            "stray" => self.stray(word, merged(json!({"jsonrpc": "2.0"}), yaml(value))),
            "misframed" => self.watcher.observe(&Traffic::Misframed(match word {
                "lines" => FramingFault::MultiLine,
                "unterminated" => FramingFault::Unterminated,
                "header" => FramingFault::WantsContentLength,
                "long" => FramingFault::Beyond(Bound::new(Limit::MessageSize, 64)),
                _ => FramingFault::Beyond(Bound::new(Limit::MessageDepth, 64)),
            })),
            "stop" => {
                let mut shutdown = Shutdown::default();
                shutdown
                    .survivors
                    .extend((!rest.is_empty()).then(|| rest.to_owned()));
                shutdown.signal = Some("SIGTERM".to_owned());
                self.watcher.observe(&Traffic::Stopped(shutdown));
            }
            "over" => self
                .watcher
                .observe(&Traffic::Carried(rest.parse().unwrap())),
            "tamper" => self.http.is_tampering = true,
            "http" => self
                .watcher
                .observe(&self.http.exchange(yaml(rest), self.revision)),
            "refused" => self.end(http_steps::refusal(word, value)),
            "noticed" => self.watcher.observe(&http_steps::noticed(word, value)),
            "tool" => self.list_tool(yaml(rest)),
            "call" => self.request("tools/call", json!({"name": "t", "arguments": yaml(rest)})),
            "sync" => {
                self.play("> resources/templates/list ; = {resourceTemplates: []}");
            }
            _ => panic!("unknown step: {step}"),
        }
    }

    pub(crate) fn list_tool(&mut self, fields: Value) {
        let tool = merged(
            json!({"name": "t", "inputSchema": {"type": "object"}}),
            fields,
        );
        self.request("tools/list", json!({}));
        self.result(json!({"tools": [tool]}));
    }

    fn is_stateless(&self, method: &str) -> bool {
        let is_settled = self.revision.is_some_and(Revision::is_stateless);
        method == "server/discover" || (is_settled && method != "initialize")
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) {
        self.open();
        let (client, info) = (&self.client, "{name: c, version: '1'}");
        let defaults = if self.is_stateless(method) {
            format!(
                "{{_meta: {{io/protocolVersion: 2026-07-28, io/clientCapabilities: {client}, io/clientInfo: {info}}}}}"
            )
        } else if method == "initialize" {
            format!("{{protocolVersion: 2025-11-25, capabilities: {client}, clientInfo: {info}}}")
        } else {
            String::new()
        };
        self.last_id += 1;
        let params = merged(yaml(&defaults), params);
        self.send(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
            true,
        );
    }

    fn send(&mut self, text: &str, awaits_reply: bool) {
        let frame = frame(text);
        self.http.sent(&frame);
        self.waiting
            .extend(awaits_reply.then(|| Arc::clone(&frame)));
        self.watcher.observe(&Traffic::Sent(frame));
    }

    pub(crate) fn receive(&mut self, message: &Value) {
        self.open();
        self.watcher
            .observe(&Traffic::Received(frame(&message.to_string())));
    }

    fn asked(&self, key: &str) -> Value {
        let request = self.waiting.last().expect("no request waits").json.as_ref();
        request
            .and_then(|request| request.get(key))
            .map(Json::to_value)
            .unwrap_or_default()
    }

    fn result(&mut self, result: Value) {
        let method = self.asked("method");
        let method = method.as_str().unwrap_or_default();
        let is_cacheable = ["list", "read", "discover"]
            .iter()
            .any(|end| method.ends_with(end));
        let hints = if is_cacheable {
            "ttlMs: 0, cacheScope: public"
        } else {
            ""
        };
        let defaults = match self.is_stateless(method) {
            true => yaml(&format!(
                "{{resultType: complete, _meta: {{io/$info}}, {hints}}}"
            )),
            false => json!({}),
        };
        self.reply(json!({"result": merged(defaults, result)}));
    }

    fn settle(&mut self, revision: Revision) {
        self.revision = Some(revision);
        self.watcher.observe(&Traffic::Negotiated(revision));
    }

    pub(crate) fn reply(&mut self, members: Value) {
        let id = self.asked("id");
        let reply = merged(json!({"jsonrpc": "2.0", "id": id}), members);
        let frame = frame(&reply.to_string());
        self.http.reply = Some(Arc::clone(&frame));
        self.watcher.observe(&Traffic::Received(Arc::clone(&frame)));
        let result = &reply["result"];
        let version = result
            .get("protocolVersion")
            .unwrap_or(&result["supportedVersions"][0]);
        let revision = version
            .as_str()
            .and_then(|version| version.parse::<Revision>().ok());
        let settles = |revision: &Revision| {
            revision.is_stateless() == (self.asked("method") == "server/discover")
        };
        if let (None, Some(revision)) = (self.revision, revision.filter(settles)) {
            self.settle(revision);
        }
        let is_matched =
            reply["id"] == id || (reply["id"].is_null() && reply.get("error").is_some());
        self.end(if is_matched {
            Ending::Reply(frame)
        } else {
            Ending::WrongId(frame)
        });
    }

    fn end(&mut self, ending: Ending) {
        let request = self.waiting.pop().expect("no request waits");
        self.end_request(request, ending);
    }

    fn end_request(&mut self, request: Arc<Frame>, ending: Ending) {
        let mut exchange = Exchange::new(request, ending, Duration::ZERO);
        exchange.tampered = self.http.is_tampering;
        exchange.case = Some(self.case.as_str().into());
        self.watcher
            .observe(&Traffic::Exchanged(Arc::new(exchange)));
    }

    fn exit(&mut self) {
        let end = ProcessEnd::new("exited with status 0", "last words");
        if self.waiting.is_empty() {
            self.watcher.observe(&Traffic::Exited(end.clone()));
        }
        for request in std::mem::take(&mut self.waiting) {
            self.end_request(request, Ending::Closed(end.clone()));
        }
    }

    fn stray(&mut self, kind: &str, reply: Value) {
        self.receive(&reply);
        let stray = match kind {
            "repeated" => Stray::Repeated,
            "unknown" => Stray::UnknownId,
            "late" => Stray::Late,
            method => Stray::ToNotification(method.to_owned()),
        };
        self.watcher.observe(&Traffic::Stray(reply.into(), stray));
    }
}
