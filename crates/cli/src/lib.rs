//! Tests [MCP](https://modelcontextprotocol.io) servers from Rust, as the `parity` command does.
//!
//! A [`Suite`] runs YAML specs and [`Case`]s written in Rust on one server or several, and compares
//! their answers. A [`Client`] holds one conversation by hand. Both check all traffic against the
//! protocol, and end in a [`Run`].
//!
//! ```no_run
//! use mcp_parity::{Case, Server, Suite, json};
//!
//! Suite::new()
//!     .server(Server::command(["node", "server.js"]))
//!     .case(Case::call("add", json!({ "a": 1, "b": 2 })).expect(|sum| assert_eq!(sum.text(), "3")))
//!     .run()?
//!     .assert_passed();
//! # Ok::<(), mcp_parity::Error>(())
//! ```
//!
//! Every call blocks, and needs no async runtime. One that the test already has does no harm.

#![warn(missing_docs)]

mod answer;
mod case;
mod client;
mod error;
mod run;
mod server;
mod suite;
mod worker;

pub use answer::Answer;
pub use case::Case;
pub use client::Client;
pub use error::Error;
pub use run::Run;
pub use serde_json::{Value, json};
pub use server::Server;
pub use suite::Suite;

/// The typed report. Its fields are those of `report.json`.
pub mod report {
    pub use mcp_parity_model::{
        Assessment, CaseResult, Comparison, Decision, Difference, DifferenceKind, Exit, Failure,
        Finding, Level, Outcome, Reason, Report, Severity, Status, Verdict,
    };
}
