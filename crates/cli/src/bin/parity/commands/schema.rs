use clap::{Args, ValueEnum};
use mcp_parity_model::Exit;

use crate::execution::print;
use crate::problem::Problem;

const EXAMPLES: &str = "\
Examples:
  parity schema config > .parity/config.schema.json
  parity schema spec > .parity/spec.schema.json

An editor with the YAML language server uses it for a file that begins with its path:
  # yaml-language-server: $schema=../.parity/spec.schema.json";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct SchemaArgs {
    /// The kind of file that it describes
    format: SchemaKind,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum SchemaKind {
    Config,
    Spec,
}

impl SchemaKind {
    pub(crate) fn schema(self) -> String {
        let schema = match self {
            Self::Config => mcp_parity_spec::config_schema(),
            Self::Spec => mcp_parity_spec::spec_schema(),
        };
        format!("{schema:#}\n")
    }
}

pub(crate) fn run(args: &SchemaArgs) -> Result<Exit, Problem> {
    print(|out| out.write_all(args.format.schema().as_bytes()))?;
    Ok(Exit::Success)
}
