//! Schemas that would take for ever, or lead elsewhere, in every command that reads them.

use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::{Value, json};

use super::harness::{CALLS, beside_healthy, capped, survive};
use crate::support::{Project, assert_mentions};

/// The `echo` of `bad` has this for its argument and its output, and is called with `text`.
pub(super) fn with_schema(schema: &Value, definitions: Value, text: &str) -> Project {
    let whole = json!({
        "type": "object",
        "properties": { "text": schema },
        "required": ["text"],
        "$defs": definitions,
    });
    let flags = shell_words::join(["--echo-schema", &whole.to_string()]);
    beside_healthy(
        &flags,
        &CALLS.replace("text: a", &format!("text: '{text}'")),
    )
}

/// So many definitions, each of which names the next one twice.
pub(super) fn doubling(levels: usize) -> (Value, Value) {
    let link = |level: usize| json!({ "$ref": format!("#/$defs/{level}") });
    let step = |level| json!({ "anyOf": [link(level + 1), link(level + 1)] });
    let all = (0..levels).map(step).chain([json!({ "type": "string" })]);
    let named = all.enumerate().map(|(level, one)| (level.to_string(), one));
    (link(0), named.collect())
}

/// The schemas differ, which fails the run.
#[track_caller]
fn assert_tested(project: &Project, cause: &str) {
    let run = survive(project, "-v").exits(1);
    assert_eq!(run.result("hostile", "bad")["status"], "passed");
    run.says(&[
        "DIFF tool echo",
        "inputSchema of `echo` is not checked",
        "outputSchema of `echo` is not checked",
        cause,
    ]);
}

#[track_caller]
fn assert_survived(project: &Project, cause: &str) {
    assert_tested(project, cause);
    let run = |command: &str| {
        let arguments = format!("{command} --output-dir out --timeout 10m");
        let run = capped(project, "", &arguments);
        assert_eq!(run.report["complete"], true, "{command}\n{run}");
        run
    };
    let validated = run("validate good bad").exits(0);
    assert_mentions(&validated.report["findings"].to_string(), &[cause]);
    let compared = run("diff good bad --tools echo --max-calls 10").exits(1);
    assert_eq!(
        compared.report["surface"][0]["kind"], "schema",
        "{compared}"
    );
    for servers in ["bad --baseline good", "good --baseline bad"] {
        let gated = run(&format!("gate {servers} --tools add"));
        let decision = gated.report["decision"].as_str();
        assert!(matches!(decision, Some("review" | "blocked")), "{gated}");
        assert_mentions(&gated.report["gate"].to_string(), &["echo"]);
    }
}

#[test]
fn a_ref_loop() {
    let link = |name| json!({ "$ref": format!("#/$defs/{name}") });
    let circle = json!({ "a": { "allOf": [link("b")] }, "b": link("a") });
    assert_survived(&with_schema(&link("a"), circle, "a"), "`$ref` loop");
}

#[test]
fn refs_that_multiply() {
    let (schema, definitions) = doubling(25);
    assert_tested(&with_schema(&schema, definitions, "a"), "`schemaSteps`");
}

#[test]
fn a_remote_ref_is_never_fetched() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/a.json", listener.local_addr().unwrap());
    let project = with_schema(&json!({ "$ref": url }), json!({}), "a");
    assert_survived(&project, "which is not fetched");

    let matcher = format!("expect: {{ text: {{ schema: {{ $ref: '{url}' }} }} }}, input");
    let project = beside_healthy("", &CALLS.replace("input", &matcher));
    capped(&project, "", "test")
        .exits(2)
        .says(&["bad JSON Schema"]);

    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn an_explosive_pattern() {
    let text = format!("{}!", "a".repeat(100));
    let schema = json!({ "type": "string", "pattern": r"^(a+)+\1(?=b)", "enum": [text] });
    assert_survived(
        &with_schema(&schema, json!({}), &text),
        "`patternBacktracks`",
    );

    // This one is decided in linear time.
    let project = with_schema(&json!({ "pattern": "^(a+)+$" }), json!({}), &text);
    survive(&project, "")
        .exits(1)
        .says(&["breaks its outputSchema"]);
}
