//! Starts a program under a [supervisor](crate::supervisor).

use std::ffi::{OsStr, OsString};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use rustix::process::{Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::UnixStream;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

use crate::helper::{Channel, HelperRole};
use crate::supervisor::{Job, Supervisor};
use crate::tree::linux::ProcessId;
use crate::tree::{Tree, pid};
use crate::{Family, Launch};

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
        let (input, stdin) = io::pipe()?;
        let job = Job {
            program: program.into(),
            args: launch.argv[1..].iter().map(Into::into).collect(),
            cwd: std::path::absolute(&launch.cwd)?.into(),
            env: launch.env.clone(),
            inherit_env: launch.inherit_env,
            confinement: launch.sandbox.as_ref().map(|one| one.confinement(launch)),
        };
        let (mut child, supervisor, listener) =
            Self::supervised(&job, input, Stdio::piped(), Stdio::piped())?;
        launch
            .family
            .iter()
            .for_each(|family| family.add(supervisor.id()));
        if let (Some(sandbox), Some(listener)) = (&launch.sandbox, listener) {
            sandbox.guard(launch, supervisor.id(), listener)?;
        }
        child.stdin = Some(ChildStdin::from_std(OwnedFd::from(stdin).into())?);
        let tree = Tree::new(child.leader, supervisor);
        Ok((child, tree))
    }

    /// Also gives the listener for its system calls, if it is sealed.
    fn supervised(
        job: &Job,
        stdin: PipeReader,
        stdout: Stdio,
        stderr: Stdio,
    ) -> io::Result<(Self, Supervisor, Option<OwnedFd>)> {
        let (channel, mut command) = Channel::to_helper(HelperRole::Supervisor)?;
        // The runtime reaps it once this handle is gone.
        let mut process = command.stdout(stdout).stderr(stderr).spawn()?;
        drop(command);
        let id = process.id().and_then(ProcessId::of);
        let id = id.ok_or_else(|| io::Error::other("/proc is not mounted"))?;
        channel.send(job, Some(stdin.as_fd()))?;
        let (started, listener) = channel.receive::<Result<u32, String>>()?;
        let socket = channel.into_socket();
        socket.set_nonblocking(true)?;
        let child = Self {
            stdin: None,
            stdout: process.stdout.take(),
            stderr: process.stderr.take(),
            leader: started.map_err(io::Error::other)?,
            status: UnixStream::from_std(socket.try_clone()?)?,
        };
        Ok((child, Supervisor::new(id, socket), listener))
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

/// A program between two pipes, with this process's stderr. Dropping it ends all that it started.
pub struct PipedProgram {
    child: Child,
    _supervisor: Supervisor,
}

impl PipedProgram {
    pub fn spawn(
        program: &OsStr,
        args: &[OsString],
        env: Vec<(String, String)>,
        family: &Family,
        stdin: PipeReader,
        stdout: PipeWriter,
    ) -> io::Result<Self> {
        let job = Job {
            program: program.into(),
            args: args.to_vec(),
            cwd: std::env::current_dir()?.into(),
            env,
            inherit_env: true,
            confinement: None,
        };
        let (child, supervisor, _) =
            Child::supervised(&job, stdin, stdout.into(), Stdio::inherit())?;
        family.add(supervisor.id());
        Ok(Self {
            child,
            _supervisor: supervisor,
        })
    }

    pub fn id(&self) -> Option<u32> {
        Some(self.child.leader)
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }
}
