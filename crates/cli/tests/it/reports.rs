use std::fs;

use serde_json::{Value, json};

use crate::support::{B_DIFFERS, HELLO, Project, assert_mentions};

const MIXED: &str = "
    tool: echo
    category: text
    cases:
      - { name: slow, call: sleep, input: { ms: 50 }, compare: { ignore: [$.text] }, serial: true }
      - name: 'passes {{ n }}'
        each: [{ n: 1 }, { n: 2 }, { n: 3 }, { n: 4 }]
        call: write_file
        input: { path: '{{ dir }}/a.txt', text: 'row {{ n }}' }
      - name: differs
        # Its messages are kept, and their ids would show the order that overlapping cases took.
        serial: true
        input: { text: a, variants: { b: { text: b } } }
        expect: { text: a }
      - { name: skipped, skip: true }
";

#[test]
fn the_report_counts_and_describes_every_result() {
    let run = Project::new(&["a", "b"], MIXED).test("").exits(1);
    let head = json!({
        "formatVersion": 1, "complete": true, "implementations": ["a", "b"],
        "totalTests": 14, "passedTests": 11, "failedTests": 1, "skippedTests": 2,
    });
    let summary = json!({ "total": 7, "passed": 5, "failed": 1, "skipped": 1 });
    let result = json!({
        "run": run.report["runs"][0]["id"], "revision": "2026-07-28", "category": "text",
        "toolName": "echo", "caseId": "echo/differs", "status": "failed", "success": false,
    });
    for (actual, expected) in [
        (&run.report, &head),
        (&run.report["summary"]["b"], &summary),
        (&run.report["summary"]["b"]["categories"]["text"], &summary),
        (run.result("differs", "b"), &result),
    ] {
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&actual[key], value, "{key}");
        }
    }
    assert_mentions(
        &run.result("differs", "b")["wire"].to_string(),
        &["tools/call"],
    );
    assert_eq!(run.result("passes 1", "b").get("wire"), None);
}

#[test]
fn json_is_alone_on_stdout() {
    let project = Project::new(&["a", "b --fault banner"], B_DIFFERS).env("DEBUG", "mcp:*");
    for run in [project.test("--json -v"), project.validate("--json -v b")] {
        let run = run.exits(1);
        assert_eq!(
            serde_json::from_str::<Value>(&run.stdout).unwrap(),
            run.report
        );
    }
}

#[test]
fn files_are_written_only_where_asked_for() {
    let project = Project::new(&["a"], HELLO);
    let names = |folder| {
        let entries = fs::read_dir(project.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    };
    project.parity("test").exits(0);
    assert_eq!(names("."), ["parity.yaml", "specs"]);
    project.parity("test --output-dir new/folder").exits(0);
    assert_eq!(names("new/folder"), ["report.html", "report.json"]);
    assert_mentions(&project.read("new/folder/report.html"), &["echo/hello"]);
}

#[test]
fn the_report_is_the_same_at_any_parallelism() {
    let project = Project::new(&["a", "b", "c --fault banner"], MIXED);
    let [one, many] = [1, 4].map(|jobs| {
        let flags = format!("--parallel-impls {jobs} --parallel-tests {jobs}");
        let mut report = project.test(&flags).exits(1).report;
        report["runs"][0]["id"].take();
        drop_times(&mut report);
        report
    });
    assert!(one == many, "{one}\n\n{many}");
}

fn drop_times(value: &mut Value) {
    const TIMES: [&str; 6] = [
        "timestamp",
        "started",
        "ended",
        "duration",
        "startup",
        "run",
    ];
    match value {
        Value::Object(members) => {
            members.retain(|key, _| !TIMES.contains(&key.as_str()));
            members.values_mut().for_each(drop_times);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_times),
        _ => {}
    }
}

#[test]
fn the_rerun_command_runs_that_case_alone() {
    let spec = r#"
        tool: echo
        cases:
          - { name: "it's [1] * (a, b)?", input: { text: a, variants: { b: { text: b } } } }
          - { name: "it's [1] * (a, b)? and more", input: { text: a } }
    "#;
    let configured = Project::new(&["a", "b"], spec);
    let bare = Project::empty().file("my spec.yaml", spec);
    let servers = "--server 'a=test-server --variant a' --server 'b=test-server --variant b'";
    for (project, arguments) in [
        (configured, String::new()),
        (bare, format!("{servers} 'my spec.yaml'")),
    ] {
        let run = project.test(&arguments).exits(1);
        let rerun = run.report["comparisons"][0]["rerun"].as_str().unwrap();
        assert_mentions(&run.to_string(), &[rerun]);
        let again = project.test(rerun.strip_prefix("parity test").unwrap());
        assert_eq!(again.exits(1).verdicts(), ["diverge"], "{rerun}");
    }
}

#[test]
fn debug_logs_the_wire_on_stderr() {
    let project = Project::new(&["a"], HELLO);
    project.test("").exits(0).never_says("jsonrpc");
    let run = project.env("DEBUG", "mcp:*").test("").exits(0);
    assert_mentions(&run.stderr, &[r#""method":"tools/call""#, r#""result":"#]);
    assert!(!run.stdout.contains("jsonrpc"));
}

#[test]
fn cosmetic_differences_are_shown_on_request() {
    let spec = "
        tool: fail
        cases:
          - name: wording
            input: { message: Not found, variants: { b: { message: No such file } } }
            expect: { success: false }
    ";
    let project = Project::new(&["a", "b"], spec);
    project.test("").exits(0).never_says("No such file");
    project.test("--verbose").exits(0).says(&["No such file"]);
    project.env("VERBOSE", "1").test("").says(&["No such file"]);
}

#[test]
fn a_servers_text_cannot_steer_the_terminal_or_the_page() {
    let spec = r#"
        tool: echo
        cases:
          - { name: answer, input: { text: "\e[2J</script><b id=planted>" }, expect: { text: a } }
          - { name: stderr, call: crash, input: { status: 1, stderr: "\e[2J<b id=planted>" } }
    "#;
    let project = Project::new(&["a"], spec).env("DEBUG", "mcp:*");
    project
        .test("-v")
        .exits(1)
        .says(&["planted"])
        .never_says("\x1b");
    assert!(!project.read("out/report.html").contains("<b id=planted>"));
}
