//! `parity badge`.

use crate::support::{HELLO, Project};

const GREEN: &str = "#1a7f45";

#[track_caller]
fn badge(project: &Project, arguments: &str, title: &str) -> String {
    let run = project.parity(&format!("badge {arguments}")).exits(0);
    run.says(&[&format!("<title>{title}</title>")]).stdout
}

#[test]
fn only_a_case_that_ran_passed_and_agreed_everywhere_counts() {
    let spec = "
        tool: echo
        category: text
        cases:
          - { name: agrees, input: { text: a } }
          - { name: skipped on one, skipFor: [c], input: { text: a } }
          - { name: fails alike, input: { text: a }, expect: { text: b } }
          - { name: differs, input: { text: a, variants: { b: { text: b } } } }
    ";
    let project = Project::new(&["a", "b", "c"], spec);
    for (arguments, title, is_green) in [
        ("", "parity: 1/4", false),
        ("--filter agrees", "parity: 1/1", true),
        ("--skip fails --skip differs", "parity: 1/2", false),
        ("--filter agrees -i a", "parity: 0/1", false),
        (
            "--filter agrees -i a,b --server x=./missing",
            "parity: 0/1",
            false,
        ),
        ("--fail-fast", "parity: incomplete", false),
    ] {
        project.parity(&format!("test --output-dir saved {arguments}"));
        let svg = badge(&project, "saved", title);
        assert_eq!(svg.contains(GREEN), is_green, "{arguments}");
    }
}

#[test]
fn a_gate_has_a_badge_for_each_server_and_for_the_worst() {
    let project = Project::empty();
    project.parity("gate a=test-server 'b=test-server --fault fail-start' --output-dir saved");
    badge(&project, "saved/report.json", "MCP gate: blocked");
    // The test server has flaws that ask for a review.
    badge(&project, "saved --server a", "MCP gate: review");
    project.parity("badge saved --server c").exits(2);
    project.parity("validate a=test-server --output-dir saved");
    project
        .parity("badge saved")
        .exits(2)
        .says(&["no decision and no specs"]);
}

#[test]
fn it_replaces_only_a_badge_and_prints_the_markup() {
    let project = Project::new(&["a", "b"], HELLO).file("logo.svg", "<svg/>");
    project.parity("test --output-dir saved").exits(0);
    for _ in 0..2 {
        let run = project.parity("badge saved -o docs/b.svg --link https://example.com/r");
        run.exits(0).says(&[
            "[![parity](docs/b.svg)](https://example.com/r)",
            r#"<img src="docs/b.svg" alt="parity">"#,
            ".. image:: docs/b.svg",
        ]);
    }
    project
        .parity("badge saved -o logo.svg")
        .exits(2)
        .says(&["--force"]);
    assert_eq!(project.read("logo.svg"), "<svg/>\n");
    project.parity("badge saved -o logo.svg --force").exits(0);
    assert!(project.read("logo.svg").contains("parity: 1/1"));
}
