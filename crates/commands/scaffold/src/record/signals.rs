//! Makes signals and the exit status look as if the host had started the server itself.

use std::io;
use std::process::ExitStatus;

use mcp_parity_runner::PipedProgram;

/// Ends this process as the server ended: with its code, or by its signal.
pub fn exit_like(status: ExitStatus) -> ! {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal);
    }
    std::process::exit(status.code().unwrap_or(1))
}

#[cfg(unix)]
pub(crate) struct Signals(Vec<(Signal, tokio::signal::unix::Signal)>);

#[cfg(unix)]
#[derive(Clone, Copy)]
pub(crate) struct Signal(rustix::process::Signal);

#[cfg(unix)]
impl Signals {
    pub(crate) fn new() -> io::Result<Self> {
        use rustix::process::Signal as S;
        let listen = |one: S| {
            let stream = tokio::signal::unix::signal(one.as_raw().into())?;
            Ok((Signal(one), stream))
        };
        let all = [S::HUP, S::INT, S::QUIT, S::TERM, S::USR1, S::USR2];
        let streams: io::Result<_> = all.into_iter().map(listen).collect();
        streams.map(Self)
    }

    pub(crate) async fn next(&mut self) -> Signal {
        let each = self.0.iter_mut().map(|(_, stream)| Box::pin(stream.recv()));
        let index = futures_util::future::select_all(each).await.1;
        self.0[index].0
    }
}

#[cfg(unix)]
impl Signal {
    pub(crate) fn pass_to(self, server: &PipedProgram) {
        use rustix::process::{Pid, kill_process};
        if let Some(pid) = server.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            // It may just have ended.
            let _ = kill_process(pid, self.0);
        }
    }
}

#[cfg(windows)]
pub(crate) struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
pub(crate) struct Signal;

#[cfg(windows)]
impl Signals {
    pub(crate) fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    pub(crate) async fn next(&mut self) -> Signal {
        self.0.recv().await;
        Signal
    }
}

#[cfg(windows)]
impl Signal {
    /// The console has already told the server.
    pub(crate) fn pass_to(self, _: &PipedProgram) {}
}
