//! Writes that fail: on a full disk, or to a stream that nobody reads.

use std::fs::{self, File};
use std::io;
use std::process::Stdio;

use serde_json::Value;

use super::harness::{beside_healthy, capped, capped_command};
use crate::support::{HELLO, Project, items};

/// No file grows beyond 16 KiB, or twice that in some shells. A write then fails as it does on a
/// full disk, and this takes no privilege.
const FULL: &str = "trap '' XFSZ; ulimit -f 32";

/// A server that is sent much could not note it.
fn full_without_journal() -> String {
    format!("{FULL}; unset PARITY_TEST_JOURNAL")
}

fn echoing(length: usize, expectation: &str) -> String {
    let input = format!(r#"input: {{ text: '{{{{ "a" * {length} }}}}' }}"#);
    format!("tool: echo\ncases: [{{ name: long, {input}, expect: {{ {expectation} }} }}]")
}

fn names_in(project: &Project, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project.path(folder)).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|one| one.unwrap().file_name().display().to_string()));
    names.sort();
    names
}

#[test]
fn a_full_disk_loses_neither_the_verdict_nor_an_earlier_report() {
    let project = beside_healthy("", &echoing(50_000, ""));
    project.parity("test --output-dir kept").exits(0);
    let reports = || ["kept/report.json", "kept/report.html"].map(|path| project.read(path));
    let earlier = reports();
    let run = capped(&project, &full_without_journal(), "test --output-dir kept").exits(3);
    run.says(&["cannot write", "report.json", "File too large", "1 agree"])
        .never_says("crash");
    assert!(reports() == earlier);
    assert_eq!(names_in(&project, "kept"), ["report.html", "report.json"]);
}

#[test]
fn a_full_disk_loses_no_earlier_snapshot() {
    let project = Project::new(&["a"], &echoing(1, "snapshot: true"));
    project.parity("test -u").exits(0);
    let names = names_in(&project, "specs/__snapshots__");
    let path = format!("specs/__snapshots__/{}", names[0]);
    let earlier = project.read(&path);
    let project = project.file("specs/spec.yaml", &echoing(50_000, "snapshot: true"));
    let run = capped(&project, &full_without_journal(), "test -u").exits(2);
    run.says(&[&names[0], "could not be written", "File too large"])
        .never_says("nothing was checked");
    assert_eq!(project.read(&path), earlier);
    assert_eq!(names_in(&project, "specs/__snapshots__"), names);
}

#[test]
fn a_full_disk_for_a_workspace_stops_only_its_server() {
    let project = beside_healthy("", HELLO)
        .file("seed/large.txt", &"a".repeat(50_000))
        .configure_server("bad", "fixture: seed");
    let run = capped(&project, FULL, "test").exits(3);
    run.says(&["its workspace could not be made", "File too large"]);
    assert!(project.was_sent("hello"));
}

#[test]
fn a_full_disk_for_a_hook_is_an_error_in_its_case() {
    let spec = r#"
        tool: pid
        cases:
          - { name: large, setup: [{ write: { path: a.txt, text: '{{ "a" * 50000 }}' } }] }
          - { name: after, call: echo, input: { text: went-on } }
    "#;
    let project = Project::new(&["a"], spec);
    let run = capped(&project, FULL, "test").exits(1);
    run.says(&["`a.txt`: File too large"]);
    assert!(project.was_sent("went-on"));
}

#[test]
fn a_full_disk_for_the_spool_loses_no_answer() {
    const LENGTH: usize = 1 << 20;
    // More than a run keeps in memory.
    let case = |n| format!("  - {{ name: c{n}, input: {{ path: large.txt }} }}\n");
    let spec = "tool: read_file\ncases:\n".to_owned() + &(0..18).map(case).collect::<String>();
    let project = Project::new(&["a"], &spec).file("large.txt", &"a".repeat(LENGTH - 1));
    let mut command = capped_command(&project, FULL, "test --json");
    let mut parity = command.stdout(Stdio::piped()).spawn().unwrap();
    let printed = io::read_to_string(parity.stdout.take().unwrap()).unwrap();
    project.finish(parity).exits(0);
    let report: Value = serde_json::from_str(&printed).unwrap();
    let length = |result: &Value| {
        let text = &result["observations"][0]["result"]["content"][0]["text"];
        text.as_str().map(str::len)
    };
    let lengths = Vec::from_iter(items(&report["results"]).iter().map(length));
    assert_eq!(lengths, [Some(LENGTH); 18]);
}

#[test]
fn a_closed_stdout_and_stderr_change_neither_the_verdict_nor_the_report() {
    let unread = || io::pipe().unwrap().1;
    for (text, code) in [("hello", 0), ("other", 1)] {
        let spec = HELLO.replace("expect: { text: hello", &format!("expect: {{ text: {text}"));
        let project = beside_healthy("", &spec).env("DEBUG", "mcp:*");
        for (prelude, flags) in [("", "-v"), ("", "--json"), ("exec <&- >&- 2>&-", "")] {
            let arguments = format!("test --output-dir out {flags}");
            let mut command = capped_command(&project, prelude, &arguments);
            let parity = command.stdout(unread()).stderr(unread()).spawn().unwrap();
            assert_eq!(project.finish(parity).exits(code).verdicts(), ["agree"]);
        }
    }
}

#[test]
fn no_other_command_minds_a_closed_stdout() {
    let project = beside_healthy("", HELLO);
    for arguments in [
        "--help",
        "list-tools",
        "list-implementations",
        "schema config",
        "completions bash",
        "history list",
        "validate good",
        "call echo '{\"text\":\"a\"}'",
        "jest --help",
    ] {
        let mut command = capped_command(&project, "", arguments);
        let parity = command.stdout(io::pipe().unwrap().1).spawn().unwrap();
        project.finish(parity).exits(0).never_says("panicked");
    }
}

#[test]
fn a_stdout_on_a_full_disk_is_exit_3() {
    let project = beside_healthy("", HELLO);
    let full = File::options().write(true).open("/dev/full").unwrap();
    let mut command = capped_command(&project, "", "test --json");
    let run = project.finish(command.stdout(full).spawn().unwrap());
    run.exits(3).says(&["No space left on device"]);
}
