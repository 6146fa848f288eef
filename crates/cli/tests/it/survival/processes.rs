//! Processes that will not end.

use super::harness::{CALLS, beside_healthy, survive};
use crate::support::assert_mentions;

#[test]
fn a_server_that_ignores_sigterm() {
    let project = beside_healthy("--fault ignore-sigterm", CALLS);
    let run = survive(&project, "--strict").exits(1);
    run.says(&["stdio/exit-on-eof", "test-server", "SIGKILL"]);
}

#[test]
fn a_grandchild() {
    let project = beside_healthy("--fault leave-child", CALLS);
    let run = survive(&project, "--strict").exits(1);
    run.says(&["stdio/exit-on-eof", "sleep", "SIGTERM"]);
    assert_eq!(project.journal("child").len(), 1);
}

#[test]
fn grandchildren_in_sessions_of_their_own_that_ignore_sigterm() {
    let daemon = r#"
        (trap '' TERM; exec setsid sleep 300 < /dev/null) &
        echo "child $!" >> "$PARITY_TEST_JOURNAL"
        exec "$@"
    "#;
    // A second client is a second process.
    let steps = "[bad], steps: [{ call: pid }, { call: pid, as: other }]";
    let spec = CALLS.replace("[bad], input: { text: a }", steps);
    let project = beside_healthy("", &spec)
        .file("daemon.sh", daemon)
        .configure_server("bad", "wrapper: sh daemon.sh");
    let run = survive(&project, "--strict").exits(1);
    run.says(&["stdio/exit-on-eof", "sleep", "SIGKILL"]);
    assert_eq!(project.journal("child").len(), 2);
}

#[test]
fn a_child_that_holds_the_pipes_neither_hides_a_crash_nor_survives() {
    let spec = "
        tool: spawn
        cases:
          - name: crashes
            onlyFor: [bad]
            steps: [{ call: spawn }, { call: crash, input: { status: 3 } }]
          - { name: stays, onlyFor: [bad] }
          - { name: healthy, call: pid, onlyFor: [good] }
    ";
    let project = beside_healthy("", spec);
    let run = survive(&project, "").exits(1);
    assert_mentions(run.error("crashes", "bad"), &["status 3"]);
    assert_eq!(project.journal("child").len(), 2);
}

#[test]
fn a_service_that_is_slow_to_stop_holds_up_no_other_server() {
    // It ends only once `good` has taken a further step.
    let service = r#"
        trap 'touch stopping; until [ -e went-on ]; do sleep 0.01; done; exit' TERM
        echo up
        while :; do sleep 0.01; done
    "#;
    let spec = "
        tool: pid
        cases:
          - name: goes on
            onlyFor: [good]
            setup: [{ run: 'until [ -e $PROJECT/stopping ]; do sleep 0.01; done' }]
            teardown: [{ run: touch $PROJECT/went-on }]
          - { name: ends, onlyFor: [bad] }
    ";
    let keys = "writable: .\nservices: { db: { command: sh db.sh, ready: { output: up } } }";
    let project = beside_healthy("", spec).file("db.sh", service);
    survive(
        &project.configure_server("bad", keys),
        "--limit killGrace=10m",
    )
    .exits(0);
}
