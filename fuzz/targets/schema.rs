//! Any JSON that a server calls a schema has one normal form, of a bounded size.
#![no_main]

use libfuzzer_sys::fuzz_target;
use mcp_parity_fuzz::check_normal_form;
use mcp_parity_model::Json;
use mcp_parity_schema::{ExactSchema, normalize_schema};

/// Inlining may copy 2 MB, and an `enum` gains a `type`.
const MAX_BYTES: usize = 8_000_000;

fuzz_target!(|text: &str| {
    let Ok(schema) = Json::parse(text) else {
        return;
    };
    let exact = ExactSchema::new(&schema);
    let expanded = exact.expand(&exact.normal()).unwrap_or_default();
    for normal in [normalize_schema(&schema), expanded] {
        assert!(normal.to_string().len() < MAX_BYTES);
    }
    check_normal_form(&schema);
});
