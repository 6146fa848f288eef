//! Passes a request on to something real: a service, an allowed host, or the API while recording.

use std::collections::HashMap;
use std::error::Error;
use std::io;
use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use http_body_util::{BodyExt, Limited};
use hyper::body::Bytes;
use hyper::http::request::Parts;
use hyper::upgrade::OnUpgrade;
use hyper::{Response, StatusCode};
use hyper_util::rt::TokioIo;
use mcp_parity_model::{Limit, Reply};
use reqwest::{Body, Client};
use url::Url;

use crate::stand_in::Shared;
use crate::{locked, request};

/// One for each scheme, near and far: making one loads the system's certificates.
#[derive(Default)]
pub(crate) struct Clients(Mutex<HashMap<(bool, bool), Client>>);

impl Clients {
    fn for_url(&self, url: &Url) -> io::Result<Client> {
        let key = (
            url.scheme() == "https",
            crate::routes::LOOPBACK.contains(&url.host_str().unwrap_or_default()),
        );
        let mut clients = locked(&self.0);
        if let Some(known) = clients.get(&key) {
            return Ok(known.clone());
        }
        let client = mcp_parity_protocol::http_client(url).map_err(io::Error::other)?;
        Ok(clients.entry(key).or_insert(client).clone())
    }
}

async fn send(
    shared: &Shared,
    parts: Parts,
    url: &Url,
    body: Bytes,
) -> io::Result<reqwest::Response> {
    let mut request = shared
        .upstream
        .clients
        .for_url(url)?
        .request(parts.method, url.clone());
    let is_upgrade = parts.headers.contains_key("upgrade");
    for (name, value) in &parts.headers {
        // A recording must be readable, and parity decompresses no reply.
        if (is_upgrade && name == "connection")
            || !(request::is_of_connection(name.as_str()) || name == "accept-encoding")
        {
            request = request.header(name, value);
        }
    }
    request.body(body).send().await.map_err(|error| {
        let causes = std::iter::successors(Some(&error as &dyn Error), |cause| (*cause).source());
        io::Error::other(causes.last().map(ToString::to_string).unwrap_or_default())
    })
}

/// The reply as it comes, which may be a stream or a WebSocket.
pub(crate) async fn stream(
    shared: &Shared,
    mut parts: Parts,
    url: &Url,
    body: Bytes,
) -> io::Result<Response<Body>> {
    let upgrade = parts.extensions.remove::<OnUpgrade>();
    let response = send(shared, parts, url, body).await?;
    let Some(upgrade) = upgrade.filter(|_| response.status() == StatusCode::SWITCHING_PROTOCOLS)
    else {
        return Ok(response.into());
    };
    let mut head = Response::new(Body::default());
    (*head.status_mut(), *head.headers_mut()) = (response.status(), response.headers().clone());
    shared.spawn(async move {
        let mut far = response.upgrade().await.map_err(io::Error::other)?;
        let mut near = TokioIo::new(upgrade.await.map_err(io::Error::other)?);
        tokio::io::copy_bidirectional(&mut near, &mut far).await
    });
    Ok(head)
}

/// The whole reply.
pub(crate) async fn fetch(
    shared: &Shared,
    parts: Parts,
    url: &Url,
    body: Bytes,
) -> io::Result<Reply> {
    let (head, body) = Response::<Body>::from(send(shared, parts, url, body).await?).into_parts();
    let limits = &shared.upstream.limits;
    let body = Limited::new(body, limits.get(Limit::UpstreamSize))
        .collect()
        .await
        .map_err(|cause| {
            io::Error::other(format!(
                "its reply broke off, or is over {}: {cause}",
                limits.bound(Limit::UpstreamSize)
            ))
        })?;
    let headers = request::headers(&head.headers).into_iter();
    let mut reply = Reply {
        status: head.status.as_u16(),
        headers: headers
            .map(|(name, value)| (name, value.as_str().unwrap_or_default().to_owned()))
            .collect(),
        ..Reply::default()
    };
    match String::from_utf8(body.to_bytes().into()) {
        Ok(text) => reply.text = Some(text).filter(|text| !text.is_empty()),
        Err(binary) => reply.base64 = Some(BASE64_STANDARD.encode(binary.as_bytes())),
    }
    Ok(reply)
}
