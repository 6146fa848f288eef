//! One request to several servers at once, judged as a case would be.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures_util::future::LocalBoxFuture;
use indexmap::IndexMap;
use mcp_parity_model::{
    CaseResult, Comparison, Finding, Json, Observation, Origin, Outcome, Status,
};
use mcp_parity_report::case_view;
use mcp_parity_runner::{JudgedCase, ManualCaller, Permission, RunningServer, ServerSet, Stop};
use mcp_parity_scaffold::record::ids_in_answer;
use mcp_parity_spec::{AsTask, Case, Expect, JsonTemplate, Spec, Step, StepAction, Template};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::{JoinHandle, spawn_local};
use tokio_util::sync::CancellationToken;

use crate::app::App;
use crate::catalog::ItemKind;
use crate::desk::PersonResponse;
use crate::http::{ApiError, Body, JSON};
use crate::media::{media, resources};
use crate::seat::OpenServer;

/// How many calls can still be saved or downloaded, of the user's and of the cards' each.
const KEPT_CALLS: usize = 12;
const MAX_UNFETCHED: usize = 64;
/// A request for a result holds one of the browser's six connections no longer than this.
const RESULT_WAIT: Duration = Duration::from_millis(100);
const CLOCK_TICK: Duration = Duration::from_millis(50);

/// What is asked of each server.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ManualCall {
    /// Chosen by the page, to follow and cancel it. It is the progress token too.
    id: String,
    pub(crate) kind: ItemKind,
    /// For a resource or a template, the URI.
    pub(crate) name: String,
    /// Sent exactly, even if it is not JSON.
    pub(crate) arguments: Option<String>,
    pub(crate) servers: Option<Vec<String>>,
    /// Nobody pressed a button for it, so it must be read-only.
    #[serde(default)]
    unattended: bool,
    /// It is started as a task, which is followed to its end.
    #[serde(default)]
    pub(crate) task: bool,
}

/// A call that succeeded, and may have changed a server's state.
pub(crate) struct EarlierWrite {
    pub(crate) call: ManualCall,
    /// The ids in its answers, each with its path.
    pub(crate) ids: Vec<(String, String)>,
    /// No hook can make it again, since it needed the person or a task.
    pub(crate) is_interactive: bool,
}

/// A call that is over, without secrets in what came back.
pub(crate) struct Made {
    pub(crate) call: ManualCall,
    pub(crate) parts: Vec<ServerReply>,
}

/// One server that answered, or failed to.
pub(crate) struct ServerReply {
    pub(crate) server: String,
    pub(crate) seen: Observation,
    pub(crate) responses: Vec<PersonResponse>,
    pub(crate) earlier: Vec<Rc<EarlierWrite>>,
}

#[derive(Default)]
pub(crate) struct Calls {
    running: RefCell<HashMap<String, CancellationToken>>,
    /// Calls whose results the page has yet to fetch.
    unfetched: RefCell<IndexMap<String, JoinHandle<Result<Value, ApiError>>>>,
    begun: Cell<u64>,
    kept: RefCell<VecDeque<Rc<Made>>>,
}

impl Calls {
    pub(crate) fn cancel(&self, id: &str) {
        let running = self.running.borrow();
        running.get(id).into_iter().for_each(|call| call.cancel());
    }

    /// Gives `"pending"` while the call goes on.
    pub(crate) async fn result(&self, id: &str) -> Result<Value, ApiError> {
        let mut call = self
            .unfetched
            .borrow_mut()
            .shift_remove(id)
            .ok_or("This call is no longer kept.")?;
        if let Ok(ended) = tokio::time::timeout(RESULT_WAIT, &mut call).await {
            return ended?;
        }
        let mut unfetched = self.unfetched.borrow_mut();
        unfetched.insert(id.to_owned(), call);
        if unfetched.len() > MAX_UNFETCHED {
            unfetched.shift_remove_index(0);
        }
        Ok("pending".into())
    }

    pub(crate) fn made(&self, id: &str) -> Result<Rc<Made>, ApiError> {
        let kept = self.kept.borrow();
        let found = kept.iter().find(|made| made.call.id == id).cloned();
        found.ok_or_else(|| "This call is no longer kept. Make it again.".into())
    }

    pub(crate) fn whole_answer(&self, id: &str, server: &str) -> Result<Body, ApiError> {
        let made = self.made(id)?;
        let seen = &made.part(server)?.seen;
        let reply = seen.result.as_ref().or(seen.error.as_ref());
        let text = format!("{:#}\n", reply.unwrap_or(&Json::Null));
        Ok(Body::new(JSON, text))
    }

    fn keep(&self, made: Made) {
        let (mut kept, unattended, mut count) = (self.kept.borrow_mut(), made.call.unattended, 0);
        kept.push_front(Rc::new(made));
        kept.retain(|made| {
            count += usize::from(made.call.unattended == unattended);
            made.call.unattended != unattended || count <= KEPT_CALLS
        });
    }
}

impl Made {
    pub(crate) fn part(&self, server: &str) -> Result<&ServerReply, ApiError> {
        let found = self.parts.iter().find(|part| part.server == server);
        found.ok_or_else(|| format!("`{server}` took no part in this call.").into())
    }
}

impl ManualCall {
    /// The method, and the member of its params that holds the name.
    pub(crate) fn method(&self) -> (&'static str, &'static str) {
        match self.kind {
            ItemKind::Tool => ("tools/call", "name"),
            ItemKind::Prompt => ("prompts/get", "name"),
            ItemKind::Resource | ItemKind::Template => ("resources/read", "uri"),
        }
    }

    fn case(&self) -> Case {
        let (method, key) = self.method();
        let meta = Json::object([("progressToken", self.id.as_str().into())]);
        let params = Json::object([(key, self.name.as_str().into()), ("_meta", meta)]);
        let mut step = Step::new(StepAction::Request {
            method: Template::literal(method),
            params: Some(JsonTemplate::with_workspace(&params)),
        });
        step.exact_arguments = self.arguments.as_deref().map(Template::with_workspace);
        step.expect = Expect::any();
        step.manner.task = self.task.then_some(AsTask::ToItsEnd);
        let mut case = Case::new(&self.name, "call");
        (case.origin, case.steps) = (Origin::Manual, vec![step]);
        // Text that is not JSON could close the arguments and name another tool.
        case.recheck = (!self.is_json()).then_some(false);
        case
    }

    /// The server to send it to, or why the seat is left out.
    fn server_of(&self, seat: &OpenServer) -> Result<Rc<RunningServer>, String> {
        seat.ready()?;
        let is_listed =
            self.kind != ItemKind::Tool || self.kind.definition(seat, &self.name).is_some();
        let server = seat.running.get().filter(|_| is_listed).cloned();
        server.ok_or_else(|| "the server does not list this tool".to_owned())
    }

    fn is_json(&self) -> bool {
        (self.arguments.iter()).all(|text| Json::parse(text).is_ok())
    }

    fn is_read_only(&self, seats: &[Rc<OpenServer>]) -> bool {
        let listed = seats
            .iter()
            .filter_map(|seat| ItemKind::Tool.definition(seat, &self.name));
        let listed = Vec::from_iter(listed);
        let is_harmless = || Permission::default().check(&self.name, &listed).is_ok();
        self.is_json() && (self.kind != ItemKind::Tool || is_harmless())
    }
}

/// Gives null for an unattended call that is not read-only.
pub(crate) async fn make(app: &Rc<App>, call: ManualCall) -> Result<Value, ApiError> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-';
    if !call.id.chars().all(is_plain) || app.calls.running.borrow().contains_key(&call.id) {
        return Err("A call needs a new id, of letters, digits and dashes.".into());
    }
    let seats = app.chosen(call.servers.as_deref())?;
    if call.unattended && !call.is_read_only(&seats) {
        return Ok(Value::Null);
    }
    let cancelled = CancellationToken::new();
    (app.calls.running.borrow_mut()).insert(call.id.clone(), cancelled.clone());
    let (own, id) = (Rc::clone(app), call.id.clone());
    let asking = spawn_local(async move { ask_all(&own, call, &seats, &cancelled).await });
    app.calls.unfetched.borrow_mut().insert(id.clone(), asking);
    app.calls.result(&id).await
}

async fn ask_all(
    app: &App,
    call: ManualCall,
    seats: &[Rc<OpenServer>],
    cancelled: &CancellationToken,
) -> Result<Value, ApiError> {
    let calls = &app.calls;
    calls.begun.update(|count| count + 1);
    let person = Person {
        call: &call.id,
        seats,
        cancelled,
        calls,
        alone_as: (calls.running.borrow().len() == 1).then(|| calls.begun.get()),
    };
    let (mut servers, mut left_out) = (ServerSet::default(), Vec::new());
    for seat in seats {
        match call.server_of(seat) {
            Ok(server) => servers.0.push(server),
            Err(reason) => left_out.push((seat.id(), reason)),
        }
        seat.attendant.begin(&call.id);
    }
    let (spec, mut case) = (Spec::new(&call.name), call.case());
    // A cancelled call leaves no observation to tell that by.
    case.recheck = case.recheck.or(call.is_read_only(seats).then_some(true));
    let broken_before = Vec::from_iter(seats.iter().map(|seat| seat.findings()));
    let judged = (seats[0].session)
        .run_case(&servers, &spec, &case, Some(&person))
        .await;
    calls.running.borrow_mut().remove(&call.id);
    let mut responses = HashMap::<_, _>::from_iter(
        seats
            .iter()
            .map(|seat| (seat.id(), seat.attendant.end(&call.id))),
    );

    let JudgedCase {
        comparison,
        mut results,
        ..
    } = judged?;
    let mut parts = Vec::new();
    for result in &mut results {
        let seen = app.redacted(result.observations.load()?.to_vec());
        let server = &*result.implementation;
        parts.extend(seen.first().map(|seen| {
            ServerReply {
                server: server.to_owned(),
                seen: seen.clone(),
                responses: responses.remove(server).unwrap_or_default(),
                earlier: app
                    .seat(server)
                    .map(|seat| seat.writes.borrow().clone())
                    .unwrap_or_default(),
            }
        }));
        (result.observations, result.repeats, result.wire) = (seen.into(), Vec::new(), Vec::new());
    }
    for (server, reason) in left_out {
        let result = results.push_mut(CaseResult::new("", server, &comparison, Status::Skipped));
        result.error = Some(reason);
    }
    results.sort_by_key(|result| {
        seats
            .iter()
            .position(|seat| seat.id() == result.implementation)
    });
    let made = Made { call, parts };
    note_write(&made, seats);
    let findings = seats.iter().zip(broken_before).flat_map(|(seat, before)| {
        let all = seat.findings().into_iter().enumerate();
        all.filter(move |(at, one)| before.get(*at).is_none_or(|old| old.count < one.count))
            .map(|(_, one)| one)
    });
    let view = view(
        app,
        &made,
        &app.redacted(comparison),
        &app.redacted(results),
        &app.redacted(findings.collect::<Vec<_>>()),
    );
    calls.keep(made);
    view
}

fn note_write(made: &Made, seats: &[Rc<OpenServer>]) {
    let took_it = |part: &&ServerReply| {
        part.seen.outcome == Outcome::Success && !made.call.is_read_only(seats)
    };
    let parts = Vec::from_iter(made.parts.iter().filter(took_it));
    let write = Rc::new(EarlierWrite {
        call: made.call.clone(),
        ids: parts
            .iter()
            .flat_map(|part| ids_in_answer(&part.seen))
            .collect(),
        is_interactive: made.call.task || parts.iter().any(|part| !part.responses.is_empty()),
    });
    for seat in seats
        .iter()
        .filter(|seat| parts.iter().any(|part| part.server == seat.id()))
    {
        seat.writes.borrow_mut().push(Rc::clone(&write));
    }
}

/// The person at the page, during one call.
struct Person<'a> {
    call: &'a str,
    seats: &'a [Rc<OpenServer>],
    cancelled: &'a CancellationToken,
    calls: &'a Calls,
    /// The call's number, if no other was running when it began.
    alone_as: Option<u64>,
}

impl ManualCaller for Person<'_> {
    fn stop<'a>(&'a self, server: &'a str) -> LocalBoxFuture<'a, Stop> {
        Box::pin(async move {
            let Some(seat) = self.seats.iter().find(|seat| seat.id() == server) else {
                return Stop::Cancelled;
            };
            tokio::select! {
                words = deadline(seat) => Stop::TimedOut(words),
                () = self.cancelled.cancelled() => Stop::Cancelled,
                () = seat.ended.cancelled() => Stop::Cancelled,
            }
        })
    }

    fn lose(&self, server: &str, reason: String) {
        if let Some(seat) = self.seats.iter().find(|seat| seat.id() == server) {
            seat.lost.get_or_init(|| reason);
        }
    }

    fn overlapped(&self) -> bool {
        self.alone_as != Some(self.calls.begun.get())
    }

    fn was_asked(&self) -> bool {
        self.seats
            .iter()
            .any(|seat| seat.attendant.has_answered(self.call))
    }
}

/// The run's timeout, with the clock stopped while the server waits for the person.
async fn deadline(seat: &OpenServer) -> String {
    let timeout = seat.session.settings().timeout;
    let mut waited = Duration::ZERO;
    while waited < timeout {
        let tick = Instant::now();
        tokio::time::sleep(CLOCK_TICK).await;
        if !seat.attendant.is_asking() {
            waited += tick.elapsed();
        }
    }
    format!("no reply within {timeout:?}")
}

fn view(
    app: &App,
    made: &Made,
    case: &Comparison,
    results: &[CaseResult],
    findings: &[Finding],
) -> Result<Value, ApiError> {
    let mut shown = case_view(case, results)?;
    let answers = shown["steps"][0]["answers"].as_array_mut();
    for answer in answers.into_iter().flatten() {
        let part = made.part(answer["servers"][0].as_str().unwrap_or_default())?;
        let path = format!("/files/calls/{}/{}", made.call.id, part.server);
        answer["media"] = json!(media(&part.seen));
        answer["resources"] = json!(resources(&part.seen));
        answer["link"] = app.guard.link(&path).into();
    }
    let ran = results.iter().filter(|one| one.status != Status::Skipped);
    let durations = ran.map(|one| (one.implementation.clone(), Value::from(one.duration)));
    Ok(json!({
        "id": made.call.id,
        "verdict": case.verdict,
        "groups": case.groups,
        "durations": Value::from_iter(durations),
        "findings": findings,
        "case": shown,
    }))
}
