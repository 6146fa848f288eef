use mcp_parity_model::{Observation, Verdict};

use crate::support::*;

fn refusal(text: &str, arguments: &str) -> Observation {
    let mut observation = tool_error(text);
    observation.params = Some(json(&format!(
        r#"{{"name":"search","arguments":{arguments}}}"#
    )));
    observation
}

/// Each line has two texts, parted by ` | `.
#[track_caller]
fn expect(verdict: Verdict, arguments: &str, table: &str) {
    for line in table.trim().lines() {
        let (a, b) = line.trim().split_once(" | ").unwrap();
        for pair in [[a, b], [b, a]] {
            let found = diff(&pair.map(|text| refusal(text, arguments)));
            assert_eq!(found.verdict, verdict, "{pair:?}");
        }
    }
}

#[test]
fn another_cause_is_a_real_difference() {
    expect(
        Verdict::Diverge,
        "{}",
        r#"
        permission denied | not found
        ENOENT: no such file or directory | EEXIST: file already exists
        Too many requests | Invalid argument: limit
        HTTP 401 | Request timed out
        insufficient funds | TypeError: undefined is not a function
        no such user | KeyError: 'ada'
        limit must be positive | runtime error: index out of range [3]
        Error executing tool search | Error executing tool search: the index is still loading
        Something went wrong | not found
        {"code":"RATE_LIMIT"} | {"code":"FORBIDDEN"}
        {"code":"E1","message":"No"} | {"code":"E2","message":"No"}
        {"retryable":true} | {"retryable":false}
        "#,
    );
}

#[test]
fn other_words_for_one_cause_are_cosmetic() {
    expect(
        Verdict::Cosmetic,
        "{}",
        r#"
        FileNotFoundError: [Errno 2] | The file does not exist
        Access denied - path outside allowed directories | PermissionError: [Errno 13]
        Invalid path: access denied | forbidden
        Invalid id | No such note
        insufficient funds | The balance is too low
        insufficient funds | not found
        TypeError: insufficient funds | insufficient funds
        ValueError: too heavy | It weighs too much
        TypeError: x is undefined | AttributeError: 'NoneType' object has no attribute 'x'
        Error executing tool search | Internal error
        {"code":"E1","message":"No"} | {"code":"E1","message":"Never","hint":"later"}
        {"why":"it is shut"} | {"why":"we are closed"}
        "#,
    );
}

#[test]
fn echoed_names_and_values_are_no_cause() {
    expect(
        Verdict::Cosmetic,
        r#"{"timeout":5,"path":"logs/denied.txt"}"#,
        "
        timeout is too small | it already exists
        cannot open denied.txt | not found
        ",
    );
    let table = "denied.txt: not found | denied.txt: already exists";
    expect(Verdict::Diverge, r#"{"path":"denied.txt"}"#, table);
}

#[test]
fn the_users_own_causes_go_first() {
    let answers = ["permission denied", "not found"].map(tool_error);
    check(
        &answers,
        &["outcome $.error.cause a|b", "wording $.error.message a|b"],
    );
    for settings in [
        r#"{"errors":{"hidden":"denied|found"}}"#,
        r#"{"ignore":["$.error.cause"]}"#,
    ] {
        check_with(settings, &answers, &["wording $.error.message a|b"]);
    }
}

#[test]
fn the_data_of_a_json_rpc_error_is_compared() {
    let with_data = |data: &str| {
        let mut observation = rpc_error(-32000, "No");
        let error = observation.error.as_mut().unwrap().as_object_mut().unwrap();
        error.insert("data".to_owned(), json(data));
        observation
    };
    let answers = [
        r#"{"wait":1,"stack":"a"}"#,
        r#"{"wait":2,"stack":"b","more":1}"#,
    ];
    let expected = [
        "wording $.error.data.more a|b",
        "wording $.error.data.stack a|b",
        "value $.error.data.wait a|b",
    ];
    check(&answers.map(with_data), &expected);
}
