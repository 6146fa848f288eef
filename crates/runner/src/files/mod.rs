//! Files in a workspace. The server under test writes there too, so links are never trusted.

mod confine;
mod copy;
mod snapshot;
mod state;
mod tree;
mod watch;

pub(crate) use confine::{LastLink, confine};
pub(crate) use copy::copy_tree;
pub(crate) use snapshot::{Changes, FileListing};
pub(crate) use state::{read_for_expectation, sha256};
pub(crate) use tree::{holds_few_files, remove_tree, set_mode, symlink};

/// So much is read or written in under a millisecond, which no deadline feels.
const FEW_ENTRIES: usize = 64;
pub(crate) const FEW_BYTES: usize = 64 * 1024;

/// Runs file work off the thread that keeps the deadlines.
pub(crate) async fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(failure) => std::panic::resume_unwind(failure.into_panic()),
    }
}

/// Handing work over costs more than a little of it does.
pub(crate) async fn in_background_unless<T: Send + 'static>(
    is_small: bool,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    match is_small {
        true => work(),
        false => in_background(work).await,
    }
}
