//! Servers with a URL. Every address here is a test server on loopback.

mod certificates;
mod credentials;
mod detection;
mod faults;
mod listener;
mod transports;

use serde_json::{Value, json};

pub(crate) use self::listener::Listener;
use crate::support::{Project, Run, items};

/// As [`Project::new`], but parity launches each server on a port.
fn launching(servers: &[&str], spec: &str) -> Project {
    let mut config = "version: 1\nspecs: [specs]\nimplementations:\n".to_owned();
    for server in servers {
        let line = format!("--variant {server} --http '{{{{ port }}}}'");
        let args = shell_words::split(&line).unwrap();
        let (id, args) = (&args[1], json!(args));
        config += &format!("  {id}:\n    command: test-server\n    args: {args}\n");
        config += "    url: http://127.0.0.1:{{ port }}/mcp\n";
    }
    let project = Project::empty().file("parity.yaml", &config);
    project.file("specs/spec.yaml", spec)
}

/// An HTTP request, as a test server noted it.
#[derive(Debug)]
struct Received(Value);

impl Received {
    fn parse(entry: &str) -> Self {
        Self(serde_json::from_str(entry).unwrap())
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.0["headers"][name].as_str()
    }

    /// Such as `POST /mcp initialize`.
    fn line(&self) -> String {
        let body: Value =
            serde_json::from_str(self.0["body"].as_str().unwrap()).unwrap_or_default();
        let words = [&self.0["method"], &self.0["path"], &body["method"]];
        Vec::from_iter(words.into_iter().filter_map(Value::as_str)).join(" ")
    }
}

/// What the servers that the last run launched received.
fn received(project: &Project) -> Vec<Received> {
    let entries = project.journal("http");
    entries.iter().map(|entry| Received::parse(entry)).collect()
}

fn lines(requests: &[Received]) -> Vec<String> {
    requests.iter().map(Received::line).collect()
}

/// The rules that have this status in the report.
fn rules<'a>(run: &'a Run, status: &str) -> Vec<&'a str> {
    let all = items(&run.report["rules"]).iter();
    let wanted = all.filter(|rule| rule["status"] == status);
    wanted.filter_map(|rule| rule["rule"].as_str()).collect()
}

#[track_caller]
fn assert_rules(run: &Run, status: &str, expected: &str) {
    let found = rules(run, status);
    let mut missing: Vec<_> = expected.split_whitespace().collect();
    missing.retain(|rule| !found.contains(rule));
    assert!(missing.is_empty(), "not {status}: {missing:?}\n{run}");
}
