//! The flags for the further passes that find volatile values.

use clap::Args;
use mcp_parity_runner::{Recheck, Settings};

#[derive(Debug, Args)]
pub(crate) struct RecheckArgs {
    /// Repeat cases that differ to find volatile values, even if their calls are not read-only
    #[arg(long, overrides_with = "no_recheck")]
    recheck: bool,
    /// Never repeat a case
    #[arg(long)]
    no_recheck: bool,
}

impl RecheckArgs {
    pub(crate) fn apply(&self, settings: &mut Settings) {
        if self.recheck {
            settings.recheck = Recheck::Allowed;
        } else if self.no_recheck {
            settings.recheck = Recheck::Never;
        }
    }

    /// The flag that was given, for a command that runs a case again.
    pub(crate) fn rerun(&self) -> Option<String> {
        let flag = self.recheck.then_some("--recheck");
        let flag = flag.or(self.no_recheck.then_some("--no-recheck"));
        flag.map(str::to_owned)
    }
}
