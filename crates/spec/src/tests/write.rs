use mcp_parity_model::Json;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{json, spec};
use crate::{CaseDraft, Input, Scope, SpecDraft, StepAction, StepDraft};

fn text() -> impl Strategy<Value = String> {
    let odd = "{{|}}|{|{{ dir }}|'|\"|\\|: | #|- |? |&a |*a|<<|!|\n|\r\n|\t| |null|No|~|1.0|1e400|0x1f|.inf|---|,|\u{85}|\u{2028}|\u{feff}|\0|e\u{301}|😀|word";
    let part = prop_oneof![
        9 => select(odd.split('|').collect::<Vec<_>>()).prop_map(String::from),
        2 => any::<char>().prop_map(String::from),
        1 => select(vec![60, 1100]).prop_map(|length| "k".repeat(length)),
    ];
    prop::collection::vec(part, 0..4).prop_map(|parts| parts.concat())
}

fn value() -> impl Strategy<Value = Json> {
    let others = "null true 0 -0 -0.0 1.0 1.10 1e2 1E+2 -1e-7 1e400 9007199254740993 1234567890123456789012345678901234567890123";
    let others = select(others.split(' ').collect::<Vec<_>>()).prop_map(json);
    let leaf = prop_oneof![others, text().prop_map(Json::from)];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::Array),
            prop::collection::vec((text(), inner), 0..4).prop_map(Json::object),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_written_spec_loads_back_the_same(
        inputs in prop::collection::vec(value(), 1..3),
        words in text(),
    ) {
        let words = format!("a{words}z");
        let steps = inputs.iter().map(|input| StepDraft::call(&words, Some(input)));
        let mut case = CaseDraft::new(&words, steps.collect());
        (case.comment, case.skip) = (Some(words.clone()), Some(words.clone()));
        case.steps[0].compare.mask.push(regex::escape(&words));
        let yaml = SpecDraft::new(&words, vec![case]).to_string();

        let loaded = spec(&yaml).cases.remove(0);
        // A name shows its control characters as escapes.
        prop_assert!(loaded.name == words || words.contains(char::is_control));
        prop_assert_eq!(loaded.skip.as_ref(), Some(&words));
        prop_assert_eq!(&loaded.steps[0].compare.mask, &[regex::escape(&words)]);
        prop_assert_eq!(loaded.steps.len(), inputs.len());
        for (step, given) in loaded.steps.iter().zip(&inputs) {
            let StepAction::Call { tool, input: Input::Value(input), .. } = &step.action else {
                panic!("no call in {yaml}");
            };
            prop_assert_eq!(&tool.render(&Scope::default()).unwrap(), &words);
            prop_assert!(input.render(&Scope::default()).unwrap().is_identical(given), "{}", yaml);
        }
    }
}

#[test]
fn a_spec_is_tidy() {
    let add = StepDraft::call("add", Some(&json(r#"{"a":1.0,"b":"1"}"#)));
    let mut add = add.expecting("text", "{{ 2 }}".into());
    add.compare.ignore.push("$.json.id".into());
    let request = |method, params| StepDraft::request(method, Some(&json(params)));
    let mut others = vec![
        request("resources/read", r#"{"uri":"file:///a"}"#),
        request("prompts/get", r#"{"name":"p","arguments":{}}"#),
        request("tools/call", r#"{"name":"add","task":{}}"#)
            .expecting("success", Json::Bool(false)),
    ];
    others[0].comment = Some("First\nof three".into());
    let cases = [vec![add], others].map(|steps| CaseDraft::new("adds", steps));
    let yaml = SpecDraft::new("add", cases.into()).to_string();
    let expected = r#"tool: add
cases:
  - name: adds
    input: { a: 1.0, b: "1" }
    expect: { text: "{{ '{{' }} 2 }}" }
    compare: { ignore: [$.json.id] }

  - name: adds (2)
    steps:
      # First
      # of three
      - read: "file:///a"
      - prompt: p
        input: {}
      - request: tools/call
        params: { name: add, task: {} }
        expect: { success: false }
"#;
    assert_eq!(yaml, expected);
    assert_eq!(spec(&yaml).cases.len(), 2);
}
