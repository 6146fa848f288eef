//! Tells a snapshot mismatch in mcp-jest's form.

use mcp_parity_model::{Json, excerpt};

const MAX_LINES: usize = 100;
const MAX_VALUE_CHARS: usize = 2000;

/// A `-` line for each stored value that differs, and a `+` line for each live one.
pub(super) fn describe(stored: &Json, live: &Json) -> String {
    let mut lines = Vec::new();
    add(&mut lines, "", Some(stored), Some(live));
    if lines.len() > MAX_LINES {
        lines.truncate(MAX_LINES);
        lines.push("…".to_owned());
    }
    lines.join("\n")
}

fn add(lines: &mut Vec<String>, path: &str, stored: Option<&Json>, live: Option<&Json>) {
    let below = |key: &str| match path {
        "" => key.to_owned(),
        _ => format!("{path}.{key}"),
    };
    match (stored, live) {
        _ if stored == live || lines.len() > MAX_LINES => {}
        (Some(Json::Object(old)), Some(Json::Object(new))) => {
            let added = new.keys().filter(|key| !old.contains_key(*key));
            for key in old.keys().chain(added) {
                add(lines, &below(key), old.get(key), new.get(key));
            }
        }
        (Some(Json::Array(old)), Some(Json::Array(new))) => {
            for index in 0..old.len().max(new.len()) {
                let path = below(&index.to_string());
                add(lines, &path, old.get(index), new.get(index));
            }
        }
        _ => {
            let line = |(sign, value): (char, Option<&Json>)| {
                let value = excerpt(&value?.to_string(), MAX_VALUE_CHARS);
                Some(format!("{sign} {path}: {value}"))
            };
            lines.extend([('-', stored), ('+', live)].into_iter().filter_map(line));
        }
    }
}
