//! The stateless revision: headers that do not repeat the body, and those of older revisions.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mcp_parity_model::mcp::PROTOCOL_VERSION;
use mcp_parity_model::{Circumstance, Json, Revision};
use mcp_parity_protocol::{List, OpenError, Request, Tampering, mirrored_arguments};
use mcp_parity_schema::example_arguments;

use super::{Prober, VERSION};
use crate::probe::UNKNOWN_VERSION;

const METHOD: &str = "mcp-method";
const NAME: &str = "mcp-name";

fn set(name: &str, value: impl Into<String>) -> Tampering {
    Tampering::default().set(name, value)
}

fn remove(name: &str) -> Tampering {
    Tampering::default().remove(name)
}

fn in_base64(text: &str) -> String {
    format!("=?base64?{}?=", STANDARD.encode(text))
}

pub(super) async fn probe(prober: &Prober<'_>, callable: &[Json]) -> Option<()> {
    let mut request = prober.plain_request();
    let capitals = request.method.to_ascii_uppercase();
    for tampering in [
        remove(METHOD),
        set(METHOD, "prompts/list"),
        set(METHOD, capitals),
    ] {
        prober.tampered(tampering).await?;
    }
    let meta = [(PROTOCOL_VERSION, UNKNOWN_VERSION.into())];
    request.params = Some(Json::object([("_meta", Json::object(meta))]));
    let own_version = set(VERSION, prober.connection.revision().as_str());
    prober.send(&request, own_version).await?;
    prober.tampered(set(VERSION, UNKNOWN_VERSION)).await?;

    if refuses_handshake(prober).await {
        older_requests(prober).await?;
    }
    for (request, name) in named_requests(prober, callable).await {
        let mut tamperings = vec![remove(NAME), set(NAME, "parity-another-name")];
        tamperings.push(set(NAME, in_base64(&name)));
        if name.bytes().all(|byte| byte.is_ascii_graphic()) {
            tamperings.push(set(NAME, format!("  {name} ")));
        }
        send_each(prober, &request, tamperings).await;
    }
    for (request, tamperings) in callable
        .iter()
        .filter_map(|tool| mirrored(prober, tool))
        .take(2)
    {
        send_each(prober, &request, tamperings).await;
    }
    Some(())
}

/// A healthy tool or resource may be slow, and is then not asked again.
async fn send_each(prober: &Prober<'_>, request: &Request, tamperings: Vec<Tampering>) {
    for tampering in tamperings {
        if prober.send(request, tampering).await.is_none() {
            return;
        }
    }
}

async fn refuses_handshake(prober: &Prober<'_>) -> bool {
    match prober.open_aside(Revision::NEWEST_WITH_HANDSHAKE).await {
        Some(Err(OpenError::Refused(_))) => true,
        Some(Err(OpenError::Http(refusal))) => refusal.status == 400,
        _ => false,
    }
}

async fn older_requests(prober: &Prober<'_>) -> Option<()> {
    prober.notice(Circumstance::RefusesHandshake);
    let stale = |name| set(name, "parity-from-an-older-client");
    for tampering in [
        remove(VERSION),
        stale("mcp-session-id"),
        stale("last-event-id"),
    ] {
        prober.tampered(tampering).await?;
    }
    for method in ["GET", "DELETE"] {
        super::bare(prober.client(), method).await?;
    }
    Some(())
}

/// A harmless request of each method that has `Mcp-Name`, with that name.
async fn named_requests(prober: &Prober<'_>, callable: &[Json]) -> Vec<(Request, String)> {
    let mut named = Vec::new();
    let is_required = |argument: &Json| argument.get("required") == Some(&Json::Bool(true));
    for (list, method, key) in [
        (List::Prompts, "prompts/get", "name"),
        (List::Resources, "resources/read", "uri"),
    ] {
        if !prober.connection.declares(list.capability()) || !prober.is_usable() {
            continue;
        }
        let items = prober.connection.list(list).await.items;
        let mut simple = items
            .iter()
            .filter(|item| !item.items_at("arguments").iter().any(is_required));
        if let Some(name) = simple.find_map(|item| item.str_at(key)) {
            let params = Json::object([(key, name.into())]);
            named.push((
                prober.connection.new_request(method, Some(params)),
                name.to_owned(),
            ));
        }
    }
    named.extend(callable.iter().find_map(|tool| {
        let name = tool.str_at("name")?;
        let arguments = example_arguments(tool.get("inputSchema")?);
        Some((call(prober, name, arguments), name.to_owned()))
    }));
    named
}

fn call(prober: &Prober<'_>, name: &str, arguments: Json) -> Request {
    let params = Json::object([("name", name.into()), ("arguments", arguments)]);
    prober.connection.new_request("tools/call", Some(params))
}

/// A call of a tool that wants an argument in a header, and the ways to alter that header.
fn mirrored(prober: &Prober<'_>, tool: &Json) -> Option<(Request, Vec<Tampering>)> {
    let arguments = example_arguments(tool.get("inputSchema")?);
    let (header, value) = mirrored_arguments(tool)?
        .into_iter()
        .find_map(|(name, path)| {
            let value = path
                .iter()
                .try_fold(&arguments, |value, key| value.get(key))?;
            (!value.is_null()).then(|| (format!("mcp-param-{name}"), value))
        })?;
    let mut tamperings = vec![
        remove(&header),
        set(&header, "parity-another-value"),
        set(&header, "=?base64?not*base64?="),
    ];
    tamperings.extend(value.as_str().map(|text| set(&header, in_base64(text))));
    tamperings.extend(
        value
            .as_i64()
            .map(|number| set(&header, format!("{number}.0"))),
    );
    Some((call(prober, tool.str_at("name")?, arguments), tamperings))
}
