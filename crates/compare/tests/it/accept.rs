use mcp_parity_model::{Observation, Verdict};

use crate::support::*;

fn judged(answers: &[Observation], entries: &str) -> (Verdict, Vec<usize>) {
    let diff = run(answers, "{}", &accepts(entries));
    (diff.verdict, diff.used_accepts.into_iter().collect())
}

#[test]
fn an_entry_applies_only_within_its_limits() {
    let mut answers = texts(&[r#"{"x":[1]}"#, r#"{"x":[1]}"#, r#"{"x":[2]}"#]);
    for answer in &mut answers {
        answer.params = Some(json(r#"{"name":"called"}"#));
    }
    for (limit, applies) in [
        (r#""case":"tool/*""#, true),
        (r#""case":"other/*""#, false),
        (r#""tool":"tool""#, true),
        (r#""tool":"call*""#, true),
        (r#""tool":"other""#, false),
        (r#""kind":"value""#, true),
        (r#""kind":"type""#, false),
        (r#""path":"$""#, true),
        (r#""path":"$.text""#, true),
        (r#""path":"$.json.*[*]""#, true),
        (r#""path":"$.structuredContent.x""#, true),
        (r#""path":"$.json.y""#, false),
        (r#""value":2"#, true),
        (r#""value":3"#, false),
        (r#""path":"$.json.x","value":[2]"#, true),
        (r#""path":"$.json.x","value":[3]"#, false),
        (r#""rule":"tools/any""#, false),
    ] {
        let entries = format!(r#"[{{"implementations":["c"],{limit}}}]"#);
        let expected = match applies {
            true => (Verdict::Accepted, vec![0]),
            false => (Verdict::Diverge, vec![]),
        };
        assert_eq!(judged(&answers, &entries), expected, "{limit}");
    }
}

#[test]
fn the_named_are_set_aside_together_and_the_rest_must_agree() {
    let answers = texts(&["x", "x", "y", "z"]);
    let one = r#"[{"implementations":["c"]}]"#;
    assert_eq!(judged(&answers, one), (Verdict::Diverge, vec![0]));

    let entries = accepts(
        r#"[{"rule":"r"},
            {"implementations":["c"],"reason":"first"},
            {"implementations":["a"],"reason":"stale"},
            {"implementations":["d"],"reason":"second"}]"#,
    );
    let diff = run(&answers, "{}", &entries);
    assert_eq!(diff.verdict, Verdict::Accepted);
    assert_eq!(groups(&diff.groups), "ab|c|d");
    assert_eq!(
        diff.differences[0].accepted.as_deref(),
        Some("first; second")
    );
    assert_eq!(Vec::from_iter(diff.used_accepts), [1, 3]);
}

#[test]
fn a_cosmetic_difference_uses_no_entry() {
    let answers = ["no", "nope"].map(tool_error);
    let entries = r#"[{"implementations":["b"]}]"#;
    assert_eq!(judged(&answers, entries), (Verdict::Cosmetic, vec![]));
}

#[test]
fn matches_accepts_those_lines_and_no_others() {
    let entries = r#"[{"implementations":["b"],"matches":"^mode: \\d+$"},
                      {"implementations":["c"],"matches":"^type:"}]"#;
    let answers = texts(&[
        "size: 1\nmode: 644",
        "size: 1\nmode: 0644",
        "size: 1\nmode: 644",
    ]);
    assert_eq!(judged(&answers, entries), (Verdict::Accepted, vec![0]));
    let answers = texts(&["size: 1", "size: 1\nmode: 644", "type: file\nsize: 1"]);
    assert_eq!(judged(&answers, entries), (Verdict::Accepted, vec![0, 1]));
    let answers = texts(&["size: 1\nmode: 644", "size: 2\nmode: 0644"]);
    assert_eq!(judged(&answers, entries).0, Verdict::Diverge);

    let everyone = r#"[{"implementations":["a","b"],"matches":"^mode"}]"#;
    assert_eq!(judged(&answers, everyone).0, Verdict::Diverge);
    let answers = texts(&["size: 1\nmode: 644", "size: 1\nmode: 0644"]);
    assert_eq!(judged(&answers, everyone).0, Verdict::Accepted);
}

#[test]
fn the_suggested_entry_accepts_this_difference_and_no_new_one() {
    let answer = |n: u8, m: u8| text(&format!(r#"{{"n":{n},"m":{m}}}"#));
    let answers = [answer(2, 0), answer(1, 0), answer(1, 0)];
    let suggested = diff(&answers).differences.remove(0).suggested_accept;
    let expected = r#"[{"case":"tool/case","kind":"value","path":"$.json.n","value":2,
                        "implementations":["a"]}]"#;
    assert_eq!(suggested, accepts(expected));
    assert_eq!(run(&answers, "{}", &suggested).verdict, Verdict::Accepted);
    for changed in [
        [answer(3, 0), answer(1, 0), answer(1, 0)],
        [answer(2, 5), answer(1, 0), answer(1, 0)],
        [answer(2, 0), answer(2, 0), answer(1, 0)],
    ] {
        assert_eq!(run(&changed, "{}", &suggested).verdict, Verdict::Diverge);
    }
}

#[test]
fn a_long_or_volatile_value_is_not_pinned() {
    for other in ["y".repeat(500), "at 1803902461".to_owned()] {
        let diff = diff(&texts(&["x", &other]));
        assert_eq!(diff.differences[0].suggested_accept[0].value, None);
    }
}
