//! An `accept` entry, or `compare` settings, as YAML to paste.

use mcp_parity_model::{Accept, CompareSettings, Json};
use unicode_width::UnicodeWidthStr;

use crate::text::is_invisible;

/// Marks where a line may break; no scalar holds a bare newline.
const COMMA: &str = ",\n";

/// A list item that is a flow mapping, broken only after the commas between its parts.
pub(crate) fn lines(entry: &Accept, width: usize) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), "- {".to_owned());
    let parts = format!("{} }}", fields(entry).join(COMMA));
    let mut used = line.len();
    for (index, part) in parts.lines().enumerate() {
        if index > 0 && used + 1 + part.width() > width {
            lines.push(std::mem::replace(&mut line, "   ".to_owned()));
            used = line.len();
        }
        line.extend([" ", part]);
        used += 1 + part.width();
    }
    lines.push(line);
    lines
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

fn fields(entry: &Accept) -> Vec<String> {
    let ids: Vec<_> = entry.implementations.iter().map(|id| scalar(id)).collect();
    let fields = [
        ("case", entry.case.as_deref().map(scalar)),
        ("tool", entry.tool.as_deref().map(scalar)),
        ("rule", entry.rule.as_deref().map(scalar)),
        (
            "implementations",
            Some(format!("[{}]", ids.join(", "))).filter(|_| !ids.is_empty()),
        ),
        (
            "revisions",
            Some(format!(
                "[{}]",
                Vec::from_iter(entry.revisions.iter().map(|r| r.as_str())).join(", ")
            ))
            .filter(|_| !entry.revisions.is_empty()),
        ),
        ("kind", entry.kind.map(|kind| kind.to_string())),
        ("path", entry.path.as_deref().map(scalar)),
        ("value", entry.value.as_ref().map(flow)),
        ("matches", entry.matches.as_deref().map(scalar)),
        ("reason", Some(scalar(&entry.reason))),
    ];
    let present = fields.into_iter();
    present
        .filter_map(|(key, value)| Some(format!("{key}: {}", value?)))
        .collect()
}

fn flow(value: &Json) -> String {
    match value {
        Json::String(text) => scalar(text),
        Json::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(flow)).join(COMMA)),
        Json::Object(members) => {
            let pair = |(key, value): (&String, _)| format!("{}: {}", scalar(key), flow(value));
            format!(
                "{{{}}}",
                Vec::from_iter(members.iter().map(pair)).join(COMMA)
            )
        }
        other => other.to_string(),
    }
}

/// A string in the lightest YAML spelling that reads back as that string.
fn scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-/".contains(c))
        && !KEYWORDS.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_word {
        return text.to_owned();
    }
    if text.contains(['\\', '"']) && !text.contains(is_invisible) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' | '\r' | '\t' => c.escape_default().to_string(),
        '\0'..='\u{ffff}' if is_invisible(c) => format!("\\u{:04x}", u32::from(c)),
        c if is_invisible(c) => format!("\\U{:08x}", u32::from(c)),
        c => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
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
