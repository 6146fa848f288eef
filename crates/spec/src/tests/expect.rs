use std::time::Duration;

use mcp_parity_model::{Failure, Observation, Outcome};

use super::*;
use crate::{Capture, Expect, Scope, StepOutput};

fn reply(text: &str) -> Observation {
    Observation::of_reply("tools/call", &json(text))
}

fn saying(text: &str, is_error: bool) -> Observation {
    let block = format!(r#"{{"type":"text","text":{}}}"#, Json::from(text));
    reply(&format!(
        r#"{{"result":{{"content":[{block}],"isError":{is_error}}}}}"#
    ))
}

fn rpc_error() -> Observation {
    reply(r#"{"error":{"code":-32602,"message":"No Such file"}}"#)
}

fn run(expect: &Expect, observation: &Observation) -> Vec<Failure> {
    let mut scope = Scope::default();
    scope.set("dir", "/a+b".into());
    let answer = StepOutput::new(observation, Duration::from_millis(50), &|_| Ok(None));
    expect.check(&answer, &scope)
}

fn failures(keys: &str, observation: &Observation) -> Vec<Failure> {
    let case = case(&format!("expect: {{ {keys} }}"));
    run(&case.steps[0].expect, observation)
}

/// Each line starts with `+` if its expectation is met, and with `-` if not.
#[track_caller]
fn check(observation: &Observation, table: &str) {
    for line in table.trim().lines() {
        let (sign, keys) = line.trim().split_at(1);
        let failures = failures(keys, observation);
        assert_eq!(failures.is_empty(), sign == "+", "{line}: {failures:?}");
    }
}

#[test]
fn a_hang_or_a_crash_is_not_a_refusal() {
    use Outcome::*;
    for outcome in [Success, ToolError, RpcError, NoReply, Crash, Malformed] {
        let observation = Observation::new("tools/call", outcome);
        let passes = ["", "success: false", "success: any"];
        let passes = passes.map(|keys| failures(keys, &observation).is_empty());
        let is_refusal = matches!(outcome, ToolError | RpcError);
        assert_eq!(passes, [outcome == Success, is_refusal, true], "{outcome}");
    }
}

#[test]
fn a_wrong_outcome_is_the_only_failure_and_gives_its_cause() {
    let mut crash = Observation::new("tools/call", Outcome::Crash);
    crash.detail = Some("exit status 7".to_owned());
    for (observation, got) in [
        (rpc_error(), r#"JSON-RPC error -32602: "No Such file""#),
        (saying("denied\n", true), r#"a tool error: "denied\n""#),
        (crash, "a crash: exit status 7"),
    ] {
        let failures = failures("text: a, json: [1]", &observation);
        assert_eq!(failures.len(), 1);
        assert_eq!(failures[0].message, format!("expected success, got {got}"));
        assert_eq!(failures[0].position, None);
    }
}

#[test]
fn every_failure_has_its_line_and_both_values() {
    let spec = spec(
        "tool: t
cases:
  - name: c
    expect:
      json: { sum: 5, gone: null }
      text:
        contains: total
        maxLength: 3",
    );
    let failures = run(
        &spec.cases[0].steps[0].expect,
        &saying(r#"{"sum":"5"}"#, false),
    );
    let told = failures.iter().map(|failure| {
        let line = failure.position.as_ref().unwrap().line;
        format!("{line} {}: {}", failure.check, failure.message)
    });
    assert_eq!(
        told.collect::<Vec<_>>(),
        [
            r#"5 json: expected $.json.sum to be 5, got "5""#,
            "5 json: expected $.json.gone to be null, got nothing",
            r#"7 text.contains: expected $.text to contain "total", got "{\"sum\":\"5\"}""#,
            r#"8 text.maxLength: expected $.text to have a length of at most 3 (it has 11), got "{\"sum\":\"5\"}""#,
        ]
    );
    assert_eq!(failures[0].path.as_deref(), Some("$.json.sum"));
    assert_eq!(failures[0].expected, Some(5.into()));
    assert_eq!(
        (&failures[0].actual, &failures[1].actual),
        (&Some("5".into()), &None)
    );
}

#[test]
fn errors() {
    check(
        &rpc_error(),
        "
        + errorPattern: no such
        - errorPattern: denied
        + error: { code: -32602, message: { contains: Such } }
        + error: { code: { min: -32768, max: -32000 } }
        - error: { code: -32601 }
        - success: any, error: { message: other }
        + success: false, assert: error.code == -32602 and result is none
        ",
    );
    check(
        &saying("No such file", true),
        "+ errorPattern: NO SUCH\n- error: { code: 1 }",
    );
    check(
        &saying("fine", false),
        "- errorPattern: fine\n+ success: any, errorPattern: other",
    );
}

#[test]
fn text_and_content() {
    check(
        &saying("1.10", false),
        "+ text: 1.10\n- text: 1.1\n- paths: { $.text: 1.10 }",
    );
    check(
        &saying("é /a+b\n", false),
        r#"
        + text: "é {{ dir }}\n"
        - text: "é {{ dir }}"
        + text: { minLength: 7, maxLength: "{{ 3 + 4 }}", contains: [é, b] }
        - text: { contains: [é, z] }
        + text: { not: { contains: [y, z] } }
        - text: { not: { contains: [é, z] } }
        + text: { matches: '^é {{ dir }}\n$' }
        + text: { matches: "{{ '^.{6}' }}" }
        - text: { not: { contains: "{{ env.PARITY_UNSET }}" } }
        + content: [{ type: text, textPattern: é, minLength: 7 }]
        - content: [{ textPattern: É }]
        - content: [{ maxLength: 6 }]
        - content: [{ type: image }]
        - content: [{ type: text }, { type: text }]
        - content: []
        + maxDuration: 50ms
        - maxDuration: 49
        "#,
    );
    check(
        &reply(r#"{"result":{"content":[{"type":"image","mimeType":"image/png","data":"AAAA"}]}}"#),
        "
        + content: { mimeType: image/png, minLength: 4 }
        - content: { mimeType: image/gif }
        - text: ''
        - text: { not: { contains: a } }
        - assert: \"'a' not in text\"
        ",
    );
}

#[test]
fn json_paths_and_assertions() {
    let text =
        r#"{"n":2.0,"big":18446744073709551617,"s":"5","nil":null,"l":[{"a":1,"b":2},{"a":3}]}"#;
    check(
        &saying(text, false),
        r#"
        + json: { n: 2, big: 18446744073709551617, l: [{ a: 1 }, {}] }
        - json: { big: 18446744073709551616 }
        - json: { l: [{ a: 1 }] }
        - json: { s: 5 }
        + paths: { $.json.big: { min: 18446744073709551617, type: integer } }
        - paths: { $.json.big: { max: 18446744073709551616 } }
        - paths: { $.json.s: { min: 1 } }
        - paths: { $.json.s: { not: { min: 9 } } }
        + paths: { $.json.s: { not: 5, type: [string, null] } }
        + paths: { $.json.nil: null, $.json.none: { exists: false } }
        - paths: { $.json.none: null }
        - paths: { $.json.none: { not: 1 } }
        - paths: { $.json.nil: { exists: false } }
        + paths: { "$.json.l[*].a": { min: 1 }, "$.json.l[{{ 1 }}]": { a: 3 } }
        - paths: { "$.json.l[*].a": 1 }
        - paths: { "$.json.l[0]": { a: 1 } }
        + paths: { $.json.l: { contains: { b: 2 }, maxLength: 2 }, $.json: { contains: nil } }
        - paths: { $.json.l: { contains: { b: 3 } } }
        + paths: { $.json: { schema: { required: [n] } } }
        - paths: { $.json: { schema: { properties: { s: { format: date } } } } }
        + assert: [json.n == 2, "{{ success and duration == 50 }}", "dir == '/a+b'"]
        + assert: [json.big == 18446744073709551617, json.gone is undefined]
        - assert: json.big == 18446744073709551616
        - assert: json.l | length > 2
        - assert: json.gone
        - assert: json.gone != 1
        - assert: not json.gone
        "#,
    );
}

#[test]
fn notifications_come_in_order() {
    let mut observation = saying("", false);
    let sent = r#"[{"method":"p","params":{"n":1,"of":2}},{"method":"log"},{"method":"p","params":{"n":2}}]"#;
    observation.notifications = json(sent).as_array().unwrap().to_vec();
    check(
        &observation,
        "
        + notifications: [p, log, p]
        - notifications: [log, p, p]
        + notifications: [{ method: p, params: { n: 1 } }, { method: p, params: { n: 2 } }]
        - notifications: [{ method: p, params: { n: 2 } }, { method: p, params: { n: 1 } }]
        + notifications: [{ method: p, count: 2 }, log, { method: other, count: 0 }]
        - notifications: { method: p, count: 1 }
        - notifications: other
        ",
    );
    let expect = |keys| case(keys).steps.remove(0).expect;
    assert!(expect("expect: { notifications: p }").expects_notifications());
    assert!(!expect("expect: { text: p }").expects_notifications());
}

#[test]
fn a_check_can_be_written_in_rust() {
    let expect = Expect::default()
        .refused()
        .with_check(|seen| Err(seen.outcome.to_string()));
    assert!(expect.expects_failure() && !Expect::any().expects_failure());
    assert_eq!(run(&expect, &rpc_error())[0].message, "JSON-RPC error");
}

#[test]
fn a_capture_takes_one_exact_value() {
    let observation = saying("[1.10, 18446744073709551617]", false);
    let extract = |path: &str| {
        let (name, path, position) = ("x".to_owned(), path.to_owned(), None);
        Capture {
            pattern: None,
            name,
            path,
            position,
        }
        .extract(&observation)
    };
    assert_eq!(
        extract("$.json").unwrap().to_string(),
        "[1.10,18446744073709551617]"
    );
    assert!(
        extract("$.json[2]")
            .unwrap_err()
            .message
            .ends_with("selects nothing")
    );
    assert!(
        extract("$.json[*]")
            .unwrap_err()
            .message
            .contains("2 values")
    );
}

#[test]
fn an_assertion_compares_only_values_of_one_type() {
    check(
        &saying(r#"{"ok":1,"n":"abc","z":null,"list":[1]}"#, false),
        r#"
        + assert: json.ok == 1.0 and 0 < json.ok < 2
        + assert: json.z == none and json.n != null and json.z is none
        + assert: json.absent is undefined
        + assert: "json.ok in [1, 'a'] and json.z not in [0, false] and 'ok' in json"
        - assert: json.ok == true
        - assert: json.ok != 'a'
        - assert: not (json.ok == true)
        - assert: json.n > 100
        - assert: json.z < 5
        - assert: json.z != 5
        - assert: json.absent is not none
        - assert: json.ok is eq(true)
        - assert: 'json.list == [true]'
        - assert: true in json.list
        - assert: 5 not in json.n
        "#,
    );
}
