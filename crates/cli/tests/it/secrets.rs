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
