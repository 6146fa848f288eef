use crate::support::*;

const COSMETIC: [&str; 1] = ["wrapper $.structuredContent a|b"];

#[test]
fn a_repeat_of_the_content_is_cosmetic() {
    let two = || blocks(&["x", r#"{"n":1}"#]);
    for (plain, value) in [
        (text(r#"{"n":1}"#), r#"{"n":1}"#),
        (text(r#"{"n":1}"#), r#"{"any":{"n":1}}"#),
        (text(r#"{"n":1}"#), r#"{"content":"{\"n\":1}"}"#),
        (text("true"), r#"{"result":true}"#),
        (text("x"), r#"{"content":[{"type":"text","text":"x"}]}"#),
        (two(), r#"{"result":["x",{"n":1}]}"#),
        (blocks(&[]), r#"{"result":[]}"#),
        (blocks(&[]), r#"{"result":null}"#),
    ] {
        let wrapped = with(plain.clone(), "structuredContent", value);
        check(&[plain, wrapped], &COSMETIC);
    }
    let keyed = [r#"{"sum":3}"#, r#"{"result":3}"#].map(|value| structured("3", value));
    check(&keyed, &COSMETIC);
}

#[test]
fn two_designs_of_a_wrapper_differ() {
    let answers = [
        text("3"),
        structured("3", r#"{"sum":3}"#),
        structured("3", r#"{"total":3}"#),
    ];
    check(&answers, &["value $.structuredContent b|c"]);
    assert_eq!(groups(&diff(&answers).groups), "ab|c");
    let types = [r#"{"sum":3}"#, r#"{"sum":"3"}"#].map(|value| structured("3", value));
    check(&types, &["value $.structuredContent a|b"]);
}

#[test]
fn what_says_more_than_the_content_is_compared() {
    let wrong = structured("3", r#"{"result":4}"#);
    let expected = ["missing $.structuredContent a|b"];
    check(&[text("3"), wrong.clone()], &expected);
    let expected = ["value $.structuredContent.result a|b"];
    check(&[structured("3", r#"{"result":3}"#), wrong], &expected);
    let unrelated = [r#"{"result":3}"#, r#"{"x":1,"y":2}"#].map(|value| structured("3", value));
    check(&unrelated, &["value $.structuredContent a|b"]);
}

#[test]
fn a_mirrored_difference_is_told_once() {
    let bare = [r#"{"n":1}"#, r#"{"n":2}"#].map(|value| structured(value, value));
    check(&bare, &["value $.json.n a|b"]);
    let keyed = ["x", "y"].map(|word| structured(word, &format!(r#"{{"out":"{word}"}}"#)));
    check(&keyed, &["value $.text a|b"]);
}
