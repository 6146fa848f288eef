//! `replies`, `expect.requests` and the stand-in's bounds, in `parity test`.

use super::{TOKEN, project};
use crate::support::{Project, assert_kept};

const LIST: &str = "
    tool: list_issues
    upstream:
      replies: [{ when: { method: GET, path: /v2/projects/*/issues }, reply: { json: [{ number: 1 }] } }]
    cases:
      - name: open ones
        input: { project: a b }
        expect:
          json: [{ number: 1 }]
          requests: [{ host: tracker.example, path: /v2/projects/a b/issues, query: { per_page: '30' } }]
";

#[test]
fn two_http_libraries_agree_and_the_token_is_in_no_report() {
    let project = project(Some(""), LIST);
    let run = project.test("-v").exits(0);
    assert_eq!(run.statuses(), ["passed", "passed"]);
    assert_kept(TOKEN, &project, run);
}

#[test]
fn a_request_that_differs_fails_until_it_is_ignored_or_accepted() {
    let run = project(Some("default-state"), LIST).test("").exits(1);
    let difference = run.difference("open ones");
    assert_eq!(difference["kind"], "request");
    assert_eq!(difference["path"], "$.requests[0].query.state");
    run.says(&["state=open", "state=all"]);
    for keys in [
        "compare: { ignore: ['$.requests[*].query.state'] }",
        "accept: [{ case: list_issues/*, implementations: [js], kind: request, reason: It is meant }]",
    ] {
        project(Some("default-state"), LIST)
            .configure(keys)
            .test("")
            .exits(0);
    }
}

#[test]
fn credentials_are_compared_before_they_are_removed() {
    let project = project(Some("auth-scheme"), LIST);
    let run = project.test("").exits(1).says(&["authorization"]);
    assert_kept(TOKEN, &project, run);
}

#[test]
fn a_request_with_no_reply_is_an_error_that_shows_the_nearest() {
    let spec = LIST.replace("/v2/projects/*/issues", "/v1/projects/*/issues");
    let run = project(None, &spec).test("").exits(1);
    assert_eq!(run.statuses(), ["error"]);
    run.says(&[
        "there is no reply for `GET",
        "The nearest is `GET /v1/projects/*/issues`",
    ]);
}

#[test]
fn a_snapshot_keeps_the_requests_when_it_is_asked_to() {
    let spec = "
        tool: list_issues
        upstream: { replies: [{ reply: { json: [] } }] }
        cases:
          - { name: answer, input: { project: a }, expect: { snapshot: true } }
          - { name: requests, input: { project: a }, expect: { snapshot: { requests: true } } }
    ";
    let project = project(Some(""), spec);
    project.test("-i js -u").exits(0);
    assert!(
        !project
            .read("specs/__snapshots__/spec.yaml.snap")
            .contains(TOKEN)
    );
    project.test("-i py").exits(0);
    let config = project
        .read("parity.yaml")
        .replace("port.mjs", "port.mjs default-state");
    let run = project.file("parity.yaml", &config).test("-i js").exits(1);
    assert_eq!(run.statuses(), ["passed", "failed"]);
}

#[test]
fn too_many_requests_or_bytes_are_refused() {
    let spec = "
        tool: close_issue
        upstream: { replies: [{ reply: { json: {} } }] }
        cases: [{ name: a, input: { project: a, number: 1, comment: LONG }, expect: { success: any } }]
    ";
    let project = project(None, &spec.replace("LONG", &"a".repeat(5000)));
    project.test("").exits(0);
    for limit in ["upstreamRequests=1", "upstreamSize=4KiB"] {
        let name = limit.split_once('=').unwrap().0;
        project
            .test(&format!("--limit {limit}"))
            .exits(5)
            .says(&[name]);
    }
}

#[test]
fn only_the_server_can_use_its_stand_in() {
    let spec = r#"
        tool: get_profile
        upstream: { replies: [{ reply: { json: {} } }] }
        cases:
          - name: a
            setup: [{ run: "python3 $PROJECT/stranger.py {{ state }}/address" }]
            expect: { requests: [{}, {}] }
    "#;
    let stranger = "
        import sys, urllib.request
        address = open(sys.argv[1]).read().strip()
        assert address.startswith('http://127.0.0.1:')
        try: urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address)
        except OSError: sys.exit()
        sys.exit('it was served')
    ";
    let project = project(None, spec).file("stranger.py", stranger);
    let start =
        r#"command: sh -c 'echo $0 >$1/address; exec python3 $2' '{{ upstream }}' '{{ state }}'"#;
    let config = project
        .read("parity.yaml")
        .replace("command: python3", start);
    project.file("parity.yaml", &config).test("").exits(0);
}

#[test]
fn a_request_to_a_service_is_passed_on_and_noted() {
    let spec = "
        tool: get_issue
        upstream: {}
        cases:
          - name: a
            input: { project: a, number: 1 }
            expect: { json: { title: stored }, requests: [{ path: /v2/projects/a/issues/1 }] }
    ";
    let service = "
        services:
          api: { command: 'python3 -m http.server -b 127.0.0.1 -d site {{ port }}', ready: port }
    ";
    project(None, spec)
        .configure_server(
            "py",
            "env: { TRACKER_URL: 'http://127.0.0.1:{{ services.api.port }}' }",
        )
        .configure(service)
        .file("site/v2/projects/a/issues/1", r#"{"title": "stored"}"#)
        .test("")
        .exits(0);
}

#[test]
fn a_server_that_needs_a_real_reply_to_start_is_told_the_entry() {
    let start = "
        import json, os, urllib.request
        json.load(urllib.request.urlopen('https://api.example/schema'))['types'][0]['name'].upper()
        os.execvp('test-server', ['test-server'])
    ";
    let config = "version: 1\nimplementations: { a: { command: python3 start.py } }\n";
    let project = Project::empty()
        .file("start.py", start)
        .file("parity.yaml", config)
        .file("spec.yaml", crate::support::HELLO);
    let project =
        project.configure("upstream:\n  replies:\n  - { when: { path: /other }, reply: {} }");
    project
        .test("spec.yaml")
        .exits(3)
        .says(&["At start-up it sent `GET api.example/schema`"]);
    let project = project.configure(
        "# The schema\n  - { when: { path: /schema }, reply: { json: { types: [{ name: a }] } } }",
    );
    project.test("spec.yaml").exits(0);
}
