//! The protocol's names, and reading messages that may have any shape.

use mcp_parity_model::Json;
pub(crate) use mcp_parity_model::mcp::*;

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
