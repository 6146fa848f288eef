//! Runs the scenarios in `transcripts/`. Each is a heading and a script:
//!
//! ```text
//! # RULE REVISIONS [LEVEL] [| WORDS IN THE MESSAGE]…
//! a script with <<the fault||what is right>>
//! ```
//!
//! With the fault, the script must give that one finding; without it, none, and the rule must
//! count as passed. Under the rule `nothing`, it must give none. Revisions are digits, from 1 for
//! the oldest, or `-` for a script that does its own opening.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use mcp_parity_model::{Coverage, Json, Level, Revision};
use mcp_parity_rules::{
    Watched, all, check_category, check_client_info, check_other_connection, check_tool_count, find,
};
use regex::Regex;

use crate::script::Player;

fn scenarios() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/transcripts");
    let files = fs::read_dir(folder).unwrap();
    let text: String = files
        .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    let text = format!("\n{text}");
    let scenarios = text
        .split("\n# ")
        .skip(1)
        .map(|text| text.split_once('\n').unwrap());
    scenarios
        .map(|(heading, script)| (heading.to_owned(), script.to_owned()))
        .collect()
}

fn run(revision: Option<Revision>, script: &str) -> Watched {
    let mut player = Player::new(revision);
    player.play(script);
    player.finish()
}

fn status(watched: &Watched, rule: &str) -> Coverage {
    watched
        .coverage
        .iter()
        .find(|entry| entry.rule == rule)
        .unwrap()
        .status
}

fn told(watched: &Watched) -> Vec<String> {
    let findings = watched.findings.iter();
    findings
        .map(|f| format!("{} {}: {}", f.rule, f.level, f.message))
        .collect()
}

fn problems(heading: &str, script: &str, choice: &Regex) -> Vec<String> {
    let (head, phrases) = heading.split_once(" | ").unwrap_or((heading, ""));
    let words: Vec<_> = head.split(' ').collect();
    let mut problems = Vec::new();
    for digit in words[1].chars() {
        let revision = digit.to_digit(10).map(|n| Revision::ALL[n as usize - 1]);
        let right = run(revision, &choice.replace_all(script, "$2"));
        if !right.findings.is_empty() {
            problems.push(format!(
                "{heading} [{digit}]: a false finding: {:?}",
                told(&right)
            ));
        }
        if words[0] == "nothing" {
            continue;
        }
        let rule = find(words[0]).unwrap_or_else(|| panic!("no such rule: {heading}"));
        if status(&right, rule.id) != Coverage::Passed {
            problems.push(format!("{heading} [{digit}]: not counted as passed"));
        }
        let wrong = run(revision, &choice.replace_all(script, "$1"));
        let level = words
            .get(2)
            .map_or(rule.level.to_string(), |level| level.to_string());
        let is_told = matches!(&told(&wrong)[..], [only] if only.starts_with(&format!("{} {level}:", rule.id))
            && phrases.split(" | ").all(|phrase| only.contains(phrase)));
        if !is_told || status(&wrong, rule.id) != Coverage::Broken {
            problems.push(format!("{heading} [{digit}]: told as {:?}", told(&wrong)));
        }
    }
    problems
}

#[test]
fn each_fault_gives_one_finding_and_its_mending_none() {
    let choice = Regex::new(r"(?s)<<(.*?)\|\|(.*?)>>").unwrap();
    let scenarios = scenarios().into_iter();
    let problems = scenarios.flat_map(|(heading, script)| problems(&heading, &script, &choice));
    let problems: Vec<_> = problems.collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn every_rule_has_a_scenario_and_an_id_of_its_own() {
    let scenarios = scenarios();
    let tested: HashSet<_> = scenarios
        .iter()
        .filter_map(|(h, _)| h.split(' ').next())
        .collect();
    let untested: Vec<_> = all()
        .map(|rule| rule.id)
        .filter(|id| !tested.contains(id))
        .collect();
    // These read no transcript, and have the tests below.
    assert_eq!(
        untested,
        [
            "tools/list-connection-independent",
            "resources/list-connection-independent",
            "prompts/list-connection-independent",
            "meta/client-info-inert",
            "config/tool-count",
            "config/category-tools",
        ]
    );
    assert_eq!(
        all().map(|rule| rule.id).collect::<HashSet<_>>().len(),
        all().count()
    );
}

#[test]
fn a_list_is_held_against_another_listing() {
    let one = BTreeSet::from(["a".to_owned()]);
    let two = BTreeSet::from(["a".to_owned(), "b".to_owned()]);
    for area in ["tools", "resources", "prompts"] {
        let (method, rule) = (
            format!("{area}/list"),
            format!("{area}/list-connection-independent"),
        );
        let check = |second| check_other_connection("demo", &method, &one, second);
        assert_eq!(status(&check(&one), &rule), Coverage::Passed);
        assert_eq!(
            told(&check(&two)),
            [format!(
                "{rule} error: on a second connection, `{method}` also has `b`"
            )]
        );
    }
    let check = |other| check_client_info("demo", "tools/list", &two, other);
    assert_eq!(
        status(&check(&two), "meta/client-info-inert"),
        Coverage::Passed
    );
    assert_eq!(
        told(&check(&one)),
        ["meta/client-info-inert warning: under another `clientInfo`, `tools/list` lacks `b`"]
    );
}

fn tools(names: &[&str]) -> Vec<Json> {
    names
        .iter()
        .map(|name| Json::object([("name", (*name).into())]))
        .collect()
}

#[test]
fn the_tool_count_is_held_against_the_config() {
    let tools = tools(&["a", "b"]);
    assert_eq!(
        told(&check_tool_count("demo", 3, &tools)),
        ["config/tool-count error: the server lists 2 tools, but `expectedToolCount` is 3"]
    );
    let right = check_tool_count("demo", 2, &tools);
    assert!(right.findings.is_empty());
    assert_eq!(status(&right, "config/tool-count"), Coverage::Passed);
}

#[test]
fn a_category_needs_its_tools_and_a_spec() {
    let check = |expected| check_category("demo", "files", expected, &tools(&["a"]));
    let [missing] = &check(&["a", "b"]).findings[..] else {
        panic!("one finding is expected");
    };
    assert_eq!(
        (missing.level, missing.tool_name.as_deref()),
        (Level::Error, Some("b"))
    );
    assert_eq!(check(&[]).findings[0].level, Level::Warning);
    assert!(check(&["a"]).findings.is_empty());
    assert_eq!(
        status(&check(&["a"]), "config/category-tools"),
        Coverage::Passed
    );
}

#[test]
fn a_crash_carries_its_circumstances() {
    let watched = run(Some(Revision::V2025_06_18), "tool ; call ; exit");
    let finding = &watched.findings[0];
    assert_eq!(finding.implementation, "demo");
    assert_eq!(finding.revision, Some(Revision::V2025_06_18));
    assert_eq!(finding.tool_name.as_deref(), Some("t"));
    assert_eq!(finding.case_id.as_deref(), Some("a case"));
    assert_eq!(finding.stderr.as_deref(), Some("last words"));
    assert_eq!(
        finding.fix.as_deref(),
        Some(find("process/crash").unwrap().fix)
    );
    assert!(finding.wire[0].text.contains("tools/call"));
}

#[test]
fn coverage_tells_what_did_not_apply_from_what_did_not_run() {
    let watched = run(Some(Revision::V2025_11_25), "server {tools: {}} ; tool");
    assert_eq!(watched.coverage.len(), all().count());
    assert_eq!(status(&watched, "tools/list-works"), Coverage::Passed);
    assert_eq!(
        status(&watched, "tools/unknown-tool"),
        Coverage::NotExercised
    );
    assert_eq!(
        status(&watched, "prompts/list-works"),
        Coverage::NotApplicable
    );
    assert_eq!(
        status(&watched, "result/type-present"),
        Coverage::NotApplicable
    );
}
