//! The headers in which a stateless request repeats parts of its body.

use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mcp_parity_model::Json;

const ANNOTATION: &str = "x-mcp-header";
const MAX_TOOLS: usize = 100_000;

/// A header's name after `Mcp-Param-`, and the path to its argument.
type Mirror = (String, Vec<String>);

/// The arguments that each listed tool wants in headers.
#[derive(Debug, Default)]
pub(super) struct Routing(HashMap<String, Vec<Mirror>>);

impl Routing {
    /// Learns from any message that holds a page of tools.
    pub(super) fn learn(&mut self, message: &Json) {
        for tool in message
            .get("result")
            .map(|result| result.items_at("tools"))
            .unwrap_or_default()
        {
            if let (Some(name), true) = (tool.str_at("name"), self.0.len() < MAX_TOOLS) {
                self.0.insert(
                    name.to_owned(),
                    mirrored_arguments(tool).unwrap_or_default(),
                );
            }
        }
    }

    pub(super) fn headers(&self, message: &Json) -> Vec<(String, String)> {
        let Some(method) = message.str_at("method") else {
            return Vec::new();
        };
        let mut headers = vec![("mcp-method".to_owned(), encoded(method))];
        let param = |key| message.get("params")?.str_at(key);
        let name = match method {
            "tools/call" | "prompts/get" => param("name"),
            "resources/read" => param("uri"),
            "tasks/get" | "tasks/update" | "tasks/cancel" => param("taskId"),
            _ => None,
        };
        headers.extend(name.map(|name| ("mcp-name".to_owned(), encoded(name))));
        let mirrors = name
            .filter(|_| method == "tools/call")
            .and_then(|tool| self.0.get(tool));
        let arguments = message
            .get("params")
            .and_then(|params| params.get("arguments"));
        for (header, path) in mirrors.into_iter().flatten() {
            let value =
                arguments.and_then(|all| path.iter().try_fold(all, |value, key| value.get(key)));
            let text = match value {
                Some(Json::String(text)) => encoded(text),
                Some(Json::Bool(flag)) => flag.to_string(),
                Some(Json::Number(number)) => number
                    .as_i64()
                    .map_or(number.to_string(), |n| n.to_string()),
                _ => continue,
            };
            headers.push((format!("mcp-param-{}", header.to_ascii_lowercase()), text));
        }
        headers
    }
}

/// A stateless HTTP client must drop a tool of which this is false.
pub fn has_valid_header_annotations(tool: &Json) -> bool {
    mirrored_arguments(tool).is_some()
}

/// The arguments that a tool wants in headers: each header's name after `Mcp-Param-`, and the
/// path to its argument. `None` if an annotation is malformed, repeated or out of place.
pub fn mirrored_arguments(tool: &Json) -> Option<Vec<Mirror>> {
    let Some(schema) = tool.get("inputSchema") else {
        return Some(Vec::new());
    };
    let mut found = Vec::new();
    collect(schema, &mut Vec::new(), &mut found)?;
    let names: HashSet<_> = found
        .iter()
        .map(|(name, _)| name.to_ascii_lowercase())
        .collect();
    (names.len() == found.len() && found.len() == count_annotations(schema)).then_some(found)
}

fn collect(schema: &Json, path: &mut Vec<String>, found: &mut Vec<Mirror>) -> Option<()> {
    for (key, property) in schema
        .get("properties")
        .and_then(Json::as_object)
        .into_iter()
        .flatten()
    {
        path.push(key.clone());
        if let Some(annotation) = property.get(ANNOTATION) {
            let name = annotation.as_str().filter(|name| is_token(name))?;
            let declared = property.get("type")?;
            let types = declared
                .as_array()
                .unwrap_or(std::slice::from_ref(declared));
            let plain = |one: &Json| {
                matches!(
                    one.as_str(),
                    Some("string" | "integer" | "boolean" | "null")
                )
            };
            (types.iter().all(plain) && declared.as_str() != Some("null")).then_some(())?;
            found.push((name.to_owned(), path.clone()));
        }
        collect(property, path, found)?;
        path.pop();
    }
    Some(())
}

fn count_annotations(value: &Json) -> usize {
    match value {
        Json::Array(items) => items.iter().map(count_annotations).sum(),
        Json::Object(members) => members
            .iter()
            .map(|(key, member)| match key.as_str() {
                // An object there is a property that happens to have the name.
                ANNOTATION if member.as_object().is_none() => 1,
                "const" | "default" | "enum" | "examples" if member.get("type").is_none() => 0,
                _ => count_annotations(member),
            })
            .sum(),
        _ => 0,
    }
}

fn is_token(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&b))
}

fn encoded(value: &str) -> String {
    let plain = value.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && value.trim() == value
        && !(value.starts_with("=?base64?") && value.ends_with("?="));
    if plain {
        value.to_owned()
    } else {
        format!("=?base64?{}?=", STANDARD.encode(value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tool(properties: &str) -> String {
        format!(r#"{{"name":"t","inputSchema":{{"type":"object","properties":{{{properties}}}}}}}"#)
    }

    #[test]
    fn annotated_arguments_are_mirrored_and_encoded() {
        let tool = tool(
            r#""city":{"type":"string","x-mcp-header":"City"},"none":{"type":"string","x-mcp-header":"None"},
            "in":{"properties":{"n":{"type":"integer","x-mcp-header":"N"}}}"#,
        );
        let mut routing = Routing::default();
        routing.learn(&Json::parse(&format!(r#"{{"result":{{"tools":[{tool}]}}}}"#)).unwrap());
        let call = r#"{"method":"tools/call","params":{"name":"t","arguments":{"city":"a\r\nb","none":null,"in":{"n":2.0}}}}"#;
        let headers = routing.headers(&Json::parse(call).unwrap());
        let lines: Vec<_> = headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}"))
            .collect();
        assert_eq!(
            lines,
            [
                "mcp-method: tools/call",
                "mcp-name: t",
                "mcp-param-city: =?base64?YQ0KYg==?=",
                "mcp-param-n: 2"
            ]
        );
    }

    #[test]
    fn a_bad_annotation_invalidates_the_tool() {
        for properties in [
            r#""a":{"type":"string","x-mcp-header":""}"#,
            r#""a":{"type":"string","x-mcp-header":"A B"}"#,
            r#""a":{"type":"number","x-mcp-header":"A"}"#,
            r#""a":{"type":"array","items":{"type":"string","x-mcp-header":"A"}}"#,
            r#""a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}"#,
        ] {
            assert!(
                !has_valid_header_annotations(&Json::parse(&tool(properties)).unwrap()),
                "{properties}"
            );
        }
    }
}
