//! Which keywords hold subschemas, and the visitor that goes through them.

use mcp_parity_model::Json;

/// How a keyword holds other schemas.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    One,
    ByName,
    Set,
    Sequence,
}

/// Covers every dialect. Before 2020-12, `items` may also hold a sequence.
pub fn holds(keyword: &str) -> Option<Holds> {
    Some(match keyword {
        "items"
        | "additionalItems"
        | "additionalProperties"
        | "propertyNames"
        | "contains"
        | "not"
        | "if"
        | "then"
        | "else"
        | "unevaluatedItems"
        | "unevaluatedProperties"
        | "contentSchema" => Holds::One,
        "properties" | "patternProperties" | "dependentSchemas" | "dependencies" | "$defs"
        | "definitions" => Holds::ByName,
        "anyOf" | "oneOf" | "allOf" => Holds::Set,
        "prefixItems" => Holds::Sequence,
        _ => return None,
    })
}

/// [`holds`], for the value that the keyword has.
fn holds_in(keyword: &str, value: &Json) -> Option<Holds> {
    match (keyword, value) {
        ("items", Json::Array(_)) => Some(Holds::Sequence),
        _ => holds(keyword),
    }
}

/// The schemas in one keyword's value.
pub fn subschemas_mut<'a>(keyword: &str, value: &'a mut Json) -> Vec<&'a mut Json> {
    match (holds_in(keyword, value), value) {
        (Some(Holds::One), schema) => vec![schema],
        (Some(Holds::ByName), Json::Object(schemas)) => schemas.values_mut().collect(),
        (Some(Holds::Set | Holds::Sequence), Json::Array(schemas)) => schemas.iter_mut().collect(),
        _ => Vec::new(),
    }
}

/// Each direct subschema, with its keyword and its name or index under that keyword.
pub(crate) fn children(schema: &Json) -> Vec<(&str, Option<String>, &Json)> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let keyword = keyword.as_str();
        match (holds_in(keyword, value), value) {
            (Some(Holds::One), _) => found.push((keyword, None, value)),
            (Some(Holds::ByName), Json::Object(members)) => {
                found.extend(members.iter().map(|(k, v)| (keyword, Some(k.clone()), v)));
            }
            (Some(Holds::Set | Holds::Sequence), Json::Array(items)) => {
                let items = items.iter().enumerate();
                found.extend(items.map(|(i, v)| (keyword, Some(i.to_string()), v)));
            }
            _ => {}
        }
    }
    found
}

/// Calls `each` with every subschema and the keys that lead to it, without following references.
pub fn visit<'a>(schema: &'a Json, each: &mut impl FnMut(&[String], &'a Json)) {
    fn descend<'a>(
        schema: &'a Json,
        path: &mut Vec<String>,
        each: &mut impl FnMut(&[String], &'a Json),
    ) {
        each(path, schema);
        for (keyword, name, child) in children(schema) {
            let length = path.len();
            path.push(keyword.to_owned());
            path.extend(name);
            descend(child, path, each);
            path.truncate(length);
        }
    }
    descend(schema, &mut Vec::new(), each);
}

/// How deeply arrays and objects are nested in a value.
pub(crate) fn depth(value: &Json) -> usize {
    match value {
        Json::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Json::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
