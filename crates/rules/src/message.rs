//! The protocol's names, and reading messages that may have any shape.

use mcp_parity_model::Json;

pub(crate) const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
pub(crate) const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
pub(crate) const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
pub(crate) const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
pub(crate) const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
pub(crate) const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const INVALID_REQUEST: i64 = -32600;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
pub(crate) const INTERNAL_ERROR: i64 = -32603;
pub(crate) const RESOURCE_NOT_FOUND: i64 = -32002;
pub(crate) const HEADER_MISMATCH: i64 = -32020;
pub(crate) const MISSING_CAPABILITY: i64 = -32021;
pub(crate) const UNSUPPORTED_VERSION: i64 = -32022;
pub(crate) const ELICITATION_REQUIRED: i64 = -32042;

/// Least severe first.
pub(crate) const LOG_LEVELS: &[&str] = &[
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
];

pub(crate) static NULL: Json = Json::Null;

pub(crate) trait Lenient {
    /// The member `key`, or null.
    fn member(&self, key: &str) -> &Json;

    /// Whether the member `key` is there and not null.
    fn has(&self, key: &str) -> bool {
        !self.member(key).is_null()
    }

    fn is_true(&self, key: &str) -> bool {
        self.member(key).as_bool() == Some(true)
    }

    /// The entry `key` of the member `_meta`, or null.
    fn meta(&self, key: &str) -> &Json {
        self.member("_meta").member(key)
    }

    /// The members of the member `key`; none if it is not an object.
    fn entries(&self, key: &str) -> impl Iterator<Item = (&String, &Json)> {
        self.member(key).as_object().into_iter().flatten()
    }
}

impl Lenient for Json {
    fn member(&self, key: &str) -> &Json {
        self.get(key).unwrap_or(&NULL)
    }
}

pub(crate) fn is_integer(value: &Json) -> bool {
    value.as_number().is_some_and(|number| number.is_integer())
}

pub(crate) fn is_id(value: &Json) -> bool {
    value.as_str().is_some() || is_integer(value)
}

/// Whether the value means to be a JSON-RPC message, unlike a log line in JSON.
pub(crate) fn is_message(value: &Json) -> bool {
    let has = |key| value.get(key).is_some();
    has("jsonrpc") || (has("id") && ["method", "result", "error"].into_iter().any(has))
}

/// The items of an array, such as a batch; else the value alone.
pub(crate) fn one_or_many(value: &Json) -> &[Json] {
    value.as_array().unwrap_or(std::slice::from_ref(value))
}
