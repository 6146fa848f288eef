//! The vocabulary that the session shares with a transport.

use serde_json::{Value, json};

/// Oldest first. They compare as text.
pub(crate) const REVISIONS: [&str; 5] = [
    "2024-11-05",
    WITH_BATCHES,
    WITH_STRUCTURED_CONTENT,
    WITH_TASKS,
    STATELESS,
];
pub(crate) const WITH_BATCHES: &str = "2025-03-26";
pub(crate) const WITH_STRUCTURED_CONTENT: &str = "2025-06-18";
pub(crate) const WITH_TASKS: &str = "2025-11-25";
pub(crate) const STATELESS: &str = "2026-07-28";

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const INVALID_REQUEST: i64 = -32600;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
pub(crate) const INTERNAL_ERROR: i64 = -32603;

/// The way back to the client. A transport implements it.
pub(crate) trait Outlet: Sync {
    /// Sends a request or a notification.
    fn send(&self, message: &Value);
    /// Sends the reply to a request with that method.
    fn reply(&self, method: &str, message: &Value);
    /// Makes the next reply leave in pieces of this many bytes, where the transport can.
    fn split_next_reply(&self, _size: usize) {}
}

/// Why a request gets no result.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// The `error` of the reply.
    Error(Value),
    Silence,
}

impl Refusal {
    pub(crate) fn new(code: i64, message: impl Into<String>) -> Self {
        Self::Error(json!({ "code": code, "message": message.into() }))
    }

    pub(crate) fn with_data(code: i64, message: &str, data: Value) -> Self {
        Self::Error(json!({ "code": code, "message": message, "data": data }))
    }

    pub(crate) fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(INVALID_PARAMS, message)
    }
}

pub(crate) type Answer = Result<Value, Refusal>;

/// A request, with the terms that it is served under.
pub(crate) struct Request<'a> {
    pub(crate) id: &'a Value,
    pub(crate) method: &'a str,
    pub(crate) params: &'a Value,
    pub(crate) revision: &'a str,
    pub(crate) client_capabilities: &'a Value,
}

impl Request<'_> {
    pub(crate) fn is_stateless(&self) -> bool {
        self.revision == STATELESS
    }

    pub(crate) fn text(&self, param: &str) -> Result<&str, Refusal> {
        let text = self.params[param].as_str();
        text.ok_or_else(|| Refusal::invalid_params(format!("`{param}` must be a string")))
    }
}

/// A key of `_meta` that the protocol reserves.
pub(crate) fn reserved(name: &str) -> String {
    format!("io.modelcontextprotocol/{name}")
}

pub(crate) fn envelope(id: &Value, answer: Answer) -> Option<Value> {
    match answer {
        Ok(result) => Some(json!({ "jsonrpc": "2.0", "id": id, "result": result })),
        Err(Refusal::Error(error)) => Some(json!({ "jsonrpc": "2.0", "id": id, "error": error })),
        Err(Refusal::Silence) => None,
    }
}

pub(crate) fn notification(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": method, "params": params })
}
