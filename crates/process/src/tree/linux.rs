//! Finds the members of a tree in `/proc`.

use std::fs::{self, File};
use std::io::Read;

use super::Member;
use crate::Launch;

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
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter_map(|pid| self.member(pid)).collect()
    }

    fn member(&self, pid: u32) -> Option<Member> {
        let stat = stat(pid).filter(|stat| !matches!(stat.state, 'Z' | 'X'))?;
        let belongs = stat.started >= self.since && (stat.group == self.group || self.marked(pid));
        belongs.then_some(Member {
            pid,
            name: stat.name,
            busy: matches!(stat.state, 'R' | 'D'),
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

/// See proc_pid_stat(5). The name may itself hold spaces and brackets.
fn stat(pid: u32) -> Option<Stat> {
    // In one read, since every process of the machine is looked at.
    let mut bytes = [0; 512];
    let length = File::open(format!("/proc/{pid}/stat"))
        .ok()?
        .read(&mut bytes)
        .ok()?;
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
