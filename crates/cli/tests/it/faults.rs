//! Each fault is told by its cause. The timeout is so long that waiting it out fails the test.

use serde_json::{Value, json};

use crate::support::{HELLO, Project, Run, assert_mentions, items};

#[track_caller]
fn validate(flags: &str) -> Run {
    Project::empty().validate(&format!("--timeout 10m -- test-server {flags}"))
}

#[track_caller]
fn test(flags: &str, spec: &str) -> Run {
    Project::new(&[&format!("a {flags}")], spec).test("--timeout 10m")
}

/// Exactly one finding has all the phrases, at that level, and the terminal shows them.
#[track_caller]
fn assert_told(run: &Run, level: &str, phrases: &[&str]) {
    let tells = |finding: &&Value| {
        let parts = ["message", "fix", "stderr"].map(|key| finding[key].as_str().unwrap_or(""));
        let told = parts.join("\n");
        phrases.iter().all(|phrase| told.contains(phrase))
    };
    let findings = items(&run.report["findings"]).iter().filter(tells);
    let levels: Vec<_> = findings.map(|finding| &finding["level"]).collect();
    assert_eq!(levels, [level], "{phrases:?}\n{run}");
    assert_mentions(&run.to_string(), phrases);
}

/// A test for each row: the server's flags, and the finding that `validate` must give.
macro_rules! told_by_validate {
    ($($name:ident: $flags:literal => $level:literal $phrases:expr;)*) => {$(
        #[test]
        fn $name() {
            let run = validate($flags).exits(i32::from($level == "error"));
            assert_told(&run, $level, &$phrases);
        }
    )*};
}

told_by_validate! {
    a_banner: "--fault banner" => "error" ["Test server listening on stdio", "stderr"];
    another_framing: "--fault content-length" => "error" ["another framing", "Content-Length", "line"];
    a_reply_over_several_lines: "--fault pretty" => "error" ["several lines"];
    a_reply_without_a_newline: "--fault no-newline --only tools/list" => "error" ["newline"];
    bytes_that_are_not_utf8: "--fault invalid-utf8" => "error" ["UTF-8", "offset", "e9"];
    another_id: "--fault wrong-id --only tools/list" => "error" ["424242", "tools/list"];
    another_id_from_the_start: "--fault wrong-id" => "error" ["424242", "`initialize`"];
    an_id_of_another_type: "--fault string-id --only tools/list" => "error" ["id \""];
    result_and_error: "--fault result-and-error --only tools/list"
        => "error" ["`result`", "`error`", "tools/list"];
    no_version_field: "--fault no-version-field" => "error" ["jsonrpc"];
    two_replies: "--fault reply-twice --only tools/list" => "error" ["more than once"];
    a_notification_answered_as_null: "--fault answer-notifications --revisions 2025-11-25"
        => "error" ["notifications/initialized", "no reply"];
    a_notification_answered_as_zero: "--fault answer-notifications-as-zero --revisions 2025-11-25"
        => "error" ["notifications/initialized", "no reply"];
    any_version_echoed: "--fault echo-version --revisions 2025-11-25"
        => "error" ["2099-01-01", "exist"];
    a_list_without_result_type: "--fault no-result-type --only tools/list"
        => "error" ["resultType", "no tools"];
    an_exit_on_an_unknown_method: "--fault exit-on-unknown"
        => "error" ["status 0", "no handler is registered"];
    an_exit_on_discovery: "--fault exit-on-discover" => "warning" ["server/discover", "error"];
    an_exit_on_a_list: "--fault crash --only prompts/list"
        => "error" ["status 9", "prompts/list", "index out of range"];
    unknown_methods_ignored: "--fault ignore-unknown" => "error" ["no-such-method", "no reply"];
    a_server_that_lingers: "--fault linger" => "warning" ["test-server", "SIGTERM"];
    a_cursor_that_repeats: "--fault repeat-cursor --only tools/list" => "error" ["after-8"];
    null_for_a_list: "--fault null-resources" => "error" ["resources", "null", "array"];
    an_invalid_schema: "--fault bad-schema" => "error" ["echo", "/properties/text/type", "strnig"];
    two_tools_with_one_name: "--fault duplicate-tool" => "warning" ["echo"];
    an_unknown_tool_that_succeeds: "--fault unknown-tool-succeeds" => "warning" ["successes"];
}

#[test]
fn legal_habits_get_no_finding() {
    for flags in [
        "",
        "--tools-only",
        "--page-size 1",
        "--fault crlf",
        "--revisions 2024-11-05",
        "--revisions 2026-07-28",
    ] {
        let run = validate(flags).exits(0);
        assert_eq!(run.report["findings"], json!([]), "{flags}");
    }
}

#[test]
fn validate_calls_no_tool_that_may_change_something() {
    let project = Project::new(&["a"], HELLO);
    let run = project.validate("a").exits(0);
    let tools = items(&run.server("a")["tools"]).iter();
    let writers: Vec<_> = tools
        .filter(|tool| tool["annotations"]["readOnlyHint"] != true)
        .collect();
    assert!(!writers.is_empty());
    for tool in writers {
        assert!(
            !project.was_sent(&format!(r#""name":{}"#, tool["name"])),
            "{tool}"
        );
    }
}

#[test]
fn the_rules_watch_the_calls_of_a_test() {
    let faults: [(_, &[_]); _] = [
        ("wrong-id", &["424242"]),
        ("result-and-error", &["`result`", "`error`", "tools/call"]),
    ];
    for (fault, phrases) in faults {
        let run = test(&format!("--fault {fault} --only tools/call"), HELLO).exits(1);
        assert_told(&run, "error", phrases);
        assert_eq!(run.report["failedTests"], 1, "{fault}");
    }
}

#[test]
fn text_alone_despite_an_output_schema() {
    let spec = "
        tool: add
        cases:
          - { name: one, input: { a: 1, b: 2 } }
          - { name: two, input: { a: 3, b: 4 } }
    ";
    let run = test("--fault no-structured-content", spec).exits(1);
    assert_told(&run, "error", &["add", "structuredContent"]);
    assert_eq!(run.finding("tools/structured-conforms")["count"], 2);
}

#[test]
fn a_crash_in_the_middle_of_a_call() {
    let run = test("--fault crash --only tools/call", HELLO).exits(1);
    assert_told(&run, "error", &["status 9", "index out of range"]);
    let result = run.result("hello", "a");
    assert_eq!(result["observations"][0]["outcome"], "crash");
    assert_mentions(&result["stderr"].to_string(), &["index out of range"]);
}
