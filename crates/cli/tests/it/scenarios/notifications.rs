//! Progress, logs, cancellation and subscriptions.

use super::{ERAS, assert_passes};
use crate::support::{Project, assert_mentions};

#[test]
fn progress_logs_cancellation_and_completions() {
    assert_passes(
        "
        tool: progress
        cases:
          - name: progress
            input: { steps: 2 }
            expect: { progress: [{ progress: 1, total: 2 }, { progress: 2 }] }
          - { name: no progress, input: { steps: 0 }, expect: { progress: [] } }
          - name: logs
            steps:
              - call: log
                input: { text: one }
                logLevel: info
                expect:
                  logs: { contains: { level: info }, not: { contains: { level: debug } } }
              - call: log
                input: { text: two }
                expect: { logs: [{ level: debug, data: two }, { level: info }, { level: error }] }
          - name: cancelled at progress
            steps:
              - call: stall
                input: { steps: 1 }
                cancel: progress
                expect: { progress: [{ progress: 1 }], paths: { $.cancelled: true } }
              - { quiet: progress, for: 1ms }
          - { name: cancelled in time, call: sleep, input: { ms: 600000 }, cancel: 20ms }
          - name: completes
            complete: { prompt: greet, argument: name, value: A, context: { other: Alan } }
            expect: { paths: { $.completion.values: [Ada, Alan] } }
        ",
    );
}

#[test]
fn a_cancellation_reaches_the_server() {
    let spec = "
        tool: sleep
        cases:
          - name: only the second call still runs
            steps:
              - { call: stall, input: { steps: 1 }, cancel: progress }
              - { input: { ms: 0 }, expect: { text: '1' } }
    ";
    for era in ERAS {
        let project = Project::new(&["a --scenarios"], spec);
        project.test(era).exits(0);
        assert!(project.was_sent("notifications/cancelled"));
    }
}

#[test]
fn subscriptions_and_list_changes() {
    assert_passes(
        "
        tool: change
        cases:
          - name: a resource
            steps:
              - subscribe: test://greeting
              - input: { what: 'test://greeting' }
              - { wait: resources/updated, params: { uri: 'test://greeting' }, capture: { uri: $.uri } }
              - unsubscribe: '{{ uri }}'
              - input: { what: 'test://greeting' }
              - { quiet: resources/updated, for: 20ms }
          - { name: left open, subscribe: 'test://greeting' }
          - name: ended with its case
            steps:
              - input: { what: 'test://greeting' }
              - { quiet: resources/updated, for: 20ms }
          - name: a list
            steps:
              - listen: tools
              - input: { what: tools }
              - wait: tools/list_changed
              - { quiet: tools/list_changed, for: 20ms }
        ",
    );
}

#[test]
fn a_flood_of_progress_is_cut_off_and_does_not_pass() {
    let spec =
        "{ tool: progress, cases: [{ name: flood, input: { steps: 10001 }, progress: true }] }";
    let run = Project::new(&["a"], spec).test("--timeout 1m").exits(1);
    assert_mentions(
        run.error("flood", "a"),
        &["more notifications than a case keeps"],
    );
}
