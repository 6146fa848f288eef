//! The text formats that the protocol borrows from other standards.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use iri_string::template::UriTemplateStr;
use regex::Regex;
use url::{Host, Url};

/// RFC 3986, with a scheme.
pub(crate) fn is_uri(text: &str) -> bool {
    fluent_uri::Uri::parse(text).is_ok()
}

/// Whether a URL's host is this machine. RFC 6761 keeps the names under `localhost` for it.
pub(crate) fn is_loopback(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    })
}

/// RFC 4648, padded.
pub(crate) fn is_base64(text: &str) -> bool {
    STANDARD.decode(text).is_ok()
}

/// RFC 9110.
pub(crate) fn is_http_token(text: &str) -> bool {
    let fits = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    !text.is_empty() && text.chars().all(fits)
}

pub(crate) fn is_mime_type(text: &str) -> bool {
    let essence = text.split(';').next().unwrap_or_default().trim_end();
    let parts = essence.split_once('/');
    parts.is_some_and(|(kind, subtype)| is_http_token(kind) && is_http_token(subtype))
}

/// RFC 6570.
pub(crate) fn is_uri_template(text: &str) -> bool {
    // The RFC allows other scripts outside an expression only, which the library does not. It
    // treats `~` in just that way.
    UriTemplateStr::new(&text.replace(|c: char| !c.is_ascii(), "~")).is_ok()
}

/// ISO 8601, with or without an offset.
pub(crate) fn is_timestamp(text: &str) -> bool {
    text.parse::<chrono::DateTime<chrono::FixedOffset>>()
        .is_ok()
        || text.parse::<chrono::NaiveDateTime>().is_ok()
}

/// `[prefix/]name`. Every result has such keys, so this is done without a regex.
pub(crate) fn is_meta_key(key: &str) -> bool {
    let is_word = |word: &str, inner: &str| {
        word.chars()
            .all(|c| c.is_ascii_alphanumeric() || inner.contains(c))
            && word.trim_matches(|c| inner.contains(c)) == word
    };
    let is_label =
        |label: &str| label.starts_with(|c: char| c.is_ascii_alphabetic()) && is_word(label, "-");
    match key.split_once('/') {
        Some((prefix, name)) => prefix.split('.').all(is_label) && is_word(name, "-_."),
        None => is_word(key, "-_."),
    }
}

/// Whether the key keeps the MUSTs, which cover the prefix and the two ends of the name.
pub(crate) fn has_meta_key_outline(key: &str) -> bool {
    let (prefix, name) = key.split_at(key.find('/').map_or(0, |slash| slash + 1));
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    is_meta_key(prefix) && name.starts_with(is_alphanumeric) && name.ends_with(is_alphanumeric)
}

/// W3C Trace Context.
pub(crate) fn is_traceparent(text: &str) -> bool {
    static PARENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(?:-.*)?$")
            .expect("the pattern is fixed and valid")
    });
    PARENT.is_match(text)
}

/// The `key=value,…` form that W3C `tracestate` and `baggage` share.
pub(crate) fn is_pair_list(text: &str) -> bool {
    let mut pairs = text
        .split(',')
        .map(str::trim)
        .filter(|pair| !pair.is_empty());
    text.is_ascii() && pairs.all(|pair| pair.find('=').is_some_and(|at| at > 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_takes_its_own_and_nothing_else() {
        let check = |format: fn(&str) -> bool, good: &[&str], bad: &[&str]| {
            good.iter().for_each(|text| assert!(format(text), "{text}"));
            bad.iter().for_each(|text| assert!(!format(text), "{text}"));
        };
        check(
            is_uri,
            &["demo://a/b%20c", "urn:x"],
            &["", "a b", "/a", "file:///a b"],
        );
        check(
            is_base64,
            &["", "aGk="],
            &["aGk", "data:image/png;base64,aGk="],
        );
        check(
            is_mime_type,
            &["image/svg+xml", "audio/L16; rate=8000"],
            &["png", "a/"],
        );
        check(
            is_uri_template,
            &["a://{b}/{+c}{?d,e*}", "a://größe/{b:3}"],
            &["a://{b", "a://{}", "a b", "a://{größe}", "a://%", "a://%é"],
        );
        check(
            is_timestamp,
            &["2026-01-02T03:04:05Z", "2026-01-02T03:04:05.1"],
            &["today"],
        );
        check(
            is_meta_key,
            &["", "a.b-c/d_e", "a/"],
            &["_a", "1a/b", "a/b/c", "/a", "a-/b"],
        );
        check(is_pair_list, &["a=1, b=2", ""], &["a", "=1"]);
    }
}
