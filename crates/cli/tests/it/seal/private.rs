//! What compared servers get in `parity test`: a home of their own, and a view of a shared folder.

use super::{Machine, has_views, project};
use crate::support::Project;

/// Passes only on a server that starts with no notes, and then sees its own.
const SPEC: &str = "
    tool: save
    cases:
      - name: twice
        steps:
          - expect: { text: nothing yet }
          - restart: true
          - expect: { text: x }
";

fn test(tools: &str) -> String {
    let server = |id| format!("--server '{id}=python3 server.py {tools}'");
    format!(
        "test --output-dir out {} {} spec.yaml",
        server("a"),
        server("b")
    )
}

fn with_spec() -> Project {
    project().file("spec.yaml", SPEC)
}

#[test]
fn compared_servers_have_homes_of_their_own_and_a_lone_one_has_the_users() {
    let project = with_spec().file("../outside/notes", "mine");
    project.parity(&test("home")).exits(0);
    assert_eq!(project.read("../outside/notes"), "mine\n");

    let alone = "--server 'python3 server.py home' spec.yaml";
    project.test(&format!("{alone} --home private")).exits(0);
    project.test(alone).exits(1).says(&["mine"]);
    let shared = project.parity(&(test("home") + " --home user")).exits(1);
    shared.says(&["mine", "--home user"]);
}

#[test]
fn a_server_that_misses_the_users_home_gets_the_advice() {
    let needs_login = "sh -c \"cat $HOME/login >&2 && exec test-server\"";
    let project = with_spec().file("../outside/login", "me");
    let servers = format!("--server 'a={needs_login}' --server 'b={needs_login}'");
    let call = format!("call echo '{{\"text\":\"hi\"}}' {servers}");
    project
        .parity(&call)
        .exits(3)
        .says(&["an empty HOME of its own", "`--home user`"]);
    project.parity(&format!("{call} --home user")).exits(0);

    let failing = project
        .env("TCP", "0")
        .file("spec.yaml", "{ tool: tcp, cases: [{ name: a }] }");
    failing
        .parity(&test("tcp"))
        .exits(1)
        .says(&["a, b: every call failed", "`--home user`"]);
}

#[test]
fn a_shared_working_folder_is_private_and_its_changes_are_named() {
    if !has_views() {
        return;
    }
    let project = with_spec();
    let run = project.parity(&test("here")).exits(0);
    run.says(&["a, b: its changes to the working folder were discarded: notes."]);
    assert!(!project.path("notes").exists());

    for flag in ["--no-seal", "--writable ."] {
        project
            .parity(&format!("{} {flag}", test("here")))
            .exits(1)
            .never_says("discarded");
        std::fs::remove_file(project.path("notes")).unwrap();
    }
}

#[test]
fn a_machine_without_views_says_so() {
    if let Some(run) = Machine::NoNamespaces.run(&with_spec(), &test("home")) {
        run.exits(0)
            .says(&["allows no private view of the working folder, so writes there are real"]);
    }
}
