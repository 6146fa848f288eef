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
    #[cfg(unix)]
    leader: u32,
    /// Absent once it is empty or killed. Its group id may pass to another tree then.
    leftover: Mutex<Option<Leftover>>,
    #[cfg(target_os = "linux")]
    supervisor: crate::supervisor::Supervisor,
    /// Windows kills the job's processes when it is closed, also if this process is killed.
    #[cfg(windows)]
    job: Mutex<Option<win32job::Job>>,
}

/// A living process of a tree.
#[derive(Debug)]
pub(crate) struct TreeProcess {
    pub(crate) pid: u32,
    name: String,
    /// Running, or waiting only for a processor or the disk.
    pub(crate) busy: bool,
}

impl fmt::Display for TreeProcess {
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

    #[cfg(all(unix, not(target_os = "linux")))]
    pub(crate) fn new(leader: &tokio::process::Child) -> std::io::Result<Self> {
        let leader = leader.id().unwrap_or_default();
        let leftover = Mutex::new(Some(Leftover::group(leader)));
        Ok(Self { leader, leftover })
    }

    #[cfg(windows)]
    pub(crate) fn new(leader: &tokio::process::Child) -> std::io::Result<Self> {
        let mut limits = win32job::ExtendedLimitInfo::new();
        let job = win32job::Job::create_with_limit_info(limits.limit_kill_on_job_close())?;
        job.assign_process(leader.raw_handle().unwrap_or_default() as isize)?;
        Ok(Self {
            leftover: Mutex::new(Some(Leftover::group(leader.id().unwrap_or_default()))),
            job: Mutex::new(Some(job)),
        })
    }

    fn leftover(&self) -> MutexGuard<'_, Option<Leftover>> {
        self.leftover.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn members(&self) -> Vec<TreeProcess> {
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
    fn find_members(&self) -> Vec<TreeProcess> {
        self.supervisor.id().descendants()
    }

    /// Without `/proc`, only the group as a whole can be seen.
    #[cfg(all(unix, not(target_os = "linux")))]
    fn find_members(&self) -> Vec<TreeProcess> {
        let alive = pid(self.leader)
            .is_some_and(|group| rustix::process::test_kill_process_group(group).is_ok());
        let group = TreeProcess {
            pid: self.leader,
            name: "the process group".into(),
            busy: false,
        };
        alive.then_some(group).into_iter().collect()
    }

    #[cfg(windows)]
    fn find_members(&self) -> Vec<TreeProcess> {
        let job = self.job.lock().unwrap_or_else(PoisonError::into_inner);
        let pids = job.iter().flat_map(win32job::Job::query_process_id_list);
        let member = |pid| TreeProcess {
            pid: pid as u32,
            name: "a process".into(),
            busy: false,
        };
        pids.flatten().map(member).collect()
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
        #[cfg_attr(windows, expect(unused_mut))]
        let mut members = self.members();
        #[cfg(unix)]
        members.retain(|member| !self.has_left_group(member));
        if !members.is_empty() {
            self.signal_members(&members, Force::Kill);
        }
    }

    #[cfg(unix)]
    fn has_left_group(&self, member: &TreeProcess) -> bool {
        let group = rustix::process::getpgid(pid(member.pid));
        group.is_ok_and(|group| Some(group) != pid(self.leader))
    }

    #[cfg(unix)]
    fn signal_members(&self, members: &[TreeProcess], force: Force) {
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
    fn signal_members(&self, _members: &[TreeProcess], _force: Force) {
        *self.job.lock().unwrap_or_else(PoisonError::into_inner) = None;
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
