//! The flags for snapshots.

use clap::Args;

use crate::args::is_switched_on;
use crate::execution::Execution;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub(crate) struct SnapshotArgs {
    /// Write the snapshots that are missing or differ, and remove the unused ones
    #[arg(short, long)]
    update_snapshots: bool,
    /// Take snapshots from this implementation, even where the others disagree
    #[arg(long, value_name = "ID")]
    reference: Option<String>,
}

impl SnapshotArgs {
    /// Call it once the selection is set.
    pub(crate) fn apply(&self, execution: &mut Execution<'_>) -> Result<(), Problem> {
        let ids = || execution.servers.iter().map(|server| server.id.as_str());
        if let Some(id) = self.reference.as_deref()
            && !ids().any(|known| known == id)
        {
            return Err(Problem::unknown("running implementation", id, ids()));
        }
        let settings = &mut execution.settings;
        settings.snapshots.write_missing = !is_switched_on("CI");
        settings.snapshots.update = self.update_snapshots;
        settings.snapshots.prune =
            self.update_snapshots && settings.selection == Default::default();
        settings.snapshots.reference.clone_from(&self.reference);
        Ok(())
    }
}
