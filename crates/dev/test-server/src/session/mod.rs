//! One client's conversation, on any transport: dispatch and replies.

mod terms;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64};

use serde_json::{Value, json};

use crate::fault::Fault;
use crate::inbox::Inbox;
use crate::options::Options;
use crate::rpc::{
    Answer, INTERNAL_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, Outlet, PARSE_ERROR, Refusal,
    Request, STATELESS, WITH_BATCHES, envelope, reserved,
};
use crate::{catalog, changes, process, tasks, tools};

pub(crate) const LOG_LEVELS: [&str; 8] = [
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
];

struct Handshake {
    revision: String,
    client_capabilities: Value,
}

pub(crate) struct Session<'a> {
    pub(crate) options: &'a Options,
    pub(crate) inbox: Inbox,
    /// The state behind the `counter` tool.
    pub(crate) counter: AtomicU64,
    handshake: OnceLock<Handshake>,
    saw_discover: AtomicBool,
}

impl<'a> Session<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self {
            options,
            inbox: Inbox::default(),
            counter: AtomicU64::new(0),
            handshake: OnceLock::new(),
            saw_discover: AtomicBool::new(false),
        }
    }

    /// Takes note of a message, in the order of arrival. True if `handle` may block on it.
    pub(crate) fn admit(&self, message: &Value) -> bool {
        if let Some(batch) = message.as_array() {
            return batch.iter().filter(|message| self.admit(message)).count() > 0;
        }
        let call = message.get("id");
        let may_block = ["tools/call", "tasks/result", "subscriptions/listen"];
        let call = call.filter(|_| may_block.iter().any(|method| message["method"] == *method));
        if let Some(id) = call {
            self.inbox.update(|mail| mail.running.insert(id.clone()));
        }
        call.is_some()
    }

    pub(crate) fn handle(&self, message: &Value, outlet: &dyn Outlet) {
        let agreed = self.handshake.get();
        let has_batches = agreed.is_some_and(|agreed| agreed.revision == WITH_BATCHES);
        match message.as_array() {
            Some(batch) if has_batches && !batch.is_empty() => {
                let replies = batch.iter().filter_map(|one| self.respond(one, outlet));
                let replies: Vec<_> = replies.collect();
                if !replies.is_empty() {
                    outlet.reply("", &replies.into());
                }
            }
            _ => {
                let method = message["method"].as_str().unwrap_or_default();
                if let Some(reply) = self.respond(message, outlet) {
                    self.deliver(method, reply, outlet);
                }
            }
        }
    }

    pub(crate) fn refuse_unreadable(&self, outlet: &dyn Outlet) {
        if self.options.has(Fault::IgnoreMalformed) {
            return;
        }
        let refusal = Refusal::new(PARSE_ERROR, "Parse error");
        if let Some(reply) = envelope(&Value::Null, Err(refusal)) {
            outlet.reply("", &reply);
        }
    }

    /// Ends the calls that are waiting.
    pub(crate) fn close(&self) {
        self.inbox.update(|mail| mail.closed = true);
    }

    fn respond(&self, message: &Value, outlet: &dyn Outlet) -> Option<Value> {
        let id = message.get("id");
        let usable = id.filter(|id| id.is_string() || id.is_i64() || id.is_u64());
        let method = message["method"].as_str();
        let is_reply = message.get("result").or(message.get("error")).is_some();
        let params = &message["params"];
        match (method.filter(|_| message["jsonrpc"] == "2.0"), usable) {
            (_, Some(id)) if *id == 0 && self.options.has(Fault::IgnoreIdZero) => None,
            (Some(method), Some(id)) => envelope(id, self.answer(id, method, params, outlet)),
            (Some(method), None) if id.is_none() => self.notice(method, params),
            (None, _) if is_reply => {
                let (id, reply) = (message["id"].clone(), message.clone());
                self.inbox.update(|mail| mail.replies.insert(id, reply));
                None
            }
            _ => {
                let refusal = Refusal::new(INVALID_REQUEST, "Invalid request");
                envelope(usable.unwrap_or(&Value::Null), Err(refusal))
            }
        }
    }

    fn notice(&self, method: &str, params: &Value) -> Option<Value> {
        if method == "notifications/cancelled" {
            let id = &params["requestId"];
            self.inbox.update(|mail| mail.running.remove(id));
        }
        if self.options.has(Fault::AnswerNotifications) {
            let refusal = Refusal::new(METHOD_NOT_FOUND, "Method not found");
            envelope(&Value::Null, Err(refusal))
        } else if self.options.has(Fault::AnswerNotificationsAsZero) {
            envelope(&json!(0), Ok(json!({})))
        } else {
            None
        }
    }

    fn answer(&self, id: &Value, method: &str, params: &Value, outlet: &dyn Outlet) -> Answer {
        let meta = &params["_meta"];
        let version = meta.get(reserved("protocolVersion"));
        let is_stateless =
            self.options.speaks(STATELESS) && (version.is_some() || method == "server/discover");
        let (revision, client_capabilities) = match (method, self.handshake.get()) {
            ("initialize", _) if !is_stateless => return self.initialize(params),
            _ if is_stateless => (STATELESS, self.stateless_capabilities(meta)?),
            ("server/discover", _) => return self.refuse_discovery(),
            (_, Some(agreed)) => (&*agreed.revision, &agreed.client_capabilities),
            ("ping", None) => return Ok(json!({})),
            (_, None) => {
                let message = "Send `initialize` first, or the protocol version in `_meta`";
                return Err(Refusal::invalid_params(message));
            }
        };
        let request = Request {
            id,
            method,
            params,
            revision,
            client_capabilities,
        };
        let answer = self.dispatch(&request, outlet);
        self.inbox.update(|mail| mail.running.remove(id));
        match answer {
            Ok(result) if is_stateless => Ok(self.stamp(method, result)),
            answer => answer,
        }
    }

    fn dispatch(&self, request: &Request, outlet: &dyn Outlet) -> Answer {
        let options = self.options;
        let has_session = !request.is_stateless();
        match request.method {
            "server/discover" => Ok(json!({
                "supportedVersions": options.revisions().collect::<Vec<_>>(),
                "capabilities": self.capabilities(STATELESS),
            })),
            "ping" if has_session => Ok(json!({})),
            "logging/setLevel" if has_session => {
                let level = request.text("level")?;
                let place = LOG_LEVELS.iter().position(|known| *known == level);
                let place = place
                    .ok_or_else(|| Refusal::invalid_params(format!("Unknown level: {level}")))?;
                self.inbox.update(|mail| mail.log_level = place);
                Ok(json!({}))
            }
            "tools/list" => {
                let tools = tools::definitions(options, request.revision);
                catalog::page(options, request, "tools", &tools)
            }
            "tools/call" if options.scenarios && tasks::is_wanted(request) => {
                tasks::start(self, request, outlet)
            }
            "tools/call" => tools::call(self, request, outlet),
            method if options.tools_only => self.refuse_unknown(method),
            "resources/list" => catalog::list_resources(options, request),
            "resources/templates/list" => catalog::list_templates(options, request),
            "resources/read" => catalog::read_resource(request),
            "prompts/list" => catalog::list_prompts(options, request),
            "prompts/get" => catalog::get_prompt(request),
            method if !options.scenarios => self.refuse_unknown(method),
            "completion/complete" => catalog::complete(request),
            "resources/subscribe" if has_session => changes::follow(self, request, true),
            "resources/unsubscribe" if has_session => changes::follow(self, request, false),
            "subscriptions/listen" if !has_session => changes::listen(self, request, outlet),
            method if method.starts_with("tasks/") => tasks::serve(self, request, outlet),
            method => self.refuse_unknown(method),
        }
    }

    pub(crate) fn refuse_unknown(&self, method: &str) -> Answer {
        if self.options.has(Fault::ExitOnUnknown) {
            process::exit(0, "no handler is registered; shutting down");
        }
        if self.options.has(Fault::IgnoreUnknown) {
            return Err(Refusal::Silence);
        }
        let message = format!("Method not found: {method}");
        Err(Refusal::new(METHOD_NOT_FOUND, message))
    }

    /// Sends a reply, spoiled as the faults of the envelope demand.
    fn deliver(&self, method: &str, mut reply: Value, outlet: &dyn Outlet) {
        let spoils = |fault| self.options.spoils(fault, method);
        if spoils(Fault::Crash) {
            process::exit(9, "panic: index out of range");
        }
        if spoils(Fault::NoReply) {
            return;
        }
        if spoils(Fault::WrongId) {
            reply["id"] = json!(424_242);
        }
        if spoils(Fault::StringId) {
            reply["id"] = reply["id"].to_string().into();
        }
        if spoils(Fault::ResultAndError) && reply.get("result").is_some() {
            reply["error"] = json!({ "code": INTERNAL_ERROR, "message": "Internal error" });
        }
        if spoils(Fault::NoVersionField)
            && let Some(members) = reply.as_object_mut()
        {
            members.shift_remove("jsonrpc");
        }
        outlet.reply(method, &reply);
        if spoils(Fault::ReplyTwice) {
            outlet.reply(method, &reply);
        }
    }
}
