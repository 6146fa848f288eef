//! Plans, runs and judges cases for parity. It emits events, and never prints.
//!
//! A [`Session`] owns the [`Server`]s of one command and ends in a report. [`Session::test`] runs
//! specs on them; [`Session::run_case`] runs one case at a time; [`Session::record`] is the way
//! into the report for both.
//!
//! The large public futures are boxed: every crate that awaits an `async fn` compiles its body again.

mod authorization;
mod cases;
mod cleanups;
mod collector;
mod connection;
mod container;
mod coverage;
mod environment;
mod exits;
mod files;
mod finish;
mod gaps;
mod isolation;
mod judge;
mod judged;
mod link;
mod lists;
mod log;
mod merge;
mod negotiation;
mod opening;
mod permission;
mod port;
mod remote;
mod rename;
mod repeatable;
mod reporting;
mod secrets;
mod selection;
mod server;
mod services;
mod session;
mod settings;
mod share;
mod spool;
mod suite;
#[cfg(test)]
mod tests;
mod upstream;
mod versions;

pub use authorization::{begin_login, endpoints};
pub use cases::{
    BenchCase, ManualCaller, RepeatFailure, RunningServer, ServerSet, Stop, TimedServer,
};
pub use collector::SnapshotSettings;
pub use connection::Connection;
pub use environment::Environment;
pub use isolation::seal_obstacle;
pub use judge::Judge;
pub use judged::JudgedCase;
pub use link::WatchedClient;
pub use lists::{Listings, kind_of, text_arguments, title_of};
pub use mcp_parity_compare::SettingsError;
pub use mcp_parity_process::{Launch, Leftover, PipedProgram};
pub use merge::{MergeError, check_whole, merge};
pub use permission::{NotCalled, Permission};
pub use secrets::{Secrets, is_secret_name};
pub use selection::Selection;
pub use server::{Server, StartError};
pub use session::{Listener, Session, check_address, shown_target};
pub use settings::{Protocol, Recheck, Settings};
pub use share::Share;
