//! `parity gate --baseline` on real servers.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use serde_json::{Value, json};

use crate::support::{Project, Run, items};

/// With all its tools on one page, the test server is sound.
const OLD: &str = "test-server --page-size 99";

fn gate(project: &Project, arguments: &str) -> Run {
    project.parity(&format!("gate --timeout 10m --max-latency 10m {arguments}"))
}

/// A loaded machine can make either version seem slower.
fn changes(run: &Run) -> Vec<&Value> {
    let all = items(&run.report["gate"][0]["baseline"]["changes"]).iter();
    all.filter(|change| change["rule"] != "latency-increased")
        .collect()
}

fn rules(run: &Run) -> Vec<&Value> {
    changes(run).iter().map(|change| &change["rule"]).collect()
}

#[test]
fn a_breaking_change_since_a_server_blocks_and_shows_a_call() {
    let project = Project::empty();
    let new = format!("{OLD} --without add --rename-arg text=words");
    let run = gate(
        &project,
        &format!("--output-dir out --baseline '{OLD}' -- {new}"),
    )
    .exits(1);
    assert_eq!(run.report["decision"], "blocked");
    assert_eq!(run.report["implementations"], json!(["server"]));
    let of_echo = |change: &&Value| change["subject"] == "tool echo" && change["path"] == "$.words";
    let required = changes(&run).into_iter().find(of_echo).unwrap();
    assert_eq!(required["rule"], "required-input-added");
    assert_eq!(required["call"], json!({"text": "test"}));
    run.says(&[
        "BLOCKED baseline/tool-removed",
        "tool add: is no longer listed",
        "now refused:",
    ]);
    assert!(
        project
            .read("out/report.md")
            .contains("- **breaking:** tool add")
    );
    assert!(
        project
            .read("out/report.html")
            .contains(r#""impact":"breaking""#)
    );
}

#[test]
fn a_saved_report_is_a_baseline_as_a_file_a_folder_or_a_url() {
    let project = Project::empty();
    gate(
        &project,
        &format!("--output-dir old -- {OLD} --without add"),
    )
    .exits(0);
    let saved = project.read("old/report.json");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!(
        "http://{}/latest.json?key=hush",
        listener.local_addr().unwrap()
    );
    let moved = "302 Found\r\nLocation: /report.json";
    let answers = [
        (moved, String::new()),
        ("200 OK", saved),
        ("404 Not Found", String::new()),
    ];
    thread::spawn(move || {
        for ((status, body), stream) in answers.into_iter().zip(listener.incoming()) {
            let mut stream = stream.unwrap();
            let mut lines = BufReader::new(&stream).lines();
            lines.find(|line| line.as_ref().unwrap().is_empty());
            let head = format!("Connection: close\r\nContent-Length: {}", body.len());
            write!(stream, "HTTP/1.1 {status}\r\n{head}\r\n\r\n{body}").unwrap();
        }
    });
    for baseline in ["old/report.json", "old", &url] {
        let run = gate(
            &project,
            &format!("--output-dir out --baseline '{baseline}' -- {OLD}"),
        );
        assert_eq!(rules(&run), ["tool-added"], "{baseline}");
        run.exits(0).says(&["- safe: tool add: is new"]);
    }
    let gone = gate(&project, &format!("--baseline '{url}' -- {OLD}")).exits(3);
    gone.says(&["cannot get", "HTTP 404"]).never_says("hush");
}

#[test]
fn a_baseline_that_is_of_no_use_never_passes() {
    let project = Project::empty().file("other.json", "{}");
    project.parity(&format!("validate --output-dir checked -- {OLD}"));
    gate(&project, &format!("--output-dir two 'a={OLD}' 'b={OLD}'"));
    for (baseline, complaint) in [
        ("missing.json", "cannot read missing.json"),
        ("other.json", "is not a JSON report"),
        ("checked", "is not from `parity gate`"),
        ("two", "has no server `server`"),
    ] {
        let run = gate(&project, &format!("--baseline {baseline} -- {OLD}"));
        run.exits(2).says(&[complaint]);
    }
    let arguments = format!("--output-dir out --baseline '{OLD} --fault fail-start' -- {OLD}");
    let run = gate(&project, &arguments).exits(1);
    assert_eq!(run.report["decision"], "unknown");
    run.says(&["baseline/not-compared"]);
}

#[test]
fn newly_required_authorization_and_a_dropped_handshake_block() {
    let config = "
        implementations:
          open:
            command: test-server
            args: [--http, '{{ port }}', --page-size, '99']
            url: http://127.0.0.1:{{ port }}/mcp
          closed:
            command: test-server
            args: [--http, '{{ port }}', --token, open-sesame, --page-size, '99']
            url: http://127.0.0.1:{{ port }}/mcp
    ";
    let project = Project::empty()
        .file("parity.yaml", config)
        .env("ENTRY", "open-sesame");
    for (flags, exit) in [("", 4), ("--bearer-token-env closed=ENTRY", 1)] {
        let run = gate(
            &project,
            &format!("closed --baseline open --output-dir out {flags}"),
        );
        assert_eq!(rules(&run), ["authorization-required"]);
        assert_eq!(run.exits(exit).report["decision"], "blocked");
    }
    let (old, new) = (
        format!("{OLD} --revisions 2025-06-18"),
        format!("{OLD} --revisions 2026-07-28"),
    );
    let run = gate(
        &project,
        &format!("--output-dir out --baseline '{old}' -- {new}"),
    )
    .exits(1);
    assert_eq!(rules(&run)[0], "revision-dropped");
}
