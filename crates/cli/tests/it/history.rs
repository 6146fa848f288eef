//! `parity history`. Each project has a history of its own.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{Project, Run, items};

fn json(run: Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error}\n{run}"))
}

fn listed(project: &Project, field: &str) -> Vec<String> {
    let entries = json(project.parity("history list --json").exits(0));
    let plain = |entry: &Value| entry[field].to_string().replace('"', "");
    items(&entries).iter().map(plain).collect()
}

#[test]
fn a_report_is_kept_shown_exported_and_deleted() {
    let project = Project::empty();
    project.parity("history").exits(0).says(&["is empty"]);
    project.parity("history show").exits(2).says(&["is empty"]);
    let gate = project.parity("gate good=test-server --output-dir out");
    project.parity("gate 'bad=test-server --fault fail-start' good=test-server");
    project.parity("gate other=test-server --no-history");
    assert_eq!(listed(&project, "server"), ["good", "bad", "good"]);
    assert_eq!(listed(&project, "decision")[1], "blocked");

    assert_eq!(
        json(project.parity("history export 1").exits(0)),
        gate.report
    );
    let shown = project.parity("history show bad").exits(0);
    shown.says(&["blocked", "could not be prepared, started or reached"]);
    let page = project.parity("history show bad --format markdown");
    page.exits(0).says(&["# Release gate: blocked"]);
    project
        .parity("history export good --output-dir saved")
        .exits(0);
    let saved: Value = serde_json::from_str(&project.read("saved/report.json")).unwrap();
    assert_eq!(saved["implementations"], serde_json::json!(["good"]));
    assert!(project.path("saved/report.html").exists());

    project
        .parity("history show goood")
        .exits(2)
        .says(&["did you mean `good`"]);
    project
        .parity("history delete 1 9")
        .exits(2)
        .says(&["no report 9"]);
    project.parity("history delete").exits(2);
    project.parity("history delete --server good").exits(0);
    assert_eq!(listed(&project, "id"), ["2"]);
    project.parity("history delete --all").exits(0);
    assert!(listed(&project, "id").is_empty());
}

#[test]
fn diff_lists_what_changed_since_the_report_before() {
    let project = Project::empty();
    project.parity("gate app=test-server");
    project
        .parity("history diff")
        .exits(2)
        .says(&["the first of its server"]);
    project.parity("gate 'app=test-server --without add'");
    let removed = project.parity("history diff app").exits(1);
    removed.says(&["Report 1", "Report 2", "breaking", "tool add"]);
    let added = json(project.parity("history diff 2 1 --json").exits(0));
    assert!(
        items(&added["changes"])
            .iter()
            .any(|one| one["rule"] == "tool-added")
    );
    project.parity("gate 'app=test-server --fault fail-start'");
    project
        .parity("history diff")
        .exits(2)
        .says(&["could not be opened"]);
}

#[test]
fn the_limits_can_be_changed() {
    let project = Project::empty();
    project
        .parity("history keep")
        .exits(0)
        .says(&["10 for each server, 20 in all"]);
    project.parity("history keep --total 0").exits(2);
    project.parity("history keep --per-server 1").exits(0);
    for id in ["a", "b", "a"] {
        project.parity(&format!("gate '{id}=test-server --fault fail-start'"));
    }
    assert_eq!(listed(&project, "id"), ["3", "2"]);
}

#[test]
fn runs_at_once_lose_nothing() {
    let project = Project::empty();
    let gate = |id| project.start(".", &format!("gate '{id}=test-server --fault fail-start'"));
    for mut run in ["a", "b", "c", "d"].map(gate) {
        run.wait().unwrap();
    }
    let mut servers = listed(&project, "server");
    servers.sort();
    assert_eq!(servers, ["a", "b", "c", "d"]);
}

#[test]
fn what_is_kept_is_private_and_holds_no_secret() {
    let project = Project::empty().env("PARITY_HISTORY", "kept");
    let project = project.env("API_TOKEN", "hunter2hunter2");
    project.parity("gate -- test-server --rename-tool echo=hunter2hunter2");
    let kept = project.read("kept/v1/1.jsonl");
    assert!(kept.contains("[redacted API_TOKEN]") && !kept.contains("hunter2"));
    let file = fs::metadata(project.path("kept/v1/1.jsonl")).unwrap();
    assert_eq!(file.permissions().mode() & 0o077, 0);
}

#[test]
fn a_history_that_cannot_be_written_leaves_the_decision_alone() {
    let project = Project::empty()
        .file("taken", "a file")
        .env("PARITY_HISTORY", "taken");
    let gate = project.parity("gate a=test-server").exits(0);
    gate.says(&["warning: the report is not in the history", "taken"]);
    project.parity("history list").exits(3);
}
