//! Steps that make a conversation, over each transport and in both eras.

use serde_json::json;

use crate::support::{Project, Run, assert_mentions, items};

const ERAS: [&str; 2] = ["--protocol 2025-11-25", "--protocol 2026-07-28"];

/// `a` speaks stdio, and `b` HTTP.
fn over_both(flags: &str, spec: &str) -> Project {
    let config = format!(
        "
        version: 1
        specs: [specs]
        implementations:
          a:
            command: test-server --scenarios --variant a {flags}
          b:
            command: test-server --scenarios --variant b --http {{{{ port }}}} {flags}
            url: http://127.0.0.1:{{{{ port }}}}/mcp
        "
    );
    let project = Project::empty().file("parity.yaml", &config);
    project.file("specs/spec.yaml", spec)
}

/// Every case passes and agrees, and neither side breaks a rule.
#[track_caller]
fn assert_passes(spec: &str) {
    let project = over_both("", spec);
    for era in ERAS {
        let run = project.test(era).exits(0);
        assert!(run.statuses().iter().all(|is| *is == "passed"), "{run}");
        assert!(run.verdicts().iter().all(|is| *is == "agree"), "{run}");
        assert_breaks_no_rule(&run);
    }
}

/// The one note is that `b` asks for no token.
#[track_caller]
fn assert_breaks_no_rule(run: &Run) {
    let findings = &run.report["findings"];
    let mut rules = run.column("findings", "rule");
    rules.retain(|rule| *rule != "http/authenticated");
    assert!(rules.is_empty(), "{findings:#}");
}

/// The name of each case is what its failure says.
#[track_caller]
fn assert_fails_as_named(run: &Run) {
    for result in items(&run.report["results"]) {
        assert_eq!(result["status"], "failed", "{}\n{run}", result["testCase"]);
        let text = |key: &str| result[key].as_str().unwrap();
        assert_mentions(text("error"), &[text("testCase")]);
    }
}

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

const QUESTIONS: &str = "
        tool: ask
        cases:
          - name: a form, with its defaults
            input: &form
              method: elicitation/create
              params:
                message: Who?
                requestedSchema:
                  type: object
                  properties: { name: { type: string }, age: { type: integer, default: 30 } }
            answer: { elicitation: { accept: { name: Ada } } }
            expect:
              json: { action: accept, content: { name: Ada, age: 30 } }
              asked: { elicitation: [{ message: 'Who?' }], sampling: [] }
          - name: declined
            input: *form
            answer: { elicitation: decline }
            expect: { json: { action: decline } }
          - name: sampled
            input:
              method: sampling/createMessage
              params: { messages: [{ role: user, content: { type: text, text: Hi } }], maxTokens: 9 }
            answer: { sampling: Hello }
            expect: { json: { content: { text: Hello } }, asked: { sampling: [{ maxTokens: 9 }] } }
          - name: roots
            input: { method: roots/list }
            answer: { roots: ['{{ dir }}'] }
            expect: { json: { roots: [{ uri: 'file://{{ dir }}' }] } }
          - name: asked by a task
            input: *form
            task: true
            answer: { elicitation: cancel }
            expect: { json: { action: cancel } }
          - name: asked by an awaited task
            steps:
              - { input: *form, startTask: job }
              - { awaitTask: job, answer: { elicitation: accept }, expect: { json: { content: { age: 30 } } } }
";

#[test]
fn one_script_answers_the_questions_of_both_eras() {
    assert_passes(QUESTIONS);
}

#[test]
fn a_revision_that_lacks_a_feature_skips_its_cases() {
    let servers = ["a --scenarios --http {{port}} --sse"];
    let run = Project::new(&servers, QUESTIONS)
        .configure_server("a", "url: http://127.0.0.1:{{ port }}/mcp")
        .test("--protocol 2024-11-05")
        .exits(0);
    assert_eq!(run.server("a")["transport"], "sse");
    assert_eq!(
        run.statuses(),
        [
            "skipped", "skipped", "passed", "passed", "skipped", "skipped"
        ]
    );
    assert_eq!(
        run.error("declined", "a"),
        "revision 2024-11-05 has no elicitation"
    );
    assert_eq!(
        run.error("asked by a task", "a"),
        "revision 2024-11-05 has no tasks"
    );
}

#[test]
fn only_the_handshake_revisions_refuse_a_question() {
    let spec = "
        tool: ask
        cases:
          - name: refused
            input: { method: sampling/createMessage, params: { messages: [], maxTokens: 9 } }
            answer: { sampling: { error: { code: -1, message: Not today } } }
            expect: { errorPattern: not today }
          - { name: plain, call: pid }
    ";
    let project = Project::new(&["a"], spec);
    assert_eq!(
        project.test(ERAS[0]).exits(0).statuses(),
        ["passed", "passed"]
    );
    assert_eq!(
        project.test(ERAS[1]).exits(0).statuses(),
        ["skipped", "passed"]
    );
}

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

#[test]
fn a_scenario_that_is_not_met_fails() {
    let spec = "
        tool: echo
        cases:
          - name: $.progress to have a length of 1, not 2
            call: progress
            input: { steps: 2 }
            expect: { progress: [{ progress: 1 }] }
          - name: $.logs[0].data to be \"b\"
            call: log
            input: { text: a }
            logLevel: error
            expect: { logs: [{ data: b }] }
          - { name: answered before the request could be cancelled, input: { text: a }, cancel: 5m }
          - { name: before its progress could set off, input: { text: a }, cancel: progress }
          - { name: no `notifications/tools/list_changed` came, wait: tools/list_changed, timeout: 1s }
          - name: expected no `notifications/tools/list_changed`
            steps: [{ listen: tools }, { call: change, input: { what: tools } }, { quiet: tools/list_changed, for: 1m }]
          - { name: prompts, listen: prompts }
          - { name: never asked for sampling, input: { text: a }, answer: { sampling: Hi } }
          - name: the step has no `answer.sampling`
            client: { capabilities: { sampling: {} } }
            call: ask
            input: { method: sampling/createMessage, params: { messages: [], maxTokens: 9 } }
            expect: { success: false }
          - name: 1 of the 2 answers
            call: ask
            input: { method: sampling/createMessage, params: { messages: [], maxTokens: 9 } }
            answer: { sampling: [One, Two] }
    ";
    let project = over_both("", spec);
    for era in ERAS {
        assert_fails_as_named(&project.test(era).exits(1).says(&["specs/spec.yaml:6:"]));
    }
}

#[test]
fn a_missing_feature_fails_unless_the_case_needs_it() {
    let spec = "
        tool: echo
        cases:
          - { name: task, input: { text: a }, task: true }
          - { name: subscribe, subscribe: 'test://greeting' }
          - { name: capability, needs: { capabilities: resources.subscribe }, subscribe: 'test://greeting' }
          - { name: since, needs: { since: 2026-07-28 }, call: pid }
          - { name: until, needs: { until: 2025-11-25 }, call: pid }
    ";
    let project = Project::new(&["a"], spec);
    for (era, [since, until]) in ERAS
        .into_iter()
        .zip([["skipped", "passed"], ["passed", "skipped"]])
    {
        let run = project.test(era).exits(1);
        assert_eq!(
            run.statuses(),
            ["failed", "failed", "skipped", since, until]
        );
        assert_mentions(run.error("task", "a"), &["without a task"]);
        assert_mentions(
            run.error("capability", "a"),
            &["does not declare `resources.subscribe`"],
        );
    }
}

#[test]
fn what_steps_gather_is_compared_and_shown() {
    let spec = "
        tool: progress
        cases:
          - { name: progress, progress: true, input: &steps { steps: 1, variants: { b: { steps: 2 } } } }
          - { name: ignored, progress: true, input: *steps, compare: { ignore: [$.progress] } }
          - name: logs
            call: log
            logLevel: error
            input: { text: grey, variants: { b: { text: silver } } }
          - name: asked
            call: ask
            answer: { sampling: Hi }
            input:
              method: sampling/createMessage
              params: { messages: [], maxTokens: 8 }
              variants: { b: { method: sampling/createMessage, params: { messages: [], maxTokens: 9 } } }
          - name: one form in two spellings
            call: ask
            answer: { elicitation: decline }
            input:
              method: elicitation/create
              params: { message: M, requestedSchema: { type: object, properties: { a: { type: string } } } }
              variants:
                b:
                  method: elicitation/create
                  params: { mode: form, message: M, requestedSchema: { type: object, properties: { a: { type: string } }, required: [] } }
    ";
    let project = over_both("", spec);
    for era in ERAS {
        let run = project
            .test(era)
            .exits(1)
            .says(&["$.logs[0].data", "silver"]);
        assert!(run.statuses().iter().all(|is| *is == "passed"), "{run}");
        assert_eq!(
            run.verdicts(),
            ["diverge", "agree", "diverge", "diverge", "cosmetic"],
            "{run}"
        );
        assert_eq!(
            run.difference("asked")["path"],
            "$.asked.sampling[0].maxTokens"
        );
        let gathered = &run.result("progress", "a")["observations"][0]["gathered"];
        assert_eq!(
            *gathered,
            json!({ "progress": [{ "progress": 1, "total": 1 }] })
        );
        assert!(project.read("out/report.html").contains(r#""gathered":"#));
    }
}

#[test]
fn what_steps_gather_holds_no_secret() {
    const SECRET: &str = "planted-8c1f2a7d";
    let spec = "
        tool: log
        cases:
          - { name: logs, input: { text: '{{ env.API_TOKEN }}' }, expect: { logs: [] } }
    ";
    let project = Project::new(&["a --scenarios"], spec).env("API_TOKEN", SECRET);
    let run = project.test("").exits(1).never_says(SECRET);
    let logs = &run.result("logs", "a")["observations"][0]["gathered"]["logs"];
    assert_eq!(items(logs).len(), 3);
    for report in ["out/report.json", "out/report.html"] {
        assert!(!project.read(report).contains(SECRET), "{report}");
    }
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

#[test]
fn a_mistake_in_a_scenario_names_its_place() {
    let spec = "
        tool: echo
        cases:
          - name: c
            steps:
              - quiet: resources/update
              - awaitTask: job
    ";
    let project = Project::new(&["a"], spec);
    project.test("").exits(2).says(&[
        "specs/spec.yaml:5:16",
        "did you mean `resources/updated`?",
        "specs/spec.yaml:6:20",
        "unknown task `job`",
    ]);
    assert!(project.journal("start").is_empty());
}
