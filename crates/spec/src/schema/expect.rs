//! The keys of `expect` blocks and matchers.

use mcp_parity_image::ImageFormat;
use serde_json::{Value, json};

use super::shapes::*;
use crate::expect::TYPE_NAMES;

pub(crate) const FILE_KINDS: &[&str] = &["file", "dir", "symlink"];

tables! {
    EXPECT + FAILS_WHEN {
        "success": either([json!({ "enum": [true, false, "any"] }), template()]) => "`false` asks for an error of either kind, and `any` only compares.",
        "error": map(&EXPECTED_ERROR) => "The JSON-RPC error.",
        "errorPattern": text() => "A regex to find in the error's text, ignoring case.",
        "content": each_of(map(&CONTENT_BLOCK)) => "The first content blocks, by position.",
        "files": each_entry(either([text(), map(&FILE)])) => "The text of each file, or a matcher.",
        "assert": texts() => "Expressions that must be true, such as `json.total > 0`.",
        "notifications": each_of(either([text(), map(&NOTIFICATION)])) => "These came during the step, in this order.",
        "progress": sequence() => "The progress notifications, or a matcher.",
        "logs": sequence() => "The log messages, or a matcher.",
        "requests": sequence() => "What the server sent to its API, or a matcher.",
        "asked": map(&ASKED) => "What the server asked the client.",
        "maxDuration": duration() => "The step took no longer.",
        "snapshot": either([flag(), map(&SNAPSHOT)]) => "The answer is the stored one.",
    }

    /// The part of `expect` that `failsWhen` takes too.
    FAILS_WHEN {
        "text": matcher() => "The text blocks joined by newlines, or a matcher.",
        "json": any() => "A part of the text parsed as JSON, or else of `structuredContent`.",
        "paths": each_entry(either([named("tests"), any()])) => "A value or matcher by JSONPath.",
    }

    EXPECTED_ERROR {
        "code": matcher() => "The error's code, or a matcher.",
        "message": matcher() => "The error's message, or a matcher.",
    }

    ASKED {
        "sampling": sequence() => "The params of each sampling request.",
        "elicitation": sequence() => "The params of each elicitation request.",
        "roots": sequence() => "The params of each roots request.",
    }

    SNAPSHOT {
        "exclude": each_of(json_path()) => "Paths to leave out.",
        "properties": each_of(json_path()) => "The only paths to keep.",
        "requests": flag() => "Also keeps what the server sent to its API.",
    }

    MATCHER + LENGTHS {
        "equals": any() => "Equals this.",
        "contains": any() => "Has this substring, item, key or these members. A list asks for all.",
        "matches": text() => "Is text in which this regex is found.",
        "type": each_of(choice(TYPE_NAMES)) => "Is of this type, or one of these.",
        "exists": flag() => "Is there, or with `false` is not.",
        "min": number() => "Is at least this number.",
        "max": number() => "Is at most this number.",
        "schema": each_entry(any()) => "Fits this JSON Schema.",
        "not": either([named("tests"), json!({ "not": { "type": "object" } })]) => "Does not fit this.",
    }

    LENGTHS {
        "minLength": count() => "Has at least this many characters, items or members.",
        "maxLength": count() => "Has at most this many characters, items or members.",
    }

    IMAGE {
        "format": choice(ImageFormat::NAMES) => "What the bytes are, whatever they are called.",
        "width": matcher() => "In pixels.",
        "height": matcher() => "In pixels.",
    }

    CONTENT_BLOCK + LENGTHS {
        "type": matcher() => "Such as text or image.",
        "mimeType": matcher() => "Such as image/png.",
        "textPattern": text() => "A regex to find in its text.",
        "image": map(&IMAGE) => "Its bytes are a whole image.",
        "size": matcher() => "The number of its bytes, once Base64 is decoded.",
    }

    FILE + MATCHER {
        "base64": text() => "Its bytes.",
        "mode": text() => "Its permission bits, in octal.",
        "kind": choice(FILE_KINDS) => "What is at the path.",
        "target": matcher() => "Where the link points.",
        "size": matcher() => "Its size in bytes.",
        "image": map(&IMAGE) => "It is a whole image.",
    }

    NOTIFICATION {
        "method" required: text() => "Such as notifications/message.",
        "params": any() => "A part of its params.",
        "count": count() => "Exactly how many came.",
    }
}

/// For a value that is text or a number.
fn matcher() -> Value {
    either([text(), named("tests")])
}

/// For what a step gathered in order.
fn sequence() -> Value {
    either([json!({ "type": "array" }), named("tests"), template()])
}

fn number() -> Value {
    either([json!({ "type": "number" }), template()])
}
