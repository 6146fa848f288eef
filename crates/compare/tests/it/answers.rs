use mcp_parity_compare::{Acceptor, Comparer, compare_case};
use mcp_parity_model::{Json, Observation, Outcome, Verdict};

use crate::support::*;

#[test]
fn the_walk_goes_on_among_those_that_agree_so_far() {
    let mut answers = texts(&[r#"{"n":1}"#, r#"{"n":2}"#, r#"{"n":1}"#]);
    answers.push(tool_error("no"));
    let diff = diff(&answers);
    let expected = ["outcome $ abc|d", "value $.json.n ac|b"];
    assert_eq!(told(&diff.differences), expected);
    assert_eq!(groups(&diff.groups), "ac|b|d");
    let outcome = &diff.differences[0];
    assert_eq!(outcome.values["a"], "success".into());
    assert_eq!(outcome.values["d"], "tool error".into());
    assert_eq!(outcome.message.as_deref(), Some("d: no"));
}

#[test]
fn a_hang_a_crash_and_a_refusal_are_three_outcomes() {
    let crash = Observation::new("tools/call", Outcome::Crash);
    let answers = [silent(), crash, tool_error("x"), rpc_error(-1, "x")];
    check(&answers, &["outcome $ cd|a|b", "channel $ c|d"]);
}

#[test]
fn each_step_is_compared_among_those_that_reached_it() {
    let crashed = [Observation::new("tools/call", Outcome::Crash)];
    let (one, two) = (texts(&["x", "1"]), texts(&["x", "2"]));
    let sides = [
        side(0, &one),
        side(1, &two),
        side(2, &crashed),
        side(3, &[]),
    ];
    let plain = Comparer::default();
    let diff = compare_case("t/c", "t", &sides, &[&plain, &plain], &Acceptor::default());
    let expected = ["outcome $ ab|c", "value $.text a|b"];
    assert_eq!(told(&diff.differences), expected);
    assert_eq!(diff.differences[1].step, Some(1));
    assert_eq!(groups(&diff.groups), "a|b|c");

    let alone = compare_case("t/c", "t", &sides[2..], &[&plain], &Acceptor::default());
    assert_eq!(alone.verdict, Verdict::NotCompared);
}

#[test]
fn each_difference_has_its_kind_and_place() {
    for (a, b, expected) in [
        ("2", "2.0", "value $.text"),
        ("x\n", "x", "value $.text"),
        ("x\r\ny", "x\ny", "value $.text"),
        ("[\r\n1]", "[\n1]", "value $.text"),
        ("[1]", "[1", "value $.text"),
        ("x\ny\n", "y\nx\n", "order $.text"),
        ("[1]", "{}", "type $.json"),
        ("[5]", r#"["5"]"#, "type $.json[0]"),
        ("[null]", "[false]", "type $.json[0]"),
        ("[true]", "[false]", "value $.json[0]"),
        ("[1,2,3]", "[3,1,2]", "order $.json"),
        ("[1,2,3,4]", "[2,3,4]", "missing $.json"),
        ("[1,2,3,4]", "[9,3,4]", "value $.json"),
        (r#"{"a b":1}"#, "{}", "missing $.json['a b']"),
        ("[1]", "[1.00000000000000000001]", "value $.json[0]"),
        ("[1e400]", "[2e400]", "value $.json[0]"),
        ("[0.1]", "[0.10000000000000001]", "format $.json[0]"),
        ("[100]", "[1e2]", "format $.json[0]"),
        ("[1]", "[\r\n  1\r\n]", "format $.text"),
        (r#"{"x":1,"y":2}"#, r#"{"y":2,"x":1}"#, "format $.json"),
    ] {
        check(&texts(&[a, b]), &[&format!("{expected} a|b")]);
    }
}

#[test]
fn an_order_is_found_beside_another_sides_value() {
    let answers = texts(&["[1,2]", "[2,1]", "[1,3]"]);
    check(&answers, &["value $.json ab|c", "order $.json a|b"]);
}

#[test]
fn several_blocks_are_told_by_position() {
    let answers = [blocks(&["x", r#"{"n":1}"#]), blocks(&["y", r#"{"n":2}"#])];
    let expected = [
        "value $.content[0].text a|b",
        "value $.content[1].json.n a|b",
    ];
    check(&answers, &expected);
    check(
        &[blocks(&["x", "y"]), text("x")],
        &["missing $.content a|b"],
    );
}

#[test]
fn defaults_are_forgiven_only_at_the_protocols_level() {
    let meta = r#"{"io.modelcontextprotocol/serverInfo":{"name":"x"},"traceparent":"00"}"#;
    let extras = [
        ("isError", "false"),
        ("resultType", r#""complete""#),
        ("_meta", meta),
    ];
    for (key, value) in extras {
        let answers = [text("x"), with(text("x"), key, value)];
        check(&answers, &[&format!("format $.{key} a|b")]);
        let data = format!(r#"{{"{key}":{value}}}"#);
        check(
            &texts(&["{}", &data]),
            &[&format!("missing $.json.{key} a|b")],
        );
        let answers = [structured("x", "{}"), structured("x", &data)];
        check(
            &answers,
            &[&format!("missing $.structuredContent.{key} a|b")],
        );
    }
    let own = |n: u8| {
        let meta = format!(r#"{{"traceparent":"{n}","com.example/n":{n}}}"#);
        with(text("x"), "_meta", &meta)
    };
    let expected = [
        "value $._meta['com.example/n'] a|b",
        "format $._meta.traceparent a|b",
    ];
    check(&[own(1), own(2)], &expected);
}

#[test]
fn a_list_of_tools_is_compared_by_meaning() {
    let list = |tools: [(&str, &str); 2]| {
        let tool = |(name, n)| {
            format!(r#"{{"name":"{name}","inputSchema":{{"properties":{{"n":{n}}}}}}}"#)
        };
        let tools = tools.map(tool).join(",");
        reply("tools/list", &format!(r#"{{"tools":[{tools}]}}"#))
    };
    let plain = r#"{"type":"integer"}"#;
    let answers = [
        list([("x", plain), ("y", plain)]),
        list([
            ("y", r#"{"type":"string"}"#),
            ("x", r#"{"type":"integer","title":"N"}"#),
        ]),
    ];
    let expected = [
        "format $.tools a|b",
        "schema $.tools[*].inputSchema.properties.n.type a|b",
    ];
    check(&answers, &expected);
}

fn numbers(each: impl Fn(usize) -> String) -> String {
    format!("[{}]", (0..2000).map(each).collect::<Vec<_>>().join(","))
}

#[test]
fn the_list_is_capped_but_the_groups_are_whole() {
    let answers = texts(&[
        &numbers(|n| format!("{n}")),
        &numbers(|n| format!("{n}.5")),
        &numbers(|n| format!("{}", n + n / 1999)),
    ]);
    let diff = diff(&answers);
    assert_eq!(groups(&diff.groups), "a|b|c");
    assert_eq!(diff.differences.len(), 201);
    let last = diff.differences.last().unwrap();
    assert_eq!(last.path, "$.json[1999]");
    assert!(last.message.as_ref().unwrap().contains("more differences"));
}

#[test]
fn no_number_of_harmless_differences_hides_a_real_one() {
    let last_differs = |harmless: &str| {
        let other = numbers(|n| if n < 1999 { harmless } else { "true" }.to_owned());
        texts(&[&numbers(|_| "1".to_owned()), &other])
    };
    let entry = accepts(r#"[{"kind":"value","implementations":["b"]}]"#);
    for (harmless, entries) in [("1.0", &[][..]), ("2", &entry)] {
        let diff = run(&last_differs(harmless), "{}", entries);
        assert_eq!(diff.verdict, Verdict::Diverge);
        assert!(diff.differences.len() < 100);
        assert_eq!(diff.differences.last().unwrap().path, "$.json[1999]");
    }
}

#[test]
fn the_deepest_answers_are_compared() {
    let nested = |leaf: &str| format!("{}{leaf}{}", r#"{"k":"#.repeat(255), "}".repeat(255));
    let diff = diff(&texts(&[&nested("1"), &nested("2")]));
    assert_eq!(diff.differences[0].values["b"], Json::from(2));
}

#[test]
fn results_that_break_the_protocol_are_still_compared() {
    let odd = ["null", "[]", "{}", r#"{"content":7}"#, r#"{"content":[7]}"#];
    assert_eq!(groups(&diff(&odd.map(result)).groups), "a|b|c|d|e");
}
