//! A tool's definition in the form that is compared, where each cause has one place.

use mcp_parity_model::{Json, Object};
use mcp_parity_schema as schema;

use crate::revisions::Revisions;
use crate::tree::Role;

const HINT_DEFAULTS: [(&str, bool); 4] = [
    ("readOnlyHint", false),
    ("destructiveHint", true),
    ("idempotentHint", false),
    ("openWorldHint", true),
];

const TASK_SUPPORT_DEFAULT: &str = "forbidden";

/// The protocol gives these a meaning only for a tool that is not read-only.
pub(crate) const WRITING_HINTS: [&str; 2] = ["destructiveHint", "idempotentHint"];

/// The definition with its schemas normalised and the protocol's defaults filled in.
pub(crate) fn view(definition: &Json, side: usize, revisions: &Revisions) -> Json {
    let Some(mut tool) = definition.as_object().cloned() else {
        return definition.clone();
    };
    for part in ["inputSchema", "outputSchema"] {
        if let Some(schema) = tool.get_mut(part) {
            *schema = schema_view(schema);
        }
    }
    let has = |part| definition.get(part).is_some() || !revisions.exempts(side, Role::Tool, part);
    if has("annotations")
        && let Some(hints) = object_at(&mut tool, "annotations")
    {
        for (hint, default) in HINT_DEFAULTS {
            hints.entry(hint.to_owned()).or_insert(default.into());
        }
        if hints.get("readOnlyHint") == Some(&Json::Bool(true)) {
            hints.retain(|hint, _| !WRITING_HINTS.contains(&hint.as_str()));
        }
    }
    if has("execution")
        && let Some(execution) = object_at(&mut tool, "execution")
    {
        let support = execution.entry("taskSupport".to_owned());
        support.or_insert(TASK_SUPPORT_DEFAULT.into());
    }
    Json::Object(tool)
}

/// A tool's definition with its schemas normalised and the protocol's defaults filled in.
pub fn tool_view(definition: &Json) -> Json {
    view(definition, 0, &Revisions::default())
}

pub(crate) fn schema_view(schema: &Json) -> Json {
    let mut schema = schema::normalize_schema(schema);
    one_place_per_cause(&mut schema);
    schema
}

/// What the protocol takes a member of `annotations` or `execution` to be where it is not set.
pub(super) fn default_of(part: &str, key: &str) -> Option<Json> {
    match (part, key) {
        ("execution", "taskSupport") => Some(TASK_SUPPORT_DEFAULT.into()),
        ("annotations", _) => {
            let found = HINT_DEFAULTS.iter().find(|(hint, _)| *hint == key);
            found.map(|(_, default)| (*default).into())
        }
        _ => None,
    }
}

fn object_at<'a>(parent: &'a mut Object, key: &str) -> Option<&'a mut Object> {
    let member = parent.entry(key.to_owned());
    member
        .or_insert(Json::Object(Object::new()))
        .as_object_mut()
}

/// `required` becomes a flag for each property, and only `type` tells whether null is allowed.
fn one_place_per_cause(schema: &mut Json) {
    let is_object = schema::types(schema).contains(&"object");
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    if let Some(Json::Array(values)) = keywords.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    let required = match keywords.get("required") {
        Some(Json::Array(names)) => Some(names.clone()),
        None if is_object || keywords.contains_key("properties") => Some(Vec::new()),
        _ => None,
    };
    if let Some(required) = required
        && let Some(properties) = object_at(keywords, "properties")
    {
        let mut flags: Object = (properties.keys())
            .map(|name| (name.clone(), false.into()))
            .collect();
        for name in required.iter().filter_map(Json::as_str) {
            flags.insert(name.to_owned(), true.into());
            let property = properties.entry(name.to_owned());
            property.or_insert(Json::Object(Object::new()));
        }
        keywords.insert("required".to_owned(), Json::Object(flags));
    }
    for (keyword, value) in keywords {
        schema::subschemas_mut(keyword, value)
            .into_iter()
            .for_each(one_place_per_cause);
    }
}
