//! An `accept` entry, or `compare` settings, as YAML to paste.

use std::collections::HashSet;

use mcp_parity_model::yaml::{flow_item, scalar};
use mcp_parity_model::{Accept, Cause, CompareSettings, Json, Report};

/// The entry as an item of the `accept` list.
pub(crate) fn lines(entry: &Accept, width: usize) -> Vec<String> {
    let reason = ("reason", entry.reason.as_str().into());
    flow_item(&Json::object(members(entry).chain([reason])), width)
}

/// The command that accepts a cause.
pub(crate) fn command(cause: &Cause) -> String {
    format!("parity accept {} --reason \"…\"", cause.id)
}

/// The one entry that excuses a cause of the report. None if the report has no way to.
pub fn accept_entry(report: &Report, cause: &Cause, reason: &str) -> Option<Json> {
    let mut entry = vec![
        ("title", cause.title.as_str().into()),
        ("reason", reason.into()),
    ];
    if let Some(digest) = &cause.digest {
        let tools = Json::Array(
            cause
                .tools
                .iter()
                .map(|tool| tool.as_str().into())
                .collect(),
        );
        entry.extend([
            ("cause", cause.id.as_str().into()),
            ("digest", digest.as_str().into()),
            ("tools", tools),
        ]);
        entry.extend(
            report
                .runs
                .iter()
                .any(|run| run.base.is_some())
                .then(|| ("change", true.into())),
        );
        return Some(Json::object(entry));
    }
    let all = report
        .comparisons
        .iter()
        .flat_map(|case| &case.differences)
        .chain(&report.surface);
    let own = all
        .filter(|one| one.cause.as_ref() == Some(&cause.id))
        .flat_map(|one| &one.suggested_accept);
    let mut seen = HashSet::new();
    let differences = Vec::from_iter(
        own.map(|one| Json::object(members(one)))
            .filter(|one| seen.insert(one.to_string())),
    );
    (!differences.is_empty()).then(|| {
        Json::object(
            entry
                .into_iter()
                .chain([("differences", Json::Array(differences))]),
        )
    })
}

/// What the entry excuses.
fn members(entry: &Accept) -> impl Iterator<Item = (&'static str, Json)> {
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
    ];
    fields
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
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
