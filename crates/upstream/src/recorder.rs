//! Writes real traffic as a HAR file, without its credentials.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use chrono::{SecondsFormat, Utc};
use mcp_parity_files::{is_foreign, read_text};
use mcp_parity_model::{ApiRequest, Json, Reply, counted};
use mcp_parity_secrets::{Secrets, TrafficSecrets};
use serde_json::{Value, json};
use url::Url;

use crate::locked;
use crate::recording::CASE;

const MAX_BYTES: usize = 512 * 1024 * 1024;
const DROPPED_HEADERS: [&str; 3] = ["cookie", "set-cookie", "content-encoding"];

#[derive(Debug, Clone)]
pub struct Recorder {
    path: PathBuf,
    /// What the file held before.
    earlier: Arc<[Value]>,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    exchanges: Vec<Exchange>,
    bytes: usize,
    saved: usize,
}

#[derive(Debug)]
struct Exchange {
    /// The port of the stand-in that it came to.
    port: u16,
    case: Option<Arc<str>>,
    started: String,
    scheme: String,
    request: Json,
    reply: Reply,
}

impl Recorder {
    /// Fails if the file is there, and parity did not write it.
    pub fn new(path: &Path) -> Result<Self, String> {
        let is_own = |start: &str| {
            String::from_iter(start.split_whitespace()).contains(r#""creator":{"name":"parity""#)
        };
        if is_foreign(path, is_own) {
            return Err(format!(
                "{} exists, and is no recording of parity's",
                path.display()
            ));
        }
        let text = read_text(path).ok().filter(|text| !text.is_empty());
        let file = text
            .map(|text| serde_json::from_str::<Value>(&text))
            .transpose();
        let file = file
            .map_err(|cause| format!("{} is damaged: {cause}", path.display()))?
            .unwrap_or_default();
        let earlier = file["log"]["entries"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        Ok(Self {
            path: path.to_owned(),
            earlier: earlier.into(),
            state: Arc::default(),
        })
    }

    pub(crate) fn add(
        &self,
        port: u16,
        case: Option<Arc<str>>,
        scheme: &str,
        request: &Json,
        reply: &Reply,
    ) {
        let mut state = locked(&self.state);
        state.bytes += mcp_parity_schema::weight(request)
            + reply
                .text
                .as_ref()
                .or(reply.base64.as_ref())
                .map_or(0, String::len);
        if state.bytes <= MAX_BYTES {
            let started = Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true);
            state.exchanges.push(Exchange {
                port,
                case,
                started,
                scheme: scheme.to_owned(),
                request: request.clone(),
                reply: reply.clone(),
            });
        }
    }

    /// Writes the file if there is anything new, and says so in a sentence. The entries of cases that
    /// were not recorded now are kept.
    pub fn save(&self, known: &Secrets) -> io::Result<Option<String>> {
        let state = &mut *locked(&self.state);
        if state.saved == state.exchanges.len() {
            return Ok(None);
        }
        let mut all = Vec::from_iter(
            state
                .exchanges
                .iter()
                .map(|one| known.removed(&one.to_json())),
        );
        let mut found = TrafficSecrets::new(Secrets::default());
        all.iter().for_each(|one| found.learn(one));
        all.iter_mut().for_each(|one| *one = found.redacted(one));
        let mut fresh = Vec::from_iter(state.exchanges.iter().zip(&all));
        // Servers run side by side, but each case is played back in one piece.
        let mut firsts = HashMap::new();
        for (position, one) in state.exchanges.iter().enumerate() {
            firsts.entry((one.port, &one.case)).or_insert(position);
        }
        fresh.sort_by_key(|(one, _)| firsts[&(one.port, &one.case)]);
        let cases = HashSet::<_>::from_iter(state.exchanges.iter().map(|one| one.case.as_deref()));
        let kept = self
            .earlier
            .iter()
            .filter(|entry| !cases.contains(&entry[CASE].as_str()))
            .cloned();
        let entries = Vec::from_iter(
            kept.chain(
                fresh
                    .into_iter()
                    .map(|(exchange, safe)| exchange.to_har(safe)),
            ),
        );
        let creator = json!({ "name": "parity", "version": env!("CARGO_PKG_VERSION") });
        let file = json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } });
        mcp_parity_files::replace(&self.path, &format!("{file:#}\n")).map_err(|cause| {
            io::Error::other(format!(
                "the recording {} could not be written: {cause}",
                self.path.display()
            ))
        })?;
        state.saved = state.exchanges.len();
        match state.bytes > MAX_BYTES {
            true => Err(io::Error::other("the recording stops at 512 MiB")),
            false => Ok(Some(format!(
                "Recorded {} in {}.",
                counted(state.saved, "request"),
                self.path.display()
            ))),
        }
    }
}

impl Exchange {
    fn parsed_body(&self) -> Option<Json> {
        Json::parse(self.reply.text.as_ref()?).ok()
    }

    /// All that may hold a secret, with JSON opened so that its keys are seen.
    fn to_json(&self) -> Json {
        let headers = self
            .reply
            .headers
            .iter()
            .map(|(name, value)| (name, value.as_str().into()));
        let text = self
            .reply
            .text
            .as_deref()
            .map(|text| ("text", Json::from(text)));
        let body = self.parsed_body().map(|json| ("json", json)).or(text);
        let binary = self
            .reply
            .base64
            .as_deref()
            .map(|data| ("base64", data.into()));
        Json::object(
            [
                ("request", self.request.clone()),
                ("headers", Json::object(headers)),
            ]
            .into_iter()
            .chain(body)
            .chain(binary),
        )
    }

    /// `safe` is what [`Self::to_json`] gave, without the secrets.
    fn to_har(&self, safe: &Json) -> Value {
        let request = ApiRequest(safe.get("request").unwrap_or(&Json::Null));
        let query = pairs(request.0.get("query"));
        let url = Url::parse(&format!(
            "{}://{}",
            self.scheme,
            request.host().unwrap_or_default()
        ))
        .map(|mut url| {
            url.set_path(request.path());
            for (name, value) in &query {
                url.query_pairs_mut()
                    .append_pair(name, value.as_str().unwrap_or_default());
            }
            String::from(url)
        });
        let mut sent = json!({
            "method": request.method(), "url": url.unwrap_or_default(), "httpVersion": "HTTP/1.1", "cookies": [],
            "headers": listed(pairs(request.0.get("headers"))), "queryString": listed(query), "headersSize": -1, "bodySize": -1,
        });
        let kind = request
            .0
            .get("headers")
            .and_then(|all| all.str_at("content-type"))
            .unwrap_or_default();
        if let Some(form) = request.0.get("form") {
            sent["postData"] = json!({ "mimeType": kind, "params": listed(pairs(Some(form))) });
        } else if let Some(text) = request
            .0
            .get("json")
            .map(Json::to_string)
            .or(request.0.str_at("text").map(str::to_owned))
        {
            sent["postData"] = json!({ "mimeType": kind, "text": text });
        }
        // The API's own spacing is kept, unless a secret had to go.
        let text = match safe.get("json") {
            Some(json) if Some(json) == self.parsed_body().as_ref() => self.reply.text.clone(),
            json => json.map(Json::to_string).or(safe
                .str_at("text")
                .or(safe.str_at("base64"))
                .map(str::to_owned)),
        };
        let (text, kind) = (
            text.unwrap_or_default(),
            self.reply.headers.get("content-type"),
        );
        let mut content = json!({ "size": text.len(), "mimeType": kind.map_or("", String::as_str), "text": text });
        if self.reply.base64.is_some() {
            content["encoding"] = "base64".into();
        }
        let response = json!({
            "status": self.reply.status, "statusText": "", "httpVersion": "HTTP/1.1", "cookies": [],
            "headers": listed(pairs(safe.get("headers"))), "content": content, "redirectURL": "", "headersSize": -1, "bodySize": -1,
        });
        json!({
            CASE: self.case.as_deref(), "startedDateTime": self.started, "time": 0, "request": sent, "response": response,
            "cache": {}, "timings": { "send": 0, "wait": 0, "receive": 0 },
        })
    }
}

/// A name with a list comes once for each item.
fn pairs(members: Option<&Json>) -> Vec<(&str, &Json)> {
    let members = members.and_then(Json::as_object).into_iter().flatten();
    let each = members.flat_map(|(name, value)| {
        value
            .as_array()
            .unwrap_or(std::slice::from_ref(value))
            .iter()
            .map(move |one| (name.as_str(), one))
    });
    each.collect()
}

fn listed(pairs: Vec<(&str, &Json)>) -> Value {
    let kept = pairs
        .into_iter()
        .filter(|(name, _)| !DROPPED_HEADERS.contains(name));
    Value::from_iter(kept.map(|(name, value)| match value.str_at("filename") {
        Some(file) => json!({ "name": name, "fileName": file }),
        None => json!({ "name": name, "value": value.as_str() }),
    }))
}
