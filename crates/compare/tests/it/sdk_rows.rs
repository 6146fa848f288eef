//! What four official SDKs answer to the same calls. The sides are, in order, rmcp, TypeScript 1,
//! TypeScript 2 and Python.

use mcp_parity_model::{Observation, Verdict};

use crate::support::*;

/// Python spells out the success flag and wraps every return value.
fn python(content: &str, value: &str) -> Observation {
    let wrapped = structured(content, &format!(r#"{{"result":{value}}}"#));
    with(wrapped, "isError", "false")
}

fn refusals() -> [Observation; 4] {
    [
        "failed to deserialize parameters",
        "MCP error -32602: Input validation error",
        "Input validation error: Invalid arguments",
        "Error executing tool: 1 validation error",
    ]
    .map(tool_error)
}

/// Every SDK refuses, but for the ones given.
fn except(others: &[(usize, Observation)]) -> [Observation; 4] {
    let mut answers = refusals();
    for (side, answer) in others {
        answers[*side] = answer.clone();
    }
    answers
}

#[track_caller]
fn real(row: &str, answers: &[Observation], expected: &[&str]) {
    let mut diff = diff(answers);
    assert_eq!(diff.verdict, Verdict::Diverge, "{row}");
    diff.differences.retain(|difference| difference.fails());
    assert_eq!(told(&diff.differences), expected, "{row}");
}

#[track_caller]
fn cosmetic(row: &str, answers: &[Observation], expected: &[&str]) {
    let diff = diff(answers);
    assert_eq!(diff.verdict, Verdict::Cosmetic, "{row}");
    assert_eq!(groups(&diff.groups), "abcd", "{row}");
    assert_eq!(told(&diff.differences), expected, "{row}");
}

#[test]
fn refusals_in_four_wordings_are_cosmetic() {
    for row in ["A1 missing", "A2 wrong type", "A12 null for a default"] {
        cosmetic(row, &refusals(), &["wording $.error.message a|b|c|d"]);
    }
    let plain = tool_error("no luck");
    let prefixed = tool_error("Error executing tool risky: no luck");
    let answers = [plain.clone(), plain.clone(), plain, prefixed];
    cosmetic(
        "B5 tool error",
        &answers,
        &["wording $.error.message abc|d"],
    );
}

#[test]
fn equal_answers_agree() {
    let unusual = "漢字 🦀 e\u{301} \0 \u{2028}";
    for (row, answer) in [
        ("A3 extra argument", text("12")),
        ("A11 default used", text("once")),
        ("A19 repeated key", text("last")),
        ("A20 unusual characters", text(unusual)),
        ("B8 floats", text("[1e+21,1e-7,0.30000000000000004]")),
        // That the revision predates the field is no matter for the comparison.
        ("B13 newer fields", structured(r#"{"n":1}"#, r#"{"n":1}"#)),
    ] {
        let diff = diff(&vec![answer; 4]);
        assert_eq!(diff.verdict, Verdict::Agree, "{row}");
        assert_eq!(groups(&diff.groups), "abcd", "{row}");
    }
}

#[test]
fn one_sdk_takes_what_the_others_refuse() {
    let huge = "18446744073709551616";
    for (row, answer) in [
        ("A4 string for an integer", python("8", "8")),
        ("A5 true for an integer", python("6", "6")),
        ("A9 2^64", python(huge, huge)),
        ("A13 negative count", python("", r#""""#)),
        ("A16 object as a string", python("Oslo", r#""Oslo""#)),
    ] {
        real(row, &except(&[(3, answer)]), &["outcome $ abc|d"]);
    }
    for row in ["A14 nullable omitted", "A17 by position", "A18 enum object"] {
        real(row, &except(&[(0, text("saved"))]), &["outcome $ bcd|a"]);
    }
}

#[test]
fn the_sdks_split_over_numbers_and_nulls() {
    let float = except(&[(1, text("4")), (2, text("4")), (3, python("4", "4"))]);
    real("A6 1.0 for an integer", &float, &["outcome $ bcd|a"]);

    let (exact, rounded) = ("9007199254740993", "9007199254740992");
    let beyond = except(&[(0, text(exact)), (3, python(exact, exact))]);
    real("A7 2^53+1", &beyond, &["outcome $ ad|bc"]);
    let sum = [
        text(exact),
        text(rounded),
        text(rounded),
        python(exact, exact),
    ];
    real("A8 rounded sum", &sum, &["value $.text ad|bc"]);
    let sum = [exact, rounded, rounded, exact].map(|n| text(&format!(r#"{{"sum":{n}}}"#)));
    real("A8 in JSON", &sum, &["value $.json.sum ad|bc"]);

    let over = "9223372036854775808";
    let overflow = except(&[(0, silent()), (3, python(over, over))]);
    real("A10 overflow", &overflow, &["outcome $ bc|a|d"]);

    let null = except(&[(0, text("saved")), (3, python("saved", r#""saved""#))]);
    real("A15 null for an optional", &null, &["outcome $ ad|bc"]);
}

#[test]
fn malformed_calls_end_differently() {
    let echoed = result(r#"{"content":[{"type":"text","text":"\udc00"}]}"#);
    let surrogate = [silent(), echoed.clone(), echoed, rpc_error(-32700, "Parse")];
    real("A21 lone surrogate", &surrogate, &["outcome $ bc|a|d"]);

    let mut answers = [-32602, -32603, -32602, -32602].map(|code| rpc_error(code, "Invalid"));
    real("A23 array", &answers, &["channel $.error.code acd|b"]);
    answers[3] = python("pong", r#""pong""#);
    let expected = ["outcome $ abc|d", "channel $.error.code ac|b"];
    real("A22 null arguments", &answers, &expected);
}

#[test]
fn failures_take_different_channels() {
    let unknown = rpc_error(-32602, "no such tool");
    let answers = except(&[(0, unknown.clone()), (2, unknown)]);
    real("B3 unknown tool", &answers, &["channel $ ac|bd"]);
    let answers = except(&[(0, rpc_error(-32603, "no luck"))]);
    real("B4 everyday failure", &answers, &["channel $ bcd|a"]);
    real("B6 panic", &except(&[(0, silent())]), &["outcome $ bcd|a"]);
}

#[test]
fn the_spelling_of_a_result_is_cosmetic() {
    let flagged = with(text("7"), "isError", "false");
    let answers = [flagged.clone(), text("7"), text("7"), flagged];
    cosmetic("B1 success flag", &answers, &["format $.isError ad|bc"]);

    let wrapped = structured("7", r#"{"result":7}"#);
    let answers = [text("7"), text("7"), text("7"), wrapped];
    let expected = ["wrapper $.structuredContent abc|d"];
    cosmetic("B2 plain return value", &answers, &expected);

    let answers = ["5.0", "5", "5", "5.0"].map(|mean| {
        let stats = format!(r#"{{"mean":{mean}}}"#);
        structured(&stats, &stats)
    });
    cosmetic("B7 whole float", &answers, &["format $.json.mean ad|bc"]);

    let compact = r#"{"city":"Malmö","n":1}"#;
    let answers = texts(&[
        compact,
        compact,
        compact,
        r#"{"city": "Malm\u00f6", "n": 1}"#,
    ]);
    cosmetic("B11 JSON in text", &answers, &["format $.text abc|d"]);
}

#[test]
fn small_differences_in_a_result_are_real() {
    let mirrored = |value: String| structured(&value, &value);
    let answers =
        ["6", "5", "5", "5"].map(|d| mirrored(format!(r#"{{"x":0.985690694632869{d}}}"#)));
    real("B9 last digit", &answers, &["value $.json.x bcd|a"]);

    // The comparison sees who succeeded. That null breaks the output schema is for the rules.
    let null = mirrored(r#"{"mean":null}"#.to_owned());
    let answers = except(&[(0, null.clone()), (3, null)]);
    real("B10 infinity", &answers, &["outcome $ ad|bc"]);

    let answers = texts(&[r#"{"zip":null}"#, "{}", "{}", r#"{"zip":null}"#]);
    real("B12 unset field", &answers, &["missing $.json.zip ad|bc"]);
}

#[test]
fn lists_resources_and_prompts_forgive_defaults() {
    let list = |entries: &str| reply("resources/list", &format!(r#"{{"resources":[{entries}]}}"#));
    let (x, y) = (r#"{"uri":"t://x"}"#, r#"{"uri":"t://y"}"#);
    let sorted = list(&format!("{x},{y}"));
    check(
        &[sorted, list(&format!("{y},{x}"))],
        &["format $.resources a|b"],
    );
    let spelled = list(r#"{"uri":"t://x","description":"","mimeType":"text/plain"}"#);
    let expected = [
        "format $.resources[0].description a|b",
        "format $.resources[0].mimeType a|b",
    ];
    check(&[list(x), spelled], &expected);

    let read = |extra: &str| {
        let contents = format!(r#"{{"contents":[{{"uri":"t://x","text":"hi"{extra}}}]}}"#);
        reply("resources/read", &contents)
    };
    let answers = [
        read(""),
        read(r#","mimeType":"text/plain""#),
        read(r#","mimeType":"text/html""#),
    ];
    let expected = [
        "missing $.contents[0].mimeType ab|c",
        "format $.contents[0].mimeType a|b",
    ];
    check(&answers, &expected);

    let prompt = r#"{"messages":[{"role":"user","content":{"type":"text","text":"Hi"}}]}"#;
    let bare = reply("prompts/get", prompt);
    let described = with(bare.clone(), "description", r#""Greets""#);
    let other = reply("prompts/get", &prompt.replace("Hi", "Ho"));
    check(&[bare.clone(), described], &["wording $.description a|b"]);
    check(&[bare, other], &["value $.text a|b"]);
}
