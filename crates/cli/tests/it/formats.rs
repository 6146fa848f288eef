//! `--format`, and what CI systems read.

use serde_json::Value;

use crate::support::{HELLO, Project, assert_mentions};

const TROUBLE: &str = r#"
    tool: echo
    category: text
    cases:
      - { name: fine, input: { text: a } }
      - { name: later, skip: not yet }
      - name: "wrong, 100%"
        input: { text: a }
        expect: { text: b }
      - name: apart
        input: { text: a, variants: { b: { text: "<b>@x ``` \u0001 & \uffff" } } }
"#;

#[test]
fn a_saved_report_is_rendered_as_its_run_rendered_it() {
    let project = Project::new(&["a", "b"], TROUBLE);
    let live = project.parity("test --output-dir r --format terminal,junit,markdown");
    let live = live.exits(1).says(&["Report r/report.xml"]);
    let shown = project.parity("report r").exits(1);
    assert!(live.stdout.starts_with(&shown.stdout), "{shown}");
    for (format, ending) in [
        ("json", "json"),
        ("html", "html"),
        ("junit", "xml"),
        ("markdown", "md"),
    ] {
        let run = project.parity(&format!("report r/report.json --format {format}"));
        let saved = project.read(&format!("r/report.{ending}"));
        assert!(run.exits(1).stdout == saved, "{format}");
    }
    let two = project.parity("report r --format junit,markdown");
    two.exits(2).says(&["stdout takes one format"]);
}

#[test]
fn junit_counts_results_and_agreement_apart() {
    let project = Project::new(&["a", "b"], TROUBLE);
    let xml = project.test("--format junit").exits(1).stdout;
    assert_mentions(
        &xml,
        &[
            r#"<testsuites name="parity" tests="13" failures="4" errors="0" skipped="3""#,
            r#"name="echo/wrong, 100%" classname="b.text""#,
            r#"<skipped message="not yet"/>"#,
            r#"file="specs/spec.yaml" line="9"><failure type="diverge""#,
            r"&#60;b&#62;@x ``` \u0001 &#38; \uffff",
        ],
    );
}

#[test]
fn junit_fails_whenever_the_run_does() {
    let skipped = "{ tool: echo, cases: [{ name: later, skip: not yet }] }";
    let run = Project::new(&["a"], skipped).test("--format junit");
    assert_mentions(&run.exits(2).stdout, &[r#"<failure type="run""#]);
    let run = Project::new(&["a"], HELLO).test("--format junit");
    assert_mentions(&run.exits(0).stdout, &[r#"tests="1" failures="0""#]);
}

#[test]
fn markdown_keeps_a_servers_text_in_code_and_fits_a_comment() {
    let project = Project::new(&["a", "b"], TROUBLE);
    let page = project.test("--format markdown").exits(1).stdout;
    let apart = r#"- **answer** `echo` gives a different text in a than in b at `specs/spec.yaml:10:5`\ ```` value at"#;
    assert_mentions(&page, &["### ❌ `parity test` failed", apart, "````text"]);

    let long = "日".repeat(300);
    let cases = (0..60).map(|n| {
        format!("{{ name: {long}{n}, input: {{ text: {long}{n} }}, expect: {{ text: b }} }}")
    });
    let spec = format!(
        "{{ tool: echo, cases: [{}] }}",
        Vec::from_iter(cases).join(",\n")
    );
    let page = Project::new(&["a"], &spec).test("--format markdown").stdout;
    assert!(page.len() < 65_536, "{}", page.len());
    assert_mentions(&page, &["more problems", "more lines", "</details>"]);
}

#[test]
fn on_github_a_failure_is_an_annotation_on_its_line() {
    let project = Project::new(&["a", "b"], TROUBLE);
    project.test("").exits(1).never_says("::error");
    let root = project.path("..").display().to_string();
    let project = project
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_WORKSPACE", &root);
    let run = project.test("--json").exits(1);
    assert!(serde_json::from_str::<Value>(&run.stdout).is_ok());
    let place = "::error file=project/specs/spec.yaml";
    run.says(&[
        &format!("{place},line=8,col=21,title=failed%3A echo/wrong%2C 100%25::b: "),
        &format!("{place},line=10,col=5,title=answer%3A `echo` gives a different text in a than in b::value at "),
    ]);
}

#[test]
fn a_server_cannot_issue_a_workflow_command_on_any_output() {
    let text = "x\n::warning::one\r::warning::two ##[warning]three";
    let spec =
        format!("{{ tool: fail, cases: [{{ name: one, input: {{ message: {text:?} }} }}] }}");
    let prepare = r"prepare: [sh, -c, 'printf ''a\n::warning::four\n##[warning]five'' >&2; false']";
    let project = Project::new(&["a", "b"], &spec)
        .configure_server("b", prepare)
        .env("GITHUB_ACTIONS", "true")
        .env("DEBUG", "mcp:*");
    for format in ["terminal", "json", "html", "junit", "markdown"] {
        let run = project.test(&format!("-v --format {format}")).exits(3);
        assert!(run.stdout.contains("three"), "{format}");
        for line in run.to_string().split(['\n', '\r']) {
            let is_obeyed = line.trim_start().starts_with("::") || line.contains("##[");
            assert!(!is_obeyed || line.starts_with("::error "), "{line}");
        }
        if format == "json" {
            let printed: Value = serde_json::from_str(&run.stdout).unwrap();
            assert_eq!(printed, run.report);
        }
    }
}
