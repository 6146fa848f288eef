//! mcp-jest's command line, config, expressions, snapshots and reports.
//!
//! Each of its tests becomes a case that the runner plays. Nothing here prints.

mod catalog;
mod config;
mod convert;
mod discover;
mod driver;
mod expression;
mod javascript;
mod judge;
mod options;
mod results;
mod sdk;
mod snapshot;
mod suite;
mod test;
mod validate;

pub use convert::{Conversion, convert};
pub use discover::{Depth, Discovery, discover};
pub use expression::holds;
pub use options::{HELP, Mode, Options, Reporter, VERSION};
pub use results::Results;
pub use suite::JestSuite;
pub use test::test;
pub use validate::{Compliance, validate};
