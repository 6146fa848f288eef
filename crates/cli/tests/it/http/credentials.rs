//! Credentials reach the server that they are for, and nothing else.

use super::{Listener, assert_rules, launching, lines};
use crate::support::{HELLO, Project, assert_kept};

const SECRET: &str = "planted-5d1c8e2b7a";
/// Each flag, and the header that it must make. The variable is not named like a secret.
const WAYS: [(&str, &str, &str); 3] = [
    ("--header 'X-API-Key: planted-5d1c8e2b7a'", "x-api-key", ""),
    ("--bearer-token-env PLANTED", "authorization", "Bearer "),
    ("--api-key-env PLANTED", "x-api-key", ""),
];

fn project(spec: &str) -> Project {
    let project = Project::empty().file("spec.yaml", spec);
    project.env("PLANTED", SECRET).env("DEBUG", "mcp:*")
}

#[test]
fn each_flag_lets_parity_in_and_its_value_is_never_shown() {
    let spec = "
        tool: echo
        cases:
          - { name: repeats it, input: { text: '{{ env.PLANTED }}' }, expect: { text: other } }
    ";
    for ((flag, header, scheme), transport) in
        WAYS.into_iter()
            .zip(["", "--revisions 2025-11-25", "--sse"])
    {
        let server = Listener::start(&format!("--token {SECRET} {transport}"));
        let (project, url) = (project(spec), format!("{}/mcp", server.origin));
        let run = project.test(&format!("spec.yaml -v --server {url} {flag}"));
        assert_kept(SECRET, &project, run.exits(1).says(&["[redacted"]));
        let value = format!("{scheme}{SECRET}");
        for request in server.received() {
            assert_eq!(request.header(header), Some(&*value), "{request:?}");
        }
        assert_kept(
            SECRET,
            &project,
            project.validate(&format!("-v {url} {flag}")).exits(0),
        );
    }
}

#[test]
fn a_refused_credential_is_exit_4_and_is_not_shown_though_the_server_repeats_it() {
    let server = Listener::start("--token another-one");
    let project = project(HELLO);
    for (flag, ..) in WAYS {
        let run = project.validate(&format!("-v {}/mcp {flag}", server.origin));
        assert_kept(
            SECRET,
            &project,
            run.exits(4).says(&["401", "Not a valid token: [redacted"]),
        );
    }
}

#[test]
fn a_protected_server_says_how_to_log_in_and_is_checked_from_outside() {
    let server = Listener::start("--token right-one");
    let url = format!("{}/mcp", server.origin);
    let run = Project::empty().validate(&url).exits(4);
    let run = run.says(&[&format!("parity login {url}"), "--bearer-token-env"]);
    assert_rules(
        &run,
        "passed",
        "auth/challenge-401 auth/invalid-token-401 auth/metadata-discoverable",
    );
}

#[test]
fn an_unset_variable_is_exit_2_and_a_secret_in_its_place_is_not_repeated() {
    let project = launching(&["a"], HELLO);
    let run = project.test("--bearer-token-env NOT_SET").exits(2);
    run.says(&["NOT_SET", "not set"]);
    for flag in ["--bearer-token-env", "--api-key-env", "--header"] {
        project
            .test(&format!("{flag} {SECRET}"))
            .exits(2)
            .never_says(SECRET);
    }
}

#[test]
fn a_credential_goes_only_to_the_server_that_it_names() {
    let (own, other) = (
        Listener::start(&format!("--token {SECRET}")),
        Listener::start(""),
    );
    let servers = format!(
        "--server a={}/mcp --server b={}/mcp",
        own.origin, other.origin
    );
    let arguments = format!("spec.yaml {servers} --bearer-token-env a=PLANTED");
    project(HELLO).test(&arguments).exits(0);
    assert!(!format!("{:?}", other.received()).contains(SECRET));
}

#[test]
fn one_credential_is_refused_for_two_hosts() {
    let (own, other) = (Listener::start(""), Listener::start(""));
    let elsewhere = other.origin.replace("127.0.0.1", "localhost");
    let servers = format!(
        "spec.yaml --server a={}/mcp --server b={elsewhere}/mcp",
        own.origin
    );
    for flag in [
        "--bearer-token-env PLANTED",
        "--api-key-env PLANTED",
        "--header 'Authorization: Basic abc'",
        "--oauth-client-secret-env PLANTED",
    ] {
        let run = project(HELLO).test(&format!("{servers} {flag}"));
        run.exits(2).says(&["another host", " a=…"]);
    }
    assert!(other.received().is_empty());
    for flags in [
        "--header 'X-Tenant: one'",
        "--api-key-env a=PLANTED --api-key-env b=PLANTED",
    ] {
        project(HELLO).test(&format!("{servers} {flags}")).exits(0);
    }
}

#[test]
fn a_redirect_is_followed_within_the_origin() {
    let server = Listener::start(&format!("--token {SECRET} --moved-to /mcp"));
    let arguments = format!(
        "spec.yaml --server {}/moved --api-key-env PLANTED",
        server.origin
    );
    project(HELLO).test(&arguments).exits(0);
    let asked = lines(&server.received());
    assert_eq!(
        asked[..2],
        ["POST /moved server/discover", "POST /mcp server/discover"]
    );
}

#[test]
fn no_request_goes_to_another_origin_that_a_server_names() {
    let other = Listener::start("");
    let elsewhere = &other.origin;
    for (flags, path, code, told) in [
        (
            format!("--path /own --moved-to {elsewhere}/mcp"),
            "/moved",
            3,
            "not followed",
        ),
        (
            format!("--sse --post-to {elsewhere}/mcp"),
            "/mcp --transport sse",
            3,
            "not on its own origin",
        ),
        (format!("--issuer {elsewhere}"), "/mcp", 0, "passed"),
    ] {
        let server = Listener::start(&format!("--token {SECRET} {flags}"));
        let arguments = format!("{}{path} --bearer-token-env PLANTED", server.origin);
        let run = project(HELLO)
            .validate(&arguments)
            .exits(code)
            .says(&[told]);
        assert!(!super::rules(&run, "passed").contains(&"auth/as-metadata"));
        assert_eq!(lines(&other.received()), [""; 0], "{flags}");
    }
}
