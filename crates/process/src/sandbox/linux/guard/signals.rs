//! Refuses signals to processes outside the sandbox.

use std::fs;

use rustix::io::Errno;
use rustix::process::{Pid, getpgid, test_kill_process_group};

use super::{Caller, Guard, SyscallVerdict, locked};
use crate::Denial;
use crate::tree::linux::ProcessId;
use crate::tree::pid;

impl Guard {
    /// `target` is as in kill(2).
    pub(super) fn signal(&self, caller: &Caller, target: i32) -> SyscallVerdict {
        // In a PID namespace of its own, the caller can name nothing outside.
        let namespace = fs::read_link(caller.entry("ns/pid")).map_err(|_| Errno::PERM)?;
        if fs::read_link("/proc/self/ns/pid").is_ok_and(|ours| ours != namespace) {
            return Ok(());
        }
        match target {
            0 => Ok(()),
            -1 => self.refuse(Denial::Signal(target)),
            ..0 => self.signal_group(target),
            _ => self.signal_process(target),
        }
    }

    pub(super) fn signal_by_descriptor(&self, caller: &Caller) -> SyscallVerdict {
        let about = fs::read_to_string(caller.entry(&format!("fdinfo/{}", caller.int(0))));
        let about = about.map_err(|_| Errno::BADF)?;
        let target = about.lines().find_map(|line| line.strip_prefix("Pid:"));
        let target = target.and_then(|target| target.trim().parse().ok());
        self.signal_process(target.ok_or(Errno::BADF)?)
    }

    fn signal_process(&self, target: i32) -> SyscallVerdict {
        let id = u32::try_from(target).map_err(|_| Errno::SRCH)?;
        let supervisors = locked(&self.supervisors).clone();
        // A second look, since a parent that exits at this moment breaks the line.
        let is_member = || ProcessId::ancestors(id).any(|one| supervisors.contains(&one));
        if is_member() || is_member() {
            return Ok(());
        }
        ProcessId::of(id).ok_or(Errno::SRCH)?;
        self.refuse(Denial::Signal(target))
    }

    fn signal_group(&self, target: i32) -> SyscallVerdict {
        let group = target.checked_neg().and_then(Pid::from_raw);
        let group = group.ok_or(Errno::SRCH)?;
        if self
            .members()
            .any(|member| getpgid(pid(member)) == Ok(group))
        {
            return Ok(());
        }
        test_kill_process_group(group)?;
        // All that is left of a group may be its leader, dead and not yet reaped.
        self.signal_process(-target)
    }
}
