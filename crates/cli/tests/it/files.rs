//! The files that a call leaves, and the bounds of `dir`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Project, assert_mentions};

#[test]
fn files_left_behind_are_compared() {
    let spec = r#"
        tool: write_file
        setup: [{ write: { path: old.txt, text: old } }]
        cases:
          - name: same
            input: { path: '{{ dir }}/a.txt', text: 'in {{ dir }}' }
          - name: bytes
            input:
              path: '{{ dir }}/a.txt'
              text: "one\n"
              variants: { b: { path: '{{ dir }}/a.txt', text: "one\r\n" } }
          - name: mode
            call: chmod
            input:
              path: '{{ dir }}/old.txt'
              mode: '600'
              variants: { b: { path: '{{ dir }}/old.txt', mode: '700' } }
          - name: removal
            call: remove_file
            input: { path: '{{ dir }}/old.txt', variants: { b: { tool: echo, text: removed } } }
          - name: elsewhere
            input: { path: '{{ workspace }}/{{ implementation }}.bak', text: a }
          - name: ignored
            compare: { ignoreFiles: ['*.tmp'] }
            input: { path: '{{ dir }}/{{ implementation }}.tmp', text: a }
          - name: state
            input: { path: '{{ state }}/{{ implementation }}.db', text: a }
    "#;
    let run = Project::new(&["a", "b"], spec).test("").exits(1);
    assert_eq!(run.statuses(), ["passed"; 14]);
    for case in ["same", "ignored", "state"] {
        assert_eq!(run.comparison(case)["verdict"], "agree", "{case}\n{run}");
    }
    for (case, file) in [
        ("bytes", "$.files['a.txt']"),
        ("mode", "$.files['old.txt']"),
        ("removal", "$.files['old.txt']"),
        ("elsewhere", "$.files['../a.bak']"),
    ] {
        let difference = run.difference(case);
        assert_eq!(difference["kind"], "files", "{case}");
        assert_mentions(difference["path"].as_str().unwrap(), &[file]);
    }
}

#[test]
fn a_file_expectation_can_fail() {
    let spec = "
        tool: write_file
        cases:
          - name: other text
            input: { path: '{{ dir }}/a.txt', text: apples }
            expect: { files: { a.txt: oranges } }
          - name: no file
            input: { path: '{{ dir }}/a.txt', text: apples }
            expect: { files: { b.txt: apples } }
    ";
    let run = Project::new(&["a"], spec).test("").exits(1);
    assert_eq!(run.statuses(), ["failed"; 2]);
    run.says(&["a.txt", "apples", "oranges", "b.txt"]);
}

#[test]
fn links_are_never_followed_out_of_dir() {
    let spec = "
        tool: pid
        setup:
          - symlink: { path: door, target: '{{ env.PROJECT }}/outside' }
          - symlink: { path: file, target: '{{ env.PROJECT }}/outside/kept.txt' }
        cases:
          - { name: write below, setup: [{ write: { path: door/new.txt, text: a } }] }
          - { name: mkdir, setup: [{ mkdir: door/new }] }
          - { name: copy, setup: [{ copy: { from: spec.yaml, to: door/new.yaml } }] }
          - { name: remove below, setup: [{ remove: door/kept.txt }] }
          - { name: write onto, setup: [{ write: { path: file, text: a, mode: '777' } }] }
          - { name: read below, expect: { files: { door/kept.txt: { contains: treasure } } } }
          - { name: read through, expect: { files: { file: { contains: treasure } } } }
          - { name: remove the link, setup: [{ remove: door }] }
    ";
    let project = Project::new(&["a"], spec).file("outside/kept.txt", "buried treasure");
    let mode = |path| {
        fs::metadata(project.path(path))
            .unwrap()
            .permissions()
            .mode()
    };
    let modes = ["outside", "outside/kept.txt"].map(mode);
    let run = project.test("").exits(1);
    assert_eq!(run.statuses()[..4], ["error"; 4]);
    for case in ["read below", "read through"] {
        assert_eq!(run.result(case, "a")["success"], false, "{case}");
    }
    assert_eq!(run.result("remove the link", "a")["status"], "passed");
    assert!(!run.report.to_string().contains("buried"));
    assert_eq!(project.read("outside/kept.txt"), "buried treasure\n");
    assert_eq!(fs::read_dir(project.path("outside")).unwrap().count(), 1);
    assert_eq!(["outside", "outside/kept.txt"].map(mode), modes);
}

#[test]
fn a_hook_path_cannot_leave_dir() {
    for path in ["../../../../project/new.txt", "{{ env.PROJECT }}/new.txt"] {
        let spec = "
            tool: pid
            cases:
              - { name: escapes, setup: [{ write: { path: 'PATH', text: a } }] }
        ";
        let project = Project::new(&["a"], &spec.replace("PATH", path));
        let run = project.test("").says(&["new.txt"]);
        assert_ne!(run.report["exitCode"], 0, "{run}");
        assert!(!project.was_sent("tools/call"));
        assert!(!project.path("new.txt").exists());
    }
}

#[test]
fn a_server_that_was_started_on_the_workspace_is_watched_though_no_case_names_it() {
    let spec = r#"
        tool: write_file
        cases:
          - name: relative
            input: { path: a.txt, text: one, variants: { b: { path: a.txt, text: two } } }
    "#;
    let servers = ["a --root '{{ workspace }}'", "b --root '{{ workspace }}'"];
    let run = Project::new(&servers, spec).test("").exits(1);
    assert_eq!(
        run.difference("relative")["path"],
        "$.files['../a.txt'].text"
    );
}
