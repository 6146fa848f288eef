//! Processes that run beside a server.

use crate::support::{HELLO, Project};

/// Notes its life in the project's `log`, and announces a value in two writes.
const STORE: &str = r#"
    trap 'echo "stop $1" >> "$PROJECT/log"; exit' TERM
    echo "child $$" >> "$PARITY_TEST_JOURNAL"
    echo "start $1" >> "$PROJECT/log"
    printf 'shelf 4'; sleep 0.1; echo 2
    while :; do sleep 0.05; done
"#;

fn with_service(servers: &[&str], spec: &str, keys: &str) -> Project {
    let project = Project::new(servers, spec).file("store.sh", STORE);
    project.configure(&format!("services:\n  store: {{ {keys} }}"))
}

#[test]
fn services_start_in_order_give_their_values_and_stop_after_the_server() {
    let spec = r#"
        tool: env
        cases:
          - name: sees the value
            input: { name: SHELF }
            expect: { text: "shelf-{{ services.store.number }}" }
            teardown: [{ run: echo case >> $PROJECT/log }]
    "#;
    let store = r#"command: sh store.sh store, ready: { output: '^shelf (?<number>\d+)$' },
        values: { name: "shelf-{{ services.store.number }}" }"#;
    let project = with_service(&["a"], spec, &store.replace('\n', "")).configure_server(
        "a",
        r#"
        env: { SHELF: "{{ services.store.name }}" }
        services:
          cache:
            command: sh store.sh {{ services.store.name }}
            ready: { run: grep -q shelf-42 log }
        "#,
    );
    let run = project.test("").exits(0);
    assert_eq!(run.answer("sees the value", "a"), "shelf-42");
    let log = "start store\nstart shelf-42\ncase\nstop shelf-42\nstop store\n";
    assert_eq!(project.read("log"), log);
}

#[test]
fn each_implementation_has_its_own_port_which_is_masked() {
    let spec = r#"
        tool: echo
        cases:
          - { name: url, input: { text: "http://127.0.0.1:{{ services.store.port }}/" } }
    "#;
    let keys = "command: 'test-server --http {{ port }}', ready: port";
    let project = with_service(&["a", "b"], spec, keys);
    let run = project.test("").exits(0);
    assert_eq!(run.verdicts(), ["agree"]);
    let masked = "http://127.0.0.1:{{ services.store.port }}/";
    assert_eq!(run.answer("url", "b"), masked);
    assert_eq!(project.journal("start").len(), 4);
}

#[test]
fn a_service_can_be_the_server_s_address() {
    let config = r#"
        specs: [spec.yaml]
        implementations:
          a:
            url: "{{ services.host.url }}"
            services:
              host:
                command: test-server --http {{ port }}
                ready: port
                values: { url: "http://127.0.0.1:{{ port }}/mcp" }
    "#;
    let project = Project::empty().file("parity.yaml", config);
    let run = project.file("spec.yaml", HELLO).test("").exits(0);
    assert_eq!(run.server("a")["transport"], "http");
}

#[test]
fn a_service_that_is_never_ready_is_exit_3_with_its_output() {
    let dies = "command: [sh, -c, 'echo no disk >&2; exit 7'], ready: port";
    let run = with_service(&["a"], HELLO, dies).test("").exits(3);
    run.says(&[
        "`store` exited with status 7 before it was ready",
        "no disk",
    ]);
    let slow = "command: sh store.sh x, ready: { file: none }, startupTimeout: 300ms";
    let run = with_service(&["a"], HELLO, slow).test("").exits(3);
    run.says(&["`store` was not ready within 300ms: there is no file `none`"]);
}

#[test]
#[cfg(target_os = "linux")]
fn no_case_passes_after_a_service_has_died() {
    let spec = r#"
        tool: echo
        cases:
          - name: ends it
            input: { text: a }
            # Its supervisor tells parity of the death, and then exits.
            teardown:
              - run: |
                  kill {{ services.store.pid }}
                  while grep -qs '^State:.[^ZX]' /proc/{{ services.store.supervisor }}/status; do :; done
              # Parity reads that message at the latest while it awaits another command.
              - run: "true"
          - { name: later, input: { text: a } }
    "#;
    let keys = concat!(
        "command: [sh, -c, 'echo $$ $PPID; exec sleep 120'], ",
        r"ready: { output: '(?<pid>\d+) (?<supervisor>\d+)' }",
    );
    let run = with_service(&["a"], spec, keys).test("").exits(3);
    assert!(
        run.error("later", "a")
            .contains("the service `store` was ended")
    );
}

#[test]
fn a_service_for_some_categories_holds_up_no_others() {
    let screen = "tool: pid\ncategory: screen\ncases: [{ name: clicks }]";
    let project = |keys| with_service(&["a"], HELLO, keys).file("specs/screen.yaml", screen);
    let lacking = project("command: no-such-x, requires: [no-such-x], categories: [screen]");
    let run = lacking.test("-i a").exits(0).says(&["install `no-such-x`"]);
    assert_eq!(run.result("clicks", "a")["status"], "skipped");
    let run = lacking.env("CI", "true").test("").exits(1);
    assert_eq!(run.result("clicks", "a")["status"], "error");

    let present = project("command: sh store.sh x, ready: { file: log }, categories: [screen]");
    present.test("--tools echo").exits(0);
    assert!(!present.path("log").exists());
    present.test("--categories screen").exits(0);
    assert_eq!(present.read("log"), "start x\nstop x\n");
}

#[test]
fn a_value_that_no_service_gives_is_a_mistake_in_the_config() {
    let project = with_service(&["a"], HELLO, "command: sh store.sh x, ready: prot");
    let project = project.configure_server("a", r#"env: { A: "{{ services.store.nme }}" }"#);
    let run = project.test("").exits(2);
    run.says(&["parity.yaml:5:", "services.store.nme", "write `port`"]);
    assert!(!project.path("log").exists());
}
