use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::Transport;
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, HeaderValue};
use rustls::crypto::CryptoProvider;
use url::{Host, Url};

use crate::Reply;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Below the keep-alive of common servers, which would close a connection as it is reused.
const POOL_IDLE: Duration = Duration::from_secs(1);

/// Where a server listens, and what it takes to be let in.
#[derive(Clone)]
#[non_exhaustive]
pub struct Endpoint {
    pub url: Url,
    /// [`Transport::Http`] or [`Transport::Sse`].
    pub transport: Transport,
    /// Sent with every request, and never to another origin.
    pub headers: Vec<(String, String)>,
    pub authorizer: Option<Arc<dyn Authorizer>>,
    /// For what is no JSON-RPC request: a notification's receipt, a GET, a DELETE.
    pub timeout: Duration,
}

impl Endpoint {
    pub fn new(url: Url, transport: Transport, timeout: Duration) -> Self {
        Self {
            url,
            transport,
            headers: Vec::new(),
            authorizer: None,
            timeout,
        }
    }
}

/// A source of access tokens.
pub trait Authorizer: Send + Sync {
    /// The access token for the next request to `url`, if there is one.
    fn token<'a>(&'a self, url: &'a Url) -> Reply<'a, Option<String>>;

    /// `Ok` means that there is a new token; `Err` says why not, and what the user should do.
    fn challenged<'a>(&'a self, denial: &'a AuthChallenge<'a>) -> Reply<'a, Result<(), String>>;
}

/// A 401 or a 403.
#[non_exhaustive]
pub struct AuthChallenge<'a> {
    /// The server's endpoint.
    pub url: &'a Url,
    pub status: u16,
    /// All such headers, joined.
    pub www_authenticate: &'a str,
    /// The token that was sent.
    pub rejected: Option<&'a str>,
    /// Whether this request was denied before.
    pub retried: bool,
}

/// Headers that a probe sets, or with `None` removes, after the client has set its own.
#[derive(Debug, Clone, Default)]
pub struct Tampering(pub(super) Vec<(String, Option<String>)>);

impl Tampering {
    pub fn set(mut self, name: &str, value: impl Into<String>) -> Self {
        self.0.push((name.to_ascii_lowercase(), Some(value.into())));
        self
    }

    pub fn remove(mut self, name: &str) -> Self {
        self.0.push((name.to_ascii_lowercase(), None));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether credentials may be sent to `url`: over TLS, or within this machine.
pub fn is_confidential(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

pub fn crypto_provider() -> Arc<CryptoProvider> {
    #[expect(
        deprecated,
        reason = "the other provider is a long C build for every user"
    )]
    let ring = rustls::crypto::ring::default_provider();
    // reqwest wants a default. An error means that the program has chosen one already.
    let _ = ring.clone().install_default();
    Arc::new(ring)
}

/// A client for requests to the origin of `url`. It follows no redirect.
pub fn http_client(url: &Url) -> Result<reqwest::Client, String> {
    let provider = crypto_provider();
    // Without this header a server may compress its reply, and parity decompresses nothing.
    let uncompressed = (ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("parity/", env!("CARGO_PKG_VERSION")))
        .default_headers(HeaderMap::from_iter([uncompressed]))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(POOL_IDLE);
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    builder = match url.scheme() {
        // Loading the system's certificates takes longer than a whole local run.
        "http" => builder.tls_certs_only([]),
        _ => builder.tls_backend_preconfigured(super::tls::config(provider)?),
    };
    builder
        .build()
        .map_err(|error| super::fetch::root_cause(&error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tls_and_loopback_are_confidential() {
        let confidential = |url: &str| is_confidential(&url.parse().unwrap());
        for url in [
            "https://a.example",
            "http://localhost:1",
            "http://127.0.0.9",
            "http://[::1]",
        ] {
            assert!(confidential(url), "{url}");
        }
        for url in [
            "http://a.example",
            "http://localhost.example",
            "http://127.0.0.1.example",
        ] {
            assert!(!confidential(url), "{url}");
        }
    }
}
