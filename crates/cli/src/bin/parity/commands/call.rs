use std::io;

use clap::Args;
use mcp_parity_model::{Exit, Json, RunKind};
use mcp_parity_spec::{Case, Expect, Input, Spec, Step, StepAction, Template};

use crate::args::{GlobalArgs, RunArgs};
use crate::execution::Execution;
use crate::problem::Problem;
use crate::recheck_args::RecheckArgs;
use crate::servers;

const EXAMPLES: &str = r#"Examples:
  parity call add '{"a": 1, "b": 2}'
  parity call -i rust,python read_file '{"path": "{{ workspace }}/README.md"}'
  parity call --server 'old=node old.js' --server 'new=./server' list_notes"#;

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CallArgs {
    /// The tool to call
    tool: String,
    /// Its arguments, sent as written; - reads them from stdin [default: {}]
    #[arg(value_name = "JSON")]
    arguments: Option<String>,
    /// Call only these implementations of the config; takes commas, and may be repeated
    #[arg(short, long, value_name = "ID", value_delimiter = ',')]
    implementations: Vec<String>,
    /// Call this server: an id, a URL or a command line, with `id=` in front to name it; may be repeated
    #[arg(long, value_name = "SERVER")]
    server: Vec<String>,
    /// Call the tool even if a server does not list it
    #[arg(long)]
    unlisted: bool,
    #[command(flatten)]
    recheck: RecheckArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub(crate) fn run(global: &GlobalArgs, args: &CallArgs) -> Result<Exit, Problem> {
    let mut step = Step::new(StepAction::Call {
        tool: Template::literal(&args.tool),
        input: args.arguments.as_deref().map_or(Ok(Input::None), input)?,
        unlisted: args.unlisted,
    });
    step.expect = Expect::any();
    let (mut spec, mut case) = (Spec::new(&args.tool), Case::new(&args.tool, "call"));
    case.steps.push(step);
    spec.cases.push(case);

    let mut config = global.load_config()?;
    // One call must not replace the report of the whole suite.
    config.reports = None;
    // The config vouches for repeating its specs, and this call is not among them.
    config.recheck = config.recheck.filter(|allowed| !allowed);
    for id in &args.implementations {
        servers::configured(&config, id)?;
    }
    let named = [&args.implementations[..], &args.server].concat();
    let mut execution = Execution::new(RunKind::Call, global, &args.run, &config, &named)?;
    execution.settings.all_specs = false;
    // The call has no category, so they would all skip it.
    for server in &mut execution.servers {
        server.expected_categories = None;
    }
    args.recheck.apply(&mut execution.settings);
    execution.run(async |session| session.test(vec![spec], Some(1)).await)
}

fn input(text: &str) -> Result<Input, Problem> {
    let text = match text {
        "-" => io::read_to_string(io::stdin())?,
        _ => text.to_owned(),
    };
    let help = r#"write one JSON object in single quotes, as in '{"path": "a.txt"}'"#;
    let wrong = |why: String| Problem::usage(format!("the arguments are {why}"), help);
    match Json::parse(&text) {
        Ok(Json::Object(_)) => {}
        Ok(other) => return Err(wrong(format!("of type {}", other.type_name()))),
        Err(cause) => return Err(wrong(format!("not JSON: {cause}"))),
    }
    // A message is one line, and in valid JSON these are only spacing.
    Template::parse(&text.trim().replace(['\r', '\n'], " "))
        .map(Input::Exact)
        .map_err(|cause| Problem::Usage(format!("in the arguments: {cause}")))
}
