use clap::Args;
use mcp_parity_model::{Exit, Json};
use mcp_parity_process::is_installed;
use mcp_parity_spec::Implementation;

use crate::args::GlobalArgs;
use crate::execution::print;
use crate::problem::Problem;

const EXAMPLES: &str = "\
Examples:
  parity list-implementations
  parity list-implementations --enabled-only --json";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ListImplementationsArgs {
    /// Leave out those with `enabled: false`
    #[arg(long)]
    enabled_only: bool,
}

pub(crate) fn run(global: &GlobalArgs, args: &ListImplementationsArgs) -> Result<Exit, Problem> {
    let config = global.load_config()?;
    if config.path.is_none() {
        let help = "name one with --config, or start one with `parity dev generate-config`";
        return Err(Problem::usage(
            "no parity.yaml was found from here upwards",
            help,
        ));
    }
    let listed = config
        .implementations
        .iter()
        .filter(|one| one.enabled || !args.enabled_only);
    let text = if global.json {
        format!("{:#}", Json::Array(listed.map(as_json).collect()))
    } else {
        let rows: Vec<_> = listed.map(as_row).collect();
        mcp_parity_report::table(&["id", "name", "language", "state", "command"], &rows)
    };
    print(|out| writeln!(out, "{}", text.trim_end()))?;
    Ok(Exit::Success)
}

fn missing(implementation: &Implementation) -> Vec<&str> {
    let programs = implementation.requires.iter().map(String::as_str);
    programs
        .filter(|program| !is_installed(program, &implementation.cwd))
        .collect()
}

fn as_row(implementation: &Implementation) -> Vec<String> {
    let state = match missing(implementation) {
        _ if !implementation.enabled => "disabled".to_owned(),
        missing if missing.is_empty() => "enabled".to_owned(),
        missing => format!("needs {}", missing.join(", ")),
    };
    let Implementation {
        id, name, language, ..
    } = implementation.clone();
    vec![
        id,
        name.unwrap_or_default(),
        language.unwrap_or_default(),
        state,
        mcp_parity_runner::shown_target(implementation),
    ]
}

fn as_json(implementation: &Implementation) -> Json {
    let optional = |text: &Option<String>| text.as_deref().map_or(Json::Null, Json::from);
    Json::object([
        ("id", implementation.id.as_str().into()),
        ("name", optional(&implementation.name)),
        ("language", optional(&implementation.language)),
        ("enabled", implementation.enabled.into()),
        (
            "missing",
            Json::Array(
                missing(implementation)
                    .into_iter()
                    .map(Json::from)
                    .collect(),
            ),
        ),
        (
            "target",
            mcp_parity_runner::shown_target(implementation).into(),
        ),
    ])
}
