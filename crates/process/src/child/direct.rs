//! Starts a program as a child of this process.

use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use crate::Launch;
use crate::tree::Tree;

pub(crate) struct Child {
    pub(crate) stdin: Option<ChildStdin>,
    pub(crate) stdout: Option<ChildStdout>,
    pub(crate) stderr: Option<ChildStderr>,
    process: tokio::process::Child,
}

impl Child {
    pub(crate) fn spawn(launch: &Launch, program: &Path) -> io::Result<(Self, Tree)> {
        let prefix = launch.sandbox.iter().flat_map(|one| one.command_prefix());
        let mut words = prefix.chain([program.into()]);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).args(&launch.argv[1..]);
        if !launch.inherit_env {
            command.env_clear();
        }
        command
            .current_dir(&launch.cwd)
            .envs(launch.env.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        command.process_group(0);
        let mut process = command.spawn()?;
        let tree = Tree::new(&process).inspect_err(|_| drop(process.start_kill()))?;
        let child = Self {
            stdin: process.stdin.take(),
            stdout: process.stdout.take(),
            stderr: process.stderr.take(),
            process,
        };
        Ok((child, tree))
    }

    pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.process.wait().await
    }
}
