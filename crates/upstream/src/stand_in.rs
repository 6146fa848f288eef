//! One server's stand-in, and what it has seen of the current step.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;
use std::{fmt, io};

use mcp_parity_model::{ApiRequest, Bound, Json, Limit, Reply, UpstreamSettings, excerpt};
use mcp_parity_process::{Family, Launch};
use mcp_parity_schema::weight;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::recording::Playback;
use crate::routes::{Routes, Surroundings};
use crate::{Upstream, listener, locked, made_up, rules, variables};

/// How many milliseconds to wait for the request of a connection that is just opening.
const OPENING_TIME: usize = 100;

/// Dropping it closes its ports and connections.
pub struct StandIn {
    shared: Arc<Shared>,
    /// Has the CA's certificate and the preloads.
    folder: PathBuf,
    _closer: DropGuard,
}

pub(crate) struct Shared {
    pub(crate) upstream: Arc<Upstream>,
    pub(crate) routes: Routes,
    pub(crate) family: Arc<Family>,
    /// Each connection holds a copy until its first request has come.
    pub(crate) opening: Arc<()>,
    log: Mutex<Log>,
    closed: CancellationToken,
}

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) case: Option<Arc<str>>,
    pub(crate) playback: Playback,
    /// The run's settings with the case's, and with the step's while there is one.
    of_case: Arc<UpstreamSettings>,
    pub(crate) settings: Arc<UpstreamSettings>,
    /// Odd during a step.
    turn: u64,
    /// The texts and numbers that the step sent to the server.
    pub(crate) arguments: Vec<String>,
    /// How often each of the `replies` has been used in the step.
    pub(crate) uses: HashMap<usize, usize>,
    requests: Vec<Json>,
    bytes: usize,
    unanswered_writes: usize,
    pub(crate) problem: Option<String>,
    pub(crate) beyond: Option<Bound>,
    pub(crate) credentials: HashSet<String>,
    pub(crate) made_up_at_start: Option<Json>,
    /// The last host for which a certificate was offered.
    pub(crate) untrusted: Option<String>,
    pub(crate) has_used_tls: bool,
}

/// What a server sent during one step.
#[derive(Debug)]
pub struct StepTraffic {
    pub requests: Vec<Json>,
    /// Why a request got no proper reply.
    pub problem: Option<String>,
    /// The limit beyond which requests were refused.
    pub beyond: Option<Bound>,
}

impl StandIn {
    /// Listens on loopback. `settings` are the server's arguments and variables, and `folder` is made.
    pub fn start(
        upstream: Arc<Upstream>,
        folder: &Path,
        surroundings: Surroundings,
        settings: &[String],
    ) -> io::Result<Self> {
        let (routes, listeners) = Routes::new(surroundings, settings)?;
        variables::write_files(
            folder,
            &upstream.authority().map_err(io::Error::other)?.pem,
            &routes,
        )?;
        let shared = Arc::new(Shared {
            upstream,
            routes,
            family: Arc::default(),
            opening: Arc::default(),
            log: Mutex::default(),
            closed: CancellationToken::new(),
        });
        let stand_in = Self {
            _closer: shared.closed.clone().drop_guard(),
            folder: folder.to_owned(),
            shared,
        };
        stand_in.begin_case(None, None);
        for socket in listeners {
            socket.set_nonblocking(true)?;
            let accepting = listener::accept(
                tokio::net::TcpListener::from_std(socket)?,
                Arc::clone(&stand_in.shared),
            );
            stand_in.shared.spawn(accepting);
        }
        Ok(stand_in)
    }

    /// What `{{ upstream }}` stands for.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.shared.routes.port)
    }

    pub fn ports(&self) -> impl Iterator<Item = u16> {
        self.shared.routes.ports()
    }

    /// Points the server's HTTP clients here, and lets only it in.
    pub fn apply(&self, launch: &mut Launch) {
        let values = launch.env.iter_mut().map(|(_, value)| value);
        launch
            .argv
            .iter_mut()
            .chain(values)
            .for_each(|text| self.shared.routes.redirect(text));
        variables::add(
            &mut launch.env,
            launch.inherit_env,
            &self.folder,
            &self.shared.routes,
        );
        launch.family = Some(Arc::clone(&self.shared.family));
    }

    /// The text without the stand-in's ports, if it has any.
    pub fn masked(&self, text: &str) -> Option<String> {
        self.shared.routes.masked(text)
    }

    fn with(&self, own: Option<&UpstreamSettings>) -> Arc<UpstreamSettings> {
        Arc::new(
            self.shared
                .upstream
                .settings
                .merged(own.unwrap_or(&UpstreamSettings::default())),
        )
    }

    pub fn begin_case(&self, id: Option<Arc<str>>, own: Option<&UpstreamSettings>) {
        let mut log = self.shared.log();
        (log.case, log.of_case, log.playback) = (id, self.with(own), Playback::default());
        log.settings = Arc::clone(&log.of_case);
    }

    /// `own` has the case's settings too.
    pub fn begin_step(&self, own: Option<&UpstreamSettings>) {
        let mut log = self.shared.log();
        if own.is_some() {
            log.settings = self.with(own);
        }
        log.turn += 1 + log.turn % 2;
        log.take();
    }

    /// Says what the step sends to the server.
    pub fn note_arguments(&self, params: &Json) {
        self.shared.log().arguments = scalars(params.get("arguments").unwrap_or(params));
    }

    pub async fn end_step(&self) -> StepTraffic {
        self.shared.until_all_have_arrived().await;
        let mut log = self.shared.log();
        log.turn += log.turn % 2;
        log.settings = Arc::clone(&log.of_case);
        log.take()
    }

    /// A sentence, if the server seems to refuse the certificate.
    pub fn refusal(&self) -> Option<String> {
        let log = self.shared.log();
        let host = log.untrusted.as_ref().filter(|_| !log.has_used_tls)?;
        Some(format!(
            "its HTTP client refused parity's certificate for {}. Have it trust the file in SSL_CERT_FILE, or \
             give it `{{{{ upstream }}}}` as the API's address.",
            excerpt(host, 100)
        ))
    }

    /// A sentence for a server that did not start, if it asked its API for something first.
    pub fn explain_start(&self) -> Option<String> {
        let log = self.shared.log();
        let request = ApiRequest(log.made_up_at_start.as_ref()?);
        Some(format!(
            "At start-up it sent `{} {}{}`, and got a made-up reply. If it needs a real one, add this to the \
             config: upstream: {{ replies: [{}] }}",
            request.method(),
            request.host().unwrap_or_default(),
            request.path(),
            rules::suggestion(request)
        ))
    }
}

impl fmt::Debug for StandIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StandIn").field(&self.url()).finish()
    }
}

impl Log {
    fn take(&mut self) -> StepTraffic {
        (self.bytes, self.unanswered_writes) = (0, 0);
        self.uses.clear();
        self.arguments.clear();
        StepTraffic {
            requests: std::mem::take(&mut self.requests),
            problem: self.problem.take(),
            beyond: self.beyond.take(),
        }
    }
}

/// The texts and numbers in a value, as they would stand in a URL.
pub(crate) fn scalars(value: &Json) -> Vec<String> {
    match value {
        Json::String(text) if !text.is_empty() => vec![text.clone()],
        Json::Number(number) => vec![number.literal().to_owned()],
        Json::Array(items) => items.iter().flat_map(scalars).collect(),
        Json::Object(members) => members.values().flat_map(scalars).collect(),
        _ => Vec::new(),
    }
}

/// A request's place in the log of its step.
pub(crate) struct Ticket<'a> {
    shared: &'a Shared,
    turn: u64,
    position: usize,
}

impl Shared {
    pub(crate) fn log(&self) -> MutexGuard<'_, Log> {
        locked(&self.log)
    }

    /// Runs `work` for as long as the stand-in is there.
    pub(crate) fn spawn(&self, work: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(work));
    }

    pub(crate) async fn until_all_have_arrived(&self) {
        for _ in (0..OPENING_TIME).take_while(|_| Arc::strong_count(&self.opening) > 1) {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }

    /// None if the step has sent too much.
    pub(crate) fn note(&self, sent: &Json) -> Option<Ticket<'_>> {
        let mut log = self.log();
        let ticket = Ticket {
            shared: self,
            turn: log.turn,
            position: log.requests.len(),
        };
        if ticket.is_in_step() {
            log.bytes += weight(sent);
            let amounts = [
                (Limit::UpstreamRequests, ticket.position + 1),
                (Limit::UpstreamSize, log.bytes),
            ];
            log.beyond = log.beyond.or(self.upstream.limits.passed(amounts));
            log.beyond.is_none().then_some(())?;
            let mut members = sent.as_object()?.clone();
            if !ApiRequest(sent).is_read() {
                members.extend(
                    (log.unanswered_writes > 0).then(|| ("overlaps".to_owned(), true.into())),
                );
                log.unanswered_writes += 1;
            }
            log.requests.push(Json::Object(members));
        }
        Some(ticket)
    }
}

impl Ticket<'_> {
    pub(crate) fn is_in_step(&self) -> bool {
        self.turn % 2 == 1
    }

    /// Only a made-up reply is kept whole. The user has the others.
    pub(crate) fn note_reply(self, reply: &Reply, source: &str) {
        let mut log = self.shared.log();
        if log.turn != self.turn || !self.is_in_step() {
            return;
        }
        log.unanswered_writes -= usize::from(!ApiRequest(&log.requests[self.position]).is_read());
        let noted = [
            Some(("from", source.into())),
            Some(if reply.drop {
                ("drop", true.into())
            } else {
                ("status", u32::from(reply.status).into())
            }),
            reply.made_up.then(|| ("madeUp", true.into())),
            reply
                .json
                .as_ref()
                .filter(|_| source == made_up::SOURCE)
                .map(|json| ("json", json.clone())),
        ];
        if let Json::Object(members) = &mut log.requests[self.position] {
            members.insert(
                "reply".to_owned(),
                Json::object(noted.into_iter().flatten()),
            );
        }
    }
}
