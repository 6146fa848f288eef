//! One spelling for the keywords of a single schema.

use std::collections::BTreeMap;

use mcp_parity_model::{Json, MAX_SAFE_INTEGER, Object};

use super::type_names;

pub(super) fn tidy(keywords: &mut Object) {
    derive_type_from_enum(keywords);
    let names = type_names(keywords.get("type"));
    let only_integers = names.contains(&"integer") && !names.contains(&"number");
    if let Some(names) = type_keyword(names) {
        keywords.insert("type".to_owned(), names);
    }
    if only_integers {
        tidy_integer_bounds(keywords);
    }
    for set in ["required", "enum", "anyOf", "allOf", "oneOf"] {
        if let Some(Json::Array(members)) = keywords.get_mut(set) {
            members.sort_by_cached_key(sort_key);
            // A branch that `oneOf` has twice can never be the only one to match.
            if set != "oneOf" {
                members.dedup();
            }
        }
    }
    keywords.retain(|keyword, value| !says_nothing(keyword, value));
    keywords.sort_keys();
}

pub(super) fn type_keyword(mut names: Vec<&str>) -> Option<Json> {
    if names.contains(&"number") {
        names.retain(|name| *name != "integer");
    }
    names.sort_unstable();
    names.dedup();
    match names.as_slice() {
        [] => None,
        [name] => Some((*name).into()),
        names => Some(Json::Array(names.iter().map(|n| (*n).into()).collect())),
    }
}

fn type_of(value: &Json) -> &'static str {
    match value {
        Json::Number(number) if number.is_integer() => "integer",
        other => other.type_name(),
    }
}

/// With an `enum`, the values that also fit `type` say everything.
fn derive_type_from_enum(keywords: &mut Object) {
    let Some(Json::Array(values)) = keywords.get("enum") else {
        return;
    };
    let allowed = type_names(keywords.get("type"));
    let fits = |value: &&Json| {
        allowed.is_empty()
            || allowed.contains(&type_of(value))
            || allowed.contains(&value.type_name())
    };
    let values: Vec<_> = values.iter().filter(fits).cloned().collect();
    if let Some(names) = type_keyword(values.iter().map(type_of).collect()) {
        keywords.insert("type".to_owned(), names);
    }
    if !values.is_empty() && values.iter().all(Json::is_null) {
        keywords.shift_remove("enum");
    } else {
        keywords.insert("enum".to_owned(), Json::Array(values));
    }
}

/// The keywords are tidy, and stay so.
pub(super) fn drop_safe_integer_bounds(keywords: &mut Object) {
    if !type_names(keywords.get("type")).contains(&"integer") {
        return;
    }
    for (bound, limit) in [
        ("minimum", -MAX_SAFE_INTEGER),
        ("maximum", MAX_SAFE_INTEGER),
    ] {
        if keywords.get(bound).and_then(Json::as_i64) == Some(limit) {
            keywords.shift_remove(bound);
            tidy(keywords);
        }
    }
}

fn tidy_integer_bounds(keywords: &mut Object) {
    for (inclusive, exclusive, inwards) in [
        ("minimum", "exclusiveMinimum", 1),
        ("maximum", "exclusiveMaximum", -1),
    ] {
        let bound = keywords.get(exclusive).and_then(Json::as_i64);
        if let Some(bound) = bound.filter(|_| !keywords.contains_key(inclusive)) {
            keywords.shift_remove(exclusive);
            let nearest = i128::from(bound) + i128::from(inwards);
            keywords.insert(inclusive.to_owned(), nearest.into());
        }
    }
}

pub(super) fn says_nothing(keyword: &str, value: &Json) -> bool {
    let is_empty = value.as_object().is_some_and(Object::is_empty);
    match keyword {
        "$schema" | "$comment" | "$id" | "title" | "discriminator" => true,
        "default" => value.is_null(),
        "format" => value.as_str().is_some_and(is_machine_number),
        "additionalProperties" => is_empty,
        "properties" | "items" | "dependentRequired" | "dependentSchemas" => is_empty,
        "propertyNames" => is_empty || *value == Json::object([("type", "string".into())]),
        "required" => value.as_array().is_some_and(<[Json]>::is_empty),
        "minLength" | "minItems" | "minProperties" => value.as_i64() == Some(0),
        "uniqueItems" | "deprecated" | "readOnly" | "writeOnly" => *value == Json::Bool(false),
        _ => false,
    }
}

/// `double`, `int64`, `uint` and their like name the author's type, and constrain nothing.
fn is_machine_number(format: &str) -> bool {
    let name = format.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(name, "int" | "uint" | "float" | "double")
}

/// The same for equal values, whatever the order of their keys and the spelling of their numbers.
pub fn sort_key(value: &Json) -> String {
    let mut key = String::new();
    spell(value, &mut key);
    key
}

fn spell(value: &Json, into: &mut String) {
    match value {
        Json::Number(number) => into.push_str(&number.canonical()),
        Json::Array(items) => {
            into.push('[');
            for item in items {
                spell(item, into);
                into.push(',');
            }
            into.push(']');
        }
        Json::Object(members) => {
            into.push('{');
            for (name, member) in BTreeMap::from_iter(members) {
                into.push_str(&format!("{name:?}:"));
                spell(member, into);
                into.push(',');
            }
            into.push('}');
        }
        other => into.push_str(&other.to_string()),
    }
}
