//! Tells whether a connection comes from the processes of certain launches.

use std::net::SocketAddr;

#[cfg(target_os = "linux")]
use std::sync::{Mutex, PoisonError};

#[cfg(target_os = "linux")]
use crate::{sandbox::linux::sockets, tree::linux::ProcessId};

/// The programs that were [launched](crate::Launch::family) with it, and all that they start.
#[derive(Debug, Default)]
pub struct Family {
    #[cfg(target_os = "linux")]
    supervisors: Mutex<Vec<ProcessId>>,
    /// The member that connected last. Asking it first saves a search of all processes.
    #[cfg(target_os = "linux")]
    latest: Mutex<Option<ProcessId>>,
}

#[cfg(target_os = "linux")]
impl Family {
    pub(crate) fn add(&self, supervisor: ProcessId) {
        let mut all = self
            .supervisors
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        all.retain(|known| ProcessId::of(known.pid) == Some(*known));
        all.push(supervisor);
    }

    /// Whether a member holds the TCP connection between these local addresses. It blocks briefly.
    pub fn has_connection(&self, from: SocketAddr, to: SocketAddr) -> bool {
        let Some(socket) = sockets::connected(from, to) else {
            return false;
        };
        let holds = |pid: &u32| sockets::held_by(*pid).any(|held| held == socket);
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.is_some_and(|one| ProcessId::of(one.pid) == Some(one) && holds(&one.pid)) {
            return true;
        }
        let supervisors = self
            .supervisors
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        let members = supervisors.into_iter().flat_map(ProcessId::descendants);
        *latest = members
            .map(|one| one.pid)
            .find(holds)
            .and_then(ProcessId::of);
        latest.is_some()
    }
}

#[cfg(not(target_os = "linux"))]
impl Family {
    /// Only Linux tells who holds a connection.
    pub fn has_connection(&self, _from: SocketAddr, _to: SocketAddr) -> bool {
        true
    }
}
