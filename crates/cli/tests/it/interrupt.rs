use rustix::process::{Pid, Signal, kill_process};

use crate::support::{HELLO, Project, Run, wait_until};

/// `Project::finish` checks that no process and no temporary folder is left.
#[track_caller]
fn interrupt(project: &Project, signal: Signal, when: impl Fn() -> bool) -> Run {
    let parity = project.start(".", "test --output-dir out --timeout 10m");
    let reached = wait_until(when);
    kill_process(Pid::from_child(&parity), signal).unwrap();
    let run = project.finish(parity).exits(130);
    assert!(reached, "{run}");
    assert_eq!(run.report["complete"], false);
    run
}

#[test]
fn ctrl_c_runs_the_teardowns_and_writes_what_is_known() {
    let spec = "
        tool: echo
        afterAll: [{ run: echo afterAll >> $PROJECT/log }]
        cases:
          - { name: fails, input: { text: a }, expect: { text: b } }
          - name: hangs
            steps: [{ call: spawn }, { call: hang }]
            teardown:
              - run: echo teardown >> $PROJECT/log
              - { call: echo, input: { text: cleaning-up } }
          - { name: later, input: { text: never-sent } }
    ";
    for signal in [Signal::INT, Signal::TERM] {
        let project = Project::new(&["a"], spec);
        let run = interrupt(&project, signal, || project.was_sent(r#""hang""#));
        assert_eq!(project.read("log"), "teardown\nafterAll\n");
        assert!(project.was_sent("cleaning-up") && !project.was_sent("never-sent"));
        assert_eq!(run.result("fails", "a")["status"], "failed");
        assert_eq!(run.report["passedTests"], 0);
        assert!(
            run.column("findings", "level")
                .iter()
                .all(|level| *level != "error")
        );
    }
}

#[test]
fn ctrl_c_outranks_an_unavailable_server_and_ends_a_stubborn_one() {
    let spec = "
        tool: hang
        cases:
          - name: hangs
    ";
    let project = Project::new(&["a --fault ignore-sigterm", "b --fault fail-start"], spec);
    interrupt(&project, Signal::INT, || project.was_sent(r#""hang""#));
}

#[test]
fn ctrl_c_ends_a_hook() {
    let spec = "
        tool: pid
        cases:
          - name: waits
            setup: [{ run: 'echo child $$ >> $PARITY_TEST_JOURNAL; exec sleep 120' }]
            teardown: [{ run: touch $PROJECT/torn-down }]
    ";
    let project = Project::new(&["a"], spec);
    interrupt(&project, Signal::INT, || {
        !project.journal("child").is_empty()
    });
    assert!(project.path("torn-down").exists());
}

#[test]
fn ctrl_c_ends_prepare_and_a_slow_start() {
    let prepare = "prepare: 'echo child $$ >> $PARITY_TEST_JOURNAL; exec sleep 120'";
    let project = Project::new(&["a"], HELLO).configure_server("a", prepare);
    interrupt(&project, Signal::INT, || {
        !project.journal("child").is_empty()
    });
    let project = Project::new(&["a --start-delay 120000"], HELLO);
    let project = project.configure_server("a", "startupTimeout: 10m");
    interrupt(&project, Signal::INT, || {
        !project.journal("start").is_empty()
    });
}
