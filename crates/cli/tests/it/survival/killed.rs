//! parity itself gets SIGKILL. `Project::finish` awaits the end of every process and folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::support::{HELLO, Project, wait_until};

/// Leaves two children that ignore SIGTERM, one of them in a session of its own, and becomes
/// its arguments.
const STUBBORN: &str = r#"
    trap '' TERM
    note='echo "child $$" >> "$PARITY_TEST_JOURNAL"; exec sleep 300'
    sh -c "$note" < /dev/null &
    setsid sh -c "$note" < /dev/null &
    echo "child $$" >> "$PARITY_TEST_JOURNAL"
    exec "$@"
"#;

/// Kills parity's whole group, as `timeout` and CI runners do, once so many children are noted.
#[track_caller]
fn kill_at(project: &Project, arguments: &str, children: usize) {
    let mut command = project.command(".", arguments);
    let parity = command.process_group(0).spawn().unwrap();
    let reached = wait_until(|| project.journal("child").len() == children);
    kill_process_group(Pid::from_child(&parity), Signal::KILL).unwrap();
    let run = project.finish(parity);
    assert!(reached, "{run}");
}

#[test]
fn servers_services_hooks_and_their_children_die_and_the_folders_go() {
    let spec = "
        tool: echo
        cases:
          - name: waits
            setup:
              - run: mkdir -p locked/in && chmod 0 locked
              - run: sh $PROJECT/stubborn.sh sleep 300
            input: { text: a }
    ";
    let project = Project::new(&["a --fault ignore-sigterm", "b"], spec)
        .file("stubborn.sh", STUBBORN)
        .configure_server("a", "wrapper: sh stubborn.sh")
        .configure_server(
            "b",
            "services: { db: { command: sh stubborn.sh sleep 300 } }",
        );
    // The server of `a`, the service of `b`, and the hook of each.
    kill_at(&project, "test --timeout 10m", 4 * 3);
}

#[test]
fn prepare_and_its_daemon_die() {
    let script = r#"
        trap '' TERM
        (env -i setsid sleep 300 & echo "child $!" >> "$PARITY_TEST_JOURNAL")
        sleep 300 &
        echo "child $!" >> "$PARITY_TEST_JOURNAL"
        wait
    "#;
    let project = Project::new(&["a"], HELLO)
        .file("prepare.sh", script)
        .configure_server("a", "prepare: exec sh prepare.sh");
    kill_at(&project, "test", 2);
}

#[test]
fn a_server_behind_record_dies() {
    let server = r#"sh -c 'trap "" TERM; echo "child $$" >> "$PARITY_TEST_JOURNAL"; read -r _; echo "child $$" >> "$PARITY_TEST_JOURNAL"; exec sleep 300'"#;
    let project = Project::empty();
    let mut proxy = project.start(".", &format!("record --save spec.yaml -- {server}"));
    assert!(wait_until(|| project.journal("child").len() == 2));
    proxy.kill().unwrap();
    project.finish(proxy);
}

#[test]
fn the_inspector_leaves_no_folder() {
    let project = Project::new(&["a --fault ignore-sigterm"], HELLO);
    let mut inspector = project.start(".", "inspect --no-open");
    assert!(wait_until(|| project.was_sent("tools/list")));
    inspector.kill().unwrap();
    project.finish(inspector);
}

#[test]
fn a_container_is_removed() {
    let engine = r#"
        #!/bin/sh
        case $1 in
          run) echo "child $$" >> "$PARITY_TEST_JOURNAL"; read -r _; echo "child $$" >> "$PARITY_TEST_JOURNAL"; exec sleep 300 ;;
          rm) echo "$*" > "$PROJECT/removed" ;;
        esac
    "#;
    let project = Project::new(&["a"], HELLO)
        .configure_server("a", "container: { image: 'shop:1', engine: ./engine }")
        .file("engine", engine);
    fs::set_permissions(project.path("engine"), fs::Permissions::from_mode(0o755)).unwrap();
    kill_at(&project, "test --timeout 10m", 2);
    assert!(project.read("removed").starts_with("rm --force"));
}

#[test]
fn only_its_own_folder_goes_whatever_the_path_holds() {
    let project = Project::new(&["a"], HELLO)
        .file("stubborn.sh", STUBBORN)
        .configure_server("a", "wrapper: sh stubborn.sh sh -c 'exec sleep 300'");
    let odd = project.path("it's $HOME * \"é\"");
    fs::create_dir_all(odd.join("kept")).unwrap();
    let project = project.env("TMPDIR", odd.to_str().unwrap());
    kill_at(&project, "test --timeout 10m", 3);
    assert!(wait_until(|| fs::read_dir(&odd).unwrap().count() == 1));
    assert!(odd.join("kept").exists());
}
