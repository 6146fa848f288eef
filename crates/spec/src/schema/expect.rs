//! `expect` blocks and matchers.

use mcp_parity_image::Format;
use serde_json::{Value, json};

use super::Key;
use super::shapes::*;
use crate::expect::TYPE_NAMES;

pub(super) fn definitions() -> Vec<(&'static str, Value)> {
    vec![("expect", expect())]
}

/// For a value that is text or a number.
fn matcher() -> Value {
    either([text(), named("tests")])
}

/// For what a step gathered in order.
fn sequence() -> Value {
    either([json!({ "type": "array" }), named("tests"), template()])
}

fn expect() -> Value {
    let success = either([json!({ "enum": [true, false, "any"] }), template()]);
    let error = map(keys! {
        "code": matcher() => "The error's code, or a matcher.",
        "message": matcher() => "The error's message, or a matcher.",
    });
    let asked = map(keys! {
        "sampling": sequence() => "The params of each sampling request.",
        "elicitation": sequence() => "The params of each elicitation request.",
        "roots": sequence() => "The params of each roots request.",
    });
    let snapshot = map(keys! {
        "exclude": each_of(json_path()) => "Paths to leave out.",
        "properties": each_of(json_path()) => "The only paths to keep.",
    });
    map(keys! {
        "success": success => "`false` asks for an error of either kind, and `any` only compares.",
        "error": error => "The JSON-RPC error.",
        "errorPattern": text() => "A regex to find in the error's text, ignoring case.",
        "text": matcher() => "The text blocks joined by newlines, or a matcher.",
        "json": any() => "A part of the text parsed as JSON, or else of `structuredContent`.",
        "paths": each_entry(either([named("tests"), any()])) => "A value or matcher by JSONPath.",
        "content": each_of(block()) => "The first content blocks, by position.",
        "files": each_entry(file()) => "The text of each file, or a matcher.",
        "assert": texts() => "Expressions that must be true, such as `json.total > 0`.",
        "notifications": each_of(notification()) => "These came during the step, in this order.",
        "progress": sequence() => "The progress notifications, or a matcher.",
        "logs": sequence() => "The log messages, or a matcher.",
        "asked": asked => "What the server asked the client.",
        "maxDuration": duration() => "The step took no longer.",
        "snapshot": either([flag(), snapshot]) => "The answer is the stored one.",
    })
}

pub(super) fn fails_when() -> Value {
    each_of(map(keys! {
        "text": matcher() => "The text blocks joined by newlines, or a matcher.",
        "json": any() => "A part of the text parsed as JSON, or else of `structuredContent`.",
        "paths": each_entry(either([named("tests"), any()])) => "A value or matcher by JSONPath.",
    }))
}

pub(super) fn tests() -> Vec<Key> {
    let number = || either([json!({ "type": "number" }), template()]);
    let own = keys! {
        "equals": any() => "Equals this.",
        "contains": any() => "Has this substring, item, key or these members. A list asks for all.",
        "matches": text() => "Is text in which this regex is found.",
        "type": each_of(choice(TYPE_NAMES)) => "Is of this type, or one of these.",
        "exists": flag() => "Is there, or with `false` is not.",
        "min": number() => "Is at least this number.",
        "max": number() => "Is at most this number.",
        "schema": each_entry(any()) => "Fits this JSON Schema.",
        "not": either([named("tests"), json!({ "not": { "type": "object" } })]) => "Does not fit this.",
    };
    [own, lengths()].concat()
}

fn lengths() -> Vec<Key> {
    keys! {
        "minLength": count() => "Has at least this many characters, items or members.",
        "maxLength": count() => "Has at most this many characters, items or members.",
    }
}

fn image() -> Value {
    map(keys! {
        "format": choice(Format::NAMES) => "What the bytes are, whatever they are called.",
        "width": matcher() => "In pixels.",
        "height": matcher() => "In pixels.",
    })
}

fn block() -> Value {
    let own = keys! {
        "type": matcher() => "Such as text or image.",
        "mimeType": matcher() => "Such as image/png.",
        "textPattern": text() => "A regex to find in its text.",
        "image": image() => "Its bytes are a whole image.",
        "size": matcher() => "The number of its bytes, once Base64 is decoded.",
    };
    map([own, lengths()].concat())
}

fn file() -> Value {
    let own = keys! {
        "base64": text() => "Its bytes.",
        "mode": text() => "Its permission bits, in octal.",
        "kind": choice(&["file", "dir", "symlink"]) => "What is at the path.",
        "target": matcher() => "Where the link points.",
        "size": matcher() => "Its size in bytes.",
        "image": image() => "It is a whole image.",
    };
    either([text(), map([tests(), own].concat())])
}

fn notification() -> Value {
    let in_full = map(keys! {
        "method" required: text() => "Such as notifications/message.",
        "params": any() => "A part of its params.",
        "count": count() => "Exactly how many came.",
    });
    either([text(), in_full])
}
