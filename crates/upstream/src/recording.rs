//! Replies from a HAR file, whether parity, a browser or a proxy wrote it.

use std::collections::{HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use mcp_parity_model::{ApiRequest, Json, Reply, wildcard};
use mcp_parity_secrets::{MARK_START, is_secret_key};
use url::Url;

use crate::request;
use crate::routes::LOOPBACK;

/// The key of an entry that names the case which made the request.
pub(crate) const CASE: &str = "_case";

struct Entry {
    request: Json,
    essence: Json,
    reply: Reply,
    /// How many writes came before it.
    writes: usize,
}

pub(crate) struct Recording {
    entries: Vec<Entry>,
    /// The positions of the entries of each case.
    by_case: HashMap<String, Vec<usize>>,
}

/// How far a case has got in the recording.
#[derive(Default)]
pub(crate) struct Playback {
    /// The position after the last write that was played.
    from: usize,
    played: HashSet<usize>,
}

impl Recording {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let file: Json =
            serde_json::from_str(text).map_err(|cause| format!("it is not JSON: {cause}"))?;
        let listed = file
            .get("log")
            .and_then(|log| log.get("entries")?.as_array());
        let (mut entries, mut by_case, mut writes) = (Vec::new(), HashMap::<_, Vec<_>>::new(), 0);
        for (index, entry) in listed
            .ok_or("it is no HAR file: it has no `log.entries`")?
            .iter()
            .enumerate()
        {
            let request = entry.get("request").and_then(read_request);
            let request = request.ok_or_else(|| {
                format!("entry {} has no request with a method and a URL", index + 1)
            })?;
            // A browser also lists what was blocked or came from its cache.
            let Some(reply) = entry.get("response").and_then(read_reply) else {
                continue;
            };
            let (case, is_write) = (
                entry.str_at(CASE).map(str::to_owned),
                !ApiRequest(&request).is_read(),
            );
            case.iter()
                .for_each(|case| by_case.entry(case.clone()).or_default().push(entries.len()));
            entries.push(Entry {
                essence: ApiRequest(&request).essence(),
                request,
                reply,
                writes,
            });
            writes += usize::from(is_write);
        }
        Ok(Self { entries, by_case })
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = ApiRequest<'_>> {
        self.entries.iter().map(|entry| ApiRequest(&entry.request))
    }

    /// Of several entries for the request, the one that follows the writes so far. So a list that
    /// is read before and after a write gets both its replies, however often it is read.
    pub(crate) fn play(
        &self,
        request: ApiRequest<'_>,
        case: Option<&str>,
        playback: &mut Playback,
    ) -> Option<&Reply> {
        let essence = request.essence();
        let is_same = |index: &usize| self.entries[*index].is_for(ApiRequest(&essence));
        let own = case
            .and_then(|case| self.by_case.get(case))
            .into_iter()
            .flatten()
            .copied();
        let mut same = Vec::from_iter(own.filter(is_same));
        if same.is_empty() {
            same.extend((0..self.entries.len()).filter(is_same));
        }
        let ahead = &same[same.partition_point(|index| *index < playback.from)..];
        let Some(&first) = ahead.first() else {
            return same.last().map(|index| &self.entries[*index].reply);
        };
        let run = ahead
            .iter()
            .take_while(|index| self.entries[**index].writes == self.entries[first].writes);
        let chosen = *run
            .clone()
            .find(|index| !playback.played.contains(index))
            .or(run.last())?;
        playback.played.insert(chosen);
        if !request.is_read() {
            playback.from = chosen + 1;
        }
        Some(&self.entries[chosen].reply)
    }

    /// The entry for the request, or else a success at a path that differs only in the call's `arguments`.
    pub(crate) fn alike(&self, request: ApiRequest<'_>, arguments: &[String]) -> Option<&Reply> {
        let essence = request.essence();
        let is_alike = |entry: &&Entry| {
            let recorded = ApiRequest(&entry.request);
            let (own, theirs) = (request.path().split('/'), recorded.path().split('/'));
            let is_argument = |segment: &str| {
                arguments.iter().any(|one| {
                    one.split('/').any(|part| part == segment)
                        || *one == segment.replace("%2F", "/")
                })
            };
            entry.reply.status < 300
                && recorded.method() == request.method()
                && is_same_host(recorded, request)
                && own.clone().count() == theirs.clone().count()
                && own
                    .zip(theirs)
                    .all(|(own, theirs)| own == theirs || is_argument(own))
        };
        let same = self
            .entries
            .iter()
            .find(|entry| entry.is_for(ApiRequest(&essence)));
        // Many operations may share one path and differ in their bodies, as with GraphQL.
        let has_same_operation =
            |entry: &&Entry| operation(ApiRequest(&entry.request)) == operation(request);
        same.or_else(|| {
            self.entries
                .iter()
                .filter(has_same_operation)
                .find(is_alike)
        })
        .map(|entry| &entry.reply)
    }
}

fn operation(request: ApiRequest<'_>) -> Option<&str> {
    let body = request.body()?;
    body.str_at("query")
        .filter(|text| text.contains('{'))
        .or(body.str_at("method"))
}

impl Entry {
    /// Headers do not count, and neither do credentials.
    fn is_for(&self, essence: ApiRequest<'_>) -> bool {
        let own = ApiRequest(&self.essence);
        let is_same = |key| {
            fits(
                own.0.get(key).unwrap_or(&Json::Null),
                essence.0.get(key).unwrap_or(&Json::Null),
            )
        };
        own.method() == essence.method()
            && is_same_host(own, essence)
            && ["path", "query", "json", "form", "text"]
                .into_iter()
                .all(is_same)
    }
}

/// A local API has another port in each run.
fn is_same_host(recorded: ApiRequest<'_>, sent: ApiRequest<'_>) -> bool {
    let is_local = |host: &str| {
        host.rsplit_once(':')
            .is_some_and(|(name, _)| LOOPBACK.contains(&name))
    };
    recorded
        .host()
        .zip(sent.host())
        .is_none_or(|(a, b)| a == b || (is_local(a) && is_local(b)))
}

fn fits(recorded: &Json, sent: &Json) -> bool {
    match (recorded, sent) {
        (Json::Object(file), Json::Object(other))
            if file.len() == 1 && file.contains_key("filename") =>
        {
            file.get("filename") == other.get("filename")
        }
        (Json::Object(recorded), Json::Object(sent)) => {
            recorded.len() == sent.len()
                && recorded.iter().all(|(key, one)| {
                    sent.get(key)
                        .is_some_and(|other| is_secret_key(key) || fits(one, other))
                })
        }
        (Json::Array(recorded), Json::Array(sent)) => {
            recorded.len() == sent.len() && recorded.iter().zip(sent).all(|(a, b)| fits(a, b))
        }
        (Json::String(text), Json::String(sent))
            if let Some((before, rest)) = text.split_once(MARK_START) =>
        {
            wildcard(
                &format!(
                    "{before}*{}",
                    rest.rsplit_once(']').map_or("", |(_, after)| after)
                ),
                sent,
            )
        }
        _ => recorded == sent,
    }
}

fn read_request(har: &Json) -> Option<Json> {
    let mut members =
        request::address(har.str_at("method")?, &Url::parse(har.str_at("url")?).ok()?);
    if let Some(data) = har.get("postData") {
        let (kind, text) = (
            data.str_at("mimeType").unwrap_or_default(),
            data.str_at("text").unwrap_or_default(),
        );
        let params = data.items_at("params").iter().filter_map(|param| {
            let file = param
                .get("fileName")
                .map(|name| Json::object([("filename", name.clone())]));
            Some((
                param.str_at("name")?.to_owned(),
                file.or_else(|| param.get("value").cloned())?,
            ))
        });
        let has_params = !data.items_at("params").is_empty()
            && (text.is_empty() || kind.starts_with("multipart/"));
        members.extend(match has_params {
            true => Some(("form".to_owned(), request::parameters(params))),
            false => request::plain_body(kind, text.as_bytes()),
        });
    }
    Some(Json::Object(members))
}

fn read_reply(har: &Json) -> Option<Reply> {
    let status = u16::try_from(har.get("status")?.as_i64()?)
        .ok()
        .filter(|status| (200..600).contains(status) && *status != 304)?;
    let headers = har.items_at("headers").iter().filter_map(|one| {
        let (name, value) = (
            one.str_at("name")?.to_ascii_lowercase(),
            one.str_at("value")?,
        );
        // The text is decoded already, and HTTP/2 has names such as `:status`.
        let is_kept = name != "content-encoding"
            && !name.starts_with(':')
            && !value.contains(char::is_control);
        is_kept.then(|| (name, value.to_owned()))
    });
    let mut reply = Reply {
        status,
        headers: headers.collect(),
        ..Reply::default()
    };
    let content = har.get("content").unwrap_or(&Json::Null);
    if let Some(kind) = content.str_at("mimeType").filter(|kind| !kind.is_empty()) {
        reply
            .headers
            .entry("content-type".to_owned())
            .or_insert_with(|| kind.to_owned());
    }
    let text = content.str_at("text").map(str::to_owned);
    if content.str_at("encoding") == Some("base64") {
        let decoded = text
            .as_ref()
            .and_then(|text| String::from_utf8(BASE64_STANDARD.decode(text).ok()?).ok());
        (reply.base64, reply.text) = (text.filter(|_| decoded.is_none()), decoded);
    } else {
        reply.text = text;
    }
    Some(reply)
}
