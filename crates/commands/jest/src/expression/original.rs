//! mcp-jest's verdict on an expression. It cuts the text at operators, and has no syntax errors.

use std::borrow::Cow;
use std::sync::LazyLock;

use mcp_parity_model::Json;
use regex::Regex;

use crate::javascript::{JsValue, Operator, is_truthy, member, number};

static SIZE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:length|count)\s*([<=>]+)\s*([0-9]+)").expect("the pattern is fixed")
});

pub(super) fn holds(expect: &str, subject: &Json) -> bool {
    let is_set = |path| follow(path, subject).is_some_and(|value| is_truthy(&value));
    let compared = |text| comparison(text, subject).unwrap_or_else(|| is_set(text));
    if expect == "exists" {
        true
    } else if expect.contains("&&") {
        expect.split("&&").map(str::trim).all(|part| {
            match part.contains(['<', '>']) || part.contains("==") {
                true => compared(part),
                false => is_set(part),
            }
        })
    } else if expect.contains(['.', '[']) {
        compared(expect)
    } else {
        compares_zero(expect).unwrap_or(false)
    }
}

/// A bare `length` or `count` is 0 whatever the subject.
fn compares_zero(expect: &str) -> Option<bool> {
    let found = SIZE.captures(expect)?;
    let (operator, rest) = Operator::leading(&found[1])?;
    let bound = number(found[2].parse().ok()?);
    Some(rest.is_empty() && operator.holds(Some(&0.into()), Some(&bound)))
}

/// Whether this reading takes no code for a path or for text. What it cannot follow is
/// `undefined`, and so unequal to anything.
pub(super) fn is_plain(expect: &str, subject: &Json) -> bool {
    expect
        .split("&&")
        .map(str::trim)
        .all(|part| match cut(part) {
            Some((_, Operator::Unequal { .. }, right))
                if right.contains(['(', '[', '|', '?', '+']) =>
            {
                false
            }
            Some((left, ..)) => follow(left, subject).is_some(),
            None => follow(part, subject).is_some(),
        })
}

fn comparison(text: &str, subject: &Json) -> Option<bool> {
    let (left, operator, right) = cut(text)?;
    Some(operator.holds(follow(left, subject).as_deref(), literal(right).as_ref()))
}

/// The first operator, and what stands on each side of it.
fn cut(text: &str) -> Option<(&str, Operator, &str)> {
    let mut cuts = text.char_indices().skip(1);
    let (at, (operator, right)) = cuts.find_map(|(at, _)| {
        let cut = Operator::leading(&text[at..]).filter(|(_, right)| !right.is_empty());
        Some((at, cut?))
    })?;
    let (left, right) = (text[..at].trim(), right.trim());
    (!right.contains(['\n', '\r'])).then_some((left, operator, right))
}

fn follow<'a>(path: &str, subject: &'a Json) -> JsValue<'a> {
    subject.as_object()?;
    path.split('.')
        .try_fold(Cow::Borrowed(subject), |value, step| {
            let indexed = step
                .strip_suffix(']')
                .and_then(|step| step.rsplit_once('['));
            match indexed.filter(|(key, index)| !key.is_empty() && is_digits(index)) {
                Some((key, index)) => {
                    let array = member(Some(value), key).filter(|array| array.as_array().is_some());
                    member(array, &index.parse::<usize>().ok()?.to_string())
                }
                None => member(Some(value), step),
            }
        })
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn literal(text: &str) -> Option<Json> {
    let unquoted = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    match text {
        "undefined" => None,
        "true" | "false" | "null" => Json::parse(text).ok(),
        _ if text.splitn(2, '.').all(is_digits) => text.parse().ok().map(number),
        _ => Some(unquoted('"').or(unquoted('\'')).unwrap_or(text).into()),
    }
}
