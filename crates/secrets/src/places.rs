//! Finds secrets by where they stand: `password=…`, `--token …`, `user:…@host`, `{"apiKey": …}`.

use std::ops::Range;

use mcp_parity_model::{Json, Object};

use crate::names::{is_among, is_secret_key, is_secret_name};
use crate::shapes::{self, has_random_word, has_uuid, is_ordinary, is_random};

const QUOTES: [char; 3] = ['"', '\'', '`'];
const SCHEMES: [&str; 4] = ["Bearer ", "Basic ", "Token ", "Bot "];

/// A secret in a text, with the name that it stands under, if any.
pub(crate) struct Credential<'a> {
    pub(crate) name: Option<&'a str>,
    pub(crate) range: Range<usize>,
}

pub(crate) fn credentials(text: &str) -> Vec<Credential<'_>> {
    let mut found = settings(text, false);
    let tokens = shapes::prefixes().flat_map(|prefix| {
        let starts = text.match_indices(prefix);
        starts.filter_map(move |(start, _)| shapes::token_at(text, start, prefix))
    });
    let unnamed = url_credentials(text).chain(bearer_tokens(text));
    let unnamed = unnamed.chain(tokens);
    found.extend(unnamed.map(|range| Credential { name: None, range }));
    found.retain(|one| !is_reference(&text[one.range.clone()]));
    found
}

/// Whether `text` may hold a secret. It errs towards yes, for a file that will be committed.
pub fn looks_secret(text: &str) -> bool {
    let mut named = settings(text, true).into_iter();
    named.any(|one| !is_reference(&text[one.range]))
        || !credentials(text).is_empty()
        || user_infos(text).any(|info| !text[info].contains('$'))
        || text.contains("-----BEGIN")
        || has_random_word(text)
        || has_uuid(text)
}

/// Whether a value only names the place of a secret: `${TOKEN}`, `$TOKEN`, `{{ env.TOKEN }}`.
pub(crate) fn is_reference(value: &str) -> bool {
    let is_variable = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    ["${", "{{", "[redacted"]
        .iter()
        .any(|start| value.starts_with(start))
        || value.strip_prefix('$').is_some_and(is_variable)
}

/// `Bearer abc` without `Bearer `.
pub(crate) fn without_scheme(value: &str) -> &str {
    let rest = SCHEMES.iter().find_map(|scheme| {
        let (start, rest) = value.split_at_checked(scheme.len())?;
        start.eq_ignore_ascii_case(scheme).then_some(rest)
    });
    rest.unwrap_or(value).trim_start()
}

pub(crate) fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.".contains(c)
}

/// The values of `name=value`, `"name": "value"` and `--name value`, where the name is a secret's.
fn settings(text: &str, is_wary: bool) -> Vec<Credential<'_>> {
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(is_in_name) {
        let before = text[..text.len() - rest.len() + start].chars().next_back();
        let word = &rest[start..];
        let name;
        (name, rest) = word.split_at(word.find(|c| !is_in_name(c)).unwrap_or(word.len()));
        let Some(after) =
            after_separator(name, rest).filter(|_| is_secret_key(name) || is_secret_name(name))
        else {
            continue;
        };
        let (from, value) = value_at(after, before);
        // A bare `key` is a secret in a URL or as a flag, but seldom in data.
        let is_option = name.starts_with('-') || matches!(before, Some('?' | '&'));
        let counts = is_wary || is_secret_key(name) || (is_option && !is_ordinary(value));
        let is_current_folder = name == "PWD" && value.starts_with('/');
        if counts && !value.is_empty() && !is_current_folder {
            let start = text.len() - from.len();
            found.push(Credential {
                name: Some(name),
                range: start..start + value.len(),
            });
        }
        rest = &from[value.len()..];
    }
    found
}

fn after_separator<'a>(name: &str, rest: &'a str) -> Option<&'a str> {
    let unquoted = rest.trim_start_matches(['\\', '"', '\'']);
    let spaced = unquoted.trim_start_matches([' ', '\t']);
    match spaced.strip_prefix(['=', ':']) {
        Some(after) if after.starts_with("//") || after.starts_with(':') => None,
        Some(after) => Some(after.trim_start_matches([' ', '\t'])),
        None => {
            let is_flag = name.starts_with('-') && rest.starts_with(' ');
            (is_flag && !spaced.starts_with('-')).then_some(spaced)
        }
    }
}

/// The text from the value on, and the value. `before` is the character in front of its name.
fn value_at(text: &str, before: Option<char>) -> (&str, &str) {
    let unescaped = text.trim_start_matches('\\');
    if let Some(quote) = unescaped.chars().next().filter(|c| QUOTES.contains(c)) {
        let from = without_scheme(&unescaped[1..]);
        // Where the opening quote is escaped, so is the closing one.
        let value = match unescaped.len() < text.len() {
            true => from
                .split(quote)
                .next()
                .unwrap_or_default()
                .trim_end_matches('\\'),
            false => &from[..closing_quote(from, quote).unwrap_or(from.len())],
        };
        return (from, value);
    }
    let from = without_scheme(text);
    // A connection string takes spaces in a value, and `;` within braces.
    if before == Some(';') {
        let braced = from
            .strip_prefix('{')
            .filter(|inner| !inner.starts_with('{'));
        let (from, last) = braced.map_or((from, ';'), |inner| (inner, '}'));
        let mut parts = from.split([last, '\n', '\r', '"', '\'']);
        return (
            from,
            parts
                .next()
                .unwrap_or_default()
                .trim_end_matches(['\\', ' ']),
        );
    }
    if from.starts_with(['{', '[']) {
        return (from, "");
    }
    let in_query = matches!(before, Some('?' | '&'));
    let ends = |(at, c): &(usize, char)| match c {
        '&' | '#' if in_query => true,
        '&' | ',' => {
            let next = from[at + 1..].trim_start_matches(is_in_name);
            next.is_empty() || next.starts_with(['=', ' ', '"', '\n'])
        }
        _ => c.is_whitespace() || QUOTES.contains(c) || *c == ';',
    };
    let end = from
        .char_indices()
        .find(ends)
        .map_or(from.len(), |(at, _)| at);
    (from, from[..end].trim_end_matches(['\\', '}', ']', ')']))
}

pub(crate) fn closing_quote(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    text.find(|c| {
        let closes = c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    })
}

/// What stands in front of the `@` of each URL, and of Go's `user:password@tcp(host)`.
fn user_infos(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_outside = |c: char| c.is_whitespace() || "/\"<>".contains(c);
    let of_urls = text.match_indices("://").filter_map(move |(at, mark)| {
        let start = at + mark.len();
        let authority = text[start..].split(is_outside).next()?;
        Some(start..start + authority.rfind('@')?)
    });
    let of_go = text.find("@tcp(").and_then(|end| {
        let mut parts = text[..end].rsplit(|c| is_outside(c) || c == '=');
        Some(end - parts.next()?.len()..end)
    });
    of_urls.chain(of_go)
}

/// Passwords, and tokens in the place of the user.
fn url_credentials(text: &str) -> impl Iterator<Item = Range<usize>> {
    user_infos(text).flat_map(|info| {
        let whole = &text[info.clone()];
        let (user, password) = whole.split_once(':').unwrap_or((whole, ""));
        let is_token = is_random(user) || has_random_word(user);
        let token = is_token.then_some(info.start..info.start + user.len());
        let password = (!password.is_empty()).then_some(info.end - password.len()..info.end);
        token.into_iter().chain(password)
    })
}

fn bearer_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let starts = text
        .match_indices("Bearer ")
        .chain(text.match_indices("Basic "));
    starts.filter_map(|(at, scheme)| {
        let start = at + scheme.len();
        let mut parts = text[start..].split(|c| !is_in_name(c) && !"~+/=".contains(c));
        let token = parts.next()?.trim_end_matches('.');
        // "Basic authentication" is prose.
        let is_word = token.len() < 16 && token.chars().all(char::is_alphabetic);
        (!is_word && !is_ordinary(token)).then_some(start..start + token.len())
    })
}

/// Calls `visit` with each string and number in `value`, and with the secret's name if it is one.
pub(crate) fn visit_json(value: &mut Json, visit: &mut dyn FnMut(Option<&str>, &mut Json)) {
    visit_under(value, None, visit);
}

fn visit_under(
    value: &mut Json,
    name: Option<&str>,
    visit: &mut dyn FnMut(Option<&str>, &mut Json),
) {
    match value {
        Json::Array(items) => {
            let mut flag: Option<String> = None;
            for item in items {
                let own = item.as_str().filter(|word| word.starts_with('-'));
                let is_flag = own.is_some();
                let own = own.filter(|word| !word.contains('=') && is_secret_name(word));
                let previous = std::mem::replace(&mut flag, own.map(str::to_owned));
                visit_under(
                    item,
                    previous.as_deref().filter(|_| !is_flag).or(name),
                    visit,
                );
            }
        }
        Json::Object(members) => {
            let pair_name = name_of_pair(members);
            let is_login = name.is_some()
                || (members.keys()).any(|key| is_among("user username login", &key.to_lowercase()));
            for (key, member) in members {
                let is_secret = is_secret_key(key)
                    || (is_login && key.eq_ignore_ascii_case("pass"))
                    || (name.is_some() && is_secret_name(key));
                let own = match key.eq_ignore_ascii_case("value") {
                    true => pair_name.as_deref().or(name),
                    false => is_secret.then_some(key.as_str()),
                };
                visit_under(member, own, visit);
            }
        }
        Json::String(_) | Json::Number(_) => visit(name, value),
        _ => {}
    }
}

/// The name in `{"name": "X-Api-Key", "value": …}`, if it is a secret's.
fn name_of_pair(members: &Object) -> Option<String> {
    let mut names = (members.iter())
        .filter(|(key, _)| is_among("name key header", &key.to_lowercase()))
        .filter_map(|(_, name)| name.as_str());
    names.find(|name| is_secret_key(name)).map(str::to_owned)
}

/// A string's or a number's text, unless it is empty.
pub(crate) fn spelling(value: &Json) -> Option<&str> {
    let number = || Some(value.as_number()?.literal());
    value.as_str().or_else(number).filter(|s| !s.is_empty())
}
