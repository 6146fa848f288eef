//! An `accept` entry, or `compare` settings, as YAML to paste.

use mcp_parity_model::yaml::{flow_item, scalar};
use mcp_parity_model::{Accept, CompareSettings, Json};

/// The entry as an item of the `accept` list.
pub(crate) fn lines(entry: &Accept, width: usize) -> Vec<String> {
    let text = |text: &Option<String>| text.as_deref().map(Json::from);
    let list = |items: Vec<Json>| (!items.is_empty()).then_some(Json::Array(items));
    let ids = entry.implementations.iter().map(|id| id.as_str().into());
    let revisions = entry.revisions.iter().map(|one| one.as_str().into());
    let fields = [
        ("case", text(&entry.case)),
        ("tool", text(&entry.tool)),
        ("rule", text(&entry.rule)),
        ("implementations", list(ids.collect())),
        ("revisions", list(revisions.collect())),
        ("kind", entry.kind.map(|kind| kind.to_string().into())),
        ("path", text(&entry.path)),
        ("value", entry.value.clone()),
        ("others", entry.others.clone()),
        ("matches", text(&entry.matches)),
        ("reason", Some(entry.reason.as_str().into())),
    ];
    let present = fields.into_iter().filter_map(|(k, v)| Some((k, v?)));
    flow_item(&Json::object(present), width)
}

/// The `ignore` paths and `mask` patterns of `settings`, under `compare:`.
pub(crate) fn compare_lines(settings: &CompareSettings) -> Vec<String> {
    let mut lines = vec!["compare:".to_owned()];
    for (key, items) in [("ignore", &settings.ignore), ("mask", &settings.mask)] {
        lines.extend((!items.is_empty()).then(|| format!("  {key}:")));
        lines.extend(items.iter().map(|item| format!("    - {}", scalar(item))));
    }
    lines
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_pasted_suggestion_reads_back_as_it_was() {
        let texts = [
            "",
            "5",
            "No",
            "null",
            "a: b # c",
            " x ",
            "{{ dir }}/é",
            "it's \\d+ \"q\"",
            "*a",
            "~",
            "a\r\n\tb\\",
            "\x1b[31m\u{85}\u{7f}\u{202e}\u{feff}\u{ffff}\u{e0041}😀",
            "1e3",
            "inf",
        ];
        for text in texts {
            let value = json!({ text: [text, null, 5, 1.5, true, {}], "k": "x".repeat(90) });
            let mut entry = Accept::default();
            entry.case = Some(text.into());
            entry.matches = Some(text.into());
            entry.value = Some(value.clone().into());
            entry.implementations = vec!["go".into(), "no".into()];
            entry.revisions = vec![mcp_parity_model::Revision::V2025_11_25];
            let yaml = format!("accept:\n{}", lines(&entry, 80).join("\n"));
            let expected = json!({ "accept": [{
                "case": text, "implementations": ["go", "no"], "value": value, "matches": text,
                "revisions": ["2025-11-25"], "reason": "",
            }] });
            assert_eq!(
                serde_yaml::from_str::<Value>(&yaml).unwrap(),
                expected,
                "{yaml}"
            );
        }
    }
}
