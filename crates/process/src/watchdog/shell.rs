//! Starts the one watchdog of this process, and keeps its list up to date.

use std::ffi::OsStr;
use std::io::{self, PipeWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

/// The number of a `leftoverN` function in the script.
#[derive(Debug)]
pub(super) struct WatchdogEntry(usize);

struct Watchdog {
    /// Absent if it could not be started, or is gone.
    script: Option<PipeWriter>,
    slots: usize,
    free: Vec<usize>,
}

impl WatchdogEntry {
    pub(super) fn fill(function: &str, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut call = function.as_bytes().to_vec();
        for word in words {
            let parts = word.as_ref().as_bytes().split(|byte| *byte == b'\'');
            call.extend([b" '", &Vec::from_iter(parts).join(&br"'\''"[..])[..], b"'"].concat());
        }
        let mut watchdog = watchdog();
        let slot = watchdog.free.pop().unwrap_or(watchdog.slots);
        watchdog.slots = watchdog.slots.max(slot + 1);
        watchdog.define(slot, &call);
        Self(slot)
    }
}

impl Drop for WatchdogEntry {
    fn drop(&mut self) {
        let mut watchdog = watchdog();
        watchdog.define(self.0, b":");
        watchdog.free.push(self.0);
    }
}

impl Watchdog {
    /// A definition that is cut short is a syntax error, so half a path is never acted on.
    fn define(&mut self, slot: usize, call: &[u8]) {
        let head = format!("leftover{slot}() {{ ");
        let tail = format!("; }}; slots={}\n", self.slots);
        let line = [head.as_bytes(), call, tail.as_bytes()].concat();
        self.script
            .take_if(|script| script.write_all(&line).is_err());
    }
}

fn watchdog() -> MutexGuard<'static, Watchdog> {
    static WATCHDOG: LazyLock<Mutex<Watchdog>> = LazyLock::new(|| {
        Mutex::new(Watchdog {
            script: start().ok(),
            slots: 0,
            free: Vec::new(),
        })
    });
    WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner)
}

fn start() -> io::Result<PipeWriter> {
    let (input, mut script) = io::pipe()?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-s", "watchdog"]).current_dir("/").stdin(input);
    // Whoever reads the output of this process must see its end.
    shell.stdout(Stdio::null()).stderr(Stdio::null());
    // Out of reach of a signal to the whole group.
    shell.process_group(0);
    // Nothing waits for its start, nor for its end.
    thread::Builder::new().spawn(move || shell.spawn().map(drop))?;
    script.write_all(include_bytes!("watchdog.sh"))?;
    Ok(script)
}
