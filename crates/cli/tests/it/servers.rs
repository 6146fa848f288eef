//! The ways to name a server.

use serde_json::json;

use crate::support::{B_DIFFERS, HELLO, Project, items};

#[test]
fn named_commands_need_no_config() {
    let project = Project::empty().file("some.yaml", B_DIFFERS);
    let servers = "--server 'a=test-server --variant a' --server 'b=test-server --variant b'";
    let run = project.test(&format!("{servers} some.yaml")).exits(1);
    assert_eq!(run.report["implementations"], json!(["a", "b"]));
    let values = json!({ "a": "grey", "b": "silver" });
    assert_eq!(run.difference("colour")["values"], values);
}

#[test]
fn unnamed_commands_get_distinct_ids() {
    let project = Project::empty().file("some.yaml", HELLO);
    let servers = "--server 'test-server --page-size 9' --server ../bin/test-server";
    let run = project.test(&format!("{servers} some.yaml")).exits(0);
    let ids = items(&run.report["implementations"]);
    assert_ne!(ids[0], ids[1]);
    assert_eq!(run.verdicts(), ["agree"]);
}

#[test]
fn an_equals_sign_inside_a_command_names_nothing() {
    let run = Project::empty().validate("'test-server --without=echo'");
    assert_eq!(items(&run.exits(0).report["implementations"]).len(), 1);
}

#[test]
fn one_server_may_follow_two_dashes() {
    let spec = "
        tool: echo
        cases:
          - name: arguments stay whole
            input: { text: plain, variants: { two words: { text: variant } } }
            expect: { text: variant }
    ";
    let project = Project::empty().file("some.yaml", spec);
    let run = project.test("some.yaml -- test-server --variant 'two words'");
    assert_eq!(run.exits(0).statuses(), ["passed"]);
    project.validate("-- test-server --fault banner").exits(1);
}

#[test]
fn only_the_servers_named_run() {
    let project = Project::new(&["a", "b", "c --fault fail-start"], HELLO);
    let extra = "--server 'extra=test-server --page-size 9'";
    for (arguments, ids) in [
        (extra, json!(["extra"])),
        (&format!("-i a {extra}"), json!(["a", "extra"])),
        ("--server b", json!(["b"])),
    ] {
        let run = project.test(arguments).exits(0);
        assert_eq!(run.report["implementations"], ids);
    }
    let run = project.validate("a b").exits(0);
    assert_eq!(run.report["implementations"], json!(["a", "b"]));
}

#[test]
fn an_id_given_twice_is_refused() {
    let run = Project::empty().validate("'twin=test-server -h' 'twin=test-server --help'");
    run.exits(2).says(&["twin"]);
}

#[test]
fn templates_env_and_fixture_work_on_the_command_line() {
    let spec = "
        tool: read_file
        cases:
          - name: the fixture is in the workspace
            input: { path: docs/seed.txt }
            expect: { text: { contains: planted } }
          - name: the fixture is a copy
            call: write_file
            input: { path: docs/seed.txt, text: spoiled }
          - name: the variable is set
            call: env
            input: { name: DB }
            expect: { text: '{{ state }}/db?a=b' }
    ";
    let project = Project::empty()
        .file("some.yaml", spec)
        .file("seed/docs/seed.txt", "planted");
    let run = project.test(
        "--server 'a=test-server --root {{ workspace }}' \
         --env 'DB={{ state }}/db?a=b' --fixture seed some.yaml",
    );
    assert_eq!(run.exits(0).statuses(), ["passed"; 3]);
    assert_eq!(project.read("seed/docs/seed.txt"), "planted\n");
}

#[test]
fn the_config_is_found_upwards_and_its_paths_are_its_own() {
    let config = "
        specs: [../specs]
        reports: ../out
        implementations:
          a: { command: test-server }
    ";
    let project = Project::empty()
        .file("configs/parity.yaml", config)
        .file("specs/spec.yaml", HELLO)
        .file("deep/down/readme.txt", "");
    for arguments in ["test", "test --config ../../configs/parity.yaml"] {
        let run = project.finish(project.start("deep/down", arguments));
        assert_eq!(run.exits(0).statuses(), ["passed"]);
    }
}
