use anstream::adapter::strip_str;
use insta::assert_snapshot;
use mcp_parity_model::DifferenceKind::{Channel, Missing, Order, Type, Value};
use mcp_parity_model::*;
use mcp_parity_report::{Detail, write_terminal};
use unicode_width::UnicodeWidthStr;

use crate::made_up::*;

fn styled(report: &Report, verbose: bool) -> String {
    let mut out = Vec::new();
    write_terminal(report, Detail::new(verbose), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn plain(report: &Report, verbose: bool) -> String {
    strip_str(&styled(report, verbose)).to_string()
}

/// What comes before the summary.
fn blocks(report: &Report) -> String {
    plain(report, false).split('─').next().unwrap().to_owned()
}

fn diverging(cases: impl IntoIterator<Item = (&'static str, Difference)>) -> Report {
    let mut report = report(RunKind::Test, &IDS, Some(ExitReason::FailedCase));
    for (name, difference) in cases {
        add_case(&mut report, name, |case, results| {
            diverge(case, difference);
            (case.position, case.rerun) = (None, None);
            results
                .iter_mut()
                .for_each(|result| result.observations = Vec::new().into());
        });
    }
    report
}

#[test]
fn every_section() {
    assert_snapshot!(plain(&eventful(), false));
}

#[test]
fn every_section_verbose() {
    assert_snapshot!(plain(&eventful(), true));
}

#[test]
fn one_implementation_is_not_compared() {
    let mut report = report(RunKind::Test, &["rust"], None);
    add_case(&mut report, "zeros", |case, _| {
        case.verdict = Verdict::NotCompared
    });
    assert_snapshot!(plain(&report, false));
}

#[test]
fn servers_that_took_no_part() {
    let mut report = report(RunKind::Test, &IDS, Some(ExitReason::ServerUnavailable));
    let servers = &mut report.runs[0].servers;
    servers[2].status = ServerStatus::Unavailable;
    servers[2].reason = Some("it exited with status 1 before it answered".into());
    let lines = (1..=20).map(|number| format!("\tframe {number}\r\n"));
    servers[2].stderr = Some(lines.collect());
    servers[3].status = ServerStatus::Skipped;
    servers[3].reason = Some("`go` is not on PATH; install it".into());
    for name in ["a", "b", "c"] {
        add_case(&mut report, name, |_, results| {
            end(&mut results[2], Status::Error, "the server did not start");
            end(&mut results[3], Status::Skipped, "`go` is not on PATH");
        });
    }
    assert_snapshot!(plain(&report, false));
}

#[test]
fn failures() {
    let mut report = report(RunKind::Test, &IDS, Some(ExitReason::FailedCase));
    add_case(&mut report, "alike and unlike", |_, results| {
        fail(&mut results[0], "text.equals", 5.into(), None);
        fail(&mut results[1], "text.equals", 5.into(), None);
        fail(&mut results[3], "text.equals", 5.into(), Some(Json::Null));
    });
    add_case(&mut report, "crash", |case, results| {
        case.steps = vec![StepSummary::default(); 2];
        case.steps[1].title = "call add".into();
        let mut failure = Failure::new("success", "the server exited with status 101");
        failure.step = Some(1);
        end(&mut results[0], Status::Failed, &failure.message);
        results[0].failures = vec![failure];
        results[0].wire = vec![wire(Direction::Sent, r#"{"id":3,"method":"tools/call"}"#)];
        results[0].stderr = Some("thread 'main' panicked\nattempt to add with overflow".into());
    });
    for name in ["a", "b", "c", "d", "e"] {
        add_case(&mut report, name, |_, results| {
            end(
                &mut results[3],
                Status::Error,
                "the server does not list `add`",
            );
        });
    }
    assert_snapshot!(plain(&report, false));
}

#[test]
fn absent_null_string_and_number_look_different() {
    let values = [None, Some(Json::Null), Some("5".into()), Some(5.into())];
    assert_snapshot!(blocks(&diverging([(
        "sum",
        difference(Missing, "$.json.sum", values)
    )])));
}

#[test]
fn an_ending_is_told_with_what_the_server_said() {
    let mut report = report(RunKind::Test, &IDS, Some(ExitReason::FailedCase));
    add_case(&mut report, "no arguments", |case, results| {
        let refusal = r#"{"result":{"isError":true,"content":[{"type":"text","text":"no a"}]}}"#;
        let error = r#"{"error":{"code":-32602,"message":"missing field `a`"}}"#;
        let reworded = &error.replace("field", "property");
        for (result, reply) in results.iter_mut().zip([error, error, refusal, reworded]) {
            result.observations = vec![observation(reply)].into();
        }
        let mut channels = odd_one(Channel, "$", "JSON-RPC error -32602", "tool error");
        channels.message = Some("python: no a".into());
        diverge(case, channels);
        let path = "$.error.cause";
        case.differences.push(odd_one(
            DifferenceKind::Outcome,
            path,
            "missing",
            Json::Null,
        ));
    });
    assert_snapshot!(blocks(&report));
}

#[test]
fn differences_that_are_hard_to_see() {
    let text = |usual: &str, odd: &str| odd_one(Value, "$.text", usual, odd);
    let poem = String::from_iter((1..=30).map(|number| format!("line {number}\n")));
    let long = |middle| format!("{}{middle}{}", "ab ".repeat(500), " yz".repeat(500));
    let late = ["x1", "y1", "y2", "x1"].map(|ends| Some(ends.replace('y', &long("y")).into()));
    let list = |ids: [u8; 3]| {
        let items = ids.map(|id| format!(r#"{{"name":"file-{id}.txt","type":"file"}}"#));
        json(&format!("[{}]", items.join(",")))
    };
    assert_snapshot!(blocks(&diverging([
        ("short line endings", text("a\nb\n", "a\r\nb\r\n")),
        ("line endings", text(&poem, &poem.replace('\n', "\r\n"))),
        ("last newline", text(&poem, poem.trim_end())),
        (
            "trailing space",
            text(&poem, &poem.replace("line 7\n", "line 7 \n"))
        ),
        (
            "blank line",
            text(&poem, &poem.replace("line 7\n", "line 7\n\n"))
        ),
        (
            "zero width",
            text(&poem, &poem.replace("line 7\n", "line\u{200b} 7\n"))
        ),
        ("many changes", text(&poem, &poem.replace("5\n", "five\n"))),
        ("composed", text("caf\u{e9}", "cafe\u{301}")),
        ("lookalike", text("pass", "p\u{430}ss")),
        ("middle of a long line", text(&long("left"), &long("right"))),
        ("three answers", difference(Value, "$.text", late)),
        (
            "order",
            odd_one(Order, "$.json", list([1, 2, 3]), list([2, 1, 3]))
        ),
    ])));
}

#[test]
fn a_row_says_whose_value_it_has_if_its_group_is_not_equal() {
    let mut types = odd_one(Type, "$.json.sum", Json::Array(vec![5.into()]), "5");
    types.values.insert("go".into(), Json::Array(Vec::new()));
    let text = blocks(&diverging([("sum", types)]));
    assert!(
        text.contains("for rust, typescript, go, the value shown is rust's"),
        "{text}"
    );
}

#[test]
fn one_cause_is_told_once() {
    let same = || odd_one(Type, "$.json.sum", 5, "5");
    let mut report = diverging(["a", "b", "c", "d", "e"].map(|name| (name, same())));
    report.comparisons[0].differences[0].suggested_accept = vec![accept("add/a", "")];
    report.comparisons[4]
        .differences
        .push(odd_one(Value, "$.json.unit", "m", "ft"));
    assert_snapshot!(plain(&report, false));
}

#[test]
fn texts_that_differ_by_the_same_lines_are_one_cause() {
    let text = |body: &str, header: &str| odd_one(Value, "$.text", body, format!("{header}{body}"));
    assert_snapshot!(blocks(&diverging([
        ("a", text("a\n", "Index\n")),
        ("b", text("b\n", "Index\n")),
        ("another header", text("a\n", "Title\n")),
    ])));
}

#[test]
fn validation() {
    use Coverage::*;
    let mut report = report(
        RunKind::Validate,
        &["rust", "go"],
        Some(ExitReason::FailedCase),
    );
    report.findings = eventful().findings;
    for id in ["rust", "go"] {
        let rules = [
            ("ping", Passed),
            ("exit", Broken),
            ("cursor", NotExercised),
            ("http", NotApplicable),
        ];
        report
            .rules
            .extend(rules.map(|(rule, status)| RuleCoverage::new(id, rule, status)));
    }
    assert_snapshot!(plain(&report, false));
    assert_snapshot!("validation_verbose", plain(&report, true));
}

#[test]
fn the_last_line_agrees_with_the_exit_code() {
    let endings = [
        (None, true),
        (None, false),
        (Some(ExitReason::FailedCase), false),
        (Some(ExitReason::NothingChecked), true),
        (Some(ExitReason::ReportNotSaved), true),
        (Some(ExitReason::AuthorizationRequired), true),
        (Some(ExitReason::Interrupted), false),
    ];
    let lines = endings.map(|(reason, complete)| {
        let mut report = report(RunKind::Test, &IDS, reason);
        report.complete = complete;
        plain(&report, false).lines().last().unwrap().to_owned()
    });
    assert_snapshot!(lines.join("\n"));
}

/// The eventful report, with `extra` after every text that a server or a user supplied.
fn with_every_text_extended(extra: &str) -> Report {
    let mut report = eventful();
    let extend = &|text: &str| Some(format!("{text}{extra}"));
    report.comparisons.rewrite(extend);
    report.surface.rewrite(extend);
    report.findings.rewrite(extend);
    report.stale_accepts.rewrite(extend);
    report.notices.rewrite(extend);
    report.runs[0].servers[0].status = ServerStatus::Broken;
    report.runs[0].servers[0].reason = Some("no".into());
    report.runs[0].servers[0].stderr = Some("no".into());
    report.runs[0].servers.rewrite(extend);
    for result in &mut report.results {
        let mut observations = result.observations.load().unwrap().to_vec();
        observations.rewrite(extend);
        result.observations = observations.into();
        result.failures.rewrite(extend);
        result.error.rewrite(extend);
        result.wire.rewrite(extend);
        result.stderr.rewrite(extend);
    }
    report
}

#[test]
fn a_server_cannot_drive_the_terminal() {
    let mut report = with_every_text_extended("\x1b[2J\u{9b}\r\x07\u{202e}");
    for (command, verbose) in [
        (RunKind::Test, false),
        (RunKind::Test, true),
        (RunKind::Validate, true),
    ] {
        report.runs[0].command = command;
        let text = styled(&report, verbose);
        assert!(text.contains(r"\u001b[2J\u009b\r\u0007\u202e"));
        for raw in ["\x1b[2J", "\u{9b}", "\r", "\x07", "\u{202e}"] {
            assert!(!text.contains(raw), "{raw:?} in {text}");
        }
    }
}

#[test]
fn huge_texts_stay_bounded() {
    for extra in ["x", "語 ", "a\n", "\u{301}"] {
        let mut report = with_every_text_extended(&extra.repeat(10_000));
        report
            .comparisons
            .iter_mut()
            .for_each(|case| case.rerun = None);
        let text = plain(&report, false);
        assert!(text.lines().count() < 400, "{text}");
        assert!(text.len() < 100_000, "{} bytes for {extra:?}", text.len());
        let body = text.trim_end().rsplit_once('\n').unwrap().0;
        assert_eq!(body.lines().find(|line| line.width() > 100), None);
    }
}
