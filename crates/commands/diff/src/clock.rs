//! Keeps a search within `--max-time`.

use std::time::{Duration, Instant};

use mcp_parity_model::ServerRecord;

/// How much of `--max-time` is left.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    started: Instant,
    allowed: Duration,
}

impl Clock {
    /// The time that the servers took to start is already spent.
    pub(crate) fn start(max_time: Duration, servers: &[ServerRecord]) -> Self {
        let startup = servers
            .iter()
            .filter_map(|server| server.startup)
            .fold(0.0, f64::max);
        Self {
            started: Instant::now(),
            allowed: max_time.saturating_sub(Duration::from_millis(startup as u64)),
        }
    }

    pub(crate) fn has_used(self, share: f64) -> bool {
        self.started.elapsed().as_secs_f64() >= share * self.allowed.as_secs_f64()
    }

    /// Waits for the end, if that is near. A request that the end cut off would be cancelled, and
    /// what a server does about that is no part of the comparison.
    pub(crate) async fn hold_at_end(self) {
        if self.has_used(0.96) {
            std::future::pending::<()>().await;
        }
    }

    /// Leaves a little for the report.
    pub(crate) async fn run_out(self) {
        tokio::time::sleep((self.allowed / 50 * 49).saturating_sub(self.started.elapsed())).await;
    }
}
