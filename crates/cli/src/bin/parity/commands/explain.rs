//! `parity validate --explain`.

use mcp_parity_model::{Exit, Revision, nearest, wildcard};
use mcp_parity_rules::{Rule, all};
use serde_json::{Value, json};

use crate::execution::print;
use crate::problem::Problem;

/// In the `pattern`, `*` stands for any text.
pub(crate) fn run(pattern: &str, as_json: bool) -> Result<Exit, Problem> {
    let rules: Vec<_> = all().filter(|rule| wildcard(pattern, rule.id)).collect();
    if rules.is_empty() {
        let help = match nearest(pattern, all().map(|rule| rule.id)) {
            Some(id) => format!("did you mean `{id}`?"),
            None => "--explain '*' shows them all".to_owned(),
        };
        return Err(Problem::usage(
            format!("there is no rule `{pattern}`"),
            help,
        ));
    }
    let text = match as_json {
        true => format!("{:#}", Value::from_iter(rules.into_iter().map(to_json))),
        false => Vec::from_iter(rules.into_iter().map(to_text)).join("\n\n"),
    };
    print(|out| writeln!(out, "{text}"))?;
    Ok(Exit::Success)
}

fn revisions(rule: &Rule) -> Vec<&'static str> {
    let revisions = Revision::ALL
        .iter()
        .filter(|one| rule.revisions.contains(one));
    revisions.map(|revision| revision.as_str()).collect()
}

fn to_json(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "level": rule.level,
        "summary": rule.summary,
        "revisions": revisions(rule),
        "transports": rule.transports,
        "capability": rule.capability,
        "own": rule.is_own,
        "fix": rule.fix,
        "link": rule.link,
    })
}

fn to_text(rule: &Rule) -> String {
    let transports = rule.transports.iter().map(ToString::to_string);
    let source = "parity's own; the specification does not demand it";
    let facts = [
        ("level", Some(rule.level.to_string())),
        ("revisions", Some(revisions(rule).join(", "))),
        ("transports", Some(Vec::from_iter(transports).join(", "))),
        ("capability", rule.capability.map(str::to_owned)),
        ("source", rule.is_own.then(|| source.to_owned())),
        ("fix", Some(rule.fix.to_owned())),
        ("see", Some(rule.link.to_owned())),
    ];
    let facts = facts
        .into_iter()
        .filter_map(|(key, value)| Some(format!("\n  {key:<11} {}", value?)));
    format!(
        "{}\n  {}\n{}",
        rule.id,
        rule.summary,
        String::from_iter(facts)
    )
}
