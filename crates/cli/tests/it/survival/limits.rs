//! Each limit can be lowered until it bites, and raised until it does not.

use std::time::{Duration, Instant};

use serde_json::json;

use super::harness::{CALLS, beside_healthy};
use super::http::over_http;
use super::schemas::{doubling, with_schema};
use super::yaml::echoes;
use crate::support::{HELLO, Project};

/// With `low` in the config, the run exits with `code` and names the limit. `--limit` then
/// raises it to `high`, and all is well.
#[track_caller]
fn assert_adjustable(project: Project, name: &str, [low, high]: [&str; 2], code: i32) {
    let project = project.configure(&format!("limits: {{ {name}: {low} }}"));
    let phrase = format!("(the limit `{name}`)");
    project.test("-v").exits(code).says(&[&phrase]);
    let raised = project.test(&format!("-v --limit {name}={high}"));
    raised.exits(0).never_says(name);
}

fn one_case(servers: &[&str], case: &str) -> Project {
    Project::new(
        servers,
        &format!("tool: echo\ncases: [{{ name: one, {case} }}]"),
    )
}

#[test]
fn the_size_and_the_values_of_a_message() {
    let long = r#"input: { text: '{{ "a" * 100000 }}' }"#;
    assert_adjustable(one_case(&["a"], long), "messageSize", ["50kB", "1GiB"], 1);
    let many = "call: result, input: { result: { content: [], many: '{{ range(3000) | list }}' } }";
    assert_adjustable(
        one_case(&["a"], many),
        "messageValues",
        ["2000", "9000000"],
        1,
    );
}

#[test]
fn a_message_may_nest_up_to_the_ceiling() {
    let nesting =
        |id, depth| format!("{id} --fault deep-nesting --only tools/call --depth {depth}");
    // Deeper than this, the harness could not read the report.
    let project = one_case(&[&nesting("a", 100)], "input: { text: a }");
    assert_adjustable(project, "messageDepth", ["20", "512"], 1);

    let project = one_case(
        &[&nesting("a", 512), &nesting("b", 511)],
        "input: { text: a }",
    );
    let run = project.parity("test --output-dir deep --limit messageDepth=512");
    run.exits(1).says(&["1 diverge"]).never_says("too deeply");
    project.parity("report deep").exits(1).says(&["1 diverge"]);
}

#[test]
fn the_pages_size_and_time_of_a_list() {
    let paged = || Project::new(&["a --page-size 1"], HELLO);
    assert_adjustable(paged(), "listPages", ["3", "5000"], 5);
    assert_adjustable(paged(), "listSize", ["2KiB", "1GiB"], 5);
    let slow = Project::new(&["a --page-delay 20"], HELLO);
    assert_adjustable(slow, "listTime", ["5ms", "1h"], 5);
}

#[test]
fn the_notifications_of_a_case() {
    let steps = "steps: [{ call: progress, progress: true, input: { steps: 50 } }]";
    assert_adjustable(one_case(&["a"], steps), "notifications", ["10", "20000"], 1);
    assert_adjustable(
        one_case(&["a"], steps),
        "notificationsSize",
        ["1kB", "8MiB"],
        1,
    );
    let outside_a_scenario = "call: notify, input: { method: custom/news }, \
        expect: { notifications: [{ method: custom/news }] }";
    let project = one_case(&["a"], outside_a_scenario);
    assert_adjustable(project, "notificationsSize", ["10", "8MiB"], 1);
}

#[test]
fn the_rounds_of_input() {
    let asks = "call: ask, input: { method: roots/list }, expect: { text: { contains: roots } }";
    let project = one_case(&["a"], asks).configure_server("a", "client: { roots: [/a] }");
    project.test("--limit inputRounds=0").exits(1);
    project.test("--limit inputRounds=1").exits(0);
}

#[test]
fn redirects() {
    let project = over_http("--path /elsewhere --moved-to /elsewhere", "/moved", CALLS);
    assert_adjustable(project, "redirects", ["0", "20"], 3);
}

#[test]
fn the_files_of_a_workspace() {
    let writes = || {
        let case = "call: write_file, input: { path: '{{ dir }}/in/a.txt', text: some text }";
        one_case(&["a", "b"], case)
    };
    assert_adjustable(writes(), "fileSize", ["5", "1GiB"], 1);
    assert_adjustable(writes(), "workspaceEntries", ["2", "500000"], 1);
    assert_adjustable(writes(), "workspaceSize", ["5", "10GiB"], 1);

    let masked = "call: write_file, compare: { mask: ['by .'] }, \
        input: { path: '{{ dir }}/a.txt', text: 'by {{ implementation }}' }";
    let project = one_case(&["a", "b"], masked);
    project.test("--limit fileTextSize=3").exits(1);
    project.test("--limit fileTextSize=4MiB").exits(0);
}

#[test]
fn the_cost_of_a_schema() {
    let alone = |project: Project| project.configure_server("good", "enabled: false");
    let (schema, definitions) = doubling(13);
    let project = alone(with_schema(&schema, definitions, "a"));
    assert_adjustable(project, "schemaSteps", ["100", "100000"], 0);
    let schema = json!({ "pattern": r"^(?:(a+)+\1(?=b)|a*!)" });
    let project = alone(with_schema(&schema, json!({}), "aaaaaaaa!"));
    assert_adjustable(project, "patternBacktracks", ["5", "1000000"], 0);
}

#[test]
fn aliases() {
    let spec = format!("tool: pid\ncases: [{{ name: one }}]\n{}", echoes(200));
    assert_adjustable(
        Project::new(&["a"], &spec),
        "aliasValues",
        ["10", "1000000"],
        2,
    );
    let project = beside_healthy("", CALLS).configure(&echoes(200));
    project
        .test("")
        .exits(2)
        .says(&["(the limit `aliasValues`)"]);
    project.test("--limit aliasValues=1000000").exits(0);
}

#[test]
fn the_stderr_that_is_kept() {
    let dies = r#"call: crash, input: { status: 1, stderr: '{{ "word " * 4000 }}' }"#;
    let kept = |size| {
        let run = one_case(&["a"], dies).test(&format!("--limit stderrSize={size}"));
        run.result("one", "a")["stderr"].as_str().unwrap().len()
    };
    assert!((90..110).contains(&kept("100")));
    assert!((19_990..20_010).contains(&kept("1MiB")));
}

#[test]
fn the_graces_before_sigterm_and_sigkill() {
    // Only a signal ends these servers, and a busy machine can only make a run longer.
    let raised = Duration::from_secs(3);
    for (trap, limits, signal) in [
        ("", "exitGrace=3s --limit killGrace=1m", "SIGTERM"),
        (
            "trap '' TERM;",
            "exitGrace=50ms --limit killGrace=3s",
            "SIGKILL",
        ),
    ] {
        let script = format!(r#"{trap} "$@"; exec sleep 600"#);
        let project = Project::new(&["a"], HELLO).file("slow.sh", &script);
        let project = project.configure_server("a", "wrapper: sh slow.sh");
        let began = Instant::now();
        let run = project.test(&format!("--strict --limit {limits}"));
        run.exits(1).says(&[&format!("until {signal} ended them")]);
        assert!(began.elapsed() >= raised, "{limits}");
    }
}

#[test]
fn a_wrong_limit_is_a_mistake() {
    let project = Project::new(&["a"], HELLO);
    for (limit, told) in [
        ("messagesize=1", "did you mean `messageSize`?"),
        ("messageSize=lots", "not a size"),
        ("messageSize=0", "more than zero"),
        ("messageDepth=513", "cannot be more than 512"),
        ("messageSize", "NAME=VALUE"),
    ] {
        project
            .test(&format!("--limit {limit}"))
            .exits(2)
            .says(&[told]);
    }
    let project = project.configure("limits: { list_pages: 1, listSize: big }");
    let run = project.test("").exits(2);
    run.says(&[
        "parity.yaml:7:",
        "did you mean `listPages`?",
        "`big` is not a size",
    ]);
}

#[test]
fn the_command_to_run_a_case_again_keeps_the_limits() {
    let project = one_case(&["a"], "input: { text: a }, expect: { text: b }");
    let run = project.test("--limit listSize=2048kB").exits(1);
    let rerun = run.comparison("one")["rerun"].as_str().unwrap();
    assert!(rerun.contains("listSize=2000KiB"), "{rerun}");
}
