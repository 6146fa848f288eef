//! Runs cases one at a time, since what a test sends depends on earlier answers.

use std::collections::HashSet;

use mcp_parity_model::{
    CaseResult, Failure, Json, Observation, ServerRecord, ServerStatus, Status,
};
use mcp_parity_runner::{JudgedCase, ServerSet, Session};
use mcp_parity_spec::{Case, Expect, Input, JsonTemplate, Spec, Step, StepAction, Template};

use crate::suite::TestKind;

use crate::snapshot::Redact;

/// A session with its one server. Its methods give `None` once the run is interrupted.
pub(crate) struct Driver<'a> {
    session: &'a mut Session,
    servers: ServerSet,
    ids: HashSet<String>,
}

/// A case that has run.
pub(crate) struct Played<T> {
    /// With secrets removed.
    pub(crate) result: CaseResult,
    /// What its judge noted, if it got as far as being judged.
    pub(crate) noted: Option<T>,
}

impl<'a> Driver<'a> {
    /// Starts the server, runs `script`, and stops the server.
    pub(crate) async fn drive<T>(
        session: &'a mut Session,
        script: impl AsyncFnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let interrupt = session.interruption();
        let servers = interrupt
            .run_until_cancelled(session.start_servers())
            .await?;
        let ids = HashSet::new();
        let mut driver = Self {
            session,
            servers,
            ids,
        };
        let outcome = script(&mut driver).await;
        driver.servers.stop().await;
        outcome
    }

    /// The server if it is ready, or else why it is not.
    pub(crate) fn server(&self) -> Result<ServerRecord, String> {
        let mut server = self.session.server_records().swap_remove(0);
        self.session.redact(&mut server);
        if server.status == ServerStatus::Ready {
            return Ok(server);
        }
        let told = Vec::from_iter([server.reason, server.stderr].into_iter().flatten());
        Err(told.join("\n").trim_end().to_owned())
    }

    /// Takes one step. `judge` sees the answer with its secrets, and fails the case with an error.
    pub(crate) async fn play<T>(
        &mut self,
        group: &str,
        name: &str,
        action: StepAction,
        judge: impl FnOnce(&Observation, Redact<'_>) -> (Result<(), String>, T),
    ) -> Option<Played<T>> {
        let mut step = Step::new(action);
        step.expect = Expect::any();
        let judged = self.run(group, name, |case| case.steps.push(step)).await?;
        let seen = judged.results[0].observations.load().ok()?;
        let (verdict, noted) = seen
            .first()
            .map(|one| judge(one, &|json| self.session.redact(json)))
            .unzip();
        let result = self.record(judged, verdict.unwrap_or(Ok(())));
        (result.status != Status::Skipped).then_some(Played { result, noted })
    }

    /// Sends a request, and gives its answer with the secrets still in.
    pub(crate) async fn ask(
        &mut self,
        name: &str,
        action: StepAction,
    ) -> Option<Played<Observation>> {
        let keep = |observation: &Observation, _: Redact<'_>| (Ok(()), observation.clone());
        self.play("connection", name, action, keep).await
    }

    /// Puts a verdict that needs no request into the report, and gives it back without secrets.
    pub(crate) async fn settle(
        &mut self,
        group: &str,
        name: &str,
        verdict: Result<(), String>,
    ) -> Option<CaseResult> {
        let judged = self.run(group, name, |_| {}).await?;
        Some(self.record(judged, verdict))
    }

    pub(crate) async fn skip(&mut self, group: &str, name: &str, why: &str) -> Option<CaseResult> {
        let judged = self.run(group, name, |case| case.skip = Some(why.to_owned()));
        let judged = judged.await?;
        Some(self.record(judged, Ok(())))
    }

    async fn run(
        &mut self,
        group: &str,
        name: &str,
        fill: impl FnOnce(&mut Case),
    ) -> Option<JudgedCase> {
        let (mut spec, mut case) = (Spec::new(group), Case::new(group, name));
        spec.category = group.to_owned();
        if !self.ids.insert(case.id.clone()) {
            case.id += &format!(" ({})", self.ids.len());
            self.ids.insert(case.id.clone());
        }
        fill(&mut case);
        let running = self.session.run_case(&self.servers, &spec, &case, None);
        self.session.until_interrupted(running).await?.ok()
    }

    fn record(&mut self, mut judged: JudgedCase, verdict: Result<(), String>) -> CaseResult {
        if let Err(message) = verdict {
            judged.fail(0, Failure::new("check", message));
        }
        let mut result = self.session.record(judged).results[0].clone();
        self.session.redact(&mut result);
        result
    }
}

impl Played<Observation> {
    /// The result, or what mcp-jest's SDK would have thrown.
    pub(crate) fn answer(&self) -> Result<&Json, String> {
        let lost = || self.result.error.clone().unwrap_or_default();
        crate::sdk::result(self.noted.as_ref().ok_or_else(lost)?)
    }
}

pub(crate) fn request(method: &str, params: Option<Json>) -> StepAction {
    StepAction::Request {
        method: Template::literal(method),
        params: params.map(JsonTemplate::literal),
    }
}

/// Calls a tool whether or not it is listed, reads a resource or gets a prompt.
pub(crate) fn use_of(kind: TestKind, subject: &str, args: &Json) -> StepAction {
    let (subject, args) = (
        Template::literal(subject),
        JsonTemplate::literal(args.clone()),
    );
    match kind {
        TestKind::Tool => StepAction::Call {
            tool: subject,
            input: Input::Value(args),
            unlisted: true,
        },
        TestKind::Resource => StepAction::Read { uri: subject },
        TestKind::Prompt => StepAction::Prompt {
            name: subject,
            input: Some(args),
        },
    }
}
