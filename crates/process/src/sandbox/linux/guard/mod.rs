//! Allows or refuses the system calls that the filter picks. See seccomp_unotify(2).
//!
//! The kernel reads a call's arguments again after the guard has, so code that changes them in
//! between gets through. No program does that by accident.

mod caller;
mod files;
mod network;
mod signals;

use std::collections::BTreeSet;
use std::io;
use std::mem::discriminant;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};

use super::syscalls::{self, Effect, OPEN_FILE, Syscall};
use crate::Denial;
use crate::tree::linux::ProcessId;
use caller::Caller;

const MAX_DENIALS: usize = 100;

/// `Ok` lets the call go on. An error is what the caller gets in its place.
type SyscallVerdict = Result<(), Errno>;

#[derive(Debug)]
pub(super) struct Guard {
    /// Folders whose changes stay in the sandbox.
    private: Vec<PathBuf>,
    /// Paths whose changes are real, and allowed.
    real: Vec<PathBuf>,
    /// What its processes have added to their scratch folders.
    additions: Mutex<BTreeSet<PathBuf>>,
    hosts: network::AllowedHosts,
    /// Their descendants are the sandbox's processes.
    supervisors: Mutex<Vec<ProcessId>>,
    denials: Mutex<BTreeSet<Denial>>,
}

impl Guard {
    pub(super) fn new(
        private: Vec<PathBuf>,
        real: Vec<PathBuf>,
        hosts: Vec<(String, u16)>,
    ) -> Self {
        Self {
            private,
            real,
            additions: Mutex::default(),
            hosts: network::AllowedHosts::new(hosts),
            supervisors: Mutex::default(),
            denials: Mutex::default(),
        }
    }

    pub(super) fn writable(&self) -> impl Iterator<Item = &PathBuf> {
        self.private.iter().chain(&self.real)
    }

    pub(super) fn denials(&self) -> Vec<Denial> {
        locked(&self.denials).iter().cloned().collect()
    }

    /// If the thread ends early, every call that it would have judged fails.
    pub(super) fn serve(
        self: &Arc<Self>,
        supervisor: ProcessId,
        scratch: &'static [&'static str],
        listener: OwnedFd,
    ) -> io::Result<()> {
        let guard = Arc::clone(self);
        locked(&guard.supervisors).push(supervisor);
        let serve = move || {
            while has_call(&listener) {
                guard.answer(&listener, scratch);
            }
            locked(&guard.supervisors).retain(|other| *other != supervisor);
        };
        std::thread::Builder::new().spawn(serve).map(drop)
    }

    /// Either request fails if the caller has been killed or interrupted meanwhile.
    #[expect(unsafe_code)]
    fn answer(&self, listener: &OwnedFd, scratch: &'static [&'static str]) {
        let listener = listener.as_raw_fd();
        // SAFETY: the structure is all integers, and the kernel wants it zeroed.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request writes one such structure.
        if unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) } != 0 {
            return;
        }
        let verdict = self.judge(
            &Caller::new(call.pid, call.data.args, scratch),
            call.data.nr.into(),
        );
        let mut response = libc::seccomp_notif_resp {
            id: call.id,
            val: 0,
            error: verdict.map_or_else(|errno| -errno.raw_os_error(), |()| 0),
            flags: verdict.map_or(0, |()| libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        };
        // SAFETY: this request reads one such structure.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response) };
    }

    fn judge(&self, caller: &Caller, number: libc::c_long) -> SyscallVerdict {
        let known = syscalls::all().find(|(known, _)| *known == number);
        match known.ok_or(Errno::NOSYS)?.1 {
            Syscall::Open { file, flags } => self.open(caller, file, caller.int(flags)),
            Syscall::Change(file, effect) => self.change(caller, file, effect),
            Syscall::Access { file, .. } => self.access(caller, file),
            Syscall::Rename { from, to } => {
                self.change(caller, from, Effect::Modify)?;
                self.change(caller, to, Effect::Either)
            }
            Syscall::Ioctl => self.change(caller, OPEN_FILE, Effect::Modify),
            Syscall::Bind => self.bind(caller),
            Syscall::Connect => self.reach(caller, caller.argument(1), caller.int(2)),
            Syscall::SendTo => self.reach(caller, caller.argument(4), caller.int(5)),
            Syscall::SendMessage => self.send(caller, 1),
            Syscall::SendMessages => self.send(caller, caller.int(2)),
            Syscall::Signal { .. } => self.signal(caller, caller.int(0)),
            Syscall::SignalByDescriptor => self.signal_by_descriptor(caller),
            Syscall::Control { pid } => self.signal(caller, caller.int(pid)),
        }
    }

    fn refuse(&self, denial: Denial) -> SyscallVerdict {
        let errno = match denial {
            Denial::Write(_) => Errno::ROFS,
            Denial::Signal(_) => Errno::PERM,
            _ => Errno::ACCESS,
        };
        let mut denials = locked(&self.denials);
        // Of each kind, so that many refused writes hide no refused connection.
        let is_alike = |other: &&Denial| discriminant(*other) == discriminant(&denial);
        if denials.iter().filter(is_alike).count() < MAX_DENIALS {
            denials.insert(denial);
        }
        Err(errno)
    }

    /// The ids of the sandbox's processes.
    fn members(&self) -> impl Iterator<Item = u32> {
        let supervisors = locked(&self.supervisors).clone().into_iter();
        supervisors
            .flat_map(ProcessId::descendants)
            .map(|one| one.pid)
    }
}

/// Waits for a call. There is none once the last process under the filter has gone.
fn has_call(listener: &OwnedFd) -> bool {
    let mut waiting = [PollFd::new(listener, PollFlags::IN)];
    // A caller that is interrupted in this instant shows as an error, which is not the end.
    retry_on_intr(|| poll(&mut waiting, None)).is_ok()
        && !waiting[0].revents().contains(PollFlags::HUP)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
