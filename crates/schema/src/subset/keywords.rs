//! Reads and combines schemas that are in normal form.

use mcp_parity_model::{Json, Object};

pub(super) const GUIDANCE: [&str; 5] = [
    "description",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
];

/// Each of these constrains a value whatever stands beside it.
const INDEPENDENT: [&str; 16] = [
    "type",
    "enum",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
];

const STRUCTURAL: [&str; 6] = [
    "properties",
    "required",
    "additionalProperties",
    "patternProperties",
    "items",
    "prefixItems",
];

const ALL_TYPES: [&str; 6] = ["string", "number", "boolean", "array", "object", "null"];

pub(super) fn anything() -> Json {
    Json::Object(Object::new())
}

pub(super) fn is_annotation(keyword: &str) -> bool {
    GUIDANCE.contains(&keyword) || matches!(keyword, "default" | "$defs" | "definitions")
}

/// Whether the comparison of one type with another covers the keyword.
pub(super) fn is_plain(keyword: &str) -> bool {
    is_annotation(keyword) || INDEPENDENT.contains(&keyword) || STRUCTURAL.contains(&keyword)
}

pub(super) fn names(schema: &Json) -> impl Iterator<Item = &str> {
    let members = schema.as_object().into_iter().flatten();
    members.map(|(name, _)| name.as_str())
}

pub(super) fn takes_anything(schema: &Json) -> bool {
    schema.as_object().is_some() && names(schema).all(is_annotation)
}

/// The types that it may take.
pub fn possible_types(schema: &Json) -> Vec<&str> {
    match schema.get("type") {
        Some(Json::String(name)) => vec![name],
        Some(Json::Array(names)) => names.iter().filter_map(Json::as_str).collect(),
        _ if schema.as_object().is_none() => Vec::new(),
        _ => ALL_TYPES.to_vec(),
    }
}

pub(super) fn count(schema: &Json, keyword: &str) -> Option<usize> {
    usize::try_from(schema.get(keyword)?.as_i64()?).ok()
}

pub(super) fn with(schema: &Json, keyword: &str, value: Json) -> Json {
    let mut keywords = schema.as_object().cloned().unwrap_or_default();
    keywords.insert(keyword.to_owned(), value);
    Json::Object(keywords)
}

pub(super) fn without(schema: &Json, unwanted: impl Fn(&str) -> bool) -> Json {
    let members = schema.as_object().into_iter().flatten();
    let kept = members.filter(|(keyword, _)| !unwanted(keyword));
    Json::object(kept.map(|(keyword, value)| (keyword.as_str(), value.clone())))
}

/// A schema that takes just what both do.
pub(super) fn both(base: &Json, other: &Json) -> Json {
    if takes_anything(base) {
        return other.clone();
    }
    let all = [base.items_at("allOf"), std::slice::from_ref(other)].concat();
    with(base, "allOf", Json::Array(all))
}

/// A schema that takes at least what both do, with the keywords of `other` moved up into `base`.
pub(super) fn folded(base: &Json, other: &Json) -> Json {
    let (Some(mut keywords), Some(more)) = (base.as_object().cloned(), other.as_object()) else {
        return Json::Bool(false);
    };
    for (keyword, value) in more {
        let stands_alone = match keyword.as_str() {
            "additionalProperties" => !more.contains_key("patternProperties"),
            "items" => !more.contains_key("prefixItems"),
            "properties" | "required" | "allOf" | "anyOf" | "oneOf" | "not" | "$ref" => true,
            other => is_annotation(other) || INDEPENDENT.contains(&other),
        };
        match (keyword.as_str(), keywords.get_mut(keyword), value) {
            ("required" | "allOf", Some(Json::Array(own)), Json::Array(more)) => {
                own.extend(more.iter().cloned());
            }
            ("properties", Some(Json::Object(own)), Json::Object(more)) => {
                for (name, schema) in more {
                    let known = own.entry(name.clone()).or_insert_with(anything);
                    if known != schema && known.as_object().is_some() {
                        *known = both(known, schema);
                    }
                }
            }
            (_, None, _) if stands_alone => drop(keywords.insert(keyword.clone(), value.clone())),
            _ => {}
        }
    }
    Json::Object(keywords)
}

/// [`folded`] over the branches of its `allOf`.
pub(super) fn flattened(schema: &Json) -> Json {
    let base = without(schema, |keyword| keyword == "allOf");
    let branches = schema.items_at("allOf").iter();
    branches.fold(base, |whole, branch| folded(&whole, branch))
}

/// How many values it is made of.
pub(super) fn size(value: &Json) -> usize {
    1 + match value {
        Json::Array(items) => items.iter().map(size).sum(),
        Json::Object(members) => members.values().map(size).sum(),
        Json::String(text) => text.len() / 256,
        _ => 0,
    }
}

/// Whether any object in it has a text under one of the keys.
pub(super) fn mentions(value: &Json, keys: &[&str]) -> bool {
    match value {
        Json::Array(items) => items.iter().any(|item| mentions(item, keys)),
        Json::Object(members) => {
            keys.iter().any(|key| value.str_at(key).is_some())
                || members.values().any(|member| mentions(member, keys))
        }
        _ => false,
    }
}

/// Two schemas with the same `$ref` can mean different things.
pub(super) fn mean_the_same(a: Option<&Json>, b: Option<&Json>) -> bool {
    a == b && !a.is_some_and(|a| mentions(a, &["$ref"]))
}
