//! The `parity` command.

mod accept;
mod args;
mod browser;
mod case_args;
mod commands;
mod execution;
mod help;
#[cfg(test)]
mod help_tests;
mod http_args;
mod isolation_args;
mod last_report;
mod oauth_args;
mod output;
mod partial;
mod permission_args;
mod problem;
mod recheck_args;
mod servers;
mod snapshot_args;
mod upstream_args;
mod versions;
mod watch;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use mcp_parity_model::Exit;
use mcp_parity_protocol::trust_certificates;
use mcp_parity_report::inert;

use crate::args::{Cli, Command, DevCommand};
use crate::problem::Problem;

fn main() -> ExitCode {
    if let Some(arguments) = commands::jest::arguments() {
        return ExitCode::from(u8::from(commands::jest::run(&arguments)));
    }
    let exit = run(&Cli::parse()).unwrap_or_else(|problem| {
        let _ = writeln!(anstream::stderr(), "{}", inert(&problem.to_string()));
        problem.exit()
    });
    ExitCode::from(u8::from(exit))
}

fn run(cli: &Cli) -> Result<Exit, Problem> {
    let global = &cli.global;
    for file in &global.ca_cert {
        let help = "give --ca-cert a file with a `BEGIN CERTIFICATE` line";
        trust_certificates(file).map_err(|cause| Problem::usage(cause, help))?;
    }
    match &cli.command {
        Command::Init(args) => commands::init::run(global, args),
        Command::Test(args) => commands::test::run(global, args),
        Command::Validate(args) => commands::validate::run(global, args),
        Command::Accept(args) => commands::accept::run(global, args),
        Command::Bench(args) => commands::bench::run(global, args),
        Command::Gate(args) => commands::gate::run(global, args),
        Command::History(args) => commands::history::run(global, args),
        Command::Badge(args) => commands::badge::run(global, args),
        Command::Catalog(args) => commands::catalog::run(global, args),
        Command::Report(args) => commands::report::run(global, args),
        Command::Inspect(args) => commands::inspect::run(global, args),
        Command::Login(args) => commands::login::login(global, args),
        Command::Logout(args) => commands::login::logout(global, args),
        Command::Call(args) => commands::call::run(global, args),
        Command::Record(args) => commands::record::run(args),
        Command::Jest { .. } => Err(Problem::usage(
            "`jest` has flags of its own",
            "put it first, as in `parity jest --config mcp-jest.json`",
        )),
        Command::Diff(args) => commands::diff::run(global, args),
        Command::ListImplementations(args) => commands::list_implementations::run(global, args),
        Command::ListTools(args) => commands::list_tools::run(global, args),
        Command::Schema(args) => commands::schema::run(args),
        Command::Completions(args) => commands::completions::run(args),
        Command::Dev(DevCommand::GenerateConfig(args)) => commands::generate_config::run(args),
    }
}
