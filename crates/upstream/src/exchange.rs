//! One request: it is read and noted, and gets its reply.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::http::request::Parts;
use hyper::{Request, Response};
use mcp_parity_model::{ApiRequest, Json, Limit, Reply};
use mcp_parity_secrets::is_secret_key;
use reqwest::Body;
use url::Url;

use crate::routes::Destination;
use crate::stand_in::{Shared, Ticket};
use crate::{forward, made_up, request, sources};

/// How long a write waits for its reply, so that writes which were sent together are seen to overlap.
const WRITE_DELAY: Duration = Duration::from_millis(3);
const MAX_CREDENTIALS: usize = 64;
/// While recording, a launcher may still be installing the server.
const INSTALLERS: [&str; 5] = ["npm/", "pnpm/", "uv/", "pip/", "cargo"];

/// An error closes the connection. `opening` is held until the request is on record.
pub(crate) async fn answer(
    shared: &Arc<Shared>,
    request: Request<Incoming>,
    scheme: &str,
    opening: Option<Arc<()>>,
) -> io::Result<Response<Body>> {
    let upstream = &shared.upstream;
    let (parts, body) = request.into_parts();
    let mut url = url_of(&parts, scheme)?;
    let destination = shared.routes.resolve(&mut url);
    let most = upstream.limits.get(Limit::UpstreamSize);
    let bytes = match Limited::new(body, most).collect().await {
        Ok(body) => body.to_bytes(),
        Err(cause) => {
            if cause.is::<LengthLimitError>() {
                shared.log().beyond = Some(upstream.limits.bound(Limit::UpstreamSize));
            }
            return Err(io::Error::other(cause));
        }
    };
    let agent = parts
        .headers
        .get("user-agent")
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    let is_installing =
        upstream.recorder.is_some() && INSTALLERS.iter().any(|name| agent.starts_with(name));
    if destination == Destination::Direct || is_installing {
        return forward::stream(shared, parts, &url, bytes).await;
    }

    let mut members = request::address(parts.method.as_str(), &url);
    members.retain(|key, _| key != "host" || destination != Destination::StandIn);
    members.insert(
        "headers".to_owned(),
        Json::Object(request::headers(&parts.headers)),
    );
    members.extend(request::body(&parts.headers, bytes.clone(), most).await);
    let sent = Json::Object(members);
    learn_credentials(shared, &sent);
    let ticket = shared
        .note(&sent)
        .ok_or_else(|| io::Error::other("it is beyond a limit"))?;
    drop(opening);

    if destination == Destination::Service {
        let response = forward::stream(shared, parts, &url, bytes).await;
        let status = response.as_ref().ok().map(|one| one.status().as_u16());
        let reply = Reply {
            status: status.unwrap_or_default(),
            drop: status.is_none(),
            ..Reply::default()
        };
        ticket.note_reply(&reply, "service");
        return response;
    }
    let (reply, source) = match sources::find(shared, ApiRequest(&sent)) {
        Some(found) => found,
        None => unanswered(shared, &ticket, &sent, (parts, &url, bytes)).await,
    };
    if !ApiRequest(&sent).is_read() {
        tokio::time::sleep(WRITE_DELAY).await;
        shared.until_all_have_arrived().await;
    }
    ticket.note_reply(&reply, source);
    response(&reply)
}

/// For a request that the user's settings have no reply for.
async fn unanswered(
    shared: &Shared,
    ticket: &Ticket<'_>,
    sent: &Json,
    (parts, url, bytes): (Parts, &Url, Bytes),
) -> (Reply, &'static str) {
    let (upstream, request) = (&shared.upstream, ApiRequest(sent));
    let problem = match &upstream.recorder {
        Some(_) if request.host().is_none() => {
            "`{{ upstream }}` stands for no real host: while recording, give the server the API's own address".to_owned()
        }
        Some(recorder) => {
            let case = shared.log().case.clone();
            match forward::fetch(shared, parts, url, bytes).await {
                Ok(reply) => {
                    recorder.add(shared.routes.port, case, url.scheme(), sent, &reply);
                    return (reply, "api");
                }
                Err(cause) => format!("`{request}` could not be passed on to the API: {cause}"),
            }
        }
        None if upstream.makes_up || !ticket.is_in_step() => {
            if !ticket.is_in_step() {
                shared.log().made_up_at_start.get_or_insert_with(|| sent.clone());
            }
            return (made_up::reply(request), made_up::SOURCE);
        }
        None => sources::tell_missing(shared, request),
    };
    shared.log().problem.get_or_insert(problem);
    // Of the errors, clients are least likely to retry this one.
    (
        Reply::of_json(
            501,
            Json::object([("message", "parity has no reply for this request".into())]),
        ),
        "nowhere",
    )
}

fn url_of(parts: &Parts, scheme: &str) -> io::Result<Url> {
    let host = parts
        .headers
        .get("host")
        .and_then(|value| value.to_str().ok());
    let url = match parts.uri.scheme() {
        Some(_) => parts.uri.to_string(),
        None => format!("{scheme}://{}{}", host.unwrap_or_default(), parts.uri),
    };
    Url::parse(&url).map_err(io::Error::other)
}

/// A token may come from a file or from the API, where nothing else would find it.
fn learn_credentials(shared: &Shared, sent: &Json) {
    let parts = ["headers", "query", "form"].map(|key| sent.get(key).and_then(Json::as_object));
    let mut log = shared.log();
    for (name, value) in parts.into_iter().flatten().flatten() {
        let value = value.as_str().unwrap_or_default();
        let is_argument = log
            .arguments
            .iter()
            .any(|argument| value.ends_with(argument));
        if is_secret_key(name)
            && !is_argument
            && log.credentials.len() < MAX_CREDENTIALS
            && log.credentials.insert(value.to_owned())
        {
            shared.upstream.secrets.add_header(name, value, true);
        }
    }
}

fn response(reply: &Reply) -> io::Result<Response<Body>> {
    if reply.drop {
        return Err(io::ErrorKind::ConnectionAborted.into());
    }
    let (kind, body) = match (&reply.json, &reply.text, &reply.base64) {
        (Some(json), ..) => (Some("application/json"), json.to_bytes()),
        (_, Some(text), _) => (Some("text/plain; charset=utf-8"), text.clone().into_bytes()),
        (.., Some(data)) => (
            Some("application/octet-stream"),
            BASE64_STANDARD.decode(data).map_err(io::Error::other)?,
        ),
        _ => (None, Vec::new()),
    };
    let mut response = Response::builder().status(reply.status);
    if let Some(kind) = kind.filter(|_| !reply.headers.contains_key("content-type")) {
        response = response.header("content-type", kind);
    }
    for (name, value) in reply
        .headers
        .iter()
        .filter(|(name, _)| !request::is_of_connection(name))
    {
        response = response.header(name, value);
    }
    response.body(body.into()).map_err(io::Error::other)
}
