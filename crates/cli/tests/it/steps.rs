use crate::support::{Project, assert_mentions};

const BOTH_ERAS: [&str; 2] = ["--protocol 2025-11-25", "--protocol 2026-07-28"];

#[test]
fn captures_carry_values_with_their_types() {
    let spec = "
        tool: add
        cases:
          - name: chain
            steps:
              - { call: add, input: { a: 1, b: 2.5 }, capture: { sum: $.json.sum } }
              - { call: add, input: { a: '{{ sum }}', b: 1 }, expect: { json: { sum: 4.5 } } }
              - { call: echo, input: { text: 'is {{ sum }}' }, expect: { text: is 3.5 } }
    ";
    let run = Project::new(&["a", "b"], spec).test("").exits(0);
    assert_eq!(run.verdicts(), ["agree"]);
}

#[test]
fn a_capture_that_finds_nothing_stops_the_case() {
    let spec = "
        tool: echo
        cases:
          - name: chain
            steps:
              - { call: echo, input: { text: a }, capture: { id: $.json.id } }
              - { call: echo, input: { text: 'never-sent {{ id }}' } }
    ";
    let project = Project::new(&["a"], spec);
    let run = project.test("").exits(1);
    assert_mentions(run.error("chain", "a"), &["$.json.id"]);
    assert!(!project.was_sent("never-sent"));
}

#[test]
fn a_table_makes_a_case_of_each_row() {
    let spec = "
        tool: add
        cases:
          - name: 'doubles {{ n }}'
            each: [{ n: 1, twice: 2 }, { n: 2, twice: 5 }]
            input: { a: '{{ n }}', b: '{{ n }}' }
            expect: { json: { sum: '{{ twice }}' } }
    ";
    let run = Project::new(&["a"], spec).test("").exits(1);
    let ids = ["add/doubles 1", "add/doubles 2"];
    assert_eq!(run.column("results", "caseId"), ids);
    assert_eq!(run.statuses(), ["passed", "failed"]);
}

#[test]
fn arguments_go_out_as_written() {
    let spec = r#"
        tool: json
        cases:
          - name: types
            input: { value: { float: 1.0, text: '1', big: 12345678901234567890 } }
          - name: exact
            inputJson: '{"value": {"n":  1e2}}'
    "#;
    let project = Project::new(&["a"], spec);
    project.test("").exits(0);
    assert!(project.was_sent(r#"{"float":1.0,"text":"1","big":12345678901234567890}"#));
    assert!(project.was_sent(r#"{"value": {"n":  1e2}}"#));
}

#[test]
fn every_kind_of_step_works_in_both_eras() {
    let spec = "
        tool: protocol
        cases:
          - name: steps
            steps:
              - { read: 'test://greeting', expect: { text: Hello from a resource } }
              - { read: 'test://none', expect: { errorPattern: not found } }
              - { prompt: greet, input: { name: Ada }, expect: { text: 'Hello, Ada!' } }
              - request: resources/read
                params: { uri: 'test://echo/hi' }
                expect: { paths: { '$.contents[0].text': hi } }
              - { request: no/such, expect: { error: { code: -32601 } } }
              - { notify: notifications/cancelled, params: { requestId: long-gone } }
              - { raw: '{not json', expect: { error: { code: -32700 } } }
              - { call: chunks, input: { text: 日本語, size: 2 }, expect: { text: 日本語 } }
              - call: progress
                input: { steps: 2 }
                expect: { notifications: [{ method: notifications/progress }] }
    ";
    let project = Project::new(&["a", "b"], spec);
    for era in BOTH_ERAS {
        let run = project.test(&format!("--strict {era}")).exits(0);
        assert_eq!(run.verdicts(), ["agree"]);
        assert!(project.was_sent("long-gone"));
    }
}

#[test]
fn success_is_expected_unless_the_case_says_otherwise() {
    let spec = "
        tool: fail
        cases:
          - { name: unasked isError, input: { message: locked } }
          - { name: unasked error, input: { message: locked, code: -32603 } }
          - { name: unasked success, call: pid, expect: { success: false } }
          - { name: other cause, input: { message: locked }, expect: { errorPattern: missing } }
          - { name: isError, input: { message: locked }, expect: { success: false } }
          - { name: error, input: { message: locked, code: -32603 }, expect: { success: false } }
          - { name: either, input: { message: locked }, expect: { success: any } }
    ";
    let run = Project::new(&["a"], spec).test("").exits(1);
    assert_eq!(run.statuses()[..4], ["failed"; 4]);
    assert_eq!(run.statuses()[4..], ["passed"; 3]);
    assert_mentions(run.error("unasked isError", "a"), &["locked"]);
}

#[test]
fn max_duration_fails_a_slow_answer() {
    let spec = "
        tool: sleep
        cases:
          - { name: slow, input: { ms: 50 }, expect: { maxDuration: 10 } }
          - { name: in time, input: { ms: 0 }, expect: { maxDuration: 5m } }
    ";
    let run = Project::new(&["a"], spec).test("").exits(1);
    assert_eq!(run.statuses(), ["failed", "passed"]);
}

#[test]
fn a_tool_that_is_not_listed_is_called_only_on_purpose() {
    let spec = "
        tool: ecoh
        cases:
          - { name: by mistake, input: { text: never-sent }, expect: { success: false } }
          - { name: on purpose, unlisted: true, expect: { error: { code: -32602 } } }
    ";
    let project = Project::new(&["a"], spec);
    let run = project.test("").exits(1);
    assert_eq!(run.statuses(), ["error", "passed"]);
    assert_mentions(run.error("by mistake", "a"), &["ecoh"]);
    assert!(!project.was_sent("never-sent"));
}

#[test]
fn a_ping_from_the_server_is_answered() {
    let spec = "
        tool: ask
        cases:
          - { name: ping, input: { method: ping }, expect: { text: '{}' } }
    ";
    let run = Project::new(&["a"], spec).test("--protocol 2025-11-25");
    assert_eq!(run.exits(0).statuses(), ["passed"]);
}

#[test]
fn roots_are_declared_only_where_asked_for() {
    let spec = "
        tool: ask
        cases:
          - name: declared
            onlyFor: [a]
            input: { method: roots/list }
            expect: { paths: { '$.json.roots[0].uri': 'file://{{ workspace }}' } }
          - name: declared by the case
            client: { roots: ['{{ dir }}'] }
            input: { method: roots/list }
            expect: { paths: { '$.json.roots[0].uri': 'file://{{ dir }}' } }
          - name: not declared
            onlyFor: [b]
            input: { method: roots/list }
            expect: { errorPattern: did not declare roots }
    ";
    let project = Project::new(&["a", "b"], spec)
        .configure_server("a", "client: { roots: ['{{ workspace }}'] }");
    for era in BOTH_ERAS {
        assert_eq!(project.test(era).exits(0).report["passedTests"], 4);
    }
}

#[test]
fn a_case_that_asks_for_the_seal_does_not_run_without_it() {
    let spec = "tool: echo\nseal: true\ncases: [{ name: one, input: { text: a } }]";
    let project = Project::new(&["a"], spec);
    project
        .parity("gate a --specs specs")
        .exits(1)
        .says(&["it has `seal: true`"]);
    project.test("--no-seal").exits(0);
}
