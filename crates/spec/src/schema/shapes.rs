//! The shapes of values, as the loader's methods of the same names read them.

use mcp_parity_model::{DifferenceKind, Revision};
use serde_json::{Value, json};

use super::table::KeyTable;

pub(super) fn any() -> Value {
    json!({})
}

/// A scalar keeps its spelling, so `1.10`, `true` and `null` are text too.
pub(super) fn text() -> Value {
    json!({ "type": ["string", "number", "boolean", "null"] })
}

pub(super) fn template() -> Value {
    json!({ "type": "string", "pattern": r"\{\{" })
}

pub(super) fn flag() -> Value {
    either([json!({ "type": "boolean" }), template()])
}

pub(super) fn count() -> Value {
    json!({ "type": ["integer", "string"], "minimum": 0, "pattern": r"^\+?[0-9]+$|\{\{" })
}

pub(super) fn duration() -> Value {
    json!({ "type": ["number", "string"], "exclusiveMinimum": 0, "pattern": r"^\s*[+.0-9]|\{\{" })
}

pub(super) fn json_path() -> Value {
    json!({ "type": "string", "pattern": r"^\$" })
}

pub(super) fn choice(choices: &[&str]) -> Value {
    either([json!({ "enum": choices }), template()])
}

pub(super) fn revision() -> Value {
    choice(&Vec::from_iter(
        Revision::ALL.iter().map(|known| known.as_str()),
    ))
}

pub(super) fn difference_kind() -> Value {
    json!({ "enum": Vec::from_iter(DifferenceKind::ALL.iter().map(ToString::to_string)) })
}

pub(super) fn either<const N: usize>(shapes: [Value; N]) -> Value {
    json!({ "anyOf": Vec::from(shapes) })
}

/// A list, or a single value that stands for a list of one.
pub(super) fn each_of(item: Value) -> Value {
    either([json!({ "type": "array", "items": item }), item])
}

pub(super) fn texts() -> Value {
    each_of(text())
}

/// A map with any keys.
pub(super) fn each_entry(value: Value) -> Value {
    json!({ "type": "object", "additionalProperties": value })
}

/// One of the schema's definitions. Beside a bare `$ref`, a description would be ignored.
pub(super) fn named(name: &str) -> Value {
    json!({ "allOf": [{ "$ref": format!("#/definitions/{name}") }] })
}

/// A map with these keys and no others.
pub(super) fn map(table: &KeyTable) -> Value {
    let required = table.keys.iter().filter(|key| key.is_required);
    let required = Vec::from_iter(required.map(|key| key.name));
    let properties = table.keys.iter().map(|key| {
        let mut shape = (key.shape)();
        shape["description"] = key.about.into();
        (key.name, shape)
    });
    let properties = Value::from_iter(properties);
    let mut map =
        json!({ "type": "object", "properties": properties, "additionalProperties": false });
    if !required.is_empty() {
        map["required"] = required.into();
    }
    map
}
