//! Subscribes to resources and lists, and waits for notifications.

use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{Direction, Frame, Gathered, Json, Observation, Outcome, excerpt};
use mcp_parity_protocol::Subscription;
use mcp_parity_spec::{Awaited, is_subset};
use tokio::time::{sleep, timeout};

use super::{Taken, steady_params};
use crate::Connection;
use crate::cases::attempt::Attempt;
use crate::cases::step::observe_request;

/// How often a wait looks whether the server is still there.
const PULSE: Duration = Duration::from_millis(50);

/// A subscription that a step has made.
pub(super) enum Watch {
    InSession(String, Arc<Connection>),
    /// With the URI that it follows, if not lists. Dropping it ends it.
    Stream(Option<String>, Subscription),
}

impl Watch {
    fn follows(&self, uri: &str) -> bool {
        matches!(self, Self::InSession(own, _) | Self::Stream(Some(own), _) if own == uri)
    }

    fn is_cut_off(&self) -> bool {
        matches!(self, Self::Stream(_, subscription) if !subscription.is_open())
    }

    pub(super) async fn end(self) {
        match self {
            Self::InSession(uri, connection) if connection.client().is_open() => {
                let request = connection.new_request("resources/unsubscribe", Some(of_uri(&uri)));
                let client = connection.client();
                let sentinel = client.sentinel(request.timeout, None);
                client.start(&request).answer_or_silence(&sentinel).await;
            }
            Self::InSession(..) => {}
            Self::Stream(_, subscription) => drop(subscription),
        }
    }
}

fn of_uri(uri: &str) -> Json {
    Json::object([("uri", uri.into())])
}

impl Attempt<'_> {
    pub(super) async fn subscribe(
        &mut self,
        uri: String,
        limit: Duration,
    ) -> Result<Taken, String> {
        let connection = self.connection().await?;
        if connection.revision().is_stateless() {
            let uris = Json::Array(vec![uri.as_str().into()]);
            let filter = Json::object([("resourceSubscriptions", uris)]);
            return self.open_stream(filter, Some(uri), limit).await;
        }
        let taken = self.ask("resources/subscribe", of_uri(&uri), limit).await?;
        if !taken.succeeded() {
            return Ok(taken);
        }
        let watch = Watch::InSession(uri, connection);
        self.scene.part().watches.push(watch);
        Ok(Taken::done().with(Gathered::Granted, true))
    }

    pub(super) async fn unsubscribe(
        &mut self,
        uri: &str,
        limit: Duration,
    ) -> Result<Taken, String> {
        self.scene
            .part()
            .watches
            .retain(|watch| !watch.follows(uri));
        let failed = if self.connection().await?.revision().is_stateless() {
            self.round_trip(limit).await?
        } else {
            let taken = self
                .ask("resources/unsubscribe", of_uri(uri), limit)
                .await?;
            Some(taken).filter(|taken| !taken.succeeded())
        };
        Ok(failed.unwrap_or_else(Taken::done))
    }

    pub(super) async fn listen(
        &mut self,
        lists: &[&str],
        limit: Duration,
    ) -> Result<Taken, String> {
        let connection = self.connection().await?;
        if connection.revision().is_stateless() {
            let filter = lists
                .iter()
                .map(|list| (format!("{list}ListChanged"), true.into()));
            return self.open_stream(Json::object(filter), None, limit).await;
        }
        // In a session, a server that has declared these sends them unasked.
        let capabilities = &connection.greeting().capabilities;
        let declared = |list| capabilities.get(list)?.get("listChanged")?.as_bool();
        let lacking = lists.iter().find(|list| declared(list) != Some(true));
        let problem =
            lacking.map(|list| format!("the server does not declare `{list}.listChanged`"));
        Ok(grant(problem))
    }

    async fn open_stream(
        &mut self,
        filter: Json,
        uri: Option<String>,
        limit: Duration,
    ) -> Result<Taken, String> {
        let connection = self.connection().await?;
        let params = Json::object([("notifications", filter.clone())]);
        let mut request = self.request("subscriptions/listen", Some(params));
        request.timeout = limit;
        let subscription = match connection.client().listen(&request).await {
            Ok(subscription) => subscription,
            Err(answer) => {
                self.note(&answer, &connection).await;
                let taken = Taken::new(observe_request(request, &answer), Some(answer));
                let problem = "the server ended the subscription without granting it";
                return Ok(if taken.succeeded() {
                    grant(Some(problem.to_owned()))
                } else {
                    taken
                });
            }
        };
        self.keep_wire(subscription.wire());
        let granted = subscription.granted().unwrap_or(&Json::Null);
        let problem = (!is_subset(&filter, granted)).then(|| {
            let granted = excerpt(&granted.to_string(), 200);
            format!("asked for {filter}, the server granted {granted}")
        });
        let watch = Watch::Stream(uri, subscription);
        self.scene.part().watches.push(watch);
        Ok(grant(problem))
    }

    pub(super) async fn wait(
        &mut self,
        awaited: &Awaited,
        limit: Duration,
    ) -> Result<Taken, String> {
        let (heard, shown) = self.hear(awaited, limit).await?;
        let Some(notification) = heard else {
            // A server that has died or hangs is told as such.
            let lost = match self.crash() {
                None => self.round_trip(limit).await?,
                crash => crash,
            };
            let mut detail = format!("no {shown} came within {limit:?}");
            if self.scene.part().watches.iter().any(Watch::is_cut_off) {
                detail.push_str("; the server has ended a subscription");
            }
            return Ok(lost.unwrap_or_else(|| Taken::silence(detail)));
        };
        let mut taken = Taken::done();
        taken.observation.result = Some(steady_params(&notification));
        Ok(taken)
    }

    pub(super) async fn quiet(
        &mut self,
        awaited: &Awaited,
        time: Duration,
        limit: Duration,
    ) -> Result<Taken, String> {
        if let Some(lost) = self.round_trip(limit).await? {
            return Ok(lost);
        }
        let (heard, shown) = self.hear(awaited, time).await?;
        if let Some(crash) = self.crash() {
            return Ok(crash);
        }
        let problem = heard.map(|notification| {
            let params = excerpt(&steady_params(&notification).to_string(), 200);
            format!("expected no {shown}, got one with {params}")
        });
        let taken = Taken::done().with(Gathered::Heard, problem.is_some());
        Ok(taken.short_of("quiet", problem))
    }

    /// Takes the oldest such notification, if one comes in time. Also gives words for it.
    async fn hear(
        &mut self,
        awaited: &Awaited,
        limit: Duration,
    ) -> Result<(Option<Json>, String), String> {
        let params = self.json(awaited.params.as_ref())?;
        let shown = match &params {
            Some(params) => format!("`{}` with {params}", awaited.method),
            None => format!("`{}`", awaited.method),
        };
        let wanted = |message: &Json| {
            let given = message.get("params").unwrap_or(&Json::Null);
            message.str_at("method") == Some(&awaited.method)
                && params
                    .as_ref()
                    .is_none_or(|params| is_subset(params, given))
        };
        let (connection, handler) = (self.connection().await?, self.scene.handler());
        let gone = async {
            while connection.client().is_open() {
                sleep(PULSE).await;
            }
        };
        tokio::select! {
            _ = timeout(limit, handler.hear(0, wanted)) => {}
            () = gone => {}
        }
        let heard = handler.take(0, 1, wanted)?.pop();
        if let Some(message) = &heard {
            let frame = Frame::new(message.to_string().into_bytes(), Some(message.clone()));
            self.keep_wire(&[(Direction::Received, Arc::new(frame))]);
        }
        Ok((heard, shown))
    }

    /// The end of the server last spoken to, if it has gone.
    fn crash(&self) -> Option<Taken> {
        let end = self.last_connection()?.client().closed()?;
        let mut observation = Observation::new("", Outcome::Crash);
        observation.detail = Some(end.to_string());
        Some(Taken::new(observation, None))
    }
}

fn grant(problem: Option<String>) -> Taken {
    let taken = Taken::done().with(Gathered::Granted, problem.is_none());
    taken.short_of("granted", problem)
}
