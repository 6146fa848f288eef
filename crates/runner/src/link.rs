use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use mcp_parity_model::{
    Circumstance, Direction, Event, Finding, Frame, Json, Shutdown, Traffic, WireMessage, excerpt,
};
use mcp_parity_process::{Launch, LaunchError, OutputPosition, Process, Stopped};
use mcp_parity_protocol::{Client, Endpoint, Observer, Peer, Profile, Reply};
use mcp_parity_rules::{Watched, Watcher};
use tokio::io::{AsyncRead, AsyncWrite};

use crate::gaps;
use crate::{Environment, Server, StartError};

type SharedWatcher = Arc<Mutex<Option<Watcher>>>;

/// One client of a server, with the rules watching.
///
/// Dropping it kills its process, and hands the findings to the [`Server`].
pub struct WatchedClient {
    client: Client,
    /// Absent for a server that parity did not launch.
    process: Option<Arc<Process>>,
    /// Over HTTP, a process may outlive one link and serve the next.
    owns_process: AtomicBool,
    watcher: SharedWatcher,
    pub(crate) server: Arc<Server>,
    /// Last, so that the process is dead before its folders go.
    pub(crate) environment: Arc<Environment>,
}

struct ProcessPeer(Arc<Process>);

impl Peer for ProcessPeer {
    fn exited(&self) -> Reply<'_, String> {
        Box::pin(self.0.exited())
    }

    fn stderr(&self) -> String {
        self.0.stderr_since(OutputPosition::default())
    }
}

impl WatchedClient {
    pub(crate) fn spawn(
        server: &Arc<Server>,
        environment: &Arc<Environment>,
        launch: &Launch,
        profile: &Profile,
    ) -> Result<Self, LaunchError> {
        #[cfg(test)]
        if let Some(memory) = &server.context.settings.in_memory {
            let (output, input) = tokio::io::split(memory.start(server.id()));
            return Ok(Self::over_stdio(
                server,
                environment,
                (input, output),
                memory.clone(),
                profile,
            ));
        }
        let (process, pipes) = Process::spawn(launch)?;
        let process = Arc::new(process);
        let peer = ProcessPeer(Arc::clone(&process));
        let mut link = Self::over_stdio(
            server,
            environment,
            (pipes.stdin, pipes.stdout),
            peer,
            profile,
        );
        link.process = Some(process);
        Ok(link)
    }

    fn over_stdio(
        server: &Arc<Server>,
        environment: &Arc<Environment>,
        (stdin, stdout): (
            impl AsyncWrite + Unpin + Send + 'static,
            impl AsyncRead + Unpin + Send + 'static,
        ),
        peer: impl Peer,
        profile: &Profile,
    ) -> Self {
        let watcher = watcher_of(server);
        let observer = observer(Arc::clone(server), Arc::clone(&watcher));
        let limits = server.context.settings.limits;
        Self {
            client: Client::over_stdio(stdin, stdout, peer, profile.clone(), limits, observer),
            process: None,
            owns_process: true.into(),
            watcher,
            server: Arc::clone(server),
            environment: Arc::clone(environment),
        }
    }

    pub(crate) fn over_http(
        server: &Arc<Server>,
        environment: &Arc<Environment>,
        endpoint: Endpoint,
        process: Option<Arc<Process>>,
        profile: &Profile,
    ) -> Result<Self, StartError> {
        let watcher = watcher_of(server);
        let peer = process
            .clone()
            .map(|process| Box::new(ProcessPeer(process)) as Box<dyn Peer>);
        let observer = observer(Arc::clone(server), Arc::clone(&watcher));
        let client = Client::over_http(
            endpoint,
            peer,
            profile.clone(),
            server.context.settings.limits,
            observer,
        )
        .map_err(StartError::unavailable)?;
        Ok(Self {
            client,
            process,
            owns_process: false.into(),
            watcher,
            server: Arc::clone(server),
            environment: Arc::clone(environment),
        })
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub(crate) fn process(&self) -> Option<&Arc<Process>> {
        self.process.as_ref()
    }

    /// From now on the process ends with this link.
    pub(crate) fn own_process(&mut self) {
        self.owns_process = true.into();
    }

    /// If the process was to end with `earlier`, it now ends with this link.
    pub(crate) fn inherit_process(&mut self, earlier: &Self) {
        self.owns_process = earlier.owns_process.swap(false, Ordering::Relaxed).into();
    }

    fn owned_process(&self) -> Option<&Process> {
        self.process
            .as_deref()
            .filter(|_| self.owns_process.load(Ordering::Relaxed))
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.process().is_some_and(|process| process.is_idle())
    }

    pub(crate) fn stderr_mark(&self) -> OutputPosition {
        self.process()
            .map(|process| process.stderr_mark())
            .unwrap_or_default()
    }

    pub(crate) fn stderr_since(&self, mark: OutputPosition) -> String {
        self.process()
            .map(|process| process.stderr_since(mark))
            .unwrap_or_default()
    }

    /// The end of the server's stderr.
    pub fn stderr(&self) -> String {
        self.stderr_since(OutputPosition::default())
    }

    /// Ends the conversation. A stdio server may then end by itself before it is made to.
    pub async fn stop(&self) {
        // A server that outlived its stdin once is not waited for again.
        let may_exit = self.client.endpoint().is_none()
            && self.client.closed().is_none()
            && self.server.lingers.get().is_none();
        let Some(process) = self.owned_process().filter(|_| may_exit) else {
            return self.terminate().await;
        };
        self.client.hang_up();
        self.record_stop(process.stop().await);
    }

    /// Closes a stdio server's input, and tells whether it then exits by itself. It has until
    /// `limit` while it works, whatever its earlier processes did.
    pub(crate) async fn exits_within(&self, limit: Duration) -> bool {
        let is_open = self.client.closed().is_none();
        let Some(process) = self.owned_process().filter(|_| is_open) else {
            self.terminate().await;
            return true;
        };
        self.client.hang_up();
        let stopped = process.stop_within(limit).await;
        let exited = stopped.signal.is_none();
        self.record_stop(stopped);
        exited
    }

    fn record_stop(&self, stopped: Stopped) {
        if stopped.signal.is_some() {
            self.server.lingers.get_or_init(|| ());
        }
        let mut shutdown = Shutdown::default();
        shutdown.survivors = stopped.survivors;
        shutdown.signal = stopped.signal.map(str::to_owned);
        shutdown.waited = stopped.waited;
        self.client.record(&Traffic::Stopped(shutdown));
    }

    /// Ends the conversation and its process, without blame for how that goes.
    pub async fn terminate(&self) {
        self.client.close().await;
        if let Some(process) = self.owned_process() {
            process.terminate().await;
        }
    }

    /// The rules that it has broken so far. A later list begins with the same findings.
    pub fn findings(&self) -> Vec<Finding> {
        let watcher = self.watcher.lock().unwrap_or_else(PoisonError::into_inner);
        let mut findings = Vec::from_iter(watcher.iter().flat_map(Watcher::findings).cloned());
        self.environment.mask(&mut findings, None);
        findings
    }

    /// What the rules have seen. They stop watching, and the server hears nothing of it.
    pub(crate) fn take_watched(&self) -> Option<Watched> {
        let watcher = self
            .watcher
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        let mut watched = watcher?.finish();
        self.environment.mask(&mut watched.findings, None);
        Some(watched)
    }
}

impl Drop for WatchedClient {
    fn drop(&mut self) {
        self.client.hang_up();
        self.owned_process().into_iter().for_each(Process::kill);
        if let Some(watched) = self.take_watched() {
            self.server.add_watched(watched);
        }
    }
}

fn watcher_of(server: &Server) -> SharedWatcher {
    let watcher = Watcher::new(server.id()).within(server.context.settings.limits);
    Arc::new(Mutex::new(Some(watcher)))
}

fn log_message(traffic: &Traffic) -> Option<String> {
    let Traffic::Received(frame) = traffic else {
        return None;
    };
    let message = frame.json.as_ref()?;
    let is_log = message.str_at("method")? == "notifications/message";
    message
        .get("params")
        .filter(|_| is_log)
        .map(ToString::to_string)
}

fn observer(server: Arc<Server>, watcher: SharedWatcher) -> Observer {
    Box::new(move |traffic| {
        server.isolation_log().observe(traffic);
        if let Some(gap) = gaps::of_traffic(server.id(), traffic) {
            server.log().add_gap(gap);
        }
        if let Some(watcher) = &mut *watcher.lock().unwrap_or_else(PoisonError::into_inner) {
            watcher.observe(traffic);
            if let Some(secret) =
                log_message(traffic).and_then(|log| server.context.secrets.search(&log))
            {
                watcher.observe(&Traffic::Noticed(Circumstance::Logged(secret)));
            }
        }
        match traffic {
            _ if !server.context.settings.wire_log => {}
            Traffic::Sent(frame) => announce(&server, Direction::Sent, frame),
            Traffic::Received(frame) => announce(&server, Direction::Received, frame),
            _ => {}
        }
    })
}

fn announce(server: &Server, direction: Direction, frame: &Frame) {
    let secrets = &server.context.secrets;
    let shown = |mut text: String| {
        secrets.remove_from(&mut text);
        excerpt(&text, 200)
    };
    let json = frame.json.as_ref().unwrap_or(&Json::Null);
    let id = json.get("id").map(|id| shown(id.to_string()));
    let method = json.str_at("method").map(|name| shown(name.to_owned()));
    let is_error = json.get("result").and_then(|result| result.get("isError"));
    let message = WireMessage::new(direction, frame);
    server.context.emit(Event::Wire {
        implementation: server.id(),
        message: &message,
        id: id.as_deref(),
        method: method.as_deref(),
        is_refusal: json.get("error").is_some() || is_error == Some(&Json::Bool(true)),
    });
}
