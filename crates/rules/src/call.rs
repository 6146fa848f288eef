//! A request with its well-formed reply, as most checks want to see it.

use mcp_parity_model::{Exchange, Json};

use crate::input::SentInput;
use crate::message::{Lenient, NULL};
use crate::text::quote;

pub(crate) struct WatchedRequest<'a> {
    pub(crate) id: &'a Json,
    pub(crate) method: &'a str,
    pub(crate) params: &'a Json,
    pub(crate) input: SentInput,
    pub(crate) result: Option<&'a Json>,
    pub(crate) error: Option<&'a Json>,
}

impl<'a> WatchedRequest<'a> {
    pub(crate) fn new(exchange: &'a Exchange, input: SentInput) -> Self {
        Self {
            id: exchange.id().unwrap_or(&NULL),
            method: exchange.method().unwrap_or_default(),
            params: exchange.params().unwrap_or(&NULL),
            input,
            result: exchange.result(),
            error: exchange.error(),
        }
    }

    pub(crate) fn code(&self) -> Option<i64> {
        self.error?.member("code").as_i64()
    }

    pub(crate) fn error_data(&self) -> &'a Json {
        self.error.unwrap_or(&NULL).member("data")
    }

    pub(crate) fn is_tool_error(&self) -> bool {
        self.result.is_some_and(|result| result.is_true("isError"))
    }

    pub(crate) fn succeeded(&self) -> bool {
        self.result.is_some() && !self.is_tool_error()
    }

    /// The result, if its `resultType` is this one.
    pub(crate) fn result_of_type(&self, kind: &str) -> Option<&'a Json> {
        self.result
            .filter(|result| result.str_at("resultType") == Some(kind))
    }

    /// The task that a 2025-11-25 server made of the call.
    pub(crate) fn created_task(&self) -> Option<&'a Json> {
        let result = self.result.filter(|result| !result.has("content"))?;
        result.get("task").filter(|_| self.method == "tools/call")
    }

    /// The result, unless it only stands in for one to come.
    pub(crate) fn complete(&self) -> Option<&'a Json> {
        let is_final = |result: &&Json| result.str_at("resultType").is_none_or(|t| t == "complete");
        let result = self.result.filter(is_final);
        result.filter(|_| self.created_task().is_none())
    }

    /// Completes "the request …".
    pub(crate) fn outcome(&self) -> String {
        match self.code() {
            Some(code) => format!("got error {code}"),
            None if self.is_tool_error() => "got a result with `isError`".to_owned(),
            None => "succeeded".to_owned(),
        }
    }
}

/// The tool that a request calls.
pub(crate) fn tool_of(request: &Json) -> Option<&str> {
    let name = request.member("params").str_at("name");
    name.filter(|_| request.str_at("method") == Some("tools/call"))
}

/// Names a message of the client's in a finding.
pub(crate) fn describe(message: Option<&Json>) -> String {
    let Some(message) = message else {
        return "text that is not JSON".to_owned();
    };
    match (tool_of(message), message.str_at("method")) {
        (Some(tool), _) => format!("`tools/call` of {}", quote(tool)),
        (_, Some(method)) => quote(method),
        _ if message.as_array().is_some() => "a batch".to_owned(),
        _ => "a message with no method".to_owned(),
    }
}

/// A notification or a request from the server.
pub(crate) struct Notice<'a> {
    /// `None` for a notification.
    pub(crate) id: Option<&'a Json>,
    pub(crate) method: &'a str,
    pub(crate) params: &'a Json,
}
