//! Loads the configs and specs of parity, and checks expectations.
//!
//! A file is parsed once into a tree with positions (`yaml`), which is then read by hand (`read`),
//! so that every mistake is found in one go. What comes out can also be built in code.

mod accept_list;
mod case;
mod catalog;
mod command;
mod config;
mod container;
mod expect;
mod hook;
mod isolation;
mod jsonc;
mod limits;
mod load;
mod mistake;
mod paths;
mod read;
mod scenario;
mod schema;
mod service;
mod shell;
mod snapshot;
mod template;
#[cfg(test)]
mod tests;
mod values;
mod write;
mod yaml;

pub use accept_list::{with_entries, without_entries};
pub use case::{Case, Input, Spec, Step, StepAction};
pub use catalog::{Catalog, CatalogEntry, parse_base_url};
pub use command::{CommandLine, server_template, split_command};
pub use config::{ClientSettings, Config, Implementation, Remote, Rename};
pub use container::{Container, Mount};
pub use expect::{Capture, Expect, FailsWhen, StepOutput, is_subset};
pub use hook::{Action, CustomHook, FileContent, Hook};
pub use isolation::{Home, IsolationSettings, parse_host};
pub use jsonc::parse_jsonc;
pub use limits::parse_limit;
pub use load::load_specs;
pub use mistake::{Mistake, Mistakes};
pub use read::accept_entries;
pub use scenario::{
    Answers, AsTask, Awaited, Cancel, Manner, Move, Needs, Script, ScriptedResponse,
};
pub use schema::{config_schema, spec_schema};
pub use service::{Readiness, Service};
pub use snapshot::{Snapshot, SnapshotFile};
pub use template::{JsonTemplate, Scope, Template, TemplateError};
pub use values::{LONGEST_DURATION, base_id, check_id, parse_duration};
pub use write::{CaseDraft, SpecDraft, StepDraft, escape_templates};
