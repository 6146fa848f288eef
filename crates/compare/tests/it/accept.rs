use mcp_parity_model::{Json, Observation, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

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
    let expected = r#"[{"case":"tool/case","kind":"value","path":"$.json.n","value":2,"others":1,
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
fn a_long_or_volatile_value_is_pinned_by_its_digest() {
    let long = "y".repeat(500);
    for (accepted, again, changed) in [
        (&*long, &*long, &long[1..]),
        ("at 1803902461", "at 1803902460", "on 1803902461"),
    ] {
        let entries = diff(&texts(&["x", accepted]))
            .differences
            .remove(0)
            .suggested_accept;
        assert_eq!(
            run(&texts(&["x", again]), "{}", &entries).verdict,
            Verdict::Accepted
        );
        assert_eq!(
            run(&texts(&["x", changed]), "{}", &entries).verdict,
            Verdict::Diverge
        );
    }
    // Users have stored it.
    let entries = diff(&texts(&["x", &long]))
        .differences
        .remove(0)
        .suggested_accept;
    assert_eq!(entries[0].value, Some("<digest e332740bfbd2>".into()));
}

fn value() -> impl Strategy<Value = Option<Json>> {
    let scalar = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        (0..50_i64).prop_map(Json::from),
        "[a-c]{0,3}|<absent>|[a-c]{200}".prop_map(Json::from),
    ];
    let list = prop::collection::vec(scalar.clone(), 0..4).prop_map(Json::Array);
    let object = scalar
        .clone()
        .prop_map(|inner| Json::object([("k", inner)]));
    prop::option::of(prop_oneof![scalar, list, object])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 512,
        rng_seed: RngSeed::Fixed(15),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_pasted_suggestion_excuses_nothing_else(a in value(), b in value(), new in value()) {
        prop_assume!(a != b && new != a && new != b);
        let answer = |at_x: &Option<Json>, at_y: i64| {
            let members = at_x.iter().map(|value| ("x", value.clone())).chain([("y", at_y.into())]);
            text(&Json::object(members).to_string())
        };
        let differences = diff(&[answer(&a, 0), answer(&b, 0)]).differences;
        let entries = Vec::from_iter(differences.into_iter().flat_map(|one| one.suggested_accept));
        let entries = accepts(&serde_json::to_string(&entries).unwrap());
        let verdict = |first, second| run(&[first, second], "{}", &entries).verdict;
        prop_assert_eq!(verdict(answer(&a, 0), answer(&b, 0)), Verdict::Accepted);
        prop_assert_eq!(verdict(answer(&a, 0), answer(&new, 0)), Verdict::Diverge);
        prop_assert_eq!(verdict(answer(&new, 0), answer(&b, 0)), Verdict::Diverge);
        prop_assert_eq!(verdict(answer(&b, 0), answer(&a, 0)), Verdict::Diverge);
        prop_assert_eq!(verdict(answer(&a, 0), answer(&b, 1)), Verdict::Diverge);
    }
}
