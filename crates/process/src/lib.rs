//! Starts, seals, watches and stops process trees for parity.

#[cfg_attr(target_os = "linux", path = "child/supervised.rs")]
#[cfg_attr(not(target_os = "linux"), path = "child/direct.rs")]
mod child;
mod family;
mod handles;
#[cfg(unix)]
mod helper;
mod launch;
mod process;
mod removal;
mod sandbox;
#[cfg(target_os = "linux")]
mod supervisor;
mod tail;
mod task;
mod tree;
mod watchdog;

pub use child::PipedProgram;
pub use family::Family;
pub use launch::{Allowance, Launch, LaunchError, is_installed};
pub use process::{Pipes, Process, Stopped};
pub use sandbox::{Denial, Sandbox, SandboxPolicy, Seal};
pub use tail::OutputPosition;
pub use task::{Daemons, TaskError, run_task};
pub use watchdog::Leftover;
