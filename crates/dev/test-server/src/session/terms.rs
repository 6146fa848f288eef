//! The terms of a conversation: its revision, and what each side can do.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::{Handshake, LOG_LEVELS, Session};
use crate::fault::Fault;
use crate::process;
use crate::rpc::{
    Answer, INVALID_PARAMS, INVALID_REQUEST, Refusal, STATELESS, WITH_TASKS, reserved,
};

const UNSUPPORTED_VERSION: i64 = -32022;

impl Session<'_> {
    pub(super) fn initialize(&self, params: &Value) -> Answer {
        let options = self.options;
        if options.has(Fault::RefuseAfterDiscover) && self.saw_discover.load(Ordering::SeqCst) {
            let message = "`initialize` must be the first request";
            return Err(Refusal::new(INVALID_REQUEST, message));
        }
        let Some(asked) = params["protocolVersion"].as_str() else {
            return Err(Refusal::invalid_params("`protocolVersion` is required"));
        };
        let echoes = options.has(Fault::EchoVersion);
        let revision = if echoes || (asked != STATELESS && options.speaks(asked)) {
            asked
        } else {
            let mut older = options.revisions().filter(|known| *known != STATELESS);
            let offered = match options.has(Fault::OfferOldest) {
                true => older.last(),
                false => older.next(),
            };
            offered.ok_or_else(|| self.unsupported(INVALID_PARAMS, asked))?
        };
        let agreed = self.handshake.get_or_init(|| Handshake {
            revision: revision.to_owned(),
            client_capabilities: params["capabilities"].clone(),
        });
        Ok(json!({
            "protocolVersion": agreed.revision,
            "capabilities": self.capabilities(&agreed.revision),
            "serverInfo": server_info(),
        }))
    }

    pub(super) fn stateless_capabilities<'m>(&self, meta: &'m Value) -> Result<&'m Value, Refusal> {
        let capabilities = &meta[reserved("clientCapabilities")];
        let level = meta[reserved("logLevel")].as_str();
        if let Some(level) = level.filter(|level| !LOG_LEVELS.contains(level)) {
            return Err(Refusal::invalid_params(format!("Unknown level: {level}")));
        }
        match meta[reserved("protocolVersion")].as_str() {
            Some(STATELESS) if capabilities.is_object() => Ok(capabilities),
            Some(STATELESS) | None => Err(Refusal::invalid_params(
                "`_meta` needs the protocol version and the client's capabilities",
            )),
            Some(other) => Err(self.unsupported(UNSUPPORTED_VERSION, other)),
        }
    }

    fn unsupported(&self, code: i64, requested: &str) -> Refusal {
        let supported: Vec<_> = self.options.revisions().collect();
        let data = json!({ "supported": supported, "requested": requested });
        Refusal::with_data(code, "Unsupported protocol version", data)
    }

    pub(super) fn refuse_discovery(&self) -> Answer {
        self.saw_discover.store(true, Ordering::SeqCst);
        if self.options.has(Fault::ExitOnDiscover) {
            process::exit(1, "error: expected an initialize request");
        }
        if self.options.has(Fault::IgnoreDiscover) {
            return Err(Refusal::Silence);
        }
        self.refuse_unknown("server/discover")
    }

    pub(super) fn capabilities(&self, revision: &str) -> Value {
        if self.options.scenarios {
            let mut all = json!({
                "tools": { "listChanged": true },
                "resources": { "subscribe": true },
                "prompts": {},
                "logging": {},
                "completions": {},
            });
            match revision {
                STATELESS => all["extensions"] = json!({ reserved("tasks"): {} }),
                WITH_TASKS => {
                    all["tasks"] = json!({ "cancel": {}, "requests": { "tools": { "call": {} } } })
                }
                _ => {}
            }
            all
        } else if self.options.tools_only {
            json!({ "tools": {}, "logging": {} })
        } else {
            json!({ "tools": {}, "logging": {}, "resources": {}, "prompts": {} })
        }
    }

    /// Adds what the stateless revision asks of every result.
    pub(super) fn stamp(&self, method: &str, mut result: Value) -> Value {
        let Some(members) = result.as_object_mut() else {
            return result;
        };
        if !self.options.spoils(Fault::NoResultType, method) {
            members.entry("resultType").or_insert(json!("complete"));
        }
        if method.ends_with("/list") || matches!(method, "server/discover" | "resources/read") {
            members.insert("ttlMs".into(), json!(0));
            members.insert("cacheScope".into(), json!("private"));
        }
        if let Some(meta) = members.entry("_meta").or_insert(json!({})).as_object_mut() {
            meta.insert(reserved("serverInfo"), server_info());
        }
        result
    }
}

fn server_info() -> Value {
    json!({ "name": "parity-test-server", "version": env!("CARGO_PKG_VERSION") })
}
