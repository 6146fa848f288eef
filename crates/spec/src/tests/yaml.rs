use super::*;
use crate::{Action, Input, Scope, StepAction, load_specs};

fn input_of(case: &Case) -> String {
    match &case.steps[0].action {
        StepAction::Call {
            input: Input::Value(input),
            ..
        } => input.render(&Scope::default()).unwrap().to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn numbers_are_sent_as_written() {
    let long = "9".repeat(400);
    let exact = format!(
        "[1.0,1.10,1e2,-0,9007199254740993,{},{long},1e400]",
        &long[..50]
    );
    assert_eq!(input_of(&case(&format!("input: {exact}"))), exact);
    let others = "input: [0x1F, -0o17, +5, .5, 1., &n 2.50, *n, !!str 3, !!int '4', '1e400', 007]";
    assert_eq!(
        input_of(&case(others)),
        r#"[31,-15,5,0.5,1.0,2.50,2.50,"3",4,"1e400","007"]"#
    );
}

#[test]
fn other_scalars_keep_their_types() {
    let keys =
        r#"input: { é: [no, True, ~, null, "1", "é\n", ''], 1.10: 2.0, null: , <<: {}, "<<": 1 }"#;
    assert_eq!(
        input_of(&case(keys)),
        r#"{"é":["no",true,null,null,"1","é\n",""],"1.10":2.0,"null":null,"<<":1}"#
    );
}

#[test]
fn json_has_no_infinity() {
    for number in [".inf", "-.inf", ".nan"] {
        let text = spec_text(&format!("input: {{ a: {number} }}"));
        only_mistake(try_specs(&text), &format!("JSON has no number `{number}`"));
    }
}

#[test]
fn text_keeps_its_spelling() {
    for name in ["no", "1.10", "007", "0x1F", "True", "1e2", "null"] {
        let spec = spec(&format!("tool: {name}\ncases:\n- name: {name} # note"));
        assert_eq!(spec.cases[0].id, format!("{name}/{name}"));
    }
}

#[test]
fn a_mode_is_always_octal() {
    for mode in ["644", "0644", "0o644", "'644'"] {
        let case = case(&format!("setup: {{ write: {{ path: a, mode: {mode} }} }}"));
        let Action::Write { mode, .. } = case.setup[0].action else {
            panic!("{case:?}");
        };
        assert_eq!(mode, Some(0o644));
    }
}

#[test]
fn own_keys_win_over_merged_ones() {
    let spec = spec(
        "x-a: &a { p: 1, q: 1 }\nx-b: &b { q: 2, r: 2 }\ntool: t\n\
         cases: [{ name: c, input: { <<: [*a, *b], p: 0 } }]",
    );
    assert_eq!(input_of(&spec.cases[0]), r#"{"p":0,"q":1,"r":2}"#);
}

#[test]
fn an_alias_takes_the_latest_anchor_of_its_name() {
    let text = spec_text("input: [&a 1, *a, 'x, &a 0', &a [2], &b 3, *a, *b]") + "# - &a\n";
    let specs = try_specs(&format!("{text}---\n{text}")).unwrap();
    assert_eq!(
        input_of(&specs[1].cases[0]),
        r#"[1,1,"x, &a 0",[2],3,[2],3]"#
    );
    let other_document = format!("{text}---\n{}", spec_text("input: *a"));
    only_mistake(try_specs(&other_document), "unknown anchor");
}

#[test]
fn forms_that_only_libyaml_takes_are_read() {
    let input = "input: [cat, -, {a: [1]}, {\"b\":[2]},\n\t\"c\"]# note\n";
    assert_eq!(
        input_of(&spec(&spec_text(input)).cases[0]),
        r#"["cat","-",{"a":[1]},{"b":[2]},"c"]"#
    );
}

#[test]
fn a_block_at_the_end_of_a_file_gains_no_line_break() {
    let text = "tool: t\ncases:\n- name: c\n  input:\n    a: |\n      x";
    assert_eq!(input_of(&spec(text).cases[0]), r#"{"a":"x"}"#);
    only_mistake(try_specs("tool: [!a, b]"), "unknown tag");
}

#[test]
fn pasted_json_may_have_any_indentation() {
    let text = "tool: t\ncases:\n- name: c\n  input: {\n\"a\": [\n  \"😀\"\n]\n}\n";
    assert_eq!(input_of(&spec(text).cases[0]), r#"{"a":["😀"]}"#);
}

#[test]
fn alias_bombs_are_refused() {
    let list = |item: &str, count| format!("[{}]", vec![item; count].join(","));
    let levels = (1..10).map(|n| format!("x-{n}: &a{n} {}\n", list(&format!("*a{}", n - 1), 9)));
    let nested = format!("x-0: &a0 a\n{}", levels.collect::<String>());
    let flat = format!("x-a: &a {}\nx-b: {}", list("a", 2000), list("*a", 2000));
    let wide = format!(
        "x-a: &a \"\\n{}\"\nx-b: {}",
        "a".repeat(99_999),
        list("*a", 5000)
    );
    for text in [nested, flat, wide] {
        only_mistake(try_specs(&text), "aliases expand to too much data");
    }
    only_mistake(try_specs("x-a: &a [*a]"), "inside its own anchor");
}

#[test]
fn nesting_is_bounded_also_through_aliases() {
    let deep = |inner: &str| format!("{}{inner}{}", "[".repeat(100), "]".repeat(100));
    let aliased = format!("x-a: &a {}\nx-b: {}", deep("1"), deep("*a"));
    for text in [deep(&deep("1")), "- ".repeat(200), aliased] {
        only_mistake(try_specs(&text), "nested more than 128 deep");
    }
    assert!(try_specs(&"[".repeat(100_000)).is_err());
    spec(&spec_text(&format!(
        "input: [&a {}, &b 1, {}]",
        deep("1"),
        deep("*b")
    )));
}

#[test]
fn every_encoding_gives_the_same_spec() {
    let text = "tool: é\ncases:\n  - name: c\n    input: |\n      a\n      b\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let folder = folder(&[]);
    let path = [folder.path().join("t.yaml")];
    for bytes in [
        windows.clone().into_bytes(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
    ] {
        fs::write(&path[0], bytes).unwrap();
        let read = load_specs(&path, None).unwrap().remove(0);
        assert_eq!(read.source_hash, spec(text).source_hash);
        assert_eq!(input_of(&read.cases[0]), r#""a\nb\n""#);
        assert_eq!(
            &*read.cases[0].position.as_ref().unwrap().text,
            "  - name: c"
        );
    }
    fs::write(&path[0], b"tool: a\n# caf\xe9\n").unwrap();
    only_mistake(load_specs(&path, None), "line 2 is not UTF-8");
}

#[test]
fn every_kind_of_scalar_has_its_own_place() {
    for value in ["word", "'word'", r#""a\tb""#, "12", "1.5", "null", "[]"] {
        let text = format!("tool: é\ncases:\n- name: \"é\\n\"\n  quick:\n   {value}\n");
        assert_eq!(
            place(&only_mistake(try_specs(&text), "true or false")),
            (5, 4)
        );
    }
    let text = "{ tool: é, cases: { name: 日本, quick: 12 } }";
    assert_eq!(place(&only_mistake(try_specs(text), "found `12`")), (1, 38));
}

#[test]
fn an_unquoted_template_is_explained() {
    for line in [
        "input: {{ dir }}",
        "input: {{ dir }}/a",
        "input: { path: {{ dir }} }",
        "input: { path: {{ dir }}/a }",
        "input: { path: a/{{ dir }} }",
        "expect: {{ dir }}",
    ] {
        let text = format!("tool: t\ncases:\n- name: c\n  {line}\n");
        assert_eq!(place(&only_mistake(try_specs(&text), "quote")).0, 4);
    }
}

#[test]
fn broken_yaml_has_a_place() {
    for (text, wanted, line) in [
        (
            "tool: t\ntool: u\ncases: { name: c }",
            "repeated key `tool`",
            2,
        ),
        ("tool: t\ncases:\n\t- name: c", "indent with spaces", 3),
        ("tool: t\ncases: !!int a", "no `!!int`", 2),
        ("tool: t\ncases: *none", "unknown anchor", 2),
        ("tool: t\ncases: !x 1", "unknown tag `!x`", 2),
        ("tool: t\ncases: \"\\d\"", "single quotes", 2),
        ("tool: t\ncases: \u{1}", "control characters", 2),
        ("tool: t\ncases: { name: c }\n<<: 1", "merges only maps", 3),
        ("tool: t\ncases: { name: c }\n---\n]", "invalid YAML", 4),
    ] {
        assert_eq!(
            place(&only_mistake(try_specs(text), wanted)).0,
            line,
            "{text}"
        );
    }
}

#[test]
fn a_cut_anywhere_gives_specs_or_mistakes_with_places() {
    let text = "x-a: &é 1\n---\ntool: é\u{2028}\rcases:\n- name: \"日\\n{{ a }}\"\n  \
                each: [{ a: &b 1.0 }, { a: !!str é }]\n  expect: { json: [*b, ~] }\n";
    for text in [text, &text.replace("&é", "&e")] {
        for (cut, _) in text.char_indices() {
            for part in [&text[..cut], &text[cut..]] {
                match try_specs(part) {
                    Ok(specs) => assert!(!specs.is_empty(), "{part}"),
                    Err(all) => assert!(all.0.iter().all(|m| m.position.is_some()), "{all}"),
                }
            }
        }
    }
}

#[test]
fn damage_from_copying_is_named() {
    for (text, cause) in [
        ("```yaml\ntool: t\n```\n", "remove the lines with ```"),
        ("tool:\u{a0}t\ncategory: c\n", "no-break space"),
        (
            "tool: t\ndescription:\ncases: [{ name: c }]\n",
            "remove the key",
        ),
    ] {
        let said = try_specs(text).unwrap_err().to_string();
        assert!(said.contains(cause), "{said}");
    }
}
