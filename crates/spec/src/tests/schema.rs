//! The editors' schemas say what the loader does.

use std::path::PathBuf;
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::Value;

use super::*;
use crate::{Config, config_schema, spec_schema};

static CONFIG: LazyLock<Validator> = LazyLock::new(|| validator(&config_schema()));
static SPEC: LazyLock<Validator> = LazyLock::new(|| validator(&spec_schema()));

fn validator(schema: &Value) -> Validator {
    jsonschema::draft7::new(schema).unwrap()
}

/// As an editor reads them. `None` for the few files that only the loader's own parser can read.
fn documents(text: &str) -> Option<Vec<Value>> {
    let documents = serde_yaml::Deserializer::from_str(text).map(|document| {
        let mut document: serde_yaml::Value = serde::Deserialize::deserialize(document).ok()?;
        document.apply_merge().ok()?;
        serde_json::to_value(document).ok()
    });
    documents.collect()
}

fn fits(validator: &Validator, text: &str) -> Result<(), String> {
    documents(text).unwrap().iter().try_for_each(|document| {
        let checked = validator.validate(document);
        checked.map_err(|error| format!("at {}: {error}", error.instance_path()))
    })
}

fn load_config(text: &str) -> Result<Config, Mistakes> {
    Config::load(&folder(&[("parity.yaml", text)]).path().join("parity.yaml"))
}

/// These two have one of every kind of map.
const WHOLE_CONFIG: &str = "
parallel: { maxConcurrentTestsPerImpl: 2 }
limits: { messageSize: 1MiB, redirects: 0, killGrace: 2s }
implementations:
  a: { url: 'http://127.0.0.1/', transport: streamable-http, oauth: { scopes: a }, rename: { t: { tool: u } }, failsWhen: { text: no } }
  b:
    command: b
    container: { image: i, mounts: [{ source: ., target: /m }] }
    services: { s: { command: s, ready: { file: f } } }
";
const WHOLE_SPEC: &str = "
tool: t
x-free: &shared { quick: true }
accept: { rule: a/b, reason: r }
compare: { tolerance: 1, images: { pixels: 1 } }
client: { roots: a }
needs: { since: 2025-06-18, transports: stdio }
setup: [{ write: { path: a } }, { copy: { from: . } }, { symlink: { path: b, target: a } }]
cases:
  - <<: *shared
    name: c
    steps:
      - expect: { error: { code: { min: 1 } } }
      - logLevel: info
        answer: { sampling: { error: { code: 1, message: m } }, elicitation: [cancel, { accept: {} }] }
        expect:
          content: { type: text, image: { format: png } }
          files: { a: { kind: file, type: string } }
          notifications: { method: m }
          asked: { sampling: [] }
          snapshot: { exclude: $.a }
      - complete: { prompt: p, argument: a }
      - listen: tools
      - session: end
";

#[test]
fn both_take_every_kind_of_map() {
    load_config(WHOLE_CONFIG).unwrap_or_else(|mistakes| panic!("{mistakes}"));
    spec(WHOLE_SPEC);
    fits(&CONFIG, WHOLE_CONFIG).unwrap();
    fits(&SPEC, WHOLE_SPEC).unwrap();
}

fn yaml_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| {
        if path.is_dir() {
            yaml_files(&path)
        } else {
            vec![path]
        }
    });
    paths
        .filter(|path| path.extension().is_some_and(|end| end == "yaml"))
        .collect()
}

#[test]
fn every_config_and_spec_of_the_repository_fits() {
    for (name, validator) in [("configs", &CONFIG), ("specs", &SPEC)] {
        let paths = yaml_files(&shipped::repository().join(name));
        assert!(paths.len() >= 5, "{name}");
        for path in paths {
            let fitted = fits(validator, &fs::read_to_string(&path).unwrap());
            assert_eq!(fitted, Ok(()), "{}", path.display());
        }
    }
}

/// So no value that any test here loads can be one that an editor would mark.
pub(super) fn assert_fits_spec(text: &str) {
    if documents(text).is_some() {
        assert_eq!(fits(&SPEC, text), Ok(()), "{text}");
    }
}

#[test]
fn both_refuse_the_same_mistakes() {
    for keys in [
        "inptu: {}",
        "quick: maybe",
        "timeout: soon",
        "timeout: 0",
        "logLevel: loud",
        "needs: { since: 2020-01-01 }",
        "compare: { allow: colour }",
        "compare: { ignore: json.id }",
        "setup: { write: { text: a } }",
        "setup: [{ read: a }]",
        "steps: [{ description: a }]",
        "capture: [a]",
        "expect: { success: perhaps }",
        "expect: { text: { contain: a } }",
        "expect: { text: [a] }",
        "expect: { text: { minLength: -1 } }",
        "expect: { error: { code: { min: low } } }",
        "expect: { files: { a: { kind: pipe } } }",
        "expect: { logs: 1 }",
        "answer: { elicitation: ignore }",
    ] {
        let text = spec_text(keys);
        assert!(try_specs(&text).is_err(), "the loader takes {keys}");
        assert!(fits(&SPEC, &text).is_err(), "the schema takes {keys}");
    }
    for text in [
        "version: 2",
        "spec: a",
        "implementations: [a]",
        "implementations: { a: { name: A } }",
        "implementations: { a: { command: a, env: [A] } }",
        "implementations: { a: { url: 'http://127.0.0.1/', transport: pigeon } }",
        "parallel: { maxConcurrentTestsPerImpl: many }",
        "accept: [{ rule: a/b }]",
    ] {
        assert!(load_config(text).is_err(), "the loader takes {text}");
        assert!(fits(&CONFIG, text).is_err(), "the schema takes {text}");
    }
}
