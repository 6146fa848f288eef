use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use mcp_parity_model::{Exit, Report, RunKind, Shard};
use mcp_parity_runner::Share;
use mcp_parity_spec::{Config, Spec, base_id};

use super::test_watch::{self, Failures};
use crate::args::{GlobalArgs, RunArgs};
use crate::case_args::CaseArgs;
use crate::execution::Execution;
use crate::output::FormatArgs;
use crate::partial::Narrowing;
use crate::problem::Problem;
use crate::recheck_args::RecheckArgs;
use crate::snapshot_args::SnapshotArgs;
use crate::versions::{VersionArgs, holds_between_versions};

const EXAMPLES: &str = "\
Examples:
  parity test
  parity test -i rust,python --categories files
  parity test --server 'old=node old.js' --server 'new=./server' specs/
  parity test read.yaml -- python server.py --root '{{ workspace }}'";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct TestArgs {
    #[command(flatten)]
    cases: CaseArgs,
    /// Run one of N parts of the spec files, as in 2/3; `parity report` merges their reports
    #[arg(long, value_name = "I/N", conflicts_with = "base")]
    shard: Option<Shard>,
    /// Start no further case after one fails or diverges
    #[arg(long)]
    fail_fast: bool,
    /// Run again when a spec, the config or a server's source changes, failures first
    #[arg(short, long)]
    watch: bool,
    /// How many cases one server is given at once [default: 1]
    #[arg(long, value_name = "N")]
    parallel_tests: Option<NonZeroUsize>,
    /// Let the servers reach their real API, and save its replies as this HAR file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["watch", "base"])]
    record_upstream: Option<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    versions: VersionArgs,
    #[command(flatten)]
    recheck: RecheckArgs,
    #[command(flatten)]
    snapshots: SnapshotArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub(crate) fn run(global: &GlobalArgs, args: &TestArgs) -> Result<Exit, Problem> {
    // While the specs load and the servers start. Without a thread, it is done on first use.
    let _ = std::thread::Builder::new().spawn(mcp_parity_schema::warm_up);
    if !args.watch {
        return Ok(run_once(global, args, &Failures::default())?.exit_code);
    }
    let choice = args.cases.choice();
    let once = |failures: &Failures| run_once(global, args, failures);
    test_watch::run(global, &args.run, &choice.paths, &choice.servers, once)
}

fn run_once(global: &GlobalArgs, args: &TestArgs, earlier: &Failures) -> Result<Report, Problem> {
    let config = global.load_config()?;
    let mut choice = args.cases.choose(&config)?;
    let mut execution = Execution::new(RunKind::Test, global, &args.run, &config, &choice.servers)?;
    let mut specs = choice.load_specs(&config, &args.run)?;
    earlier.put_first(&mut specs);
    let is_shard = args.shard.is_some_and(|of| of.count > 1) && args.run.output_dir.is_none();
    if let Some(narrowing) = choice
        .narrowing(&specs, &config, &args.run)
        .or(is_shard.then_some(Narrowing::Filtered))
    {
        execution.output.narrow(narrowing);
    }
    if let Some(shard) = args.shard {
        let roots = [&choice.paths[..], &config.specs].concat();
        choice.selection.share = Some(Share::new(shard, &specs, &roots));
    }
    args.format.apply(&mut execution.output)?;

    let settings = &mut execution.settings;
    settings.rerun = Some(
        [
            choice.rerun(global, &args.run, &args.recheck),
            args.versions.rerun(),
        ]
        .concat(),
    );
    let cases = choice.apply(&specs, &config, settings);
    args.recheck.apply(settings);
    settings.fail_fast = args.fail_fast;
    settings.parallel_tests = args
        .parallel_tests
        .map_or(settings.parallel_tests, NonZeroUsize::get);
    settings.recorder = crate::upstream_args::recorder(args.record_upstream.as_deref())?;
    args.snapshots.apply(&mut execution)?;
    execution.check_upstream(&specs)?;
    execution.seal_for(&specs);
    let is_at_base = args.versions.base.is_some();
    if is_at_base {
        specs
            .iter_mut()
            .for_each(|spec| extend_to_bases(spec, &config));
    }
    args.versions.report(execution, &config, async |session| {
        // With a base, each implementation has a session of its own.
        let own = if is_at_base {
            specs.clone()
        } else {
            std::mem::take(&mut specs)
        };
        session.test(own, Some(cases)).await;
    })
}

/// What a spec says of an implementation also holds for its base.
fn extend_to_bases(spec: &mut Spec, config: &Config) {
    spec.accept
        .retain(|entry| holds_between_versions(entry, config));
    for ids in spec
        .cases
        .iter_mut()
        .flat_map(|case| case.only_for.iter_mut().chain([&mut case.skip_for]))
    {
        ids.extend(Vec::from_iter(ids.iter().map(|id| base_id(id))));
    }
}
