//! mcp-jest's compliance checks and score. `parity validate` checks far more.

use std::fmt;

use mcp_parity_model::{Json, Object, Observation, Outcome, Status, Transport};
use mcp_parity_runner::{Permission, Session};

use crate::catalog::ServerLists;
use crate::driver::{Driver, request, use_of};
use crate::results::write_indented;
use crate::sdk;
use crate::snapshot::Redact;
use crate::suite::TestKind;

const REQUIRED: &str = "required";
const RECOMMENDED: &str = "recommended";
/// A refusal of a call with no arguments is in order if it has one of these words.
const COMPLAINTS: [&str; 4] = ["required", "missing", "invalid", "argument"];

/// Displays as the compliance report.
#[derive(Debug, Default)]
pub struct Compliance(Vec<ComplianceCheck>);

#[derive(Debug)]
struct ComplianceCheck {
    category: &'static str,
    name: String,
    status: Status,
    message: String,
}

/// `None` after an interrupt.
pub async fn validate(session: &mut Session) -> Option<Compliance> {
    let script = async |driver: &mut Driver| {
        let checks = Vec::new();
        let mut validation = Validation { driver, checks };
        validation.all().await?;
        Some(Compliance(validation.checks))
    };
    Driver::drive(session, script).await
}

struct Validation<'a, 's> {
    driver: &'a mut Driver<'s>,
    checks: Vec<ComplianceCheck>,
}

impl Validation<'_, '_> {
    async fn all(&mut self) -> Option<()> {
        let server = match self.driver.server() {
            Ok(server) => server,
            Err(why) => {
                self.note(REQUIRED, "Server Connection", Status::Failed, &why);
                return Some(());
            }
        };
        self.pass(
            REQUIRED,
            "Server Connection",
            "The server completed the handshake",
        );
        let ping = self.driver.ask("ping", request("ping", None)).await?;
        let pinged = ping.answer().map(|_| "The server answers a ping");
        self.settle(RECOMMENDED, "Ping Response", pinged).await?;
        let catalog = match ServerLists::fetch(self.driver, &server).await? {
            Ok(catalog) => catalog,
            Err(why) => {
                return self
                    .settle(REQUIRED, "Capability Discovery", Err(why))
                    .await;
            }
        };
        self.note_lists(&catalog);
        for kind in TestKind::ALL {
            self.use_first(kind, &catalog).await?;
        }
        for (kind, name, subject) in [
            (TestKind::Tool, "Unknown Tool Error", "parity-no-such-tool"),
            (
                TestKind::Resource,
                "Invalid Resource Error",
                "parity://no-such-resource",
            ),
        ] {
            self.try_out(kind, name, subject, "The server refuses it", refused)
                .await?;
        }
        let transport = match server.transport {
            Some(Transport::Http) => "HTTP Streaming Transport",
            Some(Transport::Sse) => "SSE Transport",
            _ => "STDIO Transport",
        };
        self.pass(REQUIRED, transport, "The transport carried these checks");
        Some(())
    }

    fn note(&mut self, category: &'static str, name: &str, status: Status, message: &str) {
        self.checks.push(ComplianceCheck {
            category,
            name: name.to_owned(),
            status,
            message: message.to_owned(),
        });
    }

    fn pass(&mut self, category: &'static str, name: &str, message: &str) {
        self.note(category, name, Status::Passed, message);
    }

    async fn settle(
        &mut self,
        category: &'static str,
        name: &str,
        verdict: Result<&str, String>,
    ) -> Option<()> {
        let passed = verdict.as_deref().unwrap_or_default().to_owned();
        let case = self
            .driver
            .settle(category, name, verdict.map(drop))
            .await?;
        self.note(category, name, case.status, &case.error.unwrap_or(passed));
        Some(())
    }

    /// A catalog holds only items that have what these checks ask for.
    fn note_lists(&mut self, catalog: &ServerLists) {
        for kind in TestKind::ALL {
            let (count, name) = (catalog.items(kind).len(), kind.title());
            let found = format!("Found {count} {}", kind.plural());
            self.pass(REQUIRED, &format!("{name}s Discovery"), &found);
            if kind == TestKind::Tool {
                self.pass(RECOMMENDED, "Tool Input Schemas", "Each tool has one");
            }
        }
    }

    async fn use_first(&mut self, kind: TestKind, catalog: &ServerLists) -> Option<()> {
        let name = ["Tool Invocation", "Resource Reading", "Prompt Retrieval"][kind as usize];
        let mut listed = catalog.names(kind).into_iter().zip(catalog.items(kind));
        let harmless = |(subject, item): &(&str, &Json)| {
            kind != TestKind::Tool || Permission::default().check(subject, [*item]).is_ok()
        };
        match listed.find(harmless) {
            Some((subject, _)) => {
                let passed = "The server answers, or says which arguments it needs";
                self.try_out(kind, name, subject, passed, answered).await?;
            }
            None if catalog.items(kind).is_empty() => {}
            None => {
                let why = "Not run: no tool is marked `readOnlyHint` without `openWorldHint`";
                self.note(REQUIRED, name, Status::Skipped, why);
            }
        }
        Some(())
    }

    async fn try_out(
        &mut self,
        kind: TestKind,
        name: &str,
        subject: &str,
        passed: &str,
        judge: fn(TestKind, &Observation) -> Result<(), String>,
    ) -> Option<()> {
        let action = use_of(kind, subject, &Json::Object(Object::new()));
        let subject = subject.to_owned();
        let judge = move |observation: &Observation, _: Redact<'_>| {
            let placed = |why| format!("{} '{subject}': {why}", kind.title());
            (judge(kind, observation).map_err(placed), ())
        };
        let case = self
            .driver
            .play(REQUIRED, name, action, judge)
            .await?
            .result;
        let message = case.error.as_deref().unwrap_or(passed);
        self.note(REQUIRED, name, case.status, message);
        Some(())
    }
}

fn answered(kind: TestKind, observation: &Observation) -> Result<(), String> {
    let Err(why) = sdk::parsed(kind, observation) else {
        return Ok(());
    };
    let complains = COMPLAINTS
        .iter()
        .any(|word| why.to_lowercase().contains(word));
    match kind != TestKind::Resource && observation.outcome == Outcome::RpcError && complains {
        true => Ok(()),
        false => Err(why),
    }
}

fn refused(_: TestKind, observation: &Observation) -> Result<(), String> {
    match observation.outcome {
        Outcome::RpcError => Ok(()),
        other => Err(format!("expected a JSON-RPC error, got: {other}")),
    }
}

impl Compliance {
    /// How many passed, of how many that ran.
    fn tally(&self, category: &str) -> (usize, usize) {
        let checks = self.0.iter().filter(|check| check.category == category);
        let passed = checks
            .clone()
            .filter(|check| check.status == Status::Passed);
        let ran = checks.filter(|check| check.status != Status::Skipped);
        (passed.count(), ran.count())
    }

    pub fn is_compliant(&self) -> bool {
        let (passed, ran) = self.tally(REQUIRED);
        passed == ran
    }

    fn score(&self) -> u32 {
        let share = |category| match self.tally(category) {
            (_, 0) => 1.0,
            (passed, ran) => passed as f64 / ran as f64,
        };
        (70.0 * share(REQUIRED) + 20.0 * share(RECOMMENDED) + 10.0).round() as u32
    }
}

impl fmt::Display for Compliance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.score() {
            _ if !self.is_compliant() => "NON-COMPLIANT",
            95.. => "FULL",
            80.. => "STANDARD",
            _ => "BASIC",
        };
        writeln!(f, "MCP PROTOCOL COMPLIANCE REPORT\n")?;
        writeln!(f, "Score: {}/100\nLevel: {level}", self.score())?;
        for (title, category) in [("Required", REQUIRED), ("Recommended", RECOMMENDED)] {
            let (passed, ran) = self.tally(category);
            writeln!(f, "{title}: {passed}/{ran} passed")?;
        }
        writeln!(f)?;
        for check in &self.0 {
            let mark = match check.status {
                Status::Passed => "✅",
                Status::Skipped => "⏭️",
                _ => "❌",
            };
            writeln!(
                f,
                "{mark} [{}] {}",
                check.category.to_uppercase(),
                check.name
            )?;
            write_indented(f, &check.message)?;
        }
        writeln!(
            f,
            "\n`parity validate` checks a server against the whole protocol."
        )
    }
}
