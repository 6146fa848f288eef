//! The release gate on real servers.

mod baseline;

use serde_json::{Value, json};

use crate::support::{HELLO, Project, Run, assert_kept, items};

/// With all its tools on one page, the test server is sound.
const SOUND: &str = "test-server --page-size 99";

fn gate(project: &Project, arguments: &str) -> Run {
    project.parity(&format!(
        "gate --no-history --output-dir out --timeout 10m --max-latency 10m {arguments}"
    ))
}

/// A config of the server `open`, and of `closed`, which wants the token in `ENTRY`.
fn over_http() -> Project {
    let config = "
        implementations:
          open:
            command: test-server --page-size 99 --http {{ port }}
            url: http://127.0.0.1:{{ port }}/mcp
          closed:
            command: test-server --page-size 99 --http {{ port }} --token open-sesame
            url: http://127.0.0.1:{{ port }}/mcp
    ";
    let project = Project::empty().file("parity.yaml", config);
    project.env("ENTRY", "open-sesame")
}

fn reasons(run: &Run) -> Vec<&str> {
    let reasons = items(&run.report["gate"][0]["reasons"]).iter();
    reasons.filter_map(|reason| reason["id"].as_str()).collect()
}

fn inventory(run: &Run) -> &Value {
    &run.report["gate"][0]["inventory"]
}

#[test]
fn a_sound_server_is_ready_and_its_whole_surface_is_saved() {
    let project = Project::empty();
    let run = gate(
        &project,
        &format!("--quiet --clients claude,vscode -- {SOUND}"),
    )
    .exits(0);
    assert_eq!(
        (&run.report["decision"], &*run.stderr),
        (&json!("ready"), "")
    );
    let saved = inventory(&run);
    assert_eq!(saved["tools"], run.server("server")["tools"]);
    assert_eq!(saved["resources"][0]["uri"], "test://greeting");
    let lengths =
        ["prompts", "resourceTemplates", "incomplete"].map(|key| items(&saved[key]).len());
    assert_eq!(lengths, [1, 1, 0]);
    assert_eq!(saved["transport"], "stdio");
    assert!(
        project
            .read("out/report.html")
            .contains(r#""decision":"ready""#)
    );
    run.says(&["READY server: ready", "exit 0: ready"]);
}

#[test]
fn reasons_come_gravest_first_each_with_a_fix() {
    let project = Project::empty();
    let faults = "--fault banner --rename-tool echo=say.it";
    let run = gate(&project, &format!("-- {SOUND} {faults}")).exits(1);
    let expected = ["stdio/stdout-clean", "host/tool-name-characters"];
    assert_eq!(reasons(&run), expected);
    let markdown = project.read("out/report.md");
    assert!(
        markdown.starts_with("# Release gate: blocked\n"),
        "{markdown}"
    );
    assert_eq!(markdown.matches("**Fix:**").count(), 2);
    assert!(markdown.contains("| say.it | ✗ |"), "{markdown}");
    let finding = run.finding("host/tool-name-characters");
    assert_eq!(
        [&finding["toolName"], &finding["pointer"]],
        ["say.it", "/name"]
    );
    run.says(&[
        "BLOCKED stdio/stdout-clean",
        "Rename the tool to `say_it`.",
        "server: blocked (2 reasons)",
    ]);
}

#[test]
fn the_thresholds_decide_the_exit_code() {
    let project = Project::empty();
    for (flags, decision, exit) in [
        ("", "review", 0),
        ("--fail-on-result review,blocked", "review", 1),
        ("--fail-on-severity medium", "review", 1),
        ("--clients codex --fail-on-result none", "blocked", 1),
        (
            "--max-context-tokens 9 --fail-on-result none --fail-on-severity critical",
            "blocked",
            0,
        ),
    ] {
        let run = gate(&project, &format!("{flags} -- test-server")).exits(exit);
        assert_eq!(run.report["decision"], decision, "{flags}");
        assert!(reasons(&run).contains(&"host/paged-tools"));
    }
    let accepting =
        Project::new(&["a"], HELLO).configure("accept: [{ rule: host/paged-*, reason: Known }]");
    assert_eq!(
        gate(&accepting, "--clients codex").exits(0).report["decision"],
        "ready"
    );
}

#[test]
fn specs_block_when_they_fail_and_are_unknown_when_none_runs() {
    let failing = HELLO.replace("expect: { text: hello }", "expect: { text: bye }");
    let skipped = HELLO.replace("expect: { text: hello }", "skipFor: [server]");
    for (spec, expected, exit) in [
        (HELLO, &[][..], 0),
        (&failing, &["specs/failed"], 1),
        (&skipped, &["specs/none-ran"], 2),
    ] {
        let project = Project::empty().file("spec.yaml", spec);
        let run = gate(&project, &format!("--specs spec.yaml -- {SOUND}")).exits(exit);
        assert_eq!(reasons(&run), expected);
    }
}

#[test]
fn each_server_has_its_own_decision_and_the_run_the_worst() {
    let servers = format!("'good={SOUND}' 'gone=test-server --fault fail-start'");
    let run = gate(&Project::empty(), &servers).exits(3);
    assert_eq!(run.column("gate", "decision"), ["ready", "blocked"]);
    assert_eq!(run.report["decision"], "blocked");
}

#[test]
fn a_list_that_does_not_end_is_not_ready() {
    let faults = "--fault repeat-cursor --only prompts/list";
    let project = Project::empty().file(
        "parity.yaml",
        "version: 1\naccept: [{ rule: 'pagination/*', reason: Known }]",
    );
    let run = gate(&project, &format!("-- {SOUND} {faults}")).exits(1);
    assert_eq!(run.report["decision"], "unknown");
    assert_eq!(inventory(&run)["incomplete"], json!(["prompts/list"]));
}

#[test]
fn a_protected_server_needs_credentials_which_reach_no_report() {
    let project = over_http();
    let refused = gate(&project, "closed --fail-on-severity none").exits(4);
    assert_eq!(refused.report["decision"], "authorization-required");
    let run = gate(&project, "closed --bearer-token-env ENTRY").exits(0);
    let authorization = &inventory(&run)["authorization"];
    assert_eq!(authorization["access"], "protected");
    assert!(
        authorization["resourceMetadata"].is_object(),
        "{authorization}"
    );
    assert_kept("open-sesame", &project, run);
}

#[test]
fn slowness_asks_for_a_review() {
    let project = Project::empty();
    let flags = "--max-latency 1us --client-compatibility --session-resilience";
    let run = project.parity(&format!("gate --no-history {flags} -- {SOUND}"));
    run.exits(0).says(&["REVIEW latency/slow"]);
}

#[test]
fn mistakes_are_told_before_a_server_starts() {
    let project = Project::empty().env("URLS", "\n a=test-server --start-delay 1 \n");
    for (flags, message) in [
        ("--clients cursr", "did you mean `cursor`?"),
        ("--fail-on-result blokced", "did you mean `blocked`?"),
        ("--fail-on-result ,", "is empty"),
        ("--fail-on-severity low", "there is no severity `low`"),
        ("--endpoints-env UNSET", "that variable is not set"),
        ("--endpoints-env URLS", "URL"),
    ] {
        gate(&project, &format!("{flags} -- {SOUND}"))
            .exits(2)
            .says(&[message]);
        assert_eq!(project.journal("start"), [""; 0]);
    }
}

#[test]
fn format_chooses_the_files_as_in_mcptest() {
    for (format, has_markdown) in [("both", true), ("json", false)] {
        let project = Project::empty();
        let run = project.parity(&format!("gate --format {format} -- {SOUND}"));
        run.exits(0).says(&["READY"]);
        assert!(project.path("parity-reports/report.json").exists());
        assert_eq!(
            project.path("parity-reports/report.md").exists(),
            has_markdown
        );
    }
}
