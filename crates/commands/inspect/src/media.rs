//! The pictures, sounds and resources in an answer.

use mcp_parity_model::{Json, Observation, excerpt};
use serde::Serialize;

const MAX_ITEMS: usize = 20;
const MAX_CHARS: usize = 8_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Medium<'a> {
    mime_type: &'a str,
    /// Base64.
    data: &'a str,
}

fn blocks(seen: &Observation) -> impl Iterator<Item = &Json> {
    let result = seen.result.as_ref().unwrap_or(&Json::Null);
    let messages = result.items_at("messages").iter();
    (result.items_at("content").iter())
        .chain(result.items_at("contents"))
        .chain(messages.filter_map(|message| message.get("content")))
}

pub(crate) fn media(seen: &Observation) -> Vec<Medium<'_>> {
    blocks(seen).filter_map(medium).take(MAX_ITEMS).collect()
}

fn medium(block: &Json) -> Option<Medium<'_>> {
    let block = block.get("resource").unwrap_or(block);
    let mime_type = block.str_at("mimeType")?;
    let (kind, format) = mime_type.split_once('/')?;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    let data = block.str_at("data").or_else(|| block.str_at("blob"))?;
    (["image", "audio"].contains(&kind) && format.chars().all(is_plain))
        .then_some(Medium { mime_type, data })
}

/// A link to a resource, or one that is embedded.
#[derive(Serialize)]
pub(crate) struct Resource {
    uri: String,
    name: Option<String>,
    text: Option<String>,
}

pub(crate) fn resources(seen: &Observation) -> Vec<Resource> {
    let found = blocks(seen).filter_map(|block| {
        let own = block
            .get("resource")
            .or((block.str_at("type")? == "resource_link").then_some(block))?;
        let part = |key| own.str_at(key).map(|text| excerpt(text, MAX_CHARS));
        Some(Resource {
            uri: part("uri")?,
            name: part("name"),
            text: part("text"),
        })
    });
    found.take(MAX_ITEMS).collect()
}
