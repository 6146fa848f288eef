use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use mcp_parity_model::{
    Ending, Frame, HttpExchange, Json, Limits, ProcessEnd, Revision, Traffic, Transport,
};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{AbortHandle, JoinHandle};
use tokio::time::{Instant, timeout_at};

use crate::http::Http;
use crate::inbox::Inbox;
use crate::request::message;
use crate::{Completed, Endpoint, Peer, Profile, Request, ServerRequestHandler, Tampering, stdio};

const MAX_QUEUED_FRAMES: usize = 4096;
/// A reply that came while this process was busy is read before a timeout is declared.
const LAST_LOOK: Duration = Duration::from_millis(20);
const CLOSING: Duration = Duration::from_secs(3);

/// Receives the transcript, in order. It must not call the client.
pub type Observer = Box<dyn Fn(&Traffic) + Send + Sync>;

/// One conversation with one server. Requests may overlap.
pub struct Client {
    pub(crate) inbox: Arc<Inbox>,
    http: Option<Arc<Http>>,
    tasks: [AbortHandle; 2],
    /// Ends once all is sent and the client has hung up.
    sender: Mutex<Option<JoinHandle<()>>>,
}

/// A request on its way. Dropping it abandons the request.
pub struct Pending<'a> {
    pub(crate) client: &'a Client,
    serial: i64,
    deadline: Instant,
    answer: oneshot::Receiver<Completed>,
    arrived: Option<Completed>,
}

impl Client {
    pub fn over_stdio(
        stdin: impl AsyncWrite + Unpin + Send + 'static,
        stdout: impl AsyncRead + Unpin + Send + 'static,
        peer: impl Peer,
        profile: Profile,
        limits: Limits,
        observer: Observer,
    ) -> Self {
        let (outgoing, frames) = mpsc::channel(MAX_QUEUED_FRAMES);
        let inbox = Arc::new(Inbox::new(outgoing, profile, limits, observer));
        let reader = tokio::spawn(stdio::read(stdout, peer, Arc::clone(&inbox)));
        Self::new(
            inbox,
            None,
            reader,
            tokio::spawn(stdio::write(stdin, frames)),
        )
    }

    /// `peer` is the server's process, if the caller launched it.
    pub fn over_http(
        endpoint: Endpoint,
        peer: Option<Box<dyn Peer>>,
        profile: Profile,
        limits: Limits,
        observer: Observer,
    ) -> Result<Self, String> {
        observer(&Traffic::Carried(endpoint.transport));
        let (outgoing, frames) = mpsc::channel(MAX_QUEUED_FRAMES);
        let inbox = Arc::new(Inbox::new(outgoing, profile, limits, observer));
        let http = Arc::new(Http::new(endpoint, Arc::clone(&inbox), peer)?);
        let watcher = tokio::spawn(Arc::clone(&http).watch_process());
        let sender = tokio::spawn(Arc::clone(&http).carry(frames));
        Ok(Self::new(inbox, Some(http), watcher, sender))
    }

    fn new(
        inbox: Arc<Inbox>,
        http: Option<Arc<Http>>,
        receiver: JoinHandle<()>,
        sender: JoinHandle<()>,
    ) -> Self {
        Self {
            inbox,
            http,
            tasks: [receiver.abort_handle(), sender.abort_handle()],
            sender: Mutex::new(Some(sender)),
        }
    }

    pub fn transport(&self) -> Transport {
        self.endpoint()
            .map_or(Transport::Stdio, |endpoint| endpoint.transport)
    }

    pub fn endpoint(&self) -> Option<&Endpoint> {
        self.http.as_ref().map(|http| &http.endpoint)
    }

    pub fn session_id(&self) -> Option<String> {
        self.http.as_ref()?.session()
    }

    /// Sends a GET, a DELETE or the like with the session's headers. The error completes
    /// "the server …". After a DELETE, requests still carry the session's id.
    pub async fn http_request(
        &self,
        method: &str,
        tampering: &Tampering,
    ) -> Result<Arc<HttpExchange>, String> {
        self.http
            .as_ref()
            .ok_or("is not reached over HTTP")?
            .bare(method, tampering)
            .await
    }

    pub fn profile(&self) -> &Profile {
        &self.inbox.profile
    }

    pub fn limits(&self) -> &Limits {
        &self.inbox.limits
    }

    /// Absent until the conversation is open.
    pub fn revision(&self) -> Option<Revision> {
        self.inbox.state().revision
    }

    /// How the server went away, if it has.
    pub fn closed(&self) -> Option<ProcessEnd> {
        self.inbox.state().closed.clone()
    }

    /// Whether neither side has ended the conversation.
    pub fn is_open(&self) -> bool {
        self.inbox.state().is_open()
    }

    /// Has `host` hear notifications and answer questions for as long as it lives.
    pub fn set_host(&self, host: Weak<dyn ServerRequestHandler>) {
        self.inbox.state().host = Some(host);
    }

    /// Whether closing a request's stream is what cancels it.
    pub fn cancels_by_closing(&self) -> bool {
        self.transport() == Transport::Http && self.revision().is_some_and(Revision::is_stateless)
    }

    /// Sends a request without waiting for its end.
    pub fn start(&self, request: &Request) -> Pending<'_> {
        self.start_under(request, self.revision())
    }

    pub(crate) fn start_under(&self, request: &Request, revision: Option<Revision>) -> Pending<'_> {
        let serial = self.inbox.state().next_serial();
        let frame = request.frame(serial, revision, &self.inbox.profile);
        let raw = frame.json.is_none();
        self.start_frame(serial, Some(serial.into()), frame, request, raw)
    }

    pub(crate) fn start_frame(
        &self,
        serial: i64,
        id: Option<Json>,
        frame: Frame,
        request: &Request,
        raw: bool,
    ) -> Pending<'_> {
        let answer = self
            .inbox
            .state()
            .send_request(serial, id, frame, request, raw);
        // Beyond a year, an `Instant` may overflow.
        let deadline = Instant::now() + request.timeout.min(Duration::from_secs(365 * 86_400));
        Pending {
            client: self,
            serial,
            deadline,
            answer,
            arrived: None,
        }
    }

    pub fn notify(&self, method: &str, params: Option<Json>) -> Arc<Frame> {
        let frame = Arc::new(message([
            ("method", Some(method.into())),
            ("params", params),
        ]));
        self.inbox
            .state()
            .send_notification(method, Arc::clone(&frame));
        frame
    }

    /// Closes the server's input, which asks it to exit.
    pub fn hang_up(&self) {
        self.inbox.state().hang_up();
    }

    /// Hangs up, and over HTTP waits a bounded time for the streams and the session to end.
    pub async fn close(&self) {
        self.hang_up();
        let sender = self
            .sender
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        if let (Some(sender), Some(_)) = (sender, &self.http) {
            let _ = timeout_at(Instant::now() + CLOSING, sender).await;
        }
    }

    /// Adds to the transcript what only the owner of the process knows.
    pub fn record(&self, traffic: &Traffic) {
        self.inbox.state().observe(traffic);
    }
}

/// The id of a well-formed request.
pub(crate) fn request_id(frame: &Frame) -> Option<&Json> {
    let message = frame.json.as_ref()?;
    let enveloped = message.str_at("jsonrpc") == Some("2.0") && message.str_at("method").is_some();
    message
        .get("id")
        .filter(|id| enveloped && (id.as_str().is_some() || id.as_i64().is_some()))
}

impl Drop for Client {
    fn drop(&mut self) {
        self.hang_up();
        self.tasks.iter().for_each(AbortHandle::abort);
    }
}

impl Pending<'_> {
    pub(crate) fn deadline(&self) -> Instant {
        self.deadline
    }

    /// Waits until the request ends or `moment` comes, and tells which.
    pub(crate) async fn arrives_by(&mut self, moment: Instant) -> bool {
        if self.arrived.is_none() {
            self.arrived = timeout_at(moment, &mut self.answer)
                .await
                .ok()
                .and_then(Result::ok);
        }
        self.arrived.is_some()
    }

    pub async fn answer(mut self) -> Completed {
        if !self.arrives_by(self.deadline).await {
            self.arrives_by(Instant::now() + LAST_LOOK).await;
        }
        self.end(Ending::TimedOut)
    }

    /// Tells the server that the answer is no longer wanted, and stops waiting for it.
    pub fn cancel(self, reason: &str) -> Completed {
        let by_closing = self.client.cancels_by_closing();
        self.client
            .inbox
            .state()
            .cancel(self.serial, reason, by_closing);
        self.end(Ending::Abandoned)
    }

    /// The answer that came, or else one with `ending`.
    pub(crate) fn end(mut self, ending: Ending) -> Completed {
        self.client.inbox.state().give_up(self.serial, ending);
        let answer = self.arrived.take().or_else(|| self.answer.try_recv().ok());
        answer.expect("a request leaves the inbox only with its answer")
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.client
            .inbox
            .state()
            .give_up(self.serial, Ending::Abandoned);
    }
}
