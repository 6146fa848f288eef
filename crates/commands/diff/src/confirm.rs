//! Tries each cause again with fresh processes and workspaces.

use mcp_parity_runner::ServerSet;

use crate::cause::{Confirmation, Symptom};
use crate::search::Search;
use crate::target::GeneratedCall;
use crate::trial::{Lost, Trial};

/// How many fresh starts may go into finding the earlier calls that a cause needs.
const MAX_REPLAYS: usize = 24;

impl Search<'_> {
    pub(crate) async fn confirm(&mut self) -> Result<(), Lost> {
        // Read-only calls leave nothing behind, and so can share one start.
        let mut for_readers: Option<ServerSet> = None;
        for index in 0..self.causes.len() {
            let call = self.causes[index].trial.last().clone();
            let writes = self.targets[call.target].writes;
            let servers = match for_readers.take_if(|_| !writes) {
                Some(servers) => servers,
                None => self.fresh_servers().await?,
            };
            let mut trial = self.replay(&servers, index, &[]).await?;
            if !writes {
                for_readers = Some(servers);
            }
            if trial.is_none() {
                trial = self.with_history(index).await?;
            }
            let cause = &mut self.causes[index];
            match trial {
                Some(trial) => (cause.trial, cause.standing) = (trial, Confirmation::Confirmed),
                None => cause.standing = Confirmation::Vanished,
            }
        }
        Ok(())
    }

    async fn fresh_servers(&self) -> Result<ServerSet, Lost> {
        self.servers.fresh().await.map_err(|_| Lost)
    }

    /// The cause's call after `earlier`, if it still has its symptom.
    async fn replay(
        &self,
        servers: &ServerSet,
        index: usize,
        earlier: &[GeneratedCall],
    ) -> Result<Option<Trial>, Lost> {
        let cause = &self.causes[index];
        let calls = earlier
            .iter()
            .chain([cause.trial.last()])
            .cloned()
            .collect();
        let trial = Trial::run(self.session, servers, &self.targets, calls).await?;
        Ok(Symptom::all_of(&trial, &self.targets)
            .contains(&cause.symptom)
            .then_some(trial))
    }

    /// For a cause that needs state: replays what came before it, then drops what it can of that.
    async fn with_history(&mut self, index: usize) -> Result<Option<Trial>, Lost> {
        let cause = &self.causes[index];
        let own = cause.trial.last().target;
        let among = &self.targets[own].among;
        let history = self.history[..cause.history].iter().filter(|call| {
            let target = &self.targets[call.target];
            (target.writes || call.target == own)
                && among.iter().all(|id| target.among.contains(id))
        });
        let mut earlier: Vec<_> = history.cloned().collect();
        if earlier.is_empty() {
            return Ok(None);
        }
        let Some(mut best) = self
            .replay(&self.fresh_servers().await?, index, &earlier)
            .await?
        else {
            return Ok(None);
        };
        let (mut size, mut start) = (earlier.len().div_ceil(2), 0);
        for _ in 0..MAX_REPLAYS {
            if self.is_late() || earlier.len() == 1 || (start >= earlier.len() && size == 1) {
                break;
            }
            if start >= earlier.len() || size >= earlier.len() {
                (size, start) = (size.min(earlier.len()).div_ceil(2), 0);
            }
            let fewer = [
                &earlier[..start],
                &earlier[earlier.len().min(start + size)..],
            ]
            .concat();
            match self
                .replay(&self.fresh_servers().await?, index, &fewer)
                .await?
            {
                Some(trial) => (best, earlier) = (trial, fewer),
                None => start += size,
            }
        }
        Ok(Some(best))
    }
}
