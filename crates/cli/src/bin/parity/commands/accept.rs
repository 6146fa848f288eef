//! `parity accept`: writes the entries for the causes that are meant.

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use mcp_parity_base::Base;
use mcp_parity_files::{Draft, Lock, Visibility, read_text, replace};
use mcp_parity_model::{Cause, Exit, Json, Report, counted};
use mcp_parity_report::{accept_entry, load, write_cause};
use mcp_parity_spec::{Config, with_entries, without_entries};

use crate::args::GlobalArgs;
use crate::commands::diff::file_stem;
use crate::execution::print;
use crate::last_report;
use crate::problem::Problem;
use crate::versions::merged_changes;

const EXAMPLES: &str = "\
Examples:
  parity accept
  parity accept 1a2b3c4d --reason 'Pages now have 20 items'
  parity accept 1a2b3c4d --save specs
  parity accept --prune --base main";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct AcceptArgs {
    /// The causes to accept [default: ask about each]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Accept every cause
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Why they are meant
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Save their cases as regression specs in this folder, and accept nothing
    #[arg(long, value_name = "DIR", conflicts_with = "reason")]
    save: Option<PathBuf>,
    /// A saved report, or its folder [default: that of the last run in this project]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Remove the `change` entries that stand in the base revision
    #[arg(long, conflicts_with_all = ["ids", "all", "reason", "save"])]
    prune: bool,
    /// The base for --prune [default: that of the last run, or else the main branch]
    #[arg(long, value_name = "REV", requires = "prune")]
    base: Option<String>,
}

pub(crate) fn run(global: &GlobalArgs, args: &AcceptArgs) -> Result<Exit, Problem> {
    let config = global.load_config()?;
    let report = args.load_report(&config);
    if args.prune {
        let last = report
            .ok()
            .and_then(|report| report.runs.first()?.base.clone());
        return prune(&config, args.base.clone().or(last));
    }
    let report = report?;
    if report.causes.is_empty() {
        return say("The report has no cause to accept.");
    }
    if args.ids.is_empty() && !args.all {
        return ask(&report, &config, args);
    }
    let find = |id: &String| {
        let found = report.causes.iter().find(|cause| cause.id == *id);
        found.ok_or_else(|| {
            Problem::unknown(
                "cause",
                id,
                report.causes.iter().map(|cause| cause.id.as_str()),
            )
        })
    };
    let named = args.ids.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    let chosen = Vec::from_iter(
        report
            .causes
            .iter()
            .filter(|cause| args.all || named.contains(cause)),
    );
    match (&args.save, args.reason.as_deref().map(str::trim)) {
        (Some(folder), _) => chosen
            .iter()
            .try_fold(Exit::Success, |_, cause| save(cause, folder)),
        (None, None | Some("" | "…")) => Err(Problem::usage(
            "an entry needs a reason",
            "add --reason 'why the change is meant'",
        )),
        (None, Some(reason)) => accept(&report, &chosen, reason, &config),
    }
}

impl AcceptArgs {
    fn load_report(&self, config: &Config) -> Result<Report, Problem> {
        let path = match &self.report {
            Some(path) if path.is_dir() => path.join("report.json"),
            Some(path) => path.clone(),
            None => Some(last_report::path(&config.project())?)
                .filter(|path| path.exists())
                .ok_or_else(|| {
                    Problem::usage(
                        "no run in this project has left a cause to accept",
                        "run `parity diff` or `parity test` first, or add --report FILE",
                    )
                })?,
        };
        load(&path).map_err(|cause| Problem::Usage(cause.to_string()))
    }
}

fn say(text: &str) -> Result<Exit, Problem> {
    print(|out| writeln!(out, "{text}"))?;
    Ok(Exit::Success)
}

/// Each choice is written at once, so that leaving early loses none.
fn ask(report: &Report, config: &Config, args: &AcceptArgs) -> Result<Exit, Problem> {
    let mut answers = io::stdin().lock().lines().map_while(Result::ok);
    let mut prompt = |question: &str| {
        print(|out| write!(out, "{question} ")).ok()?;
        answers.next().map(|answer| answer.trim().to_owned())
    };
    let specs = config
        .specs
        .iter()
        .find(|path| !path.is_file())
        .cloned()
        .unwrap_or_else(|| config.project().join("specs"));
    for (position, cause) in report.causes.iter().enumerate() {
        print(|out| write_cause(report, position, out))?;
        let regression = if cause.spec.is_some() {
            ", save as a [r]egression spec"
        } else {
            ""
        };
        let question = format!(
            "\n{} of {}: [a]ccept, [s]kip{regression}, [q]uit?",
            position + 1,
            report.causes.len()
        );
        loop {
            match prompt(&question)
                .map(|answer| answer.to_lowercase())
                .as_deref()
            {
                None if position == 0 && !io::stdin().is_terminal() => {
                    return Err(no_terminal(report));
                }
                None | Some("q" | "quit") => return Ok(Exit::Success),
                Some("s" | "skip") => {}
                Some("r") if cause.spec.is_some() => {
                    save(cause, args.save.as_ref().unwrap_or(&specs))?;
                }
                Some("a" | "accept") => match args
                    .reason
                    .clone()
                    .or_else(|| prompt("Why is it meant?"))
                    .filter(|reason| !reason.is_empty())
                {
                    Some(reason) => _ = accept(report, &[cause], &reason, config)?,
                    None => continue,
                },
                Some(_) => continue,
            }
            break;
        }
    }
    Ok(Exit::Success)
}

fn no_terminal(report: &Report) -> Problem {
    let causes = String::from_iter(
        report
            .causes
            .iter()
            .map(|cause| format!("\n  {}  {}", cause.id, cause.title)),
    );
    Problem::usage(
        format!("there is no terminal to ask on. The causes are:{causes}"),
        "write `parity accept ID... --reason TEXT`, or `--all` for the ids",
    )
}

fn accept(
    report: &Report,
    causes: &[&Cause],
    reason: &str,
    config: &Config,
) -> Result<Exit, Problem> {
    let entry = |cause: &&Cause| {
        let entry = accept_entry(report, cause, reason);
        entry.ok_or_else(|| Problem::Usage(format!("no entry can excuse the cause {}", cause.id)))
    };
    let entries: Vec<Json> = causes.iter().map(entry).collect::<Result<_, _>>()?;
    let path = config
        .path
        .clone()
        .unwrap_or_else(|| config.project().join("parity.yaml"));
    edit(&path, |text| with_entries(text, &entries))?;
    say(&format!(
        "Accepted {} in {}.",
        counted(entries.len(), "cause"),
        path.display()
    ))
}

fn prune(config: &Config, revision: Option<String>) -> Result<Exit, Problem> {
    let find = |revision: &str| Base::find(&config.project(), revision);
    let base = match revision {
        Some(revision) => find(&revision)?,
        None => ["origin/HEAD", "main", "master"]
            .into_iter()
            .find_map(|name| find(name).ok())
            .ok_or_else(|| {
                Problem::usage(
                    "there is no main branch to take as the base",
                    "name the base with --base REV",
                )
            })?,
    };
    let merged = merged_changes(config, &base);
    let Some(path) = config.path.as_deref().filter(|_| !merged.is_empty()) else {
        return say("No `change` entry stands in the base.");
    };
    edit(path, |text| without_entries(text, &merged))?;
    say(&format!(
        "Removed {} from {}.",
        counted(merged.len(), "merged change"),
        path.display()
    ))
}

/// The config is replaced only by one that loads.
fn edit(path: &Path, change: impl FnOnce(&str) -> Option<String>) -> Result<(), Problem> {
    // A link stays a link.
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let _lock = Lock::beside(&real)?;
    let text = if real.exists() {
        read_text(&real)?
    } else {
        "version: 1\n".to_owned()
    };
    let edited = change(&text).ok_or_else(|| {
        Problem::usage(
            format!(
                "the `accept` in {} cannot be edited as it is written",
                path.display()
            ),
            "write it as a list, with `- ` before each entry",
        )
    })?;
    let mut trial = tempfile::Builder::new()
        .prefix(".parity-")
        .suffix(".yaml")
        .tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    trial.write_all(edited.as_bytes())?;
    if let Err(mistakes) = Config::load(trial.path()) {
        let first = mistakes
            .to_string()
            .lines()
            .next()
            .unwrap_or_default()
            .replacen("error: ", "", 1);
        return Err(Problem::usage(
            format!(
                "{} would not load with these entries: {first}",
                path.display()
            ),
            "an entry can name only the servers of the config",
        ));
    }
    Ok(replace(&real, &edited)?)
}

fn save(cause: &Cause, folder: &Path) -> Result<Exit, Problem> {
    let spec = cause.spec.as_ref().ok_or_else(|| {
        Problem::Usage(format!(
            "the cause {} has no generated case to save",
            cause.id
        ))
    })?;
    let tool = cause.tools.first().map_or("case", String::as_str);
    let path = folder.join(format!("{}-{}.yaml", file_stem(tool), file_stem(&cause.id)));
    match Draft::new(&path, Visibility::Usual, |out| {
        out.write_all(spec.as_bytes())
    })?
    .create()
    {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
            say(&format!("{} is there already.", path.display()))
        }
        written => written
            .map_err(Problem::from)
            .and_then(|()| say(&format!("Saved {}.", path.display()))),
    }
}
