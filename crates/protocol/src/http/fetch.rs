//! One HTTP request: credentials, redirects, and reading the response within bounds.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use mcp_parity_model::{
    Circumstance, Ending, Frame, FramingFault, HttpExchange, HttpRefusal, Limit, Limits,
    StreamEvent, Traffic, excerpt,
};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use super::events::Events;
use super::{AuthChallenge, Http, Tampering, is_confidential};

const MAX_CHALLENGES: usize = 3;
/// The waits after a 429, which double.
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const MAX_BACKOFF: Duration = Duration::from_secs(4);
const MAX_KEPT_EVENTS: usize = 1000;
const MAX_KEPT_BYTES: usize = 4 * 1024 * 1024;
/// How long an event may stand unfinished before it is tried as it is.
const PAUSE: Duration = Duration::from_millis(200);

pub(super) type Headers = Vec<(String, String)>;

/// A response whose head has arrived.
pub(super) struct Fetched {
    pub(super) exchange: HttpExchange,
    /// What the user can do about a 401 or 403.
    advice: Option<String>,
    response: reqwest::Response,
    parser: Events,
    kept_bytes: usize,
    too_long: bool,
    /// It is a redirect that only the limit kept from being followed.
    is_endless: bool,
    limits: Limits,
}

/// Records a 429 if the caller gives up before it has been waited out.
struct TurnedAway<'a>(&'a Http, Option<HttpExchange>);

impl Drop for TurnedAway<'_> {
    fn drop(&mut self) {
        self.1.take().map(|exchange| self.0.record(exchange));
    }
}

/// `Retry-After` is a number of seconds, or a date.
fn retry_after(value: &str) -> Option<Duration> {
    let until_date = || {
        httpdate::parse_http_date(value)
            .ok()?
            .duration_since(SystemTime::now())
            .ok()
    };
    value
        .trim()
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_date)
}

impl Http {
    /// The error completes "the server …".
    pub(super) async fn fetch(
        &self,
        method: &str,
        url: &Url,
        body: Option<&Arc<Frame>>,
        headers: Headers,
        tampering: &Tampering,
    ) -> Result<Fetched, String> {
        let authorizer = self.endpoint.authorizer.as_ref();
        let (mut url, mut redirects, mut challenges) = (url.clone(), 0, 0);
        let (began, mut backoff) = (Instant::now(), FIRST_BACKOFF);
        loop {
            let token = match authorizer.filter(|_| is_confidential(&url)) {
                Some(authorizer) => authorizer.token(&self.endpoint.url).await,
                None => None,
            };
            let (sent, shown) = self.all_headers(&headers, token.as_deref(), tampering)?;
            let verb = method
                .parse()
                .map_err(|_| format!("was not asked: {method} is no method"))?;
            let mut request = self.client.request(verb, url.clone()).headers(sent);
            if let Some(frame) = body {
                request = request.body(frame.bytes.clone());
            }
            let response = request.send().await.map_err(|error| lost(&error))?;
            let mut fetched = Fetched::new(response, self.inbox.limits);
            let exchange = &mut fetched.exchange;
            (exchange.method, exchange.url) = (method.to_owned(), url.to_string());
            (exchange.request_headers, exchange.request) = (shown, body.cloned());
            exchange.tampered = !tampering.is_empty();

            let target = exchange
                .header("location")
                .and_then(|location| url.join(location).ok());
            match (exchange.status, target, authorizer) {
                // Credentials stay with the origin that they were given for.
                (307 | 308, Some(target), _) if target.origin() == url.origin() => {
                    if redirects == self.inbox.limits.get(Limit::Redirects) {
                        fetched.is_endless = true;
                        return Ok(fetched);
                    }
                    (url, redirects) = (target, redirects + 1);
                }
                (status @ (401 | 403), _, Some(authorizer))
                    if !exchange.tampered && challenges < MAX_CHALLENGES =>
                {
                    let headers = exchange.headers.iter();
                    let made = headers.filter(|(name, _)| name == "www-authenticate");
                    let made: Vec<_> = made.map(|(_, value)| value.as_str()).collect();
                    let denial = AuthChallenge {
                        url: &self.endpoint.url,
                        status,
                        www_authenticate: &made.join(", "),
                        rejected: token.as_deref(),
                        retried: challenges > 0,
                    };
                    if let Err(advice) = authorizer.challenged(&denial).await {
                        fetched.advice = Some(advice);
                        return Ok(fetched);
                    }
                    challenges += 1;
                }
                (429, ..) => {
                    let wait = exchange
                        .header("retry-after")
                        .and_then(retry_after)
                        .unwrap_or_default()
                        .max(backoff);
                    // Half of the time is left for the answer itself.
                    if began.elapsed().saturating_add(wait) > self.endpoint.timeout / 2 {
                        return Ok(fetched);
                    }
                    let mut turned_away = TurnedAway(self, Some(fetched.exchange));
                    self.inbox
                        .state()
                        .observe(&Traffic::Noticed(Circumstance::Throttled));
                    sleep(wait).await;
                    turned_away.1 = None;
                    backoff = MAX_BACKOFF.min(2 * backoff);
                }
                _ => return Ok(fetched),
            }
        }
    }

    /// The headers to send, and the same as a transcript may hold them.
    fn all_headers(
        &self,
        own: &Headers,
        token: Option<&str>,
        tampering: &Tampering,
    ) -> Result<(HeaderMap, Headers), String> {
        let bearer = token.map(|token| ("authorization".to_owned(), format!("Bearer {token}")));
        let private = bearer
            .iter()
            .chain(&self.endpoint.headers)
            .map(|(name, value)| (name, Some(value), true));
        let own = own.iter().map(|(name, value)| (name, Some(value), false));
        let tampered = tampering
            .0
            .iter()
            .map(|(name, value)| (name, value.as_ref(), false));
        let mut sent = HeaderMap::new();
        for (name, value, private) in own.chain(private).chain(tampered) {
            let unsendable = || format!("was not asked: HTTP cannot carry the header `{name}`");
            let name = HeaderName::from_bytes(name.as_bytes()).map_err(|_| unsendable())?;
            let Some(value) = value else {
                sent.remove(name);
                continue;
            };
            let mut value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| unsendable())?;
            value.set_sensitive(private);
            sent.insert(name, value);
        }
        let shown = as_text(&sent);
        Ok((sent, shown))
    }

    pub(super) fn record(&self, exchange: HttpExchange) -> Arc<HttpExchange> {
        let exchange = Arc::new(exchange);
        self.inbox
            .state()
            .observe(&Traffic::Http(Arc::clone(&exchange)));
        exchange
    }

    /// How a request ends whose response, now over, held no reply to it.
    pub(super) fn unanswered(&self, fetched: &Fetched) -> Ending {
        let exchange = &fetched.exchange;
        let body = exchange
            .body
            .as_ref()
            .map(|body| String::from_utf8_lossy(&body.bytes[..body.bytes.len().min(2000)]));
        let body = excerpt(body.unwrap_or_default().trim(), 200);
        let detail = match (&fetched.advice, exchange.header("location")) {
            (Some(advice), _) if body.is_empty() => advice.clone(),
            (Some(advice), _) => format!("{}; {advice}", body.replace('\n', " ")),
            _ if fetched.too_long => {
                let bound = fetched.limits.bound(Limit::MessageSize);
                self.inbox.misframed(FramingFault::Beyond(bound));
                format!("a message of more than {bound}")
            }
            _ if fetched.is_endless => {
                format!("more than {}", fetched.limits.bound(Limit::Redirects))
            }
            (_, Some(target)) if (300..400).contains(&exchange.status) => {
                format!(
                    "a redirect to {}, which is not followed",
                    excerpt(target, 200)
                )
            }
            _ if exchange.is_event_stream() => "the event stream ended with no reply".to_owned(),
            _ if exchange.is_success() && body.is_empty() => "an empty body".to_owned(),
            _ if exchange.is_success() => format!("no JSON-RPC reply, but {body}"),
            _ => body,
        };
        let mut refusal = HttpRefusal::new(exchange.status, detail);
        refusal.headers.clone_from(&exchange.headers);
        Ending::Refused(refusal)
    }
}

impl Fetched {
    fn new(response: reqwest::Response, limits: Limits) -> Self {
        let mut exchange = HttpExchange::default();
        exchange.status = response.status().as_u16();
        exchange.headers = as_text(response.headers());
        Self {
            exchange,
            advice: None,
            response,
            parser: Events::new(limits),
            kept_bytes: 0,
            too_long: false,
            is_endless: false,
            limits,
        }
    }

    /// Reads a body that is no event stream.
    pub(super) async fn read_body(&mut self) {
        let mut bytes = Vec::new();
        while let Ok(Some(chunk)) = self.response.chunk().await {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > self.limits.get(Limit::MessageSize) {
                self.too_long = true;
                return;
            }
        }
        self.exchange.ended = true;
        self.exchange.body =
            (!bytes.is_empty()).then(|| Arc::new(Frame::parse_within(bytes, &self.limits)));
    }

    /// The next events of a stream; none once it is over. Dropping the future loses nothing.
    pub(super) async fn next_events(&mut self) -> Vec<StreamEvent> {
        let mut paused = false;
        while !self.exchange.ended && !self.too_long {
            // A flood must not starve the deadlines, nor the other servers.
            tokio::task::yield_now().await;
            let wait = if self.parser.is_midway() && !paused {
                PAUSE
            } else {
                Duration::MAX
            };
            let chunk = timeout(wait, self.response.chunk()).await;
            paused = chunk.is_err();
            let events = match chunk {
                Ok(Ok(Some(chunk))) => self.parser.push(&chunk),
                quiet_or_over => {
                    self.exchange.ended = quiet_or_over.is_ok();
                    self.parser.pause().into_iter().collect()
                }
            };
            self.too_long = self.parser.overflowed();
            self.exchange.unterminated = self.parser.left_unterminated();
            events.iter().for_each(|event| self.keep(event));
            if !events.is_empty() {
                return events;
            }
        }
        Vec::new()
    }

    fn keep(&mut self, event: &StreamEvent) {
        if self.exchange.events.len() < MAX_KEPT_EVENTS && self.kept_bytes < MAX_KEPT_BYTES {
            let texts = event.id.iter().chain(&event.name).map(String::len);
            self.kept_bytes += texts
                .chain(event.data.iter().map(|data| data.bytes.len()))
                .sum::<usize>();
            self.exchange.events.push(event.clone());
        }
    }
}

/// The message of an event, unless the event is of another kind.
pub(super) fn message_of(event: &StreamEvent) -> Option<&Arc<Frame>> {
    event
        .data
        .as_ref()
        .filter(|_| matches!(event.name.as_deref(), None | Some("" | "message")))
}

fn as_text(headers: &HeaderMap) -> Headers {
    let text = |value: &HeaderValue| match value.is_sensitive() {
        true => String::new(),
        false => String::from_utf8_lossy(value.as_bytes()).into_owned(),
    };
    headers
        .iter()
        .map(|(name, value)| (name.to_string(), text(value)))
        .collect()
}

fn lost(error: &reqwest::Error) -> String {
    let what = if error.is_connect() {
        mcp_parity_model::ProcessEnd::UNREACHABLE
    } else {
        "dropped the connection"
    };
    format!("{what} ({})", root_cause(error))
}

/// The outer errors name the URL, which may hold a secret, and little else.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    if let Some(rustls::Error::InvalidCertificate(refusal)) = error.downcast_ref() {
        return super::tls::explain(refusal);
    }
    // The `source` of an I/O error skips the error that it wraps.
    match error.downcast_ref().and_then(std::io::Error::get_ref) {
        Some(wrapped) => root_cause(wrapped),
        None => error.source().map_or_else(|| error.to_string(), root_cause),
    }
}
