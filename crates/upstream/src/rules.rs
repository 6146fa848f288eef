//! The `when` of an entry in `replies`.

use mcp_parity_model::yaml::scalar;
use mcp_parity_model::{ApiRequest, Json, Object, wildcard};

pub(crate) fn matches(when: &Object, request: ApiRequest<'_>) -> bool {
    when.iter()
        .all(|(key, wanted)| match (key.as_str(), wanted.as_str()) {
            ("method", Some(method)) => method.eq_ignore_ascii_case(request.method()),
            // `{{ upstream }}` stands for any host.
            ("host", Some(pattern)) => request.host().is_none_or(|host| {
                wildcard(pattern, host)
                    || host
                        .rsplit_once(':')
                        .is_some_and(|(name, _)| wildcard(pattern, name))
            }),
            _ => request
                .0
                .get(key)
                .is_some_and(|sent| is_part(wanted, sent, key != "json")),
        })
}

/// Where all `is_text`, as in a query, the number 2 stands for "2".
fn is_part(wanted: &Json, sent: &Json, is_text: bool) -> bool {
    match (wanted, sent) {
        (Json::Object(wanted), Json::Object(sent)) => wanted.iter().all(|(key, one)| {
            sent.get(key)
                .is_some_and(|other| is_part(one, other, is_text))
        }),
        (Json::Array(wanted), Json::Array(sent)) => {
            wanted.len() == sent.len()
                && wanted
                    .iter()
                    .zip(sent)
                    .all(|(one, other)| is_part(one, other, is_text))
        }
        (Json::String(pattern), Json::String(text)) => wildcard(pattern, text),
        (Json::Number(_) | Json::Bool(_), Json::String(text)) if is_text => {
            wanted.to_string() == *text
        }
        _ => wanted == sent,
    }
}

/// Matches the request's method and path.
pub(crate) fn when(request: ApiRequest<'_>) -> Object {
    Object::from([
        ("method".to_owned(), request.method().into()),
        ("path".to_owned(), request.path().into()),
    ])
}

/// An entry for the request, to paste and fill in.
pub(crate) fn suggestion(request: ApiRequest<'_>) -> String {
    let (method, path) = (scalar(request.method()), Json::from(request.path()));
    format!("{{ when: {{ method: {method}, path: {path} }}, reply: {{ json: … }} }}")
}
