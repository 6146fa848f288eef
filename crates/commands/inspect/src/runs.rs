//! `test`, `validate`, `gate` and `diff`, started from the page. One runs at a time, on processes
//! and a thread of its own, so that it neither disturbs the playground nor waits for it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mcp_parity_model::{Event, Report, RunKind, ServerStatus, excerpt};
use mcp_parity_runner::{Listener, Session};
use mcp_parity_spec::Spec;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio_util::sync::CancellationToken;

use crate::app::App;
use crate::http::ApiError;
use crate::specs::{configured_specs, file_name};

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum OrderedCommand {
    Test,
    Validate,
    Gate,
    Diff,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct RunRequest {
    command: OrderedCommand,
    servers: Vec<String>,
    /// One of the config's spec files, for `test`.
    spec: Option<String>,
    /// As `--allow-tools`.
    #[serde(default)]
    allow_tools: Vec<String>,
}

#[derive(Default, Serialize)]
struct RunProgress {
    /// Counts the runs, so that the page can tell one from the next.
    number: u64,
    command: String,
    running: bool,
    /// What each server is doing.
    servers: BTreeMap<String, String>,
    total: Option<usize>,
    judged: usize,
    failed: usize,
    /// The id of its report, once there is one.
    report: Option<String>,
    error: Option<String>,
}

#[derive(Default)]
pub(crate) struct Runs {
    progress: Arc<Mutex<RunProgress>>,
    current: RefCell<Option<(CancellationToken, JoinHandle<()>)>>,
}

fn locked(progress: &Mutex<RunProgress>) -> MutexGuard<'_, RunProgress> {
    progress.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runs {
    pub(crate) fn view(&self) -> Value {
        let mut progress = locked(&self.progress);
        let current = self.current.borrow();
        progress.running = current.as_ref().is_some_and(|(_, run)| !run.is_finished());
        json!(Some(&*progress).filter(|progress| progress.number > 0))
    }

    pub(crate) fn stop(&self) {
        self.current.borrow().iter().for_each(|run| run.0.cancel());
    }

    /// Waits for the teardowns.
    pub(crate) async fn end(&self) {
        self.stop();
        if let Some((_, run)) = self.current.take() {
            let _ = run.await;
        }
    }
}

pub(crate) fn start(app: &App, order: RunRequest) -> Result<(), ApiError> {
    if app.runs.view()["running"] == true {
        return Err(ApiError::new(409, "A run is still going on."));
    }
    let seats = app.chosen(Some(&order.servers))?;
    if order.command == OrderedCommand::Diff && seats.len() < 2 {
        return Err("`diff` needs two servers or more.".into());
    }
    let config = &app.options.config;
    let mut specs = if order.command == OrderedCommand::Test {
        // Specs that run on other servers than the config's may name any.
        let known = Vec::from_iter(config.implementations.iter().map(|one| one.id.clone()));
        let is_configured = order.servers.iter().all(|id| known.contains(id));
        config.load_specs(&config.specs, is_configured.then_some(&known))?
    } else {
        configured_specs(app)?
    };
    if let Some(file) = &order.spec {
        specs.retain(|spec| file_name(app, spec).as_ref() == Some(file));
    }
    if order.command == OrderedCommand::Test && specs.is_empty() {
        return Err("There are no specs. List their folder under `specs` in parity.yaml.".into());
    }
    let mut settings = app.options.settings.clone();
    settings.permission.allow.extend(order.allow_tools);
    // No command line names a server that the page has added.
    settings.rerun.take_if(|_| {
        order
            .servers
            .iter()
            .any(|id| app.options.servers.iter().all(|given| given.id != *id))
    });
    settings.all_specs = order.command == OrderedCommand::Test && order.spec.is_none();
    let servers = Vec::from_iter(seats.iter().map(|seat| seat.implementation.clone()));

    let (command, progress) = (order.command, Arc::clone(&app.runs.progress));
    let kind = match command {
        OrderedCommand::Test => RunKind::Test,
        OrderedCommand::Validate => RunKind::Validate,
        OrderedCommand::Gate => RunKind::Gate,
        OrderedCommand::Diff => RunKind::Diff,
    };
    let number = locked(&progress).number + 1;
    *locked(&progress) = RunProgress {
        number,
        command: kind.to_string(),
        ..RunProgress::default()
    };
    let (interrupt, reports) = (CancellationToken::new(), Arc::clone(&app.reports));
    let (stop, project) = (interrupt.clone(), app.project.root.clone());
    let run = spawn_blocking(move || {
        let attempt = || {
            let session = Session::new(kind, servers, settings, listener(&progress), interrupt)?;
            let mut runtime = tokio::runtime::Builder::new_current_thread();
            let report = (runtime.enable_all().build()?).block_on(work(command, session, specs));
            let id = reports.add(&report)?;
            locked(&progress).report = Some(id);
            crate::history::remember(&report, &project)
        };
        let error = attempt().err().map(|refusal| refusal.message);
        locked(&progress).error = error;
    });
    app.runs.current.replace(Some((stop, run)));
    Ok(())
}

async fn work(command: OrderedCommand, mut session: Session, specs: Vec<Spec>) -> Report {
    let mut probes = mcp_parity_validate::Options::default();
    probes.specs = &specs;
    match command {
        OrderedCommand::Test => {
            let cases = specs.iter().map(|spec| spec.cases.len()).sum();
            session.test(specs, Some(cases)).await;
            session.finish()
        }
        OrderedCommand::Validate => mcp_parity_validate::validation_report(session, probes).await,
        OrderedCommand::Gate => {
            let mut options = mcp_parity_gate::Options::default();
            options.probes = probes;
            mcp_parity_gate::gate_report(session, options, &Default::default()).await
        }
        OrderedCommand::Diff => {
            let mut options = mcp_parity_diff::Options::default();
            options.specs = specs;
            mcp_parity_diff::diff(session, &options).await
        }
    }
}

fn listener(progress: &Arc<Mutex<RunProgress>>) -> Listener {
    let progress = Arc::clone(progress);
    Arc::new(move |event| {
        let mut progress = locked(&progress);
        let (server, doing) = match event {
            Event::Preparing { implementation } => (implementation, "preparing"),
            Event::Starting { implementation } => (implementation, "starting"),
            Event::Server(record) if record.status == ServerStatus::Ready => {
                (record.id.as_str(), "at work")
            }
            Event::Server(record) => (&*record.id, record.reason.as_deref().unwrap_or("not ready")),
            Event::CaseStarted {
                implementation,
                case_id,
            } => (implementation, case_id),
            Event::Running { cases, .. } => return progress.total = cases,
            Event::CaseJudged {
                comparison,
                results,
                is_revised: false,
            } => {
                let has_failed = results.iter().any(|result| result.status.fails());
                progress.failed += usize::from(has_failed || comparison.verdict.fails());
                return progress.judged += 1;
            }
            _ => return,
        };
        (progress.servers).insert(server.to_owned(), excerpt(doing, 200));
    })
}
