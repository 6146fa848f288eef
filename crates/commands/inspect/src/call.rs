//! One request to several servers at once, judged as a case would be.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use mcp_parity_model::{CaseResult, Comparison, Json, Observation, Status, StepSummary};
use mcp_parity_report::case_view;
use mcp_parity_runner::{Connection, Permission};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::spawn_local;
use tokio_util::sync::CancellationToken;

use crate::app::App;
use crate::catalog::Kind;
use crate::desk::Response;
use crate::http::{Body, JSON, Refusal};
use crate::media::media;
use crate::seat::Seat;

/// How many calls can still be saved or downloaded, of the user's and of the cards' each.
const KEPT_CALLS: usize = 12;
const CLOCK_TICK: Duration = Duration::from_millis(50);

/// What is asked of each server.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Call {
    /// Chosen by the page, to follow and cancel it. It is the progress token too.
    id: String,
    pub(crate) kind: Kind,
    /// For a resource or a template, the URI.
    pub(crate) name: String,
    /// Sent exactly, even if it is not JSON.
    pub(crate) arguments: Option<String>,
    pub(crate) servers: Option<Vec<String>>,
    /// Nobody pressed a button for it, so it must be read-only.
    #[serde(default)]
    unattended: bool,
}

/// A call that is over, without secrets in what came back.
pub(crate) struct Made {
    pub(crate) call: Call,
    pub(crate) parts: Vec<Part>,
}

/// One server that answered, or failed to.
pub(crate) struct Part {
    pub(crate) server: String,
    pub(crate) seen: Observation,
    pub(crate) responses: Vec<Response>,
}

#[derive(Default)]
pub(crate) struct Calls {
    running: RefCell<HashMap<String, CancellationToken>>,
    begun: Cell<u64>,
    kept: RefCell<VecDeque<Rc<Made>>>,
}

impl Calls {
    pub(crate) fn cancel(&self, id: &str) {
        let running = self.running.borrow();
        running.get(id).into_iter().for_each(|call| call.cancel());
    }

    pub(crate) fn made(&self, id: &str) -> Result<Rc<Made>, Refusal> {
        let kept = self.kept.borrow();
        let found = kept.iter().find(|made| made.call.id == id).cloned();
        found.ok_or_else(|| "This call is no longer kept. Make it again.".into())
    }

    pub(crate) fn whole_answer(&self, id: &str, server: &str) -> Result<Body, Refusal> {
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
    pub(crate) fn part(&self, server: &str) -> Result<&Part, Refusal> {
        let found = self.parts.iter().find(|part| part.server == server);
        found.ok_or_else(|| format!("`{server}` took no part in this call.").into())
    }
}

impl Call {
    /// The method, and the member of its params that holds the name.
    pub(crate) fn method(&self) -> (&'static str, &'static str) {
        match self.kind {
            Kind::Tool => ("tools/call", "name"),
            Kind::Prompt => ("prompts/get", "name"),
            Kind::Resource | Kind::Template => ("resources/read", "uri"),
        }
    }

    fn is_read_only(&self, seats: &[Rc<Seat>]) -> bool {
        // Text that is not JSON could close the arguments and name another tool.
        let is_json = (self.arguments.iter()).all(|text| Json::parse(text).is_ok());
        let listed = seats
            .iter()
            .filter_map(|seat| Kind::Tool.definition(seat, &self.name));
        let listed = Vec::from_iter(listed);
        let is_harmless = || Permission::default().check(&self.name, &listed).is_ok();
        is_json && (self.kind != Kind::Tool || is_harmless())
    }
}

/// Gives null for an unattended call that is not read-only.
pub(crate) async fn make(app: &Rc<App>, call: Call) -> Result<Value, Refusal> {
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
    // A page that goes away drops this future; the task then tells the servers.
    let _on_leaving = cancelled.clone().drop_guard();
    let app = Rc::clone(app);
    spawn_local(async move { ask_all(&app, call, &seats, &cancelled).await }).await?
}

async fn ask_all(
    app: &App,
    call: Call,
    seats: &[Rc<Seat>],
    cancelled: &CancellationToken,
) -> Result<Value, Refusal> {
    let calls = &app.calls;
    calls.begun.update(|count| count + 1);
    let (number, began_alone) = (calls.begun.get(), calls.running.borrow().len() == 1);
    let mut case = Comparison::new("general", &call.name, "call");
    case.steps.push(StepSummary::default());
    let asking = seats.iter().map(|seat| ask(seat, &call, &case, cancelled));
    let (mut results, mut parts): (Vec<_>, Vec<_>) = join_all(asking).await.into_iter().unzip();
    calls.running.borrow_mut().remove(&call.id);

    if !began_alone || calls.begun.get() != number {
        for part in parts.iter_mut().flatten() {
            if !std::mem::take(&mut part.seen.files).is_empty() {
                let note = "Files changed while another call ran, so they were not compared.";
                case.note = Some(note.to_owned());
            }
        }
    }
    let fill = |results: &mut [CaseResult], parts: &[Option<Part>]| {
        for (result, part) in results.iter_mut().zip(parts) {
            result.observations = Vec::from_iter(part.iter().map(|part| part.seen.clone())).into();
        }
    };
    fill(&mut results, &parts);
    app.judge.borrow_mut().compare_case(&mut case, &results)?;
    let redacted = |part: Part| Part {
        seen: app.redacted(part.seen),
        ..part
    };
    let parts = Vec::from_iter(parts.into_iter().map(|part| part.map(redacted)));
    fill(&mut results, &parts);
    let parts = parts.into_iter().flatten().collect();
    let made = Made { call, parts };
    let view = view(app, &made, &app.redacted(case), &results);
    calls.keep(made);
    view
}

async fn ask(
    seat: &Seat,
    call: &Call,
    case: &Comparison,
    cancelled: &CancellationToken,
) -> (CaseResult, Option<Part>) {
    let left_out = |reason: &str| {
        let mut result = CaseResult::new("", seat.id(), case, Status::Skipped);
        result.error = Some(reason.to_owned());
        (result, None)
    };
    let connection = match seat.ready() {
        Ok(connection) => connection,
        Err(reason) => return left_out(&reason),
    };
    if call.kind == Kind::Tool && call.kind.definition(seat, &call.name).is_none() {
        return left_out("the server does not list this tool");
    }
    let mut result = CaseResult::new("", seat.id(), case, Status::Passed);
    let is_withdrawn = Cell::new(false);
    let stop = async {
        tokio::select! {
            reason = deadline(seat) => return reason,
            () = cancelled.cancelled() => is_withdrawn.set(true),
            () = seat.ended.cancelled() => is_withdrawn.set(true),
        }
        String::new()
    };
    seat.attendant.begin(&call.id);
    let (seen, duration) = connection.observe(request(&connection, call), stop).await;
    let responses = seat.attendant.end(&call.id);
    if is_withdrawn.get() {
        return left_out("the call was cancelled");
    }
    result.revision = Some(connection.revision());
    result.duration = duration.as_secs_f64() * 1000.0;
    let part = Part {
        server: seat.id().to_owned(),
        seen,
        responses,
    };
    (result, Some(part))
}

fn request(connection: &Connection, call: &Call) -> mcp_parity_protocol::Request {
    let (method, key) = call.method();
    let meta = Json::object([("progressToken", call.id.as_str().into())]);
    let params = Json::object([(key, call.name.as_str().into()), ("_meta", meta)]);
    let mut request = connection.new_request(method, Some(params));
    request.exact_arguments.clone_from(&call.arguments);
    request.log_level = connection.declares("logging").then_some("debug");
    request.timeout = Duration::MAX;
    request
}

/// The run's timeout, with the clock stopped while the server waits for the person.
async fn deadline(seat: &Seat) -> String {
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
) -> Result<Value, Refusal> {
    let mut shown = case_view(case, results)?;
    let answers = shown["steps"][0]["answers"].as_array_mut();
    for answer in answers.into_iter().flatten() {
        let part = made.part(answer["servers"][0].as_str().unwrap_or_default())?;
        let path = format!("/files/calls/{}/{}", made.call.id, part.server);
        answer["media"] = json!(media(&part.seen));
        answer["link"] = app.guard.link(&path).into();
    }
    let ran = results.iter().filter(|one| one.status != Status::Skipped);
    let durations = ran.map(|one| (one.implementation.clone(), Value::from(one.duration)));
    Ok(json!({
        "id": made.call.id,
        "verdict": case.verdict,
        "groups": case.groups,
        "durations": Value::from_iter(durations),
        "case": shown,
    }))
}
