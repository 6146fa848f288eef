//! JSON-RPC itself: ids, notifications, unknown methods, and text that is no request.

use mcp_parity_model::{MAX_SAFE_INTEGER, Transport};
use mcp_parity_protocol::List;
use serde_json::{Value, json};

use super::ProbePlan;
use crate::probe::{Probe, UNKNOWN_METHOD, UNKNOWN_NOTIFICATION};

/// More than a pipe holds, so that the server cannot get the message in one read.
const PADDING: usize = 70_000;

impl ProbePlan<'_> {
    pub(super) fn unusual_messages(&self) -> Vec<Probe> {
        let mut probes = vec![Probe::Lookup(self.plain()), Probe::Pipeline];
        if !self.is_stateless() {
            probes.push(Probe::Lookup(self.request("ping", json!({}))));
        }
        let ids = [
            json!(0),
            json!(-1),
            json!(MAX_SAFE_INTEGER),
            json!("7"),
            json!("größe-日本"),
        ];
        probes.extend(ids.map(|id| {
            let alter = move |message: &mut Value| message["id"] = id.clone();
            Probe::Altered(self.plain(), Box::new(alter))
        }));
        if self.connection.client().transport() == Transport::Stdio {
            let padded = json!({ "_meta": { "parity/padding": "x".repeat(PADDING) } });
            probes.push(Probe::Quick(self.request(&self.plain().method, padded)));
        }
        probes.push(Probe::Notification(UNKNOWN_NOTIFICATION, None));
        probes
    }

    pub(super) fn unserved_methods(&self) -> Vec<Probe> {
        let unknown = self.connection.new_request(UNKNOWN_METHOD, None);
        let with_string_id = |message: &mut Value| message["id"] = "abc".into();
        let mut probes = vec![
            Probe::Unserved(unknown.clone()),
            Probe::Altered(unknown, Box::new(with_string_id)),
        ];
        let undeclared = List::ALL.iter();
        let undeclared = undeclared
            .filter(|list| **list != List::Templates && !self.declares(list.capability()));
        let request = |list: &List| self.connection.new_request(list.method(), None);
        probes.extend(undeclared.map(request).map(Probe::Unserved));
        probes
    }

    pub(super) fn cancellations(&self) -> Vec<Probe> {
        if self.connection.client().cancels_by_closing() {
            return Vec::new();
        }
        let cancel = |params| Probe::Notification("notifications/cancelled", Some(params));
        vec![
            Probe::LateCancellation,
            cancel(json!({ "requestId": "no-such-request" })),
            cancel(json!({})),
        ]
    }

    pub(super) fn malformed_messages(&self) -> Vec<Probe> {
        let altered = |key: &str, value: Option<Value>| {
            let mut message = self.connection.client().message(&self.plain()).to_value();
            message["id"] = format!("malformed-{key}-{}", value.is_some()).into();
            match (value, message.as_object_mut()) {
                (Some(value), Some(members)) => members.insert(key.to_owned(), value),
                (None, Some(members)) => members.remove(key),
                (_, None) => None,
            };
            Probe::Malformed(message.to_string())
        };
        vec![
            Probe::Batch(self.plain()),
            altered("id", Some(Value::Null)),
            altered("jsonrpc", Some("1.0".into())),
            altered("jsonrpc", None),
            altered("method", Some(7.into())),
            Probe::Malformed(r#"{"jsonrpc":"2.0","id":"truncated","method""#.to_owned()),
        ]
    }
}
