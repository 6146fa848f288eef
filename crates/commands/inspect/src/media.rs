//! The pictures and sounds in an answer.

use mcp_parity_model::{Json, Observation};
use serde::Serialize;

const MAX_ITEMS: usize = 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Medium<'a> {
    mime_type: &'a str,
    /// Base64.
    data: &'a str,
}

pub(crate) fn media(seen: &Observation) -> Vec<Medium<'_>> {
    let result = seen.result.as_ref().unwrap_or(&Json::Null);
    let messages = result.items_at("messages").iter();
    let blocks = (result.items_at("content").iter())
        .chain(result.items_at("contents"))
        .chain(messages.filter_map(|message| message.get("content")));
    blocks.filter_map(medium).take(MAX_ITEMS).collect()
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
