//! Second handles on the pipes of a process.

use tokio::process::ChildStdin;

use crate::child::Child;

/// Keeps the pipes open when the runtime ends, so that a service that is still stopping gets no
/// SIGPIPE.
#[derive(Debug, Default)]
pub(crate) struct HeldPipes {
    #[cfg(unix)]
    _handles: Vec<std::os::fd::OwnedFd>,
}

impl HeldPipes {
    #[cfg(unix)]
    pub(crate) fn of(child: &Child) -> Self {
        use std::os::fd::AsFd;

        let pipes = [
            child.stdin.as_ref().map(AsFd::as_fd),
            child.stdout.as_ref().map(AsFd::as_fd),
            child.stderr.as_ref().map(AsFd::as_fd),
        ];
        let handles = pipes.map(|pipe| pipe?.try_clone_to_owned().ok());
        Self {
            _handles: handles.into_iter().flatten().collect(),
        }
    }

    #[cfg(not(unix))]
    pub(crate) fn of(_child: &Child) -> Self {
        Self::default()
    }
}

/// A second handle on the stdin pipe, to ask how much is in it.
#[derive(Debug)]
pub(crate) struct InputGauge(#[cfg(unix)] std::os::fd::OwnedFd);

#[cfg(unix)]
impl InputGauge {
    pub(crate) fn new(stdin: &ChildStdin) -> Option<Self> {
        std::os::fd::AsFd::as_fd(stdin)
            .try_clone_to_owned()
            .ok()
            .map(Self)
    }

    pub(crate) fn has_unread(&self) -> bool {
        rustix::io::ioctl_fionread(&self.0).is_ok_and(|bytes| bytes > 0)
    }
}

#[cfg(not(unix))]
impl InputGauge {
    pub(crate) fn new(_stdin: &ChildStdin) -> Option<Self> {
        Some(Self())
    }

    pub(crate) fn has_unread(&self) -> bool {
        false
    }
}
