mod baseline;
mod behaviour;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use mcp_parity_gate::{Options, Policy, decide, examine, hold_against, host_names};
use mcp_parity_model::{Decision, Exit, RunKind, Severity};
use mcp_parity_report::Format;
use mcp_parity_spec::{check_id, parse_duration};

use self::baseline::{BaselineSource, earlier_server};
use crate::args::{GlobalArgs, RunArgs, names_in};
use crate::execution::Execution;
use crate::permission_args::PermissionArgs;
use crate::problem::Problem;
use crate::versions::at_base;

/// Where `--format` writes if no folder is named.
const DEFAULT_FOLDER: &str = "parity-reports";

const EXAMPLES: &str = "\
Examples:
  parity gate 'node server.js' --clients claude,vscode
  parity gate https://mcp.example.com/mcp --bearer-token-env TOKEN --output-dir reports
  parity gate 'node server.js' --baseline 'npx -y my-server@latest'
  parity gate rust --specs specs/ --fail-on-result blocked,unknown,review";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, mut_arg("protocol", super::validate::probed_revisions))]
pub(crate) struct GateArgs {
    /// An id, a URL or a command line, with `id=` in front to name it [default: the config's]
    #[arg(value_name = "SERVER")]
    servers: Vec<String>,
    /// Also check the URLs in this variable, one on each line
    #[arg(long, value_name = "VARIABLE")]
    endpoints_env: Option<String>,
    /// Block on breaking changes since this saved report, published report or SERVER
    #[arg(long, value_name = "REPORT|SERVER")]
    baseline: Option<String>,
    /// As --baseline, with each server as it was at this git revision
    #[arg(long, value_name = "REV", conflicts_with = "baseline")]
    base: Option<String>,
    /// How long to search for changes in behaviour since the baseline [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    max_time: Option<Duration>,
    /// Also run the cases of this spec file or folder; may be repeated
    #[arg(long, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// Block if one of these hosts refuses the server, as in claude,vscode; may be repeated
    #[arg(long, value_name = "HOSTS")]
    clients: Vec<String>,
    /// Block if the tools and instructions take more tokens of a model's context
    #[arg(long, value_name = "N")]
    max_context_tokens: Option<usize>,
    /// Ask for a review if a request that takes no work is slower [default: 2500ms]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    max_latency: Option<Duration>,
    /// Exit 1 on these decisions, or `none` [default: blocked,unknown]
    #[arg(long, value_name = "DECISIONS")]
    fail_on_result: Option<String>,
    /// Exit 1 on a reason this grave: critical, high, medium, unknown, or `none` [default: high]
    #[arg(long, value_name = "SEVERITY")]
    fail_on_severity: Option<String>,
    /// Cancel a call without blame after this long [default: 1s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    patience: Option<Duration>,
    /// Files to write beside JSON and HTML: markdown or junit; `json` and `both` as in mcptest [default: markdown]
    #[arg(long, value_name = "FORMAT", value_delimiter = ',', value_parser = parse_format)]
    format: Vec<Format>,
    /// Keep no report for `parity history`
    #[arg(long)]
    no_history: bool,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
    /// mcptest's switch for what is always checked here
    #[arg(long, hide = true)]
    client_compatibility: bool,
    /// mcptest's switch for what is always checked here
    #[arg(long, hide = true)]
    session_resilience: bool,
    #[command(flatten)]
    tools: PermissionArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub(crate) fn run(global: &GlobalArgs, args: &GateArgs) -> Result<Exit, Problem> {
    let config = global.load_config()?;
    let policy = args.policy()?;
    let mut named = args.servers.clone();
    if let Some(variable) = &args.endpoints_env {
        named.extend(endpoints(variable)?);
    }
    let source = args.baseline.as_deref().map(BaselineSource::of);
    let earlier = earlier_server(source.as_ref(), &config)?;
    let has_earlier = earlier.is_some();
    let servers = crate::servers::resolve_with(&config, &named, &args.run, earlier)?;
    let mut execution =
        Execution::of_servers(RunKind::Gate, global, &args.run, &config, &named, servers)?;
    execution.settings.set_compared(&execution.servers);
    let earlier = execution.servers.pop_if(|_| has_earlier);
    execution.quiet = args.quiet;
    match &args.format[..] {
        [] => execution.output.save_as(vec![Format::Markdown], None),
        named => (execution.output).save_as(named.to_vec(), Some(Path::new(DEFAULT_FOLDER))),
    }
    // Otherwise a blocked run would become the baseline, and the same command would then pass.
    if let Some(BaselineSource::File(baseline)) = &source {
        execution.output.check(&[baseline])?;
    }
    execution.settings.permission = args.tools.permission();
    execution.settings.all_specs = false;
    execution.settings.rerun = Some(crate::case_args::test_command(global, &args.run, &named));
    let categories = super::validate::category_specs(&config, &execution.servers)?;
    let mut options = Options::default();
    options.probes.specs = &categories;
    options.probes.patience = args.patience.unwrap_or(options.probes.patience);
    if !args.specs.is_empty() {
        options.specs = config.load_specs(&args.specs, None)?;
        crate::accept::check_rules(options.specs.iter().flat_map(|spec| &spec.accept))?;
        if options.specs.iter().all(|spec| spec.cases.is_empty()) {
            return Err(Problem::Usage("--specs holds no case".to_owned()));
        }
    }
    let (pairs, settings) = match &args.base {
        Some(revision) => at_base(&execution, &config, revision)?,
        None => (
            behaviour::pairs(earlier.as_ref(), &execution.servers),
            execution.settings.clone(),
        ),
    };
    let baseline = match source {
        Some(source) => Some(source.report(earlier, &execution)?),
        None if pairs.is_empty() => None,
        None => {
            execution.servers = pairs.iter().map(|pair| pair.new.clone()).collect();
            let olds = pairs.iter().map(|pair| {
                let mut old = pair.old.clone();
                old.id.clone_from(&pair.new.id);
                old
            });
            Some(baseline::list(olds.collect(), &execution.settings)?)
        }
    };
    let searches = behaviour::search(&execution, &config, pairs, &settings, args.max_time)?;
    let report = execution.judged_report(
        async |session| examine(session, options).await,
        |report, secrets| {
            if let Some(baseline) = &baseline {
                hold_against(report, baseline, secrets);
            }
            searches
                .into_iter()
                .for_each(|search| search.add_to(report));
            decide(report, &policy);
        },
    )?;
    if !args.no_history {
        super::history::remember(&report, &config);
    }
    Ok(report.exit_code)
}

impl GateArgs {
    fn policy(&self) -> Result<Policy, Problem> {
        let mut policy = Policy::default();
        for name in self.clients.iter().flat_map(|list| names_in(list)) {
            if host_names().all(|known| known != name) {
                return Err(Problem::unknown("host", name, host_names()));
            }
            policy.clients.push(name.to_owned());
        }
        policy.max_context_tokens = self.max_context_tokens;
        policy.max_latency = self.max_latency.unwrap_or(policy.max_latency);
        match self.fail_on_result.as_deref() {
            None => {}
            Some("none") => policy.fail_on_result.clear(),
            Some(list) => {
                let decisions = names_in(list).map(|name| named("decision", name, Decision::ALL));
                policy.fail_on_result = decisions.collect::<Result<_, _>>()?;
                if policy.fail_on_result.is_empty() {
                    let help = "to fail on no decision, write `none`";
                    return Err(Problem::usage("--fail-on-result is empty", help));
                }
            }
        }
        match self.fail_on_severity.as_deref() {
            None => {}
            Some("none") => policy.fail_on_severity = None,
            Some(name) => policy.fail_on_severity = Some(named("severity", name, Severity::ALL)?),
        }
        Ok(policy)
    }
}

fn parse_format(name: &str) -> Result<Format, &'static str> {
    match name {
        "both" => Ok(Format::Markdown),
        name => name.parse(),
    }
}

fn named<T: Copy + Display>(kind: &str, name: &str, all: &[T]) -> Result<T, Problem> {
    let names: Vec<_> = all.iter().map(ToString::to_string).collect();
    match names.iter().position(|known| known == name) {
        Some(index) => Ok(all[index]),
        None => Err(Problem::unknown(
            kind,
            name,
            names.iter().map(String::as_str),
        )),
    }
}

/// Each line becomes a URL, so that a variable can never name a command to run.
fn endpoints(variable: &str) -> Result<Vec<String>, Problem> {
    let value = std::env::var(variable).unwrap_or_default();
    let lines = value.lines().map(str::trim).filter(|line| !line.is_empty());
    let urls = lines.map(|line| {
        let id = line.split_once('=').filter(|(id, _)| check_id(id).is_ok());
        let (id, url) = line.split_at(id.map_or(0, |(id, _)| id.len() + 1));
        match url.starts_with("http://") || url.starts_with("https://") {
            true => line.to_owned(),
            false => format!("{id}https://{url}"),
        }
    });
    match Vec::from_iter(urls) {
        none if none.is_empty() => Err(Problem::usage(
            "--endpoints-env: that variable is not set, or is empty",
            "give the name of a variable that holds one URL on each line",
        )),
        urls => Ok(urls),
    }
}
