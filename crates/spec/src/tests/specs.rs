use std::time::Duration;

use super::*;
use crate::{Action, FileContent, Hook, Input, Step, StepAction, Template, load_specs};

fn titles(hooks: &[Hook]) -> Vec<String> {
    hooks.iter().map(|hook| hook.action.title()).collect()
}

fn ids(specs: &[Spec]) -> Vec<&str> {
    let cases = specs.iter().flat_map(|spec| &spec.cases);
    cases.map(|case| case.id.as_str()).collect()
}

#[test]
fn a_case_inherits_from_its_spec() {
    let spec = spec(
        "
name: t
quick: true
serial: true
onlyFor: [rust, go]
requires: sh
timeout: 1s
compare: { ignore: $.a }
client: { roots: '{{ workspace }}' }
setup: { mkdir: spec }
cleanup: { remove: spec }
testCases:
  - name: plain
  - name: own
    quick: false
    isolate: true
    skip: not yet
    onlyFor: go
    requires: [git]
    timeout: 2s
    compare: { ignore: $.b }
    client: { roots: [] }
    setup: { mkdir: '{{ dir }}/case' }
    teardown: { remove: case }
    steps: [{ call: a }, { call: b, timeout: 3s, compare: { ignore: $.c } }]
",
    );
    let [plain, own] = &spec.cases[..] else {
        panic!("{spec:?}");
    };
    assert_eq!((&*spec.category, &*plain.id), ("general", "t/plain"));
    assert_eq!(
        (plain.quick, plain.serial, plain.isolate),
        (true, true, false)
    );
    assert_eq!((own.quick, own.serial, own.isolate), (false, true, true));
    assert_eq!((&plain.skip, own.skip.as_deref()), (&None, Some("not yet")));
    assert_eq!(own.only_for, Some(vec!["go".to_owned()]));
    assert_eq!(own.requires, ["sh", "git"]);
    assert_eq!(plain.client.roots.as_ref().unwrap().len(), 1);
    assert_eq!(own.client.roots, Some(Vec::new()));
    assert_eq!(titles(&own.setup), ["mkdir spec", "mkdir {{ dir }}/case"]);
    assert_eq!(titles(&own.teardown), ["remove case", "remove spec"]);
    let steps = plain.steps.iter().chain(&own.steps);
    let steps: Vec<_> = steps
        .map(|s| (s.timeout, s.compare.ignore.join(" ")))
        .collect();
    let step = |seconds, ignore: &str| (Some(Duration::from_secs(seconds)), ignore.to_owned());
    assert_eq!(
        steps,
        [step(1, "$.a"), step(2, "$.a $.b"), step(3, "$.a $.b $.c")]
    );
}

#[test]
fn each_row_is_a_case() {
    let specs = try_specs(
        r#"
tool: t
cases:
  - name: reads {{ what }}
    each: [{ what: "a\nb", path: "{{ dir }}/a" }, { what: 1.10, path: b }]
    input: "{{ path }}"
  - { name: adds, each: [{ a: 1, b: "1" }] }
---
{ tool: u, cases: { name: c } }
"#,
    );
    let specs = specs.unwrap();
    let expected = [
        r"t/reads a\nb",
        "t/reads 1.10",
        r#"t/adds (a: 1, b: "1")"#,
        "u/c",
    ];
    assert_eq!(ids(&specs), expected);
    assert_eq!(specs[0].cases[0].variables["path"], "{{ dir }}/a".into());
}

#[test]
fn a_row_can_fill_in_a_setting() {
    let spec = spec(&spec_text(
        r#"each: [{ ok: true, m: 0600, b: YQ==, s: 1 }, { ok: false, m: 755, b: Yg==, s: 2 }],
        setup: { write: { path: a, mode: "{{ m }}", base64: "{{ b }}" } },
        timeout: "{{ s }}s", skip: "{{ not ok }}", expect: { success: "{{ ok }}" }"#,
    ));
    let expected = [(true, 0o600, b"a", 1), (false, 0o755, b"b", 2)];
    assert_eq!(spec.cases.len(), 2);
    for (case, (ok, bits, data, seconds)) in spec.cases.iter().zip(expected) {
        assert_eq!(case.skip.is_none(), ok);
        assert_eq!(case.steps[0].expect.expects_failure(), !ok);
        assert_eq!(case.steps[0].timeout, Some(Duration::from_secs(seconds)));
        assert!(matches!(&case.setup[0].action,
            Action::Write { content: FileContent::Bytes(bytes), mode, .. }
            if bytes == data && *mode == Some(bits)));
    }
}

#[test]
fn every_verb_makes_its_step() {
    let case = case(
        r#"steps: [{}, { call: a, inputJson: "{}", unlisted: true }, { read: "u:1" },
        { prompt: p, input: {} }, { request: m, params: [] }, { notify: n }, { raw: "]" },
        { restart: true }, { run: [echo, a b] }, { write: { path: a, base64: "AP 8=" } },
        { name: mine, symlink: { path: a, target: /anywhere } }]"#,
    );
    let titles: Vec<_> = case.steps.iter().map(Step::title).collect();
    assert_eq!(
        titles.join("; "),
        "call t; call a; read u:1; prompt p; request m; notify n; raw ]; restart; \
         run echo 'a b'; write a; mine"
    );
    let action = |index: usize| &case.steps[index].action;
    assert!(matches!(
        action(0),
        StepAction::Call {
            input: Input::None,
            unlisted: false,
            ..
        }
    ));
    assert!(matches!(
        action(1),
        StepAction::Call {
            input: Input::Exact(_),
            unlisted: true,
            ..
        }
    ));
    assert!(matches!(action(9),
        StepAction::Action(Action::Write { content: FileContent::Bytes(bytes), .. })
        if bytes == &[0, 255]));
}

#[test]
fn a_capture_is_seen_by_all_that_comes_after() {
    let spec = spec(
        "
tool: t
afterAll: { run: 'echo {{ a }}' }
beforeAll: { call: x, capture: { a: $.a } }
teardown: { run: 'echo {{ a }} {{ b }}' }
setup: { call: x, capture: { b: $.b } }
cases:
  - name: c
    teardown: { run: 'echo {{ c }}' }
    steps: [{ capture: { c: $.c } }, { input: '{{ [a, b, c] }}' }]
",
    );
    assert_eq!(spec.cases[0].steps[0].capture[0].name, "c");
}

#[test]
fn a_spec_accepts_only_for_itself() {
    let spec = spec(
        "
tool: t
accept:
  - { implementations: go, value: null, reason: r }
  - { implementations: go, kind: schema, reason: r }
  - { rule: a/b, case: t/c, reason: r }
cases: { name: c }
",
    );
    let scopes = spec.accept.iter();
    let scopes: Vec<_> = scopes
        .map(|a| (a.case.as_deref(), a.tool.as_deref()))
        .collect();
    assert_eq!(
        scopes,
        [(Some("t/*"), None), (None, Some("t")), (Some("t/c"), None)]
    );
    assert_eq!(spec.accept[0].value, Some(Json::Null));
}

#[test]
fn fixtures_are_found_from_the_spec() {
    let text =
        spec_text("setup: [{ copy: ../f/a.txt }, { copy: ../f }, { copy: { from: ../f, to: g } }]");
    let folder = folder(&[("specs/t.yaml", &text), ("f/a.txt", "")]);
    let specs = load_specs(&[folder.path().join("specs")], None).unwrap();
    let expected = [("f/a.txt", "a.txt"), ("f", "."), ("f", "g")];
    for (index, (source, target)) in expected.into_iter().enumerate() {
        let Action::Copy { from, to } = &specs[0].cases[0].setup[index].action else {
            panic!("{specs:?}");
        };
        assert_eq!(
            (from, to),
            (&folder.path().join(source), &Template::literal(target))
        );
    }
}

#[test]
fn folders_are_searched_in_order_and_once() {
    let folder = folder(&[
        (
            "b.yml",
            "{ tool: b, cases: { name: c, onlyFor: unchecked } }",
        ),
        ("a/z.yaml", "{ tool: a, cases: { name: c } }"),
        ("parity.yaml", "]"),
        ("notes.txt", "]"),
        (".hidden/a.yaml", "]"),
        ("node_modules/a.yaml", "]"),
    ]);
    let root = folder.path();
    #[cfg(unix)]
    std::os::unix::fs::symlink(root, root.join("a/loop")).unwrap();
    let paths = [root.to_owned(), root.join("a/../b.yml"), root.join("a")];
    assert_eq!(ids(&load_specs(&paths, None).unwrap()), ["a/c", "b/c"]);
}

#[test]
fn a_path_without_specs_is_a_mistake() {
    let folder = folder(&[("notes.txt", "")]);
    only_mistake(load_specs(&[folder.path().to_owned()], None), "no specs in");
    only_mistake(
        load_specs(&[folder.path().join("none")], None),
        "cannot read",
    );
}

#[test]
fn case_ids_are_unique_across_files() {
    let rows = "tool: u\ncases: { name: 'n{{ a }}', each: [{ a: 1 }, { a: '1' }] }";
    let (first, second) = (spec_text("quick: 1"), spec_text("quick: true"));
    let folder = folder(&[("a.yaml", &first), ("b.yaml", &second), ("c.yaml", rows)]);
    let mistakes = load_specs(&[folder.path().to_owned()], None).unwrap_err().0;
    let messages: Vec<_> = mistakes.iter().map(|mistake| &mistake.message).collect();
    assert_eq!(
        messages[1..],
        ["repeated case id `t/c`", "repeated case id `u/n1`"]
    );
    assert!(mistakes[1].help.as_ref().unwrap().ends_with("a.yaml:3:13"));
}

#[test]
fn only_a_case_that_cannot_reach_a_folder_is_fileless() {
    assert!(case("input: { dir: '{{ env.HOME }}', text: workspace }").is_fileless);
    for keys in [
        "input: { a: [{ b: 'in {{ dir }}' }] }",
        "input: { '{{ state }}': 1 }",
        "inputJson: '{ \"a\": \"{{workspace}}\" }'",
        "expect: { files: { a.txt: one } }",
        "setup: { mkdir: a }",
        "teardown: { remove: a }",
        "steps: [{ mkdir: a }, { call: t }]",
    ] {
        assert!(!case(keys).is_fileless, "{keys}");
    }
    for shared in [
        "setup: { mkdir: a }",
        "teardown: { remove: a }",
        "client: { roots: /a }",
    ] {
        let spec = spec(&format!("tool: t\n{shared}\ncases: [{{ name: one }}]"));
        assert!(!spec.cases[0].is_fileless, "{shared}");
    }
}
