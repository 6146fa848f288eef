//! Guesses, from one answer, what the next run will not repeat.

use std::sync::LazyLock;

use mcp_parity_model::{Json, Location};
use mcp_parity_secrets::is_secret_key;
use regex::Regex;

use crate::record::words::{regex, words, words_of_key};

static CHANGING: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?ix-u)
        \[redacted\x20 | \d{4}-\d\d-\d\d | \d:\d\d:\d\d | \d{8}
        | \d\x20?(?:[nmu]?s|secs?|(?:milli)?seconds?)\b | \b(?:pid|process|port|id)[\x20:=\x23]{1,3}\d",
    )
});
/// A key that ends in one of these holds an id or a measurement.
const CHANGING_KEYS: &str = "id ids uuid guid pid port etag nonce cursor at time timestamp date now \
    clock created modified updated accessed mtime ctime atime elapsed duration took latency uptime \
    ms millis ns seconds";
const MAX_IDS: usize = 200;

fn has_random_word(text: &str) -> bool {
    words(text).filter(|word| word.len() >= 8).any(|word| {
        let bytes = word.as_bytes();
        let turns = bytes
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        bytes.iter().all(u8::is_ascii_hexdigit) || turns.count() >= 3
    })
}

/// What can be expected of a later answer. An empty object would fit any, so it is nothing.
pub(crate) fn expectable(answer: &Json) -> Option<Json> {
    steady_part(answer).filter(|part| part.as_object().is_none_or(|members| !members.is_empty()))
}

/// The value without its members that look changing; none if it looks so itself.
fn steady_part(value: &Json) -> Option<Json> {
    let is_changing = |text: &str| CHANGING.is_match(text) || has_random_word(text);
    let is_steady_key = |key: &str| {
        let last = words_of_key(key).pop().unwrap_or_default();
        !is_changing(key) && !CHANGING_KEYS.split(' ').any(|word| word == last)
    };
    match value {
        Json::String(text) if is_changing(text) => None,
        Json::Number(number) if is_changing(number.literal().split('.').next()?) => None,
        Json::Array(items) => {
            (items.iter().map(steady_part).collect::<Option<_>>()).map(Json::Array)
        }
        Json::Object(members) => {
            let kept = members.iter().filter(|(key, _)| is_steady_key(key));
            let kept = kept.filter_map(|(key, value)| Some((key, steady_part(value)?)));
            Some(Json::object(kept))
        }
        _ => Some(value.clone()),
    }
}

/// What a later request may have to take from `$.json` or `$.text`, with its path.
pub(crate) fn new_ids(key: &str, answer: &Json, params: &Json) -> Vec<(String, String)> {
    let mut found = Vec::new();
    find_ids(answer, &Location::root().key(key), false, &mut found);
    let asked = params.to_string();
    found.retain(|(id, _)| !asked.contains(id));
    found
}

fn find_ids(value: &Json, at: &Location, is_named: bool, found: &mut Vec<(String, String)>) {
    let spelled = match value {
        _ if found.len() >= MAX_IDS => return,
        Json::String(text) => text,
        Json::Number(number) if is_named => number.literal(),
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                find_ids(item, &at.index(index), is_named, found);
            }
            return;
        }
        Json::Object(members) => {
            for (key, member) in members.iter().filter(|(key, _)| key.len() <= 100) {
                let is_id = words_of_key(key)
                    .pop()
                    .is_some_and(|last| last == "id" || last == "token");
                find_ids(member, &at.key(key), is_id || is_secret_key(key), found);
            }
            return;
        }
        _ => return,
    };
    let is_word = (6..=2048).contains(&spelled.len()) && !spelled.contains(char::is_whitespace);
    if is_word && (is_named || has_random_word(spelled)) {
        found.push((spelled.to_owned(), at.to_string()));
    }
}
