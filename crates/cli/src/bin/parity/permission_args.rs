//! The flags of every command that calls tools on its own initiative.

use clap::Args;
use mcp_parity_runner::Permission;

use crate::args::names_in;

/// Each flag takes one value and may be repeated, so that a SERVER after it is not taken for a tool.
#[derive(Debug, Args)]
#[command(next_help_heading = "Which tools to call (names take commas, and * is any text)")]
pub(crate) struct PermissionArgs {
    /// Also call these, although no seal and no annotation shows that they are safe
    #[arg(long, value_name = "NAMES")]
    allow_tools: Vec<String>,
    /// Call no others than these; this allows nothing by itself
    #[arg(long, value_name = "NAMES")]
    tools: Vec<String>,
    /// Never call these
    #[arg(long, value_name = "NAMES")]
    skip_tools: Vec<String>,
}

impl PermissionArgs {
    /// For `Settings::permission`. `Session::may_call` applies it, and tells what it left alone.
    pub(crate) fn permission(&self) -> Permission {
        let mut permission = Permission::default();
        permission.allow = names(&self.allow_tools);
        permission.only = names(&self.tools);
        permission.skip = names(&self.skip_tools);
        permission
    }
}

fn names(lists: &[String]) -> Vec<String> {
    let names = lists.iter().flat_map(|list| names_in(list));
    names.map(str::to_owned).collect()
}
