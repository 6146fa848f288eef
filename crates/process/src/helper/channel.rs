//! The socket between parity and a helper. It carries JSON values and file descriptors.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::process::Command;

use super::{HelperRole, ROLE, executable};

/// A helper answers within milliseconds, unless a file system hangs.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Channel(UnixStream);

impl Channel {
    /// Parity's end, and the command that starts a helper with the other end as its stdin.
    pub(crate) fn to_helper(role: HelperRole) -> io::Result<(Self, Command)> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(PATIENCE))?;
        let mut command = Command::new(executable()?);
        command.arg0(role.name()).env(ROLE, role.name());
        command.stdin(OwnedFd::from(theirs));
        command.stdout(Stdio::null()).stderr(Stdio::null());
        // Out of reach of Ctrl-C, which only parity is to hear.
        command.process_group(0);
        Ok((Self(ours), command))
    }

    /// A helper's end.
    pub(crate) fn to_parity() -> io::Result<Self> {
        Ok(Self(io::stdin().as_fd().try_clone_to_owned()?.into()))
    }

    pub(crate) fn send(&self, value: &impl Serialize, fd: Option<BorrowedFd>) -> io::Result<()> {
        let body = serde_json::to_vec(value)?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if fd.is_some() {
            control.push(SendAncillaryMessage::ScmRights(fd.as_slice()));
        }
        let length = body.len().to_ne_bytes();
        let head = [IoSlice::new(&length)];
        retry_on_intr(|| sendmsg(&self.0, &head, &mut control, SendFlags::NOSIGNAL))?;
        (&self.0).write_all(&body)
    }

    pub(crate) fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Option<OwnedFd>)> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut length = [0; size_of::<usize>()];
        let mut head = [IoSliceMut::new(&mut length)];
        let flags = RecvFlags::CMSG_CLOEXEC;
        if retry_on_intr(|| recvmsg(&self.0, &mut head, &mut control, flags))?.bytes == 0 {
            return Err(io::Error::other("the helper process ended early"));
        }
        let fd = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut fds) => fds.next(),
            _ => None,
        });
        let mut body = vec![0; usize::from_ne_bytes(length)];
        (&self.0).read_exact(&mut body)?;
        Ok((serde_json::from_slice(&body)?, fd))
    }

    pub(crate) fn into_socket(self) -> UnixStream {
        self.0
    }
}
