use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use mcp_parity_model::{Observation, RunKind};
use mcp_parity_runner::{RunningServer, Session};
use mcp_parity_spec::{Config, Expect, JsonTemplate, Step, StepAction, Template};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::suite::settings;
use crate::worker::Worker;
use crate::{Answer, Error, Run, Server};

/// One conversation with one server, under the newest revision that it speaks.
///
/// It sends what it is given, with no templates, and an error, a hang or a crash is an [`Answer`]
/// like any other. Dropping it stops the server.
#[derive(Debug)]
pub struct Client {
    /// Taken when it closes.
    open: Option<(UnboundedSender<QueuedStep>, Worker)>,
    workspace: PathBuf,
    timeout: Duration,
}

/// A step, and where its observation goes.
type QueuedStep = (Step, mpsc::Sender<Observation>);

impl Client {
    /// Starts or reaches the server, and opens the conversation.
    pub fn connect(server: Server) -> Result<Self, Error> {
        let settings = settings(&Config::default(), None);
        let timeout = settings.timeout;
        let (jobs, queue) = unbounded_channel();
        let (ready, opened) = mpsc::channel();
        let work = async |session: &mut Session| converse(session, ready, queue).await;
        let worker = Worker::start(
            RunKind::Validate,
            vec![server.implementation(0)?],
            settings,
            work,
        );
        match opened.recv() {
            Ok(workspace) => Ok(Self {
                open: Some((jobs, worker)),
                workspace,
                timeout,
            }),
            Err(_) => Err(Error::new(worker.finish()?)),
        }
    }

    /// The private temporary folder that `{{ workspace }}` stands for.
    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    /// How long each request may take from now on. The default is 30 seconds.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = settings(&Config::default(), Some(timeout)).timeout;
    }

    /// Calls a tool, listed or not.
    #[must_use]
    pub fn call(&self, tool: &str, arguments: Value) -> Answer {
        self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        )
    }

    /// Sends any request, with an id and the `_meta` of its revision. With `null`, it has no params.
    #[must_use]
    pub fn request(&self, method: &str, params: Value) -> Answer {
        self.take(StepAction::Request {
            method: Template::literal(method),
            params: present(params),
        })
    }

    /// Sends exactly this text as a message, and waits for whatever answers it.
    #[must_use]
    pub fn raw(&self, text: &str) -> Answer {
        self.take(StepAction::Raw(Template::literal(text)))
    }

    /// Sends a notification. With `null`, it has no params.
    pub fn notify(&self, method: &str, params: Value) {
        self.take(StepAction::Notify {
            method: Template::literal(method),
            params: present(params),
        });
    }

    /// Stops the server. The run has no cases, only what the protocol's rules found.
    pub fn close(mut self) -> Result<Run, Error> {
        self.finish()
            .expect("a client is open until it is closed or dropped")
    }

    fn finish(&mut self) -> Option<Result<Run, Error>> {
        let (jobs, worker) = self.open.take()?;
        drop(jobs);
        Some(worker.finish())
    }

    fn take(&self, action: StepAction) -> Answer {
        let mut step = Step::new(action);
        (step.expect, step.timeout) = (Expect::any(), Some(self.timeout));
        let (reply, answered) = mpsc::channel();
        if let Some((jobs, _)) = &self.open {
            drop(jobs.send((step, reply)));
        }
        Answer::new(answered.recv().expect("parity itself panicked"))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.finish());
    }
}

fn present(params: Value) -> Option<JsonTemplate> {
    (!params.is_null()).then(|| JsonTemplate::literal(params.into()))
}

async fn converse(
    session: &Session,
    ready: mpsc::Sender<PathBuf>,
    mut queue: UnboundedReceiver<QueuedStep>,
) {
    let Some(Ok(connection)) = session.connect_all().await.pop() else {
        return;
    };
    let server = RunningServer::held(connection.into());
    drop(ready.send(server.workspace().to_owned()));
    while let Some((step, reply)) = queue.recv().await {
        drop(reply.send(server.take_step(&step).await));
    }
    server.stop().await;
}
