//! Turns an HTTP request into an item of `$.requests`, in which equivalent spellings are equal.

use std::convert::Infallible;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::HeaderMap;
use hyper::body::Bytes;
use mcp_parity_model::{Json, Object};
use percent_encoding::percent_decode_str;
use url::{Url, form_urlencoded};

/// Headers that are about one connection, and say nothing of the message.
const OF_CONNECTION: [&str; 7] = [
    "host",
    "connection",
    "keep-alive",
    "content-length",
    "transfer-encoding",
    "proxy-connection",
    "proxy-authorization",
];

pub(crate) fn is_of_connection(header: &str) -> bool {
    OF_CONNECTION.contains(&header)
}

/// Its `method`, `host`, `path` and `query`. The host has a port unless it is HTTPS on 443.
pub(crate) fn address(method: &str, url: &Url) -> Object {
    let host = url.host_str().unwrap_or_default();
    let host = match url.port_or_known_default() {
        Some(port) if port != 443 => format!("{host}:{port}"),
        _ => host.to_owned(),
    };
    let query = parameters(
        url.query_pairs()
            .map(|(name, value)| (name.into_owned(), value.as_ref().into())),
    );
    let parts = [
        ("method", method.into()),
        ("host", host.into()),
        ("path", path(url).into()),
        ("query", query),
    ];
    parts
        .into_iter()
        .map(|(key, part)| (key.to_owned(), part))
        .collect()
}

/// Decoded, but for a slash or a percent sign, which would mean something else.
fn path(url: &Url) -> String {
    let segments =
        url.path()
            .split('/')
            .map(|segment| match percent_decode_str(segment).decode_utf8() {
                Ok(text) => text.replace('%', "%25").replace('/', "%2F"),
                Err(_) => segment.to_owned(),
            });
    Vec::from_iter(segments).join("/")
}

/// By name. One that comes several times has a list.
pub(crate) fn parameters(pairs: impl Iterator<Item = (String, Json)>) -> Json {
    let mut all = Object::new();
    for (name, value) in pairs {
        match all.get_mut(&name) {
            None => drop(all.insert(name, value)),
            Some(Json::Array(items)) => items.push(value),
            Some(first) => *first = Json::Array(vec![std::mem::take(first), value]),
        }
    }
    all.sort_keys();
    Json::Object(all)
}

pub(crate) fn headers(headers: &HeaderMap) -> Object {
    let names = headers
        .keys()
        .filter(|name| !is_of_connection(name.as_str()));
    let mut all = Object::from_iter(names.map(|name| {
        let values = headers
            .get_all(name)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()));
        (name.to_string(), Vec::from_iter(values).join(", ").into())
    }));
    all.sort_keys();
    all
}

/// The body under its key. `most` bounds what a compressed one becomes.
pub(crate) async fn body(
    headers: &HeaderMap,
    mut bytes: Bytes,
    most: usize,
) -> Option<(String, Json)> {
    let header = |name| {
        headers
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    };
    if header("content-encoding") == "gzip" {
        let mut plain = Vec::new();
        let read = flate2::read::GzDecoder::new(&*bytes)
            .take(most as u64)
            .read_to_end(&mut plain);
        if read.is_ok_and(|length| length < most) {
            bytes = plain.into();
        }
    }
    if let Ok(boundary) = multer::parse_boundary(header("content-type"))
        && let Ok(form) = multipart(bytes.clone(), boundary).await
    {
        return Some(("form".to_owned(), form));
    }
    plain_body(header("content-type"), &bytes)
}

pub(crate) fn plain_body(content_type: &str, bytes: &[u8]) -> Option<(String, Json)> {
    let json = str::from_utf8(bytes)
        .ok()
        .and_then(|text| Json::parse(text).ok());
    let is_tree = matches!(json, Some(Json::Object(_) | Json::Array(_)));
    let (key, body) = match json {
        _ if bytes.is_empty() => return None,
        // Python's urllib calls every body a form, unless it is told otherwise.
        Some(json) if is_tree || content_type.contains("json") => ("json", json),
        _ if content_type.starts_with("application/x-www-form-urlencoded") => {
            let pairs = form_urlencoded::parse(bytes)
                .map(|(name, value)| (name.into_owned(), value.as_ref().into()));
            ("form", parameters(pairs))
        }
        _ => content(bytes),
    };
    Some((key.to_owned(), body))
}

fn content(bytes: &[u8]) -> (&'static str, Json) {
    match str::from_utf8(bytes) {
        Ok(text) => ("text", text.into()),
        Err(_) => ("base64", BASE64_STANDARD.encode(bytes).into()),
    }
}

async fn multipart(bytes: Bytes, boundary: String) -> multer::Result<Json> {
    let whole = futures_util::stream::iter([Ok::<_, Infallible>(bytes)]);
    let (mut parts, mut pairs) = (multer::Multipart::new(whole, boundary), Vec::new());
    while let Some(field) = parts.next_field().await? {
        let name = field.name().unwrap_or_default().to_owned();
        let filename = field.file_name().map(|name| ("filename", Json::from(name)));
        let kind = field
            .content_type()
            .map(|kind| kind.essence_str())
            .filter(|kind| *kind != "application/octet-stream");
        let kind = kind.map(|kind| ("type", Json::from(kind)));
        let content = content(&field.bytes().await?);
        pairs.push(match filename {
            Some(filename) => (
                name,
                Json::object([filename].into_iter().chain(kind).chain([content])),
            ),
            None => (name, content.1),
        });
    }
    Ok(parameters(pairs.into_iter()))
}
