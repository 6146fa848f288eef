mod fails_when;
mod images;

use serde_json::json;

use crate::support::{B_DIFFERS, HELLO, Project, items};

#[test]
fn implementations_are_grouped_by_their_answer() {
    let run = Project::new(&["a", "b", "c"], B_DIFFERS).test("").exits(1);
    assert_eq!(
        run.comparison("colour")["groups"],
        json!([["a", "c"], ["b"]])
    );
    let values = json!({ "a": "grey", "b": "silver", "c": "grey" });
    assert_eq!(run.difference("colour")["values"], values);
}

#[test]
fn each_real_difference_has_its_kind_and_path() {
    let spec = r#"
        tool: echo
        cases:
          - name: '{{ kind }}'
            each:
              - { kind: value, a: '{"n": 9007199254740993}', b: '{"n": 9007199254740992}' }
              - { kind: type, a: '{"n": 5}', b: '{"n": "5"}' }
              - { kind: missing, a: '{"n": null}', b: '{}' }
              - { kind: order, a: '{"n": [1, 2]}', b: '{"n": [2, 1]}' }
            input: { text: '{{ a }}', variants: { b: { text: '{{ b }}' } } }
          - name: outcome
            input: { text: a, variants: { b: { tool: fail, message: a } } }
            expect: { success: any }
          - name: channel
            call: fail
            input: { message: a, variants: { b: { message: a, code: -32602 } } }
            expect: { success: false }
    "#;
    let run = Project::new(&["a", "b"], spec).test("").exits(1);
    assert_eq!(run.statuses(), ["passed"; 12]);
    for kind in ["value", "type", "missing", "order"] {
        assert_eq!(run.difference(kind)["kind"], kind);
        assert_eq!(run.difference(kind)["path"], "$.json.n");
    }
    for kind in ["outcome", "channel"] {
        assert_eq!(run.difference(kind)["kind"], kind);
    }
    run.says(&["9007199254740993", "9007199254740992"]);
}

#[test]
fn cosmetic_differences_never_fail() {
    let spec = r#"
        tool: echo
        cases:
          - name: format
            call: json
            input: { value: { a: 1, b: 2 }, variants: { b: { value: { b: 2.0, a: 1 } } } }
          - name: wording
            call: fail
            input: { message: Not found, variants: { b: { message: No such file } } }
            expect: { success: false }
          - name: wrapper
            input:
              text: hi
              variants:
                b:
                  tool: result
                  result: { content: [{ type: text, text: hi }], structuredContent: { result: hi } }
    "#;
    let run = Project::new(&["a", "b"], spec).test("--strict").exits(0);
    assert_eq!(run.verdicts(), ["cosmetic"; 3]);
    for kind in ["format", "wording", "wrapper"] {
        assert_eq!(run.comparison(kind)["differences"][0]["kind"], kind);
    }
}

#[test]
fn compare_settings_of_every_level_add_up() {
    let spec = r#"
        tool: json
        compare: { unordered: [$.json.list] }
        cases:
          - name: all levels
            compare: { tolerance: 0.1 }
            steps:
              - call: json
                compare: { mask: ['job-\d+'] }
                input:
                  value: { id: 1, list: [1, 2], ratio: 0.5, job: job-1 }
                  variants: { b: { value: { id: 2, list: [2, 1], ratio: 0.55, job: job-2 } } }
          - name: another case is not loosened
            input: { value: { ratio: 0.5 }, variants: { b: { value: { ratio: 0.55 } } } }
    "#;
    let project = Project::new(&["a", "b"], spec).configure("compare: { ignore: [$.json.id] }");
    project.test("--filter levels").exits(0);
    assert_eq!(project.test("").exits(1).verdicts()[1], "diverge");
}

#[test]
fn compare_can_tighten() {
    let spec = r#"
        tool: echo
        cases:
          - name: exact
            compare: { exact: [$.text] }
            input: { text: '{"a":1}', variants: { b: { text: '{"a": 1}' } } }
          - name: errors
            compare: { errors: { denied: denied, missing: not found } }
            call: fail
            input: { message: access denied, variants: { b: { message: file not found } } }
            expect: { success: false }
    "#;
    let run = Project::new(&["a", "b"], spec).test("").exits(1);
    assert_eq!(run.verdicts(), ["diverge"; 2]);
}

#[test]
fn private_paths_are_masked_and_equally_long() {
    let spec = "
        tool: echo
        cases:
          - name: paths
            input: { text: '{{ dir }}/a {{ workspace }}/b {{ state }}/c' }
            expect: { text: { contains: '{{ dir }}/a' } }
          - name: lengths
            input: { text: 'is {{ dir | length }}' }
    ";
    let project = Project::new(&["a", "a-much-longer-id"], spec);
    let run = project.test("").exits(0);
    assert_eq!(run.verdicts(), ["agree"; 2]);
    let masked = "{{ dir }}/a {{ workspace }}/b {{ state }}/c";
    assert_eq!(run.answer("paths", "a"), masked);
    assert!(project.was_sent(&project.temp_folder()));
    assert!(!run.report.to_string().contains(&project.temp_folder()));
}

#[test]
fn rename_bridges_a_port_with_other_names() {
    let port = "b --rename-tool echo=say --rename-arg text=words";
    let project = Project::new(&["a", port], HELLO);
    assert_eq!(project.test("").exits(1).statuses(), ["passed", "error"]);
    let rename = "rename: { echo: { tool: say, args: { text: words } } }";
    let project = project.configure_server("b", rename);
    assert_eq!(project.test("--tools echo").exits(0).verdicts(), ["agree"]);
    assert!(project.was_sent(r#"{"words":"hello"}"#));
}

#[test]
fn the_schemas_of_tools_under_test_are_compared() {
    let spec = "
        tool: fail
        cases:
          - { name: refuses, input: { message: a, code: -32603 }, expect: { success: false } }
    ";
    let project = Project::new(&["a", "b --require code"], spec).file("hello.yaml", HELLO);
    let run = project.test("").exits(1).says(&["code", "required"]);
    assert_eq!(run.statuses(), ["passed"; 2]);
    assert_eq!(run.column("surface", "toolName"), ["fail"]);
    assert_eq!(run.column("surface", "kind"), ["schema"]);
    project.test("hello.yaml").exits(0);
}

#[test]
fn a_missing_tool_under_test_is_a_difference() {
    let run = Project::new(&["a", "b --without echo"], HELLO)
        .test("")
        .exits(1);
    assert_eq!(run.statuses(), ["passed", "error"]);
    assert_eq!(run.column("surface", "toolName"), ["echo"]);
}

#[test]
fn dropped_descriptions_are_told_once() {
    let spec = "
        tool: add
        cases:
          - { name: sums, input: { a: 1, b: 2 } }
    ";
    let run = Project::new(&["a", "b --fault no-descriptions"], spec).test("--tools add");
    let entries = ["surface", "findings"].map(|list| items(&run.report[list]));
    let told = entries.concat().into_iter().map(|entry| entry.to_string());
    let told: Vec<_> = told.filter(|entry| entry.contains("description")).collect();
    assert_eq!(told.len(), 1, "{told:#?}\n{run}");
    run.says(&["b has no description for 3 parameters"]);
}

#[test]
fn json_that_is_a_file_or_an_input_is_compared_as_bytes() {
    let spec = r#"
        tool: echo
        cases:
          - name: file
            setup: [{ write: { path: p.json, text: '{"b": 1.10, "a": 1}' } }]
            steps:
              - call: read_file
                input: { path: '{{ dir }}/p.json', variants: { b: { tool: json, value: { a: 1, b: 1.1 } } } }
          - name: input
            input: { text: '{"a": 1}', variants: { b: { tool: json, value: { a: 1 } } } }
          - name: neither
            steps:
              - call: json
                input: { value: { a: 1, b: 2 }, variants: { b: { value: { b: 2, a: 1 } } } }
    "#;
    let run = Project::new(&["a", "b"], spec).test("").exits(1);
    assert_eq!(run.verdicts(), ["diverge", "diverge", "cosmetic"]);
    assert_eq!(run.difference("file")["path"], "$.text");
}
