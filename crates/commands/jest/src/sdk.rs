//! What the TypeScript SDK's client makes of a reply, which is what mcp-jest judges.

use mcp_parity_model::{Json, Object, Observation, Outcome, excerpt};
use mcp_parity_schema::SchemaValidator;

use crate::javascript::as_parsed;
use crate::suite::TestKind;

/// The result, or what the SDK would have thrown.
pub(crate) fn result(observation: &Observation) -> Result<&Json, String> {
    let error = observation.error.as_ref().unwrap_or(&Json::Null);
    match (observation.outcome, &observation.result) {
        (Outcome::Success | Outcome::ToolError, Some(result)) => Ok(result),
        (Outcome::RpcError, _) => Err(format!(
            "MCP error {}: {}",
            excerpt(&error.get("code").unwrap_or(&Json::Null).to_string(), 40),
            excerpt(error.str_at("message").unwrap_or_default(), 2000)
        )),
        (outcome, _) => Err(observation.detail.clone().unwrap_or(outcome.to_string())),
    }
}

/// As [`result`], checked, and without the members of its blocks that the SDK does not know.
pub(crate) fn parsed(kind: TestKind, observation: &Observation) -> Result<Json, String> {
    let mut result = as_parsed(result(observation)?);
    reshape(kind, &mut result).map_err(|problem| format!("the result is not valid: {problem}"))?;
    Ok(result)
}

/// The SDK holds a tool to its `outputSchema`.
pub(crate) fn check_output(result: &Json, schema: &Json) -> Result<(), String> {
    let fits = |output| SchemaValidator::compile(schema)?.takes(output);
    match result.get("structuredContent") {
        None if result.get("isError") == Some(&true.into()) => Ok(()),
        None => Err("it has an output schema, but gave no structured content".to_owned()),
        Some(output) if fits(output) == Some(false) => {
            Err("its structured content does not fit its output schema".to_owned())
        }
        Some(_) => Ok(()),
    }
}

type Checked = Result<(), String>;

fn reshape(kind: TestKind, result: &mut Json) -> Checked {
    let members = object(result)?;
    match kind {
        TestKind::Tool => {
            for (key, wanted) in [("isError", "boolean"), ("structuredContent", "object")] {
                if members
                    .get(key)
                    .is_some_and(|value| value.type_name() != wanted)
                {
                    return Err(format!("`{key}` is no {wanted}"));
                }
            }
            let content = members.entry("content".to_owned());
            content.or_insert(Json::Array(Vec::new()));
            each(members, "content", block)
        }
        TestKind::Resource => each(members, "contents", contents),
        TestKind::Prompt => each(members, "messages", |message| {
            if !matches!(message.str_at("role"), Some("user" | "assistant")) {
                return Err("`role` is neither user nor assistant".to_owned());
            }
            let members = keep(message, &["role"], &["content"])?;
            block(members.get_mut("content").ok_or("`content` is missing")?)
        }),
    }
}

fn object(value: &mut Json) -> Result<&mut Object, &'static str> {
    value.as_object_mut().ok_or("it is no object")
}

fn each(members: &mut Object, key: &str, check: fn(&mut Json) -> Checked) -> Checked {
    let Some(Json::Array(items)) = members.get_mut(key) else {
        return Err(format!("`{key}` is no array"));
    };
    let mut items = items.iter_mut().enumerate();
    items.try_for_each(|(index, item)| {
        check(item).map_err(|why| format!("in {key}[{index}], {why}"))
    })
}

/// Demands the `strings`, and drops all but them and the `others`.
fn keep<'a>(
    value: &'a mut Json,
    strings: &[&str],
    others: &[&str],
) -> Result<&'a mut Object, String> {
    if let Some(key) = strings.iter().find(|key| value.str_at(key).is_none()) {
        return Err(format!("`{key}` is no string"));
    }
    let members = object(value)?;
    members.retain(|key, _| strings.iter().chain(others).any(|known| known == key));
    Ok(members)
}

fn block(block: &mut Json) -> Checked {
    let (strings, own): (&[&str], &[&str]) = match block.str_at("type") {
        Some("text") => (&["text"], &[]),
        Some("image" | "audio") => (&["data", "mimeType"], &[]),
        Some("resource") => (&[], &["resource"]),
        Some("resource_link") => (
            &["uri", "name"],
            &["title", "description", "mimeType", "size", "icons"],
        ),
        _ => return Err("`type` is unknown".to_owned()),
    };
    let others = [own, &["type", "annotations", "_meta"]].concat();
    let members = keep(block, strings, &others)?;
    if let Some(annotations) = members.get_mut("annotations") {
        keep(annotations, &[], &["audience", "priority", "lastModified"])
            .map_err(|_| "`annotations` is no object")?;
    }
    match own {
        ["resource"] => contents(members.get_mut("resource").ok_or("`resource` is missing")?),
        _ => Ok(()),
    }
}

fn contents(contents: &mut Json) -> Checked {
    let is_binary = contents.str_at("text").is_none() && contents.get("blob").is_some();
    let payload = if is_binary { "blob" } else { "text" };
    keep(contents, &["uri", payload], &["mimeType", "_meta"]).map(drop)
}
