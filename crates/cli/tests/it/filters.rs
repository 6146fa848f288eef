use serde_json::json;

use crate::support::{B_DIFFERS, HELLO, Project};

const SUITE: &str = "
    tool: echo
    category: text
    cases:
      - { name: short, quick: true, input: { text: a } }
      - { name: long, input: { text: abc } }
    ---
    tool: add
    category: maths
    cases:
      - { name: small, quick: true, input: { a: 1, b: 2 } }
    ---
    tool: counter
    category: state
    cases:
      - name: first
";

#[test]
fn filters_select_cases_and_combine() {
    let project = Project::new(&["a"], SUITE);
    let selections: [(_, &[_]); _] = [
        ("", &["short", "long", "small", "first"]),
        ("--categories maths", &["small"]),
        ("--categories maths,state", &["small", "first"]),
        ("--categories maths state", &["small", "first"]),
        ("--categories 'maths state'", &["small", "first"]),
        ("--tools echo", &["short", "long"]),
        ("--tools add,counter", &["small", "first"]),
        ("--tools add --tools counter", &["small", "first"]),
        ("--filter long", &["long"]),
        ("--filter echo/long", &["long"]),
        ("--skip long", &["short", "small", "first"]),
        ("--quick", &["short", "small"]),
        ("--quick --categories text state", &["short"]),
        ("--tools echo add --skip short --filter o", &["long"]),
    ];
    for (arguments, cases) in selections {
        let run = project.test(arguments).exits(0);
        assert_eq!(run.column("results", "testCase"), cases, "{arguments}");
    }
}

#[test]
fn the_environment_can_ask_for_the_quick_cases() {
    let project = Project::new(&["a"], SUITE).env("MCP_TEST_MODE", "quick");
    let run = project.test("").exits(0);
    assert_eq!(run.column("results", "testCase"), ["short", "small"]);
}

#[test]
fn implementations_take_commas_or_spaces() {
    let project = Project::new(&["a", "b", "c"], HELLO);
    for arguments in ["-i a,c", "-i a c", "--implementations a,c", "-i a -i c"] {
        let run = project.test(arguments).exits(0);
        assert_eq!(run.report["implementations"], json!(["a", "c"]));
    }
}

#[test]
fn a_path_after_a_list_is_a_spec() {
    let project = Project::new(&["a", "b"], SUITE)
        .file("other.yaml", HELLO)
        .file("more/nested/other.yml", HELLO);
    for arguments in [
        "-i a b other.yaml",
        "--categories text other.yaml",
        "--tools echo more/",
        "more",
    ] {
        let run = project.test(arguments).exits(0);
        assert_eq!(run.column("results", "testCase"), ["hello"; 2]);
    }
}

#[test]
fn a_misspelt_name_in_a_list_is_not_passed_over() {
    let project = Project::new(&["a"], SUITE);
    project
        .test("--categories text,mahts")
        .exits(2)
        .says(&["mahts"]);
    project
        .test("--tools echo,counetr")
        .exits(2)
        .says(&["counetr"]);
}

#[test]
fn fail_fast_stops_at_the_first_failure() {
    let spec = "
        tool: echo
        cases:
          - { name: passes, input: { text: a } }
          - { name: fails, input: { text: a }, expect: { text: b } }
          - { name: last, input: { text: too-late } }
    ";
    let project = Project::new(&["a"], spec);
    let run = project.test("--fail-fast").exits(1);
    assert_eq!(run.report["complete"], false);
    assert_eq!(run.report["passedTests"], 1);
    assert!(!project.was_sent("too-late"));
    let run = project.test("").exits(1);
    assert_eq!(run.statuses(), ["passed", "failed", "passed"]);
}

#[test]
fn fail_fast_stops_at_a_divergence_too() {
    let later = format!("{B_DIFFERS}      - {{ name: later, input: {{ text: too-late }} }}");
    let project = Project::new(&["a", "b"], &later);
    let run = project
        .test("--fail-fast --no-recheck --parallel-impls 1")
        .exits(1);
    assert_eq!(run.comparison("colour")["verdict"], "diverge");
    assert_eq!(run.result("later", "b")["status"], "skipped");
}

#[test]
fn a_case_can_limit_where_it_runs() {
    let spec = "
        tool: pid
        cases:
          - { name: only, onlyFor: [a] }
          - { name: except, skipFor: [a] }
          - { name: needs, requires: [no-such-program] }
    ";
    let run = Project::new(&["a", "b"], spec).test("").exits(0);
    let statuses = [
        "passed", "skipped", "skipped", "passed", "skipped", "skipped",
    ];
    assert_eq!(run.statuses(), statuses);
    assert_eq!(run.verdicts(), ["not-compared"; 3]);
    assert!(run.error("needs", "a").contains("no-such-program"));
}
