//! `parity record`, with the test as the host.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdout, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Project, assert_mentions};

struct Host {
    proxy: Child,
    replies: BufReader<ChildStdout>,
    requests: u64,
}

impl Host {
    fn start(project: &Project, arguments: &str) -> Self {
        let mut command = project.command(".", &format!("record {arguments}"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut proxy = command.spawn().unwrap();
        let replies = BufReader::new(proxy.stdout.take().unwrap());
        Self {
            proxy,
            replies,
            requests: 0,
        }
    }

    fn open(project: &Project, arguments: &str) -> Self {
        let mut host = Self::start(project, arguments);
        let client = json!({ "name": "host", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        host.ask("initialize", hello);
        host.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        host
    }

    fn send(&mut self, message: Value) {
        writeln!(self.proxy.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) {
        self.requests += 1;
        self.send(
            json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params }),
        );
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        line
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params);
        serde_json::from_str(&self.line()).unwrap()
    }

    /// The text of the answer.
    fn call(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.ask(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        );
        let text = reply["result"]["content"][0]["text"].as_str();
        text.unwrap_or_default().to_owned()
    }

    fn leave(mut self) {
        assert!(self.proxy.wait().unwrap().success());
    }
}

#[test]
fn a_recording_replays_and_catches_a_changed_port() {
    let project = Project::empty();
    let mut host = Host::open(&project, "--save day.yaml -- test-server");
    host.call("counter", json!({}));
    host.call("add", json!({ "a": 1.0, "b": 2 }));
    host.call(
        "echo",
        json!({ "text": "{{ a }}: \"b\"\n", "variants": { "port": { "text": "c" } } }),
    );
    host.call("fail", json!({ "message": "no" }));
    host.call("no_such_tool", json!({}));
    assert_eq!(host.call("counter", json!({})), "2");
    host.leave();

    let run = project.test("day.yaml -- test-server").exits(0);
    assert_eq!(run.statuses(), ["passed"; 6]);
    // The server notes each request in a real file, which a replay reaches only on request.
    assert!(!project.was_sent(r#"{"a":1.0,"b":2}"#));
    project.test("day.yaml --no-seal -- test-server").exits(0);
    assert!(project.was_sent(r#"{"a":1.0,"b":2}"#));
    let run = project.test("day.yaml -- test-server --variant port");
    let run = run.exits(1);
    assert_eq!(run.result("3 echo", "server")["status"], "failed");
    assert_eq!(run.report["failedTests"], 1);
    let both = "day.yaml --server old=test-server -- test-server --variant port";
    let run = project.test(both).exits(1);
    assert_eq!(run.comparison("3 echo")["verdict"], "diverge");
}

#[test]
fn an_id_from_the_server_is_captured_and_a_folder_becomes_the_workspace() {
    let note = |id| format!(r#"{{"id":"{id}","title":"plan","at":"2027-01-02T03:04:05Z"}}"#);
    let project = Project::empty().file("data/note", &note("5f3a9c1e"));
    let project = project.file("copy/note", &note("0b7d22aa"));
    let mut host = Host::open(&project, "--save s.yaml --workspace data/ -- test-server");
    host.call("read_file", json!({ "path": project.path("data/note") }));
    host.call("counter", json!({}));
    host.call("echo", json!({ "text": "5f3a9c1e" }));
    host.call("counter", json!({}));
    host.leave();

    assert_mentions(&project.read("s.yaml"), &["json: { title: plan }"]);
    let run = project
        .test("s.yaml --no-seal --fixture copy -- test-server")
        .exits(0);
    assert_eq!(
        run.column("results", "testCase"),
        ["1 read_file", "4 counter"]
    );
    assert!(project.was_sent("0b7d22aa"));
}

#[test]
fn a_neighbour_of_the_workspace_keeps_its_path() {
    let project = Project::empty().file("data/note", "");
    let mut host = Host::open(&project, "--save s.yaml --workspace data -- test-server");
    let data = project.path("data").display().to_string();
    let text = format!("{data}/a {data}2 {data}.old {data}.");
    host.call("echo", json!({ "text": text }));
    host.leave();

    let kept = format!("{{{{ workspace }}}}/a {data}2 {data}.old {{{{ workspace }}}}.");
    assert_mentions(&project.read("s.yaml"), &[&kept]);
}

#[test]
fn secrets_are_removed_and_come_from_the_environment_on_replay() {
    let token = format!("ghp_{}", "x".repeat(30));
    let project = Project::empty().env("MY_TOKEN", "from-the-env");
    let mut host = Host::open(&project, "--save s.yaml -- test-server");
    assert_eq!(
        host.call("env", json!({ "name": "MY_TOKEN" })),
        "from-the-env"
    );
    host.call("echo", json!({ "text": "told early: open-sesame" }));
    let value = json!({ "apiKey": "open-sesame", "password": "1234", "key": "colour" });
    host.call("json", json!({ "value": value }));
    host.call(
        "echo",
        json!({ "text": format!("{token}\nDB_PASS=hunter22") }),
    );
    host.leave();

    let spec = project.read("s.yaml");
    for secret in ["from-the-env", "open-sesame", "1234", "hunter22", &token] {
        assert!(!spec.contains(secret), "{spec}");
    }
    assert_mentions(
        &spec,
        &["key: colour", "set API_KEY, DB_PASS, PASSWORD, SECRET."],
    );
    let variables = ["API_KEY", "DB_PASS", "PASSWORD", "SECRET"].into_iter();
    let project = variables.fold(project, |project, name| project.env(name, "another"));
    project.test("s.yaml --no-seal -- test-server").exits(0);
    assert!(project.was_sent(r#""apiKey":"another""#));
}

#[test]
fn no_answers_keeps_only_the_outcomes() {
    let project = Project::empty();
    let mut host = Host::open(&project, "--save s.yaml --no-answers -- test-server");
    host.call("pid", json!({}));
    host.leave();
    assert!(!project.read("s.yaml").contains("expect"));
    project.test("s.yaml -- test-server").exits(0);
}

#[test]
fn bytes_and_the_exit_code_pass_unchanged() {
    let project = Project::empty();
    let mut host = Host::start(&project, "--save s.yaml -- sh -c 'cat; exit 7'");
    let bytes = [b"{ \"a\" : 1.0 }\r\n\xff\x00\n", &[b'x'; 300_000][..]].concat();
    let (mut stdin, mut echoed) = (host.proxy.stdin.take().unwrap(), Vec::new());
    std::thread::scope(|scope| {
        let bytes = &bytes;
        scope.spawn(move || stdin.write_all(bytes).unwrap());
        host.replies.read_to_end(&mut echoed).unwrap();
    });
    assert!(echoed == bytes);
    assert_eq!(host.proxy.wait().unwrap().code(), Some(7));
    assert!(!project.path("s.yaml").exists());
}

#[test]
fn signals_reach_the_server_and_its_end_is_the_proxys() {
    let project = Project::empty();
    for (script, code, signal) in [
        (
            "trap \"exit 9\" TERM; echo up; while sleep 0.05; do :; done",
            Some(9),
            None,
        ),
        ("echo up; exec cat", None, Some(15)),
    ] {
        let mut host = Host::start(&project, &format!("--save s.yaml -- sh -c '{script}'"));
        assert_eq!(host.line(), "up\n");
        // Waiting would close it.
        let _stdin = host.proxy.stdin.take();
        kill_process(Pid::from_child(&host.proxy), Signal::TERM).unwrap();
        let status = host.proxy.wait().unwrap();
        assert_eq!((status.code(), status.signal()), (code, signal));
    }
}

#[test]
fn a_killed_proxy_has_lost_nothing() {
    let project = Project::empty();
    let mut host = Host::open(&project, "--save s.yaml -- test-server");
    host.request(
        "tools/call",
        json!({ "name": "meet", "arguments": { "calls": 2 } }),
    );
    host.call("echo", json!({ "text": "last words" }));
    host.proxy.kill().unwrap();
    host.proxy.wait().unwrap();
    let kept = ["call: meet", "success: any", "expect: { text: last words }"];
    assert_mentions(&project.read("s.yaml"), &kept);
    let replay = project.test("s.yaml --filter echo -- test-server");
    replay.exits(0);
}

#[test]
fn no_file_is_replaced_unasked() {
    let project = Project::empty().file("s.yaml", "mine");
    let run = project.parity("record --save s.yaml -- test-server");
    run.exits(2).says(&["s.yaml exists", "--force"]);
    assert!(project.journal("start").is_empty());
    assert_eq!(project.read("s.yaml"), "mine\n");

    for (save, text) in [
        ("s.yaml --force", "one"),
        ("all/", "two"),
        ("all/", "three"),
    ] {
        let mut host = Host::open(&project, &format!("--save {save} -- test-server"));
        host.call("echo", json!({ "text": text }));
        host.leave();
    }
    let run = project.test("s.yaml all -- test-server").exits(0);
    assert_eq!(
        run.column("results", "toolName"),
        ["s", "session", "session_002"]
    );
}

#[test]
fn what_cannot_work_is_told_before_any_traffic() {
    let project = Project::empty().file("file", "text");
    let run = project.parity("record --save file/s.yaml -- test-server");
    run.exits(3).says(&["file/s.yaml cannot be written"]);
    let run = project.parity("record --save s.yaml -- no-such-server");
    run.exits(3).says(&["`no-such-server` could not be run"]);
}
