//! Normalises, groups and classifies answers and schemas for parity.
//!
//! Everything here is a pure function. Each side's answer becomes a `tree` with the user's
//! `settings` applied; one `walk` goes over all the trees at once and splits the sides wherever
//! they differ; the `ledger` classes each split and applies the `accept` entries.

mod answer;
mod case;
mod cause;
mod change;
mod ledger;
mod number;
mod partition;
mod passes;
mod path;
mod phrase;
mod revisions;
mod settings;
mod snapshot;
mod tool;
mod tree;
mod volatile;
mod walk;

pub use case::{CaseDiff, Side, compare_case};
pub use cause::{Relation, Signature, accept_causes, add_causes, fingerprint};
pub use change::{added_member, added_to_list};
pub use passes::MAX_PASSES;
pub use settings::{Acceptor, Comparer, SettingsError};
pub use snapshot::{SnapshotFilter, SnapshotPair};
pub use tool::{Listed, SurfaceDiff, compare_tool, missing_descriptions, tool_view};
