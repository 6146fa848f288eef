//! The frozen samples of `fixtures/stored`: each opens whole, and a newer version is left alone.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use url::Url;

use crate::http::Listener;
use crate::support::{Project, assert_mentions};

const REPORTS: [&str; 11] = [
    "test",
    "shard-1-of-2",
    "old-alone",
    "validate",
    "diff",
    "gate",
    "bench",
    "merged",
    "rare",
    "rare-gate",
    "rare-instructions",
];
const SNAPSHOTS: &str = "specs/__snapshots__/answers.yaml.snap";
const DASHBOARDS: &str = "parity.dashboards.json";

/// A copy of the samples, under `CI` so that a snapshot that is not found fails.
fn samples() -> Project {
    let project = Project::empty();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/stored/v1/.");
    let mut copy = Command::new("cp");
    copy.arg("-R").arg(source).arg(project.path("."));
    assert!(copy.status().unwrap().success());
    project
        .env("CI", "true")
        .env("PARITY_HISTORY", "history")
        .env("PARITY_LOGINS", "logins.json")
}

#[track_caller]
fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

/// `now` has all that `stored` has. Its objects may have gained members.
#[track_caller]
fn assert_keeps(now: &Value, stored: &Value, path: &str) {
    match (now, stored) {
        (Value::Object(now), Value::Object(stored)) => {
            for (key, stored) in stored {
                let path = format!("{path}.{key}");
                let now = now.get(key).unwrap_or_else(|| panic!("{path} is lost"));
                assert_keeps(now, stored, &path);
            }
        }
        (Value::Array(now), Value::Array(stored)) => {
            assert_eq!(now.len(), stored.len(), "the length of {path}");
            for (index, (now, stored)) in now.iter().zip(stored).enumerate() {
                assert_keeps(now, stored, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(now, stored, "{path}"),
    }
}

/// Gives a sample the version 99, and returns its new text.
#[track_caller]
fn make_newer(project: &Project, file: &str) -> String {
    let text = project.read(file);
    let spellings = [
        "\"formatVersion\":",
        "\"formatVersion\": ",
        "\"version\": ",
        "version: ",
    ];
    let key = spellings
        .into_iter()
        .find(|key| text.contains(&format!("{key}1")));
    let key = key.expect("the sample has a version");
    let newer = text.replacen(&format!("{key}1"), &format!("{key}99"), 1);
    fs::write(project.path(file), &newer).unwrap();
    newer
}

#[test]
fn a_config_and_its_specs_run_and_their_snapshots_match() {
    let project = samples();
    let run = project.test("").exits(0);
    assert_eq!(run.report["passedTests"], 29);
    assert_eq!(run.report["skippedTests"], 3);
    run.never_says("snapshot");

    let changed = project.read(SNAPSHOTS).replace("Ada", "Grace");
    fs::write(project.path(SNAPSHOTS), changed).unwrap();
    project.test("--filter matcher").exits(1).says(&["Grace"]);
}

#[test]
fn an_mcp_jest_suite_runs_and_its_snapshot_matches() {
    let run = samples().parity("jest -c mcp-jest.json --strict").exits(0);
    run.says(&["Tool 'add' snapshot"]);
}

#[test]
fn a_report_of_each_command_loses_nothing_and_is_rendered() {
    let project = samples();
    for name in REPORTS {
        let stored = parsed(&project.read(&format!("reports/{name}.json")));
        let formats = "--format terminal,junit,markdown --output-dir out";
        let run = project.parity(&format!("report reports/{name}.json --as-is {formats}"));
        assert_keeps(&run.report, &stored, name);
        run.exits(serde_json::from_value(stored["exitCode"].clone()).unwrap());
    }
}

/// Adds the fields that are declared at or below `place` in a schema, as JSON pointers.
fn declared_fields(schema: &Value, place: &str, fields: &mut BTreeSet<String>) {
    let keys = match schema.pointer(place) {
        Some(Value::Object(members)) => members.keys().cloned().collect(),
        Some(Value::Array(items)) => (0..items.len()).map(|at| at.to_string()).collect(),
        _ => Vec::new(),
    };
    for key in keys {
        let below = format!("{place}/{key}");
        declared_fields(schema, &below, fields);
        fields.extend(place.ends_with("/properties").then_some(below));
    }
}

/// Removes the fields that `value` has, where `place` in the schema describes it.
fn cross_off(schema: &Value, place: &str, value: &Value, fields: &mut BTreeSet<String>) {
    let Some(node) = schema.pointer(place) else {
        return;
    };
    if let Some(target) = node["$ref"].as_str() {
        cross_off(schema, target.trim_start_matches('#'), value, fields);
    }
    for choice in ["anyOf", "oneOf"] {
        for at in 0..node[choice].as_array().map_or(0, Vec::len) {
            cross_off(schema, &format!("{place}/{choice}/{at}"), value, fields);
        }
    }
    for item in value.as_array().into_iter().flatten() {
        cross_off(schema, &format!("{place}/items"), item, fields);
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        let below = match node["properties"].get(key) {
            Some(_) => format!("{place}/properties/{key}"),
            None => format!("{place}/additionalProperties"),
        };
        fields.remove(&below);
        cross_off(schema, &below, member, fields);
    }
}

/// A field that no sample has could be renamed or lost, and no test would fail.
#[test]
fn every_field_of_a_version_1_report_is_in_a_sample() {
    let project = samples();
    let schema = parsed(&project.read("report.schema.json"));
    let mut fields = BTreeSet::new();
    declared_fields(&schema, "", &mut fields);
    assert!(fields.contains("/$defs/finding/properties/pointer"));
    for name in REPORTS {
        let report = parsed(&project.read(&format!("reports/{name}.json")));
        cross_off(&schema, "", &report, &mut fields);
    }
    assert!(fields.is_empty(), "no sample has {fields:#?}");
}

#[test]
fn a_stored_part_merges_with_a_part_of_today() {
    let project = samples();
    for (stored, rest, passed) in [
        ("shard-1-of-2", "--shard 2/2", 29),
        ("old-alone", "-i new --quick", 4),
    ] {
        let today = format!("test {rest} --output-dir today");
        project.parity(&today).exits(0);
        let merge = format!("report reports/{stored}.json today --output-dir out");
        let merged = project.parity(&merge).exits(0);
        assert_eq!(merged.report["passedTests"], passed, "{stored}");
    }
}

#[test]
fn a_report_of_the_gate_is_a_baseline() {
    let server = "'app=test-server --revisions 2025-11-25 --without add'";
    let run = samples().parity(&format!("gate {server} --baseline reports/gate.json"));
    run.exits(1)
        .says(&["baseline/tool-removed", "tool add: is no longer listed"]);
}

#[test]
fn a_history_loses_nothing_and_goes_on() {
    let project = samples();
    let ask = |what: &str| parsed(&project.parity(&format!("history {what} --json")).stdout);
    let file = project.read("history/v1/1.jsonl");
    let (entry, report) = file.split_once('\n').unwrap();
    assert_keeps(&ask("list")[0], &parsed(entry), "entry");
    assert_keeps(&ask("export 1"), &parsed(report), "report");
    assert_eq!(ask("keep"), json!({ "perServer": 3, "total": 7 }));

    project.parity("gate 'app=test-server --without add'");
    let changes = project.parity("history diff 1 2");
    changes
        .exits(1)
        .says(&["breaking", "tool add: is no longer listed"]);
}

#[test]
fn a_login_is_sent_and_outlasts_a_rewrite_of_the_store() {
    let (project, server) = (samples(), Listener::start("--token made-up-token"));
    let stored = project.read("logins.json");
    let stored = stored.replace("http://127.0.0.1:PORT", &server.origin);
    fs::write(project.path("logins.json"), &stored).unwrap();
    let url = format!("{}/mcp", server.origin);
    let call = format!(r#"call --server {url} echo '{{"text": "let in"}}'"#);

    project.parity(&call).exits(0).says(&["let in"]);
    project.parity(&format!("logout {url}")).exits(0);
    project.parity(&call).exits(4);
    let other = json!({ "version": 1, "logins": [parsed(&stored)["logins"][1]] });
    assert_keeps(&parsed(&project.read("logins.json")), &other, "logins");
}

#[test]
fn a_catalog_gives_the_site_that_it_gave() {
    let project = samples();
    let mut stored = parsed(&project.read("site/catalog.json"));
    project.parity("catalog").exits(0);
    let now = parsed(&project.read("site/catalog.json"));
    // These follow the day, the rules and the test server, and only have to be there.
    let moving = "checked identity rulesPassed rulesNotExercised toolCount tools findings";
    let moving = moving.split(' ').map(|key| format!("/servers/0/{key}"));
    for place in moving.chain(["/parityVersion".to_owned()]) {
        *stored.pointer_mut(&place).unwrap() = now.pointer(&place).unwrap().clone();
    }
    assert_keeps(&now, &stored, "catalog");
}

/// Has an inspector with no servers do `work`, which posts to its API and gets the bodies.
fn with_inspector(project: &Project, work: impl FnOnce(&dyn Fn(&str, &str) -> String)) {
    fs::remove_file(project.path("parity.yaml")).unwrap();
    let mut command = project.command(".", "inspect --no-open --json");
    let mut inspector = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(inspector.stdout.take().unwrap()).lines();
    let said = parsed(&lines.next().unwrap().unwrap());
    let address = Url::parse(said["address"].as_str().unwrap()).unwrap();
    let host = address.authority();
    let token = address.fragment().unwrap().trim_start_matches("token=");
    work(&|action, body| {
        let mut stream = TcpStream::connect(host).unwrap();
        let length = body.len();
        let head = format!("Host: {host}\r\nAuthorization: Bearer {token}\r\nConnection: close");
        let request = format!("{head}\r\nContent-Length: {length}\r\n\r\n{body}");
        write!(stream, "POST /api/{action} HTTP/1.1\r\n{request}").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).ok();
        let (_, body) = response.split_once("\r\n\r\n").unwrap_or_default();
        body.to_owned()
    });
    kill_process(Pid::from_child(&inspector), Signal::INT).unwrap();
    project.finish(inspector);
}

#[test]
fn dashboards_lose_nothing_when_they_are_saved_again() {
    let project = samples();
    let stored = project.read(DASHBOARDS);
    with_inspector(&project, |post| {
        post("dashboards/save", &post("dashboards", "{}"));
    });
    let now = project.read(DASHBOARDS);
    assert_ne!(now, stored, "the inspector lays the file out anew");
    assert_keeps(&parsed(&now), &parsed(&stored), "dashboards");
}

#[test]
fn newer_dashboards_are_refused_and_left_alone() {
    let project = samples();
    let newer = make_newer(&project, DASHBOARDS);
    let mut refusal = String::new();
    with_inspector(&project, |post| {
        refusal = post("dashboards", "{}");
        post("dashboards/save", r#"{"mark": "", "dashboards": []}"#);
    });
    assert_mentions(&refusal, &["has version 99; this parity reads 1"]);
    assert_eq!(project.read(DASHBOARDS), newer);
}

#[test]
fn a_newer_file_is_refused_and_left_alone() {
    let yaml = "version 99 is newer than this parity reads";
    let report = "has format version 99, and this parity reads up to 1";
    for (file, command, code, message) in [
        ("parity.yaml", "test", 2, yaml),
        ("specs/answers.yaml", "test -u", 2, yaml),
        (SNAPSHOTS, "test -u", 2, yaml),
        ("catalog.yaml", "catalog", 2, yaml),
        (
            "site/catalog.json",
            "catalog",
            2,
            "the site of a newer parity",
        ),
        ("reports/test.json", "report reports/test.json", 2, report),
        ("reports/gate.json", "badge reports/gate.json", 2, report),
        (
            "reports/gate.json",
            "gate old --baseline reports/gate.json",
            2,
            report,
        ),
        ("history/v1/1.jsonl", "history show 1", 3, report),
        (
            "logins.json",
            "logout --all",
            3,
            "written by a newer parity",
        ),
    ] {
        let project = samples();
        let newer = make_newer(&project, file);
        project.parity(command).exits(code).says(&[message]);
        assert_eq!(project.read(file), newer, "{file}");
    }
}

#[test]
fn a_newer_history_is_named_and_left_alone() {
    let project = samples().file("history/v2/1.jsonl", "{}");
    let run = project.parity("history delete --all").exits(0);
    run.says(&["v2 is the history of a newer parity", "Reports deleted: 1"]);
    assert_eq!(project.read("history/v2/1.jsonl"), "{}\n");
}
