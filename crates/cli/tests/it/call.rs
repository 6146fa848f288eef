//! `parity call`.

use serde_json::Value;

use crate::support::{HELLO, Project};

#[test]
fn different_answers_stand_side_by_side() {
    let project = Project::new(&["a", "b", "c"], HELLO);
    let input = r#"'{"text":"grey","variants":{"b":{"text":"silver\u001b[2J"}}}'"#;
    let run = project.parity(&format!("call echo {input}")).exits(1);
    let run = run.says(&["a, c: success │ b: success", r"grey │ silver\u001b[2J"]);
    run.says(&["value at $.text"]).never_says("\x1b");
    let run = project.parity(&format!("call -i a,c echo {input}"));
    run.exits(0).says(&["a, c: success grey"]);
}

#[test]
fn the_arguments_are_sent_once_as_written_and_the_suites_report_stays() {
    let project = Project::new(&["a", "b"], HELLO).configure("reports: out\nrecheck: true");
    let run = project
        .parity("call add --json '{\"a\":1.0,\n\"b\":2}'")
        .exits(0);
    assert!(project.was_sent(r#"{"a":1.0, "b":2}"#));
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(report["comparisons"][0]["verdict"], "agree");
    assert!(!project.path("out").exists());

    let write = r#"call write_file '{"path":"{{ dir }}/f","text":"{{ implementation }}"}'"#;
    project.parity(write).exits(1).says(&["changed f"]);
    let sent = project.journal("read").into_iter();
    assert_eq!(sent.filter(|line| line.contains("tools/call")).count(), 2);
}

#[test]
fn a_refusal_is_an_answer_and_a_volatile_value_no_difference() {
    let project = Project::new(&["a", "b"], HELLO);
    let run = project.parity(r#"call fail '{"message":"not today"}'"#);
    run.exits(0).says(&["a, b: tool error not today"]);
    project.parity("call pid").exits(0);
    let crash = project.parity(r#"call crash '{"status":3}'"#);
    crash.exits(1).says(&["a, b: crash"]);
}

#[test]
fn mistakes_are_named() {
    let project = Project::new(&["a"], HELLO);
    project
        .parity("call echo {text")
        .exits(2)
        .says(&["not JSON"]);
    project.parity("call echo [1]").exits(2).says(&["array"]);
    let run = project.parity("call ecoh").exits(1);
    run.says(&["did you mean `echo`?"]);
}

#[test]
fn a_server_that_expects_only_some_categories_is_called() {
    let project = Project::new(&["a"], HELLO).configure_server("a", "expectedCategories: [text]");
    let run = project.parity(r#"call echo '{"text":"heard"}'"#);
    run.exits(0).says(&["a: success heard"]);
}
