//! What `validate` sends, what it leaves alone, and how it tells.

use std::collections::BTreeSet;
use std::sync::Arc;

use mcp_parity_model::{Exit, RunKind};
use mcp_parity_runner::{Session, Settings};
use mcp_parity_spec::Config;
use mcp_parity_validate::{Options, validation_report};
use serde_json::json;

use crate::support::{HELLO, Project, Run, TEST_SERVER, items};

fn validate(arguments: &str) -> (Project, Run) {
    let project = Project::empty();
    let run = project.validate(&format!("--timeout 10m {arguments}"));
    (project, run)
}

fn status<'a>(run: &'a Run, rule: &str) -> &'a str {
    let mut rules = items(&run.report["rules"]).iter();
    let entry = rules.find(|entry| entry["rule"] == rule).expect(rule);
    entry["status"].as_str().unwrap()
}

fn revisions(run: &Run) -> Vec<&str> {
    let servers = items(&run.report["runs"][0]["servers"]).iter();
    let ready = servers.filter(|server| server["status"] == "ready");
    ready
        .filter_map(|server| server["revision"].as_str())
        .collect()
}

fn calls(project: &Project, tool: &str) -> usize {
    let name = format!(r#""name":"{tool}""#);
    project
        .journal("read")
        .iter()
        .filter(|message| message.contains(&name))
        .count()
}

#[test]
fn the_probes_put_a_sound_server_to_the_rules() {
    let (_, run) = validate("--protocol all --patience 10m -- test-server");
    let run = run.exits(0);
    assert_eq!(run.report["findings"], json!([]));
    assert_eq!(revisions(&run).len(), 5);
    let provoked = "
        jsonrpc/result-id-echo jsonrpc/error-id-echo jsonrpc/notification-no-reply
        jsonrpc/unknown-method jsonrpc/parse-error jsonrpc/invalid-request jsonrpc/null-id-refused
        jsonrpc/invalid-params jsonrpc/batch-accepted jsonrpc/batch-refused meta/required-fields
        meta/client-info-optional meta/client-info-inert lifecycle/version-echo lifecycle/ping
        lifecycle/version-counter-offer lifecycle/version-latest discover/versions-consistent
        discover/optional-for-client version/unsupported-error version/removed-methods
        stdio/exit-on-eof tools/list-order tools/list-connection-independent tools/unknown-tool
        tools/malformed-call tools/inputs-validated tools/name-case-sensitive
        tools/structured-conforms resources/list-connection-independent resources/read-shape
        resources/not-found resources/not-found-legacy resources/uri-validated prompts/get-shape
        prompts/list-connection-independent prompts/unknown-name prompts/missing-argument
        completion/unsupported pagination/invalid-cursor pagination/stable-cursor
        caching/scope-same-across-pages logging/set-level logging/invalid-level
        cancel/invalid-ignored cancel/race-tolerated";
    let missed = provoked
        .split_whitespace()
        .filter(|rule| status(&run, rule) != "passed");
    assert_eq!(Vec::from_iter(missed), [""; 0]);
    assert_eq!(status(&run, "content/icon-source"), "not-exercised");
}

#[test]
fn undeclared_features_are_asked_for() {
    let (_, run) = validate("-- test-server --tools-only");
    assert_eq!(status(&run, "capabilities/undeclared-method"), "passed");
    assert_eq!(status(&run, "prompts/unknown-name"), "not-applicable");
}

#[test]
fn the_newest_revision_of_each_era_is_covered() {
    for (flags, covered) in [
        ("", &["2026-07-28", "2025-11-25"][..]),
        (
            "--revisions 2024-11-05,2025-03-26,2026-07-28",
            &["2026-07-28", "2025-03-26"],
        ),
        ("--revisions 2025-03-26,2025-06-18", &["2025-06-18"]),
        ("--revisions 2026-07-28", &["2026-07-28"]),
    ] {
        let (_, run) = validate(&format!("-- test-server {flags}"));
        assert_eq!(revisions(&run.exits(0)), covered);
    }
}

#[test]
fn each_read_only_tool_is_called_once_and_no_answer_is_kept() {
    let (project, run) = validate("--protocol 2025-11-25 --skip-tools pid -- test-server");
    let run = run
        .exits(0)
        .says(&["not marked `readOnlyHint`: ask,", "filtered out: pid"]);
    let counts = ["add", "cwd", "read_file", "pid", "counter"].map(|tool| calls(&project, tool));
    assert_eq!(counts, [1, 1, 1, 0, 0]);
    assert!(project.was_sent("resources/read"));
    assert!(!run.report.to_string().contains("Hello from a resource"));
}

#[test]
fn a_slow_call_is_cancelled_without_blame_and_not_made_again() {
    let project = Project::empty().env("DEBUG", "mcp:*");
    let run = project.validate("--strict --tools hang,pid --allow-tools hang -- test-server");
    let run = run
        .exits(0)
        .says(&["not judged: tools/call hang", "--patience"]);
    assert_eq!(run.report["findings"], json!([]));
    assert_eq!(calls(&project, "hang"), 1);
    assert!(run.stderr.contains("longer than parity waits"));
    assert_eq!(calls(&project, "pid"), 2);
}

#[test]
fn a_crash_in_a_call_is_told_and_the_probes_go_on() {
    let (_, run) = validate("--patience 10m --allow-tools crash -- test-server");
    let run = run
        .exits(1)
        .says(&["exited with status", "`tools/call` of `crash`"]);
    assert_eq!(run.finding("process/crash")["toolName"], "crash");
    assert_eq!(status(&run, "jsonrpc/parse-error"), "passed");
}

#[test]
fn text_alone_despite_an_output_schema() {
    let (_, run) = validate("--patience 10m -- test-server --fault no-structured-content");
    let run = run
        .exits(1)
        .says(&["`add`", "`structuredContent` is missing"]);
    assert_eq!(
        run.column("findings", "rule"),
        ["tools/structured-conforms"]
    );
}

#[test]
fn faults_that_only_a_probe_shows() {
    for (fault, rule, words, exit) in [
        (
            "lists-by-process",
            "resources/list-connection-independent",
            "second connection",
            1,
        ),
        (
            "lists-by-client",
            "meta/client-info-inert",
            "lacks `test://greeting`",
            0,
        ),
        ("offer-oldest", "lifecycle/version-latest", "2024-11-05", 0),
        ("ignore-id-zero", "jsonrpc/request-answered", "no reply", 1),
        ("ignore-malformed", "jsonrpc/parse-error", "no reply", 0),
    ] {
        let (_, run) = validate(&format!("-- test-server --fault {fault}"));
        let run = run.exits(exit).says(&[words]);
        assert_eq!(
            BTreeSet::from_iter(run.column("findings", "rule")),
            [rule].into()
        );
    }
}

#[test]
fn a_secret_in_a_log_message_is_told_and_not_shown() {
    let spec = "
        tool: notify
        cases:
          - name: logs
            input: { method: notifications/message, params: { level: error, data: DATA } }
    ";
    for (data, expected) in [("planted-4711", "broken"), ("harmless", "passed")] {
        let project =
            Project::new(&["a"], &spec.replace("DATA", data)).env("MY_TOKEN", "planted-4711");
        let run = project
            .test("--protocol 2025-11-25")
            .exits(0)
            .never_says("planted-4711");
        assert_eq!(status(&run, "logging/no-secrets"), expected);
    }
}

#[test]
fn several_servers_get_a_matrix() {
    let servers = [
        "a",
        "b --fault banner",
        "c --tools-only --fault banner",
        "d --fault null-resources",
    ];
    let project = Project::new(&servers, HELLO)
        .configure("accept: [{ rule: stdio/stdout-clean, implementations: [c], reason: Known }]");
    project.validate("--parallel-impls 2").exits(1).says(&[
        "Rules a b c d",
        "stdio/stdout-clean ✓ error accepted ✓",
        "resources/list-works ✓ ✓ n/a error",
    ]);
    project.validate("b").exits(1).never_says("Rules");
}

#[test]
fn an_entry_for_a_rule_that_only_a_probe_breaks_is_not_stale_in_a_test() {
    let accept = "accept:
  - { rule: jsonrpc/parse-error, implementations: [a], reason: Known }
  - { rule: jsonrpc/request-answered, implementations: [a], probe: true, reason: Known }";
    let servers = ["a --fault ignore-malformed,ignore-id-zero"];
    let project = Project::new(&servers, HELLO).configure(accept);
    project.validate("").exits(0);
    assert_eq!(project.test("").exits(0).report["staleAccepts"], json!([]));
}

#[test]
fn a_rule_is_explained_without_a_server() {
    let project = Project::empty();
    project
        .parity("validate --explain jsonrpc/batch-accepted")
        .exits(0)
        .says(&[
            "error",
            "2025-03-26",
            "Each request of a batch is answered.",
            "Handle arrays of messages",
            "https://modelcontextprotocol.io/specification/2025-03-26/basic#batching",
        ]);
    let run = project
        .parity("validate --json --explain 'caching/*'")
        .exits(0);
    let rules: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(rules[0]["id"], "caching/hints-present");
    assert_eq!(rules[0]["revisions"], json!(["2026-07-28"]));
    let run = project.parity("validate --explain jsonrpc/batch-acepted");
    run.exits(2)
        .says(&["did you mean `jsonrpc/batch-accepted`"]);
}

#[test]
fn a_stateless_server_is_asked_for_a_handshake() {
    let (_, run) = validate("-- test-server --revisions 2026-07-28");
    assert_eq!(status(&run, "version/initialize-names-versions"), "passed");
}

#[tokio::test]
async fn the_library_gives_the_report() {
    let server = &*TEST_SERVER;
    let implementation = json!({ "command": server, "args": ["--fault", "banner"] });
    let config = json!({ "version": 1, "implementations": { "a": implementation } });
    let project = Project::empty().file("parity.yaml", &config.to_string());
    let config = Config::load(&project.path("parity.yaml")).unwrap();
    let (servers, settings) = (config.implementations.clone(), Settings::new(&config));
    let session = Session::new(
        RunKind::Validate,
        servers,
        settings,
        Arc::new(|_| {}),
        Default::default(),
    );
    let report = validation_report(session.unwrap(), Options::default()).await;
    assert_eq!(report.exit_code, Exit::Failure);
    assert_eq!(report.findings[0].rule, "stdio/stdout-clean");
}
