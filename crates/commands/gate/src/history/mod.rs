//! Keeps the reports of the gate on disk, one for each server of a run.
//!
//! The folder holds one folder for each version of the layout. In `v1`:
//!
//! | File | Holds |
//! |---|---|
//! | `N.jsonl` | A line with the [`HistoryEntry`] of id N, then a line with its report |
//! | `state.json` | The [`Retention`], and the last id given |
//! | `lock` | Nothing; whoever changes the folder locks it |
//! | `.parity-draft-*` | The file being written, until it is renamed |
//!
//! Every file appears whole or not at all, so reading takes no lock.

mod entry;
mod excerpt;
mod retention;
mod store;
#[cfg(test)]
mod tests;
mod writer;

use std::io;
use std::path::{Path, PathBuf};

pub use entry::HistoryEntry;
pub use retention::Retention;
pub use store::{History, HistoryListing};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there is no home folder for the history; set PARITY_HISTORY")]
    NoHome,
    #[error("there is no report {0} in the history")]
    Missing(u64),
    #[error("{} is damaged: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error(transparent)]
    Report(#[from] mcp_parity_report::LoadError),
    #[error("cannot use {}: {cause}", path.display())]
    System { path: PathBuf, cause: io::Error },
}

impl Error {
    fn system<E: Into<io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::System {
            path: path.to_owned(),
            cause: cause.into(),
        }
    }

    fn damaged<E: ToString>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::Damaged {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}
