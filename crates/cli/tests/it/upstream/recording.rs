//! HAR files: those that parity records, and those of a browser.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::{FOLDER, TOKEN, project};

const SUITE: &str = "
    tool: list_issues
    cases:
      - name: shows what was created
        steps:
          - { input: { project: a }, expect: { text: '[]' } }
          - { call: create_issue, input: { project: a, title: é & b } }
          - { input: { project: a }, expect: { json: [{ title: é & b }] } }
      - name: has a profile
        steps:
          - { call: get_profile, expect: { json: { user: { name: kim } } } }
";

/// `fixtures/wrapper/api.py`, until it is dropped.
struct Api(Child, String);

impl Api {
    fn start() -> Self {
        let mut command = Command::new("python3");
        command
            .args([&format!("{FOLDER}/api.py"), "0"])
            .env("TRACKER_TOKEN", TOKEN);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next();
        Self(child, url.unwrap().unwrap())
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn a_recorded_suite_passes_with_the_api_stopped_and_its_token_is_in_no_file() {
    let api = Api::start();
    let project = project(Some(""), SUITE).env("TRACKER_URL", &api.1);
    project
        .test("-i py --record-upstream api.har")
        .exits(0)
        .says(&["Recorded 5 requests in api.har"]);
    // The other case's entries stay.
    project
        .test("-i py --record-upstream api.har --case 'list_issues/has a profile'")
        .exits(0);
    drop(api);
    assert!(project.read("api.har").contains("kim"));
    let project = project.env("TRACKER_TOKEN", "another");
    project.test("--recording api.har").exits(0);
    let mut search = Command::new("grep");
    let found = search
        .args(["-rl", TOKEN])
        .arg(project.path(".."))
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&found.stdout), "");

    let project = project.file(
        "specs/spec.yaml",
        &SUITE.replace("project: a,", "project: b,"),
    );
    project
        .test("--recording api.har")
        .exits(1)
        .says(&["in the recording", "Record it again"]);
}

#[test]
fn record_saves_a_hosts_session_with_the_replies_that_it_got() {
    let api = Api::start();
    let project = project(None, "").env("TRACKER_URL", &api.1);
    let arguments = format!(
        "record --save session.yaml --record-upstream api.har -- python3 {FOLDER}/wrapper.py"
    );
    let mut host = project
        .command(".", &arguments)
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "host", "version": "1" } });
    let requests = [
        ("initialize", hello),
        (
            "tools/call",
            json!({ "name": "get_profile", "arguments": {} }),
        ),
    ];
    let mut input = host.stdin.take().unwrap();
    for (id, (method, params)) in requests.into_iter().enumerate() {
        writeln!(
            input,
            "{}",
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
        )
        .unwrap();
    }
    drop(input);
    project.finish(host).exits(0);
    drop(api);
    assert!(!(project.read("api.har") + &project.read("session.yaml")).contains(TOKEN));
    let run = project.test("session.yaml --recording api.har").exits(0);
    assert_eq!(run.statuses(), ["passed"]);
}

#[test]
fn a_browsers_file_is_read_and_never_replaced() {
    let entry = |url: &str, status: u16, content| {
        let headers = json!([{ "name": ":status", "value": "200" }, { "name": "Content-Encoding", "value": "br" }, { "name": "Content-Length", "value": "3" }]);
        json!({ "request": { "method": "GET", "url": url }, "response": { "status": status, "headers": headers, "content": content } })
    };
    let entries = [
        entry("data:image/png;base64,AAAA", 200, json!({})),
        entry("https://tracker.example/v2/me", 0, json!({})),
        entry(
            "https://tracker.example/v2/me",
            200,
            json!({ "text": "eyJuYW1lIjoia2ltIn0=", "encoding": "base64" }),
        ),
        entry(
            "https://tracker.example/v2/me/teams",
            200,
            json!({ "mimeType": "application/json", "text": "[]" }),
        ),
    ];
    let file = json!({ "log": { "creator": { "name": "WebInspector" }, "entries": entries } });
    let project = project(Some(""), SUITE).file("site.har", &format!("\u{feff}{file}"));
    project
        .test("--recording site.har --case 'list_issues/has a profile'")
        .exits(0);
    project
        .test("--record-upstream site.har")
        .exits(2)
        .says(&["is no recording of parity's"]);
    project
        .test("--recording parity.yaml")
        .exits(2)
        .says(&["cannot read the recording parity.yaml: it is not JSON"]);
}
