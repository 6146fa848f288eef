//! JSON Schemas of the config and of specs, for editors.
//!
//! They give each key a shape and a description. What spans keys, or needs the disk, is left to
//! the loader. In this crate's tests, the loader checks each of its key tables against these.

/// The keys of a map. The word `required` may follow a name.
macro_rules! keys {
    ($($key:literal $($required:ident)? : $shape:expr => $about:literal,)*) => {
        vec![$($crate::schema::Key {
            name: $key,
            is_required: stringify!($($required)?) == "required",
            shape: $shape,
            about: $about,
        }),*]
    };
}

mod config;
mod expect;
mod shapes;
mod spec;
mod step;

use serde_json::{Map, Value, json};

/// The JSON Schema of `parity.yaml`.
pub fn config_schema() -> Value {
    document("A parity config", config::config(), config::definitions())
}

/// The JSON Schema of each document in a spec file.
pub fn spec_schema() -> Value {
    document("A parity spec", spec::spec(), spec::definitions())
}

#[derive(Clone)]
struct Key {
    name: &'static str,
    is_required: bool,
    shape: Value,
    about: &'static str,
}

/// Draft 7 is the newest that all editors know.
fn document(title: &str, keys: Vec<Key>, definitions: Vec<(&str, Value)>) -> Value {
    let mut document = Map::new();
    document.insert(
        "$schema".into(),
        json!("http://json-schema.org/draft-07/schema#"),
    );
    document.insert("title".into(), json!(title));
    let version = keys! { "version": json!({ "enum": [1, "1"] }) => "The format's version.", };
    if let Value::Object(top) = shapes::map([version, keys].concat()) {
        document.extend(top);
    }
    let free = json!({ "^x-": { "description": "Ignored: a place for YAML anchors." } });
    document.insert("patternProperties".into(), free);
    document.insert("definitions".into(), Value::from_iter(definitions));
    Value::Object(document)
}
