//! The further passes that tell volatile values from real differences.

use serde_json::json;

use crate::support::{B_DIFFERS, HELLO, Project, items};

const PID: &str = "
    tool: pid
    cases:
      - name: own
";

const AFTER_A_WRITE: &str = "
    tool: pid
    cases:
      - name: early
      - { name: counts, call: counter }
      - name: late
";

fn calls(project: &Project, tool: &str) -> usize {
    let (read, name) = (project.journal("read"), format!(r#""name":"{tool}""#));
    read.iter().filter(|line| line.contains(&name)).count()
}

#[test]
fn a_value_that_changes_everywhere_is_volatile_and_the_printed_lines_spare_the_pass() {
    let project = Project::new(&["a", "b"], PID);
    let run = project.test("").exits(0).says(&["VOLATILE pid", "pass 2"]);
    assert_eq!(run.verdicts(), ["cosmetic"]);
    assert_eq!(run.comparison("own")["differences"][0]["kind"], "volatile");
    assert_eq!(items(&run.result("own", "a")["repeats"]).len(), 1);
    assert_eq!(calls(&project, "pid"), 4);
    project
        .test("--no-recheck")
        .exits(1)
        .says(&["--no-recheck"]);
    assert_eq!(calls(&project, "pid"), 2);

    let lines = run.stdout.lines().skip_while(|l| l.trim() != "compare:");
    let pasted: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let project = project.configure(&pasted.join("\n"));
    project.test("").exits(0).never_says("VOLATILE");
    assert_eq!(calls(&project, "pid"), 2);
}

#[test]
fn a_constant_diverges_from_another_after_two_passes_and_from_a_changing_value_after_five() {
    let project = Project::new(&["a", "b"], B_DIFFERS).file("specs/z.yaml", HELLO);
    assert_eq!(project.test("").exits(1).verdicts(), ["diverge", "agree"]);
    // Nothing after the last case that differs is repeated.
    assert_eq!(calls(&project, "echo"), 4 + 2);

    let spec = format!("{PID}        input: {{ variants: {{ b: {{ tool: echo, text: '1' }} }} }}");
    let project = Project::new(&["a", "b"], &spec);
    assert_eq!(project.test("").exits(1).verdicts(), ["diverge"]);
    assert_eq!(calls(&project, "pid"), 10);
}

#[test]
fn a_call_that_is_not_read_only_is_repeated_only_when_asked() {
    let project = Project::new(&["a", "b"], AFTER_A_WRITE);
    let run = project.test("").exits(1);
    assert_eq!(run.verdicts(), ["cosmetic", "agree", "diverge"]);
    run.says(&["1 case was not repeated", "calls `counter`", "--recheck"]);
    assert_eq!(calls(&project, "counter"), 2);

    project.test("--recheck").exits(0);
    assert_eq!(calls(&project, "counter"), 4);
    let project = project.configure("recheck: true");
    project.test("").exits(0);
    project.test("--no-recheck").exits(1);
}

#[test]
fn a_case_can_allow_or_forbid_its_repeat() {
    let marked = |value| AFTER_A_WRITE.replace("call:", &format!("recheck: {value}, call:"));
    Project::new(&["a", "b"], &marked(true)).test("").exits(0);
    let project = Project::new(&["a", "b"], &marked(false));
    let run = project.test("--recheck").exits(1);
    run.says(&["`pid/counts` has `recheck: false`"]);
    assert_eq!(calls(&project, "counter"), 2);
}

#[test]
fn hooks_and_templated_names_count_as_calls() {
    for case in [
        "{ name: own, setup: [{ call: counter }] }",
        "{ name: own, each: [{ t: counter }], steps: [{ call: '{{ t }}' }, { call: pid }] }",
        "{ name: own, steps: [{ request: tools/call, params: { name: counter } }, { call: pid }] }",
    ] {
        let project = Project::new(&["a", "b"], &format!("tool: pid\ncases: [{case}]"));
        project.test("").exits(1).says(&["calls `counter`"]);
        assert_eq!(calls(&project, "counter"), 2, "{case}");
    }
}

/// The file that it reads is gone after the first pass.
fn flaky(expect: &str) -> String {
    let path = "'{{ env.PROJECT }}/{{ implementation }}.txt'";
    format!(
        "tool: read_file\ncases:\n  - name: flaky\n    input: {{ path: {path} }}\n    \
         expect: {expect}\n    teardown: [{{ run: [rm, -f, {path}] }}]\n  \
         - {{ name: own, call: pid }}"
    )
}

#[test]
fn a_case_whose_outcome_changes_is_unstable_even_if_it_had_agreed() {
    for other in ["same", "other"] {
        let project = Project::new(&["a", "b"], &flaky("{ success: any }"));
        let project = project.file("a.txt", "same").file("b.txt", other);
        let run = project.test("").exits(1);
        assert_eq!(run.verdicts(), ["unstable", "cosmetic"]);
        run.says(&["UNSTABLE read_file/flaky", "a, pass 2", "tool error"]);
    }
}

#[test]
fn a_failure_in_a_later_pass_is_the_cases() {
    let project = Project::new(&["a"], &flaky("{ success: true }")).file("a.txt", "x");
    let run = project.test("--recheck").exits(1);
    assert_eq!(run.statuses(), ["failed", "passed"]);
    assert!(run.error("flaky", "a").starts_with("in pass 2: "));
}

#[test]
fn a_lone_server_gets_two_passes_only_on_request_with_secrets_removed_from_both() {
    let spec = "{ tool: env, cases: [{ name: own, input: { name: API_KEY } }] }";
    let project = Project::new(&["a"], spec).env("API_KEY", "open-sesame");
    let run = project.test("").exits(0);
    assert!(run.result("own", "a")["repeats"].is_null());
    let run = project.test("--recheck").exits(0);
    let [repeat] = items(&run.result("own", "a")["repeats"]) else {
        panic!("not one repeat\n{run}");
    };
    let text = &repeat["observations"][0]["result"]["content"][0]["text"];
    assert_eq!(*text, json!("[redacted API_KEY]"));
}

#[test]
fn a_volatile_value_does_not_trip_fail_fast() {
    let project = Project::new(&["a", "b"], PID).file("specs/z.yaml", HELLO);
    let run = project.test("--fail-fast --parallel-impls 1").exits(0);
    assert_eq!(run.verdicts(), ["cosmetic", "agree"]);
}

#[test]
fn a_server_that_starts_only_once_leaves_the_divergence_standing() {
    let once = "b=sh -c 'mkdir started && exec test-server'";
    let run = Project::new(&["a"], PID).test(&format!(r#"--no-seal --server a --server "{once}""#));
    let run = run.exits(3).says(&["b could not be started again"]);
    assert_eq!(run.verdicts(), ["diverge"]);
}
