//! What the commands that start servers share: settings, signals, progress and the report.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use mcp_parity_model::{Event, Exit, Report, RunKind};
use mcp_parity_report::{InertWriter, Progress};
use mcp_parity_runner::{Listener, Session, Settings};
use mcp_parity_secrets::Secrets;
use mcp_parity_spec::{Config, Implementation, Spec};
use tokio_util::sync::CancellationToken;

use crate::args::{GlobalArgs, RunArgs, is_switched_on};
use crate::output::Output;
use crate::problem::Problem;

pub(crate) struct Execution<'a> {
    pub(crate) command: RunKind,
    pub(crate) project: PathBuf,
    pub(crate) output: Output<'a>,
    pub(crate) servers: Vec<Implementation>,
    pub(crate) settings: Settings,
    /// Show no progress.
    pub(crate) quiet: bool,
}

impl<'a> Execution<'a> {
    /// `named` are the servers that the command line names; none stands for the config's.
    pub(crate) fn new(
        command: RunKind,
        global: &'a GlobalArgs,
        run: &'a RunArgs,
        config: &'a Config,
        named: &[String],
    ) -> Result<Self, Problem> {
        let servers = crate::servers::resolve(config, named, run)?;
        Self::of_servers(command, global, run, config, named, servers)
    }

    /// As [`Self::new`], for servers that are resolved already.
    pub(crate) fn of_servers(
        command: RunKind,
        global: &'a GlobalArgs,
        run: &'a RunArgs,
        config: &'a Config,
        named: &[String],
        mut servers: Vec<Implementation>,
    ) -> Result<Self, Problem> {
        let mut settings = settings(run, config)?;
        settings.require_all |= !named.is_empty();
        // Some of the config's servers get the isolation that they would get with the rest.
        let is_part =
            run.command.is_empty() && named.iter().all(|id| settings.configured.contains(id));
        if is_part && !named.is_empty() && matches!(command, RunKind::Test | RunKind::Bench) {
            settings.set_compared(config.enabled());
        }
        if let Some(fixture) = &run.fixture {
            if !fixture.is_dir() {
                return Err(Problem::Usage(format!(
                    "--fixture {}: there is no such folder",
                    fixture.display()
                )));
            }
            servers
                .iter_mut()
                .for_each(|server| server.fixture = Some(fixture.clone()));
        }
        let output_dir = run.output_dir.as_deref().or(config.reports.as_deref());
        Ok(Self {
            command,
            project: config.project(),
            output: Output::new(global, output_dir),
            servers,
            settings,
            quiet: false,
        })
    }

    /// Seals the servers if a case that is to run asks for that.
    pub(crate) fn seal_for(&mut self, specs: &[Spec]) {
        let selection = &self.settings.selection;
        if specs.iter().any(|spec| {
            spec.cases
                .iter()
                .any(|case| case.seal && selection.selects(spec, case))
        }) {
            for server in &mut self.servers {
                server.isolation.seal.get_or_insert(true);
            }
        }
    }

    /// Reads the recordings and OpenAPI documents that `specs` name, or with none, those of the run.
    pub(crate) fn check_upstream(&self, specs: &[Spec]) -> Result<(), Problem> {
        let steps = specs
            .iter()
            .flat_map(|spec| &spec.cases)
            .flat_map(|case| &case.steps);
        let own = self.settings.upstream.iter().filter(|_| specs.is_empty());
        let all = steps.filter_map(|step| step.upstream.as_deref()).chain(own);
        // While recording, neither is used.
        mcp_parity_upstream::check_files(all.filter(|_| self.settings.recorder.is_none()))
            .map_err(Problem::Usage)
    }

    /// Does `work` in a session, and tells the outcome.
    pub(crate) fn run(self, work: impl AsyncFnOnce(&mut Session)) -> Result<Exit, Problem> {
        Ok(self.report(work)?.exit_code)
    }

    /// As [`Self::run`], for a caller that needs more than the exit code.
    pub(crate) fn report(self, work: impl AsyncFnOnce(&mut Session)) -> Result<Report, Problem> {
        self.judged_report(work, |_, _| {})
    }

    /// As [`Self::report`], with `judge` completing the report before it is told.
    pub(crate) fn judged_report(
        self,
        work: impl AsyncFnOnce(&mut Session),
        judge: impl FnOnce(&mut Report, &Secrets),
    ) -> Result<Report, Problem> {
        self.output.check(&[])?;
        let (recorder, mut saved) = (self.settings.recorder.clone(), Ok(None));
        self.check_upstream(&[])?;
        let judge = |report: &mut Report, secrets: &Secrets| {
            if let Some(recorder) = recorder {
                saved = recorder.save(secrets);
                let nothing = || "Nothing was recorded: no server sent a request.".to_owned();
                report.notices.extend(
                    saved
                        .as_ref()
                        .ok()
                        .map(|told| told.clone().unwrap_or_else(nothing)),
                );
            }
            judge(report, secrets);
        };
        let report = self.untold(
            self.command,
            self.servers.clone(),
            self.settings.clone(),
            work,
            judge,
        )?;
        let report = self.tell(report)?;
        saved?;
        Ok(report)
    }

    /// Does `work` in a session of these servers, with progress but no output.
    pub(crate) fn untold(
        &self,
        command: RunKind,
        servers: Vec<Implementation>,
        settings: Settings,
        work: impl AsyncFnOnce(&mut Session),
        judge: impl FnOnce(&mut Report, &Secrets),
    ) -> Result<Report, Problem> {
        let (progress, is_quiet) = (Arc::new(Progress::new(self.output.detail)), self.quiet);
        let listener = Arc::clone(&progress);
        let listener = Arc::new(move |event: Event<'_>| {
            if !is_quiet {
                listener.on_event(event);
            }
        });
        let report = in_judged_session(command, servers, settings, listener, work, judge)?;
        progress.finish();
        Ok(report)
    }

    pub(crate) fn tell(&self, mut report: Report) -> Result<Report, Problem> {
        if matches!(self.command, RunKind::Test | RunKind::Diff) {
            // Without a cache, `parity accept` still takes --report.
            let _ = crate::last_report::keep(&self.project, &report);
        }
        self.output.tell(&mut report)?;
        Ok(report)
    }
}

/// The config's, under the flags and variables that all commands share.
pub(crate) fn settings(run: &RunArgs, config: &Config) -> Result<Settings, Problem> {
    crate::accept::check_rules(&config.accept)?;
    let mut settings = Settings::new(config);
    settings.timeout = run.timeout.unwrap_or(settings.timeout);
    settings.protocol = run.protocol.unwrap_or_default();
    settings.strict = run.strict;
    settings.upstream = run.upstream.over(config.upstream.as_ref());
    if let Some(limit) = run.parallel_impls {
        settings.parallel_implementations = limit.get();
    }
    settings.require_all = is_switched_on("CI");
    settings.require_programs = is_switched_on("CI");
    let debug = std::env::var("DEBUG").unwrap_or_default();
    settings.wire_log = debug
        .split([',', ' '])
        .any(|topic| topic == "*" || topic.starts_with("mcp:"));
    Ok(settings)
}

/// Does `work` in a session that signals interrupt.
pub(crate) fn in_session(
    command: RunKind,
    servers: Vec<Implementation>,
    settings: Settings,
    listener: Listener,
    work: impl AsyncFnOnce(&mut Session),
) -> Result<Report, Problem> {
    in_judged_session(command, servers, settings, listener, work, |_, _| {})
}

fn in_judged_session(
    command: RunKind,
    servers: Vec<Implementation>,
    settings: Settings,
    listener: Listener,
    work: impl AsyncFnOnce(&mut Session),
    judge: impl FnOnce(&mut Report, &Secrets),
) -> Result<Report, Problem> {
    let interrupt = CancellationToken::new();
    let session = block_on(async {
        let mut signals = Signals::new()?;
        let mut session = Session::new(
            command,
            servers,
            settings,
            Arc::clone(&listener),
            interrupt.clone(),
        )?;
        let impatience = async {
            signals.next().await;
            listener(Event::Interrupted);
            interrupt.cancel();
            signals.next().await;
        };
        // A second signal drops the work, which kills the servers and skips the teardowns.
        tokio::select! {
            biased;
            () = impatience => {}
            () = work(&mut session) => {}
        }
        Ok(session)
    })?;
    Ok(session.finish_with(judge))
}

/// On one thread, which keeps the deadlines.
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T, Problem>>) -> Result<T, Problem> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().build()?.block_on(work)
}

/// Writes to stdout. A reader that has gone away, as `head` does, is no error.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = InertWriter::new(BufWriter::new(anstream::stdout().lock()));
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Servers are in process groups of their own, so only parity hears these.
#[cfg(unix)]
pub(crate) struct Signals([tokio::signal::unix::Signal; 3]);

#[cfg(unix)]
impl Signals {
    pub(crate) fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
            signal(SignalKind::hangup())?,
        ]))
    }

    pub(crate) async fn next(&mut self) {
        let [interrupt, terminate, hangup] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    }
}

#[cfg(windows)]
pub(crate) struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    pub(crate) fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    pub(crate) async fn next(&mut self) {
        self.0.recv().await;
    }
}
