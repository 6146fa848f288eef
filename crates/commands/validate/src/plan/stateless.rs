//! What only 2026-07-28 has: `_meta` in place of a handshake, subscriptions and extensions.

use mcp_parity_model::mcp::{
    CLIENT_CAPABILITIES, CLIENT_INFO, LOG_LEVEL, PROTOCOL_VERSION, TASKS_EXTENSION,
};
use mcp_parity_protocol::Request;
use serde_json::{Value, json};

use super::ProbePlan;
use super::features::{UNKNOWN_RESOURCE, UNKNOWN_TASK};
use crate::probe::Probe;

fn without(request: Request, keys: &'static [&str]) -> Probe {
    let alter = move |message: &mut Value| {
        if let Some(meta) = message["params"]["_meta"].as_object_mut() {
            meta.retain(|key, _| !keys.contains(&key.as_str()));
        }
    };
    Probe::Altered(request, Box::new(alter))
}

fn with_extension(id: &str) -> Value {
    json!({ CLIENT_CAPABILITIES: { "extensions": { id: {} } } })
}

impl ProbePlan<'_> {
    /// An ordinary request. Servers treat `server/discover` apart, so it is the last resort.
    fn ordinary(&self, meta: Value) -> Request {
        let list = self.lists.complete().first().map(|list| list.method());
        self.request(list.unwrap_or("server/discover"), json!({ "_meta": meta }))
    }

    pub(super) fn stateless_requests(&self) -> Vec<Probe> {
        if !self.is_stateless() {
            return Vec::new();
        }
        let all = json!({
            "toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true,
        });
        let mut probes = vec![
            without(self.plain(), &[CLIENT_INFO]),
            Probe::Lookup(self.ordinary(with_extension("com.example/no-such-extension"))),
            Probe::Lookup(self.ordinary(json!({ PROTOCOL_VERSION: "1900-01-01" }))),
            Probe::Listen(vec![json!({ "toolsListChanged": true }), all]),
        ];
        let removed = [
            ("ping", json!({})),
            ("logging/setLevel", json!({ "level": "info" })),
            ("resources/subscribe", json!({ "uri": UNKNOWN_RESOURCE })),
            ("resources/unsubscribe", json!({ "uri": UNKNOWN_RESOURCE })),
        ];
        probes
            .extend(removed.map(|(method, params)| Probe::Unserved(self.request(method, params))));
        if self.setting("extensions", TASKS_EXTENSION).is_some() {
            probes.extend(self.tasks_extension());
        }
        probes
    }

    fn tasks_extension(&self) -> impl Iterator<Item = Probe> {
        let undeclared = json!({ "taskId": UNKNOWN_TASK });
        let update = json!({ "taskId": UNKNOWN_TASK, "inputResponses": {} });
        let declared = json!({ "taskId": UNKNOWN_TASK, "_meta": with_extension(TASKS_EXTENSION) });
        let requests = [
            ("tasks/get", undeclared.clone()),
            ("tasks/cancel", undeclared),
            ("tasks/update", update),
            ("tasks/get", declared.clone()),
            ("tasks/result", declared),
        ];
        let probes = requests.map(|(method, params)| Probe::Lookup(self.request(method, params)));
        probes.into_iter()
    }

    pub(super) fn wrong_meta(&self) -> Vec<Probe> {
        if !self.is_stateless() {
            return Vec::new();
        }
        let ordinary = || self.ordinary(json!({}));
        let mut probes = Vec::new();
        if self.declares("logging") {
            probes.push(Probe::Lookup(self.ordinary(json!({ LOG_LEVEL: "loud" }))));
        }
        probes.extend([
            without(ordinary(), &[CLIENT_CAPABILITIES]),
            without(ordinary(), &[PROTOCOL_VERSION]),
            Probe::Unserved(self.request("initialize", json!({}))),
            without(
                ordinary(),
                &[PROTOCOL_VERSION, CLIENT_CAPABILITIES, CLIENT_INFO],
            ),
        ]);
        probes
    }
}
