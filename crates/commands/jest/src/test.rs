//! A run of the tests, in mcp-jest's order and under its names.

use std::time::Instant;

use mcp_parity_model::{CaseResult, Observation, Status, excerpt};
use mcp_parity_runner::Session;

use crate::catalog::ServerLists;
use crate::driver::{Driver, request, use_of};
use crate::judge::{AnswerCheck, JestVerdict, verbs};
use crate::results::TestResult;
use crate::snapshot::{Redact, Snapshots};
use crate::suite::{JestTest, TestKind};
use crate::{JestSuite, Options, Results, expression, sdk};

const SKIPPED: &str = "Skipped due to filter/skip pattern";
const LISTED_CHARS: usize = 2000;

/// After an interrupt, the results are those that were in.
pub async fn test(session: &mut Session, suite: &JestSuite, options: &Options) -> Results {
    let began = Instant::now();
    let mut results = Results::default();
    let mut snapshots = Snapshots::default();
    if suite.tests.iter().any(|test| test.snapshot.is_some()) {
        snapshots = Snapshots::load(JestSuite::snapshot_folder());
        results.warnings.append(&mut snapshots.warnings);
    }
    let script = async |driver: &mut Driver| {
        let mut run = JestRun {
            driver,
            suite,
            options,
            snapshots,
            results: &mut results,
        };
        run.all().await
    };
    if Driver::drive(session, script).await.is_none() {
        results.add(suite_failure("the run was interrupted"));
    }
    results.duration = began.elapsed().as_millis();
    results
}

fn suite_failure(why: &str) -> TestResult {
    let message = format!("Test suite failed: {}", why.lines().next().unwrap_or(why));
    TestResult::new("connection", "Test Suite", Status::Failed, &message).raised()
}

struct JestRun<'a, 's> {
    driver: &'a mut Driver<'s>,
    suite: &'a JestSuite,
    options: &'a Options,
    snapshots: Snapshots,
    results: &'a mut Results,
}

impl JestRun<'_, '_> {
    async fn all(&mut self) -> Option<()> {
        let catalog = match self.open().await? {
            Ok(catalog) => catalog,
            Err(failure) => {
                let last = suite_failure(&failure.message);
                self.results.add(failure.raised());
                self.results.add(last);
                return Some(());
            }
        };
        let (suite, tests) = (self.suite, &self.suite.tests);
        for test in tests {
            let result = self.existence(test, &catalog).await?;
            self.results.add(result);
        }
        for test in suite.distinct_tests() {
            let mut result = self.case(test, &catalog).await?;
            result.key = self.options.raw_results.then(|| test.key.clone());
            self.results.add(result);
        }
        if !tests.is_empty() && !tests.iter().any(|test| suite.selects(test)) {
            self.results.add(suite_failure(
                "the filter and skip patterns leave no test to run",
            ));
        }
        Some(())
    }

    /// The error is the result that ends the run.
    async fn open(&mut self) -> Option<Result<ServerLists, TestResult>> {
        let connection = |status, message: &str, began: Instant| {
            let mut result = TestResult::new("connection", "Server Connection", status, message);
            result.duration = began.elapsed().as_millis() as u64;
            result
        };
        let began = Instant::now();
        let server = match self.driver.server() {
            Ok(server) => server,
            Err(why) => {
                let message = format!("Failed to connect to server: {why}");
                return Some(Err(connection(Status::Failed, &message, began)));
            }
        };
        let ping = self.driver.ask("ping", request("ping", None)).await?;
        let pinged = ping.answer().map_or("", |_| " (ping successful)");
        let message = format!("Successfully connected to MCP server{pinged}");
        self.results
            .add(connection(Status::Passed, &message, began));

        let began = Instant::now();
        let catalog = ServerLists::fetch(self.driver, &server).await?;
        let summary = catalog.as_ref().map(ServerLists::summary);
        let verdict = summary.map_err(|why| format!("Failed to get capabilities: {why}"));
        let name = "Capability Discovery";
        let mut result = self
            .settle("capability", name, JestVerdict::new(verdict))
            .await?;
        result.duration = began.elapsed().as_millis() as u64;
        let Ok(catalog) = catalog else {
            return Some(Err(result));
        };
        self.results.add(result);
        Some(Ok(catalog))
    }

    async fn settle(
        &mut self,
        group: &'static str,
        name: &str,
        verdict: JestVerdict,
    ) -> Option<TestResult> {
        let outcome = verdict.outcome(self.options.strict);
        let case = self.driver.settle(group, name, outcome).await?;
        Some(result_of(group, &case, verdict))
    }

    async fn skip(&mut self, group: &'static str, name: &str) -> Option<TestResult> {
        let case = self.driver.skip(group, name, SKIPPED).await?;
        Some(TestResult::of_case(group, &case, SKIPPED))
    }

    async fn existence(&mut self, test: &JestTest, catalog: &ServerLists) -> Option<TestResult> {
        let (kind, key) = (test.kind, &test.key);
        let name = format!("{} '{key}' exists", kind.title());
        if !self.suite.selects(test) {
            return self.skip("capability", &name).await;
        }
        let listed = catalog.names(kind);
        let available = || excerpt(&listed.join(", "), LISTED_CHARS);
        let message = match (kind, test.matches(&listed).first()) {
            (TestKind::Resource, Some(_)) => Ok(format!("Resource pattern '{key}' matched")),
            (_, Some(found)) => Ok(format!("{} '{found}' is available", kind.title())),
            (TestKind::Resource, None) => Err(format!(
                "Expected resource pattern '{key}' not found. Available: {}",
                available()
            )),
            (_, None) => Err(format!(
                "Expected {} '{}' not found. Available {}: {}",
                kind.word(),
                test.subject(),
                kind.plural(),
                available()
            )),
        };
        self.settle("capability", &name, JestVerdict::new(message))
            .await
    }

    async fn case(&mut self, test: &JestTest, catalog: &ServerLists) -> Option<TestResult> {
        let (kind, key, group) = (test.kind, &test.key, test.kind.word());
        let unused = match kind {
            TestKind::Resource => format!("Resource '{key}' test"),
            _ => format!("{} '{key}' execution", kind.title()),
        };
        if !self.suite.selects(test) {
            return self.skip(group, &unused).await;
        }
        let matches = test.matches(&catalog.names(kind));
        let count = matches.len();
        match (kind, &test.expect) {
            (TestKind::Resource, _) if count == 0 => {
                let message = format!("No resources found matching pattern '{key}'");
                self.settle(group, &unused, JestVerdict::new(Err(message)))
                    .await
            }
            (TestKind::Resource, Some(expect)) if expression::counts(expect) => {
                let found = format!("Found {count} resources matching pattern '{key}'");
                let verdict = JestVerdict::of_expression(expect, &count.into(), &found, &found);
                let name = format!("Resource count '{key}'");
                self.settle(group, &name, verdict).await
            }
            _ => {
                let subject = matches.first().copied().unwrap_or(test.subject());
                self.exchange(test, subject, catalog).await
            }
        }
    }

    async fn exchange(
        &mut self,
        test: &JestTest,
        subject: &str,
        catalog: &ServerLists,
    ) -> Option<TestResult> {
        let (kind, strict) = (test.kind, self.options.strict);
        let schema = catalog
            .output_schema(subject)
            .filter(|_| kind == TestKind::Tool);
        let mut judge = AnswerCheck {
            test,
            subject: subject.to_owned(),
            output_schema: schema.cloned(),
            snapshots: &mut self.snapshots,
            update_snapshots: self.options.update_snapshots,
        };
        let judge = move |observation: &Observation, redact: Redact<'_>| {
            let verdict = judge.verdict(observation, redact);
            (
                verdict.outcome(strict),
                (verdict, sdk::parsed(kind, observation).ok()),
            )
        };
        let name = |shown: &str, by_snapshot: bool| {
            let noun = if by_snapshot {
                "snapshot"
            } else {
                verbs(kind).0
            };
            format!("{} '{shown}' {noun}", kind.title())
        };
        let planned = name(&test.key, test.snapshot.is_some());
        let action = use_of(kind, subject, &test.args);
        let played = self
            .driver
            .play(kind.word(), &planned, action, judge)
            .await?;
        let case = played.result;
        let (verdict, unredacted) = played.noted.unzip();
        let verdict = verdict.unwrap_or(JestVerdict {
            raised: true,
            ..JestVerdict::new(Err(String::new()))
        });
        let raised = verdict.raised;

        // These have no secrets in them.
        let observations = case.observations.load().unwrap_or_default();
        let observation = observations.first();
        let uri = observation.and_then(|seen| seen.params.as_ref()?.str_at("uri"));
        let answer = observation.and_then(|seen| sdk::parsed(kind, seen).ok());

        let mut result = result_of(kind.word(), &case, verdict);
        result.name = name(uri.unwrap_or(&test.key), test.snapshot.is_some() && !raised);
        result.duration = case.duration.round() as u64;
        if let (Some(stderr), true) = (&case.stderr, raised) {
            let said = format!("\nThe server's stderr:\n{}", stderr.trim_end());
            result.message.push_str(&said);
        }
        if let (Some(answer), Some(_), true) = (&answer, &test.expect, self.options.debug) {
            let dump = format!("{} result: {answer}", result.name);
            self.results.debug.push(dump);
        }
        result.unredacted = unredacted
            .flatten()
            .filter(|raw| self.options.raw_secrets && Some(raw) != answer.as_ref());
        result.result = answer.filter(|_| self.options.raw_results && !raised);
        Some(result)
    }
}

fn result_of(group: &'static str, case: &CaseResult, verdict: JestVerdict) -> TestResult {
    let mut result = TestResult::of_case(group, case, verdict.message.as_deref().unwrap_or(""));
    if case.success {
        result.warnings = verdict.warnings;
    }
    if verdict.raised {
        result.raised()
    } else {
        result
    }
}
