//! The examples of docs/library.md.

use std::fs;

use mcp_parity::report::{Outcome, Verdict};
use mcp_parity::{Case, Client, Error, Server, Suite, json};

use crate::support::{HELLO, Project, TEST_SERVER};

fn server() -> Server {
    Server::command([&*TEST_SERVER])
}

#[test]
fn tools_work() -> Result<(), Error> {
    let add = Case::call("add", json!({ "a": 1, "b": 2 }))
        .expect(|answer| assert_eq!(answer.json()["sum"], 3.0));
    let read = Case::call("read_file", json!({ "path": "{{ dir }}/a.txt" }))
        .setup(|dir| fs::write(dir.join("a.txt"), "one"))
        .expect(|file| assert_eq!(file.text(), "one"));
    let missing = Case::call("read_file", json!({ "path": "{{ dir }}/none.txt" })).expect_error();

    let suite = Suite::new().server(server());
    suite
        .case(add)
        .case(read)
        .case(missing)
        .run()?
        .assert_passed();
    Ok(())
}

#[test]
fn the_servers_of_a_config_agree() -> Result<(), Error> {
    let project = Project::new(&["a", "b"], HELLO);
    let program = format!("command: {}", json!(*TEST_SERVER));
    let config = project.path("parity.yaml");
    fs::write(
        &config,
        project
            .read("parity.yaml")
            .replace("command: test-server", &program),
    )
    .unwrap();

    let run = Suite::from_config(config).filter("echo/*").run()?;
    for case in &run.report().comparisons {
        assert_eq!(case.verdict, Verdict::Agree, "{run}");
    }
    run.assert_passed();

    assert_eq!(run.report().passed_tests, 2);
    Ok(())
}

#[test]
fn it_survives_bad_json() -> Result<(), Error> {
    let client = Client::connect(server())?;
    assert_eq!(client.raw("{ oops").error()["code"], -32700);
    let unknown = client.request("no/such", json!({}));
    assert_eq!(unknown.outcome(), Outcome::RpcError);
    let echo = client.call("echo", json!({ "text": "still here" }));
    assert_eq!(echo.text(), "still here");
    client.close()?.assert_passed();
    Ok(())
}

#[test]
fn the_page_shows_these() {
    let squeeze = |text: &str| String::from_iter(text.split_whitespace());
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/library.md");
    let page = fs::read_to_string(page).unwrap();
    let examples = Vec::from_iter(page.split("```rust\n").skip(1));
    assert!(examples.len() >= 3);
    for example in examples {
        let example = example.split("```").next().unwrap();
        assert!(
            squeeze(include_str!("examples.rs")).contains(&squeeze(example)),
            "{example}"
        );
    }
}
