//! What `parity init` writes: a config, and a starter spec for each tool.
//!
//! Nothing here starts a server, prints or writes a file.

mod config;
mod hosts;
mod private;
mod starter;
mod trial;

pub use config::{ConfigDraft, Withheld};
pub use hosts::{HostFile, HostServers};
pub use private::Private;
pub use starter::{Starter, file_names, starters};

fn regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is valid")
}
