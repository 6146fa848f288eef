use std::time::Duration;

use clap::Args;
use mcp_parity_model::{Exit, RunKind};
use mcp_parity_spec::{Config, Implementation, Spec, parse_duration};
use mcp_parity_validate::{Options, validate};

use crate::args::{GlobalArgs, RunArgs};
use crate::execution::Execution;
use crate::permission_args::PermissionArgs;
use crate::problem::Problem;

const EXAMPLES: &str = "\
Examples:
  parity validate 'npx -y @modelcontextprotocol/server-memory'
  parity validate rust python
  parity validate --protocol all -- python server.py
  parity validate --explain stdio/stdout-clean";

/// The probes have another default for `--protocol` than a run of cases has.
pub(super) fn probed_revisions(protocol: clap::Arg) -> clap::Arg {
    protocol.help(
        "A revision such as 2025-11-25, or `all` \
         [default: the stateless one, and the server's newest with a handshake]",
    )
}

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, mut_arg("protocol", probed_revisions))]
pub(crate) struct ValidateArgs {
    /// An id, a URL or a command line, with `id=` in front to name it [default: the config's]
    #[arg(value_name = "SERVER")]
    servers: Vec<String>,
    /// Print what a rule asks and how to meet it, and check nothing; * is any text
    #[arg(long, value_name = "RULE", conflicts_with_all = ["servers", "command"])]
    explain: Option<String>,
    /// Cancel a call without blame after this long [default: 1s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    patience: Option<Duration>,
    #[command(flatten)]
    tools: PermissionArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub(crate) fn run(global: &GlobalArgs, args: &ValidateArgs) -> Result<Exit, Problem> {
    if let Some(rule) = &args.explain {
        return super::explain::run(rule, global.json);
    }
    let config = global.load_config()?;
    let mut execution =
        Execution::new(RunKind::Validate, global, &args.run, &config, &args.servers)?;
    execution.settings.permission = args.tools.permission();
    let specs = category_specs(&config, &execution.servers)?;
    let mut options = Options::default();
    options.specs = &specs;
    options.patience = args.patience.unwrap_or(options.patience);
    execution.run(async |session| validate(session, options).await)
}

/// The config's specs, if a server's `expectedCategories` needs them.
pub(super) fn category_specs(
    config: &Config,
    servers: &[Implementation],
) -> Result<Vec<Spec>, Problem> {
    let needs_specs = servers
        .iter()
        .any(|server| server.expected_categories.is_some());
    Ok(match needs_specs && !config.specs.is_empty() {
        true => config.load_specs(&config.specs, None)?,
        false => Vec::new(),
    })
}
