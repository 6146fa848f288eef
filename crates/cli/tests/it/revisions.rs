use serde_json::json;

use crate::support::{HELLO, Project};

const REVISIONS: [&str; 5] = [
    "2024-11-05",
    "2025-03-26",
    "2025-06-18",
    "2025-11-25",
    "2026-07-28",
];

#[test]
fn each_revision_can_be_asked_for() {
    let project = Project::new(&["a"], HELLO);
    for revision in REVISIONS {
        let arguments = format!("--strict --protocol {revision}");
        let run = project.test(&arguments).exits(0);
        assert_eq!(run.column("results", "revision"), [revision]);
        assert!(project.was_sent(&format!(r#"protocolVersion":"{revision}""#)));
        let has_handshake = revision != "2026-07-28";
        assert_eq!(project.was_sent("notifications/initialized"), has_handshake);
        let run = project.validate(&format!("a {arguments}")).exits(0);
        assert_eq!(run.report["findings"], json!([]));
    }
}

#[test]
fn all_compares_under_every_revision() {
    let run = Project::new(&["a", "b"], HELLO)
        .test("--protocol all")
        .exits(0);
    assert_eq!(run.verdicts(), ["agree"; 5]);
    let mut revisions = run.column("comparisons", "revision");
    revisions.sort_unstable();
    assert_eq!(revisions, REVISIONS);
}

#[test]
fn all_skips_what_a_server_does_not_speak() {
    let project = Project::new(&["a", "b --revisions 2025-06-18"], HELLO);
    let run = project.test("--protocol all").exits(0);
    assert_eq!(run.report["summary"]["a"]["passed"], 5);
    assert_eq!(run.report["summary"]["b"]["passed"], 1);
}

#[test]
fn the_newest_revision_that_all_speak_is_used() {
    for (a, b, common) in [
        ("a", "b", "2026-07-28"),
        ("a", "b --revisions 2026-07-28", "2026-07-28"),
        ("a", "b --revisions 2025-03-26,2025-06-18", "2025-06-18"),
        (
            "a --revisions 2024-11-05,2025-11-25",
            "b --revisions 2024-11-05,2025-06-18",
            "2024-11-05",
        ),
    ] {
        let run = Project::new(&[a, b], HELLO).test("").exits(0);
        assert_eq!(run.column("results", "revision"), [common; 2], "{b}");
        assert_eq!(run.verdicts(), ["agree"]);
    }
}

#[test]
fn servers_with_no_revision_in_common_are_compared_with_a_notice() {
    let servers = ["a --revisions 2026-07-28", "b --revisions 2025-11-25"];
    let run = Project::new(&servers, HELLO).test("").exits(0);
    assert_eq!(run.statuses(), ["passed"; 2]);
    assert_eq!(
        run.column("results", "revision"),
        ["2026-07-28", "2025-11-25"]
    );
    assert!(run.report["comparisons"][0]["revision"].is_null());
    assert!(!run.to_string().contains("case under MCP"), "{run}");
    run.says(&["share no protocol revision", "2026-07-28", "2025-11-25"]);
}

#[test]
fn a_revision_that_was_asked_for_is_never_swapped() {
    let project = Project::new(&["a --revisions 2025-06-18"], HELLO);
    for revision in ["2025-11-25", "2026-07-28"] {
        let run = project.test(&format!("--protocol {revision}"));
        assert_ne!(run.report["exitCode"], 0, "{run}");
        assert!(!project.was_sent("tools/call"));
        run.says(&[revision]);
    }
}

#[test]
fn older_servers_are_reached_however_they_take_discovery() {
    let servers = [
        "ignores --fault ignore-discover",
        "deaf --fault ignore-unknown",
        "refuses --fault refuse-after-discover",
        "exits --fault exit-on-discover",
    ];
    let run = Project::new(&servers, HELLO).test("--timeout 10m");
    assert_eq!(run.statuses(), ["passed"; 4], "{run}");
    assert_eq!(run.column("results", "revision"), ["2025-11-25"; 4]);
}

#[test]
fn a_slow_starter_is_not_taken_for_an_older_server() {
    let project = Project::new(&["a --start-delay 1500"], HELLO);
    let run = project.test("--strict").exits(0);
    assert_eq!(run.column("results", "revision"), ["2026-07-28"]);
}

#[test]
fn a_refusal_that_names_a_stateless_revision_is_tried_again_under_it() {
    let refuses_once = r#"
        read -r discover
        echo '{"jsonrpc":"2.0","id":1,"error":{"code":-32022,"message":"No","data":{"supported":["2026-07-28"],"requested":"2026-07-28"}}}'
        exec test-server
    "#;
    let project = Project::new(&["a"], HELLO).file("server.sh", refuses_once);
    let run = project.test("--server 'sh server.sh'");
    assert_eq!(run.statuses(), ["passed"], "{run}");
    assert_eq!(run.column("results", "revision"), ["2026-07-28"]);
}
