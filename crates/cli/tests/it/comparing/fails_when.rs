use crate::support::Project;

const SIGNS: &str = "failsWhen:
  - { json: { ok: false }, paths: { $.json.error: { type: object } } }
  - text: { matches: '^Error: ' }";

fn project(spec: &str) -> Project {
    Project::new(&["a", "b"], spec).configure_server("a", SIGNS)
}

#[test]
fn a_failure_inside_the_text_is_a_refusal_with_a_cause() {
    let spec = r#"
        tool: echo
        compare: { errors: { missing: missing, denied: denied } }
        cases:
          - name: '{{ name }}'
            each:
              - { name: json, text: '{"ok": false, "error": {"message": "missing"}}' }
              - { name: text, text: 'Error: missing' }
              - { name: cause, text: 'Error: denied' }
            input: { text: '{{ text }}', variants: { b: { tool: fail, message: It is missing } } }
            expect: { errorPattern: missing|denied }
    "#;
    let run = project(spec).test("").exits(1);
    assert_eq!(run.statuses(), ["passed"; 6]);
    assert_eq!(run.verdicts(), ["cosmetic", "cosmetic", "diverge"]);
    assert_eq!(run.difference("cause")["path"], "$.error.cause");
}

#[test]
fn only_a_whole_sign_counts_and_only_on_its_server() {
    let spec = r#"
        tool: echo
        cases:
          - { name: half a sign, input: { text: '{"ok": false}' } }
          - { name: no JSON, input: { text: fine } }
          - { name: a sign, input: { text: 'Error: no' } }
          - name: in a hook
            setup: { call: echo, input: { text: 'Error: no' } }
            input: { text: fine }
    "#;
    let run = project(spec).test("").exits(1);
    let statuses = |id| {
        ["half a sign", "no JSON", "a sign", "in a hook"]
            .map(|case| run.result(case, id)["status"].clone())
    };
    assert_eq!(statuses("a"), ["passed", "passed", "failed", "error"]);
    assert_eq!(statuses("b"), ["passed"; 4]);
    assert_eq!(run.difference("a sign")["kind"], "outcome");
}

#[test]
fn a_sign_that_every_answer_would_show_is_a_mistake() {
    for signs in ["failsWhen: {}", "failsWhen: { json: {} }"] {
        let project = Project::new(&["a"], crate::support::HELLO).configure_server("a", signs);
        project.test("").exits(2).says(&["parity.yaml"]);
    }
}
