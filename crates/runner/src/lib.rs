//! Plans, runs and judges cases for parity. It emits events, and never prints.
//!
//! A [`Session`] owns the [`Server`]s of one command and ends in a report. [`Session::test`] runs
//! specs on them; other commands talk to them through a [`Connection`].

mod authorization;
mod cases;
mod clearing;
mod collector;
mod conclusion;
mod connection;
mod container;
mod exercise;
mod exits;
mod files;
mod isolation;
mod judge;
mod ledger;
mod link;
mod merge;
mod negotiation;
mod opening;
mod permission;
mod place;
mod port;
mod remote;
mod rename;
mod repeatable;
mod secrets;
mod selection;
mod server;
mod services;
mod session;
mod settings;
mod share;
mod steering;
mod suite;

pub use authorization::{begin_login, endpoints};
pub use cases::{Panel, Setback, Subject, Turn};
pub use collector::SnapshotSettings;
pub use connection::Connection;
pub use judge::Judge;
pub use link::Link;
pub use mcp_parity_compare::SettingsError;
pub use mcp_parity_process::Leftover;
pub use merge::{MergeError, check_whole, merge};
pub use permission::{Permission, Restraint};
pub use place::Place;
pub use secrets::{Secrets, is_secret_name};
pub use selection::Selection;
pub use server::{Server, StartError};
pub use session::{Listener, Session, check_address, shown_target};
pub use settings::{Protocol, Recheck, Settings};
pub use share::Share;
