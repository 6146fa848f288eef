//! The Rust library.

mod examples;

use std::fs;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcp_parity::report::{Exit, Outcome, Status, Verdict};
use mcp_parity::{Case, Client, Run, Server, Suite, json};

use crate::support::{HELLO, Project, TEST_SERVER, assert_mentions};

fn server(flags: &[&str]) -> Server {
    Server::command([&[TEST_SERVER.to_str().unwrap()], flags].concat())
}

fn echo() -> Case {
    Case::call("echo", json!({ "text": "hello" }))
}

fn statuses(run: &Run) -> Vec<Status> {
    run.report()
        .results
        .iter()
        .map(|result| result.status)
        .collect()
}

#[test]
fn a_panic_or_an_error_in_a_closure_fails_only_its_case_and_teardown_runs() {
    let cleaned = Arc::new(Mutex::new(0));
    let count = Arc::clone(&cleaned);
    let run = Suite::new()
        .server(server(&[]))
        .case(
            echo()
                .name("wrong")
                .expect(|answer| assert_eq!(answer.text(), "bye")),
        )
        .case(echo().setup(|_| Err(io::Error::other("no database"))))
        .case(echo().teardown(|_| panic!("still locked")))
        .case(echo().expect(|_| {}).expect_error())
        .case(
            Case::call("fail", json!({ "message": "no" }))
                .expect(|_| panic!("kept"))
                .expect_error(),
        )
        .case(Case::request("tools/list", json!(null)))
        .teardown(move |_| {
            *count.lock().unwrap() += 1;
            Ok(())
        })
        .run()
        .unwrap();
    use Status::{Error, Failed, Passed};
    assert_eq!(
        statuses(&run),
        [Failed, Error, Error, Failed, Failed, Passed],
        "{run}"
    );
    assert_eq!(*cleaned.lock().unwrap(), 6);
    let told = run.to_string();
    assert_mentions(
        &told,
        &["echo/wrong", "bye", "no database", "still locked", "kept"],
    );
    assert!(!told.contains('\u{1b}'));
    let asserted = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run.assert_passed()));
    assert!(asserted.is_err());
}

#[test]
fn servers_that_each_pass_can_diverge_and_the_report_is_saved() {
    let project = Project::empty().file("hello.yaml", HELLO);
    let differs = json!({ "text": "grey", "variants": { "b": { "text": "silver" } } });
    let run = Suite::new()
        .server(server(&[]))
        .server(server(&["--variant", "b"]))
        .specs(project.path("hello.yaml"))
        .case(Case::call("echo", differs))
        .run()
        .unwrap();
    let report = run.report();
    assert_eq!(report.implementations, ["server", "server-2"]);
    let verdicts = Vec::from_iter(report.comparisons.iter().map(|case| case.verdict));
    assert_eq!(verdicts, [Verdict::Agree, Verdict::Diverge]);
    assert_eq!((report.passed_tests, run.passed()), (4, false));
    run.save(project.path("out")).unwrap();
    assert!(project.read("out/report.json").contains("silver"));
}

#[test]
fn a_hook_of_the_suite_serves_the_cases_of_a_spec() {
    let spec = "{ tool: read_file, cases: { name: c, input: { path: '{{ dir }}/a' }, expect: { text: one } } }";
    let project = Project::empty().file("read.yaml", spec);
    let suite = Suite::new()
        .server(server(&[]))
        .specs(project.path("read.yaml"));
    suite
        .setup(|dir| fs::write(dir.join("a"), "one"))
        .run()
        .unwrap()
        .assert_passed();
}

#[test]
fn mistakes_are_errors_and_a_missing_server_is_no_pass() {
    let project = Project::empty().file("bad.yaml", "tool: t\ncasse: []");
    let one = || Suite::new().server(server(&[]));
    for (suite, said) in [
        (Suite::new().case(echo()), "no server"),
        (Suite::from_config(project.path("none.yaml")), "none.yaml"),
        (one(), "no case"),
        (one().case(echo()).filter("other"), "no case"),
        (one().specs(project.path("bad.yaml")), "bad.yaml:2"),
        (
            one().case(echo().name("a")).case(echo().name("a")),
            "two cases have the id `echo/a`",
        ),
        (one().server(server(&[]).id("server")), "two servers"),
        (one().server(server(&[]).id("Big")), "is not an id"),
        (one().server(server(&[]).header("A", "b")), "needs a URL"),
        (
            one().server(Server::command([""; 0])),
            "the command is empty",
        ),
        (
            one().case(Case::call("echo", json!({ "text": "{{" }))),
            "bad template",
        ),
    ] {
        assert_mentions(&suite.run().unwrap_err().to_string(), &[said]);
    }
    let missing = || Server::command(["./no-such-server"]);
    let run = Suite::new().server(missing()).case(echo()).run().unwrap();
    assert_eq!(run.report().exit_code, Exit::Unavailable);
    assert_mentions(
        &Client::connect(missing()).unwrap_err().to_string(),
        &["no-such-server"],
    );
}

#[test]
fn a_client_tells_hangs_and_crashes_and_cleans_up_when_dropped() {
    let project = Project::empty();
    let server = server(&[])
        .env("PLACE", "{{ workspace }}")
        .current_dir(project.path(""));
    let mut client = Client::connect(server).unwrap();
    let workspace = client.workspace().to_owned();
    assert_eq!(
        client.call("env", json!({ "name": "PLACE" })).text(),
        workspace.to_str().unwrap()
    );
    assert!(client.call("cwd", json!({})).text().ends_with("project"));
    assert_eq!(
        client.call("json", json!({ "value": { "a": 1 } })).json()["a"],
        1
    );
    let notified = client.call("notify", json!({ "method": "notifications/mine" }));
    assert_eq!(notified.notifications()[0]["method"], "notifications/mine");
    client.notify("notifications/roots/list_changed", json!(null));
    client.set_timeout(Duration::from_millis(50));
    assert_eq!(client.call("hang", json!({})).outcome(), Outcome::NoReply);
    client.set_timeout(Duration::MAX);
    assert_eq!(
        client.call("crash", json!({ "status": 7 })).outcome(),
        Outcome::Crash
    );
    drop(client);
    assert!(!workspace.exists());
}

#[test]
fn a_client_reports_a_broken_rule() {
    let client = Client::connect(server(&[])).unwrap();
    let answer = client.call("result", json!({ "result": { "content": "text" } }));
    assert_eq!(answer.result()["content"], "text");
    let run = client.close().unwrap();
    assert!(!run.passed() && !run.report().findings.is_empty(), "{run}");
}

#[tokio::test]
async fn both_work_inside_a_runtime_and_over_http() {
    let server = server(&["--http", "{{ port }}"]).listening_at("http://127.0.0.1:{{ port }}/mcp");
    let server = server.header("X-Key", "a-long-secret");
    let secret = Case::call("echo", json!({ "text": "a-long-secret" }));
    let run = Suite::new()
        .server(server.clone())
        .case(secret)
        .run()
        .unwrap();
    run.assert_passed();
    assert!(
        !serde_json::to_string(run.report())
            .unwrap()
            .contains("a-long-secret")
    );
    let client = Client::connect(server).unwrap();
    assert_eq!(
        client.call("echo", json!({ "text": "hello" })).text(),
        "hello"
    );
}

#[test]
fn a_service_starts_only_if_a_case_may_need_it() {
    let config = format!(
        "
        specs: [specs]
        implementations: {{ a: {{ command: {} }} }}
        services: {{ display: {{ command: no-such-x, categories: [screen] }} }}
        ",
        json!(*TEST_SERVER)
    );
    let project = Project::empty()
        .file("parity.yaml", &config)
        .file("specs/hello.yaml", HELLO)
        .file(
            "specs/screen.yaml",
            "{ tool: pid, category: screen, cases: [{ name: clicks }] }",
        );
    let suite = Suite::from_config(project.path("parity.yaml"));
    let exit = |suite: Suite| suite.run().unwrap().report().exit_code;
    assert_eq!(exit(suite.clone().filter("echo")), Exit::Success);
    assert_eq!(
        exit(suite.clone().filter("echo").case(echo())),
        Exit::Unavailable
    );
    assert_eq!(exit(suite), Exit::Unavailable);
}
