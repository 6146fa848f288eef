//! Writes `docs/rules.md` from the rule table.

use std::fmt::Write;
use std::path::Path;

use mcp_parity_model::{Revision, Transport};
use mcp_parity_rules::{Rule, all};

use crate::unchecked::UNCHECKED;

fn applies_to(rule: &Rule) -> String {
    let (first, last) = (*rule.revisions.start(), *rule.revisions.end());
    let revisions = match (first == Revision::ALL[0], last == Revision::NEWEST) {
        _ if first == last => first.to_string(),
        (true, true) => "all".to_owned(),
        (true, false) => format!("up to {last}"),
        (false, true) => format!("from {first}"),
        (false, false) => format!("{first} to {last}"),
    };
    let transport = match rule.transports {
        [Transport::Stdio] => Some("stdio".to_owned()),
        [Transport::Http] => Some("Streamable HTTP".to_owned()),
        [Transport::Sse] => Some("HTTP+SSE".to_owned()),
        [_, _] => Some("HTTP".to_owned()),
        _ => None,
    };
    let capability = rule.capability.map(|name| format!("with `{name}`"));
    let parts: Vec<_> = [Some(revisions), transport, capability]
        .into_iter()
        .flatten()
        .collect();
    parts.join(", ")
}

fn page() -> String {
    let area = |rule: &Rule| rule.id.split('/').next().unwrap();
    let mut areas: Vec<_> = all().map(area).collect();
    areas.sort_unstable();
    areas.dedup();
    let mut tables = String::new();
    for name in areas {
        writeln!(tables, "## {name}\n\n| Rule | Level | Revisions | What must hold | Fix |\n|---|---|---|---|---|").unwrap();
        for rule in all().filter(|rule| area(rule) == name) {
            let Rule {
                id,
                link,
                level,
                summary,
                fix,
                ..
            } = rule;
            let (mark, applies_to) = (if rule.is_own { " †" } else { "" }, applies_to(rule));
            writeln!(
                tables,
                "| [`{id}`]({link}){mark} | {level} | {applies_to} | {summary} | {fix} |"
            )
            .unwrap();
        }
        tables.push('\n');
    }
    let page = include_str!("docs_template.md").replace("{tables}\n", &tables);
    let unchecked = UNCHECKED.iter().map(|(ids, asks, reason)| {
        format!("| `{}` | {asks} | {reason} |", ids.replace(' ', "`, `"))
    });
    page.replace("{count}", &all().count().to_string())
        .replace("{unchecked}", &Vec::from_iter(unchecked).join("\n"))
}

#[test]
fn the_rules_page_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some_and(|value| value == "1") {
        std::fs::write(&path, page()).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).is_ok_and(|text| text == page());
    assert!(
        is_current,
        "docs/rules.md is out of date; run `UPDATE_DOCS=1 cargo test -p mcp-parity-rules`"
    );
}
