//! `accept` entries: the suggested ones as YAML to paste, and the stale ones.

use mcp_parity_model::{Accept, Json, Report};
use unicode_width::UnicodeWidthStr;

use super::page::{INDENT, Page};
use crate::line::{DIM, Label, Line, WIDTH};
use crate::text::is_invisible;

/// An entry is shown whole or not at all: a part of one would excuse more than it should.
const MAX_ENTRY_BYTES: usize = 600;
/// Marks where a line may break; no scalar holds a bare newline.
const COMMA: &str = ",\n";

/// `is_shared` says that the block also stands for other places, which the entries do not cover.
pub(super) fn suggest<'a>(
    page: &mut Page,
    entries: impl IntoIterator<Item = &'a Accept>,
    is_shared: bool,
) {
    let mut unique = Vec::new();
    for fields in entries.into_iter().map(fields) {
        if !unique.contains(&fields) {
            unique.push(fields);
        }
    }
    if unique.is_empty() {
        return;
    }
    let total = unique.len();
    unique.retain(|fields| fields.concat().len() <= page.limit(MAX_ENTRY_BYTES));
    unique.truncate(page.limit(4));
    if unique.is_empty() {
        return page.note(
            "accept",
            "too long to show: see `suggestedAccept` in the JSON report",
        );
    }
    page.note(
        "accept",
        "if this is meant, paste under `accept:` and give the reason",
    );
    unique.iter().for_each(|fields| entry(page, fields));
    if is_shared {
        let comment = "# not for the places under `also in`: rerun for theirs, or widen with `*`";
        page.push(Line::indented(INDENT + 2).styled(DIM, comment));
    }
    if total > unique.len() {
        let more = total - unique.len();
        let comment = format!("# and {more} more, under `suggestedAccept` in the JSON report");
        page.push(Line::indented(INDENT + 2).styled(DIM, comment));
    }
}

pub(super) fn write_stale(page: &mut Page, report: &Report) {
    page.blocks(&report.stale_accepts, |page, stale| {
        page.heading(
            Label::STALE,
            "this `accept` entry excused nothing",
            Line::default(),
        );
        match &stale.position {
            Some(position) => page.source(Some(position)),
            None => {
                let text = fields(stale).join(COMMA).replace('\n', " ");
                page.data("entry", &format!("{{ {text} }}"));
            }
        }
        page.note("reason", &stale.reason);
        page.note(
            "fix",
            "remove it; if the servers still differ, correct what it names",
        );
    });
}

/// A flow mapping, broken only after the commas between its parts.
fn entry(page: &mut Page, fields: &[String]) {
    let mut line = Line::indented(INDENT + 2).text("- {");
    for (index, part) in format!("{} }}", fields.join(COMMA)).lines().enumerate() {
        if index > 0 && line.width() + 1 + part.width() > WIDTH {
            page.push(std::mem::replace(&mut line, Line::indented(INDENT + 5)));
        }
        line = line.text(" ").text(part);
    }
    page.push(line);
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
            let mut page = Page::new(crate::Detail::default());
            suggest(&mut page, [&entry], true);
            let lines = page.lines[1..].iter().map(|line| line.render(false) + "\n");
            let yaml = format!("accept:\n{}", lines.collect::<String>());
            let expected = json!({ "accept": [{
                "case": text, "implementations": ["go", "no"], "value": value, "matches": text,
                "reason": "",
            }] });
            assert_eq!(
                serde_yaml::from_str::<Value>(&yaml).unwrap(),
                expected,
                "{yaml}"
            );
        }
    }
}
