use std::io::Write;

use clap::Args;
use mcp_parity_inspect::{Inspector, Options};
use mcp_parity_model::{Exit, RunKind};
use mcp_parity_runner::Protocol;
use serde_json::json;

use crate::args::{GlobalArgs, RunArgs};
use crate::case_args::test_command;
use crate::execution::{Execution, Signals, block_on, print, settings};
use crate::permission_args::PermissionArgs;
use crate::problem::Problem;

const EXAMPLES: &str = "\
Examples:
  parity inspect
  parity inspect 'old=node old.js' 'new=./server'
  parity inspect https://mcp.example.com/mcp --port 6280 --no-open";

#[derive(Debug, Args)]
#[command(
    after_help = EXAMPLES,
    mut_arg("output_dir", |arg| arg.help("Keep the reports of the page's runs here [default: the config's `reports`]")),
    mut_arg("protocol", |arg| arg.help("A revision such as 2025-11-25 [default: the newest that all servers speak]")),
)]
pub(crate) struct InspectArgs {
    /// An id, a URL or a command line, with `id=` in front to name it [default: the config's]
    #[arg(value_name = "SERVER")]
    servers: Vec<String>,
    /// Listen on this port of 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    tools: PermissionArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub(crate) fn run(global: &GlobalArgs, args: &InspectArgs) -> Result<Exit, Problem> {
    let inspector = Inspector::bind(args.port.unwrap_or(0), options(global, args)?)?;
    let address = inspector.address();
    block_on(async {
        let mut signals = Signals::new()?;
        print(|out| match global.json {
            true => writeln!(out, "{}", json!({ "address": address })),
            false => writeln!(out, "The inspector is at\n\n  {address}\n\nCtrl-C ends it."),
        })?;
        if let Some(Err(error)) = (!args.no_open).then(|| crate::browser::open(&address)) {
            let _ = writeln!(anstream::stderr(), "No browser could be opened: {error}");
        }
        inspector.serve(signals.next()).await?;
        Ok(Exit::Success)
    })
}

fn options(global: &GlobalArgs, args: &InspectArgs) -> Result<Options, Problem> {
    let config = global.load_config()?;
    let has_servers = !args.servers.is_empty()
        || !args.run.command.is_empty()
        || config.enabled().next().is_some();
    // With none, the page can still add a URL.
    let (servers, mut settings) = if has_servers {
        let execution =
            Execution::new(RunKind::Inspect, global, &args.run, &config, &args.servers)?;
        (execution.servers, execution.settings)
    } else {
        (Vec::new(), settings(&args.run, &config)?)
    };
    if settings.protocol == Protocol::All {
        let help = "name one, as in --protocol 2025-11-25; the page can switch to another";
        return Err(Problem::usage(
            "`inspect` speaks one revision at a time",
            help,
        ));
    }
    settings.permission = args.tools.permission();
    settings.rerun = Some(test_command(global, &args.run, &args.servers));
    let mut options = Options::new(config, servers, settings);
    options.reports = args.run.output_dir.clone().or(options.reports);
    Ok(options)
}
