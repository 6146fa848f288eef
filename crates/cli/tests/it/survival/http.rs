//! Responses that never end, from a test server on loopback.

use super::harness::{CALLS, assert_timed_out, beside_healthy, survive, with_deadline};
use crate::support::Project;

/// `bad` listens on a port, and is reached at `path`.
pub(super) fn over_http(flags: &str, path: &str, spec: &str) -> Project {
    beside_healthy(&format!("--http '{{{{ port }}}}' {flags}"), spec).configure_server(
        "bad",
        &format!("url: http://127.0.0.1:{{{{ port }}}}{path}"),
    )
}

/// A body, an event, and an event of HTTP+SSE.
const REPLIES: [&str; 3] = ["--replies json", "--replies events", "--sse"];

#[track_caller]
fn assert_unreadable(flags: &str, cause: &str) {
    let project = over_http(&format!("{flags} --only tools/call"), "/mcp", CALLS);
    let run = survive(&project, "").exits(1).says(&[cause]);
    let mut rules = run.column("findings", "rule");
    rules.retain(|rule| *rule != "http/authenticated");
    assert_eq!(rules, ["http/message-readable"], "{flags}");
    assert_eq!(run.result("hostile", "bad")["status"], "failed");
}

#[test]
fn an_endless_body_or_event() {
    for replies in REPLIES {
        let flags = format!("--fault endless-line {replies}");
        assert_unreadable(&flags, "64MiB (the limit `messageSize`)");
    }
}

#[test]
fn json_100_000_deep() {
    for replies in REPLIES {
        let flags = format!("--fault deep-nesting {replies}");
        assert_unreadable(&flags, "256 levels (the limit `messageDepth`)");
    }
}

#[test]
fn an_endless_event_stream() {
    for replies in ["", "--revisions 2025-11-25", "--sse"] {
        let flags = format!("--fault flood-notifications --only tools/call {replies}");
        assert_timed_out(survive(&over_http(&flags, "/mcp", &with_deadline()), ""));
    }
}

#[test]
fn an_endless_redirect() {
    let project = over_http("--path /elsewhere --moved-to /moved", "/moved", CALLS);
    let run = survive(&project, "").exits(3);
    run.says(&["HTTP 307", "more than 5 redirects (the limit `redirects`)"]);
}
