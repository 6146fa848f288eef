//! Exit 5: what did not run is no pass.

use crate::support::{HELLO, Project};

const SPEC: &str = "tool: echo\ncases:\n  - { name: one, input: { text: x } }\n";

fn with_case(keys: &str) -> String {
    format!("{SPEC}  - {{ name: two, input: {{ text: x }}, {keys} }}\n")
}

#[test]
fn a_missing_program_is_a_gap_under_ci_until_it_is_waived() {
    let project = Project::new(&["a"], &with_case("requires: no-such-program"));
    project.test("").exits(0);
    let project = project.env("CI", "true");
    let run = project
        .test("")
        .exits(5)
        .says(&["echo/two", "no-such-program", "--skip echo/two"]);
    assert_eq!(run.column("gaps", "kind"), ["missing-program"]);
    project
        .test("--format junit")
        .exits(5)
        .says(&[r#"<failure type="unchecked""#]);
    project.test("--skip echo/two").exits(0);
    let entry =
        "accept: [{ rule: gap/missing-program, case: echo/two, reason: Not on this runner }]";
    project
        .configure(entry)
        .test("")
        .exits(0)
        .says(&["Not on this runner"]);
}

#[test]
fn a_failure_wins_over_a_gap() {
    let spec = with_case("requires: no-such-program")
        + "  - { name: three, input: { text: x }, expect: { text: y } }\n";
    let run = Project::new(&["a"], &spec)
        .env("CI", "true")
        .test("")
        .exits(1);
    assert_eq!(run.column("gaps", "subject"), ["echo/two"]);
}

#[test]
fn a_misspelt_only_for_is_a_gap() {
    let project = Project::empty().file("s.yaml", &with_case("onlyFor: [pyhton, go]"));
    let servers = "s.yaml --server go=test-server --server";
    project
        .test(&format!("{servers} python=test-server"))
        .exits(5)
        .says(&["Did you mean `python`?"]);
    project
        .test(&format!("{servers} rust=test-server"))
        .exits(0);
    project.test("s.yaml --server rust=test-server").exits(5);
}

#[test]
fn reports_that_lack_an_implementation_are_incomplete() {
    let project = Project::new(&["a", "b", "c"], HELLO);
    for id in ["a", "b", "c"] {
        project
            .parity(&format!("test -i {id} --output-dir {id}-report"))
            .exits(0);
    }
    project.parity("report a-report").exits(5);
    project.parity("report a-report --as-is").exits(0);
    project
        .parity("report a-report b-report")
        .exits(5)
        .says(&["no report of it"]);
    project.parity("report a-report b-report c-report").exits(0);
}

#[test]
fn a_case_that_an_older_server_holds_back_is_a_gap() {
    let project = Project::new(
        &["a", "b --revisions 2025-03-26"],
        &with_case("needs: { since: 2025-06-18 }"),
    );
    project.test("").exits(5).says(&["share only 2025-03-26"]);
    project.test("--protocol 2025-03-26").exits(0);
}
