//! `parity gate --baseline` on real servers.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use serde_json::{Value, json};

use super::{SOUND, gate, over_http};
use crate::support::{Project, Run, items};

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
    let new = format!("{SOUND} --without add --rename-arg text=words");
    let run = gate(
        &project,
        &format!("--baseline '{SOUND}' --tools echo -- {new}"),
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
    project
        .parity(&format!(
            "gate --max-latency 10m --output-dir old -- {SOUND} --without add"
        ))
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
        let run = gate(&project, &format!("--baseline '{baseline}' -- {SOUND}"));
        assert_eq!(rules(&run), ["tool-added"], "{baseline}");
        run.exits(0).says(&["- safe: tool add: is new"]);
    }
    let gone = gate(&project, &format!("--baseline '{url}' -- {SOUND}")).exits(3);
    gone.says(&["cannot get", "HTTP 404"]).never_says("hush");
}

#[test]
fn a_baseline_that_is_of_no_use_never_passes() {
    let project = Project::empty().file("other.json", "{}");
    project.parity(&format!("validate --output-dir checked -- {SOUND}"));
    project.parity(&format!("gate --output-dir two 'a={SOUND}' 'b={SOUND}'"));
    for (baseline, complaint) in [
        ("missing.json", "cannot read missing.json"),
        ("other.json", "is not a JSON report"),
        ("checked", "is not from `parity gate`"),
        ("two", "has no server `server`"),
    ] {
        let run = gate(&project, &format!("--baseline {baseline} -- {SOUND}"));
        run.exits(2).says(&[complaint]);
    }
    let arguments = format!("--baseline '{SOUND} --fault fail-start' -- {SOUND}");
    let run = gate(&project, &arguments).exits(1);
    assert_eq!(run.report["decision"], "unknown");
    run.says(&["baseline/not-compared"]);
}

#[test]
fn newly_required_authorization_and_a_dropped_handshake_block() {
    let project = over_http();
    for (flags, exit) in [("", 4), ("--bearer-token-env closed=ENTRY", 1)] {
        let run = gate(
            &project,
            &format!("closed --baseline open --tools add {flags}"),
        );
        assert_eq!(rules(&run), ["authorization-required"]);
        assert_eq!(run.exits(exit).report["decision"], "blocked");
    }
    let (old, new) = (
        format!("{SOUND} --revisions 2025-06-18"),
        format!("{SOUND} --revisions 2026-07-28"),
    );
    let run = gate(
        &project,
        &format!("--baseline '{old}' --tools add -- {new}"),
    )
    .exits(1);
    assert_eq!(rules(&run)[0], "revision-dropped");
}
