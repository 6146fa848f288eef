use std::io;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use crate::child::Child;
use crate::handles::{HeldPipes, InputGauge};
use crate::removal::Removal;
use crate::tail::{OutputPosition, Tail};
use crate::tree::{Force, Tree, TreeProcess};
use crate::{Allowance, Launch, LaunchError};

/// A grandchild may hold a pipe open, so its end is awaited only this long after the exit.
pub(crate) const DRAIN: Duration = Duration::from_millis(100);
/// A tree that is still working gets so many times its allowance to exit, so that a loaded
/// machine is not blamed on the server.
const BUSY_FACTOR: u32 = 5;
/// A service gets so many times its allowance after SIGTERM, to save its data and remove its locks.
const SERVICE_FACTOR: u32 = 4;
/// How long a killed tree is awaited.
const DYING: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(20);

/// A running server. Dropping it kills its whole tree.
#[derive(Debug)]
pub struct Process {
    tree: Tree,
    /// After `tree`, so that nothing is left to start its work again.
    removal: Option<Arc<Removal>>,
    allowance: Allowance,
    stderr: Tail,
    /// Set once the leader has exited and its stderr is drained.
    ending: watch::Receiver<Option<String>>,
    input: Mutex<Option<InputGauge>>,
    _pipes: HeldPipes,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
}

/// What it took to stop a tree.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Stopped {
    /// The processes that had to be signalled.
    pub survivors: Vec<String>,
    pub signal: Option<&'static str>,
    pub waited: Duration,
}

impl Process {
    /// Starts a server that speaks on its stdin and stdout.
    pub fn spawn(launch: &Launch) -> Result<(Self, Pipes), LaunchError> {
        let (mut child, tree) = launch.spawn()?;
        let (Some(stdin), Some(stdout)) = (child.stdin.take(), child.stdout.take()) else {
            unreachable!("both streams were piped");
        };
        let process = Self::watch(launch, child, tree, InputGauge::new(&stdin));
        Ok((process, Pipes { stdin, stdout }))
    }

    /// Starts a server that listens on a port. Its stdout is kept with its stderr.
    pub fn spawn_service(launch: &Launch) -> Result<Self, LaunchError> {
        // Some servers end with their input, so it stays open.
        let (child, tree) = launch.spawn()?;
        let pipes = HeldPipes::of(&child);
        Ok(Self {
            _pipes: pipes,
            ..Self::watch(launch, child, tree, None)
        })
    }

    fn watch(launch: &Launch, mut child: Child, tree: Tree, input: Option<InputGauge>) -> Self {
        let stderr = Tail::new(launch.allowance.output);
        tokio::spawn(stderr.clone().drain(child.stdout.take()));
        let draining = tokio::spawn(stderr.clone().drain(child.stderr.take()));
        let (announce, ending) = watch::channel(None);
        tokio::spawn(async move {
            let _held_open = child.stdin.take();
            let status = child.wait().await;
            let _ = timeout(DRAIN, draining).await;
            announce.send_replace(Some(describe(status)));
        });
        Self {
            tree,
            removal: Removal::of(launch).map(Arc::new),
            allowance: launch.allowance,
            stderr,
            ending,
            input: Mutex::new(input),
            _pipes: HeldPipes::default(),
        }
    }

    /// Waits for the process to end, and completes "the server …": "exited with status 1".
    pub async fn exited(&self) -> String {
        let mut ending = self.ending.clone();
        let status = ending.wait_for(Option::is_some).await;
        status
            .ok()
            .and_then(|status| status.clone())
            .unwrap_or_default()
    }

    /// As [`Self::exited`], if it has ended.
    pub fn ending(&self) -> Option<String> {
        self.ending.borrow().clone()
    }

    /// The end of its output, without a line that it is still writing.
    pub fn whole_lines(&self) -> String {
        self.stderr.whole_lines()
    }

    pub fn stderr_mark(&self) -> OutputPosition {
        self.stderr.mark()
    }

    /// The end of what it wrote to stderr after `mark`.
    pub fn stderr_since(&self, mark: OutputPosition) -> String {
        self.stderr.since(mark)
    }

    /// Whether it has read all its input and is doing nothing, as far as the system tells.
    /// That separates a server that ignores a message from one that is slow to start.
    pub fn is_idle(&self) -> bool {
        let input = self.input.lock().unwrap_or_else(PoisonError::into_inner);
        !input.as_ref().is_some_and(InputGauge::has_unread)
            // Elsewhere a server that is still starting cannot be told from one that waits.
            && cfg!(target_os = "linux")
            && !self.tree.members().iter().any(|member| member.busy)
    }

    /// The sum of the peak resident sizes of its tree's living processes, in bytes. Linux only.
    pub fn peak_memory(&self) -> Option<u64> {
        self.tree.peak_memory()
    }

    /// Lets the tree end by itself, then ends it. The caller closes [`Pipes::stdin`].
    pub async fn stop(&self) -> Stopped {
        self.stop_within(self.allowance.exit * BUSY_FACTOR).await
    }

    /// As [`Self::stop`], with `busy_grace` for a tree that is still working.
    pub async fn stop_within(&self, busy_grace: Duration) -> Stopped {
        self.input
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        let began = Instant::now();
        let mut idle = Duration::ZERO;
        let survivors = loop {
            let looked = Instant::now();
            let members = self.next_members().await;
            // A stall of this process is not the server's idleness.
            idle += looked.elapsed().min(2 * POLL);
            // Work outside the tree cannot be seen.
            if self.removal.is_some() || members.iter().any(|member| member.busy) {
                idle = Duration::ZERO;
            }
            if members.is_empty() {
                self.remove_outside_work().await;
                return Stopped::default();
            }
            if idle > self.allowance.exit || began.elapsed() > busy_grace {
                break members;
            }
        };
        Stopped {
            survivors: survivors.iter().map(TreeProcess::to_string).collect(),
            waited: began.elapsed(),
            signal: Some(self.terminate().await),
        }
    }

    /// Ends the tree now, and names the signal that did it.
    pub async fn terminate(&self) -> &'static str {
        let mut force = Force::Terminate;
        if !self.ends_by(force, self.allowance.kill).await {
            force = Force::Kill;
            self.ends_by(force, DYING).await;
        }
        self.remove_outside_work().await;
        force.signal_name()
    }

    async fn ends_by(&self, force: Force, grace: Duration) -> bool {
        self.tree.signal(force);
        let gone = async { while !self.next_members().await.is_empty() {} };
        timeout(grace, gone).await.is_ok()
    }

    /// Off the thread that keeps the deadlines, where a drop would do it.
    async fn remove_outside_work(&self) {
        if let Some(removal) = self.removal.clone() {
            let _ = tokio::task::spawn_blocking(move || removal.run()).await;
        }
    }

    /// As [`Self::terminate`], for where nothing can be awaited.
    pub fn terminate_blocking(&self) {
        self.tree.end_blocking(self.allowance.kill * SERVICE_FACTOR);
    }

    /// Kills the tree without waiting for it to go.
    pub fn kill(&self) {
        self.tree.signal(Force::Kill);
    }

    /// The members after a short wait, which the leader's exit cuts shorter.
    async fn next_members(&self) -> Vec<TreeProcess> {
        if self.ending.borrow().is_some() {
            let members = self.tree.members();
            if members.is_empty() {
                return members;
            }
            sleep(POLL).await;
        } else {
            let _ = timeout(POLL, self.exited()).await;
        }
        self.tree.members()
    }
}

pub(crate) fn describe(status: io::Result<ExitStatus>) -> String {
    match status {
        Ok(status) => match status.code() {
            Some(code) => format!("exited with status {code}"),
            None => format!(
                "was ended by {}",
                status.to_string().replace("signal:", "signal")
            ),
        },
        Err(cause) => format!("was lost: {cause}"),
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::*;

    /// Runs `script` until it prints something.
    async fn started(script: &str) -> (Process, Pipes) {
        let launch = Launch::new(["sh", "-c", script].map(String::from).into(), ".");
        let (process, mut pipes) = Process::spawn(&launch).unwrap();
        pipes.stdout.read_u8().await.unwrap();
        (process, pipes)
    }

    #[tokio::test]
    async fn a_server_that_ends_with_its_input_is_not_signalled() {
        let (process, pipes) = started("echo; cat; echo bye >&2; exit 3").await;
        drop(pipes);
        assert_eq!(process.stop().await.signal, None);
        assert_eq!(process.exited().await, "exited with status 3");
        assert_eq!(process.stderr_since(OutputPosition::default()), "bye");
    }

    #[tokio::test]
    async fn a_child_that_left_the_group_and_ignores_sigterm_is_named_and_killed() {
        let script = r#"env -i setsid sh -c 'trap "" TERM; echo; exec sleep 60' & cat"#;
        let (process, pipes) = started(script).await;
        drop(pipes);
        let stopped = process.stop().await;
        assert_eq!(stopped.signal, Some("SIGKILL"));
        assert!(matches!(&stopped.survivors[..], [one] if one.starts_with("sleep (pid ")));
        assert!(process.tree.members().is_empty());
    }
}
