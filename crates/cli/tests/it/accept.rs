use serde_json::json;

use crate::support::{B_DIFFERS, HELLO, Project, items};

fn accepting(servers: &[&str], spec: &str, keys: &str) -> Project {
    let entry = format!("accept: [{{ {keys}, reason: Known upstream }}]");
    Project::new(servers, spec).configure(&entry)
}

#[test]
fn an_accepted_divergence_passes_and_keeps_its_reason() {
    let keys = "case: 'echo/col*', implementations: [b], kind: value, value: silver";
    let run = accepting(&["a", "b"], B_DIFFERS, keys).test("").exits(0);
    assert_eq!(run.verdicts(), ["accepted"]);
    assert_eq!(run.difference("colour")["accepted"], "Known upstream");
}

#[test]
fn an_entry_hides_nothing_that_it_does_not_name() {
    for keys in [
        "implementations: [b], value: gold",
        "implementations: [b], kind: order",
        "implementations: [b], path: $.json.n",
        "implementations: [b], tool: add",
        "implementations: [c]",
    ] {
        let run = accepting(&["a", "b", "c"], B_DIFFERS, keys)
            .test("")
            .exits(1);
        assert_eq!(run.verdicts(), ["diverge"], "{keys}");
    }
}

#[test]
fn the_suggested_entry_excuses_the_divergence() {
    let project = Project::new(&["a", "b", "c"], B_DIFFERS);
    let run = project.test("").exits(1).says(&["accept"]);
    let mut entry = run.difference("colour")["suggestedAccept"][0].clone();
    entry["reason"] = json!("Known upstream");
    let project = project.configure(&format!("accept: [{entry}]"));
    assert_eq!(project.test("").exits(0).verdicts(), ["accepted"]);
}

#[test]
fn an_entry_that_excuses_nothing_is_stale() {
    let project = accepting(&["a", "b"], HELLO, "case: echo/hello, implementations: [b]");
    let run = project.test("").exits(1).says(&["stale", "parity.yaml:10"]);
    assert_eq!(items(&run.report["staleAccepts"]).len(), 1);
}

#[test]
fn an_entry_is_not_stale_if_its_cases_or_servers_did_not_run() {
    let project = accepting(
        &["a", "b", "c"],
        B_DIFFERS,
        "tool: echo, implementations: [b]",
    )
    .file("specs/hello.yaml", HELLO);
    for arguments in ["", "--filter hello", "specs/hello.yaml", "-i a,c", "-i b"] {
        let run = project.test(arguments).exits(0);
        assert_eq!(run.report["staleAccepts"], json!([]), "{arguments}");
    }
    project.validate("a b c").exits(0);
}

#[test]
fn an_entry_in_a_spec_covers_only_that_file() {
    let accepting = "
        tool: echo
        accept: [{ implementations: [b], kind: value, reason: Known upstream }]
        cases:
          - { name: here, input: { text: a, variants: { b: { text: b } } } }
    ";
    let project = Project::new(&["a", "b"], B_DIFFERS)
        .file("specs/other.yaml", accepting)
        .file("specs/third.yaml", &accepting.replace("here", "there"));
    let run = project.test("").exits(1);
    assert_eq!(run.comparison("here")["verdict"], "accepted");
    assert_eq!(run.comparison("there")["verdict"], "accepted");
    assert_eq!(run.report["staleAccepts"], json!([]));
    assert_eq!(run.comparison("colour")["verdict"], "diverge");
}

#[test]
fn a_finding_can_be_accepted() {
    let keys = "rule: stdio/stdout-clean, implementations: [a]";
    let project = accepting(&["a --fault banner", "b --fault banner"], HELLO, keys);
    let run = project.test("-i a").exits(0);
    assert_eq!(
        run.finding("stdio/stdout-clean")["accepted"],
        "Known upstream"
    );
    project.validate("a").exits(0);
    project.validate("b").exits(1);
}

#[test]
fn no_entry_excuses_a_failed_expectation_or_a_dead_server() {
    let spec = "
        tool: echo
        cases:
          - { name: colour, input: { text: a, variants: { b: { text: b } } }, expect: { text: a } }
    ";
    let keys = "case: '*', implementations: [b]";
    let run = accepting(&["a", "b"], spec, keys).test("").exits(1);
    assert_eq!(run.statuses(), ["passed", "failed"]);
    let dead = accepting(&["a", "b --fault fail-start"], HELLO, keys);
    dead.test("").exits(3);
}

#[test]
fn an_entry_needs_a_reason() {
    let project = Project::new(&["a", "b"], B_DIFFERS);
    let project = project.configure("accept: [{ tool: echo, implementations: [b] }]");
    project
        .test("")
        .exits(2)
        .says(&["reason", "parity.yaml:10"]);
}

#[test]
fn an_entry_applies_and_goes_stale_only_under_its_revisions() {
    let keys = "tool: echo, implementations: [b], revisions: [2025-11-25]";
    let needed = accepting(&["a", "b"], B_DIFFERS, keys);
    needed.test("--protocol 2025-11-25").exits(0);
    let run = needed.test("").exits(1);
    assert_eq!(run.verdicts(), ["diverge"]);
    assert_eq!(run.report["staleAccepts"], json!([]));

    let needless = accepting(&["a", "b"], HELLO, keys);
    needless.test("").exits(0);
    needless.test("--protocol 2025-06-18").exits(0);
    for arguments in ["--protocol 2025-11-25", "--protocol all"] {
        needless.test(arguments).exits(1).says(&["stale"]);
    }
}

#[test]
fn a_finding_is_accepted_only_under_the_entrys_revisions() {
    let keys = "rule: 'stdio/stdout-*', revisions: [2025-11-25]";
    let project = accepting(&["a --fault banner"], HELLO, keys);
    project.test("--protocol 2025-11-25").exits(0);
    project.test("--protocol 2025-06-18").exits(1);
}

#[test]
fn a_suggestion_names_the_revisions_that_need_it() {
    let project = Project::new(&["a", "b --revisions 2025-06-18,2025-11-25"], B_DIFFERS);
    let run = project.test("--protocol all").exits(1);
    run.says(&[r#"revisions: ["2025-06-18", "2025-11-25"]"#]);
    let run = project.test("").exits(1);
    assert!(run.difference("colour")["suggestedAccept"][0]["revisions"].is_null());
}

#[test]
fn an_unknown_rule_or_revision_is_a_mistake() {
    for (keys, help) in [
        ("rule: stdio/stdout-claen", "`stdio/stdout-clean`?"),
        ("rule: 'nothing/*'", "there is no rule"),
        (
            "implementations: [a], revisions: [2025-11-26]",
            "2025-11-25",
        ),
    ] {
        let project = accepting(&["a", "b"], HELLO, keys);
        project.test("").exits(2).says(&["parity.yaml:10", help]);
        project.validate("a").exits(2);
    }
    let spec = "{ tool: add, accept: [{ rule: nope, reason: r }], cases: [{ name: n }] }";
    let project = Project::new(&["a"], HELLO).file("specs/add.yaml", spec);
    project.test("").exits(2).says(&["add.yaml:1", "no rule"]);
}
