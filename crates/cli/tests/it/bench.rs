//! `parity bench`. A time is only ever held to a floor that a sleep guarantees, or to a multiple
//! far beyond noise.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::http::Listener;
use crate::support::{B_DIFFERS, HELLO, Project, Run, items, wait_until};

const BRIEF: &str = "--rounds 2 --runs 2 --warmup 1";

#[track_caller]
fn bench(project: &Project, arguments: &str) -> Run {
    project.parity(&format!("bench --output-dir out {arguments}"))
}

#[track_caller]
fn timing<'a>(run: &'a Run, case: &str, id: &str) -> &'a Value {
    let mut cases = items(&run.report["bench"]["cases"]).iter();
    let case = cases.find(|found| found["caseId"] == case).unwrap();
    let mut timings = items(&case["timings"]).iter();
    timings.find(|found| found["implementation"] == id).unwrap()
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

fn times_sent(project: &Project, text: &str) -> usize {
    let read = project.journal("read");
    read.iter().filter(|line| line.contains(text)).count()
}

#[test]
fn every_figure_has_its_spread_and_the_report_opens_again() {
    let project = Project::new(&["a", "b --start-delay 200"], HELLO);
    let run = bench(&project, "--rounds 2 --runs 50 --warmup 3").exits(0);
    assert_eq!(times_sent(&project, "hello"), 2 * (1 + 2 * 53));
    let (hello, server) = (
        timing(&run, "echo/hello", "b"),
        &run.report["bench"]["servers"][1],
    );
    assert_eq!(hello["samples"], 100);
    let figures = ["median", "p99", "throughput"].map(|name| &hello[name]);
    for figure in figures.into_iter().chain([&server["startup"]]) {
        let ordered = ["low", "value", "high"].map(|name| number(&figure[name]));
        assert!(ordered[0] > 0.0 && ordered.is_sorted(), "{figure}");
        assert_eq!(items(&figure["rounds"]).len(), 2);
    }
    assert!(number(&server["startup"]["low"]) >= 200.0, "{run}");
    assert!(hello["slowdown"]["verdict"].is_null() && number(&hello["slowdown"]["ratio"]) > 0.0);
    assert!(timing(&run, "echo/hello", "a")["slowdown"].is_null());

    let told = run.says(&["100 samples", "█", "1 case passed, 1 measured"]);
    let told = told.never_says("too few samples").stdout;
    let project = Project::empty().file("saved.json", &project.read("out/report.json"));
    let again = project.parity("report saved.json").exits(0).stdout;
    assert!(told.starts_with(&again), "{again}");
}

#[test]
fn servers_take_turns_in_a_rotating_order_and_hooks_are_not_timed() {
    let spec = "
        tool: remove_file
        beforeAll: [{ run: 'echo {{ implementation }} >> $PROJECT/order' }]
        cases:
          - name: removes
            setup: [{ write: { path: a.txt, text: a } }, { call: sleep, input: { ms: 200 } }]
            input: { path: '{{ dir }}/a.txt' }
    ";
    let project = Project::new(&["a", "b", "c"], spec);
    let run = bench(
        &project,
        "--rounds 3 --runs 1 --warmup 0 --parallel-impls 1",
    )
    .exits(0);
    assert_eq!(project.read("order").replace('\n', ""), "abcabcbcacab");
    let fastest = ["a", "b", "c"].map(|id| timing(&run, "remove_file/removes", id));
    assert!(
        fastest
            .iter()
            .any(|of| number(&of["median"]["low"]) < 200.0),
        "{run}"
    );
    assert!(fastest[0]["p99"].is_null());
    run.says(&["too few samples", "takes 100 samples"]);
}

#[test]
fn max_slowdown_fails_the_slower_and_passes_the_faster() {
    let spec = "
        tool: sleep
        cases:
          - name: naps
            input: { ms: 10, variants: { slow: { ms: 400 } } }
    ";
    let project = Project::new(&["fast", "slow"], spec).env("GITHUB_ACTIONS", "true");
    let limit = "--rounds 8 --runs 1 --warmup 0 --max-slowdown 10%";
    let run = bench(&project, &format!("{limit} --format terminal,junit")).exits(1);
    let slow = timing(&run, "sleep/naps", "slow");
    assert_eq!(slow["slowdown"]["verdict"], "too-slow");
    assert!(number(&slow["median"]["low"]) >= 400.0);
    run.says(&[
        "over 1.1×",
        "exit 1: 1 excessive slowdown",
        "col=11,title=slow%3A sleep/naps",
    ]);
    assert!(
        project
            .read("out/report.xml")
            .contains(r#"<failure type="slow""#)
    );

    let run = bench(&project, &format!("{limit} --reference slow --strict")).exits(0);
    run.says(&["1 slowdown within 1.1×"]);
}

#[test]
fn a_wrong_answer_is_never_a_sample() {
    let spec = "
        tool: echo
        cases:
          - name: wrong
            input: { text: right, variants: { b: { text: wrong } } }
            expect: { text: right }
          - name: unlike
            input: { text: grey, variants: { b: { text: silver } } }
          - { name: skipped, skipFor: [b], input: { text: a } }
          - { name: right, input: { text: a } }
    ";
    let run = bench(&Project::new(&["a", "b"], spec), BRIEF).exits(1);
    for (case, note) in [
        ("echo/wrong", "it did not pass"),
        ("echo/unlike", "its answer differs from that of a"),
        ("echo/skipped", "it was skipped"),
    ] {
        let (a, b) = (timing(&run, case, "a"), timing(&run, case, "b"));
        assert_eq!([&a["samples"], &b["samples"]], [4, 0]);
        assert_eq!(
            [&b["note"], &b["median"], &b["slowdown"]],
            [&json!(note), &json!(null), &json!(null)]
        );
    }
    assert_eq!(timing(&run, "echo/right", "b")["samples"], 4);
    run.says(&["not measured: it did not pass"]);
}

#[test]
fn a_repeat_that_fails_fails_its_case_and_takes_its_samples_with_it() {
    let spec = "
        tool: counter
        cases:
          - { name: isolated, isolate: true, expect: { text: '1' } }
          - { name: counts, expect: { text: { matches: '^[12]$' } } }
          - name: any outcome
            setup: [{ run: 'test -e $PROJECT/once || touch $PROJECT/once a.txt' }]
            steps: [{ call: read_file, input: { path: '{{ dir }}/a.txt' }, expect: { success: any } }]
    ";
    let run = bench(&Project::new(&["a"], spec), BRIEF).exits(1);
    assert_eq!(run.statuses(), ["passed", "failed", "failed"]);
    let summary = &run.report["summary"]["a"];
    assert_eq!(
        [
            &run.report["failedTests"],
            &summary["failed"],
            &summary["passed"]
        ],
        [2, 2, 1]
    );
    let samples = ["isolated", "counts", "any outcome"];
    let samples = samples.map(|name| &timing(&run, &format!("counter/{name}"), "a")["samples"]);
    assert_eq!(samples, [4, 0, 0]);
    run.says(&[
        "failed in round 1 at repeat 3",
        "`isolate: true`",
        "the outcome was `success` at first, and is now `tool error`",
    ]);
}

#[test]
fn repeats_overlap_up_to_the_concurrency_unless_they_are_serial() {
    // `sleep` tells how many calls are running.
    let spec = "
        tool: sleep
        cases:
          - { name: capped, input: { ms: 50 }, expect: { text: { matches: '^[123]$' } } }
          - { name: serial, serial: true, input: { ms: 50 }, expect: { text: '1' } }
          - name: own files
            setup: [{ write: { path: a.txt, text: a } }]
            steps:
              - { call: read_file, input: { path: '{{ dir }}/a.txt' }, expect: { text: a } }
              - { call: remove_file, input: { path: '{{ dir }}/a.txt' } }
    ";
    let flags = "--rounds 2 --runs 1 --warmup 0 --concurrency 3";
    let run = bench(&Project::new(&["a"], spec), flags).exits(0);
    let (capped, serial) = (
        timing(&run, "sleep/capped", "a"),
        timing(&run, "sleep/serial", "a"),
    );
    assert_eq!([&capped["concurrency"], &serial["concurrency"]], [3, 1]);
    assert!(number(&capped["throughput"]["high"]) <= 60.0, "{run}");

    let project = Project::new(&["a"], &spec.replace("serial: true,", ""));
    let run = bench(&project, &format!("{flags} --case sleep/serial")).exits(1);
    run.says(&["with 3 at once", "`serial: true`"]);
}

#[test]
fn what_was_not_measured_or_not_compared_never_passes() {
    let project = Project::new(
        &["a", "b"],
        &HELLO.replace("cases:", "skipFor: [b]\n    cases:"),
    );
    bench(&project, &format!("{BRIEF} -i b"))
        .exits(2)
        .says(&["Nothing was measured"]);
    let run = bench(&project, &format!("{BRIEF} --max-slowdown 2x")).exits(2);
    run.says(&["--max-slowdown could not judge b"]);
    let project = Project::new(&["a", "b"], B_DIFFERS);
    bench(&project, &format!("{BRIEF} --max-slowdown 100")).exits(1);
    let project = Project::new(&["a", "b --fault fail-start"], HELLO);
    let run = bench(&project, &format!("{BRIEF} --max-slowdown 100")).exits(3);
    assert_eq!(timing(&run, "echo/hello", "a")["samples"], 4);
}

#[test]
fn nonsense_is_refused_before_a_server_starts() {
    let project = Project::new(&["a", "b"], HELLO);
    for (flags, said) in [
        ("--max-slowdown fast", "1.5 or 1.5x"),
        ("--max-slowdown NaN", "1.5 or 1.5x"),
        ("--max-slowdown 0.5", "the least is 1"),
        ("--max-slowdown -10%", "the least is 1"),
        ("--max-slowdown 2 -i a", "only one server"),
        ("--reference c", "no running implementation `c`"),
        ("--rounds 1", "2..=1000"),
        ("--concurrency 0", "1..=256"),
        ("--protocol all", "one revision at a time"),
        ("--filter nothing", "no case is selected"),
    ] {
        bench(&project, flags).exits(2).says(&[said]);
        assert_eq!(project.journal("start"), [""; 0]);
    }
}

#[test]
fn a_remote_server_has_no_start_up_and_needs_no_config() {
    let remote = Listener::start("");
    let project = Project::empty().file("hello.yaml", HELLO);
    let servers = format!(
        "--server 'local=test-server --tools-only' --server far={}/mcp",
        remote.origin
    );
    let run = bench(
        &project,
        &format!("{BRIEF} --concurrency 2 {servers} hello.yaml"),
    )
    .exits(0);
    let [local, far] = items(&run.report["bench"]["servers"]) else {
        panic!("{run}");
    };
    assert!(number(&local["startup"]["value"]) > 0.0);
    assert!(far["startup"].is_null() && far["peakMemory"].is_null());
    assert!(number(&timing(&run, "echo/hello", "far")["throughputSlowdown"]["ratio"]) > 0.0);
    run.says(&["far: parity did not launch it"]);
}

#[cfg(target_os = "linux")]
#[test]
fn peak_memory_covers_a_server_s_children() {
    let script = "
        dd if=/dev/zero bs=64M count=1 | { head -c 1; touch $$.full; exec sleep 120; } >/dev/null &
        until test -e $$.full; do sleep 0.01; done
        test-server
        kill $!
    ";
    let project = Project::new(&["a"], HELLO).file("heavy.sh", script);
    let run = bench(
        &project,
        &format!("{BRIEF} -i a --server 'heavy=sh heavy.sh'"),
    )
    .exits(0);
    let peak = |index: usize| number(&run.report["bench"]["servers"][index]["peakMemory"]["low"]);
    assert!((1e6..64e6).contains(&peak(0)) && peak(1) > 67e6, "{run}");
}

#[test]
fn the_report_of_the_tests_is_left_alone() {
    let project = Project::new(&["a"], HELLO).configure("reports: reports");
    let project = project.file("reports/report.json", "of the tests");
    project.parity(&format!("bench {BRIEF}")).exits(0);
    assert_eq!(project.read("reports/report.json"), "of the tests\n");
    assert!(
        project
            .read("reports/bench/report.json")
            .contains("\"median\"")
    );
}

#[test]
fn ctrl_c_keeps_the_rounds_that_were_done() {
    let spec = "
        tool: echo
        afterAll: [{ run: echo afterAll >> $PROJECT/log }]
        cases:
          - { name: hello, input: { text: hello } }
    ";
    let project = Project::new(&["a"], spec);
    let parity = project.start(".", "bench --output-dir out --rounds 1000 --concurrency 2");
    let reached = wait_until(|| project.journal("start").len() > 3);
    kill_process(Pid::from_child(&parity), Signal::INT).unwrap();
    let run = project.finish(parity).exits(130);
    assert!(reached && run.report["complete"] == false, "{run}");
    assert!(
        number(&timing(&run, "echo/hello", "a")["samples"]) >= 40.0,
        "{run}"
    );
    assert!(project.read("log").lines().count() >= 3);
    run.says(&["of 1000 rounds"]);
}
