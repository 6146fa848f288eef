//! Who is let in, and the documents that say how to get in.

use serde_json::json;

use super::wire::{Request, Response};
use crate::fault::Fault;

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";

fn own_origin(request: &Request) -> String {
    format!("http://{}", request.header("host").unwrap_or_default())
}

/// Hands the response back, unless it has turned the request away with it.
pub(super) fn admit<'a>(request: &Request, response: Response<'a>) -> Option<Response<'a>> {
    let (options, origin) = (response.options, own_origin(request));
    let is_foreign = request.header("origin").is_some_and(|from| from != origin);
    if is_foreign && !options.has(Fault::AnyOrigin) {
        response.text(403, "Foreign origin");
        return None;
    }
    let bearer = request.header("authorization");
    let bearer = bearer.and_then(|value| value.strip_prefix("Bearer "));
    let given = bearer.or(request.header("x-api-key"));
    let wanted = options.http.token.as_deref();
    let is_trusted = (given.is_some() && options.has(Fault::AnyToken))
        || (request.header("mcp-session-id").is_some() && options.has(Fault::TrustSessions));
    if wanted.is_none() || given == wanted || is_trusted {
        return Some(response);
    }
    let challenge =
        format!(r#"Bearer resource_metadata="{origin}{RESOURCE_METADATA}", scope="all""#);
    let status = if options.has(Fault::Forbid) { 403 } else { 401 };
    // Real servers repeat what they were sent, too.
    let body = format!("Not a valid token: {}", given.unwrap_or("none"));
    response
        .with("WWW-Authenticate", &challenge)
        .text(status, &body);
    None
}

/// Answers a request for any path but the endpoint.
pub(super) fn metadata(request: &Request, response: &Response) {
    let (options, origin) = (response.options, own_origin(request));
    let publishes = options.http.token.is_some() && !options.has(Fault::NoMetadata);
    let document = match request.path.as_str() {
        RESOURCE_METADATA if publishes => {
            let issuer = options.http.issuer.as_ref().unwrap_or(&origin);
            json!({ "resource": origin, "authorization_servers": [issuer] })
        }
        "/.well-known/oauth-authorization-server" if publishes => json!({
            "issuer": origin,
            "authorization_endpoint": format!("{origin}/authorize"),
            "token_endpoint": format!("{origin}/token"),
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
        }),
        _ => return response.text(404, "Not found"),
    };
    response.json(200, &document);
}
