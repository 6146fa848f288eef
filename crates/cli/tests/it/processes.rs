//! Which process serves a case, and what runs at once.

use crate::support::{Project, assert_mentions};

const COUNTING: &str = "
    tool: counter
    cases:
      - name: first
      - name: second
";

#[test]
fn cases_share_a_process_and_run_in_order() {
    let run = Project::new(&["a"], COUNTING).test("").exits(0);
    assert_eq!(
        ["first", "second"].map(|case| run.answer(case, "a")),
        ["1", "2"]
    );
}

#[test]
fn an_isolated_case_has_its_own_process_workspace_and_state() {
    let spec = "
        tool: counter
        cases:
          - name: before
            setup: [{ run: 'touch {{ workspace }}/used {{ state }}/used' }]
            expect: { text: '1' }
          - name: isolated
            isolate: true
            setup: [{ run: 'test ! -e {{ workspace }}/used -a ! -e {{ state }}/used' }]
            steps:
              - { call: counter, expect: { text: '1' } }
              - { call: counter, expect: { text: '2' } }
              - { call: read_file, input: { path: seed.txt }, expect: { text: { contains: sown } } }
          - name: after
            expect: { text: '2' }
    ";
    let project = Project::new(&["a --root '{{ workspace }}'"], spec)
        .file("seed/seed.txt", "sown")
        .configure("fixture: seed");
    assert_eq!(project.test("").exits(0).statuses(), ["passed"; 3]);
}

#[test]
fn a_spec_or_an_implementation_can_isolate_every_case() {
    let by_spec = Project::new(&["a"], &format!("{COUNTING}    isolate: true"));
    let by_server = Project::new(&["a"], COUNTING).configure_server("a", "isolate: true");
    for project in [by_spec, by_server] {
        assert_eq!(project.test("").exits(0).answer("second", "a"), "1");
    }
}

#[test]
fn restart_keeps_the_files_and_drops_the_memory() {
    let spec = "
        tool: counter
        cases:
          - name: restarts
            steps:
              - { call: counter, expect: { text: '1' } }
              - { call: write_file, input: { path: '{{ state }}/db', text: stored } }
              - { call: write_file, input: { path: '{{ dir }}/a', text: kept } }
              - restart: true
              - { call: counter, expect: { text: '1', files: { a: kept } } }
              - { call: read_file, input: { path: '{{ state }}/db' }, expect: { text: stored } }
    ";
    let run = Project::new(&["a", "b"], spec).test("--strict").exits(0);
    assert_eq!(run.verdicts(), ["agree"]);
}

#[test]
fn after_a_crash_the_next_case_gets_a_fresh_process() {
    let spec = "
        tool: counter
        cases:
          - name: before
          - name: crashes
            call: crash
            input: { status: 42, variants: { b: { tool: fail, message: refused } } }
            expect: { success: false }
          - { name: after, onlyFor: [a], expect: { text: '1' } }
    ";
    let run = Project::new(&["a", "b"], spec)
        .test("--timeout 10m")
        .exits(1);
    assert_eq!(run.statuses()[2..5], ["failed", "passed", "passed"]);
    assert_mentions(run.error("crashes", "a"), &["status 42"]);
    assert_eq!(run.difference("crashes")["kind"], "outcome");
}

#[test]
fn after_a_hang_the_next_case_gets_a_fresh_process() {
    let spec = "
        tool: counter
        cases:
          - name: before
          - { name: hangs, call: hang, timeout: 200, expect: { success: false } }
          - { name: after, expect: { text: '1' } }
    ";
    let run = Project::new(&["a"], spec).test("--timeout 10m").exits(1);
    assert_eq!(run.statuses(), ["passed", "failed", "passed"]);
    assert_eq!(
        run.result("hangs", "a")["observations"][0]["outcome"],
        "no-reply"
    );
    assert_mentions(run.error("hangs", "a"), &["200"]);
}

#[test]
fn crashing_alike_does_not_pass() {
    let spec = "
        tool: crash
        cases:
          - { name: crashes, input: { status: 1 }, expect: { success: any } }
    ";
    let run = Project::new(&["a", "b"], spec).test("").exits(1);
    assert_eq!(run.column("findings", "rule"), ["process/crash"; 2]);
}

#[test]
fn the_timeout_flag_bounds_each_request() {
    let spec = "
        tool: sleep
        cases:
          - { name: too slow, input: { ms: 20000 } }
    ";
    let run = Project::new(&["a"], spec).test("--timeout 2000").exits(1);
    assert_eq!(
        run.result("too slow", "a")["observations"][0]["outcome"],
        "no-reply"
    );
}

#[test]
fn parallel_cases_overlap_unless_they_are_serial() {
    // `meet` answers only once both calls are in; `sleep` counts the calls beside it.
    let spec = "
        tool: meet
        cases:
          - { name: one, input: { calls: 2 } }
          - { name: two, input: { calls: 2 } }
          - { name: before, call: sleep, input: { ms: 200 } }
          - { name: alone, serial: true, call: sleep, input: { ms: 50 }, expect: { text: '1' } }
          - { name: after, call: sleep, input: { ms: 200 } }
    ";
    let project = Project::new(&["a"], spec);
    project.test("--parallel-tests 4").exits(0);
    let project = project.configure("parallel: { maxConcurrentTestsPerImpl: 4 }");
    assert_eq!(project.test("").exits(0).statuses(), ["passed"; 5]);
}

#[test]
fn implementations_run_at_once_unless_limited() {
    let meeting = "
        tool: echo
        cases:
          - name: meet
            setup:
              - run: 'cd $PROJECT; touch {{ implementation }}; until [ -e a -a -e b ]; do sleep 0.01; done'
            input: { text: a }
    ";
    Project::new(&["a", "b"], meeting).test("").exits(0);
    let exclusive = "
        tool: sleep
        cases:
          - name: alone
            setup: [{ run: mkdir $PROJECT/lock }]
            input: { ms: 200 }
            teardown: [{ run: rmdir $PROJECT/lock }]
    ";
    let run = Project::new(&["a", "b"], exclusive).test("--parallel-impls 1");
    assert_eq!(run.exits(0).verdicts(), ["agree"]);
}

/// `finish` checks that every child in the journal is gone.
#[cfg(target_os = "linux")]
#[test]
fn a_daemon_serves_the_run_and_ends_with_it() {
    let daemon = r#"
        env -i setsid sh -c 'trap "" TERM; echo $$ > "$0"; exec sleep 300' "$PROJECT/$1" >/dev/null 2>&1 &
        until [ -s "$PROJECT/$1" ]; do sleep 0.01; done
        echo "child $(cat "$PROJECT/$1")" >> "$PARITY_TEST_JOURNAL"
    "#;
    let spec = "
        tool: pid
        beforeAll: [{ run: sh $PROJECT/daemon.sh hook }]
        cases:
          - name: all still run
            setup: [{ run: 'cd $PROJECT; kill -0 $(cat prepare hook server)' }]
    ";
    let config = "
        implementations:
          a:
            prepare: sh daemon.sh prepare
            command: sh -c 'sh daemon.sh server </dev/null; exec test-server'
    ";
    let project = Project::empty()
        .file("daemon.sh", daemon)
        .file("spec.yaml", spec)
        .file("parity.yaml", config);
    assert_eq!(project.test("spec.yaml").statuses(), ["passed"]);
    assert_eq!(project.journal("child").len(), 3);
}
