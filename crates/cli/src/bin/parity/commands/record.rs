use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use mcp_parity_model::Exit;
use mcp_parity_scaffold::record::{Error, Options, exit_like, record};

use crate::output::check_unread;
use crate::problem::Problem;

const EXAMPLES: &str = "\
Examples:
  # In a host's config, in place of the server's command:
  parity record --save /home/me/specs/ -- node server.js
  # Then, to replay the traffic:
  parity test --server 'old=node server.js' --server 'new=./server' /home/me/specs/

It ends as the server does, with the same exit status.";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct RecordArgs {
    /// The spec to write, or a folder that gets a new one for each session
    #[arg(long, value_name = "FILE")]
    save: PathBuf,
    /// Replace FILE if it exists
    #[arg(long)]
    force: bool,
    /// Expect only whether each request succeeds, and write down no answer
    #[arg(long)]
    no_answers: bool,
    /// Write this folder's path as {{ workspace }}, to replay on copies with --fixture
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Also save what the server's API replies, as this HAR file
    #[arg(long, value_name = "FILE")]
    record_upstream: Option<PathBuf>,
    /// The server's command, unquoted
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: &RecordArgs) -> Result<Exit, Problem> {
    check_unread(&args.save, &args.command, "name another file with --save")?;
    let mut options = Options::default();
    options.save.clone_from(&args.save);
    (options.force, options.outcomes_only) = (args.force, args.no_answers);
    options.upstream = crate::upstream_args::recorder(args.record_upstream.as_deref())?;
    if let Some(folder) = &args.workspace {
        let path = PathBuf::from_iter(std::path::absolute(folder)?.components());
        if !path.is_dir() || path.parent().is_none() {
            return Err(Problem::Usage(format!(
                "--workspace {}: this is no folder below the root",
                folder.display()
            )));
        }
        options.workspace = Some(path.to_string_lossy().into_owned());
    }
    let warn = |text: &str| drop(writeln!(anstream::stderr(), "parity: warning: {text}"));
    match record(&args.command[0], &args.command[1..], options, warn) {
        Ok(status) => exit_like(status),
        Err(error @ Error::Exists(_)) => Err(Problem::usage(
            error.to_string(),
            "add --force to replace it, or give --save a folder to keep every session",
        )),
        Err(error) => Err(std::io::Error::other(error).into()),
    }
}
