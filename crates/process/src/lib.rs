//! Prepares, launches, watches and stops process trees for parity.

mod handles;
mod launch;
mod process;
mod removal;
mod tail;
mod task;
mod tree;
mod watchdog;

pub use launch::{Allowance, Launch, LaunchError, is_installed};
pub use process::{Pipes, Process, Stopped};
pub use tail::Mark;
pub use task::{TaskError, run_task};
pub use watchdog::Leftover;
