use std::collections::HashSet;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use mcp_parity_diff::{Options, explore};
use mcp_parity_files::{Draft, Visibility, is_foreign};
use mcp_parity_model::{Exit, Json, RunKind, counted};
use mcp_parity_runner::Protocol;
use mcp_parity_spec::{Config, SpecDraft, parse_duration};

use crate::args::{GlobalArgs, RunArgs};
use crate::case_args::test_command;
use crate::execution::Execution;
use crate::permission_args::PermissionArgs;
use crate::problem::Problem;
use crate::versions::VersionArgs;

const EXAMPLES: &str = "\
Examples:
  parity diff 'node old.js' ./new-server
  parity diff --fixture samples 'old=npx -y my-server@1 {{ workspace }}' 'new=./server {{ workspace }}'
  parity diff --base main 'node server.js'
  parity diff rust python --skip-tools 'slow_*' --save specs/found";

const ENDING: &str = ".diff.yaml";
/// The first comment of a saved spec, by which `--force` knows it from a user's.
const MARK: &str = "Found by `parity diff`.";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct DiffArgs {
    /// An id, a URL or a command line, with `id=` in front to name it [default: the config's]
    #[arg(value_name = "SERVER")]
    servers: Vec<String>,
    /// The same seed makes the same calls [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many single calls to generate for each tool; sequences add more [default: 200]
    #[arg(long, value_name = "N")]
    max_calls: Option<NonZeroUsize>,
    /// How long the whole run may take: 90s, 10m [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    max_time: Option<Duration>,
    /// Always give an argument this value; TOOL.NAME=VALUE for one tool; may be repeated
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = parse_pin)]
    args: Vec<(String, Json)>,
    /// Pass where only the requests to an API could be compared, for want of real replies
    #[arg(long)]
    requests_only: bool,
    /// Write each divergence as a spec into this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Let --save replace the specs of an earlier run
    #[arg(long, requires = "save")]
    force: bool,
    #[command(flatten)]
    versions: VersionArgs,
    #[command(flatten)]
    tools: PermissionArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub(crate) fn run(global: &GlobalArgs, args: &DiffArgs) -> Result<Exit, Problem> {
    let config = global.load_config()?;
    let mut execution = Execution::new(RunKind::Diff, global, &args.run, &config, &args.servers)?;
    if execution.servers.len() < 2 && args.versions.base.is_none() {
        let help = "name two or more, as in `parity diff 'node old.js' ./new-server`, or add `--base main`";
        return Err(Problem::usage("there is only one server to compare", help));
    }
    if execution.settings.protocol == Protocol::All {
        let help = "name one, as in --protocol 2025-11-25";
        return Err(Problem::usage(
            "`diff` compares under one revision at a time",
            help,
        ));
    }
    if args
        .run
        .parallel_impls
        .is_some_and(|limit| limit.get() < execution.servers.len())
    {
        let help = "leave out --parallel-impls, or name fewer servers";
        return Err(Problem::usage(
            "`diff` needs all servers running at once",
            help,
        ));
    }
    if let Some(dir) = args.save.as_deref().filter(|_| !args.force) {
        check_unused(dir)?;
    }
    execution.settings.permission = args.tools.permission();
    let mut options = options_of(&config)?;
    options.seed = args.seed.unwrap_or(options.seed);
    options.max_calls = args.max_calls.map_or(options.max_calls, NonZeroUsize::get);
    options.max_time = args.max_time.unwrap_or(options.max_time);
    options.requests_only = args.requests_only;
    options.args.extend(args.args.iter().cloned());
    execution.settings.rerun = Some(
        [
            test_command(global, &args.run, &args.servers),
            args.versions.rerun(),
        ]
        .concat(),
    );
    let mut specs = Vec::new();
    let report = args.versions.report(execution, &config, async |session| {
        specs.extend(explore(session, &options).await)
    })?;
    if let Some(dir) = &args.save {
        let hint = how_to_run(args.run.fixture.as_deref());
        let told = save(dir, specs, &hint, args.force).map_err(|cause| {
            io::Error::other(format!(
                "the specs could not be written to {}: {cause}",
                dir.display()
            ))
        })?;
        let _ = writeln!(io::stderr(), "   {told}");
    }
    Ok(report.exit_code)
}

/// The defaults, with what the config says about inputs.
pub(crate) fn options_of(config: &Config) -> Result<Options, Problem> {
    let mut options = Options::default();
    options.args = config.args.clone();
    // The config's `specs` may name the folder that --save is about to make.
    let existing = Vec::from_iter(config.specs.iter().filter(|path| path.exists()).cloned());
    if !existing.is_empty() {
        options.specs = config.load_specs(&existing, None)?;
    }
    Ok(options)
}

/// A value is JSON if it can be read as that, and else text.
fn parse_pin(text: &str) -> Result<(String, Json), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((
            name.to_owned(),
            Json::parse(value).unwrap_or_else(|_| value.into()),
        )),
        _ => Err("write NAME=VALUE, as in timezone=Europe/Paris".to_owned()),
    }
}

/// Before the run, so that it is not made in vain.
fn check_unused(dir: &Path) -> Result<(), Problem> {
    if dir.exists() && !dir.is_dir() {
        return Err(Problem::Usage(format!(
            "--save {}: it is not a folder",
            dir.display()
        )));
    }
    let mut entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    match entries.find(|entry| entry.file_name().to_string_lossy().ends_with(ENDING)) {
        Some(earlier) => Err(Problem::usage(
            format!("--save could overwrite {}", earlier.path().display()),
            "name another folder, or add --force",
        )),
        None => Ok(()),
    }
}

fn how_to_run(fixture: Option<&Path>) -> String {
    let fixture = fixture.map(|path| format!(", and --fixture {}", path.display()));
    let fixture = fixture.unwrap_or_default();
    format!("Run it with `parity test`, the same servers{fixture}.")
}

fn save(dir: &Path, specs: Vec<SpecDraft>, hint: &str, force: bool) -> io::Result<String> {
    if specs.is_empty() {
        return Ok("Saved nothing: no call diverged".to_owned());
    }
    let (mut taken, mut cases) = (HashSet::new(), 0);
    for mut spec in specs {
        let mut name = file_stem(&spec.tool);
        cases += spec.cases.len();
        spec.comment = Some(format!("{MARK} {hint}"));
        // Some file systems ignore case.
        while !(taken.insert(name.to_lowercase())
            && write_spec(&dir.join(format!("{name}{ENDING}")), &spec, force)?)
        {
            name.push('_');
        }
    }
    Ok(format!(
        "Saved {} in {}. {hint}",
        counted(cases, "case"),
        dir.display()
    ))
}

/// The name is a server's, so it may hold anything.
pub(crate) fn file_stem(tool: &str) -> String {
    let safe = |c: char| {
        if c.is_ascii_alphanumeric() || c == '_' {
            c
        } else {
            '-'
        }
    };
    tool.chars().take(80).map(safe).collect()
}

/// False if the name is taken: by any file, or with `force` by one that `--save` did not write.
fn write_spec(path: &Path, spec: &SpecDraft, force: bool) -> io::Result<bool> {
    let draft = Draft::new(path, Visibility::Usual, |out| write!(out, "{spec}"))?;
    let is_saved = |start: &str| start.starts_with(&format!("# {MARK}"));
    let written = match force && !is_foreign(path, is_saved) {
        true => draft.replace(),
        false => draft.create(),
    };
    match written {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        written => written.map(|()| true),
    }
}
