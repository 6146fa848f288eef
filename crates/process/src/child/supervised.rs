//! Starts a program under a [supervisor](crate::supervisor).

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use rustix::process::{Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::UnixStream;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

use crate::Launch;
use crate::helper::{Channel, HelperRole};
use crate::supervisor::{Job, Supervisor};
use crate::tree::linux::ProcessId;
use crate::tree::{Tree, pid};

pub(crate) struct Child {
    pub(crate) stdin: Option<ChildStdin>,
    pub(crate) stdout: Option<ChildStdout>,
    pub(crate) stderr: Option<ChildStderr>,
    leader: u32,
    /// Brings the program's wait status.
    status: UnixStream,
}

impl Child {
    pub(crate) fn spawn(launch: &Launch, program: &Path) -> io::Result<(Self, Tree)> {
        let (channel, mut command) = Channel::to_helper(HelperRole::Supervisor)?;
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        // The runtime reaps it once this handle is gone.
        let mut process = command.spawn()?;
        drop(command);
        let id = process.id().and_then(ProcessId::of);
        let id = id.ok_or_else(|| io::Error::other("/proc is not mounted"))?;

        let (input, stdin) = io::pipe()?;
        let job = Job {
            program: program.into(),
            args: launch.argv[1..].to_vec(),
            cwd: std::path::absolute(&launch.cwd)?.into(),
            env: launch.env.clone(),
            inherit_env: launch.inherit_env,
            confinement: launch.sandbox.as_ref().map(|one| one.confinement(launch)),
        };
        channel.send(&job, Some(input.as_fd()))?;
        let (started, listener) = channel.receive::<Result<u32, String>>()?;
        let leader = started.map_err(io::Error::other)?;
        if let (Some(sandbox), Some(listener)) = (&launch.sandbox, listener) {
            sandbox.guard(launch, id, listener)?;
        }

        let socket = channel.into_socket();
        socket.set_nonblocking(true)?;
        let child = Self {
            stdin: Some(ChildStdin::from_std(OwnedFd::from(stdin).into())?),
            stdout: process.stdout.take(),
            stderr: process.stderr.take(),
            leader,
            status: UnixStream::from_std(socket.try_clone()?)?,
        };
        Ok((child, Tree::new(leader, Supervisor::new(id, socket))))
    }

    pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.status.read_i32().await.map_err(|_| {
            // Without its supervisor, the group is all that can be found of the tree.
            pid(self.leader).map(|group| kill_process_group(group, Signal::KILL));
            io::Error::other("its supervisor was killed")
        });
        status.map(ExitStatus::from_raw)
    }
}
