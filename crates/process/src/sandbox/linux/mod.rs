//! The two Linux seals. They differ only in what keeps the files safe: read-only `mounts`, or
//! Landlock. In both, a seccomp `filter` hands the system calls that could leave the sandbox to a
//! `guard` in parity, which allows or refuses each, and remembers what it refused.

mod filter;
mod guard;
pub(crate) mod mounts;
mod restrict;
pub(crate) mod sockets;
mod syscalls;

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Denial, Sandbox, SandboxPolicy, Seal};
use crate::Launch;
use crate::tree::linux::ProcessId;
use guard::Guard;
use mounts::Namespaces;

/// Devices that programs write to as a matter of course.
const DEVICES: [&str; 7] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/ptmx",
    "/dev/pts",
];

#[derive(Debug)]
pub(super) struct LinuxSandbox {
    namespaces: Option<Namespaces>,
    guard: Option<Arc<Guard>>,
}

impl LinuxSandbox {
    /// Also gives the indices of the views that were mounted.
    pub(super) fn new(policy: &SandboxPolicy) -> io::Result<(Self, Vec<usize>)> {
        let (namespaces, mounted) = match policy.seal {
            Some(Seal::Landlock) => (None, Vec::new()),
            _ => Namespaces::new(policy).map(|(made, mounted)| (Some(made), mounted))?,
        };
        let mut private = vec![policy.root.clone()];
        private.extend(mounted.iter().map(|index| policy.views[*index].clone()));
        private.extend(namespaces.iter().map(|_| mounts::SHARED_MEMORY.into()));
        let real = DEVICES.iter().map(PathBuf::from);
        let real = real.chain(policy.writable.iter().cloned()).collect();
        let guard = || Arc::new(Guard::new(private, real, policy.hosts.clone()));
        let guard = policy.seal.is_some().then(guard);
        Ok((Self { namespaces, guard }, mounted))
    }

    pub(super) fn open_port(&self, port: u16) {
        self.guard.iter().for_each(|guard| guard.open_port(port));
    }

    pub(super) fn denials(&self) -> Vec<Denial> {
        self.guard.iter().flat_map(|one| one.denials()).collect()
    }
}

impl Drop for LinuxSandbox {
    fn drop(&mut self) {
        self.guard.iter().for_each(|guard| guard.remove_additions());
    }
}

impl Sandbox {
    /// The shared folders to which a process may add files, where it has no view of them.
    fn scratch(&self, launch: &Launch) -> &'static [&'static str] {
        match (&self.linux.namespaces, launch.adds_to_tmp) {
            (Some(_), _) => &[],
            (None, false) => &[mounts::SHARED_MEMORY],
            (None, true) => &[mounts::SHARED_MEMORY, "/tmp"],
        }
    }

    pub(crate) fn confinement(&self, launch: &Launch) -> Confinement {
        let LinuxSandbox { namespaces, guard } = &self.linux;
        let landlock = guard.as_ref().filter(|_| namespaces.is_none());
        let scratch = self.scratch(launch).iter().map(PathBuf::from);
        Confinement {
            namespaces: namespaces.iter().flat_map(Namespaces::paths).collect(),
            landlock: landlock.map(|guard| guard.writable().cloned().chain(scratch).collect()),
            is_sealed: guard.is_some(),
        }
    }

    /// Answers the system calls of the processes under `supervisor`, for as long as there are any.
    pub(crate) fn guard(
        &self,
        launch: &Launch,
        supervisor: ProcessId,
        listener: OwnedFd,
    ) -> io::Result<()> {
        let guard = self.linux.guard.as_ref();
        guard.map_or(Ok(()), |guard| {
            guard.serve(supervisor, self.scratch(launch), listener)
        })
    }
}

/// How a supervisor puts its program into a sandbox.
#[derive(Serialize, Deserialize)]
pub(crate) struct Confinement {
    namespaces: Vec<PathBuf>,
    /// The paths that Landlock leaves writable, if it is used.
    landlock: Option<Vec<PathBuf>>,
    is_sealed: bool,
}

impl Confinement {
    /// The process must have only one thread.
    pub(crate) fn enter_namespaces(&self) -> io::Result<()> {
        mounts::enter(&self.namespaces)
    }

    /// Gives the seccomp listener, if there is a seal.
    pub(crate) fn restrict_this_thread(&self) -> io::Result<Option<OwnedFd>> {
        if !self.is_sealed {
            return Ok(None);
        }
        restrict::drop_privileges()?;
        if let Some(writable) = &self.landlock {
            restrict::refuse_writes_outside(writable).map_err(io::Error::other)?;
        }
        filter::install().map(Some)
    }
}
