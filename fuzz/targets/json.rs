//! The JSON parser takes what `serde_json` takes, reads it alike, and loses no spelling.
#![no_main]

use libfuzzer_sys::fuzz_target;
use mcp_parity_model::{Json, JsonError, Number};
use serde::de::IgnoredAny;
use serde_json::Value;

fuzz_target!(|text: &str| {
    // Unlike `Value`, this takes lone surrogates, huge numbers and any depth.
    let is_json = serde_json::from_str::<IgnoredAny>(text).is_ok();
    match Json::parse(text) {
        Ok(json) => {
            assert!(is_json);
            check_value(text, &json);
        }
        Err(error) => {
            assert!(!is_json || error.is_too_deep(), "{error}");
            check_error(text, &error);
        }
    }
});

fn check_value(text: &str, json: &Json) {
    // `serde_json` gives a meaning of its own to a key with this in it.
    if let Ok(theirs) = serde_json::from_str::<Value>(text)
        && !json.to_string().contains("$serde_json")
    {
        assert_eq!(json.to_value(), theirs);
    }
    for written in [json.to_string(), format!("{json:#}")] {
        assert!(Json::parse(&written).unwrap().is_identical(json));
    }
    let half = &text[..text.floor_char_boundary(text.len() / 2)];
    assert!(Json::parse(half).err().is_none_or(|e| e.is_incomplete()));
    if let Some([Json::Number(a), Json::Number(b), ..]) = json.as_array() {
        check_order(a, b);
    }
}

/// Exact values never contradict their floats.
fn check_order(a: &Number, b: &Number) {
    assert_eq!(a.cmp(b), b.cmp(a).reverse());
    assert_eq!(a == b, a.canonical() == b.canonical());
    if a.as_f64() != b.as_f64() {
        assert_eq!(Some(a.cmp(b)), a.as_f64().partial_cmp(&b.as_f64()));
    }
    if let Some(whole) = a.as_i64() {
        assert!(a.is_integer());
        assert_eq!(Json::from(whole).as_number(), Some(a));
    }
}

/// Framing cuts a line where the error says.
fn check_error(text: &str, error: &JsonError) {
    match Json::parse(&text[..error.offset]) {
        Ok(_) => assert!(error.is_trailing()),
        Err(earlier) => assert!(earlier.is_incomplete() && !error.is_trailing()),
    }
    assert_eq!(error.is_incomplete(), error.offset == text.len());
}
