//! The MCP protocol rules of parity.
//!
//! A [`Watcher`] reads one server process's transcript and tells which rules it broke. It sends
//! nothing: a rule about the reaction to an odd request applies whenever that request passes by.

mod areas;
mod call;
mod catalog;
mod formats;
mod input;
mod judge;
mod ledger;
mod message;
mod recent;
mod rule;
mod session;
mod shapes;
mod text;
mod watcher;

pub use areas::config::{check_category, check_tool_count};
pub use areas::connections::{check_client_info, check_other_connection};
pub use ledger::Watched;
pub use rule::Rule;
pub use watcher::Watcher;

/// Every rule, area by area.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    areas::TABLE.iter().flat_map(|rules| rules.iter().copied())
}

pub fn find(id: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.id == id)
}
