//! How much memory a tree has needed, from `/proc`.

use std::fs;

/// See proc_pid_status(5). Sizes are in KiB.
struct MemoryStatus {
    pid: u32,
    parent: u64,
    mapped: u64,
    peak_resident: u64,
}

/// The sum of each process's own peak, in bytes. Absent where the system does not tell.
pub(super) fn peak(pids: impl Iterator<Item = u32>) -> Option<u64> {
    let all = Vec::from_iter(pids.filter_map(status));
    // Between `fork` and `exec`, a child shows its parent's memory as its own.
    let is_copy = |child: &MemoryStatus| {
        let is_parent = |other: &&MemoryStatus| u64::from(other.pid) == child.parent;
        let parent = all.iter().find(is_parent);
        parent.is_some_and(|parent| parent.mapped == child.mapped)
    };
    let own = all.iter().filter(|process| !is_copy(process));
    own.map(|process| 1024 * process.peak_resident)
        .reduce(u64::saturating_add)
}

fn status(pid: u32) -> Option<MemoryStatus> {
    let bytes = fs::read(format!("/proc/{pid}/status")).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let field = |name: &str| {
        let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
        rest.split_whitespace().next()?.parse().ok()
    };
    Some(MemoryStatus {
        pid,
        parent: field("PPid:")?,
        mapped: field("VmSize:")?,
        peak_resident: field("VmHWM:")?,
    })
}
