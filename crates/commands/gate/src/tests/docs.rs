//! Keeps the tables of `docs/gate.md` true to the rules.

use crate::hosts::DATA;
use crate::surface::RULES;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/gate.md");
const MARK: &str = "<!-- The rest is generated from crates/commands/gate by `UPDATE_DOCS=1 cargo test -p mcp-parity-gate`. -->\n";

fn generated() -> String {
    let mut page = "\n## Rules of the tool surface\n\n| Rule | Severity | Found when | Fix |\n|---|---|---|---|\n".to_owned();
    for rule in RULES {
        let severity = rule
            .severity
            .map_or("a note".to_owned(), |one| one.to_string());
        page += &format!(
            "| `{}` | {severity} | {} | {} |\n",
            rule.id, rule.title, rule.fix
        );
    }
    page += "\n## Names for `--clients`\n\n| Host | Names | Rules |\n|---|---|--:|\n";
    for host in &DATA.hosts {
        let names = Vec::from_iter(host.names().map(|name| format!("`{name}`"))).join(", ");
        let rules = DATA.rules.iter().filter_map(|rule| rule.evidence_on(host));
        let mode = host.mode_of.as_ref().map_or("", |_| " (only if named)");
        page += &format!("| {}{mode} | {names} | {} |\n", host.name, rules.count());
    }
    page += "\n## Host rules\n\n| Rule | What must hold | Otherwise | Fix |\n|---|---|---|---|\n";
    for rule in &DATA.rules {
        let evidence = rule.evidence.iter().map(|one| {
            let hosts = DATA
                .hosts
                .iter()
                .filter(|host| one.hosts.contains(&host.id));
            let hosts = Vec::from_iter(hosts.map(|host| host.name.as_str())).join(", ");
            let links = one
                .sources
                .iter()
                .enumerate()
                .map(|(index, url)| match index {
                    0 => format!("[{}]({url})", one.strength.words()),
                    _ => format!("[{}]({url})", index + 1),
                });
            let links = Vec::from_iter(links).join(", ");
            format!(
                "**{hosts}**, {}: {} ({links}, {})",
                one.effect, one.does, one.date
            )
        });
        let evidence = Vec::from_iter(evidence).join("<br>");
        page += &format!(
            "| `{}` | {} | {evidence} | {} |\n",
            rule.id, rule.asks, rule.fix
        );
    }
    page
}

#[test]
fn the_page_lists_every_rule() {
    let page = std::fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let (written, tables) = page.split_once(MARK).unwrap();
    match std::env::var_os("UPDATE_DOCS") {
        Some(_) => std::fs::write(PAGE, [written, MARK, &generated()].concat()).unwrap(),
        None => assert!(tables == generated(), "run the tests with UPDATE_DOCS=1"),
    }
}
