//! Clears away what this process leaves if it is killed, when no destructor runs.
//!
//! The watchdog is a shell that reads its script from a pipe, and acts when the pipe ends. A
//! shell is there for a library too, starts in a millisecond, and needs no `fork` in Rust.

#[cfg(unix)]
mod shell;

use std::ffi::OsStr;
use std::path::Path;

/// Something that the watchdog clears away if this process ends before the value is dropped.
/// There is no watchdog on Windows, or without `/bin/sh`.
#[derive(Debug)]
#[must_use]
pub struct Leftover {
    #[cfg(unix)]
    _slot: shell::WatchdogEntry,
}

impl Leftover {
    /// A folder of this process's own making.
    pub fn folder(path: &Path) -> Self {
        // The watchdog has another current folder.
        let path = std::path::absolute(path).unwrap_or_default();
        Self::new("folder", [path])
    }

    /// A child that is in the group of this process.
    pub fn process(pid: u32) -> Self {
        Self::new("process", [pid.to_string()])
    }

    /// It ends its tree by itself. The watchdog waits for that before it removes the folders.
    #[cfg(target_os = "linux")]
    pub(crate) fn supervisor(pid: u32) -> Self {
        Self::new("supervisor", [pid.to_string()])
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn group(leader: u32) -> Self {
        Self::new("group", [leader.to_string()])
    }

    pub(crate) fn removal(program: &Path, args: &[String]) -> Self {
        let args = args.iter().map(OsStr::new);
        Self::new("removal", [program.as_os_str()].into_iter().chain(args))
    }

    #[cfg_attr(not(unix), expect(unused_variables))]
    fn new(function: &str, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self {
            #[cfg(unix)]
            _slot: shell::WatchdogEntry::fill(function, words),
        }
    }
}
