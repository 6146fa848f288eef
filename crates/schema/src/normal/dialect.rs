//! Rewrites the keywords of older dialects as 2020-12 has them.

use mcp_parity_model::{Json, Object};

pub(super) fn is_legacy(root: &Json) -> bool {
    root.str_at("$schema")
        .is_some_and(|dialect| dialect.contains("/draft-0"))
}

pub(super) fn modernize(keywords: &mut Object, legacy: bool) {
    if legacy && keywords.contains_key("$ref") {
        let kept = ["$ref", "$defs", "definitions", "description", "default"];
        keywords.retain(|keyword, _| kept.contains(&keyword.as_str()));
    }
    if matches!(keywords.get("items"), Some(Json::Array(_))) {
        rename(keywords, "items", "prefixItems");
        rename(keywords, "additionalItems", "items");
    }
    for (exclusive, bound) in [
        ("exclusiveMinimum", "minimum"),
        ("exclusiveMaximum", "maximum"),
    ] {
        if let Some(flag) = keywords.get(exclusive).and_then(Json::as_bool) {
            keywords.shift_remove(exclusive);
            if flag {
                rename(keywords, bound, exclusive);
            }
        }
    }
    if legacy && let Some(Json::Object(dependencies)) = keywords.shift_remove("dependencies") {
        let (names, schemas): (Object, Object) = dependencies
            .into_iter()
            .partition(|(_, dependency)| dependency.as_array().is_some());
        keywords.insert("dependentRequired".to_owned(), Json::Object(names));
        keywords.insert("dependentSchemas".to_owned(), Json::Object(schemas));
    }
    if let Some(only) = keywords.shift_remove("const") {
        let listed = keywords.get("enum").and_then(Json::as_array);
        let values = listed.is_none_or(|all| all.contains(&only)).then_some(only);
        keywords.insert("enum".to_owned(), Json::Array(Vec::from_iter(values)));
    }
}

/// A validator for draft 7 ignores these.
pub(super) fn drop_later_keywords(keywords: &mut Object) {
    let later = [
        "prefixItems",
        "dependentRequired",
        "dependentSchemas",
        "minContains",
        "maxContains",
        "unevaluatedItems",
        "unevaluatedProperties",
    ];
    keywords.retain(|keyword, _| !later.contains(&keyword.as_str()));
}

/// OpenAPI's spelling, which some generators use and validators ignore.
pub(super) fn read_nullable(keywords: &mut Object) {
    if keywords.shift_remove("nullable") == Some(Json::Bool(true)) {
        allow_null(keywords);
    }
}

fn allow_null(keywords: &mut Object) {
    let is_outer = |key: &str| matches!(key, "$defs" | "definitions" | "description" | "default");
    let (outer, inner): (Object, Object) = std::mem::take(keywords)
        .into_iter()
        .partition(|(keyword, _)| is_outer(keyword));
    let null = Json::object([("type", "null".into())]);
    *keywords = outer;
    let branches = vec![Json::Object(inner), null];
    keywords.insert("anyOf".to_owned(), Json::Array(branches));
}

fn rename(keywords: &mut Object, from: &str, to: &str) {
    if let Some(value) = keywords.shift_remove(from) {
        keywords.insert(to.to_owned(), value);
    }
}
