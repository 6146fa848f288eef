use clap::Args;
use clap::builder::RangedU64ValueParser;
use mcp_parity_bench::{Measurements, Options, conclude, measure};
use mcp_parity_model::{Exit, RunKind};
use mcp_parity_runner::Protocol;
use tokio::sync::Mutex;

use crate::args::{GlobalArgs, RunArgs};
use crate::case_args::CaseArgs;
use crate::execution::Execution;
use crate::output::FormatArgs;
use crate::partial::Narrowing;
use crate::problem::Problem;
use crate::recheck_args::RecheckArgs;

const EXAMPLES: &str = "\
Examples:
  parity bench --tools read_file
  parity bench -i rust,python --quick --concurrency 8
  parity bench --server 'old=node old.js' --server 'new=./server' --max-slowdown 1.5 specs/";

const MAX_CONCURRENCY: usize = 256;

#[derive(Debug, Args)]
#[command(
    after_help = EXAMPLES,
    mut_arg("output_dir", |arg| arg.help("Write report.json and report.html here [default: bench/ in the config's `reports`]")),
    mut_arg("protocol", |arg| arg.help("A revision such as 2025-11-25 [default: the newest that all servers speak]")),
    mut_arg("strict", |arg| arg.help("Fail on warnings and on inconclusive slowdowns too")),
    mut_arg("parallel_impls", |arg| arg.help("How many servers run at once before they are measured [default: all]")),
)]
pub(crate) struct BenchArgs {
    #[command(flatten)]
    cases: CaseArgs,
    /// How often each server is started afresh and measured [default: 10]
    #[arg(long, value_name = "N", value_parser = between(2, 1000))]
    rounds: Option<usize>,
    /// The timed repeats of a case in each round [default: 20]
    #[arg(long, value_name = "N", value_parser = between(1, 1_000_000))]
    runs: Option<usize>,
    /// The untimed repeats before them [default: 5]
    #[arg(long, value_name = "N", value_parser = between(0, 1_000_000))]
    warmup: Option<usize>,
    /// How many requests are in flight while throughput is measured [default: 1]
    #[arg(long, value_name = "N", value_parser = between(1, MAX_CONCURRENCY))]
    concurrency: Option<usize>,
    /// The implementation that the others are held against [default: the first]
    #[arg(long, value_name = "ID")]
    reference: Option<String>,
    /// Fail a server that takes more than this many times as long as the reference: 1.5, 1.5x or 50%
    #[arg(long, value_name = "LIMIT", value_parser = parse_slowdown, allow_hyphen_values = true)]
    max_slowdown: Option<f64>,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    recheck: RecheckArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub(crate) fn run(global: &GlobalArgs, args: &BenchArgs) -> Result<Exit, Problem> {
    let config = global.load_config()?;
    // The config's folder itself is for the report of `parity test`.
    let own_folder = config.reports.as_ref().map(|reports| reports.join("bench"));
    let choice = args.cases.choose(&config)?;
    let mut execution =
        Execution::new(RunKind::Bench, global, &args.run, &config, &choice.servers)?;
    execution.output.dir = args.run.output_dir.as_deref().or(own_folder.as_deref());
    let options = args.options(&execution)?;
    let specs = choice.load_specs(&config, &args.run)?;
    args.format.apply(&mut execution.output)?;
    args.recheck.apply(&mut execution.settings);
    execution.settings.rerun = Some(choice.rerun(global, &args.run, &args.recheck));
    let is_narrow = choice.narrowing(&specs, &config, &args.run).is_some();
    let cases = choice.apply(&specs, &config, &mut execution.settings);
    if is_narrow {
        execution.output.narrow(Narrowing::Bench(cases));
    }
    execution.seal_for(&specs);

    // The work and the judge both borrow it, though never at once.
    let measurements = Mutex::new(Measurements::default());
    let report = execution.judged_report(
        async |session| {
            let measurements = &mut *measurements.lock().await;
            measure(session, &specs, cases, &options, measurements).await;
        },
        |report, _| conclude(report, &measurements.blocking_lock(), &options),
    )?;
    Ok(report.exit_code)
}

impl BenchArgs {
    fn options(&self, execution: &Execution<'_>) -> Result<Options, Problem> {
        if execution.settings.protocol == Protocol::All {
            let help = "name one, as in --protocol 2025-11-25";
            let problem = "`bench` measures under one revision at a time";
            return Err(Problem::usage(problem, help));
        }
        if self.max_slowdown.is_some() && execution.servers.len() < 2 {
            let help = "name a reference beside it, with -i or --server";
            let problem = "--max-slowdown has only one server, and nothing to hold it against";
            return Err(Problem::usage(problem, help));
        }
        let mut options = Options::default();
        options.rounds = self.rounds.unwrap_or(options.rounds);
        options.runs = self.runs.unwrap_or(options.runs);
        options.warmup = self.warmup.unwrap_or(options.warmup);
        options.concurrency = self.concurrency.unwrap_or(options.concurrency);
        options.max_slowdown = self.max_slowdown;
        if let Some(id) = &self.reference {
            let ids = || execution.servers.iter().map(|server| server.id.as_str());
            let index = ids().position(|known| known == id);
            options.reference =
                index.ok_or_else(|| Problem::unknown("running implementation", id, ids()))?;
        }
        Ok(options)
    }
}

fn between(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}

/// A factor, or a percentage on top of the reference's time.
fn parse_slowdown(text: &str) -> Result<f64, &'static str> {
    let factor = match text.strip_suffix('%') {
        Some(percent) => percent.parse().map(|more: f64| (100.0 + more) / 100.0),
        None => text.strip_suffix(['x', 'X', '×']).unwrap_or(text).parse(),
    };
    match factor.ok().filter(|factor| factor.is_finite()) {
        None => Err("write a factor such as 1.5 or 1.5x, or the same as 50%"),
        Some(..1.0) => Err("the least is 1, or 0%: as fast as the reference. Half again is 1.5"),
        Some(factor) => Ok(factor),
    }
}
