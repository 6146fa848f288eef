//! Steps that make a conversation, over each transport and in both eras.

mod notifications;
mod questions;
mod sessions;
mod tasks;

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
