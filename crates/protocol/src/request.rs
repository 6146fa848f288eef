use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::mcp::TASKS_EXTENSION;
use mcp_parity_model::{Frame, Json, Object, Revision};

use crate::profile::client_info;
use crate::{Profile, Tampering};

/// A request to send. The client adds the id, and what its revision needs in `_meta`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    pub method: String,
    /// Keys that it has under `_meta` win over the client's own.
    pub params: Option<Json>,
    /// Text to send as `params.arguments` without reading it.
    pub exact_arguments: Option<String>,
    pub timeout: Duration,
    /// The id of the case that sends it.
    pub case: Option<Arc<str>>,
    /// Sends a progress token.
    pub wants_progress: bool,
    /// Asks a stateless server for logs from this level up. A session has `logging/setLevel`.
    pub log_level: Option<&'static str>,
    /// A call is to run as a task; any other request is about one.
    pub uses_tasks: bool,
    /// Over HTTP, the headers to set or remove.
    pub tampering: Tampering,
}

impl Request {
    pub fn new(method: impl Into<String>, params: Option<Json>, timeout: Duration) -> Self {
        Self {
            method: method.into(),
            params,
            exact_arguments: None,
            timeout,
            case: None,
            wants_progress: false,
            log_level: None,
            uses_tasks: false,
            tampering: Tampering::default(),
        }
    }

    pub(crate) fn frame(&self, id: i64, revision: Option<Revision>, profile: &Profile) -> Frame {
        let mut params = self.params.clone();
        if self.uses_tasks
            && self.method == "tools/call"
            && !revision.is_some_and(Revision::is_stateless)
            && let Some(Json::Object(call)) = &mut params
        {
            call.entry("task".to_owned()).or_insert(empty());
        }
        let meta = self.meta(id, revision, profile);
        if !meta.is_empty() || self.exact_arguments.is_some() {
            add_meta(params.get_or_insert(Json::Object(Object::new())), meta);
        }
        let has_params = params
            .as_ref()
            .and_then(Json::as_object)
            .is_some_and(|p| !p.is_empty());
        let members = [
            ("id", Some(id.into())),
            ("method", Some(self.method.as_str().into())),
        ];
        let frame = message(members.into_iter().chain([("params", params)]));
        let Some(arguments) = &self.exact_arguments else {
            return frame;
        };
        // `params` is the last member, so the text ends with its brace and the message's.
        let head = &frame.bytes[..frame.bytes.len() - 2];
        let comma = if has_params { "," } else { "" };
        let arguments = arguments.trim().replace(['\n', '\r'], " ");
        Frame::parse(
            [
                head,
                format!(r#"{comma}"arguments":{arguments}}}}}"#).as_bytes(),
            ]
            .concat(),
        )
    }

    fn meta(&self, id: i64, revision: Option<Revision>, profile: &Profile) -> Object {
        let mut meta = Object::new();
        if let Some(revision) = revision.filter(|revision| revision.is_stateless()) {
            let mut add =
                |name, value| meta.insert(format!("io.modelcontextprotocol/{name}"), value);
            add("protocolVersion", revision.as_str().into());
            add("clientCapabilities", self.capabilities(profile));
            add("clientInfo", client_info());
            if let Some(level) = self.log_level {
                add("logLevel", level.into());
            }
        }
        if self.wants_progress {
            meta.insert("progressToken".to_owned(), id.into());
        }
        meta
    }

    /// A stateless server may make a task of any call that allows it, so only these requests do.
    fn capabilities(&self, profile: &Profile) -> Json {
        let mut declared = profile.capabilities();
        if self.uses_tasks
            && let Some(all) = declared.as_object_mut()
            && let Json::Object(extensions) = all.entry("extensions".to_owned()).or_insert(empty())
        {
            extensions
                .entry(TASKS_EXTENSION.to_owned())
                .or_insert(empty());
        }
        declared
    }
}

fn empty() -> Json {
    Json::Object(Object::new())
}

/// Params or a `_meta` that are no object were made so on purpose, and stay as they are.
fn add_meta(params: &mut Json, meta: Object) {
    let Some(params) = params.as_object_mut().filter(|_| !meta.is_empty()) else {
        return;
    };
    let given = params
        .entry("_meta".to_owned())
        .or_insert(Json::Object(Object::new()));
    if let Some(given) = given.as_object_mut() {
        for (key, value) in meta {
            given.entry(key).or_insert(value);
        }
    }
}

/// A JSON-RPC message with those of the members that have a value.
pub(crate) fn message(members: impl IntoIterator<Item = (&'static str, Option<Json>)>) -> Frame {
    let present = members
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)));
    let json = Json::object([("jsonrpc", "2.0".into())].into_iter().chain(present));
    Frame::new(json.to_bytes(), Some(json))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(request: &Request, revision: Revision) -> String {
        String::from_utf8(request.frame(7, Some(revision), &Profile::default()).bytes).unwrap()
    }

    #[test]
    fn exact_arguments_go_out_as_written() {
        let params = Json::object([("name", "add".into())]);
        let mut request = Request::new("tools/call", Some(params), Duration::ZERO);
        request.exact_arguments = Some("{\"a\": 1e2,\n\"a\": \"\\ud800\"}\n".into());
        assert_eq!(
            text(&request, Revision::V2025_11_25),
            r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"add","arguments":{"a": 1e2, "a": "\ud800"}}}"#
        );
    }

    #[test]
    fn a_stateless_request_carries_meta_and_the_users_keys_win() {
        let params = r#"{"_meta":{"io.modelcontextprotocol/protocolVersion":"1900-01-01"}}"#;
        let request = Request::new("tools/list", Json::parse(params).ok(), Duration::ZERO);
        let sent = text(&request, Revision::V2026_07_28);
        assert!(sent.contains(r#"protocolVersion":"1900-01-01""#), "{sent}");
        assert!(
            sent.contains(r#""io.modelcontextprotocol/clientCapabilities":{}"#),
            "{sent}"
        );
    }
}
