use std::collections::BTreeMap;

use mcp_parity_model::{Decision, Exit, Objection, Reception, Report};
use serde_json::{Value, json};

use super::{decided, examined, reason_ids};
use crate::hosts::DATA;
use crate::{Policy, decide, host_names};

#[test]
fn every_rule_fires_on_one_server_and_not_on_its_neighbour() {
    let mut examples: BTreeMap<String, (Value, Option<String>, Value)> =
        serde_yaml::from_str(include_str!("host_examples.yaml")).unwrap();
    let all = Vec::from_iter(host_names());
    for rule in &DATA.rules {
        let example = examples.remove(&rule.id["host/".len()..]);
        let (breaking, pointer, keeping) = example.expect(&rule.id);
        let found = |report: Report| report.findings.into_iter().find(|one| one.rule == rule.id);
        assert_eq!(found(decided(&keeping, &all)), None);
        let finding = found(decided(&breaking, &all)).expect(&rule.id);
        assert_eq!(finding.pointer, pointer, "{}", rule.id);
        assert!(
            pointer.is_none() || finding.tool_name.is_some(),
            "{}",
            rule.id
        );
    }
    assert_eq!(examples, BTreeMap::new());
}

#[test]
fn every_rule_has_known_hosts_a_source_and_a_date() {
    let month = regex::Regex::new("^20[0-9]{2}-(0[1-9]|1[0-2])$").unwrap();
    for rule in &DATA.rules {
        assert!(!rule.evidence.is_empty(), "{}", rule.id);
        for evidence in &rule.evidence {
            let is_known = |id: &String| DATA.hosts.iter().any(|host| host.id == *id);
            let least = 1 + usize::from(evidence.strength.words() == "several reports");
            assert!(evidence.hosts.iter().all(is_known), "{}", rule.id);
            assert!(month.is_match(&evidence.date), "{}", rule.id);
            assert!(evidence.sources.len() >= least, "{}", rule.id);
        }
    }
}

#[test]
fn a_sound_server_fits_every_host_and_mode() {
    let report = decided(&json!({}), &Vec::from_iter(host_names()));
    assert_eq!(report.findings, []);
    assert_eq!(report.decision, Some(Decision::Ready));
}

#[test]
fn a_refusal_blocks_only_for_a_named_host_and_on_strong_evidence() {
    let dotted = json!({ "tool": { "name": "a.b" } });
    let stdio = json!({ "server": { "transport": "stdio" } });
    let open = json!({ "schema": { "additionalProperties": null } });
    for (server, clients, expected) in [
        (&dotted, &[][..], Decision::Review),
        (&dotted, &["cursor"], Decision::Review),
        (&dotted, &["claude-api"], Decision::Blocked),
        (&dotted, &["claude"], Decision::Blocked),
        (&dotted, &["claude-strict"], Decision::Blocked),
        (&dotted, &["claude-desktop"], Decision::Review),
        (&dotted, &["claude-code"], Decision::Review),
        (&json!({ "tools": 101 }), &["windsurf"], Decision::Review),
        (&json!({ "tools": 81 }), &["cursor"], Decision::Ready),
        (&stdio, &[], Decision::Ready),
        (&stdio, &["chatgpt"], Decision::Blocked),
        (&open, &["openai"], Decision::Ready),
        (&open, &["openai-strict"], Decision::Blocked),
    ] {
        let report = decided(server, clients);
        assert_eq!(report.decision, Some(expected), "{server} {clients:?}");
        assert_eq!(
            report.exit_code == Exit::Failure,
            expected == Decision::Blocked
        );
    }
}

#[test]
fn an_accepted_refusal_gives_no_reason_and_stays_in_the_table() {
    let mut report = examined(&json!({ "tool": { "name": "a.b" } }));
    let entry = r#"{ "rule": "host/tool-name-*", "tool": "a.b", "reason": "Internal" }"#;
    report.runs[0]
        .accept
        .push(serde_json::from_str(entry).unwrap());
    decide(&mut report, &Policy::default());
    assert_eq!(reason_ids(&report), [""; 0]);
    assert_eq!(
        report.findings[0].fix.as_deref(),
        Some("Rename the tool to `a_b`.")
    );
    let of = |id: &str| {
        let host = report.gate[0].hosts.iter().find(|host| host.host == id);
        Objection::worst(host.unwrap().tools.get("a.b").into_iter().flatten())
    };
    assert_eq!(
        ["claude-api", "claude-code", "cursor"].map(of),
        [Reception::Refused, Reception::Altered, Reception::Fits]
    );
}

#[test]
fn a_flood_of_faults_in_one_tool_is_counted() {
    let report = decided(&json!({ "wide": [300, { "const": 1 }] }), &[]);
    let found = report
        .findings
        .iter()
        .filter(|one| one.rule == "host/const");
    let counts: Vec<_> = found.map(|finding| finding.count).collect();
    assert_eq!((counts.len(), counts.iter().sum()), (10, 300));
}
