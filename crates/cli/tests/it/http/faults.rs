//! What `validate` makes of healthy and faulty HTTP servers. Waiting out its timeout fails a test.

use super::{assert_rules, launching, received};
use crate::support::{HELLO, Project, Run, assert_mentions, items};

const SESSIONS: &str = "--revisions 2025-11-25";
const STATELESS: &str = "--revisions 2026-07-28";

fn protected(flags: &str) -> Project {
    launching(&[&format!("a --token right-one {flags}")], HELLO)
        .configure_server("a", "headers: { Authorization: Bearer right-one }")
}

#[track_caller]
fn validate(flags: &str) -> Run {
    protected(flags).validate("a --timeout 10m")
}

#[track_caller]
fn assert_healthy(run: Run, passed: &str) {
    let run = run.exits(0);
    let levels = run.column("findings", "level");
    assert!(levels.iter().all(|level| *level == "note"), "{run}");
    assert_rules(&run, "passed", passed);
}

#[track_caller]
fn assert_told(flags: &str, rule: &str, level: &str, phrases: &[&str]) {
    let run = validate(flags).exits(i32::from(level == "error"));
    let findings = items(&run.report["findings"]).iter();
    let serious: Vec<_> = findings.filter(|found| found["level"] != "note").collect();
    assert_eq!(serious.len(), 1, "{run}");
    assert_eq!([&serious[0]["rule"], &serious[0]["level"]], [rule, level]);
    assert_mentions(&run.to_string(), phrases);
}

#[test]
fn a_healthy_server_with_sessions_passes_every_probe() {
    let run = protected("--replies events --revisions 2025-03-26,2025-06-18,2025-11-25")
        .validate("a --timeout 10m --protocol all");
    assert_healthy(
        run,
        "http/origin-validated http/origin-403 http/authenticated http/response-content-type
         http/notification-202 http/stream-has-response http/stream-not-closed-early
         http/concurrent-posts http/get-stream-or-405 http/get-no-responses http/event-id-unique
         http/priming-event http/stream-ends-after-response http/version-header-invalid
         http/version-header-absent session/id-charset session/id-unique session/missing-id-400
         session/ended-404 session/delete auth/challenge-401 auth/challenge-header
         auth/metadata-discoverable auth/metadata-lists-servers auth/metadata-resource
         auth/challenge-scope auth/invalid-token-401 auth/origin-metadata auth/as-metadata
         auth/as-pkce",
    );
}

#[test]
fn a_healthy_stateless_server_passes_every_probe() {
    assert_healthy(
        validate(&format!("{STATELESS} --replies events --mirror text")),
        "http/meta-invalid-400 http/unsupported-version-400 http/notification-202
         http/origin-403 http/unknown-method-404 http/no-buffering-header http/get-delete-405
         http/legacy-headers-ignored headers/version-required headers/version-matches
         headers/method-required headers/method-matches headers/name-required headers/name-matches
         headers/name-decoded headers/names-ignore-case headers/outer-whitespace
         headers/param-required headers/param-matches headers/param-invalid headers/param-decoded
         headers/annotation-syntax headers/annotation-placement headers/annotation-not-sensitive
         auth/no-offline-access",
    );
}

#[test]
fn a_healthy_sse_server_passes_every_probe() {
    let passed = "sse/endpoint-event sse/two-endpoints http/origin-validated http/authenticated";
    assert_healthy(validate("--sse"), passed);
}

#[cfg(target_os = "linux")]
#[test]
fn the_address_of_a_launched_server_is_read() {
    assert_healthy(validate(STATELESS), "http/bind-loopback");
}

#[test]
fn crlf_in_events_is_legal() {
    for flags in ["--replies events", "--sse"] {
        assert_healthy(
            validate(&format!("{flags} --fault crlf")),
            "http/event-terminated",
        );
    }
}

/// A test for each row: the fault of a server with sessions, and its one finding.
macro_rules! told {
    ($($name:ident: $fault:literal => $level:literal $rule:literal $phrases:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_told(&format!("{SESSIONS} --fault {}", $fault), $rule, $level, &$phrases);
        }
    )*};
}

told! {
    a_notification_with_a_body: "notification-body"
        => "error" "http/notification-202" ["HTTP 200 and a body", "202 and no body are required"];
    an_ended_session_with_400: "ended-session-400"
        => "error" "session/ended-404" ["400", "clients start again only on 404"];
    an_unterminated_event: "unterminated-event --only tools/list"
        => "error" "http/event-terminated" ["never terminated"];
    counted_sessions: "counted-sessions" => "warning" "session/id-unique" ["guessed"];
    any_origin: "any-origin" => "error" "http/origin-validated" ["parity.invalid", "served"];
    any_token: "any-token" => "error" "auth/invalid-token-401" ["made-up token", "401"];
    a_token_that_only_opens_a_session: "trust-sessions"
        => "error" "auth/invalid-token-401" ["made-up token", "401"];
    metadata_that_is_not_there: "no-metadata" => "error" "auth/metadata-discoverable" ["not there"];
}

#[test]
fn a_stranger_must_get_401() {
    let run = validate(&format!("{SESSIONS} --fault forbid")).exits(0);
    assert_rules(&run, "broken", "auth/challenge-401 auth/invalid-token-401");
}

#[test]
fn each_header_that_goes_unchecked_is_told() {
    let run = validate(&format!("{STATELESS} --mirror text --fault ignore-headers"));
    assert_rules(
        &run.exits(1),
        "broken",
        "headers/version-required headers/version-matches headers/method-required
         headers/method-matches headers/name-required headers/name-matches headers/param-required
         headers/param-matches headers/param-invalid",
    );
    let run = validate(&format!("{SESSIONS} --fault ignore-headers"));
    assert_rules(&run.exits(1), "broken", "http/version-header-invalid");
}

#[test]
fn the_probes_call_no_tool_that_is_to_be_left_alone() {
    let project = protected(&format!("{STATELESS} --mirror text"));
    project.validate("a --skip-tools '*'").exits(0);
    for request in received(&project) {
        let name = request.header("mcp-name").unwrap_or_default();
        assert!(!["echo", "write_file"].contains(&name), "{request:?}");
    }
}

#[test]
fn a_429_is_waited_out_or_else_is_a_gap() {
    let passed = |run: &Run| {
        run.column("rules", "status")
            .iter()
            .filter(|status| **status == "passed")
            .count()
    };
    let (free, throttled) = (
        validate(SESSIONS),
        validate(&format!("{SESSIONS} --throttle 9")),
    );
    assert_eq!(passed(&throttled.exits(0)), passed(&free));
    let run = validate(&format!("{SESSIONS} --throttle 9 --retry-after 86400")).exits(5);
    assert!(
        run.column("gaps", "kind").contains(&"rate-limited"),
        "{run}"
    );
}
