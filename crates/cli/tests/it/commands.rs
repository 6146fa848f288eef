//! The commands for looking around.

use serde_json::Value;

use crate::support::{HELLO, Project, assert_mentions};

#[test]
fn help_names_the_commands() {
    let project = Project::empty();
    let commands = [
        "test",
        "validate",
        "list-implementations",
        "list-tools",
        "dev",
    ];
    project.parity("--help").exits(0).says(&commands);
    project
        .parity("--version")
        .exits(0)
        .says(&[env!("CARGO_PKG_VERSION")]);
    project.parity("").exits(2);
}

#[test]
fn list_implementations_starts_nothing() {
    let project = Project::new(&["alpha", "beta", "gamma"], HELLO)
        .configure_server("alpha", "name: The original\nlanguage: cobol")
        .configure_server("beta", "requires: [no-such-toolchain]")
        .configure_server("gamma", "enabled: false");
    let run = project.parity("list-implementations").exits(0);
    let told = [
        "alpha",
        "The original",
        "cobol",
        "no-such-toolchain",
        "disabled",
    ];
    assert_mentions(&run.stdout, &told);
    assert!(project.journal("start").is_empty());
}

#[test]
fn list_tools_counts_what_the_specs_cover() {
    let maths = "
        tool: add
        category: maths
        description: Adds two numbers.
        cases: [{ name: small }, { name: large }]
    ";
    let project = Project::new(&["a"], HELLO).file("specs/maths.yaml", maths);
    let rows = ["maths add 2 Adds two numbers.", "text echo 1"];
    let totals = "2 tools, 3 cases";
    project
        .parity("list-tools")
        .exits(0)
        .says(&rows)
        .never_says(totals);
    project
        .parity("list-tools --stats")
        .exits(0)
        .says(&rows)
        .says(&[totals]);
    assert!(project.journal("start").is_empty());
}

#[test]
fn the_lists_can_be_json() {
    let project = Project::new(&["alpha"], HELLO);
    for (command, name) in [("list-implementations", "alpha"), ("list-tools", "echo")] {
        let run = project.parity(&format!("{command} --json")).exits(0);
        let list: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_mentions(&list.to_string(), &[name]);
    }
}

#[test]
fn a_generated_config_loads() {
    for language in ["rust", "typescript", "python", "go"] {
        let project = Project::empty();
        let run = project.parity(&format!("dev generate-config my-port {language}"));
        let project = project.file("parity.yaml", &run.exits(0).stdout);
        let run = project.parity("list-implementations").exits(0);
        run.says(&["my-port", language]);
    }
}

#[test]
fn generate_config_refuses_an_id_that_would_not_load() {
    let run = Project::empty().parity("dev generate-config 'My Port' rust");
    run.exits(2).says(&["My Port"]);
}
