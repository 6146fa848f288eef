use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use mcp_parity_model::{Json, Observation};
use mcp_parity_runner::{Connection, Session};
use mcp_parity_spec::Config;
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
    open: Option<(UnboundedSender<Job>, Worker)>,
    workspace: PathBuf,
    timeout: Duration,
}

#[derive(Debug)]
enum Job {
    Ask(Question, Duration, mpsc::Sender<Observation>),
    Notify(String, Option<Json>),
}

#[derive(Debug)]
enum Question {
    Request(String, Option<Json>),
    Raw(String),
}

impl Client {
    /// Starts or reaches the server, and opens the conversation.
    pub fn connect(server: Server) -> Result<Self, Error> {
        let settings = settings(&Config::default(), None);
        let timeout = settings.timeout;
        let (jobs, queue) = unbounded_channel();
        let (ready, opened) = mpsc::channel();
        let work = async |session: &mut Session| converse(session, ready, queue).await;
        let worker = Worker::start("validate", vec![server.implementation(0)?], settings, work);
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
        self.ask(Question::Request(method.to_owned(), present(params)))
    }

    /// Sends exactly this text as a message, and waits for whatever answers it.
    #[must_use]
    pub fn raw(&self, text: &str) -> Answer {
        self.ask(Question::Raw(text.to_owned()))
    }

    /// Sends a notification. With `null`, it has no params.
    pub fn notify(&self, method: &str, params: Value) {
        self.send(Job::Notify(method.to_owned(), present(params)));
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

    fn send(&self, job: Job) {
        let sent = self
            .open
            .as_ref()
            .is_some_and(|(jobs, _)| jobs.send(job).is_ok());
        assert!(sent, "parity itself panicked");
    }

    fn ask(&self, question: Question) -> Answer {
        let (reply, answered) = mpsc::channel();
        self.send(Job::Ask(question, self.timeout, reply));
        Answer::new(answered.recv().expect("parity itself panicked"))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.finish());
    }
}

fn present(params: Value) -> Option<Json> {
    (!params.is_null()).then(|| params.into())
}

async fn converse(
    session: &Session,
    ready: mpsc::Sender<PathBuf>,
    mut queue: UnboundedReceiver<Job>,
) {
    let server = &session.servers()[0];
    let opened = async {
        server.prepare().await?;
        server.connect(session.settings().newest).await
    };
    let opened = opened.await;
    server.record(
        opened.as_ref().ok().map(Connection::revision),
        opened.as_ref(),
    );
    let Ok(connection) = opened else {
        return;
    };
    drop(ready.send(connection.link().place().workspace().to_owned()));
    while let Some(job) = queue.recv().await {
        match job {
            Job::Ask(question, timeout, reply) => {
                drop(reply.send(ask(&connection, question, timeout).await))
            }
            Job::Notify(method, params) => drop(connection.client().notify(&method, params)),
        }
    }
    connection.link().stop().await;
}

async fn ask(connection: &Connection, question: Question, timeout: Duration) -> Observation {
    let answer = match question {
        Question::Raw(text) => connection.client().raw(&text, timeout, None).await,
        Question::Request(method, params) => {
            let mut request = connection.new_request(&method, params);
            request.timeout = timeout;
            connection.send(&request).await
        }
    };
    Connection::observation(&answer, timeout)
}
