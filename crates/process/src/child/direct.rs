//! Starts a program as a child of this process.

use std::ffi::{OsStr, OsString};
use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use crate::tree::Tree;
use crate::{Launch, Leftover};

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
        command.args(words);
        match &launch.argv[..] {
            // cmd does not know the escapes that `args` would write for a script's quotes.
            #[cfg(windows)]
            [shell, flag, script] if shell == "cmd" && flag == "/C" => {
                command.raw_arg(format!("/D /S /C \"{script}\""))
            }
            argv => command.args(&argv[1..]),
        };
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

/// A program between two pipes, with this process's stderr. It ends if this process is killed.
pub struct PipedProgram {
    process: tokio::process::Child,
    leftover: Option<Leftover>,
}

impl PipedProgram {
    pub fn spawn(
        program: &OsStr,
        args: &[OsString],
        env: Vec<(String, String)>,
        _family: &crate::Family,
        stdin: PipeReader,
        stdout: PipeWriter,
    ) -> io::Result<Self> {
        // Windows finds `npx.cmd` only this way.
        let found = which::which(program).unwrap_or_else(|_| program.into());
        let process = Command::new(found)
            .args(args)
            .envs(env)
            .stdin(stdin)
            .stdout(stdout)
            .spawn()?;
        let leftover = process.id().map(Leftover::process);
        Ok(Self { process, leftover })
    }

    pub fn id(&self) -> Option<u32> {
        self.process.id()
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.process.wait().await;
        self.leftover = None;
        status
    }
}
