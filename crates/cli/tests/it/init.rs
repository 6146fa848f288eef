use serde_json::json;

use crate::support::{Project, assert_mentions};

#[test]
fn what_init_writes_passes_with_no_edit() {
    let project = Project::empty();
    let run = project.parity("init 'test-server --root {{ workspace }}'");
    run.exits(0)
        .says(&["Wrote parity.yaml", "specs/crash.yaml (skipped"]);
    assert!(!project.was_sent("\"crash\""));
    assert_mentions(
        &project.read("specs/read_file.yaml"),
        &["setup", "{{ dir }}/example.txt"],
    );
    assert_mentions(&project.read("specs/add.yaml"), &["json:"]);
    assert_mentions(&project.read("specs/pid.yaml"), &["differs between runs"]);
    assert_mentions(&project.read("specs/cwd.yaml"), &["the environment"]);
    let project = project.env("CI", "true");
    let run = project.test("").exits(0);
    assert!(
        run.statuses()
            .iter()
            .filter(|status| **status == "passed")
            .count()
            >= 6
    );
}

#[test]
fn init_overwrites_nothing_and_alone_adds_what_is_missing() {
    let mine = "tool: echo\ncases: [{ name: mine, input: { text: a } }]\n";
    let project = Project::empty().file("specs/echo.yaml", mine);
    let before = project.read("specs/echo.yaml");
    project
        .parity("init a=test-server")
        .exits(0)
        .says(&["echo.yaml is already here"]);
    let config = project.read("parity.yaml");
    project.parity("init b=test-server").exits(2);
    std::fs::remove_file(project.path("specs/add.yaml")).unwrap();
    project
        .parity("init")
        .exits(0)
        .says(&["Wrote specs/add.yaml"])
        .never_says("pid.yaml");
    assert_eq!(
        (project.read("parity.yaml"), project.read("specs/echo.yaml")),
        (config, before)
    );
}

#[test]
fn a_server_that_does_not_start_leaves_no_file() {
    let project = Project::empty();
    project
        .parity("init 'test-server --no-such-flag'")
        .exits(3)
        .says(&["--no-such-flag"]);
    assert!(!project.path("parity.yaml").exists());
}

#[test]
fn a_tool_that_one_server_lacks_is_only_for_the_others() {
    let project = Project::empty();
    project
        .parity("init a=test-server 'b=test-server --without echo,pid'")
        .exits(0);
    assert_mentions(&project.read("specs/echo.yaml"), &["onlyFor: [a]"]);
    project.test("--tools echo,add").exits(0);
}

#[test]
fn something_is_checked_where_no_tool_may_be_called() {
    let project = Project::empty();
    project
        .parity("init a=test-server --skip-tools '*'")
        .exits(0);
    assert!(!project.was_sent("tools/call"));
    assert_eq!(
        project.test("").exits(0).result("lists its tools", "a")["status"],
        "passed"
    );
}

#[test]
fn a_hosts_secret_is_used_but_never_written() {
    let servers = json!({ "mcpServers": {
        "Notes": { "command": "test-server", "env": { "NOTES_TOKEN": "planted-secret" } },
        "gone": { "command": "no-such-program" },
    } });
    let project = Project::empty().file(".mcp.json", &servers.to_string());
    let run = project.parity("init --from .mcp.json").exits(0);
    run.says(&["Set NOTES_TOKEN", "gone did not start"])
        .never_says("planted");
    let config = project.read("parity.yaml");
    assert!(
        !config.contains("planted") && config.contains("enabled: false"),
        "{config}"
    );
    project
        .env("NOTES_TOKEN", "planted-secret")
        .test("")
        .exits(0);
}

#[test]
fn an_mcp_jest_suite_is_converted_without_its_secrets() {
    let suite = json!({
        "server": { "command": "test-server", "env": { "API_KEY": "planted-secret" } },
        "tests": { "tools": { "echo": { "args": { "text": "a" }, "expect": "content[0].text === 'a'" } } },
    });
    let project = Project::empty().file("mcp-jest.json", &suite.to_string());
    project.parity("init --from mcp-jest.json").exits(0);
    assert!(!project.read("parity.yaml").contains("planted"));
    assert_eq!(
        project
            .env("API_KEY", "other-value")
            .test("")
            .exits(0)
            .statuses(),
        ["passed"]
    );
}

#[test]
fn a_server_that_expects_only_some_categories_is_tried() {
    let project = Project::new(&["a"], crate::support::HELLO);
    let project = project.configure_server("a", "expectedCategories: [text]");
    let run = project.parity("init --tools add").exits(0);
    run.says(&["Give each new spec a `category`"]);
    assert!(project.read("specs/add.yaml").contains("json: { sum: "));
}
