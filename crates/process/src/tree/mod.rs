//! A process and all that it started.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::Leftover;

#[cfg(target_os = "linux")]
pub(crate) mod linux;
mod memory;

const POLL: Duration = Duration::from_millis(5);

/// Dropping it kills whatever is left.
#[derive(Debug)]
pub(crate) struct Tree {
    leader: u32,
    /// Absent once it is empty or killed. Its group id may pass to another tree then.
    leftover: Mutex<Option<Leftover>>,
    #[cfg(target_os = "linux")]
    supervisor: crate::supervisor::Supervisor,
}

/// A living process of a tree.
#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) pid: u32,
    name: String,
    /// Running, or waiting only for a processor or the disk.
    pub(crate) busy: bool,
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (pid {})", self.name, self.pid)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Force {
    Terminate,
    Kill,
}

impl Force {
    pub(crate) fn signal_name(self) -> &'static str {
        match self {
            Self::Terminate => "SIGTERM",
            Self::Kill => "SIGKILL",
        }
    }
}

impl Tree {
    #[cfg(target_os = "linux")]
    pub(crate) fn new(leader: u32, supervisor: crate::supervisor::Supervisor) -> Self {
        Self {
            leader,
            leftover: Mutex::new(Some(Leftover::supervisor(supervisor.id().pid))),
            supervisor,
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn new(leader: u32) -> Self {
        let leftover = Mutex::new(Some(Leftover::group(leader)));
        Self { leader, leftover }
    }

    fn leftover(&self) -> MutexGuard<'_, Option<Leftover>> {
        self.leftover.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn members(&self) -> Vec<Member> {
        let members = self.find_members();
        if members.is_empty() {
            *self.leftover() = None;
        }
        members
    }

    pub(crate) fn peak_memory(&self) -> Option<u64> {
        let members = cfg!(target_os = "linux").then(|| self.members())?;
        memory::peak(members.iter().map(|member| member.pid))
    }

    #[cfg(target_os = "linux")]
    fn find_members(&self) -> Vec<Member> {
        self.supervisor.id().descendants()
    }

    /// Without `/proc`, only the group as a whole can be seen.
    #[cfg(all(unix, not(target_os = "linux")))]
    fn find_members(&self) -> Vec<Member> {
        let alive = pid(self.leader)
            .is_some_and(|group| rustix::process::test_kill_process_group(group).is_ok());
        let group = Member {
            pid: self.leader,
            name: "the process group".into(),
            busy: false,
        };
        alive.then_some(group).into_iter().collect()
    }

    #[cfg(windows)]
    fn find_members(&self) -> Vec<Member> {
        let filter = format!("PID eq {}", self.leader);
        let listed = std::process::Command::new("tasklist")
            .args(["/FO", "CSV", "/NH", "/FI", &filter])
            .output();
        let listed = listed.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
        let listed = listed.unwrap_or_default();
        let name = listed
            .trim()
            .strip_prefix('"')
            .and_then(|row| row.split('"').next());
        let leader = name.map(|name| Member {
            pid: self.leader,
            name: name.into(),
            busy: false,
        });
        leader.into_iter().collect()
    }

    pub(crate) fn signal(&self, force: Force) {
        if self.leftover().is_none() {
            return;
        }
        let members = self.members();
        if !members.is_empty() {
            self.signal_members(&members, force);
        }
        if matches!(force, Force::Kill) {
            *self.leftover() = None;
        }
    }

    /// Sends SIGTERM, and SIGKILL to what is left after `grace`.
    pub(crate) fn end_blocking(&self, grace: Duration) {
        self.signal(Force::Terminate);
        let began = Instant::now();
        while !self.members().is_empty() && began.elapsed() < grace {
            std::thread::sleep(POLL);
        }
        self.signal(Force::Kill);
    }

    /// Kills the leader's process group, and spares the daemons that have left it.
    pub(crate) fn kill_group(&self) {
        let mut members = self.members();
        #[cfg(unix)]
        members.retain(|member| !self.has_left_group(member));
        if !members.is_empty() {
            self.signal_members(&members, Force::Kill);
        }
    }

    #[cfg(unix)]
    fn has_left_group(&self, member: &Member) -> bool {
        let group = rustix::process::getpgid(pid(member.pid));
        group.is_ok_and(|group| Some(group) != pid(self.leader))
    }

    #[cfg(unix)]
    fn signal_members(&self, members: &[Member], force: Force) {
        use rustix::process::{Signal, kill_process, kill_process_group};

        let signal = match force {
            Force::Terminate => Signal::TERM,
            Force::Kill => Signal::KILL,
        };
        let (outside, inside): (Vec<_>, Vec<_>) =
            members.iter().partition(|one| self.has_left_group(one));
        // An error means that the process is already gone. An empty group's id may be another's.
        if let Some(group) = pid(self.leader).filter(|_| !inside.is_empty()) {
            let _ = kill_process_group(group, signal);
        }
        for member in outside.iter().filter_map(|member| pid(member.pid)) {
            let _ = kill_process(member, signal);
        }
    }

    #[cfg(windows)]
    fn signal_members(&self, _members: &[Member], _force: Force) {
        let leader = self.leader.to_string();
        let _ = std::process::Command::new("taskkill")
            .args(["/T", "/F", "/PID", &leader])
            .output();
    }
}

#[cfg(unix)]
pub(crate) fn pid(id: u32) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(i32::try_from(id).ok()?)
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.signal(Force::Kill);
    }
}
