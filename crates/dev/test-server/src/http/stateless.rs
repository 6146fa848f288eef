//! The stateless revision over HTTP: its headers, its statuses, and cancelling by hanging up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::outlet::Post;
use super::wire::{Request, Response};
use crate::fault::Fault;
use crate::options::Options;
use crate::rpc::{INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, reserved};
use crate::session::Session;

const HEADER_MISMATCH: i64 = -32020;

pub(super) fn serve(session: &Session, request: &Request, message: &Value, response: &Response) {
    let options = session.options;
    let meta = &message["params"]["_meta"];
    let has_version = meta.get(reserved("protocolVersion")).is_some();
    let wrong = wrong_header(options, request, message);
    if let Some(name) = wrong.filter(|_| has_version && !options.has(Fault::IgnoreHeaders)) {
        let error = json!({ "code": HEADER_MISMATCH, "message": format!("Wrong header: {name}") });
        return response.json(
            400,
            &json!({ "jsonrpc": "2.0", "id": message["id"], "error": error }),
        );
    }
    let lacks_meta = !has_version || meta.get(reserved("clientCapabilities")).is_none();
    let status_of = |code| match code {
        METHOD_NOT_FOUND => Some(404),
        INVALID_PARAMS if lacks_meta => Some(400),
        INVALID_REQUEST | -32022..=HEADER_MISMATCH => Some(400),
        _ => None,
    };
    let post = Post::new(response, false, &status_of);
    let is_over = AtomicBool::new(false);
    session.admit(message);
    thread::scope(|scope| {
        scope.spawn(|| {
            response.wait_for_end();
            if !is_over.load(Ordering::SeqCst) {
                let id = &message["id"];
                session.inbox.update(|mail| mail.running.remove(id));
            }
        });
        session.handle(message, &post);
        is_over.store(true, Ordering::SeqCst);
        post.finish(message);
        response.end();
    });
}

/// The first header that does not repeat its part of the body.
fn wrong_header(options: &Options, request: &Request, message: &Value) -> Option<&'static str> {
    let params = &message["params"];
    let name = match message["method"].as_str() {
        Some("tools/call" | "prompts/get") => &params["name"],
        Some("resources/read") => &params["uri"],
        _ => &Value::Null,
    };
    let mirrored = options.http.mirror.as_ref();
    let mirrored = mirrored.filter(|_| message["method"] == "tools/call");
    let due = [
        (
            "mcp-protocol-version",
            &params["_meta"][reserved("protocolVersion")],
        ),
        ("mcp-method", &message["method"]),
        ("mcp-name", name),
        (
            "mcp-param-arg",
            mirrored.map_or(&Value::Null, |key| &params["arguments"][key]),
        ),
    ];
    let is_wrong = |(name, value): &(&str, &Value)| {
        let header = request.header(name).and_then(decoded);
        match value {
            Value::String(text) => header.as_ref() != Some(text),
            Value::Number(number) => header.and_then(|text| text.parse().ok()) != number.as_f64(),
            _ => false,
        }
    };
    due.into_iter().find(is_wrong).map(|(name, _)| name)
}

fn decoded(header: &str) -> Option<String> {
    let wrapped = header.strip_prefix("=?base64?");
    match wrapped.and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?).ok(),
        None => header.is_ascii().then(|| header.to_owned()),
    }
}
