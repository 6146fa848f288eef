//! One thing to send, and how to wait for what comes of it.

use std::time::Duration;

use futures_util::future::join_all;
use mcp_parity_model::{Ending, Json};
use mcp_parity_protocol::{Completed, Request};
use mcp_parity_runner::Connection;
use serde_json::Value;

/// Most replies come within this time, and need no second request to tell silence by.
const PROMPT: Duration = Duration::from_millis(100);
/// How long the reply to a request may trail the reply to a later one.
pub(crate) const TRAILING: Duration = Duration::from_secs(1);
/// The same for text that is no request, which is refused as it is read or never.
const TRAILING_REFUSAL: Duration = Duration::from_millis(30);
/// How long a server may be deaf to everything else before it counts as stuck.
const STUCK: Duration = Duration::from_secs(5);

/// The subject of the probes for methods that the server may lack.
pub(crate) const UNSERVED: &str = "unserved";
/// A date that no revision has.
pub(crate) const UNKNOWN_VERSION: &str = "2099-01-01";
pub(crate) const UNKNOWN_METHOD: &str = "parity/no-such-method";
pub(crate) const UNKNOWN_NOTIFICATION: &str = "notifications/parity/no-such-notification";

/// Changes a message before it goes out.
pub(crate) type Alteration = Box<dyn Fn(&mut Value) + Send + Sync>;

pub(crate) enum Probe {
    /// It runs the server's own code, so only the deadline tells that no reply will come.
    Lookup(Request),
    /// It takes no work, and some servers ignore it.
    Quick(Request),
    /// Like `Quick`, for a method that the server is not expected to have.
    Unserved(Request),
    /// Like `Quick`, with a change to the message.
    Altered(Request, Alteration),
    /// It may rightly take long, and is then cancelled without blame.
    Work(Request),
    /// Text that is no request.
    Malformed(String),
    /// An array of this request, twice, and a notification.
    Batch(Request),
    Notification(&'static str, Option<Value>),
    /// A request that is cancelled after its reply.
    LateCancellation,
    /// Several requests at once.
    Pipeline,
    /// Subscriptions with these filters, side by side.
    Listen(Vec<Value>),
}

/// What a probe left of the process.
#[derive(PartialEq, Eq)]
pub(crate) enum ProcessState {
    Usable,
    /// It is gone, or owes a reply.
    Spoiled,
    /// It may still be at work on something that was cancelled.
    Busy,
}

impl ProcessState {
    pub(crate) fn of(answer: &Completed) -> Self {
        match answer.exchange.ending {
            Ending::Reply(_) | Ending::WrongId(_) | Ending::Refused(_) => Self::Usable,
            _ => Self::Spoiled,
        }
    }
}

impl Probe {
    /// Once a probe has spoiled a process, others with its subject would only tell the same.
    pub(crate) fn subject(&self) -> Option<String> {
        match self {
            Self::Unserved(_) | Self::Listen(_) => Some(UNSERVED.to_owned()),
            Self::Altered(request, _) if request.method == UNKNOWN_METHOD => {
                Some(UNSERVED.to_owned())
            }
            Self::Lookup(request) | Self::Quick(request) => Some(request.method.clone()),
            Self::Work(request) => {
                let params = request.params.as_ref()?;
                let name = params.str_at("name").or(params.str_at("uri"))?;
                Some(format!("{} {name}", request.method))
            }
            _ => None,
        }
    }

    pub(crate) async fn send(&self, connection: &Connection, patience: Duration) -> ProcessState {
        let client = connection.client();
        match self {
            Self::Lookup(request) => ProcessState::of(&client.start(request).answer().await),
            Self::Quick(request) | Self::Unserved(request) => ProcessState::of(
                &client
                    .start(request)
                    .answer_or_silence(&sentinel(connection))
                    .await,
            ),
            Self::Altered(request, alter) => {
                let mut message = client.message(request).to_value();
                alter(&mut message);
                let pending = client.start_exact(&message.to_string(), request.timeout);
                ProcessState::of(&pending.answer_or_silence(&sentinel(connection)).await)
            }
            Self::Work(request) => work(connection, request, patience).await,
            Self::Malformed(text) => malformed(connection, text).await,
            Self::Batch(request) => {
                let mut notification = client.message(request).to_value();
                notification["method"] = UNKNOWN_NOTIFICATION.into();
                notification.as_object_mut().map(|all| all.remove("id"));
                let one = |id: &str| {
                    let mut message = client.message(request).to_value();
                    message["id"] = id.into();
                    message
                };
                let batch = Value::from([one("batch-1"), one("batch-2"), notification]);
                malformed(connection, &batch.to_string()).await
            }
            Self::Notification(method, params) => {
                client.notify(method, params.clone().map(Json::from));
                sync(connection).await
            }
            Self::LateCancellation => {
                let answer = client.start(&sentinel(connection)).answer().await;
                if ProcessState::of(&answer) != ProcessState::Usable {
                    return ProcessState::Spoiled;
                }
                cancel(
                    connection,
                    answer.exchange.id().cloned().unwrap_or_default(),
                );
                sync(connection).await
            }
            Self::Pipeline => {
                let outcomes = join_all([(); 3].map(|()| sync(connection))).await;
                let mut outcomes = outcomes.into_iter();
                let failed = outcomes.find(|outcome| *outcome != ProcessState::Usable);
                failed.unwrap_or(ProcessState::Usable)
            }
            Self::Listen(filters) => listen(connection, filters).await,
        }
    }
}

/// A request that takes no work, and that every server must answer.
pub(crate) fn sentinel(connection: &Connection) -> Request {
    let timeout = connection.new_request("", None).timeout;
    connection.client().sentinel(timeout, None)
}

fn cancel(connection: &Connection, id: Json) {
    if !connection.client().cancels_by_closing() {
        let params = Json::object([("requestId", id)]);
        let client = connection.client();
        client.notify("notifications/cancelled", Some(params));
    }
}

/// Waits until the server has read all that was sent before.
async fn sync(connection: &Connection) -> ProcessState {
    let pending = connection.client().start(&sentinel(connection));
    ProcessState::of(&pending.answer().await)
}

/// The patience runs from the moment the server shows that it has read the request.
async fn work(connection: &Connection, request: &Request, patience: Duration) -> ProcessState {
    let mut pending = connection.client().start(request);
    let ended = pending.ends_within(PROMPT).await
        || pending.ends_before(&sentinel(connection), STUCK).await
        || pending.ends_within(patience.saturating_sub(PROMPT)).await;
    let answer = pending.cancel("it takes longer than parity waits");
    match answer.exchange.ending {
        Ending::Abandoned if !ended => {
            // The cancellation is to reach the server before its process is ended.
            tokio::time::sleep(PROMPT).await;
            ProcessState::Busy
        }
        _ => ProcessState::of(&answer),
    }
}

async fn malformed(connection: &Connection, text: &str) -> ProcessState {
    let (client, sentinel) = (connection.client(), sentinel(connection));
    let mut pending = client.start_exact(text, sentinel.timeout);
    if connection.client().has_responses() {
        pending.ends_within(STUCK).await;
    }
    let mut later = client.start(&sentinel);
    if !later.ends_within(STUCK).await {
        pending.time_out();
        return ProcessState::Spoiled;
    }
    pending.ends_within(TRAILING_REFUSAL).await;
    ProcessState::of(&later.time_out())
}

pub(crate) fn listen_request(connection: &Connection, filter: &Value) -> Request {
    let params = Json::object([("notifications", filter.clone().into())]);
    connection.new_request("subscriptions/listen", Some(params))
}

/// The first subscription has a string for its id, and the others integers.
async fn listen(connection: &Connection, filters: &[Value]) -> ProcessState {
    let client = connection.client();
    let mut open = Vec::new();
    for filter in filters {
        let request = listen_request(connection, filter);
        let mut message = client.message(&request).to_value();
        if open.is_empty() {
            message["id"] = "listen".into();
        }
        let pending = client.start_exact(&message.to_string(), request.timeout);
        open.push((message["id"].take(), pending));
    }
    if sync(connection).await != ProcessState::Usable {
        return ProcessState::Spoiled;
    }
    // The acknowledgements may trail the reply.
    tokio::time::sleep(TRAILING_REFUSAL).await;
    for (id, mut pending) in open {
        if !pending.ends_within(Duration::ZERO).await {
            drop(pending);
            cancel(connection, id.into());
        }
    }
    sync(connection).await
}
