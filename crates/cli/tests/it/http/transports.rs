//! Cases over each transport.

use super::{Listener, Received, launching, lines, received};
use crate::support::{HELLO, Project};

const SESSIONS: &str = "--revisions 2025-11-25";

fn only<'a>(requests: &'a [Received], line: &str) -> &'a Received {
    let mut found = requests.iter().filter(|request| request.line() == line);
    let first = found.next().unwrap_or_else(|| panic!("no {line}"));
    assert!(found.next().is_none(), "{line} twice");
    first
}

#[test]
fn a_server_agrees_with_itself_over_every_transport() {
    let spec = "
        tool: echo
        cases:
          - { name: text, input: { text: \"café\\r\\n日本語\" } }
          - name: streams
            steps: [{ call: progress, input: { steps: 3 } }]
    ";
    let servers = ["json", "events --replies events", "sse --sse"];
    let project = launching(&servers, spec);
    let run = project.test("").exits(0);
    assert_eq!(run.verdicts(), ["agree"; 2]);
    assert_eq!(run.server("sse")["transport"], "sse");

    let run = project.test(
        "--server json --server events --server 'stdio=test-server --variant c' --protocol all",
    );
    assert_eq!(run.exits(0).verdicts(), ["agree"; 10]);
}

#[test]
fn a_session_is_carried_and_then_deleted() {
    let project = launching(&[&format!("a {SESSIONS}")], HELLO);
    project.test("").exits(0);
    let requests = received(&project);
    let call = only(&requests, "POST /mcp tools/call");
    assert_eq!(call.header("mcp-protocol-version"), Some("2025-11-25"));
    assert_eq!(call.header("mcp-method"), None);
    let session = call.header("mcp-session-id");
    assert!(session.is_some());
    assert_eq!(
        only(&requests, "DELETE /mcp").header("mcp-session-id"),
        session
    );
}

#[test]
fn a_stream_that_breaks_off_is_resumed() {
    let project = launching(&[&format!("a {SESSIONS} --replies resumed")], HELLO);
    assert_eq!(project.test("").exits(0).answer("hello", "a"), "hello");
    let requests = received(&project);
    only(&requests, "POST /mcp tools/call");
    let resumed = requests
        .iter()
        .find(|request| request.header("last-event-id").is_some());
    assert_eq!(resumed.unwrap().line(), "GET /mcp");
}

#[test]
fn a_stateless_request_repeats_its_route_and_marked_arguments_in_headers() {
    for (text, header) in [("plain", "plain"), ("é\\n", "=?base64?w6kK?=")] {
        let spec =
            format!("{{ tool: echo, cases: [{{ name: c, input: {{ text: \"{text}\" }} }}] }}");
        let project = launching(&["a --mirror text"], &spec);
        project.test("").exits(0);
        let requests = received(&project);
        let call = only(&requests, "POST /mcp tools/call");
        assert_eq!(call.header("mcp-protocol-version"), Some("2026-07-28"));
        assert_eq!(call.header("mcp-method"), Some("tools/call"));
        assert_eq!(call.header("mcp-name"), Some("echo"));
        assert_eq!(call.header("mcp-param-arg"), Some(header));
        assert_eq!(call.header("mcp-session-id"), None);
    }
}

#[test]
fn a_launched_server_is_awaited_and_started_again_after_a_crash() {
    let spec = "
        tool: echo
        cases:
          - { name: dies, steps: [{ call: crash, input: { status: 5, stderr: last words } }] }
          - { name: after, input: { text: hello } }
    ";
    let run = launching(&["a --start-delay 200"], spec).test("--timeout 10m");
    let run = run.exits(1).says(&["status 5", "last words"]);
    assert_eq!(run.result("after", "a")["status"], "passed");
}

#[test]
fn a_server_that_dies_before_it_listens_is_exit_3() {
    let run = launching(&["a --fault fail-start"], HELLO).test("--timeout 10m");
    run.exits(3).says(&["status 7", "before it listened"]);
}

#[test]
fn a_port_that_is_taken_is_not_mistaken_for_the_server() {
    let other = Listener::start("");
    let entry = format!("{{ command: test-server, url: '{}/mcp' }}", other.origin);
    let project =
        Project::empty().file("parity.yaml", &format!("implementations: {{ a: {entry} }}"));
    project
        .validate("a")
        .exits(3)
        .says(&["something else listens"]);
    assert_eq!(lines(&other.received()), [""; 0]);
}

#[test]
fn a_tool_that_only_one_transport_has_is_named_with_its_side() {
    let spec = "{ tool: add, cases: [{ name: sums, input: { a: 1, b: 2 } }] }";
    let project = launching(&["http"], spec);
    let run = project.test("--server http --server 'stdio=test-server --without add'");
    assert_eq!(run.column("surface", "toolName"), ["add"]);
    run.exits(1).says(&["listed in http, not listed in stdio"]);
}
