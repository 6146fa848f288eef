//! Another process takes a fresh `{{ port }}` before the server binds it.

use std::fs;
use std::net::TcpListener;

use crate::support::{HELLO, Project, Run, wait_until};

/// The first time, it tells its port and lets the test take it.
const SLOW_TO_BIND: &str = r#"
    if [ ! -e taken ]; then
      echo "$1" > draft && mv draft port
      until [ -e taken ]; do sleep 0.01; done
    fi
    exec test-server --http "$1"
"#;

fn with_port_taken(project: Project) -> Run {
    let project = project.file("slow.sh", SLOW_TO_BIND);
    let parity = project.start(".", "test --output-dir out --timeout 10m");
    assert!(wait_until(|| project.path("port").exists()));
    let _taken = TcpListener::bind(format!("127.0.0.1:{}", project.read("port").trim()));
    fs::write(project.path("taken"), "").unwrap();
    project.finish(parity)
}

#[test]
fn a_server_is_started_again_on_another_port() {
    let config = "
        specs: [spec.yaml]
        implementations:
          a: { command: 'sh slow.sh {{ port }}', url: 'http://127.0.0.1:{{ port }}/mcp' }
    ";
    let project = Project::empty().file("parity.yaml", config);
    let run = with_port_taken(project.file("spec.yaml", HELLO)).exits(0);
    assert_eq!(run.statuses(), ["passed"]);
}

#[test]
fn so_is_a_service() {
    let service =
        r"services: { db: { command: 'sh slow.sh {{ port }}', ready: { output: '^\d+$' } } }";
    let project = Project::new(&["a"], HELLO).configure(service);
    assert_eq!(with_port_taken(project).exits(0).statuses(), ["passed"]);
}
