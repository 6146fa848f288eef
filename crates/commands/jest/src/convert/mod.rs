//! Turns an mcp-jest config into a parity config and specs.

mod assertion;
mod snapshot;

use std::path::{Path, PathBuf};

use mcp_parity_model::{Json, Transport};
use mcp_parity_spec::{CaseDraft, Mistakes, SpecDraft, StepDraft, escape_templates};

use crate::expression::parse;
use crate::snapshot::Snapshots;
use crate::suite::{JestSuite, JestTest, REQUEST_TIMEOUT, TestKind};

const SPEC_FILE: &str = "specs/mcp-jest.yaml";
const ANSWERED: &str = "result is not none";

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Conversion {
    /// `parity.yaml` and its specs, by their paths from the folder that mcp-jest ran in.
    pub files: Vec<(PathBuf, String)>,
    /// What was not converted, or now means something else: a sentence each. A test that was not
    /// converted is in the specs as a skipped case.
    pub notes: Vec<String>,
}

/// Converts the config at `path`, with the snapshots under `folder`. It writes nothing.
///
/// The specs give the verdicts of `parity jest`, or with `strict` those of `parity jest --strict`.
pub fn convert(path: &Path, folder: &Path, strict: bool) -> Result<Conversion, Mistakes> {
    let suite = crate::config::load(path)?;
    let snapshots = Snapshots::load(folder.join(JestSuite::snapshot_folder()));
    let mut converter = Converter {
        notes: [&suite.warnings[..], &snapshots.warnings].concat(),
        snapshots,
        strict,
    };
    // One file keeps the order, which matters to a server with state.
    let mut specs: Vec<SpecDraft> = Vec::new();
    for test in suite.distinct_tests() {
        let mut case = converter.case(test);
        if !suite.selects(test) {
            case.skip = Some("left out by `filter` or `skip`".to_owned());
        }
        let tool = match test.kind {
            TestKind::Tool if !test.subject().is_empty() => test.subject(),
            kind => kind.plural(),
        };
        match specs.last_mut().filter(|spec| spec.tool == tool) {
            Some(spec) => spec.cases.push(case),
            None => specs.push(SpecDraft::new(tool, vec![case])),
        }
    }
    let mut notes = converter.notes;
    if !strict && suite.tests.iter().any(|test| test.kind == TestKind::Tool) {
        let note = "As in mcp-jest, a case with `success: any` also passes on `isError`: remove \
                    that line to demand success, or make it `false` to demand an error";
        notes.push(note.to_owned());
    }
    if suite.server.remote().is_none() {
        let note = "The server now sees the whole environment, unless you set `inheritEnv: false`";
        notes.push(note.to_owned());
    }
    let mut files = vec![("parity.yaml".into(), config(&suite, !specs.is_empty()))];
    let documents: Vec<_> = specs.iter().map(SpecDraft::to_string).collect();
    match documents.is_empty() {
        true => notes.push("There are no tests; `parity validate` needs none".to_owned()),
        false => files.push((SPEC_FILE.into(), documents.join("---\n"))),
    }
    Ok(Conversion { files, notes })
}

/// Its values are written as JSON, which is YAML too.
fn config(suite: &JestSuite, has_specs: bool) -> String {
    let server = &suite.server;
    let mut keys: Vec<(&str, Json)> = Vec::new();
    if let Some((url, transport)) = server.remote() {
        let name = if transport == Transport::Sse {
            "sse"
        } else {
            "http"
        };
        keys.extend([("url", url.into()), ("transport", name.into())]);
    } else {
        let words = server.command.iter().map(|word| word.as_str().into());
        keys.push(("command", Json::Array(words.collect())));
        let env = server
            .env
            .iter()
            .map(|(name, value)| (name, value.as_str().into()));
        keys.extend((!server.env.is_empty()).then(|| ("env", Json::object(env))));
    }
    let startup = suite.timeout.map(|time| time.as_millis().max(1).into());
    keys.extend(startup.map(|time| ("startupTimeout", time)));
    let line = |(key, value)| format!("    {key}: {}\n", escape_templates(value));
    format!(
        "version: 1\n{}timeout: {REQUEST_TIMEOUT:?}\nimplementations:\n  server:\n{}",
        if has_specs { "specs: [specs]\n" } else { "" },
        keys.into_iter().map(line).collect::<String>()
    )
}

struct Converter {
    snapshots: Snapshots,
    strict: bool,
    notes: Vec<String>,
}

/// What a test asks of a result.
#[derive(Default)]
struct Demands {
    assertions: Vec<String>,
    paths: Vec<(String, Json)>,
}

impl Converter {
    fn case(&mut self, test: &JestTest) -> CaseDraft {
        let named = |key| (key, Json::from(test.subject()));
        let arguments = ("arguments", test.args.clone());
        let (method, params) = match test.kind {
            TestKind::Tool => ("tools/call", vec![named("name"), arguments]),
            TestKind::Resource => ("resources/read", vec![named("uri")]),
            TestKind::Prompt => ("prompts/get", vec![named("name"), arguments]),
        };
        let step = StepDraft::request(method, Some(&Json::object(params)));
        let (step, skip) = match self.demands(test) {
            Ok(demands) => (self.expecting(step, test, demands), None),
            Err(why) => {
                let (title, key) = (test.kind.title(), &test.key);
                self.notes.push(format!(
                    "{title} '{key}' is not converted, and is skipped: {why}"
                ));
                (step, Some(format!("not converted: {why}")))
            }
        };
        let mut case = CaseDraft::new(&test.key, vec![step]);
        case.skip = skip;
        case
    }

    fn demands(&mut self, test: &JestTest) -> Result<Demands, String> {
        let mut demands = Demands::default();
        if test.kind == TestKind::Resource && test.key.contains(['*', '?', '[', '(', '|']) {
            return Err("a spec reads one URI, and this is a pattern".to_owned());
        }
        if let Some(wanted) = &test.snapshot {
            let name = wanted.name(test.kind, &test.key);
            let stored = self.snapshots.data(&name);
            let stored = stored.ok_or_else(|| format!("its snapshot `{name}` does not exist"))?;
            demands.paths = snapshot::paths(wanted, stored)?;
            self.notes.push(format!(
                "The snapshot `{name}` became `paths`, which let a result have further members"
            ));
        }
        if let Some(expect) = &test.expect {
            let converted = parse(expect).and_then(|parsed| assertion::conditions(&parsed));
            demands.assertions = converted.map_err(|why| format!("in `{expect}`, {why}"))?;
        }
        Ok(demands)
    }

    fn expecting(&mut self, mut step: StepDraft, test: &JestTest, demands: Demands) -> StepDraft {
        let Demands {
            mut assertions,
            mut paths,
        } = demands;
        if test.should_throw {
            // A JSON-RPC error passes, whatever else the test asks.
            if !paths.is_empty() {
                paths.clear();
                let key = &test.key;
                self.notes.push(format!(
                    "Tool '{key}' keeps its `shouldThrow`, and loses its snapshot"
                ));
            }
            let unless_thrown = |condition: &mut String| {
                *condition = format!("result is none or ({condition})");
            };
            assertions.iter_mut().for_each(unless_thrown);
        }
        if test.should_throw {
            step = step.expecting("success", false.into());
        } else if test.kind == TestKind::Tool && (!self.strict || test.foresees_error()) {
            step = step.expecting("success", "any".into());
            assertions.insert(0, ANSWERED.to_owned());
        }
        if !paths.is_empty() {
            step = step.expecting("paths", Json::object(paths));
        }
        if !assertions.is_empty() {
            let assertions = assertions.into_iter().map(Json::from).collect();
            // An expression is no template, so its `{{` needs no escape.
            let expect = step.keys.entry("expect".to_owned());
            let expect = expect.or_insert_with(|| Json::Object(Default::default()));
            if let Some(expect) = expect.as_object_mut() {
                expect.insert("assert".to_owned(), Json::Array(assertions));
            }
        }
        step
    }
}
