//! Ending a session, and further clients.

use super::{ERAS, assert_breaks_no_rule, over_both};
use crate::support::assert_mentions;

#[test]
fn sessions_end_and_clients_share_a_process_only_over_http() {
    let spec = "
        tool: pid
        compare: { ignore: [$] }
        cases:
          - name: the same process
            needs: { transports: http }
            steps:
              - capture: { first: $.text }
              - { as: guest, expect: { text: '{{ first }}' } }
              - { as: guest, session: end }
              - session: end
              - session: reconnect
              - { as: guest, session: reconnect }
              - expect: { text: '{{ first }}' }
          - name: another process on the same files
            needs: { transports: stdio }
            steps:
              - { call: write_file, input: { path: '{{ dir }}/a', text: kept } }
              - capture: { first: $.text }
              - { as: guest, expect: { text: { not: { equals: '{{ first }}' } } } }
              - { as: guest, call: read_file, input: { path: '{{ dir }}/a' }, expect: { text: kept } }
              - session: reconnect
              - expect: { text: { not: { equals: '{{ first }}' } } }
          - { name: left ended, session: end }
          - { name: served again }
          - name: a guest subscribes for itself
            steps:
              - { as: guest, subscribe: 'test://greeting' }
              - { as: guest, call: change, input: { what: 'test://greeting' } }
              - { as: guest, wait: resources/updated }
              - { quiet: resources/updated, for: 20ms }
    ";
    let project = over_both("", spec);
    for era in ERAS {
        let run = project.test(era).exits(0);
        assert_eq!(run.report["passedTests"], 8, "{run}");
        assert_eq!(
            run.error("the same process", "a"),
            "it needs http, not stdio"
        );
        assert_breaks_no_rule(&run);
    }
}

#[test]
fn a_session_that_does_not_end_fails() {
    let spec = "{ tool: pid, cases: [{ name: ends, session: end }] }";
    let run = over_both("--fault undead-sessions,linger", spec)
        .test(ERAS[0])
        .exits(1);
    assert_mentions(run.error("ends", "a"), &["does not exit"]);
    assert_mentions(run.error("ends", "b"), &["still serves it"]);
}
