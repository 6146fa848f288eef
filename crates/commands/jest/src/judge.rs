//! The verdict on one answer.

use mcp_parity_model::{Json, Observation, Outcome, excerpt};

use crate::expression::read;
use crate::sdk;
use crate::snapshot::{Redact, Snapshots};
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
        let unmet = format!("{unmet} but did not meet expectations: {expect}");
        Self::new(match read(expect, subject) {
            Ok(true) => Ok(format!("{met} and met expectations")),
            Ok(false) => Err(unmet),
            Err(why) => Err(format!("{unmet}\nNot evaluated: {why}")),
        })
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
    pub(crate) fn verdict(&mut self, observation: &Observation, redact: Redact<'_>) -> JestVerdict {
        let parsed = sdk::parsed(self.test.kind, observation).and_then(|result| {
            let mut schemas = self.output_schema.iter();
            schemas.try_for_each(|schema| sdk::check_output(&result, schema))?;
            Ok(result)
        });
        match parsed {
            Ok(result) => {
                self.of_result(&result, observation.outcome == Outcome::ToolError, redact)
            }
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
            verdict.message = Err(format!("`shouldThrow` expects a refusal, but got {cause}"));
        }
        verdict
    }

    fn of_result(&mut self, result: &Json, is_error: bool, redact: Redact<'_>) -> JestVerdict {
        let test = self.test;
        let done = format!("{} {}", test.kind.title(), verbs(test.kind).1);
        let succeeded = format!("{done} successfully");
        if test.should_throw && !is_error {
            return JestVerdict::new(Err(
                "`shouldThrow` is set, but the call succeeded".to_owned()
            ));
        }
        let mut verdict = match &test.expect {
            Some(expect) => JestVerdict::of_expression(expect, result, &succeeded, &done),
            None => JestVerdict::new(Ok(succeeded)),
        };
        match &mut verdict.message {
            Ok(_) if test.snapshot.is_some() => verdict = self.of_snapshot(result, redact),
            Ok(_) => {}
            Err(message) => {
                let shown = excerpt(&result.to_string(), SHOWN_CHARS);
                message.push_str(&format!("\nResult: {shown}"));
            }
        }
        if is_error && !test.foresees_error() {
            verdict
                .warnings
                .push("the tool answered with `isError: true`".to_owned());
        }
        verdict
    }

    fn of_snapshot(&mut self, result: &Json, redact: Redact<'_>) -> JestVerdict {
        let test = self.test;
        let wanted = test.snapshot.clone().unwrap_or_default();
        let name = match test.kind {
            TestKind::Resource => wanted.name(test.kind, &self.subject),
            _ => wanted.name(test.kind, &test.key),
        };
        let checked = (self.snapshots).check(&name, &wanted, result, self.update_snapshots, redact);
        JestVerdict::new(checked.map(|()| "Snapshot matches expected output".to_owned()))
    }
}

impl JestTest {
    /// Whether it says anything about a result with `isError`.
    pub(crate) fn foresees_error(&self) -> bool {
        let expect = self.expect.as_deref().unwrap_or_default();
        self.should_throw || self.snapshot.is_some() || expect.contains("isError")
    }
}
