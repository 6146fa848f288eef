//! Accepts connections, and gives every response the headers that keep the page to itself.

use std::convert::Infallible;
use std::fmt::Display;
use std::rc::Rc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde::Serialize;
use tokio::net::TcpListener;
use tokio::task::spawn_local;

use crate::app::App;
use crate::{api, assets};

const MAX_BODY_BYTES: usize = 16 * 1024 * 1024;

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    connect-src 'self'; img-src data:; media-src data:; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";
/// A report is a file from disk, so it gets an origin of its own, away from the token.
const FILE_POLICY: &str = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; \
    style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

pub(crate) const JSON: &str = "application/json";
pub(crate) const HTML: &str = "text/html; charset=utf-8";

pub(crate) struct Body {
    media_type: &'static str,
    bytes: Bytes,
}

impl Body {
    pub(crate) fn new(media_type: &'static str, bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self { media_type, bytes }
    }

    pub(crate) fn json(value: impl Serialize) -> Result<Self, ApiError> {
        Ok(Self::new(JSON, serde_json::to_vec(&value)?))
    }
}

/// Why a request was not done, in words for the user.
#[derive(Debug)]
pub(crate) struct ApiError {
    status: u16,
    pub(crate) message: String,
}

impl ApiError {
    pub(crate) fn new(status: u16, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { status, message }
    }
}

impl<E: Display> From<E> for ApiError {
    fn from(cause: E) -> Self {
        Self::new(400, cause.to_string())
    }
}

pub(crate) async fn serve(listener: TcpListener, app: &Rc<App>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely, which passes.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let app = Rc::clone(app);
        let service = service_fn(move |request| respond(Rc::clone(&app), request));
        spawn_local(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn respond(
    app: Rc<App>,
    request: Request<Incoming>,
) -> Result<Response<Full<Bytes>>, Infallible> {
    let policy = match request.uri().path().starts_with("/files/") {
        true => FILE_POLICY,
        false => PAGE_POLICY,
    };
    let (status, body) = match answer(&app, request).await {
        Ok(body) => (200, body),
        Err(ApiError { status, message }) => {
            let message = app.redacted(message);
            (status, Body::new("text/plain; charset=utf-8", message))
        }
    };
    let mut response = Response::new(Full::new(body.bytes));
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
    for (name, value) in [
        ("content-type", body.media_type),
        ("content-security-policy", policy),
        ("cache-control", "no-store"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
    ] {
        let value = hyper::header::HeaderValue::from_static(value);
        response.headers_mut().insert(name, value);
    }
    Ok(response)
}

async fn answer(app: &Rc<App>, request: Request<Incoming>) -> Result<Body, ApiError> {
    let (head, body) = request.into_parts();
    app.guard.check_place(&head.headers)?;
    let path = head.uri.path();
    if let Some(action) = path.strip_prefix("/api/") {
        app.guard.check_token(&head.headers)?;
        if head.method != Method::POST {
            return Err(ApiError::new(405, "The API takes only POST."));
        }
        let body = Limited::new(body, MAX_BODY_BYTES).collect().await?;
        return api::act(app, action, &body.to_bytes()).await;
    }
    if let Some(file) = path.strip_prefix("/files/") {
        app.guard.check_link(path, head.uri.query())?;
        return api::file(app, file).await;
    }
    assets::find(path).ok_or_else(not_found)
}

pub(crate) fn not_found() -> ApiError {
    ApiError::new(404, "There is nothing at this address.")
}
