//! The settings that open the seal, and what `diff` then calls.

use std::net::TcpListener;

use super::{Machine, diff, outcomes, project};
use crate::support::has;

#[test]
fn a_stopped_start_names_the_setting_that_then_allows_it() {
    for machine in Machine::BOTH_WAYS {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let project = project().env("TCP", &address.port().to_string());
        let run = |flags: &str| machine.run(&project, &format!("{} {flags}", diff("tcp at-start")));
        let Some(stopped) = run("") else { continue };
        stopped.exits(3).says(&[&format!(
            "tried to reach {address}. `--allow-host {address}`"
        )]);

        let allowed = format!("--allow-host localhost:{}", address.port());
        let cautious = run(&allowed).unwrap().exits(2);
        cautious.says(&["left alone, as not marked `readOnlyHint`"]);
        let named = run(&format!("{allowed} --allow-tools tcp")).unwrap();
        assert_eq!(outcomes(&named.exits(0)).0, ["tcp"]);
    }
}

#[test]
fn writes_to_a_writable_path_are_real() {
    for machine in Machine::BOTH_WAYS {
        let project = project();
        let run = |flags: &str| machine.run(&project, &format!("{} {flags}", diff("log at-start")));
        let Some(missing) = run("--writable absent") else {
            continue;
        };
        missing
            .exits(3)
            .says(&["`writable` names", "absent", "Make it first"]);
        run("--writable ../outside")
            .unwrap()
            .exits(2)
            .says(&["left alone"]);
        assert!(project.read("../outside/log").starts_with('x'));
    }
}

#[test]
fn with_no_way_to_seal_the_run_says_so_and_calls_nothing_unmarked() {
    if !has("strace") {
        return;
    }
    let project = project();
    let broken = "strace -qq -f -o /dev/null -e trace=unshare,seccomp \
                  -e inject=unshare:error=EPERM -e inject=seccomp:error=ENOSYS";
    let broken = Vec::from_iter(broken.split_whitespace());
    let run =
        |arguments: &str| project.finish(project.wrapped(&broken, ".", arguments).spawn().unwrap());
    let unsealed = run(&diff("here")).exits(2);
    unsealed.says(&["a, b: not sealed, since no seal works here", "left alone"]);
    run(&(diff("here") + " --seal"))
        .exits(3)
        .says(&["it cannot be sealed"]);
    assert!(!project.path("notes").exists());
}

#[test]
fn one_unsealed_side_limits_the_calls_of_all() {
    let config = "
        implementations:
          a: { command: python3 server.py here }
          b: { command: python3 server.py here, wrapper: env }
    ";
    let project = project().file("parity.yaml", config);
    let run = project.parity("diff").exits(2);
    run.says(&[
        "a: sealed with",
        "b: not sealed, since it has a `wrapper`",
        "left alone",
    ]);
    assert!(!project.path("notes").exists());
}

#[test]
fn a_wrong_host_or_home_is_refused_at_its_place() {
    let config = "allowHosts: [https://api.example]\nhome: mine\n";
    let run = project().file("parity.yaml", config).parity("diff a=x b=y");
    run.exits(2).says(&[
        "parity.yaml:1:14",
        "is not HOST:PORT",
        "neither `user` nor `private`",
    ]);
}
