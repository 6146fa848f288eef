//! `parity jest`.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Project, Run, assert_mentions, items};

pub(crate) fn config(tests: &Value) -> String {
    json!({ "server": { "command": "test-server" }, "tests": tests }).to_string()
}

pub(crate) fn project(tests: &Value) -> Project {
    Project::empty().file("c.json", &config(tests))
}

fn report(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error}\n{run}"))
}

/// "status name" for each result but the opening ones and the checks of existence.
pub(crate) fn verdicts(run: &Run) -> Vec<String> {
    let report = report(run);
    let results = items(&report["results"]).iter();
    let cases = results.filter(|one| one["type"] != "capability" && one["type"] != "connection");
    let line = |one: &Value| format!("{} {}", one["status"], one["name"]).replace('"', "");
    cases.map(line).collect()
}

pub(crate) fn returning(result: Value, snapshot: Value) -> Value {
    json!({ "args": { "result": result }, "snapshot": snapshot })
}

#[test]
fn results_have_mcp_jests_names_order_and_counts() {
    let project = project(&json!({
        "skip": "CRASH",
        "prompts": { "greet": { "args": { "name": "Al" }, "expect": "messages.length > 0" } },
        "resources": { "test://g*": {}, "test://*": { "expect": "count >= 1" }, "none": {} },
        "tools": {
            "echo:braces": { "args": { "text": "{{ x }}" }, "expect": "content[0].text === '{{ x }}'" },
            "echo:wrong": { "args": { "text": "a" }, "expect": "content[0].text === 'b'" },
            "fail:thrown": { "args": { "message": "no", "code": -32000 }, "shouldThrow": true },
            "fail": { "args": { "message": "no\u{1b}[2J", "code": -32000 }, "snapshot": true },
            "result": { "args": { "result": { "content": [{ "type": "text" }] } } },
            "crash": {},
        },
    }));
    let run = project.parity("jest -c c.json --reporter json").exits(1);
    assert_eq!(
        verdicts(&run),
        [
            "pass Tool 'echo:braces' execution",
            "fail Tool 'echo:wrong' execution",
            "pass Tool 'fail:thrown' execution",
            "fail Tool 'fail' execution",
            "fail Tool 'result' execution",
            "skip Tool 'crash' execution",
            "pass Resource 'test://greeting' read",
            "pass Resource count 'test://*'",
            "fail Resource 'none' test",
            "pass Prompt 'greet' execution",
        ]
    );
    let report = report(&run);
    let counts = ["total", "passed", "failed", "skipped"].map(|key| report[key].clone());
    assert_eq!(counts, [22, 15, 5, 2].map(Value::from));
    assert_eq!(report["results"][15]["error"], json!({}));
    let console = project.parity("jest -c c.json").exits(1).says(&[
        "Tests: 15 passed, 5 failed, 2 skipped, 22 total Pass rate: 68%",
        r#"Result: {"content":[{"type":"text","text":"a"}]}"#,
        "MCP error -32000: no",
        "in content[0], `text` is no string",
    ]);
    console.never_says("\u{1b}");
    assert!(!project.path("__snapshots__").exists());
}

#[test]
fn what_mcp_jest_passes_by_accident_fails_or_is_warned_of() {
    let text = json!({ "text": "a" });
    let project = project(&json!({
        "tools": {
            "fail": { "args": { "message": "no" } },
            "echo:throw": { "args": text, "shouldThrow": true },
            "echo:zero": { "args": text, "expect": "length === 0" },
            "echo:both": { "args": text, "expect": "content.length > 5", "snapshot": true },
            "crash": { "args": { "status": 1 }, "shouldThrow": true },
            "fail:meant": { "args": { "message": "no" }, "expect": "isError === true" },
        },
        "resources": { "test://*": { "expect": "count === 0" } },
    }));
    project
        .parity("jest -c c.json -u --filter meant")
        .exits(1)
        .says(&[
            "11 passed, 5 failed, 0 skipped",
            "1 passed only by accident",
            "--filter has no effect beside --config",
        ]);
    let strict = project.parity("jest -c c.json --strict");
    strict.exits(1).says(&["10 passed, 6 failed"]);
    let filtered = project.parity("jest -c c.json --strict --filter meant");
    filtered.exits(0).says(&["4 passed, 0 failed, 12 skipped"]);
    let emptied = project.parity("jest -c c.json --strict --skip *");
    emptied.exits(1).says(&["leave no test to run"]);
}

#[test]
fn snapshots_have_mcp_jests_names_and_bytes() {
    let result = |number: Value| {
        let block = json!({ "type": "text", "text": "é\n", "unknown": 1 });
        json!({ "z": number, "content": [block], "10": [], "9": {} })
    };
    let tests = |number: Value| {
        json!({
            "tools": {
                "echo": { "args": { "text": "a" }, "snapshot": true },
                "result": returning(result(number), "whole".into()),
                "result:bare": returning(json!({ "at": 1 }), json!({ "name": "bare", "exclude": ["at"] })),
            },
            "resources": { "test://g*": { "snapshot": true } },
        })
    };
    let project = project(&tests(1.0.into()));
    let missing = project.parity("jest -c c.json").exits(1);
    missing.says(&["Snapshot \"whole\" does not exist"]);
    project.parity("jest -c c.json -u").exits(0);
    let files = fs::read_dir(project.path("__snapshots__")).unwrap();
    let mut names: Vec<_> = files.map(|file| file.unwrap().file_name()).collect();
    names.sort();
    let stems = [
        "bare",
        "resource-test___greeting-fe65264c",
        "tool-echo-e617740b",
        "whole",
    ];
    assert_eq!(
        names,
        stems
            .map(|stem| format!("{stem}.snap.json"))
            .map(std::ffi::OsString::from)
    );
    let whole = project.read("__snapshots__/whole.snap.json");
    let time = &whole[whole.find("\"20").unwrap() + 1..][..24];
    assert_eq!(
        whole.replace(time, "TIME"),
        r#"{
  "name": "whole",
  "timestamp": "TIME",
  "data": {
    "9": {},
    "10": [],
    "content": [
      {
        "text": "é\n",
        "type": "text"
      }
    ],
    "z": 1
  }
}"#
    );
    assert_mentions(
        &project.read("__snapshots__/bare.snap.json"),
        &[r#"{ "content": [] }"#],
    );

    // Found by the name inside, past a broken file.
    fs::remove_file(project.path("__snapshots__/whole.snap.json")).unwrap();
    let moved = whole.replacen('{', r#"{ "metadata": { "by": "me" },"#, 1);
    let project = project
        .file("__snapshots__/a.snap.json", "{")
        .file("__snapshots__/moved.snap.json", &moved);
    let run = project.parity("jest -c c.json").exits(0);
    run.says(&["a.snap.json is not JSON"]);
    let project = project.file("c.json", &config(&tests(2.into())));
    let run = project.parity("jest -c c.json").exits(1);
    run.says(&["Snapshot mismatch: - z: 1 + z: 2"]);
    let untouched = project.read("__snapshots__/bare.snap.json");
    let project = project.env("UPDATE_SNAPSHOTS", "true");
    project.parity("jest -c c.json").exits(0);
    assert_mentions(
        &project.read("__snapshots__/moved.snap.json"),
        &[r#""z": 2"#, r#""by": "me""#],
    );
    assert_eq!(project.read("__snapshots__/bare.snap.json"), untouched);
}

#[test]
fn a_snapshot_stays_in_its_folder() {
    let project = project(&json!({ "tools": { "pid": { "snapshot": "../out" } } }));
    let run = project.parity("jest -c c.json -u").exits(1);
    run.says(&["a name cannot hold a slash"]);
    assert!(!project.path("out.snap.json").exists());
}

#[test]
fn whatever_goes_wrong_exits_1() {
    let project = Project::empty().file("bad.json", "{ \"server\": { 'a': 1\n} }");
    for (arguments, told) in [
        ("", "there is no server command"),
        ("-c none.json", "cannot read none.json"),
        ("-c bad.json", "bad.json:1:15"),
        ("test-server --tools", "--tools needs a value"),
        ("--transport pigeon", "unknown transport `pigeon`"),
        ("no-such-program", "0 passed, 2 failed"),
        ("test-server --fault fail-start", "❌ Test Suite"),
        (
            "test-server --fault no-reply --timeout 50",
            "Failed to connect",
        ),
        ("test-server --fault null-resources", "1 passed, 2 failed"),
        ("test-server -t ehco", "Expected tool 'ehco' not found"),
        ("discover no-such-program", "was not found"),
        ("validate no-such-program", "NON-COMPLIANT"),
    ] {
        project
            .parity(&format!("jest {arguments}"))
            .exits(1)
            .says(&[told]);
    }
}

#[test]
fn flags_reach_the_server_and_reports_their_files() {
    let project = Project::empty();
    let run = project.parity("jest test-server --tools-only --revisions 2024-11-05 -t pid,cwd");
    run.exits(0).says(&["0 resources, 0 prompts", "6 passed"]);
    let json = "jest test-server -t pid --reporter json --report-output new/r.json";
    project.parity(json).exits(0);
    assert_mentions(&project.read("new/r.json"), &[r#""total": 4"#]);
    let html = "jest test-server -t ehco --reporter html --report-output page/r.html";
    project.parity(html).exits(1).says(&["page/r-20"]);
    let page = fs::read_dir(project.path("page")).unwrap().next().unwrap();
    assert!(
        fs::read_to_string(page.unwrap().path())
            .unwrap()
            .contains("Expected tool")
    );
}

#[test]
fn the_server_sees_few_variables_and_no_report_shows_a_secret() {
    let asking = |name: &str| json!({ "args": { "name": name }, "expect": "contains:hunter22" });
    let config = json!({
        "server": { "command": "test-server", "env": { "API_TOKEN": "hunter22" } },
        "tests": { "tools": { "env:given": asking("API_TOKEN"), "env:outer": asking("OUTER") } },
    });
    let project = Project::empty().file("c.json", &config.to_string());
    let project = project.env("OUTER", "hunter22").env("MCP_JEST_DEBUG", "1");
    let run = project.parity("jest -c c.json --reporter json --raw-results");
    let expected = [
        "pass Tool 'env:given' execution",
        "fail Tool 'env:outer' execution",
    ];
    assert_eq!(verdicts(&run), expected);
    run.says(&["[DEBUG]", "[redacted API_TOKEN]"])
        .never_says("hunter22");
}

#[test]
fn named_mcp_jest_it_takes_a_config_on_stdin_and_gives_raw_results() {
    let project = Project::empty();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_parity"), project.path("mcp-jest")).unwrap();
    let mut child = Command::new(project.path("mcp-jest"))
        .args(["--config", "-", "--reporter", "json", "--raw-results"])
        .env("PATH", project.path("../bin"))
        .current_dir(project.path("."))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let config = config(&json!({ "tools": { "add:small": { "args": { "a": 1, "b": 2 } } } }));
    child
        .stdin
        .take()
        .unwrap()
        .write_all(config.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let result = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["results"][3];
    assert_eq!(result["key"], "add:small");
    assert_eq!(result["result"]["structuredContent"], json!({ "sum": 3 }));
}

#[test]
fn discover_writes_a_config_that_runs_and_replaces_no_file() {
    let project = Project::empty();
    let discover = "jest discover test-server --depth comprehensive -o c.json";
    project
        .parity(discover)
        .exits(0)
        .says(&["Prompts: 1", "may change something: result"]);
    for filter in ["add", "greet"] {
        let run = project.parity(&format!("jest -c c.json --strict -f {filter}"));
        run.exits(0);
    }
    assert_mentions(
        &project.read("c.json"),
        &["add:missing-a", "add:invalid-type-b"],
    );
    project.parity(discover).exits(0);
    let project = project.file("c.json", "mine");
    project.parity(discover).exits(1).says(&["--force"]);
    assert_eq!(project.read("c.json"), "mine\n");
    project.parity(&format!("{discover} --force")).exits(0);
    project.parity("jest discover test-server -o c.js").exits(0);
    assert!(project.read("c.js").starts_with("export default {"));
}

#[test]
fn validate_gives_a_score() {
    let project = Project::empty();
    let run = project.parity("jest validate test-server").exits(0);
    run.says(&["Score: 100/100 Level: FULL Required: 10/10"]);
    let run = project.parity("jest validate test-server --fault crash --only resources/read");
    run.exits(1).says(&["Score: 86/100 Level: NON-COMPLIANT"]);
}
