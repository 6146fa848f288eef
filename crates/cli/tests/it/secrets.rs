use crate::support::{HELLO, Project, assert_kept};

const SECRET: &str = "planted-7f3a9c1e5b";

/// The `env` tool returns the value, and logs it on stderr.
const LEAKING: &str = "
    tool: env
    cases:
      - { name: answered, input: { name: API_TOKEN }, expect: { text: other } }
      - name: sent back
        steps:
          - { call: env, input: { name: API_TOKEN }, capture: { token: $.text } }
          - { call: write_file, input: { path: '{{ dir }}/{{ token }}', text: '{{ token }}' } }
          - { call: crash, input: { status: 1, stderr: 'rejected {{ token }}' } }
";

#[test]
fn a_secret_reaches_no_output_wherever_it_was_set() {
    let project = || Project::new(&["a"], LEAKING).env("DEBUG", "mcp:*");
    let in_config = format!("env: {{ API_TOKEN: {SECRET} }}");
    let on_the_line = format!("--env API_TOKEN={SECRET}");
    for (project, arguments) in [
        (project().env("API_TOKEN", SECRET), "-v"),
        (project().env("API_TOKEN", SECRET), "--json"),
        (project().configure_server("a", &in_config), "-v"),
        (project(), &on_the_line),
    ] {
        let run = project.test(arguments).exits(1);
        assert!(project.was_sent(&format!("rejected {SECRET}")));
        assert_kept(SECRET, &project, run);
    }
}

#[test]
fn secrets_are_removed_only_after_comparing() {
    let spec = "
        tool: env
        cases:
          - { name: differs, input: { name: DB_PASSWORD } }
    ";
    let project = Project::new(&["a", "b"], spec)
        .configure_server("a", &format!("env: {{ DB_PASSWORD: {SECRET}-a }}"))
        .configure_server("b", &format!("env: {{ DB_PASSWORD: {SECRET}-b }}"));
    let run = project.test("").exits(1);
    assert_eq!(run.verdicts(), ["diverge"]);
    assert_kept(SECRET, &project, run);
}

#[test]
fn a_server_that_fails_to_start_leaks_no_secret() {
    let project = Project::new(&["a --fault '{{ env.API_KEY }}'", "b"], HELLO)
        .configure_server("b", "prepare: 'echo refused $API_KEY; exit 1'")
        .env("API_KEY", SECRET);
    let causes = ["invalid value", "refused"];
    assert_kept(SECRET, &project, project.test("").exits(3).says(&causes));
    assert_kept(
        SECRET,
        &project,
        project.validate("a b").exits(3).says(&causes),
    );
}

#[test]
fn other_variables_are_shown() {
    let spec = "
        tool: env
        cases:
          - { name: region, input: { name: REGION } }
    ";
    let project = Project::new(&["a"], spec).env("REGION", "north-atlantic-1");
    assert_eq!(
        project.test("").exits(0).answer("region", "a"),
        "north-atlantic-1"
    );
}

/// Long and random enough to get a fingerprint.
const TOKEN: &str = "k7Qm2xV9pL4wZ8rT";

fn echoing(text: &str, expect: &str) -> String {
    format!(
        "{{ tool: echo, cases: [{{ name: it, input: {{ text: '{text}' }}, expect: {expect} }}] }}"
    )
}

#[test]
fn a_secret_inside_an_argument_reaches_no_report_and_no_history() {
    for argument in [
        "X-Api-Key: TOKEN",
        r#"{"db":{"accessKey":"TOKEN"}}"#,
        "Server=db;Pwd=TOKEN",
        "https://TOKEN@example.invalid/repo",
    ] {
        let argument = argument.replace("TOKEN", TOKEN);
        let config =
            format!("implementations:\n  a: {{ command: [test-server, --variant, '{argument}'] }}");
        let project = Project::empty().file("parity.yaml", &config);
        let project = project.env("PARITY_HISTORY", "kept");
        let run = project.parity("gate --output-dir out").exits(0);
        assert_kept(TOKEN, &project, run);
        let kept = project.read("kept/v1/1.jsonl");
        assert!(
            kept.contains("[redacted ") && !kept.contains(TOKEN),
            "{kept}"
        );
        project.parity("list-implementations").never_says(TOKEN);
    }
}

#[test]
fn env_files_are_read_as_people_save_them() {
    let file = "\u{feff}export A_TOKEN=planted-1$x # old\r\nno setting\r\nB_TOKEN=\"planted-2\r\n\
        C_TOKEN = 'planted-3 #'\r\nD_TOKEN=\"planted-4\r\nplanted-5\"\r\nE_TOKEN=it's planted-6\r\n";
    let said =
        r#""planted-1$x planted-2 planted-3 # planted-4\nplanted-5 it's planted-6 your-key-1""#;
    let spec = format!("{{ tool: echo, cases: [{{ name: it, input: {{ text: {said} }} }}] }}");
    let project = Project::new(&["a"], &spec).file(".env.example", "API_KEY=your-key-1");
    std::fs::write(project.path(".env.local"), file).unwrap();
    let marks = ["A", "B", "C", "D", "E"].map(|name| format!("[redacted {name}_TOKEN]"));
    let run = project.test("").exits(0);
    assert_eq!(run.answer("it", "a"), marks.join(" ") + " your-key-1");
}

#[test]
fn an_encoded_secret_and_an_unknown_token_reach_no_output() {
    let said = format!("?k=planted%2F7f3a cGxhbnRlZC83ZjNh ghp_{TOKEN}");
    let project = Project::new(&["a"], &echoing(&said, "{ text: other }"));
    let project = project.env("apiKey", "planted/7f3a").env("DEBUG", "mcp:*");
    for spelling in ["planted", "cGxhbnRl", TOKEN] {
        assert_kept(spelling, &project, project.test("-v").exits(1));
    }
}

#[test]
fn a_snapshot_does_not_depend_on_the_secrets_of_another_run() {
    let spec = echoing("engine: postgres, db: shop-2024", "{ snapshot: true }");
    let project = Project::new(&["a"], &spec).env("DB_PASSWORD", "postgres");
    project.test("").exits(0);
    let project = project.env("CI", "true").env("DB_PASSWORD", "shop-2024");
    project.test("").exits(0);

    // As a release that removed ordinary words has written it.
    let path = "specs/__snapshots__/spec.yaml.snap";
    let stored = project
        .read(path)
        .replace("postgres", "[redacted DB_PASSWORD]");
    std::fs::write(project.path(path), stored).unwrap();
    let project = project.env("DB_PASSWORD", "postgres");
    project.test("").exits(0);
    project.env("DB_PASSWORD", "mariadb").test("").exits(1);
}

#[test]
fn a_snapshot_tells_unknown_tokens_apart() {
    let spec = echoing("{{ env.SAID }}", "{ snapshot: true }");
    let project = Project::new(&["a"], &spec).env("SAID", TOKEN);
    let project = project.file("specs/spec.yaml", &spec.replace("{{", "ghp_{{"));
    project.test("").exits(0);
    assert!(
        !project
            .read("specs/__snapshots__/spec.yaml.snap")
            .contains(TOKEN)
    );
    let project = project.env("CI", "true");
    project.test("").exits(0);
    project
        .env("SAID", &TOKEN.replace('7', "3"))
        .test("")
        .exits(1);
}

#[test]
fn a_baseline_differs_only_if_the_secret_in_it_does() {
    let schema = |default: &str| {
        let schema = r#"{"type":"object","properties":{"text":{"type":"string","enum":["IT"]}}}"#;
        format!(
            "-- test-server --echo-schema '{}'",
            schema.replace("IT", default)
        )
    };
    let (same, other) = (schema(TOKEN), TOKEN.replace('7', "3"));
    let project = Project::empty();
    project
        .parity(&format!("gate --output-dir plain {same}"))
        .exits(0);
    let project = project.env("API_TOKEN", TOKEN);
    let run = project.parity(&format!("gate --output-dir out {same}"));
    assert_kept(TOKEN, &project, run.exits(0));
    std::fs::rename(project.path("out"), project.path("marked")).unwrap();
    for folder in ["plain", "marked"] {
        let run = project.parity(&format!("gate --baseline {folder}/report.json {same}"));
        run.exits(0).never_says(TOKEN);
    }
    let project = project.env("API_TOKEN", &other);
    let run = project.parity(&format!(
        "gate --baseline marked/report.json {}",
        schema(&other)
    ));
    run.exits(1).never_says(&other).never_says("not-compared");
}

#[test]
fn the_gate_judges_a_name_and_not_its_mark() {
    let project = Project::empty().env("API_TOKEN", TOKEN);
    let server = format!("test-server --rename-tool echo={TOKEN}");
    let run = project.parity(&format!(
        "gate --clients claude --output-dir out -- {server}"
    ));
    assert_kept(TOKEN, &project, run.exits(0));
}

#[test]
fn a_merge_compares_random_secrets_as_one_run_would() {
    let spec = "{ tool: env, cases: [{ name: it, input: { name: API_TOKEN } }] }";
    let project = Project::new(&["a", "b"], spec).env("API_TOKEN", TOKEN);
    project.parity("test -i a --output-dir a").exits(0);
    project.parity("test -i b --output-dir same").exits(0);
    let project = project.env("API_TOKEN", &TOKEN.replace('7', "3"));
    project.parity("test -i b --output-dir other").exits(0);
    project.parity("report a same").exits(0);
    project.parity("report a other").exits(1).never_says(TOKEN);
}

#[test]
fn a_usage_error_quotes_no_secret() {
    let run = Project::empty().parity(&format!("validate \"node x.js --token {TOKEN} 'open\""));
    run.exits(2).never_says(TOKEN);
}
