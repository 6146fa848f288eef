//! Translates between the names that specs use and the names of one port.

use indexmap::IndexMap;
use mcp_parity_model::{Json, Object};
use mcp_parity_spec::Rename;

pub(crate) type Renames = IndexMap<String, Rename>;

/// Rewrites the params of a `tools/call` for the port.
pub(crate) fn to_port(renames: &Renames, params: &mut Json) {
    let rename = params.str_at("name").and_then(|tool| renames.get(tool));
    let (Some(rename), Some(params)) = (rename, params.as_object_mut()) else {
        return;
    };
    if let Some(tool) = &rename.tool {
        params.insert("name".to_owned(), tool.as_str().into());
    }
    if let Some(arguments) = params.get_mut("arguments").and_then(Json::as_object_mut) {
        rename_keys(arguments, |name| rename.args.get(name));
    }
}

/// Renames the top-level keys of exact JSON text, and leaves every other byte alone.
pub(crate) fn exact_to_port(rename: &Rename, text: &str) -> String {
    let mut renamed = String::new();
    let (mut rest, mut depth) = (text, 0_i64);
    while let Some(start) = rest.find('"') {
        let (between, from_quote) = rest.split_at(start);
        depth += between.matches(['{', '[']).count() as i64;
        depth -= between.matches(['}', ']']).count() as i64;
        let (string, after) = from_quote.split_at(string_length(from_quote));
        let is_key = depth == 1 && after.trim_start().starts_with(':');
        let key = Json::parse(string).ok().filter(|_| is_key);
        let new_key = key.and_then(|key| rename.args.get(key.as_str()?));
        renamed.push_str(between);
        renamed.push_str(&new_key.map_or(string.to_owned(), |key| Json::from(&**key).to_string()));
        rest = after;
    }
    renamed + rest
}

fn string_length(from_quote: &str) -> usize {
    let mut escaped = false;
    let closes = |byte: u8| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    };
    from_quote
        .bytes()
        .skip(1)
        .position(closes)
        .map_or(from_quote.len(), |index| index + 2)
}

/// The port's tool definitions as if it used the specs' names.
pub(crate) fn from_port(renames: &Renames, tools: &[Json]) -> Vec<Json> {
    let mut definitions = Vec::new();
    for tool in tools {
        let Some(name) = tool.str_at("name") else {
            continue;
        };
        let standing_for = renames
            .iter()
            .filter(|(own, to)| to.tool.as_ref().unwrap_or(own) == name);
        definitions
            .extend(standing_for.map(|(own, rename)| definition_from_port(tool, own, rename)));
        if !renames.contains_key(name) {
            definitions.push(tool.clone());
        }
    }
    definitions
}

fn definition_from_port(tool: &Json, name: &str, rename: &Rename) -> Json {
    let own_name = |port: &str| {
        rename
            .args
            .iter()
            .find(|(_, to)| *to == port)
            .map(|(own, _)| own)
    };
    let mut members = tool.as_object().cloned().unwrap_or_default();
    members.insert("name".to_owned(), name.into());
    if let Some(schema) = members.get_mut("inputSchema").and_then(Json::as_object_mut) {
        if let Some(properties) = schema.get_mut("properties").and_then(Json::as_object_mut) {
            rename_keys(properties, own_name);
        }
        if let Some(Json::Array(required)) = schema.get_mut("required") {
            for item in required {
                if let Some(own) = item.as_str().and_then(own_name) {
                    *item = own.as_str().into();
                }
            }
        }
    }
    Json::Object(members)
}

fn rename_keys<'a>(members: &mut Object, new_name: impl Fn(&str) -> Option<&'a String>) {
    let renamed = members
        .drain(..)
        .map(|(key, value)| (new_name(&key).cloned().unwrap_or(key), value));
    *members = renamed.collect();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_text_changes_only_in_its_own_keys() {
        let mut rename = Rename::default();
        rename.args.insert("path".into(), "uri".into());
        let text = r#"{"a": {"path": 1e2}, "b": "\"path\": {", "path" : "path"}"#;
        let renamed = r#"{"a": {"path": 1e2}, "b": "\"path\": {", "uri" : "path"}"#;
        assert_eq!(exact_to_port(&rename, text), renamed);
    }
}
