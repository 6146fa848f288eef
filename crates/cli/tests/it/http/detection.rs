//! Finding the endpoint and its transport.

use super::{Listener, launching, lines, received};
use crate::support::{HELLO, Project, Run};

/// Runs a case on a server of its own, and tells what that received.
#[track_caller]
fn reach(flags: &str, path: &str, arguments: &str) -> (Run, Vec<String>) {
    let server = Listener::start(flags);
    let project = Project::empty().file("spec.yaml", HELLO);
    let origin = &server.origin;
    let run = project.test(&format!("spec.yaml --server a={origin}{path} {arguments}"));
    (run, lines(&server.received()))
}

#[test]
fn the_exact_url_is_asked_first_and_in_the_newest_way() {
    let (run, asked) = reach("--path /own", "/own", "");
    assert_eq!(run.exits(0).server("a")["revision"], "2026-07-28");
    assert_eq!(asked[0], "POST /own server/discover");
    assert!(asked.iter().all(|line| line.starts_with("POST /own ")));
    assert!(!asked.contains(&"POST /own initialize".to_owned()));
}

#[test]
fn a_handshake_follows_a_refused_discovery() {
    let (run, asked) = reach("--revisions 2025-06-18", "/mcp", "");
    assert_eq!(run.exits(0).server("a")["revision"], "2025-06-18");
    assert_eq!(
        asked[..2],
        ["POST /mcp server/discover", "POST /mcp initialize"]
    );
}

#[test]
fn mcp_and_then_sse_are_tried_beside_the_url() {
    let order = [
        "POST /api server/discover",
        "POST /api initialize",
        "GET /api",
        "POST /api/mcp server/discover",
        "POST /api/mcp initialize",
        "GET /api/sse",
        "POST /messages initialize",
    ];
    let (run, asked) = reach("--sse --path /api/sse", "/api", "");
    assert_eq!(run.exits(0).server("a")["transport"], "sse");
    assert_eq!(asked[..order.len()], order);

    let (run, asked) = reach("--path /api/mcp", "/api", "");
    assert_eq!(run.exits(0).server("a")["transport"], "http");
    assert_eq!(asked[..4], order[..4]);
    assert!(!asked.contains(&"GET /api/sse".to_owned()));
}

#[test]
fn a_url_with_no_endpoint_is_exit_3() {
    let (run, _) = reach("--path /elsewhere", "/api", "");
    run.exits(3)
        .says(&["no MCP endpoint", "/mcp or /sse", "404"]);
}

#[test]
fn a_denial_is_never_taken_for_an_older_server() {
    for (flags, status) in [("", "401"), ("--fault forbid", "403"), ("--sse", "401")] {
        let (run, asked) = reach(&format!("--token right-one {flags}"), "/mcp", "");
        let run = run.exits(4).says(&[status, "--bearer-token-env"]);
        assert_eq!(run.server("a")["status"], "unauthorized");
        let mut at_endpoints = asked.iter().filter(|line| !line.contains("/.well-known/"));
        assert_eq!(at_endpoints.next().unwrap(), "POST /mcp server/discover");
        assert_eq!(at_endpoints.next(), None);
    }
}

#[test]
fn the_flag_pins_the_transport() {
    let (run, asked) = reach("--sse --path /sse", "/sse", "--transport sse");
    run.exits(0);
    assert_eq!(asked[0], "GET /sse");

    let (run, asked) = reach("--sse --path /sse", "/sse", "--transport http");
    run.exits(3);
    assert!(
        asked.iter().all(|line| line.starts_with("POST")),
        "{asked:?}"
    );

    let (run, asked) = reach("", "/mcp", "--transport stdio");
    run.exits(2).says(&["--transport stdio", "has a URL"]);
    assert!(asked.is_empty());
}

#[test]
fn the_config_pins_the_transport_and_the_flag_wins() {
    let project = launching(&["a --sse"], HELLO).configure_server("a", "transport: sse");
    project.test("").exits(0);
    assert_eq!(received(&project)[0].line(), "GET /mcp");
    project.test("--transport http").exits(3);
}
