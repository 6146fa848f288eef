//! How the process starts and ends.

use std::io::{self, Write};
use std::process::{self, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::fault::Fault;
use crate::options::Options;

/// How long "for ever" is, so that a failed test leaves nothing behind for good.
const LINGER: Duration = Duration::from_secs(120);

pub(crate) fn start(options: &Options) -> io::Result<()> {
    if options.has(Fault::IgnoreSigterm) {
        signal_hook::flag::register(signal_hook::consts::SIGTERM, Arc::default())?;
    }
    options.record("start", process::id())?;
    if options.has(Fault::FailStart) {
        exit(7, "fatal: cannot open the database");
    }
    if options.has(Fault::LeaveChild) {
        spawn_child(options)?;
    }
    if options.has(Fault::EndlessStderr) {
        let block = "debug: still working on it\n".repeat(2000);
        thread::spawn(move || while io::stderr().write_all(block.as_bytes()).is_ok() {});
    }
    thread::sleep(Duration::from_millis(options.start_delay));
    Ok(())
}

pub(crate) fn finish(options: &Options) {
    if options.has(Fault::Linger) || options.has(Fault::IgnoreSigterm) {
        linger();
    }
}

pub(crate) fn linger() -> ! {
    thread::sleep(LINGER);
    process::exit(0)
}

pub(crate) fn exit(status: i32, last_words: &str) -> ! {
    eprintln!("{last_words}");
    process::exit(status)
}

/// Starts a process that keeps the server's stdout and stderr open, and returns its id.
pub(crate) fn spawn_child(options: &Options) -> io::Result<u32> {
    let mut sleep = Command::new("sleep");
    sleep.arg(LINGER.as_secs().to_string()).stdin(Stdio::null());
    let id = sleep.spawn()?.id();
    options.record("child", id)?;
    Ok(id)
}
