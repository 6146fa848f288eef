//! Tasks, of both designs.

use super::{ERAS, assert_passes};
use crate::support::Project;

#[test]
fn tasks_of_both_designs() {
    assert_passes(
        "
        tool: echo
        needs: { capabilities: tasks }
        cases:
          - name: to its end
            input: { text: done }
            task: true
            expect: { text: done, paths: { $.task.status: completed } }
          - name: a tool error
            call: fail
            input: { message: oh }
            task: true
            expect: { errorPattern: oh, paths: { $.task.status: completed } }
          - name: a JSON-RPC error
            call: fail
            input: { message: oh, code: -32603 }
            task: true
            expect: { error: { code: -32603 }, paths: { $.task.status: failed } }
          - name: cancelled
            steps:
              - { call: hang, startTask: job }
              - { pollTask: job, expect: { paths: { $.task.status: working } } }
              - cancelTask: job
        ",
    );
}

#[test]
fn a_task_that_still_runs_is_cancelled_with_its_case() {
    let spec = "{ tool: hang, cases: [{ name: left, startTask: job }] }";
    for era in ERAS {
        let project = Project::new(&["a --scenarios"], spec);
        project.test(era).exits(0);
        assert!(project.was_sent("tasks/cancel"));
    }
}
