//! Files in a workspace. The server under test writes there too, so links are never trusted.

mod confine;
mod snapshot;
mod state;
mod tree;

pub(crate) use confine::{LastLink, confine};
pub(crate) use snapshot::Snapshot;
pub(crate) use state::{read_for_expectation, sha256};
pub(crate) use tree::{copy_tree, remove_tree, set_mode, symlink};

/// Runs file work off the thread that keeps the deadlines.
pub(crate) async fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(failure) => std::panic::resume_unwind(failure.into_panic()),
    }
}
