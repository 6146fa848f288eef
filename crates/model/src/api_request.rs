//! A request that a server sent to its API: an item of `$.requests`.

use std::fmt;

use crate::{Json, Object, wildcard};

/// Headers that an HTTP library or a tracer adds by itself.
const INCIDENTAL_HEADERS: &str = "user-agent accept-encoding content-encoding sec-fetch-* te expect date \
    traceparent tracestate baggage sentry-trace x-amzn-trace-id amz-sdk-* x-amz-user-agent x-stainless-* \
    *request-id *correlation-id";
/// What libraries send where the code names nothing.
const USUAL_VALUES: [(&str, &str); 4] = [
    ("accept", "*/*"),
    ("accept", "application/json"),
    ("accept", "application/json, text/plain, */*"),
    ("accept-language", "*"),
];
/// Headers and parameters that are new in each request. Only their presence counts.
const ONE_TIME: &str = "*signature *nonce *idempotency-key *request_id *requestid x-*timestamp x-amz-date x-amz-content-sha256";
const ANY: &str = "<any>";
const BODIES: [&str; 4] = ["json", "form", "text", "base64"];

#[derive(Debug, Clone, Copy)]
pub struct ApiRequest<'a>(pub &'a Json);

impl<'a> ApiRequest<'a> {
    pub fn method(self) -> &'a str {
        self.0.str_at("method").unwrap_or_default()
    }

    /// Absent for a request to `{{ upstream }}`.
    pub fn host(self) -> Option<&'a str> {
        self.0.str_at("host")
    }

    pub fn path(self) -> &'a str {
        self.0.str_at("path").unwrap_or_default()
    }

    pub fn body(self) -> Option<&'a Json> {
        BODIES.iter().find_map(|key| self.0.get(key))
    }

    /// `GET /issues`.
    pub fn route(self) -> String {
        format!("{} {}", self.method(), self.path())
    }

    pub fn is_read(self) -> bool {
        matches!(self.method(), "GET" | "HEAD" | "OPTIONS")
    }

    /// Whether it is a write that came while an earlier one had no reply yet.
    pub fn overlaps(self) -> bool {
        self.0.get("overlaps").is_some()
    }

    pub fn reply(self) -> Option<&'a Json> {
        self.0.get("reply")
    }

    fn of_reply(self, key: &str) -> Option<&'a Json> {
        self.reply()?.get(key)
    }

    /// Where its reply came from, such as `recording`.
    pub fn source(self) -> &'a str {
        self.of_reply("from")
            .and_then(Json::as_str)
            .unwrap_or_default()
    }

    pub fn got_made_up_reply(self) -> bool {
        self.of_reply("madeUp").is_some()
    }

    pub fn has_failed(self) -> bool {
        self.of_reply("drop").is_some()
            || self.of_reply("status").and_then(Json::as_i64) >= Some(400)
    }

    /// Without its reply, and without what is cosmetic in every request.
    pub fn essence(self) -> Json {
        let mut members = self.0.as_object().cloned().unwrap_or_default();
        members.retain(|key, _| !["reply", "overlaps"].contains(&key.as_str()));
        let has_body = self.body().is_some();
        for (key, part) in &mut members {
            match (key.as_str(), part) {
                ("headers", Json::Object(headers)) => settle_headers(headers, has_body),
                ("query" | "form", Json::Object(parameters)) => settle_parameters(parameters),
                _ => {}
            }
        }
        for key in ["query", "headers"] {
            members
                .entry(key.to_owned())
                .or_insert(Json::Object(Object::new()));
        }
        Json::Object(members)
    }
}

/// `POST api.example/issues?draft=true {"title":"a"} → 201`.
impl fmt::Display for ApiRequest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {}{}",
            self.method(),
            self.host().unwrap_or_default(),
            self.path()
        )?;
        let query = self
            .0
            .get("query")
            .and_then(Json::as_object)
            .into_iter()
            .flatten();
        let pairs = query.flat_map(|(name, values)| {
            values.strings().into_iter().map(move |value| (name, value))
        });
        for (index, (name, value)) in pairs.enumerate() {
            write!(f, "{}{name}={value}", if index == 0 { '?' } else { '&' })?;
        }
        if let Some(body) = self.body() {
            write!(f, " {body}")?;
        }
        match self.of_reply("status") {
            _ if self.of_reply("drop").is_some() => f.write_str(" → connection dropped"),
            Some(status) if self.got_made_up_reply() => write!(f, " → {status}, made up"),
            Some(status) => write!(f, " → {status}"),
            None => Ok(()),
        }
    }
}

fn is_among(patterns: &str, name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    patterns
        .split_whitespace()
        .any(|pattern| wildcard(pattern, &name))
}

fn settle_headers(headers: &mut Object, has_body: bool) {
    headers.retain(|name, value| {
        let text = value.as_str().unwrap_or_default();
        if is_among(INCIDENTAL_HEADERS, name)
            || USUAL_VALUES.contains(&(name, text))
            || (name == "content-type" && !has_body)
        {
            return false;
        }
        if is_among(ONE_TIME, name) {
            *value = ANY.into();
        } else if name == "content-type" {
            let lower = text.to_ascii_lowercase();
            let parts = lower.split(';').map(str::trim);
            let parts =
                parts.filter(|part| *part != "charset=utf-8" && !part.starts_with("boundary="));
            *value = Vec::from_iter(parts).join("; ").into();
        } else if name == "authorization" && text.contains('=') {
            // AWS and OAuth 1 sign inside this header.
            let parts = text.split(',').map(str::trim);
            let is_steady = |part: &&str| !is_among("*signature=* *nonce=* *timestamp=*", part);
            *value = Vec::from_iter(parts.filter(is_steady)).join(", ").into();
        }
        true
    });
}

/// JSON inside a parameter is opened, since libraries space it differently.
fn settle_parameters(parameters: &mut Object) {
    for (name, value) in parameters {
        let json = value.as_str().filter(|text| text.starts_with(['{', '[']));
        if is_among(ONE_TIME, name) {
            *value = ANY.into();
        } else if let Some(Ok(parsed)) = json.map(Json::parse) {
            *value = Json::object([("json", parsed)]);
        }
    }
}
