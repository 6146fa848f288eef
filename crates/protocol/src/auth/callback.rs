//! The loopback address to which the browser returns (RFC 8252).

use std::io;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use url::{Host, Url};

use crate::auth::{Error, Result};

const MAX_REQUEST_BYTES: u64 = 64 * 1024;
const REQUEST_PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Callback {
    listener: TcpListener,
    /// Exactly as the issuer is told.
    pub(crate) uri: String,
}

/// A browser that waits for its page.
pub(crate) struct WaitingBrowser {
    stream: TcpStream,
    pub(crate) url: Url,
}

impl Callback {
    /// On a free port, unless the user has given an address.
    pub(crate) async fn listen(given: Option<&Url>) -> Result<Self> {
        let host = match given.and_then(Url::host) {
            Some(Host::Ipv4(address)) => address.to_string(),
            Some(Host::Ipv6(address)) => address.to_string(),
            _ => "127.0.0.1".to_owned(),
        };
        let port = given.and_then(Url::port).unwrap_or(0);
        let listener = TcpListener::bind((&*host, port)).await.map_err(deaf)?;
        let port = listener.local_addr().map_err(deaf)?.port();
        let uri = given.map_or(format!("http://{host}:{port}/callback"), Url::to_string);
        Ok(Self { listener, uri })
    }

    /// The first visit that `is_ours`. Browsers also ask for icons, and connect to say nothing.
    pub(crate) async fn visit(&self, is_ours: impl Fn(&Url) -> bool) -> Result<WaitingBrowser> {
        let mut reading = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    reading.spawn(timeout(REQUEST_PATIENCE, WaitingBrowser::read(accepted.map_err(deaf)?.0)));
                }
                Some(read) = reading.join_next() => match read {
                    Ok(Ok(Some(visit))) if is_ours(&visit.url) => return Ok(visit),
                    Ok(Ok(Some(visit))) => {
                        let text = "This is not the login that parity is waiting for.";
                        visit.answer(false, text).await;
                    }
                    _ => {}
                },
            }
        }
    }
}

impl WaitingBrowser {
    async fn read(mut stream: TcpStream) -> Option<Self> {
        let mut lines = BufReader::new((&mut stream).take(MAX_REQUEST_BYTES)).lines();
        let first = lines.next_line().await.ok()??;
        // Closing with headers unread would reset the connection.
        while !lines.next_line().await.ok()??.is_empty() {}
        let target = first.strip_prefix("GET /")?.split(' ').next()?;
        let url = Url::parse(&format!("http://localhost/{target}")).ok()?;
        Some(Self { stream, url })
    }

    /// In plain text, since an issuer's words may be in it.
    pub(crate) async fn answer(mut self, success: bool, text: &str) {
        let status = if success { "200 OK" } else { "400 Bad Request" };
        let response = format!(
            "HTTP/1.1 {status}\r\nContent-Type: text/plain; charset=utf-8\r\n\
             X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\n\
             Content-Length: {}\r\nConnection: close\r\n\r\n{text}",
            text.len()
        );
        // A closed tab changes nothing.
        let _ = self.stream.write_all(response.as_bytes()).await;
    }
}

fn deaf(error: io::Error) -> Error {
    Error::Unreachable(format!("cannot listen for the browser's return: {error}"))
}
