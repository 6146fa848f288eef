//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use mcp_parity_model::Bound;
use mcp_parity_runner::Protocol;
use mcp_parity_spec::{Config, parse_duration, parse_limit};

use crate::commands::accept::AcceptArgs;
use crate::commands::badge::BadgeArgs;
use crate::commands::bench::BenchArgs;
use crate::commands::call::CallArgs;
use crate::commands::catalog::CatalogArgs;
use crate::commands::completions::CompletionsArgs;
use crate::commands::diff::DiffArgs;
use crate::commands::gate::GateArgs;
use crate::commands::generate_config::GenerateConfigArgs;
use crate::commands::history::HistoryArgs;
use crate::commands::init::InitArgs;
use crate::commands::inspect::InspectArgs;
use crate::commands::list_implementations::ListImplementationsArgs;
use crate::commands::list_tools::ListToolsArgs;
use crate::commands::login::{LoginArgs, LogoutArgs};
use crate::commands::record::RecordArgs;
use crate::commands::report::ReportArgs;
use crate::commands::schema::SchemaArgs;
use crate::commands::test::TestArgs;
use crate::commands::validate::ValidateArgs;
use crate::http_args::HttpArgs;
use crate::isolation_args::IsolationArgs;
use crate::problem::Problem;
use crate::upstream_args::UpstreamArgs;

const AFTER_HELP: &str = "\
Examples:
  parity diff 'old=node old.js' 'new=./server'
  parity diff --base main 'node server.js'
  parity init 'node server.js'
  parity test

Exit codes:
  0    All that was asked for ran, passed and agreed
  1    A failed case, a broken rule, a divergence, an unstable case or a stale `accept`
  2    Bad arguments, config or spec, or nothing was checked
  3    A server could not be prepared, started or reached, or a report could not be written
  4    Authorization is required
  5    Nothing failed, but a part of the work was not checked
  130  Interrupted";

/// Runs the same cases on several MCP servers, checks them against the protocol, and shows where
/// they differ.
#[derive(Debug, Parser)]
#[command(name = "parity", version, after_help = AFTER_HELP, help_template = crate::help::template())]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: GlobalArgs,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Write a config and a starter spec for each tool, from live servers
    Init(Box<InitArgs>),
    /// Run specs on the implementations and compare them
    Test(Box<TestArgs>),
    /// Check servers against the protocol, with no specs
    Validate(Box<ValidateArgs>),
    /// Find where servers differ, with no specs
    Diff(Box<DiffArgs>),
    /// Go through the causes of the last report, and accept those that are meant
    Accept(AcceptArgs),
    /// Measure the speed and memory of servers side by side
    Bench(Box<BenchArgs>),
    /// Decide whether servers are fit to release
    Gate(Box<GateArgs>),
    /// List, compare, export and delete the gate's past reports
    History(HistoryArgs),
    /// Make an SVG badge from a saved report
    Badge(BadgeArgs),
    /// Validate a list of servers, and build a static site of the results
    Catalog(CatalogArgs),
    /// Merge saved reports, compare their implementations, and render them
    Report(ReportArgs),
    /// Call all servers at once from a browser, and keep the calls as cases
    Inspect(Box<InspectArgs>),
    /// Log in to a protected server with a browser, and keep its tokens
    Login(Box<LoginArgs>),
    /// Forget a server's tokens, and have them revoked
    Logout(LogoutArgs),
    /// Call one tool on each implementation, and show the answers side by side
    Call(Box<CallArgs>),
    /// Stand between a host and a stdio server, and save their traffic as a spec
    Record(RecordArgs),
    /// Run mcp-jest's command line, configs and snapshots
    #[command(after_help = "`parity jest --help` lists its flags.")]
    Jest {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// List the implementations in the config
    #[command(alias = "list-impls")]
    ListImplementations(ListImplementationsArgs),
    /// List the tools that the specs cover
    ListTools(ListToolsArgs),
    /// Print the JSON Schema of the config or of specs, for an editor
    Schema(SchemaArgs),
    /// Print a script that completes parity's commands and flags in a shell
    Completions(CompletionsArgs),
    /// Helpers for writing a config
    #[command(subcommand, after_help = crate::commands::generate_config::EXAMPLES)]
    Dev(DevCommand),
}

#[derive(Debug, Subcommand)]
pub(crate) enum DevCommand {
    /// Print a config entry for a server in a given language
    GenerateConfig(GenerateConfigArgs),
}

#[derive(Debug, Args)]
#[command(next_help_heading = "General")]
pub(crate) struct GlobalArgs {
    /// The config [default: the first parity.yaml or configs/parity.yaml from here upwards]
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Print JSON on stdout, and nothing else there
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Also show each case, cosmetic and accepted differences, and notes [env: VERBOSE]
    #[arg(short, long, global = true)]
    pub(crate) verbose: bool,
    /// Raise or lower a limit, as in messageSize=256MiB; may be repeated
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = parse_limit)]
    pub(crate) limit: Vec<Bound>,
    /// Also trust the CAs or server certificates in this PEM file; may be repeated
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) ca_cert: Vec<PathBuf>,
}

impl GlobalArgs {
    /// An empty config if there is no file.
    pub(crate) fn load_config(&self) -> Result<Config, Problem> {
        let path = match &self.config {
            Some(path) => Some(path.clone()),
            None => Config::find(&std::env::current_dir()?),
        };
        Ok(Config::load_with(path.as_deref(), &self.limit)?)
    }
}

/// The flags of every command that starts servers.
#[derive(Debug, Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct RunArgs {
    /// Write report.json and report.html here [default: the config's `reports`]
    #[arg(long, value_name = "DIR")]
    pub(crate) output_dir: Option<PathBuf>,
    /// For each request: 45s, or a number of milliseconds [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub(crate) timeout: Option<Duration>,
    /// A revision such as 2025-11-25, or `all` [default: the newest that all servers speak]
    #[arg(long, value_name = "REVISION", value_parser = parse_protocol)]
    pub(crate) protocol: Option<Protocol>,
    /// Fail on warnings too
    #[arg(long)]
    pub(crate) strict: bool,
    /// Add a variable to each server's environment; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub(crate) env: Vec<String>,
    /// Copy this folder into each server's workspace
    #[arg(long, value_name = "DIR")]
    pub(crate) fixture: Option<PathBuf>,
    /// How many servers run at once [default: all]
    #[arg(long, value_name = "N")]
    pub(crate) parallel_impls: Option<std::num::NonZeroUsize>,
    /// One server's command, unquoted
    #[arg(last = true, value_name = "COMMAND")]
    pub(crate) command: Vec<String>,
    #[command(flatten)]
    pub(crate) isolation: IsolationArgs,
    #[command(flatten)]
    pub(crate) upstream: UpstreamArgs,
    #[command(flatten)]
    pub(crate) http: HttpArgs,
}

fn parse_protocol(text: &str) -> Result<Protocol, String> {
    match text {
        "all" => Ok(Protocol::All),
        revision => revision
            .parse()
            .map(Protocol::Only)
            .map_err(|error| format!("{error}, or `all`")),
    }
}

/// The names in a list that takes commas or spaces.
pub(crate) fn names_in(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ']).filter(|name| !name.is_empty())
}

/// Whether a variable such as `CI` is set to something other than "no".
pub(crate) fn is_switched_on(variable: &str) -> bool {
    let value = std::env::var(variable)
        .unwrap_or_default()
        .to_ascii_lowercase();
    !["", "0", "false", "no", "off"].contains(&value.as_str())
}
