//! `accept` entries as YAML to paste.

use mcp_parity_model::{Accept, Json};

use crate::text::is_invisible;

/// Entries are shown whole or not at all: a part of one would excuse more than it should.
const MAX_BYTES: usize = 16 * 1024;

pub(super) fn yaml(entries: &[Accept]) -> String {
    let yaml = entries.iter().map(entry).collect::<Vec<_>>().join("\n");
    if yaml.len() > MAX_BYTES {
        return "# Too long to show here. It is in report.json.".to_owned();
    }
    yaml
}

/// A key to a line, each with its value as JSON, which YAML reads as it is.
fn entry(entry: &Accept) -> String {
    let text = |text: &Option<String>| text.as_deref().map(Json::from);
    let ids: Vec<_> = entry
        .implementations
        .iter()
        .cloned()
        .map(Json::from)
        .collect();
    let fields = [
        ("case", text(&entry.case)),
        ("tool", text(&entry.tool)),
        ("rule", text(&entry.rule)),
        (
            "implementations",
            (!ids.is_empty()).then_some(Json::Array(ids)),
        ),
        ("kind", entry.kind.map(|kind| kind.to_string().into())),
        ("path", text(&entry.path)),
        ("value", entry.value.clone()),
        ("matches", text(&entry.matches)),
        ("reason", Some(entry.reason.as_str().into())),
    ];
    let lines = fields.into_iter().filter_map(|(key, value)| {
        let json: String = value?.to_string().chars().map(escaped).collect();
        Some(format!("{key}: {json}"))
    });
    format!("- {}", lines.collect::<Vec<_>>().join("\n  "))
}

/// YAML refuses some characters that JSON allows, and reads others as line breaks.
fn escaped(character: char) -> String {
    match u32::from(character) {
        code if is_invisible(character) && code <= 0xffff => format!("\\u{code:04x}"),
        _ => character.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_reads_back_as_it_was() {
        let mut accept = Accept::default();
        accept.case = Some("read/a: \"b\" #c".into());
        accept.implementations = vec!["no".into(), "go".into()];
        accept.matches = Some(r"^\d+$".into());
        let text = "5\r\n\u{7f}\u{85}\u{2028}\u{feff}🙂";
        accept.value = Some(Json::object([("null", text.into()), ("n", 5.into())]));

        let entries = [accept.clone(), accept];
        let read: serde_json::Value = serde_yaml::from_str(&yaml(&entries)).unwrap();
        assert_eq!(read, serde_json::to_value(&entries).unwrap());
    }

    #[test]
    fn a_long_entry_is_left_out_whole() {
        let mut accept = Accept::default();
        accept.value = Some("x".repeat(MAX_BYTES).into());
        assert!(yaml(&[accept]).starts_with("# Too long"));
    }
}
