//! The reply to a request of which nothing is known.

use mcp_parity_model::{ApiRequest, Json, Reply, ReplyRule};

use crate::rules;

pub(crate) const SOURCE: &str = "parity";

pub(crate) fn reply(request: ApiRequest<'_>) -> Reply {
    if request
        .body()
        .is_some_and(|body| body.get("grant_type").is_some())
    {
        // RFC 6749 fixes this shape, so it is as good as a real one.
        let token = [
            ("access_token", "made-up-token".into()),
            ("token_type", "Bearer".into()),
            ("expires_in", 3600.into()),
        ];
        return Reply::of_json(200, Json::object(token));
    }
    // The members that wrappers most often look for, so that they get as far as their next request.
    let body = [
        ("id", 1.into()),
        ("name", "example".into()),
        ("ok", true.into()),
        ("status", "success".into()),
        ("data", Json::Array(Vec::new())),
        ("items", Json::Array(Vec::new())),
    ];
    Reply {
        made_up: true,
        ..Reply::of_json(200, Json::object(body))
    }
}

/// The `replies` that give these requests the made-up replies that they got.
pub fn rules_to_repeat<'a>(requests: impl Iterator<Item = ApiRequest<'a>>) -> Vec<ReplyRule> {
    let mut found = Vec::new();
    for request in requests.filter(|one| one.source() == SOURCE) {
        let reply = reply(request);
        // For any request, since a fix may change the path.
        let when = if reply.made_up {
            Default::default()
        } else {
            rules::when(request)
        };
        let rule = ReplyRule {
            when,
            times: None,
            reply,
        };
        if !found.contains(&rule) {
            found.push(rule);
        }
    }
    found.sort_by_key(|rule| rule.when.is_empty());
    found
}
