//! `parity history`, and how the gate adds to it.

mod diff;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use mcp_parity_gate::history::{History, HistoryEntry};
use mcp_parity_model::{Exit, Report};
use mcp_parity_report::{Format, printable, save, table, write_json};
use mcp_parity_spec::Config;
use serde_json::json;

use crate::args::GlobalArgs;
use crate::execution::print;
use crate::output::Output;
use crate::problem::Problem;

const EXAMPLES: &str = "\
A REPORT is a number from `list`, or a server, which stands for its latest report.

Examples:
  parity history list
  parity history diff rust
  parity history export 12 > baseline.json

The history is in the folder that PARITY_HISTORY names, or else in ~/.local/state/parity/history.";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct HistoryArgs {
    #[command(subcommand)]
    action: Option<HistoryAction>,
}

#[derive(Debug, Subcommand)]
enum HistoryAction {
    /// List the reports, newest first
    #[command(after_help = "Examples:\n  parity history list rust")]
    List {
        /// Only those of this server
        server: Option<String>,
    },
    /// Show a report
    #[command(after_help = "Examples:\n  parity history show 12 --format markdown")]
    Show {
        /// [default: the latest]
        report: Option<String>,
        /// terminal, json, html, junit or markdown
        #[arg(long, default_value = "terminal", conflicts_with = "json")]
        format: Format,
    },
    /// List what changed between two reports
    #[command(after_help = "Examples:\n  parity history diff rust\n  parity history diff 9 12")]
    Diff {
        /// Alone, it is compared with the one before it of the same server [default: the latest]
        #[arg(value_name = "REPORT")]
        first: Option<String>,
        /// The newer one
        #[arg(value_name = "REPORT")]
        second: Option<String>,
    },
    /// Print a report as JSON, or write its files
    #[command(after_help = "Examples:\n  parity history export rust --output-dir saved")]
    Export {
        /// [default: the latest]
        report: Option<String>,
        /// Write report.json and report.html here
        #[arg(long, value_name = "DIR")]
        output_dir: Option<PathBuf>,
    },
    /// Delete reports
    #[command(after_help = "Examples:\n  parity history delete --server rust")]
    Delete(Doomed),
    /// Show or change how many reports are kept
    #[command(after_help = "Examples:\n  parity history keep --per-server 30 --total 200")]
    Keep {
        /// For each server [at first: 10]
        #[arg(long, value_name = "N")]
        per_server: Option<NonZeroUsize>,
        /// In all [at first: 20]
        #[arg(long, value_name = "N")]
        total: Option<NonZeroUsize>,
    },
}

#[derive(Debug, Args)]
#[group(required = true, multiple = false)]
struct Doomed {
    /// The reports of these numbers
    #[arg(value_name = "NUMBER")]
    ids: Vec<u64>,
    /// Every report of this server
    #[arg(long)]
    server: Option<String>,
    /// Every report
    #[arg(long)]
    all: bool,
}

/// The history is a convenience, so trouble with it never changes the gate's result.
pub(super) fn remember(report: &Report, config: &Config) {
    // A stopped run would push out one that says something.
    if !report.complete {
        return;
    }
    let added = History::of_user().and_then(|history| history.add(report, &config.project()));
    if let Err(error) = added {
        warn(&format!("the report is not in the history: {error}"));
    }
}

pub(crate) fn run(global: &GlobalArgs, args: &HistoryArgs) -> Result<Exit, Problem> {
    let history = History::of_user()?;
    let listing = history.list()?;
    for (id, error) in &listing.damaged {
        warn(&format!("{error}; `parity history delete {id}` removes it"));
    }
    if let Some(folder) = history.newer_layout() {
        let folder = folder.display();
        warn(&format!(
            "{folder} is the history of a newer parity, and is left out"
        ));
    }
    let entries = Entries(&listing.entries);
    match args
        .action
        .as_ref()
        .unwrap_or(&HistoryAction::List { server: None })
    {
        HistoryAction::List { server: None } => list(&Vec::from_iter(entries.0), global.json)?,
        HistoryAction::List { server: Some(name) } => list(&entries.of_server(name)?, global.json)?,
        HistoryAction::Show { report, format } => {
            let report = history.report(entries.find(report.as_deref())?.id)?;
            let format = if global.json { Format::Json } else { *format };
            let detail = Output::new(global, None).detail;
            print(|out| format.write(&report, detail, out))?;
        }
        HistoryAction::Diff { first, second } => {
            let named = entries.find(first.as_deref())?;
            let (old, new) = match second {
                Some(second) => (named, entries.find(Some(second))?),
                None => (entries.before(named)?, named),
            };
            return diff::run(global, &history, old, new);
        }
        HistoryAction::Export { report, output_dir } => {
            let report = history.report(entries.find(report.as_deref())?.id)?;
            Output::new(global, output_dir.as_deref()).check(&[])?;
            export(&report, output_dir.as_deref(), global.json)?;
        }
        HistoryAction::Delete(doomed) => {
            let mut ids = doomed.ids.clone();
            if let Some(name) = &doomed.server {
                ids.extend(entries.of_server(name)?.iter().map(|entry| entry.id));
            } else if doomed.all {
                ids.extend(entries.0.iter().map(|entry| entry.id));
                ids.extend(listing.damaged.iter().map(|(id, _)| id));
            }
            ids.sort_unstable();
            ids.dedup();
            history.delete(&ids)?;
            print(|out| match global.json {
                true => writeln!(out, "{}", json!({ "deleted": ids })),
                false => writeln!(out, "Reports deleted: {}", ids.len()),
            })?;
        }
        HistoryAction::Keep { per_server, total } => {
            let limits = match (per_server, total) {
                (None, None) => history.limits()?,
                _ => history.change_limits(|limits| {
                    limits.per_server = per_server.unwrap_or(limits.per_server);
                    limits.total = total.unwrap_or(limits.total);
                })?,
            };
            let (each, all) = (limits.per_server, limits.total);
            print(|out| match global.json {
                true => writeln!(out, "{}", json!(limits)),
                false => writeln!(out, "Reports kept: {each} for each server, {all} in all"),
            })?;
        }
    }
    Ok(Exit::Success)
}

/// Newest first.
struct Entries<'a>(&'a [HistoryEntry]);

impl<'a> Entries<'a> {
    fn find(&self, name: Option<&str>) -> Result<&'a HistoryEntry, Problem> {
        let Some(name) = name else {
            let empty = || Problem::usage("the history is empty", "`parity gate` adds to it");
            return self.0.first().ok_or_else(empty);
        };
        let Ok(id) = name.parse::<u64>() else {
            return Ok(self.of_server(name)?[0]);
        };
        let found = self.0.iter().find(|entry| entry.id == id);
        Ok(found.ok_or(mcp_parity_gate::history::Error::Missing(id))?)
    }

    /// At least one. Where servers share the name, it means the one of this project.
    fn of_server(&self, name: &str) -> Result<Vec<&'a HistoryEntry>, Problem> {
        let is_named = |entry: &&HistoryEntry| entry.server == name || entry.implementation == name;
        let mut named: Vec<_> = self.0.iter().filter(is_named).collect();
        let here = std::env::current_dir()?;
        let is_here = |entry: &&HistoryEntry| {
            entry
                .project
                .as_ref()
                .is_some_and(|at| here.starts_with(at))
        };
        if named.iter().any(is_here) {
            named.retain(is_here);
        }
        match named.first() {
            Some(latest) if named.iter().all(|one| one.is_of_same_server(latest)) => Ok(named),
            Some(_) => Err(Problem::usage(
                format!("`{name}` names several servers"),
                "give a number from `parity history list`",
            )),
            None => {
                let known = self.0.iter().map(|entry| entry.server.as_str());
                Err(Problem::unknown("server in the history named", name, known))
            }
        }
    }

    fn before(&self, entry: &HistoryEntry) -> Result<&'a HistoryEntry, Problem> {
        let mut older = self.0.iter().filter(|one| one.id < entry.id);
        let found = older.find(|one| one.is_of_same_server(entry));
        found.ok_or_else(|| {
            Problem::usage(
                format!("report {} is the first of its server", entry.id),
                "name two reports, or run the gate again",
            )
        })
    }
}

fn list(entries: &[&HistoryEntry], json: bool) -> io::Result<()> {
    let rows = entries.iter().map(|entry| {
        vec![
            entry.id.to_string(),
            entry.timestamp.format("%Y-%m-%d %H:%M").to_string(),
            entry.decision.to_string(),
            entry.reasons.to_string(),
            entry.version.clone().unwrap_or_default(),
            entry.server.clone(),
            entry.project.clone().unwrap_or_default(),
        ]
    });
    let header = [
        "#",
        "time (UTC)",
        "decision",
        "reasons",
        "version",
        "server",
        "project",
    ];
    print(|out| match (json, entries.is_empty()) {
        (true, _) => writeln!(out, "{:#}", json!(entries)),
        (false, true) => writeln!(out, "The history is empty. `parity gate` adds to it."),
        (false, false) => write!(out, "{}", table(&header, &Vec::from_iter(rows))),
    })
}

fn export(report: &Report, folder: Option<&Path>, json: bool) -> io::Result<()> {
    let saved = folder.map(|folder| save(report, folder)).transpose();
    let saved = saved.map_err(io::Error::other)?.filter(|_| !json);
    print(|out| match saved {
        Some(paths) => paths
            .iter()
            .try_for_each(|path| writeln!(out, "Report {}", path.display())),
        None => write_json(report, out),
    })
}

fn warn(message: &str) {
    let _ = writeln!(anstream::stderr(), "warning: {}", printable(message));
}
