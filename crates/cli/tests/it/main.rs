//! Runs the `parity` binary as a user would, on the test server.
//!
//! The server is built on first use, unless `PARITY_TEST_SERVER` names its binary.

mod accept;
mod badge;
#[cfg(target_os = "linux")]
mod base;
mod bench;
mod call;
mod catalog;
mod commands;
mod comparing;
mod diff;
mod diff_branches;
mod diff_sequences;
mod docs;
mod editors;
mod exit_codes;
mod faults;
mod files;
mod filters;
mod formats;
mod gaps;
mod gate;
mod history;
mod hooks;
mod http;
mod implementations;
mod init;
mod interrupt;
mod isolation;
mod jest;
mod jest_convert;
mod library;
mod lists;
mod merge;
mod one_verdict;
mod overwriting;
mod processes;
mod recheck;
mod record;
mod reports;
mod revisions;
mod scenarios;
#[cfg(target_os = "linux")]
mod seal;
mod secrets;
mod servers;
mod services;
mod snapshots;
mod steps;
mod stored;
mod support;
#[cfg(target_os = "linux")]
mod survival;
#[cfg(target_os = "linux")]
mod upstream;
mod validate;
mod watch;
mod workspace;
