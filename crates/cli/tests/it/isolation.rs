//! `wrapper` and `container`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{HELLO, Project, assert_mentions, wait_until};

/// Logs each call, has no image until it pulls one, and runs what follows the image.
const ENGINE: &str = r#"
    #!/bin/sh
    echo "$*" >> "$PROJECT/calls"
    case "$1 $2" in
      "image inspect") test -e "$PROJECT/pulled" ;;
      "image pull") test "$3" = shop:1 && touch "$PROJECT/pulled" || { echo denied >&2; exit 1; } ;;
      run*)
        until [ "$1" = shop:1 ]; do
          case "$1" in --env-file=*) cp -p "${1#*=}" "$PROJECT/env-file" ;; esac
          shift
        done
        shift; exec test-server "$@" ;;
    esac
"#;

fn contained(spec: &str, keys: &str) -> Project {
    let config = format!("specs: [spec.yaml]\nimplementations:\n  a: {{ {keys} }}");
    let project = Project::empty().file("parity.yaml", &config);
    let project = project.file("spec.yaml", spec).file("engine", ENGINE);
    fs::set_permissions(project.path("engine"), fs::Permissions::from_mode(0o755)).unwrap();
    project
}

/// The `run` call, once it is known that its container was removed last.
#[track_caller]
fn run_call(project: &Project) -> String {
    let calls = project.read("calls");
    let run = calls.lines().find(|call| call.starts_with("run ")).unwrap();
    let name = run.split(' ').find_map(|word| word.strip_prefix("--name="));
    let removal = format!("rm --force --volumes {}\n", name.unwrap());
    assert!(calls.ends_with(&removal), "{calls}");
    run.to_owned()
}

#[test]
fn a_container_is_pulled_run_without_a_network_and_removed() {
    let spec =
        "tool: env\ncases: [{ name: sees it, input: { name: MODE }, expect: { text: dry } }]";
    let keys = "args: [--variant, a], env: { MODE: dry, HOME: /home }, container: { \
        image: 'shop:1', engine: ./engine, mounts: [{ source: spec.yaml, target: /etc/shop }] }";
    let project = contained(spec, keys);
    project.test("").exits(0);
    let first = "image inspect shop:1\nimage pull shop:1\nrun --rm --interactive ";
    assert!(project.read("calls").starts_with(first));
    let workspace = format!("/workspace,target={}/parity-", project.temp_folder());
    let flags = [
        "--network=none --user=",
        &workspace,
        "spec.yaml,target=/etc/shop,readonly --env=MODE --env-file=",
        " shop:1 --variant a",
    ];
    assert_mentions(&run_call(&project), &flags);
}

#[test]
fn no_value_of_a_variable_is_on_the_engines_command_line() {
    let keys = "container: { image: 'shop:1', engine: ./engine }, env: { \
        HOMEASSISTANT_TOKEN: planted-1, DOCKER_HUB_TOKEN: planted-2, DOCKER_HOST: 'planted 3' }";
    let project = contained(HELLO, keys);
    project.test("").exits(0);
    let run = run_call(&project);
    assert!(!run.contains("planted"), "{run}");
    assert_mentions(&run, &["--env=HOMEASSISTANT_TOKEN --env=DOCKER_HUB_TOKEN"]);
    assert_eq!(project.read("env-file"), "DOCKER_HOST=planted 3\n");
    let file = fs::metadata(project.path("env-file")).unwrap();
    assert_eq!(file.permissions().mode() & 0o777, 0o600);

    let keys = r#"container: { image: 'shop:1', engine: ./engine }, env: { HOME: "/a\nB=c" }"#;
    let run = contained(HELLO, keys).test("").exits(3);
    run.says(&["HOME holds a line break"]);
}

#[test]
fn a_container_is_removed_after_ctrl_c() {
    let spec = "tool: hang\ncases: [{ name: hangs }]";
    let project = contained(spec, "container: { image: 'shop:1', engine: ./engine }");
    let parity = project.start(".", "test --timeout 10m");
    assert!(wait_until(|| project.was_sent(r#""hang""#)));
    kill_process(Pid::from_child(&parity), Signal::INT).unwrap();
    project.finish(parity).exits(130);
    run_call(&project);
}

#[test]
fn what_keeps_a_container_from_running_is_named() {
    let run = |keys| contained(HELLO, keys).test("-i a");
    run("container: { image: 'other:1', engine: ./engine }")
        .exits(3)
        .says(&["the image `other:1` could not be pulled", "denied"]);
    run("container: { image: 'shop:1', engine: no-such-engine }")
        .exits(3)
        .says(&["install `no-such-engine`"]);
    run("url: 'http://127.0.0.1:{{ port }}', container: { image: 'shop:1' }")
        .exits(2)
        .says(&["parity.yaml:3:", "add `network: host`"]);
}

#[test]
fn a_wrapper_goes_in_front_of_the_command() {
    let spec = r#"
        tool: env
        cases: [{ name: wrapped, input: { name: ROOT }, expect: { text: "{{ workspace }}" } }]
    "#;
    let wrapper = "wrapper: env ROOT={{ workspace }}";
    let project = Project::new(&["a"], spec).configure_server("a", wrapper);
    project.test("").exits(0);
}
