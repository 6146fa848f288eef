//! What a server writes, or does not read.

use super::harness::{CALLS, assert_timed_out, beside_healthy, capped, survive, with_deadline};
use crate::support::Run;

#[track_caller]
fn spoiled_call(fault: &str, spec: &str) -> Run {
    let flags = format!("--fault {fault} --only tools/call");
    survive(&beside_healthy(&flags, spec), "")
}

#[track_caller]
fn assert_unreadable(fault: &str, cause: &str) {
    let run = spoiled_call(fault, CALLS).exits(1).says(&[cause]);
    assert_eq!(run.column("findings", "rule"), ["stdio/message-readable"]);
    assert_eq!(run.result("hostile", "bad")["status"], "failed");
}

#[test]
fn an_endless_line() {
    assert_unreadable(
        "endless-line",
        "longer than 64MiB (the limit `messageSize`)",
    );
}

#[test]
fn json_100_000_deep() {
    assert_unreadable("deep-nesting", "256 levels (the limit `messageDepth`)");
}

#[test]
fn validate_goes_on_after_a_message_that_it_cannot_read() {
    for (fault, limit) in [
        ("endless-line", "messageSize"),
        ("deep-nesting", "messageDepth"),
    ] {
        let project = beside_healthy(&format!("--fault {fault} --only prompts/list"), CALLS);
        let arguments = "validate --output-dir out --timeout 10m --limit messageSize=2MiB";
        let run = capped(&project, "", arguments).exits(5).says(&[limit]);
        assert_eq!(run.column("findings", "rule"), ["stdio/message-readable"]);
    }
}

#[test]
fn a_flood_of_stdout() {
    let run = spoiled_call("flood-stdout", &with_deadline());
    assert_timed_out(run.says(&["a line that is not a message"]));
}

#[test]
fn a_flood_of_notifications() {
    assert_timed_out(spoiled_call("flood-notifications", &with_deadline()));
}

#[test]
fn a_flood_of_stderr_is_legal() {
    spoiled_call("flood-stderr", CALLS).exits(0);
}

#[test]
fn endless_stderr_holds_up_no_reply_and_only_its_end_is_kept() {
    let spec = CALLS.replace("[bad],", "[bad], expect: { text: b },");
    let run = spoiled_call("endless-stderr", &spec).exits(1);
    assert_eq!(run.answer("hostile", "bad"), "a");
    let stderr = run.result("hostile", "bad")["stderr"].as_str().unwrap();
    assert!(stderr.contains("still working") && stderr.len() < 9000);
}

#[test]
fn a_byte_a_second() {
    assert_timed_out(spoiled_call("drip", &with_deadline()));
}

#[test]
fn a_server_that_stops_reading_holds_up_no_large_request() {
    let large = r#"1s, input: { text: '{{ "x" * 200000 }}' }"#;
    let spec = with_deadline().replace("1s, input: { text: a }", large);
    assert_timed_out(spoiled_call("stop-reading --tools-only", &spec));
}

#[test]
fn a_server_that_never_reads() {
    let project = beside_healthy("--fault never-read", CALLS);
    let project = project.configure_server("bad", "startupTimeout: 300ms");
    let run = survive(&project, "").exits(3);
    run.says(&["did not answer within 300ms"]);
}

#[test]
fn endless_pages() {
    let project = beside_healthy("--fault endless-pages --only tools/list", CALLS);
    let cause = "`tools/list` was not read to its end: it takes more than 1000 pages (the limit `listPages`)";
    survive(&project, "--tools echo").exits(5).says(&[cause]);
}
