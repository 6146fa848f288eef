use clap::{Args, CommandFactory};
use clap_complete::Shell;
use mcp_parity_model::Exit;

use crate::args::Cli;
use crate::execution::print;
use crate::problem::Problem;

const EXAMPLES: &str = "\
Examples:
  parity completions bash > ~/.local/share/bash-completion/completions/parity
  parity completions zsh > ~/.zfunc/_parity
  parity completions fish > ~/.config/fish/completions/parity.fish";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CompletionsArgs {
    /// The shell to write it for
    shell: Shell,
}

pub(crate) fn run(args: &CompletionsArgs) -> Result<Exit, Problem> {
    // The generator panics if a write fails, as on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "parity", &mut script);
    print(|out| out.write_all(&script))?;
    Ok(Exit::Success)
}
