use clap::{Args, ValueEnum};
use mcp_parity_model::Exit;
use mcp_parity_spec::check_id;

use crate::execution::print;
use crate::problem::Problem;

pub(crate) const EXAMPLES: &str = "\
Examples:
  parity dev generate-config my-port python";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct GenerateConfigArgs {
    /// The implementation's id, in lower case
    id: String,
    #[arg(ignore_case = true)]
    language: Language,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Language {
    Rust,
    #[value(alias = "ts")]
    Typescript,
    #[value(alias = "js", alias = "node")]
    Javascript,
    #[value(alias = "py")]
    Python,
    #[value(alias = "golang")]
    Go,
    Other,
}

pub(crate) fn run(args: &GenerateConfigArgs) -> Result<Exit, Problem> {
    let id = &args.id;
    check_id(id).map_err(Problem::Usage)?;
    let (language, requires, prepare, command, script) = match args.language {
        Language::Rust => (
            "rust",
            "cargo",
            "cargo build --quiet",
            format!("target/debug/{id}"),
            "",
        ),
        Language::Typescript => (
            "typescript",
            "node, npm",
            "npm install && npm run build",
            "node".into(),
            "dist/index.js",
        ),
        Language::Javascript => (
            "javascript",
            "node, npm",
            "npm install",
            "node".into(),
            "index.js",
        ),
        Language::Python => (
            "python",
            "python3",
            "python3 -m venv .venv && .venv/bin/pip install --quiet -r requirements.txt",
            ".venv/bin/python".into(),
            "server.py",
        ),
        Language::Go => (
            "go",
            "go",
            "go build -o bin/server .",
            "bin/server".into(),
            "",
        ),
        Language::Other => ("other", "make", "make", "./server".into(), ""),
    };
    print(|out| {
        write!(
            out,
            "\
version: 1
implementations:
  {id}:
    language: {language}
    requires: [{requires}]
    # Relative to this file. `prepare` and the server run here.
    cwd: .
    prepare: {prepare}
    command: {command}
    # \"{{{{ workspace }}}}\" is a private folder to hand to a server that works on files.
    args: [{script}]
"
        )
    })?;
    Ok(Exit::Success)
}
