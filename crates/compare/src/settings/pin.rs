//! How an `accept` entry writes down the value that a server has.

use mcp_parity_model::Json;
use mcp_parity_schema::{sort_key, weight};
use sha2::{Digest, Sha256};

use crate::tree::Node;

/// The longest value, in bytes of JSON, that a suggested entry spells out.
const SHORT_VALUE: usize = 120;
const ABSENT: &str = "<absent>";
const DIGEST: &str = "<digest ";

/// The value itself if it is short and steady, or else a mark that stands for it alone.
pub(crate) fn pin(node: &Node) -> Json {
    let is_mark = |text: &str| text == ABSENT || text.starts_with(DIGEST);
    let holds_json = node.text().is_some_and(|text| text.json.is_some());
    match node.to_json() {
        None => ABSENT.into(),
        Some(value)
            if weight(&value) <= SHORT_VALUE
                && !node.tells_the_time()
                && !holds_json
                && !value.as_str().is_some_and(is_mark) =>
        {
            value
        }
        Some(_) => digest(node).into(),
    }
}

pub(super) fn has_value(node: &Node, pinned: &Json) -> bool {
    match (node.to_json(), pinned.as_str()) {
        (None, mark) => mark == Some(ABSENT),
        (Some(_), Some(mark)) if mark.starts_with(DIGEST) => digest(node) == mark,
        (Some(value), _) => value == *pinned,
    }
}

/// Users store it, so it must stay the same in every release.
fn digest(node: &Node) -> String {
    let hash = Sha256::digest(sort_key(&node.to_steady_json()));
    let hex = hash.iter().take(6).map(|byte| format!("{byte:02x}"));
    format!("{DIGEST}{}>", String::from_iter(hex))
}
