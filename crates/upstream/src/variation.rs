//! Other replies that the API may give to a request, for `parity diff` to try.

use mcp_parity_model::{ApiRequest, Json, Reply, ReplyRule};
use mcp_parity_schema::{sparse_replies, words};

use crate::stand_in::scalars;
use crate::{Upstream, rules};

const FAILURES: [(u16, &str); 4] = [
    (404, "Not Found"),
    (401, "Unauthorized"),
    (500, "Internal Server Error"),
    (429, "Too Many Requests"),
];
const MAX_SPARSE: usize = 40;
const NEXT_PAGE: &str = "page-2";

#[derive(Debug, Clone, PartialEq)]
pub struct Variation {
    /// Completes "when …".
    pub condition: String,
    pub rule: ReplyRule,
}

impl Upstream {
    /// For a `request` that a call with this `input` has sent: failures, and, if the shape of its
    /// reply is known, replies that are sparser or have a second page.
    pub fn variations(&self, request: ApiRequest<'_>, input: &Json) -> Vec<Variation> {
        let vary = |condition, times, reply| Variation {
            condition,
            rule: ReplyRule {
                when: rules::when(request),
                times,
                reply,
            },
        };
        let mut all = Vec::from_iter(FAILURES.map(|(status, message)| {
            let mut reply = Reply::of_json(status, Json::object([("message", message.into())]));
            reply
                .headers
                .extend((status == 429).then(|| ("retry-after".to_owned(), "0".to_owned())));
            vary(format!("the API answers {status}"), None, reply)
        }));
        all.push(vary(
            "the API drops the connection".to_owned(),
            None,
            Reply {
                drop: true,
                ..Reply::default()
            },
        ));
        let Some((reply, schema)) = self
            .real_reply(request, input)
            .filter(|(reply, _)| reply.status < 300 && !reply.made_up)
        else {
            return all;
        };
        let Some(body) = reply
            .json
            .clone()
            .or_else(|| Json::parse(reply.text.as_ref()?).ok())
        else {
            return all;
        };
        for sparse in sparse_replies(&body, schema.as_ref(), MAX_SPARSE) {
            let reply = Reply {
                made_up: !sparse.is_known,
                ..Reply::of_json(reply.status, sparse.body)
            };
            all.push(vary(sparse.change, None, reply));
        }
        let first_page = with_more(&body, schema.as_ref(), request);
        all.extend((first_page != body).then(|| {
            vary(
                "the API has a second page".to_owned(),
                Some(1),
                Reply::of_json(reply.status, first_page),
            )
        }));
        all
    }

    fn real_reply(&self, request: ApiRequest<'_>, input: &Json) -> Option<(Reply, Option<Json>)> {
        let document = self.sources.openapi(&self.settings).ok().flatten();
        let (described, schema) = document
            .and_then(|document| document.reply(request))
            .map(|one| (one.reply, one.schema))
            .unzip();
        let rule = self
            .settings
            .replies
            .iter()
            .find(|rule| rules::matches(&rule.when, request));
        let recording = self.sources.recording(&self.settings).ok().flatten();
        let recorded =
            recording.and_then(|recording| recording.alike(request, &scalars(input)).cloned());
        Some((
            rule.map(|rule| rule.reply.clone())
                .or(recorded)
                .or(described)?,
            schema.flatten(),
        ))
    }
}

enum Paging {
    /// As in `has_more`.
    Flag,
    /// As in `next_cursor`.
    Pointer,
}

fn paging(key: &str) -> Option<Paging> {
    let words = words(key);
    let is_all = |known: &[&str]| words.iter().all(|word| known.contains(&word.as_str()));
    let has = |word: &str| words.iter().any(|own| own == word);
    // `words` makes "ha" of "has".
    if words.len() > 1 && words[0] == "ha" && (has("more") || has("next")) {
        Some(Paging::Flag)
    } else {
        (has("next") && is_all(&["next", "page", "cursor", "token", "url", "link", "offset"]))
            .then_some(Paging::Pointer)
    }
}

/// Calls `change` with each member that tells of further pages, and its schema. False removes the member.
fn edit_paging(
    body: &mut Json,
    schema: Option<&Json>,
    change: &impl Fn(Paging, &str, &mut Json, Option<&Json>) -> bool,
) {
    let Some(members) = body.as_object_mut() else {
        return;
    };
    members.retain(|key, member| {
        let own = schema.and_then(|schema| schema.get("properties")?.get(key));
        match paging(key).filter(|_| member.as_object().is_none()) {
            Some(kind) => change(kind, key, member, own),
            None => {
                edit_paging(member, own, change);
                true
            }
        }
    });
}

/// A document's example often points to a next page, which a server would follow for ever.
pub(crate) fn on_last_page(mut body: Json, schema: Option<&Json>) -> Json {
    edit_paging(&mut body, schema, &|kind, _, member, schema| {
        let is_nullable = schema.is_none_or(|schema| schema.strings().contains(&"null"));
        *member = if matches!(kind, Paging::Flag) {
            false.into()
        } else {
            Json::Null
        };
        matches!(kind, Paging::Flag) || is_nullable
    });
    body
}

fn with_more(body: &Json, schema: Option<&Json>, request: ApiRequest<'_>) -> Json {
    let mut body = body.clone();
    let declared = schema
        .and_then(|schema| schema.get("properties")?.as_object())
        .into_iter()
        .flatten();
    for (key, _) in declared.filter(|(key, _)| paging(key).is_some()) {
        if let Json::Object(members) = &mut body {
            members.entry(key.clone()).or_default();
        }
    }
    edit_paging(&mut body, schema, &|kind, key, member, schema| {
        let (told, key) = (
            schema.map(Json::strings).unwrap_or_default(),
            key.to_lowercase(),
        );
        let is_url = key.contains("url")
            || key.contains("link")
            || told.iter().any(|word| ["uri", "url"].contains(word));
        *member = match (kind, request.host()) {
            (Paging::Flag, _) => true.into(),
            _ if told.contains(&"integer") || key.ends_with("page") || key.ends_with("offset") => {
                2.into()
            }
            (_, Some(host)) if is_url && !host.contains(':') => {
                format!("https://{host}{}?cursor={NEXT_PAGE}", request.path()).into()
            }
            _ if is_url => return true,
            _ => NEXT_PAGE.into(),
        };
        true
    });
    body
}
