use std::sync::{Arc, Mutex, PoisonError};

use mcp_parity_model::{Direction, Event, Shutdown, Traffic, WireMessage};
use mcp_parity_process::{Launch, LaunchError, Mark, Process};
use mcp_parity_protocol::{Client, Observer, Peer, Profile};
use mcp_parity_rules::{Watched, Watcher};

use crate::{Place, Server};

type SharedWatcher = Arc<Mutex<Option<Watcher>>>;

/// One process of a server, with a client attached and the rules watching.
///
/// Dropping it kills the process, and hands the findings to the [`Server`].
pub struct Link {
    client: Client,
    process: Arc<Process>,
    watcher: SharedWatcher,
    pub(crate) server: Arc<Server>,
    /// Last, so that the process is dead before its folders go.
    pub(crate) place: Arc<Place>,
}

struct ProcessPeer(Arc<Process>);

impl Peer for ProcessPeer {
    async fn exited(&self) -> String {
        self.0.exited().await
    }

    fn stderr(&self) -> String {
        self.0.stderr_since(Mark::default())
    }
}

impl Link {
    pub(crate) fn spawn(
        server: &Arc<Server>,
        place: &Arc<Place>,
        launch: &Launch,
        profile: &Profile,
    ) -> Result<Self, LaunchError> {
        let (process, pipes) = Process::spawn(launch)?;
        let process = Arc::new(process);
        let watcher = Arc::new(Mutex::new(Some(Watcher::new(server.id()))));
        let client = Client::over_stdio(
            pipes.stdin,
            pipes.stdout,
            ProcessPeer(Arc::clone(&process)),
            profile.clone(),
            observer(Arc::clone(server), Arc::clone(&watcher)),
        );
        Ok(Self {
            client,
            process,
            watcher,
            server: Arc::clone(server),
            place: Arc::clone(place),
        })
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub(crate) fn process(&self) -> &Process {
        &self.process
    }

    /// The end of the server's stderr.
    pub fn stderr(&self) -> String {
        self.process.stderr_since(Mark::default())
    }

    /// Closes the server's stdin, and lets it end by itself before it is made to.
    pub async fn stop(&self) {
        // A server that outlived its stdin once is not waited for again.
        if self.client.closed().is_some() || self.server.lingers.get().is_some() {
            return self.terminate().await;
        }
        self.client.hang_up();
        let stopped = self.process.stop().await;
        if stopped.signal.is_some() {
            self.server.lingers.get_or_init(|| ());
        }
        let mut shutdown = Shutdown::default();
        shutdown.survivors = stopped.survivors;
        shutdown.signal = stopped.signal.map(str::to_owned);
        shutdown.waited = stopped.waited;
        self.client.record(&Traffic::Stopped(shutdown));
    }

    /// Ends a process that is of no more use, without blame for how it goes.
    pub async fn terminate(&self) {
        self.client.hang_up();
        self.process.terminate().await;
    }

    /// What the rules have seen. They stop watching, and the server hears nothing of it.
    pub(crate) fn take_watched(&self) -> Option<Watched> {
        let watcher = self
            .watcher
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        let mut watched = watcher?.finish();
        self.place.mask(&mut watched.findings, None);
        Some(watched)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.client.hang_up();
        self.process.kill();
        if let Some(watched) = self.take_watched() {
            self.server.add_watched(watched);
        }
    }
}

fn observer(server: Arc<Server>, watcher: SharedWatcher) -> Observer {
    Box::new(move |traffic| {
        if let Some(watcher) = &mut *watcher.lock().unwrap_or_else(PoisonError::into_inner) {
            watcher.observe(traffic);
        }
        let mut message = match traffic {
            _ if !server.context.settings.wire_log => return,
            Traffic::Sent(frame) => WireMessage::new(Direction::Sent, frame),
            Traffic::Received(frame) => WireMessage::new(Direction::Received, frame),
            _ => return,
        };
        server.context.secrets.remove_from(&mut message);
        server.context.emit(Event::Wire {
            implementation: server.id(),
            message: &message,
        });
    })
}
