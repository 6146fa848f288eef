use mcp_parity_compare::{Acceptor, Comparer};
use mcp_parity_model::Verdict;

use crate::support::*;

#[test]
fn a_rule_covers_every_name_of_its_place() {
    let own = |id: u8| {
        let value = format!(r#"{{"id":{id},"more":true}}"#);
        structured(&format!(r#"{{"id":{id}}}"#), &value)
    };
    let answers = [own(1), own(2)];
    check(&answers, &["value $.json.id a|b"]);
    for path in ["$.json.id", "$.structuredContent.id", "$..id"] {
        check_with(&format!(r#"{{"ignore":["{path}"]}}"#), &answers, &[]);
    }
    let in_text = texts(&[r#"{"id":1}"#, r#"{"id":2}"#]);
    for path in ["$.structuredContent.id", "$.content[0].json.id", "$.text"] {
        check_with(&format!(r#"{{"ignore":["{path}"]}}"#), &in_text, &[]);
    }
    check_with(
        r#"{"ignore":["$.content[0].text"]}"#,
        &texts(&["x", "y"]),
        &[],
    );
}

#[test]
fn ignoring_one_copy_still_compares_the_other() {
    let answers = [r#"{"n":1}"#, r#"{"n":2}"#].map(|value| structured(value, value));
    let expected = ["value $.structuredContent.n a|b"];
    check_with(r#"{"ignore":["$.content"]}"#, &answers, &expected);
    let expected = ["value $.json.n a|b"];
    check_with(r#"{"ignore":["$.structuredContent"]}"#, &answers, &expected);
}

#[test]
fn a_filter_drops_items_and_the_rest_keep_their_positions() {
    let settings = r#"{"ignore":["$.json[?@.tmp]"]}"#;
    let answers = texts(&[r#"[{"tmp":1},{"n":1}]"#, r#"[{"n":1}]"#]);
    check_with(settings, &answers, &[]);
    let answers = texts(&[r#"[{"tmp":1},{"n":1}]"#, r#"[{"tmp":2},{"n":2}]"#]);
    check_with(settings, &answers, &["value $.json[1].n a|b"]);
}

#[test]
fn unordered_sorts_after_ignoring_and_masking() {
    let settings = r#"{"unordered":["$.json"],"ignore":["$.json[*].a"],"mask":["id\\d"]}"#;
    let answers = texts(&[
        r#"[{"a":1,"b":"id1","c":"x"},{"a":2,"b":"id2","c":"y"}]"#,
        r#"[{"a":1,"b":"id1","c":"y"},{"a":2,"b":"id2","c":"x"}]"#,
    ]);
    check_with(settings, &answers, &[]);
}

#[test]
fn unordered_still_counts_and_compares() {
    let settings = r#"{"unordered":["$.json","$.text"]}"#;
    for (a, b, expected) in [
        ("[1,2,3,4]", "[9,4,3,2]", &["value $.json[*] a|b"][..]),
        ("[1,1,2]", "[2,2,1]", &["value $.json[*] a|b"]),
        ("[1,2,3]", "[3,1]", &["missing $.json a|b"]),
        ("[[1,2]]", "[[2,1]]", &["order $.json[*] a|b"]),
        ("x\ny\n", "y\nx\n", &[]),
        ("x\r\ny", "y\r\nx", &[]),
        ("x\ny\n", "y\nx", &["value $.text a|b"]),
        ("x\ny", "y\r\nx", &["value $.text a|b"]),
    ] {
        check_with(settings, &texts(&[a, b]), expected);
    }
}

#[test]
fn tolerance_bounds_the_spread_of_a_group() {
    let settings = r#"{"tolerance":0.1}"#;
    check_with(settings, &texts(&["[0.3]", "[0.4]"]), &[]);
    let chain = texts(&["[1.08]", "[1.0]", "[1.16]"]);
    check_with(settings, &chain, &["value $.json[0] ab|c"]);
    let aside = accepts(r#"[{"implementations":["b"]}]"#);
    assert_eq!(run(&chain, settings, &aside).verdict, Verdict::Accepted);
    let large = texts(&["[9007199254740992]", "[9007199254740993]"]);
    check_with(settings, &large, &["value $.json[0] a|b"]);
}

#[test]
fn a_mask_hides_only_what_it_matches() {
    let settings = r#"{"mask":["\\d{4,}"]}"#;
    check_with(settings, &texts(&["pid 1234", "pid 98765"]), &[]);
    check_with(settings, &texts(&["[1234]", "[ 98765]"]), &[]);
    check_with(
        settings,
        &texts(&[r#"{"j1234":1}"#, r#"{ "j9876":1}"#]),
        &[],
    );
    let expected = ["value $.text a|b"];
    check_with(settings, &texts(&["pid 1234", "job 1234"]), &expected);
    check_with(settings, &texts(&["pid 1234", "pid "]), &expected);
    let colliding = texts(&[r#"{"1111":1,"2222":2}"#, r#"{"1111":3,"2222":2}"#]);
    check_with(settings, &colliding, &["value $.json['1111'] a|b"]);
}

#[test]
fn an_allowed_kind_is_cosmetic_and_splits_no_group() {
    let diff = run(&texts(&["[1,2]", "[2,1]"]), r#"{"allow":["order"]}"#, &[]);
    assert_eq!(diff.verdict, Verdict::Cosmetic);
    assert_eq!(groups(&diff.groups), "ab");
}

#[test]
fn exact_makes_the_cosmetic_real() {
    let wrapped = structured("7", r#"{"result":7}"#);
    for (path, answers) in [
        ("$.text", [text("[1, 2]"), text("[1,2]")]),
        ("$.json[0]", [text("[2]"), text("[2.0]")]),
        ("$.error.message", [tool_error("no"), tool_error("nope")]),
        ("$.error.message", [rpc_error(1, "no"), rpc_error(1, "nay")]),
        ("$.structuredContent", [text("7"), wrapped.clone()]),
    ] {
        assert_eq!(diff(&answers).verdict, Verdict::Cosmetic);
        let settings = format!(r#"{{"exact":["{path}"]}}"#);
        check_with(&settings, &answers, &[&format!("value {path} a|b")]);
    }
    let expected = ["wrapper $.structuredContent a|b"];
    check_with(r#"{"exact":["$.text"]}"#, &[text("7"), wrapped], &expected);
}

#[test]
fn exact_contents_leave_the_wording_of_refusals_alone() {
    let answers = ["no", "nope"].map(tool_error);
    let expected = ["wording $.error.message a|b"];
    check_with(r#"{"exact":["$.text"]}"#, &answers, &expected);
}

#[test]
fn strip_deletes_before_masking_and_parsing() {
    let settings = r#"{"strip":["^Found \\d+: "],"mask":["\\d\\d"]}"#;
    check_with(settings, &texts(&["Found 10: x 11", "x 22"]), &[]);
    let answers = texts(&["Found 2: [1,2]", "[1, 3]"]);
    check_with(settings, &answers, &["value $.json[1] a|b"]);
}

#[test]
fn errors_with_different_causes_diverge() {
    let settings = r#"{"errors":{"denied":"denied|outside","missing":"not found"}}"#;
    let answers = ["denied", "outside", "not found", "oops"].map(tool_error);
    let diff = run(&answers, settings, &[]);
    let cause = &diff.differences[..1];
    assert_eq!(told(cause), ["outcome $.error.cause ab|c|d"]);
    assert_eq!(cause[0].values["d"], "other".into());

    let across = [tool_error("denied"), rpc_error(-32603, "not found")];
    let expected = ["channel $ a|b", "outcome $.error.cause a|b"];
    check_with(settings, &across, &expected);
    let ignoring = r#"{"errors":{"x":"denied"},"ignore":["$.error.cause"]}"#;
    check_with(ignoring, &across, &expected[..1]);
}

#[test]
fn a_bad_setting_is_named() {
    for (settings, key) in [
        (r#"{"ignore":["json.id"]}"#, "compare.ignore"),
        (r#"{"mask":["("]}"#, "compare.mask"),
        (r#"{"strip":["("]}"#, "compare.strip"),
        (r#"{"errors":{"x":"["}}"#, "compare.errors"),
        (r#"{"ignoreFiles":["[a"]}"#, "compare.ignoreFiles"),
        (r#"{"tolerance":-1}"#, "compare.tolerance"),
    ] {
        let error = Comparer::new(&serde_json::from_str(settings).unwrap()).unwrap_err();
        assert_eq!(error.key, key);
    }
    let error = Acceptor::new(&accepts(r#"[{"path":"$["}]"#)).unwrap_err();
    assert!(error.to_string().starts_with("`$[` in `accept.path`"));
}
