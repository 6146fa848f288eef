//! The process between parity and each program that it starts on Linux.
//!
//! It is a subreaper: it adopts the program's orphans, so a daemon stays among its descendants
//! whatever the daemon does to its group or environment. When parity closes their socket, or is
//! killed, the supervisor ends them all.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread;
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::process::{Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait};
use serde::{Deserialize, Serialize};

use crate::helper::{Channel, ROLE};
use crate::sandbox::linux::Confinement;
use crate::tree::linux::ProcessId;
use crate::tree::pid;

/// From SIGTERM to SIGKILL, once parity is gone.
const GRACE: Duration = Duration::from_millis(400);
const POLL: Duration = Duration::from_millis(10);

/// Parity's handle on a supervisor. Dropping it has the supervisor end what is left.
#[derive(Debug)]
pub(crate) struct Supervisor {
    id: ProcessId,
    socket: UnixStream,
}

impl Supervisor {
    pub(crate) fn new(id: ProcessId, socket: UnixStream) -> Self {
        Self { id, socket }
    }

    pub(crate) fn id(&self) -> ProcessId {
        self.id
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Write);
    }
}

/// What a supervisor is to start. The program's stdin comes with it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) program: OsString,
    pub(crate) args: Vec<OsString>,
    pub(crate) cwd: OsString,
    pub(crate) env: Vec<(String, String)>,
    pub(crate) inherit_env: bool,
    pub(crate) confinement: Option<Confinement>,
}

/// The life of a supervisor. It answers with the program's pid, and later with its wait status.
pub(crate) fn run() -> io::Result<()> {
    let channel = Channel::to_parity()?;
    let (job, stdin) = channel.receive()?;
    let (leader, listener) = match start(job, stdin) {
        Ok(started) => started,
        Err(cause) => return channel.send(&Err::<u32, _>(cause.to_string()), None),
    };
    outlast_signals();
    rustix::thread::set_name(c"supervisor")?;
    // Parity must see the end of the program's output when the program closes it.
    let null = File::options().write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdout(&null)?;
    rustix::stdio::dup2_stderr(&null)?;
    // If parity is gone already, the thread below finds that out.
    let _ = channel.send(&Ok::<_, String>(leader), listener.as_ref().map(AsFd::as_fd));
    drop(listener);

    let mut socket = channel.into_socket();
    let mut watched = socket.try_clone()?;
    thread::spawn(move || {
        let _ = io::copy(&mut watched, &mut io::sink());
        end_descendants();
    });
    // This fails once no child is left.
    while let Ok(Some((ended, status))) = retry_on_intr(|| wait(WaitOptions::empty())) {
        if Some(ended) == pid(leader) {
            let _ = socket.write_all(&status.as_raw().to_be_bytes());
        }
    }
    Ok(())
}

/// Gives the program's pid and, if it is sealed, the listener for its system calls.
fn start(job: Job, stdin: Option<OwnedFd>) -> io::Result<(u32, Option<OwnedFd>)> {
    set_child_subreaper(Some(getpid()))?;
    let mut command = Command::new(job.program);
    if !job.inherit_env {
        command.env_clear();
    }
    command.env_remove(ROLE).envs(job.env);
    command.args(job.args).current_dir(job.cwd).process_group(0);
    command.stdin(stdin.ok_or(io::ErrorKind::InvalidInput)?);
    let Some(confinement) = job.confinement else {
        return Ok((command.spawn()?.id(), None));
    };
    confinement.enter_namespaces()?;
    // Restrictions bind one thread and its children, so the supervisor itself stays free.
    let restricted = thread::spawn(move || {
        let listener = confinement.restrict_this_thread()?;
        Ok((command.spawn()?.id(), listener))
    });
    let panicked = |_| io::Error::other("it could not be sealed");
    restricted.join().map_err(panicked)?
}

/// A server that signals its parent, or a `pkill`, must not set the tree free. This comes after
/// the start, since a child would inherit it.
#[expect(unsafe_code)]
fn outlast_signals() {
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGPIPE, libc::SIGTERM] {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

/// Runs until the process exits, which it does when its last child has gone.
fn end_descendants() {
    let Some(supervisor) = ProcessId::of(std::process::id()) else {
        return;
    };
    let signal_all = |signal| {
        for member in supervisor.descendants() {
            pid(member.pid).map(|member| kill_process(member, signal));
        }
    };
    signal_all(Signal::TERM);
    thread::sleep(GRACE);
    // A process may fork while it is being killed.
    loop {
        signal_all(Signal::KILL);
        thread::sleep(POLL);
    }
}
