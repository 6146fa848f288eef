use std::time::Duration;

use super::*;
use crate::{CommandLine, Config, Template};

fn load(text: &str) -> Result<Config, Mistakes> {
    let folder = folder(&[("parity.yaml", text), ("my server", "")]);
    Config::load(&folder.path().join("parity.yaml"))
}

#[test]
fn every_key_is_read() {
    let text = r#"
version: 1
specs: ../specs
reports: ./../out
fixture: ../server
timeout: 5s
parallel: { maxConcurrentImplementations: 4, maxConcurrentTestsPerImpl: 2 }
implementations:
  full:
    name: Full
    language: python
    requires: python3
    prepare: ./prepare {{ implementation }}
    cwd: ../server
    command: python
    args: [a.py, 1.10, "{{ workspace }}"]
    env: { DEBUG: true, DB: "{{ state }}/db" }
    inheritEnv: false
    startupTimeout: 1500
    isolate: true
    expectedCategories: files
    expectedToolCount: 18
    client: { roots: ["{{ workspace }}"] }
    rename: { a: b, c: { args: { d: e } } }
  off: { command: x, enabled: false, cwd: absent }
compare: { tolerance: 0.5, errors: { gone: missing } }
accept: { rule: a/b, reason: r }
"#;
    let folder = folder(&[("configs/parity.yml", text), ("server/deep/a", "")]);
    let root = folder.path();
    let path = Config::find(&root.join("server/deep")).unwrap();
    let config = Config::load(&path).unwrap();
    assert_eq!(config.path, Some(root.join("configs/parity.yml")));
    assert_eq!(config.specs, [root.join("specs")]);
    assert_eq!(config.reports, Some(root.join("out")));
    assert_eq!(config.fixture, Some(root.join("server")));
    assert_eq!(config.timeout, Some(Duration::from_secs(5)));
    assert_eq!(config.max_concurrent_implementations, Some(4));
    assert_eq!(config.max_concurrent_tests, Some(2));
    assert_eq!(config.compare.tolerance, Some(0.5));
    assert_eq!(config.compare.errors["gone"], "missing");
    assert_eq!(config.accept[0].rule.as_deref(), Some("a/b"));

    let [full, off] = &config.implementations[..] else {
        panic!("{config:?}");
    };
    assert_eq!(full.target(), "python a.py 1.10 {{ workspace }}");
    assert_eq!(full.cwd, root.join("server"));
    assert_eq!(full.requires, ["python3"]);
    assert!(matches!(full.prepare, Some(CommandLine::Shell(_))));
    assert_eq!(full.env["DEBUG"], Template::literal("true"));
    assert_eq!(full.startup_timeout, Some(Duration::from_millis(1500)));
    assert_eq!(full.expected_categories, Some(vec!["files".to_owned()]));
    assert_eq!(full.expected_tool_count, Some(18));
    assert_eq!(full.client.roots.as_ref().unwrap().len(), 1);
    assert_eq!(full.rename["a"].tool.as_deref(), Some("b"));
    assert_eq!(full.rename["c"].args["d"], "e");
    assert_eq!(
        (full.enabled, full.inherit_env, full.isolate),
        (true, false, true)
    );
    assert_eq!(
        (off.enabled, off.inherit_env, off.isolate),
        (false, true, false)
    );
}

#[test]
fn the_nearest_config_is_found() {
    let folder = folder(&[
        ("parity.yaml", ""),
        ("configs/parity.yaml", ""),
        ("a/configs/parity.yaml", ""),
    ]);
    let root = folder.path();
    assert_eq!(Config::find(root), Some(root.join("parity.yaml")));
    assert_eq!(
        Config::find(&root.join("a")),
        Some(root.join("a/configs/parity.yaml"))
    );
}

#[test]
fn a_command_is_split_unless_it_names_a_file() {
    for (keys, words) in [
        (
            "command: 'node a.js {{ workspace }}'",
            "node|a.js|{{ workspace }}",
        ),
        ("command: ./my server", "./my server"),
        ("command: other server, args: []", "other server"),
        ("command: [a b, c], args: d", "a b|c|d"),
    ] {
        let config = load(&format!("implementations: {{ a: {{ {keys} }} }}")).unwrap();
        let command = config.implementations[0].command.iter();
        assert_eq!(
            command.map(Template::source).collect::<Vec<_>>().join("|"),
            words
        );
    }
}

#[test]
fn mistakes_in_a_config() {
    for (text, wanted) in [
        ("", "the config is empty"),
        ("specs: a\n---\nspecs: b", "one document"),
        ("version: 3", "upgrade parity"),
        ("implementation: {}", "did you mean `implementations`?"),
        ("implementations: [a]", "expected a map"),
        ("implementations: { Rust: { command: a } }", "is not an id"),
        ("implementations: { a: { args: b } }", "needs `command`"),
        ("parallel: { maxConcurrentTestsPerImpl: 0 }", "1 or more"),
        ("fixture: my server", "is not a folder"),
        ("reports: '{{ env.OUT }}'", "templates do not apply"),
        (
            "implementations: { go: { command: a } }\naccept: { implementations: og, reason: r }",
            "did you mean `go`?",
        ),
    ] {
        assert!(only_mistake(load(text), wanted).position.is_some());
    }
    only_mistake(
        Config::load(Path::new("none.yaml")),
        "cannot read none.yaml",
    );
}

#[test]
fn mistakes_in_an_implementation() {
    for (keys, wanted) in [
        ("command: ''", "the command is empty"),
        ("command: a 'b", "missing closing quote"),
        ("command: a, uri: b", "unknown key `uri`"),
        ("command: a, args: '{{ dir }}'", "unknown name `dir`"),
        (
            "command: a, prepare: 'b {{ state }}'",
            "unknown name `state`",
        ),
        ("command: a, cwd: absent", "cannot read"),
        ("command: a, env: { A=1: b }", "environment variable"),
        (
            "command: a, rename: { t: { args: { a: c, b: c } } }",
            "two arguments",
        ),
    ] {
        only_mistake(
            load(&format!("implementations: {{ a: {{ {keys} }} }}")),
            wanted,
        );
    }
}
