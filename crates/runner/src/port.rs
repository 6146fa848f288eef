//! The loopback port that `{{ port }}` stands for.

use std::collections::VecDeque;
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use mcp_parity_model::ServerStatus;
use tokio::net::{TcpSocket, TcpStream};
use tokio::time::timeout;

use crate::StartError;

const RECENT_PORTS: usize = 256;
/// A listener whose backlog is full neither takes nor refuses a connection.
const CONNECTING: Duration = Duration::from_secs(1);

/// It was free when it was chosen. Nothing can reserve it for another process.
#[derive(Debug)]
pub(crate) struct Port(AtomicU16);

impl Port {
    /// How often a start is tried again on another port.
    pub(crate) const RETRIES: usize = 3;

    pub(crate) fn free() -> Option<Self> {
        free_port().map(|number| Self(number.into()))
    }

    pub(crate) fn number(&self) -> u16 {
        self.0.load(Ordering::Relaxed)
    }

    /// After a start that failed, and whose process has ended: becomes another free port if
    /// something else has this one, and tells whether it did.
    pub(crate) async fn gives_way(&self, error: &StartError) -> bool {
        if error.status != ServerStatus::Unavailable {
            return false;
        }
        let connecting = TcpStream::connect((Ipv4Addr::LOCALHOST, self.number()));
        // One end of a connection holds a port too, and then only the server can tell.
        let said = error.stderr.to_ascii_lowercase();
        let is_taken = ["already in use", "addrinuse"]
            .iter()
            .any(|words| said.contains(words))
            || !matches!(timeout(CONNECTING, connecting).await, Ok(Err(_)));
        let other = is_taken.then(free_port).flatten();
        other
            .inspect(|other| self.0.store(*other, Ordering::Relaxed))
            .is_some()
    }
}

/// The system may offer one port twice before a server has bound it, so recent ones are passed over.
fn free_port() -> Option<u16> {
    static RECENT: Mutex<VecDeque<u16>> = Mutex::new(VecDeque::new());
    let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    // Not a listener: a child that is just starting would hold a copy, and take connections.
    let offer = || {
        let socket = TcpSocket::new_v4().ok()?;
        #[cfg(unix)]
        socket.set_reuseaddr(true).ok()?;
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).ok()?;
        Some(socket.local_addr().ok()?.port())
    };
    let port = std::iter::from_fn(offer)
        .take(RECENT_PORTS)
        .find(|port| !recent.contains(port))?;
    recent.truncate(RECENT_PORTS);
    recent.push_front(port);
    Some(port)
}
