//! The keys of an implementation in the config.

use serde_json::json;

use crate::support::{HELLO, Project, items};

fn lacking_a_toolchain() -> Project {
    Project::new(&["a", "b"], HELLO).configure_server("b", "requires: [sh, no-such-toolchain]")
}

#[test]
fn a_missing_toolchain_skips_the_implementation_with_a_notice() {
    let run = lacking_a_toolchain().test("").exits(0);
    assert_eq!(run.statuses(), ["passed", "skipped"]);
    assert_eq!(run.verdicts(), ["not-compared"]);
    run.says(&["no-such-toolchain"]);
}

#[test]
fn a_missing_toolchain_is_3_if_named_or_under_ci() {
    let project = lacking_a_toolchain();
    project.test("-i a,b").exits(3).says(&["no-such-toolchain"]);
    project.validate("b").exits(3).says(&["no-such-toolchain"]);
    let project = project.env("CI", "true");
    project.test("").exits(3).says(&["no-such-toolchain"]);
    project.test("-i a").exits(0);
    project.env("CI", "false").test("").exits(0);
}

#[test]
fn skipping_every_implementation_is_2() {
    let project = lacking_a_toolchain().configure_server("a", "enabled: false");
    project.test("").exits(2).says(&["no-such-toolchain"]);
}

#[test]
fn a_disabled_implementation_stays_out() {
    let project = Project::new(&["a", "b --fault fail-start"], HELLO);
    let run = project.configure_server("b", "enabled: false").test("");
    assert_eq!(run.exits(0).report["implementations"], json!(["a"]));
}

#[test]
fn prepare_runs_once_in_the_folder_that_the_command_is_relative_to() {
    let config = "
        specs: [spec.yaml]
        implementations:
          a:
            cwd: port
            prepare: 'ln -s $PROJECT/../bin/test-server built && echo ran >> log'
            command: ./built
    ";
    let spec = "
        tool: cwd
        cases:
          - { name: folder, expect: { text: '{{ env.PROJECT }}/port' } }
    ";
    let project = Project::empty()
        .file("parity.yaml", config)
        .file("spec.yaml", spec)
        .file("port/log", "");
    project.test("--protocol all").exits(0);
    assert_eq!(project.read("port/log"), "ran\n");
}

#[test]
fn a_failed_prepare_is_3_with_its_output() {
    let project = Project::new(&["a"], HELLO)
        .file(
            "build.sh",
            "echo compiling; echo undefined symbol >&2; exit 2",
        )
        .configure_server("a", "prepare: [sh, build.sh]");
    project
        .test("")
        .exits(3)
        .says(&["prepare", "undefined symbol"]);
    assert!(project.journal("start").is_empty());
}

#[test]
fn env_adds_to_what_is_inherited_unless_told_not_to() {
    let spec = "
        tool: env
        cases:
          - { name: own, input: { name: OWN }, expect: { text: '{{ state }}/db' } }
          - { name: inherited, onlyFor: [a], input: { name: OUTER }, expect: { text: outer } }
          - { name: not, onlyFor: [b], input: { name: OUTER }, expect: { errorPattern: not set } }
    ";
    let project = Project::new(&["a", "b"], spec)
        .env("OUTER", "outer")
        .configure_server("a", "env: { OWN: '{{ state }}/db' }")
        .configure_server("b", "env: { OWN: '{{ state }}/db' }\ninheritEnv: false");
    assert_eq!(project.test("").exits(0).report["passedTests"], 4);
}

#[test]
fn expected_categories_skip_the_others_and_demand_their_own() {
    let maths = "
        tool: add
        category: maths
        cases:
          - { name: sums, input: { a: 1, b: 2 } }
    ";
    let project = |categories| {
        Project::new(&["a", "b --without add"], HELLO)
            .file("specs/maths.yaml", maths)
            .configure_server("b", &format!("expectedCategories: {categories}"))
    };
    let partial = project("[text]");
    let run = partial.test("").exits(0);
    assert_eq!(run.result("sums", "b")["status"], "skipped");
    partial.validate("b").exits(0);
    let whole = project("[text, maths]");
    let run = whole.test("").exits(1);
    assert_eq!(run.result("sums", "b")["success"], false);
    whole.validate("b").exits(1).says(&["add", "maths"]);
}

#[test]
fn expected_tool_count_counts_every_page() {
    let project = Project::new(
        &["a --page-size 100", "b --page-size 3", "c --without pid"],
        HELLO,
    );
    let count = items(&project.validate("a").exits(0).server("a")["tools"]).len();
    let key = format!("expectedToolCount: {count}");
    let project = project
        .configure_server("b", &key)
        .configure_server("c", &key);
    project.validate("b").exits(0);
    let both = [count, count - 1].map(|number| number.to_string());
    project.validate("c").exits(1).says(&[&both[0], &both[1]]);
}
