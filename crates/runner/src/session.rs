use std::cell::{RefCell, RefMut};
use std::sync::{Arc, Mutex};

use mcp_parity_compare::SettingsError;
use mcp_parity_model::{Event, MergeInputs, Report, Run, RunKind};
use mcp_parity_spec::Implementation;
use tokio_util::sync::CancellationToken;

use crate::finish::AcceptUsage;
use crate::permission::LeftAlone;
use crate::secrets::find_secrets;
use crate::spool::Spool;
use crate::upstream::UpstreamUse;
use crate::{Judge, JudgedCase, Secrets, Server, Settings, environment};

/// Hears the events of a session.
pub type Listener = Arc<dyn Fn(Event<'_>) + Send + Sync>;

/// What all parts of a session share.
pub(crate) struct Context {
    pub(crate) settings: Settings,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) upstream: UpstreamUse,
    pub(crate) interrupt: CancellationToken,
    pub(crate) left_alone: Mutex<LeftAlone>,
    /// Only [`Context::emit`] calls it, so that it hears no secret.
    pub(crate) listener: Listener,
}

/// One command on some servers, from their preparation to the report.
pub struct Session {
    pub(crate) context: Arc<Context>,
    pub(crate) servers: Vec<Arc<Server>>,
    pub(crate) judge: RefCell<Judge>,
    /// By their positions in the report. They are put there when the session ends.
    pub(crate) cases: Vec<Option<JudgedCase>>,
    pub(crate) spool: Spool,
    pub(crate) accept_usage: AcceptUsage,
    pub(crate) basis: MergeInputs,
    pub(crate) report: Report,
}

impl Session {
    /// Starts nothing yet. Cancelling `interrupt` ends the work early, after its teardowns.
    pub fn new(
        command: RunKind,
        implementations: Vec<Implementation>,
        mut settings: Settings,
        listener: Listener,
        interrupt: CancellationToken,
    ) -> Result<Self, SettingsError> {
        settings.seals = command == RunKind::Diff;
        settings.is_test = command == RunKind::Test;
        // These two look at each server by itself.
        if settings.compared.is_empty() && !matches!(command, RunKind::Validate | RunKind::Init) {
            settings.set_compared(&implementations);
        }
        let judge = Judge::new(&settings.compare, &settings.accept)?;
        let mut run = Run::new(command);
        run.compare = settings.compare.clone();
        run.strict = settings.strict;
        run.base.clone_from(&settings.base);
        run.shard = settings.selection.share.as_ref().map(|share| share.shard);
        let report = Report::new(
            run,
            implementations.iter().map(|one| one.id.clone()).collect(),
        );
        let secrets = Arc::new(find_secrets(&implementations));
        let context = Arc::new(Context {
            upstream: UpstreamUse::new(&implementations, &settings),
            settings,
            secrets,
            interrupt,
            left_alone: Mutex::default(),
            listener,
        });
        context.emit(Event::Started {
            implementations: &report.implementations,
        });
        let server = |implementation| Arc::new(Server::new(implementation, Arc::clone(&context)));
        let servers = implementations.into_iter().map(server).collect();
        Ok(Self {
            context,
            servers,
            judge: RefCell::new(judge),
            cases: Vec::new(),
            spool: Spool::default(),
            accept_usage: AcceptUsage::default(),
            basis: MergeInputs::default(),
            report,
        })
    }

    pub(crate) fn judge(&self) -> RefMut<'_, Judge> {
        self.judge.borrow_mut()
    }

    pub fn servers(&self) -> &[Arc<Server>] {
        &self.servers
    }

    pub fn settings(&self) -> &Settings {
        &self.context.settings
    }

    /// Has the report tell of something that is no finding.
    pub fn add_notice(&mut self, notice: String) {
        self.report.notices.push(notice);
    }

    /// Runs `work` to its end, or drops it at an interrupt.
    pub async fn until_interrupted<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.context.interrupt.run_until_cancelled(work).await
    }
}

/// Tells, before anything starts, why an implementation's URL or credentials cannot be used.
pub fn check_address(implementation: &Implementation) -> Result<(), String> {
    let Some(remote) = &implementation.remote else {
        return Ok(());
    };
    mcp_parity_protocol::auth::Options::new(&remote.oauth).map_err(|error| error.to_string())?;
    let scope = environment::preview_scope(implementation);
    crate::remote::address(remote, &scope)
        .map(drop)
        .map_err(|mut problem| {
            find_secrets(std::slice::from_ref(implementation)).remove_from(&mut problem);
            problem
        })
}

/// An implementation's command line or URL, with its secrets removed.
pub fn shown_target(implementation: &Implementation) -> String {
    let mut target = implementation.target();
    find_secrets(std::slice::from_ref(implementation)).remove_from(&mut target);
    target
}
