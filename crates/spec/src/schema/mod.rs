//! The keys of configs and specs, and the JSON Schemas that editors get from them.
//!
//! The loader (`read`) takes its known keys from the same tables. A schema gives each key a shape
//! and a description; what spans keys, or needs the disk, only the loader checks.

#[macro_use]
mod table;

mod config;
mod expect;
mod shapes;
mod spec;
mod step;
mod upstream;

use serde_json::{Map, Value, json};

pub(crate) use self::{config::*, expect::*, spec::*, step::*, upstream::*};
use table::KeyTable;

/// The JSON Schema of `parity.yaml`.
pub fn config_schema() -> Value {
    document("A parity config", &CONFIG, shared_definitions())
}

/// The JSON Schema of each document in a spec file.
pub fn spec_schema() -> Value {
    document("A parity spec", &SPEC, spec_definitions())
}

/// Draft 7 is the newest that all editors know.
fn document(title: &str, keys: &KeyTable, definitions: Vec<(&str, Value)>) -> Value {
    let mut document = Map::new();
    document.insert(
        "$schema".into(),
        json!("http://json-schema.org/draft-07/schema#"),
    );
    document.insert("title".into(), json!(title));
    if let Value::Object(top) = shapes::map(keys) {
        document.extend(top);
    }
    let free = json!({ "^x-": { "description": "Ignored: a place for YAML anchors." } });
    document.insert("patternProperties".into(), free);
    document.insert("definitions".into(), Value::from_iter(definitions));
    Value::Object(document)
}
