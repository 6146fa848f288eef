use clap::Args;
use mcp_parity_model::Exit;
use mcp_parity_spec::load_specs;

use crate::args::{GlobalArgs, RunArgs};
use crate::execution::Execution;
use crate::permission_args::PermissionArgs;
use crate::problem::Problem;

const EXAMPLES: &str = "\
Examples:
  parity validate 'npx -y @modelcontextprotocol/server-memory'
  parity validate rust python
  parity validate --protocol all -- python server.py";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ValidateArgs {
    /// An id, a URL or a command line, with `id=` in front to name it [default: the config's]
    #[arg(value_name = "SERVER")]
    servers: Vec<String>,
    #[command(flatten)]
    tools: PermissionArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub(crate) fn run(global: &GlobalArgs, args: &ValidateArgs) -> Result<Exit, Problem> {
    let config = global.load_config()?;
    let mut execution = Execution::new("validate", global, &args.run, &config, &args.servers)?;
    execution.settings.permission = args.tools.permission();
    let needs_specs = execution
        .servers
        .iter()
        .any(|server| server.expected_categories.is_some());
    let specs = match needs_specs && !config.specs.is_empty() {
        true => load_specs(&config.specs, None)?,
        false => Vec::new(),
    };
    execution.run(async |session| mcp_parity_probes::validate(session, &specs).await)
}
