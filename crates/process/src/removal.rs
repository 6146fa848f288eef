//! Ends work that was done outside a process tree.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Once;
use std::time::{Duration, Instant};

use crate::{Launch, Leftover};

const LIMIT: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(10);

/// Runs its command once: at the latest when it is dropped, which an interrupt does too.
#[derive(Debug)]
pub(crate) struct Removal {
    program: PathBuf,
    args: Vec<String>,
    done: Once,
    _leftover: Leftover,
}

impl Removal {
    pub(crate) fn of(launch: &Launch) -> Option<Self> {
        let (program, args) = launch.removal.as_ref()?.split_first()?;
        let program = launch.locate(program).ok()?;
        Some(Self {
            _leftover: Leftover::removal(&program, args),
            program,
            args: args.to_vec(),
            done: Once::new(),
        })
    }

    /// Blocks until it is done.
    pub(crate) fn run(&self) {
        self.done.call_once(|| {
            let mut command = Command::new(&self.program);
            command.args(&self.args).stdin(Stdio::null());
            command.stdout(Stdio::null()).stderr(Stdio::null());
            // Out of reach of another Ctrl-C.
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            // It fails when there is nothing left to remove.
            let Ok(mut child) = command.spawn() else {
                return;
            };
            let began = Instant::now();
            while matches!(child.try_wait(), Ok(None)) && began.elapsed() < LIMIT {
                std::thread::sleep(POLL);
            }
            let _ = child.kill();
            let _ = child.wait();
        });
    }
}

impl Drop for Removal {
    fn drop(&mut self) {
        self.run();
    }
}
