//! Classes each change between two versions of a server as breaking, risky or safe.
//!
//! Everything here is a pure function of saved reports.

mod class;
mod lists;
mod log;
mod reports;
mod server;
mod signature;
#[cfg(test)]
mod tests;
mod tools;

pub use class::Class;
pub use reports::{compare_reports, compare_server, counterpart};
