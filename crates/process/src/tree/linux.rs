//! Finds the members of a tree in `/proc`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::DirEntryExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::TreeProcess;

/// When each process started, as of the last search, so that the machine's older processes are
/// read only once. The key is its id and its folder's inode, since an id may be used again.
static STARTS: Mutex<BTreeMap<(u32, u64), u64>> = Mutex::new(BTreeMap::new());

/// Names one process, also after its id has passed to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ProcessId {
    pub(crate) pid: u32,
    /// In clock ticks since the machine started.
    started: u64,
}

struct Stat {
    name: String,
    state: char,
    parent: u32,
    started: u64,
}

impl Stat {
    fn is_busy(&self) -> bool {
        matches!(self.state, 'R' | 'D')
    }
}

impl ProcessId {
    pub(crate) fn of(pid: u32) -> Option<Self> {
        stat(pid).map(|Stat { started, .. }| Self { pid, started })
    }

    /// The parent of the process or thread `pid`, then the parent's parent, and so on.
    pub(crate) fn ancestors(pid: u32) -> impl Iterator<Item = Self> {
        let parent = |(_, child): &(u32, Stat)| Some((child.parent, stat(child.parent)?));
        let line = std::iter::successors(stat(pid).map(|stat| (pid, stat)), parent);
        line.skip(1)
            .map(|(pid, Stat { started, .. })| Self { pid, started })
    }

    /// Its living children, their children, and so on.
    pub(crate) fn descendants(self) -> Vec<TreeProcess> {
        if Self::of(self.pid) != Some(self) {
            return Vec::new();
        }
        let mut children = BTreeMap::<_, Vec<_>>::new();
        for (pid, stat) in started_since(self.started) {
            children.entry(stat.parent).or_default().push((pid, stat));
        }
        let (mut parents, mut members) = (vec![self.pid], Vec::new());
        while let Some(parent) = parents.pop() {
            for (pid, stat) in children.remove(&parent).unwrap_or_default() {
                parents.push(pid);
                if !matches!(stat.state, 'Z' | 'X') {
                    let busy = stat.is_busy() || has_busy_thread(pid);
                    let name = stat.name;
                    members.push(TreeProcess { pid, name, busy });
                }
            }
        }
        members
    }
}

fn started_since(since: u64) -> Vec<(u32, Stat)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let keys =
        entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.ino())));
    let mut starts = STARTS.lock().unwrap_or_else(PoisonError::into_inner);
    let (known, mut found) = (std::mem::take(&mut *starts), Vec::new());
    for key @ (pid, _) in keys {
        if let Some(started) = known.get(&key).filter(|started| **started < since) {
            starts.insert(key, *started);
        } else if let Some(stat) = stat(pid) {
            starts.insert(key, stat.started);
            found.push((pid, stat));
        }
    }
    found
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
        parent: fields.next()?.parse().ok()?,
        started: fields.nth(17)?.parse().ok()?,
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
