//! The verdict on one answer.

use mcp_parity_model::{Json, Observation, Outcome, excerpt};

use crate::expression::{Reading, read};
use crate::sdk;
use crate::snapshot::Snapshots;
use crate::suite::{JestTest, TestKind};

const SHOWN_CHARS: usize = 600;

pub(crate) struct AnswerCheck<'a> {
    pub(crate) test: &'a JestTest,
    /// The tool, URI or prompt that is asked for.
    pub(crate) subject: String,
    pub(crate) output_schema: Option<Json>,
    pub(crate) snapshots: &'a mut Snapshots,
    pub(crate) update_snapshots: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct JestVerdict {
    /// The message of a pass or of a failure. Only a failure's quotes the server.
    pub(crate) message: Result<String, String>,
    /// Why a pass is an accident. Secrets are not removed from these, so they quote nothing.
    pub(crate) warnings: Vec<String>,
    /// mcp-jest's SDK would have thrown.
    pub(crate) raised: bool,
}

impl JestVerdict {
    pub(crate) fn new(message: Result<String, String>) -> Self {
        Self {
            message,
            warnings: Vec::new(),
            raised: false,
        }
    }

    /// `met` and `unmet` start the messages.
    pub(crate) fn of_expression(expect: &str, subject: &Json, met: &str, unmet: &str) -> Self {
        let reading = read(expect, subject);
        let mut verdict = Self::new(match &reading {
            Reading::False(why) => {
                let why = why.as_ref().map(|why| format!("\nNot evaluated: {why}"));
                let why = why.unwrap_or_default();
                Err(format!(
                    "{unmet} but did not meet expectations: {expect}{why}"
                ))
            }
            _ => Ok(format!("{met} and met expectations")),
        });
        if reading == Reading::Accident {
            let warning = "`expect` does not hold as written; mcp-jest misreads it";
            verdict.warnings.push(warning.to_owned());
        }
        verdict
    }

    /// The error fails the case.
    pub(crate) fn outcome(&self, strict: bool) -> Result<(), String> {
        self.message.as_ref().map_err(String::clone)?;
        match strict && !self.warnings.is_empty() {
            true => Err(format!(
                "Fails under --strict: {}",
                self.warnings.join("; ")
            )),
            false => Ok(()),
        }
    }
}

/// What mcp-jest calls using a thing of this kind: as a noun, and as a past tense.
pub(crate) fn verbs(kind: TestKind) -> (&'static str, &'static str) {
    match kind {
        TestKind::Resource => ("read", "read"),
        _ => ("execution", "executed"),
    }
}

impl AnswerCheck<'_> {
    pub(crate) fn verdict(&mut self, observation: &Observation) -> JestVerdict {
        let parsed = sdk::parsed(self.test.kind, observation).and_then(|result| {
            let mut schemas = self.output_schema.iter();
            schemas.try_for_each(|schema| sdk::check_output(&result, schema))?;
            Ok(result)
        });
        match parsed {
            Ok(result) => self.of_result(&result, observation.outcome == Outcome::ToolError),
            Err(why) => self.of_exception(&why, observation.outcome),
        }
    }

    fn of_exception(&self, why: &str, outcome: Outcome) -> JestVerdict {
        let (title, noun) = (self.test.kind.title(), verbs(self.test.kind).0);
        let mut verdict = JestVerdict::new(match self.test.should_throw {
            true => Ok("Tool correctly threw an error as expected".to_owned()),
            false => Err(format!(
                "{title} {noun} failed: {title} '{}' failed: {why}",
                self.subject
            )),
        });
        verdict.raised = true;
        if self.test.should_throw && !outcome.is_refusal() {
            let cause = match outcome {
                Outcome::Success => "an invalid result".to_owned(),
                Outcome::NoReply => "a timeout".to_owned(),
                _ => format!("a {outcome}"),
            };
            let warning = format!("`shouldThrow` is met by {cause}, and not by a refusal");
            verdict.warnings.push(warning);
        }
        verdict
    }

    fn of_result(&mut self, result: &Json, is_error: bool) -> JestVerdict {
        let test = self.test;
        let done = format!("{} {}", test.kind.title(), verbs(test.kind).1);
        let succeeded = format!("{done} successfully");
        let mut verdict = match (&test.snapshot, &test.expect) {
            (Some(_), _) => self.of_snapshot(result),
            (None, Some(expect)) => {
                let mut verdict = JestVerdict::of_expression(expect, result, &succeeded, &done);
                if let Err(message) = &mut verdict.message {
                    let shown = excerpt(&result.to_string(), SHOWN_CHARS);
                    message.push_str(&format!("\nResult: {shown}"));
                }
                verdict
            }
            (None, None) => JestVerdict::new(Ok(succeeded)),
        };
        let warning = match is_error {
            true if !test.foresees_error() => "the tool answered with `isError: true`",
            false if test.should_throw => "`shouldThrow` is set, but the call succeeded",
            _ => return verdict,
        };
        verdict.warnings.push(warning.to_owned());
        verdict
    }

    fn of_snapshot(&mut self, result: &Json) -> JestVerdict {
        let test = self.test;
        let wanted = test.snapshot.clone().unwrap_or_default();
        let name = match test.kind {
            TestKind::Resource => wanted.name(test.kind, &self.subject),
            _ => wanted.name(test.kind, &test.key),
        };
        let checked = self
            .snapshots
            .check(&name, &wanted, result, self.update_snapshots);
        let matches = "Snapshot matches expected output";
        let mut verdict = JestVerdict::new(checked.map(|()| matches.to_owned()));
        let expect = test.expect.as_ref();
        if expect.is_some_and(|expect| read(expect, result) != Reading::True) {
            let warning = "`expect` does not hold, but `snapshot` decides alone";
            verdict.warnings.push(warning.to_owned());
        }
        verdict
    }
}

impl JestTest {
    /// Whether it says anything about a result with `isError`.
    pub(crate) fn foresees_error(&self) -> bool {
        let expect = self.expect.as_deref().unwrap_or_default();
        self.should_throw || self.snapshot.is_some() || expect.contains("isError")
    }
}
