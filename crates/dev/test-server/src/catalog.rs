//! The resource, the template and the prompt, and the paging of every list.

use std::time::Duration;

use serde_json::{Value, json};

use crate::fault::Fault;
use crate::options::Options;
use crate::rpc::{Answer, INVALID_PARAMS, Refusal, Request, reserved};

const GREETING: &str = "test://greeting";
const ECHO_PREFIX: &str = "test://echo/";
const RESOURCE_NOT_FOUND: i64 = -32002;

pub(crate) fn page(options: &Options, request: &Request, key: &str, items: &[Value]) -> Answer {
    let repeats = options.spoils(Fault::RepeatCursor, request.method);
    let endless = options.spoils(Fault::EndlessPages, request.method);
    let start = match request.params.get("cursor") {
        None => 0,
        Some(cursor) => cursor
            .as_str()
            .and_then(|cursor| cursor.strip_prefix("after-")?.parse().ok())
            .filter(|start| repeats || endless || *start < items.len())
            .ok_or_else(|| Refusal::invalid_params("Invalid cursor"))?,
    };
    std::thread::sleep(Duration::from_millis(options.page_delay));
    let size = options.page_size.get();
    let page: Vec<_> = items.iter().skip(start).take(size).collect();
    let next = if repeats { size } else { start + size };
    let mut result = json!({ key: page });
    if repeats || endless || next < items.len() {
        result["nextCursor"] = format!("after-{next}").into();
    }
    Ok(result)
}

pub(crate) fn list_resources(options: &Options, request: &Request) -> Answer {
    if options.has(Fault::NullResources) {
        return Ok(json!({ "resources": null }));
    }
    let resource = json!({ "uri": GREETING, "name": "greeting", "mimeType": "text/plain" });
    let mut resources = vec![resource];
    if options.has(Fault::ListsByProcess) {
        let uri = format!("{ECHO_PREFIX}{}", std::process::id());
        resources.push(json!({ "uri": uri, "name": "process" }));
    }
    let client = request.params["_meta"][reserved("clientInfo")]["name"].as_str();
    if options.has(Fault::ListsByClient) && client.is_some_and(|name| name != "parity") {
        resources.clear();
    }
    page(options, request, "resources", &resources)
}

pub(crate) fn list_templates(options: &Options, request: &Request) -> Answer {
    let template = json!({ "uriTemplate": format!("{ECHO_PREFIX}{{text}}"), "name": "echo" });
    page(options, request, "resourceTemplates", &[template])
}

pub(crate) fn read_resource(request: &Request) -> Answer {
    let uri = request.text("uri")?;
    let greeting = (uri == GREETING).then_some("Hello from a resource");
    let Some(text) = greeting.or_else(|| uri.strip_prefix(ECHO_PREFIX)) else {
        let code = if request.is_stateless() {
            INVALID_PARAMS
        } else {
            RESOURCE_NOT_FOUND
        };
        let data = json!({ "uri": uri });
        return Err(Refusal::with_data(code, "Resource not found", data));
    };
    Ok(json!({ "contents": [{ "uri": uri, "mimeType": "text/plain", "text": text }] }))
}

pub(crate) fn list_prompts(options: &Options, request: &Request) -> Answer {
    let prompt = json!({
        "name": "greet",
        "description": "Greets someone.",
        "arguments": [{ "name": "name", "description": "Whom to greet.", "required": true }],
    });
    page(options, request, "prompts", &[prompt])
}

/// Offers the names that the context gives, and two of its own.
pub(crate) fn complete(request: &Request) -> Answer {
    let start = request.params["argument"]["value"]
        .as_str()
        .unwrap_or_default();
    let settled = request.params["context"]["arguments"].as_object();
    let settled = settled
        .into_iter()
        .flatten()
        .filter_map(|(_, value)| value.as_str());
    let names = ["Ada", "Grace"].into_iter().chain(settled);
    let values: Vec<_> = names.filter(|name| name.starts_with(start)).collect();
    Ok(json!({ "completion": { "values": values } }))
}

pub(crate) fn get_prompt(request: &Request) -> Answer {
    let prompt = request.text("name")?;
    if prompt != "greet" {
        return Err(Refusal::invalid_params(format!("Unknown prompt: {prompt}")));
    }
    let Some(name) = request.params["arguments"]["name"].as_str() else {
        return Err(Refusal::invalid_params("The argument `name` is required"));
    };
    let content = json!({ "type": "text", "text": format!("Hello, {name}!") });
    Ok(json!({ "messages": [{ "role": "user", "content": content }] }))
}
