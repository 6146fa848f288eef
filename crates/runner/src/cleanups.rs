//! Removes an environment that was dropped. That can take seconds, so no other server waits for it.

use std::path::PathBuf;
use std::sync::Arc;

use mcp_parity_process::{Daemons, Leftover, Sandbox};
use tokio::sync::watch;

use crate::files::remove_tree;
use crate::services::Services;

/// Knows whether environments of one server are being removed.
#[derive(Debug, Clone, Default)]
pub(crate) struct PendingCleanups(watch::Sender<()>);

impl PendingCleanups {
    /// The work counts as under way until the value is dropped.
    pub(crate) fn begin(&self) -> watch::Receiver<()> {
        self.0.subscribe()
    }

    pub(crate) async fn finished(&self) {
        self.0.closed().await;
    }
}

/// Dropping it blocks until the services have stopped and the folder is gone.
pub(crate) struct Cleanup {
    pub(crate) daemons: Daemons,
    pub(crate) services: Services,
    pub(crate) sandbox: Option<Arc<Sandbox>>,
    pub(crate) root: PathBuf,
    pub(crate) leftover: Option<Leftover>,
    pub(crate) _under_way: watch::Receiver<()>,
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        drop(std::mem::take(&mut self.daemons));
        drop(std::mem::take(&mut self.services));
        self.sandbox = None;
        // As when folders nest deeper than the limit on open files. `rm` copes with that.
        if remove_tree(&self.root).is_err() {
            std::mem::forget(self.leftover.take());
        }
    }
}
