//! Runs this same executable again, for work that needs a process of its own.
//!
//! A helper takes over before `main`, so it also works where parity is a library in a user's test.

#[cfg(target_os = "linux")]
mod channel;

use std::io;
use std::path::PathBuf;

#[cfg(target_os = "linux")]
pub(crate) use channel::Channel;

/// The variable that makes a process a helper, and holds its role's name.
pub(crate) const ROLE: &str = "PARITY_HELPER";

#[derive(Debug, Clone, Copy)]
pub(crate) enum HelperRole {
    /// Starts a program, and ends all that the program leaves behind.
    #[cfg(target_os = "linux")]
    Supervisor,
    /// Makes the namespaces of a sandbox.
    #[cfg(target_os = "linux")]
    Mounts,
    /// Tries to get out of a seal.
    Probe,
}

impl HelperRole {
    pub(crate) fn name(self) -> &'static str {
        match self {
            #[cfg(target_os = "linux")]
            Self::Supervisor => "supervisor",
            #[cfg(target_os = "linux")]
            Self::Mounts => "mounts",
            Self::Probe => "probe",
        }
    }
}

pub(crate) fn executable() -> io::Result<PathBuf> {
    match cfg!(target_os = "linux") {
        // This holds even after a rebuild has replaced the file.
        true => Ok("/proc/self/exe".into()),
        false => std::env::current_exe(),
    }
}

ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn take_over() {
        let done = match std::env::var(ROLE).as_deref() {
            #[cfg(target_os = "linux")]
            Ok("supervisor") => crate::supervisor::run(),
            #[cfg(target_os = "linux")]
            Ok("mounts") => crate::sandbox::linux::mounts::run(),
            Ok("probe") => crate::sandbox::check::probe(),
            _ => return,
        };
        if let Err(error) = &done {
            eprintln!("{error}");
        }
        std::process::exit(done.is_err().into());
    }
}
