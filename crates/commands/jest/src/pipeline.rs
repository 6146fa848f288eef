//! Hands cases to the runner one at a time, since what a test sends depends on earlier answers.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use futures_util::stream;
use mcp_parity_model::{CaseResult, Event, Json, Observation, ServerRecord, ServerStatus, Status};
use mcp_parity_runner::{Listener, Session};
use mcp_parity_spec::{
    Action, Case, CustomHook, Expect, Input, JsonTemplate, Spec, Step, StepAction, Template,
};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::suite::Kind;

/// What a session's listener has heard.
#[derive(Debug)]
pub struct Tap(UnboundedReceiver<Heard>);

#[derive(Debug)]
enum Heard {
    Server(Box<ServerRecord>),
    Case(Box<CaseResult>),
}

/// The listener to make a session with, and the tap to run a mode in that session with.
pub fn tap() -> (Listener, Tap) {
    let (sender, receiver) = unbounded_channel();
    let listener = move |event: Event<'_>| {
        let heard = match event {
            Event::Server(record) => Heard::Server(record.clone().into()),
            Event::CaseJudged { results: [one], .. } => Heard::Case(one.clone().into()),
            _ => return,
        };
        // Once the script is over, no one needs it.
        let _ = sender.send(heard);
    };
    (Arc::new(listener), Tap(receiver))
}

/// Its methods give `None` once the run is interrupted.
pub(crate) struct Pipeline {
    specs: UnboundedSender<Spec>,
    tap: Tap,
    ids: HashSet<String>,
}

/// A case that has run.
pub(crate) struct Played<T> {
    /// With secrets removed.
    pub(crate) result: CaseResult,
    /// What its judge noted, if it got as far as being judged.
    pub(crate) noted: Option<T>,
}

impl Pipeline {
    /// Runs `script` beside the session, which ends when the script does.
    pub(crate) async fn drive<T>(
        session: &mut Session,
        tap: Tap,
        script: impl AsyncFnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let (specs, mut fed) = unbounded_channel();
        let ids = HashSet::new();
        let running = session.test(stream::poll_fn(move |cx| fed.poll_recv(cx)), None);
        let scripted = async move { script(&mut Self { specs, tap, ids }).await };
        tokio::join!(running, scripted).1
    }

    async fn hear(&mut self) -> Option<Heard> {
        tokio::select! {
            biased;
            heard = self.tap.0.recv() => heard,
            () = self.specs.closed() => None,
        }
    }

    /// The server once it is ready, or why it will not be.
    pub(crate) async fn server(&mut self) -> Option<Result<ServerRecord, String>> {
        let Heard::Server(server) = self.hear().await? else {
            return None;
        };
        if server.status == ServerStatus::Ready {
            return Some(Ok(*server));
        }
        let told = [server.reason, server.stderr].into_iter().flatten();
        Some(Err(told
            .collect::<Vec<_>>()
            .join("\n")
            .trim_end()
            .to_owned()))
    }

    /// Takes one step. `judge` sees the answer with its secrets, and fails the case with an error.
    pub(crate) async fn play<T: Send + 'static>(
        &mut self,
        group: &str,
        name: &str,
        action: StepAction,
        judge: impl Fn(&Observation) -> (Result<(), String>, T) + Send + Sync + 'static,
    ) -> Option<Played<T>> {
        let slot = Arc::new(Mutex::new(None));
        let notes = Arc::clone(&slot);
        let mut step = Step::new(action);
        step.expect = Expect::any().with_check(move |observation| {
            let (verdict, noted) = judge(observation);
            *notes.lock().map_err(|error| error.to_string())? = Some(noted);
            verdict
        });
        let result = self.run(group, name, Ok(step)).await?;
        let noted = slot.lock().ok()?.take();
        (result.status != Status::Skipped).then_some(Played { result, noted })
    }

    /// Sends a request, and gives its answer with the secrets still in.
    pub(crate) async fn ask(
        &mut self,
        name: &str,
        action: StepAction,
    ) -> Option<Played<Observation>> {
        let keep = |observation: &Observation| (Ok(()), observation.clone());
        self.play("connection", name, action, keep).await
    }

    /// Puts a verdict that needs no request into the report, and gives it back without secrets.
    pub(crate) async fn settle(
        &mut self,
        group: &str,
        name: &str,
        verdict: Result<(), String>,
    ) -> Option<CaseResult> {
        let nothing = StepAction::Action(Action::Custom(CustomHook::new(|_| Ok(()))));
        let played = self.play(group, name, nothing, move |_| (verdict.clone(), ()));
        Some(played.await?.result)
    }

    pub(crate) async fn skip(&mut self, group: &str, name: &str, why: &str) -> Option<CaseResult> {
        self.run(group, name, Err(why)).await
    }

    /// `step` is the case's only one, or why the case is skipped.
    async fn run(
        &mut self,
        group: &str,
        name: &str,
        step: Result<Step, &str>,
    ) -> Option<CaseResult> {
        let mut case = Case::new(group, name);
        if !self.ids.insert(case.id.clone()) {
            case.id += &format!(" ({})", self.ids.len());
            self.ids.insert(case.id.clone());
        }
        match step {
            Ok(step) => case.steps.push(step),
            Err(why) => case.skip = Some(why.to_owned()),
        }
        let mut spec = Spec::new(group);
        spec.category = group.to_owned();
        spec.cases.push(case);
        self.specs.send(spec).ok()?;
        loop {
            if let Heard::Case(result) = self.hear().await? {
                return Some(*result);
            }
        }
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
pub(crate) fn use_of(kind: Kind, subject: &str, args: &Json) -> StepAction {
    let (subject, args) = (
        Template::literal(subject),
        JsonTemplate::literal(args.clone()),
    );
    match kind {
        Kind::Tool => StepAction::Call {
            tool: subject,
            input: Input::Value(args),
            unlisted: true,
        },
        Kind::Resource => StepAction::Read { uri: subject },
        Kind::Prompt => StepAction::Prompt {
            name: subject,
            input: Some(args),
        },
    }
}
