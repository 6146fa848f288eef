//! A server's questions: sampling, elicitation and roots.

use super::{ERAS, assert_passes};
use crate::support::Project;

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
