use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use futures_util::stream;
use mcp_parity_model::{Exit, Report, Shard};
use mcp_parity_runner::{Selection, Share};
use mcp_parity_spec::{Config, Spec};

use super::test_watch::{self, Failures};
use crate::args::{GlobalArgs, RunArgs};
use crate::execution::Execution;
use crate::output::FormatArgs;
use crate::problem::Problem;
use crate::recheck_args::RecheckArgs;
use crate::servers;
use crate::snapshot_args::SnapshotArgs;

const EXAMPLES: &str = "\
Examples:
  parity test
  parity test -i rust,python --categories files
  parity test --server 'old=node old.js' --server 'new=./server' specs/
  parity test read.yaml -- python server.py --root '{{ workspace }}'";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct TestArgs {
    /// Spec files or folders [default: the config's `specs`]
    #[arg(value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// Run only these implementations of the config
    #[arg(short, long, value_name = "ID", num_args = 1..)]
    implementations: Vec<String>,
    /// Run this server: an id, a URL or a command line, with `id=` in front to name it; may be repeated
    #[arg(long, value_name = "SERVER")]
    server: Vec<String>,
    /// Run only the specs of these categories
    #[arg(short, long, value_name = "NAME", num_args = 1..)]
    categories: Vec<String>,
    /// Run only the specs of these tools
    #[arg(short, long, value_name = "NAME", num_args = 1..)]
    tools: Vec<String>,
    /// Run only the cases whose id holds this text, where * is any text; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Leave out the cases whose id holds this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// Run only the case with exactly this id; may be repeated
    #[arg(long, value_name = "ID")]
    case: Vec<String>,
    /// Run only the cases marked `quick` [env: MCP_TEST_MODE=quick]
    #[arg(long)]
    quick: bool,
    /// Run one of N parts of the spec files, as in 2/3; `parity report` merges their reports
    #[arg(long, value_name = "I/N")]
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
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    recheck: RecheckArgs,
    #[command(flatten)]
    snapshots: SnapshotArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub(crate) fn run(global: &GlobalArgs, args: &TestArgs) -> Result<Exit, Problem> {
    // While the specs load and the servers start. Without a thread, it is done on first use.
    let _ = std::thread::Builder::new().spawn(mcp_parity_rules::warm_up);
    if !args.watch {
        // The process ends next, which frees a large report far sooner than dropping it would.
        let report = std::mem::ManuallyDrop::new(run_once(global, args, &Failures::default())?);
        return Ok(report.exit_code);
    }
    let mut paths = args.specs.clone();
    let ids = names(&args.implementations, &mut paths);
    names(&[&args.categories[..], &args.tools].concat(), &mut paths);
    let named = [&ids[..], &args.server].concat();
    let once = |failures: &Failures| run_once(global, args, failures);
    test_watch::run(global, &args.run, &paths, &named, once)
}

fn run_once(global: &GlobalArgs, args: &TestArgs, earlier: &Failures) -> Result<Report, Problem> {
    let config = global.load_config()?;
    let mut paths = args.specs.clone();
    let ids = names(&args.implementations, &mut paths);
    let mut selection = Selection::default();
    selection.categories = names(&args.categories, &mut paths);
    selection.tools = names(&args.tools, &mut paths);
    selection.cases.clone_from(&args.case);
    selection.filter.clone_from(&args.filter);
    selection.skip.clone_from(&args.skip);
    selection.quick =
        args.quick || std::env::var("MCP_TEST_MODE").is_ok_and(|mode| mode == "quick");

    ids.iter()
        .try_for_each(|id| servers::configured(&config, id).map(drop))?;
    let named = [&ids[..], &args.server].concat();
    let mut execution = Execution::new("test", global, &args.run, &config, &named)?;
    // Specs that run on servers from the command line may name any others.
    let configured: Vec<_> = config
        .implementations
        .iter()
        .map(|one| one.id.clone())
        .collect();
    let all_configured = args.server.is_empty() && args.run.command.is_empty();
    let mut specs = super::specs(&config, &paths, all_configured.then_some(&configured))?;
    earlier.put_first(&mut specs);
    crate::accept::check_rules(specs.iter().flat_map(|spec| &spec.accept))?;
    let mut cases = count_selected(&specs, &selection)?;
    if let Some(shard) = args.shard {
        let roots = [&paths[..], &config.specs].concat();
        selection.share = Some(Share::new(shard, &specs, &roots));
        cases = selected(&specs, &selection);
    }
    args.format.apply(&mut execution.output)?;

    let settings = &mut execution.settings;
    let is_selected = |spec: &&Spec| spec.cases.iter().any(|case| selection.selects(spec, case));
    let selected = specs.iter().filter(is_selected);
    settings.categories_in_run = Some(selected.map(|spec| spec.category.clone()).collect());
    settings.selection = selection;
    args.recheck.apply(settings);
    settings.fail_fast = args.fail_fast;
    settings.parallel_tests = args
        .parallel_tests
        .map_or(settings.parallel_tests, NonZeroUsize::get);
    settings.all_specs = covers_config(&paths, &config);
    settings.rerun = Some(rerun(global, args, &named));
    args.snapshots.apply(&mut execution)?;
    execution.report(async |session| session.test(stream::iter(specs), Some(cases)).await)
}

/// The names in a list that takes commas or spaces. A path in it is a spec that came after it.
fn names(values: &[String], paths: &mut Vec<PathBuf>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for value in values {
        let is_yaml = [".yaml", ".yml"]
            .iter()
            .any(|ending| value.ends_with(ending));
        if is_yaml || value == "." || value.contains(std::path::is_separator) {
            paths.push(value.into());
            continue;
        }
        for name in value.split([',', ' ']).filter(|name| !name.is_empty()) {
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
    }
    names
}

/// A name that selects nothing is a mistake, even beside others that do.
fn count_selected(specs: &[Spec], selection: &Selection) -> Result<usize, Problem> {
    let categories: Vec<_> = specs.iter().map(|spec| spec.category.as_str()).collect();
    let tools: Vec<_> = specs.iter().map(|spec| spec.tool.as_str()).collect();
    let cases = || {
        specs
            .iter()
            .flat_map(|spec| spec.cases.iter().map(move |case| (spec, case)))
    };
    let ids: Vec<_> = cases().map(|(_, case)| case.id.as_str()).collect();
    for (kind, asked, known) in [
        ("category", &selection.categories, &categories),
        ("spec for the tool", &selection.tools, &tools),
        ("case", &selection.cases, &ids),
    ] {
        if let Some(unknown) = asked.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(Problem::unknown(kind, unknown, known.iter().copied()));
        }
    }
    match selected(specs, selection) {
        0 => Err(Problem::usage(
            format!("no case is selected, of the {} in the specs", ids.len()),
            match selection.quick {
                true => "--quick runs only the cases marked `quick: true`, and filters combine",
                false => "filters combine; `parity list-tools` shows what the specs cover",
            },
        )),
        count => Ok(count),
    }
}

fn selected(specs: &[Spec], selection: &Selection) -> usize {
    let own = |spec: &Spec| {
        let cases = spec.cases.iter();
        cases.filter(|case| selection.selects(spec, case)).count()
    };
    specs.iter().map(own).sum()
}

fn covers_config(paths: &[PathBuf], config: &Config) -> bool {
    let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
    let covered = |wanted: &PathBuf| {
        paths
            .iter()
            .any(|path| real(wanted).starts_with(real(path)))
    };
    paths.is_empty() || config.specs.iter().all(covered)
}

/// This command again, less its choice of cases and where its report goes.
fn rerun(global: &GlobalArgs, args: &TestArgs, named: &[String]) -> Vec<String> {
    let mut words = vec!["parity".to_owned(), "test".to_owned()];
    let mut add = |flag: &str, value: String| words.extend([flag.to_owned(), value]);
    global
        .config
        .iter()
        .for_each(|path| add("--config", path.display().to_string()));
    named
        .iter()
        .for_each(|server| add("--server", server.clone()));
    if !args.run.command.is_empty() {
        let id = if named.is_empty() {
            "server".to_owned()
        } else {
            format!("server-{}", named.len() + 1)
        };
        add(
            "--server",
            format!("{id}={}", shell_words::join(&args.run.command)),
        );
    }
    args.run
        .env
        .iter()
        .for_each(|assignment| add("--env", assignment.clone()));
    args.run
        .fixture
        .iter()
        .for_each(|path| add("--fixture", path.display().to_string()));
    args.run
        .timeout
        .iter()
        .for_each(|time| add("--timeout", time.as_millis().to_string()));
    for bound in &global.limit {
        add(
            "--limit",
            format!("{}={}", bound.limit().name(), bound.amount()),
        );
    }
    words.extend(args.recheck.rerun());
    words.extend(args.run.http.rerun());
    words
}
