use serde_json::json;

use crate::support::{B_DIFFERS, HELLO, Project, assert_mentions};

const WRONG: &str = "
    tool: echo
    cases:
      - name: wrong
        input: { text: apples }
        expect:
          text: oranges
";

#[test]
fn passing_and_agreeing_is_0() {
    let run = Project::new(&["a", "b"], HELLO).test("").exits(0);
    assert_eq!(run.statuses(), ["passed", "passed"]);
    assert_eq!(run.verdicts(), ["agree"]);
    assert_eq!(run.report["findings"], json!([]));
}

#[test]
fn a_failed_case_is_1_even_where_all_agree() {
    let run = Project::new(&["a", "b"], WRONG).test("").exits(1);
    assert_eq!(run.statuses(), ["failed", "failed"]);
    assert_eq!(run.verdicts(), ["agree"]);
    run.says(&["specs/spec.yaml:6", "apples", "oranges", "parity test"]);
}

#[test]
fn a_divergence_is_1_even_where_all_pass() {
    let run = Project::new(&["a", "b"], B_DIFFERS).test("").exits(1);
    assert_eq!(run.statuses(), ["passed", "passed"]);
    assert_eq!(run.verdicts(), ["diverge"]);
    run.says(&["echo/colour", "$.text", "grey", "silver"]);
}

#[test]
fn the_report_has_every_reason_for_its_exit_code() {
    let passed = Project::new(&["a"], HELLO).test("").exits(0);
    assert_eq!(passed.report["exitReasons"], json!(null));
    let project = Project::new(
        &["a --fault banner", "b", "c --fault fail-start"],
        B_DIFFERS,
    );
    let run = project.test("-i a,b").exits(1);
    assert_eq!(
        run.report["exitReasons"],
        json!(["divergence", "broken-rule"])
    );
    let run = project.test("-i b,c").exits(3);
    assert_eq!(
        run.report["exitReasons"],
        json!(["failed-case", "server-unavailable"])
    );
    let run = project.parity("gate a --output-dir out").exits(1);
    assert_eq!(run.report["exitReasons"], json!(["gate-failed"]));
}

#[test]
fn a_broken_rule_is_1_even_where_all_pass() {
    let run = Project::new(&["a --fault banner"], HELLO).test("").exits(1);
    assert_eq!(run.statuses(), ["passed"]);
    assert_eq!(run.finding("stdio/stdout-clean")["level"], "error");
}

#[test]
fn an_unused_accept_entry_is_1_unless_diff_may_need_it() {
    let spec = "
        tool: echo
        cases:
          - { name: generated key, input: { text: a } }
          - { name: generated valid token, input: { text: a } }
          - { name: spaced, call: prompt user, input: { value: { n: 1 } } }
    ";
    let servers = [
        "a --rename-tool 'json=prompt user'",
        "b --rename-tool 'json=prompt user'",
    ];
    for (keys, code) in [
        ("case: echo/generated key", 1),
        ("case: 'echo/generated k*'", 1),
        ("case: echo/generated valid token", 1),
        ("tool: prompt user", 1),
        ("tool: no such tool", 1),
        ("case: 'echo/generated*'", 0),
        ("case: '*/generated invalid, null*'", 0),
        ("tool: prompt greet", 0),
        ("tool: server capabilities", 0),
    ] {
        let entry = format!("accept: [{{ {keys}, implementations: [b], reason: Old }}]");
        let run = Project::new(&servers, spec).configure(&entry).test("");
        assert_eq!(run.report["passedTests"], 6, "{run}");
        assert_eq!(run.report["exitCode"], code, "{keys}\n{run}");
    }
}

#[test]
fn a_warning_is_1_only_under_strict() {
    let project = Project::new(&["a --fault duplicate-tool"], HELLO);
    let run = project.test("").exits(0);
    assert_eq!(run.finding("tools/name-unique")["level"], "warning");
    project.test("--strict").exits(1);
    project.validate("a").exits(0);
    project.validate("a --strict").exits(1);
}

#[test]
fn bad_arguments_are_2_and_named() {
    let project = Project::new(&["alpha"], HELLO);
    for (arguments, cause) in [
        ("test --no-such-flag", "--no-such-flag"),
        ("test --timeout soon", "soon"),
        ("test --protocol 2099-01-01", "2099-01-01"),
        ("test --parallel-tests 0", "--parallel-tests"),
        ("test --env NOVALUE", "--env"),
        ("test --config none.yaml", "none.yaml"),
        ("test --fixture nowhere", "nowhere"),
        ("test none.yaml", "none.yaml"),
        ("test -i alpah", "alpha"),
        ("validate alpah", "alpha"),
    ] {
        project.parity(arguments).exits(2).says(&[cause]);
        assert!(project.journal("start").is_empty(), "{arguments}");
    }
}

#[test]
fn all_mistakes_of_the_specs_are_told_before_anything_starts() {
    let first = "
        tool: echo
        cases:
          - name: typo
            expcet: { text: a }
          - name: regex
            expect: { text: { matches: '(' } }
    ";
    let second = "
        tool: echo
        cases:
          - name: twice
          - name: twice
    ";
    let project = Project::new(&["a"], first)
        .file("specs/second.yaml", second)
        .configure_server("a", "prepare: touch prepared");
    let run = project.test("").exits(2);
    run.says(&["spec.yaml:4", "`expect`", "spec.yaml:6", "second.yaml:4"]);
    assert!(project.journal("start").is_empty());
    assert!(!project.path("prepared").exists());
}

#[test]
fn a_broken_config_is_2_with_its_line() {
    let project = Project::new(&["a"], HELLO).configure("fixtrue: seed");
    project
        .test("")
        .exits(2)
        .says(&["parity.yaml:7", "`fixture`"]);
}

#[test]
fn checking_nothing_is_2() {
    Project::empty()
        .parity("test")
        .exits(2)
        .says(&["parity.yaml"]);
    Project::new(&["a"], HELLO).test("--filter absent").exits(2);
    let skipped = "
        tool: echo
        cases:
          - { name: later, skip: not written yet }
    ";
    let run = Project::new(&["a"], skipped).test("").exits(2);
    assert_eq!(run.statuses(), ["skipped"]);
    assert_mentions(run.error("later", "a"), &["not written yet"]);
}

#[test]
fn a_server_that_cannot_start_is_3_with_its_stderr() {
    let project = Project::new(&["a", "b --fault fail-start"], HELLO);
    let cause = ["status 7", "cannot open the database"];
    let run = project.test("").exits(3).says(&cause);
    assert_eq!(run.statuses(), ["passed", "error"]);
    assert_eq!(run.verdicts(), ["not-compared"]);
    assert_eq!(run.server("b")["status"], "unavailable");
    project.validate("b").exits(3).says(&cause);
}

#[test]
fn a_missing_program_is_3() {
    let run = Project::empty().validate("./no-such-server");
    run.exits(3).says(&["no-such-server"]);
}

#[test]
fn a_server_that_opens_wrongly_is_1() {
    let project = Project::new(&["a --revisions 2025-11-25 --fault wrong-id"], HELLO);
    let run = project.test("").exits(1);
    assert_eq!(run.statuses(), ["error"]);
}

#[test]
fn a_report_that_cannot_be_written_is_3() {
    let project = Project::new(&["a"], HELLO).file("taken", "a file");
    let run = project.parity("test --output-dir taken/reports");
    run.exits(3).says(&["taken/reports"]);
}

#[test]
fn bad_input_outranks_an_unavailable_server_which_outranks_a_failure() {
    let project = Project::new(&["a", "b --fault fail-start"], WRONG);
    let run = project.test("").exits(3);
    assert_eq!(run.statuses(), ["failed", "error"]);
    project.test("--filter absent").exits(2);
    project
        .file("specs/broken.yaml", "tool: [")
        .test("")
        .exits(2);
}
