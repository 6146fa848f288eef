//! Finds the members of a tree in `/proc`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::DirEntryExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::Member;
use crate::Launch;

/// When each process started, as of the last search, so that the machine's older processes are
/// read only once. The key is its id and its folder's inode, since an id may be used again.
static STARTS: Mutex<BTreeMap<(u32, u64), u64>> = Mutex::new(BTreeMap::new());

#[derive(Debug)]
pub(super) struct Search {
    group: u32,
    /// When the leader started, in clock ticks. No older process can be a member.
    since: u64,
    /// The environment entry that the leader's descendants inherit.
    marker: Option<String>,
}

struct Stat {
    name: String,
    state: char,
    group: u32,
    started: u64,
}

impl Stat {
    fn is_busy(&self) -> bool {
        matches!(self.state, 'R' | 'D')
    }
}

impl Search {
    pub(super) fn new(leader: u32, marker: Option<&str>) -> Self {
        Self {
            group: leader,
            since: stat(leader).map_or(0, |stat| stat.started),
            marker: marker.map(|value| format!("{}={value}", Launch::MARKER)),
        }
    }

    pub(super) fn members(&self) -> Vec<Member> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let keys = entries
            .filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.ino())));
        let mut starts = STARTS.lock().unwrap_or_else(PoisonError::into_inner);
        let (known, mut members) = (std::mem::take(&mut *starts), Vec::new());
        for key @ (pid, _) in keys {
            if let Some(started) = known.get(&key).filter(|started| **started < self.since) {
                starts.insert(key, *started);
            } else if let Some(stat) = stat(pid) {
                starts.insert(key, stat.started);
                members.extend(self.member(pid, stat));
            }
        }
        members
    }

    fn member(&self, pid: u32, stat: Stat) -> Option<Member> {
        let belongs = !matches!(stat.state, 'Z' | 'X')
            && stat.started >= self.since
            && (stat.group == self.group || self.marked(pid));
        belongs.then(|| Member {
            pid,
            busy: stat.is_busy() || has_busy_thread(pid),
            name: stat.name,
        })
    }

    fn marked(&self, pid: u32) -> bool {
        self.marker.as_ref().is_some_and(|marker| {
            let environment = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
            environment
                .split(|byte| *byte == 0)
                .any(|entry| entry == marker.as_bytes())
        })
    }
}

/// A process's own state is that of its first thread, which may only wait for the others.
fn has_busy_thread(pid: u32) -> bool {
    let threads = fs::read_dir(format!("/proc/{pid}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let mut stats = threads.filter_map(|thread| read_stat(&thread.path().join("stat")));
    stats.any(|stat| stat.is_busy())
}

fn stat(pid: u32) -> Option<Stat> {
    read_stat(Path::new(&format!("/proc/{pid}/stat")))
}

/// See proc_pid_stat(5). The name may itself hold spaces and brackets.
fn read_stat(path: &Path) -> Option<Stat> {
    // In one read, since every process of the machine is looked at.
    let mut bytes = [0; 512];
    let length = File::open(path).ok()?.read(&mut bytes).ok()?;
    let text = String::from_utf8_lossy(&bytes[..length]);
    let (name, rest) = text.split_once('(')?.1.rsplit_once(") ")?;
    let mut fields = rest.split(' ');
    Some(Stat {
        name: name.to_owned(),
        state: fields.next()?.chars().next()?,
        group: fields.nth(1)?.parse().ok()?,
        started: fields.nth(16)?.parse().ok()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_at_work_counts_while_the_first_one_waits() {
        assert!(
            std::thread::spawn(|| has_busy_thread(std::process::id()))
                .join()
                .unwrap()
        );
    }
}
