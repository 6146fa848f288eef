use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use mcp_parity_files::{is_foreign, replace};
use mcp_parity_model::{Decision, Exit, Report};
use mcp_parity_report::Badge;
use serde_json::json;

use crate::args::GlobalArgs;
use crate::execution::print;
use crate::output::check_unread;
use crate::problem::Problem;

const EXAMPLES: &str = "\
Examples:
  parity badge reports/report.json --output docs/parity.svg
  parity badge gate/report.json --server rust > gate.svg";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct BadgeArgs {
    /// A JSON report of `gate` or `test`, or a folder with a report.json
    report: PathBuf,
    /// The gate's decision on this server [default: the worst of all]
    #[arg(long, value_name = "ID")]
    server: Option<String>,
    /// Write the SVG here, and print the markup that shows it [default: the SVG on stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Where the markup finds the SVG [default: the path of --output]
    #[arg(long, requires = "output")]
    url: Option<String>,
    /// Where a click on the badge leads
    #[arg(long, value_name = "URL", requires = "output")]
    link: Option<String>,
    /// Replace a file that is no badge
    #[arg(long, requires = "output")]
    force: bool,
}

pub(crate) fn run(global: &GlobalArgs, args: &BadgeArgs) -> Result<Exit, Problem> {
    let (name, report) = super::report::load(&args.report)?;
    let badge = match (
        decision(&report, args.server.as_deref())?,
        &report.exploration,
    ) {
        (Some(decision), _) => Badge::of_decision(decision),
        (None, None) if !report.comparisons.is_empty() => Badge::of_parity(&report),
        _ => {
            let help = "give a report of `parity gate` or `parity test`";
            return Err(Problem::usage(
                format!("{name} has no decision and no specs"),
                help,
            ));
        }
    };
    let (title, svg) = (badge.title(), badge.svg());
    let Some(path) = &args.output else {
        print(|out| match global.json {
            true => writeln!(out, "{:#}", json!({ "title": title, "svg": svg })),
            false => write!(out, "{svg}"),
        })?;
        return Ok(Exit::Success);
    };
    let read = super::report::file_of(&args.report);
    check_unread(path, &[read], "name another file with --output")?;
    save(&svg, path, args.force)?;
    let file = path.to_string_lossy().replace(std::path::is_separator, "/");
    let snippets = badge.snippets(args.url.as_ref().unwrap_or(&file), args.link.as_deref());
    print(|out| {
        if global.json {
            let told = json!({ "title": title, "svg": svg, "snippets": snippets });
            return writeln!(out, "{told:#}");
        }
        writeln!(out, "Wrote \"{title}\" to {}", path.display())?;
        writeln!(out, "\nMarkdown\n{}", snippets.markdown)?;
        writeln!(out, "\nHTML\n{}", snippets.html)?;
        writeln!(out, "\nreStructuredText\n{}", snippets.rst)
    })?;
    Ok(Exit::Success)
}

fn decision(report: &Report, server: Option<&str>) -> Result<Option<Decision>, Problem> {
    let Some(id) = server else {
        return Ok(report.decision);
    };
    let found = report.gate.iter().find(|one| one.implementation == id);
    let known = report.gate.iter().map(|one| one.implementation.as_str());
    let found = found.ok_or_else(|| Problem::unknown("decision on", id, known))?;
    Ok(Some(found.decision))
}

fn save(svg: &str, path: &Path, force: bool) -> Result<(), Problem> {
    if !force && is_foreign(path, |start| Badge::is_in(start.as_bytes())) {
        let message = format!("{} exists, and is no badge of parity", path.display());
        return Err(Problem::usage(message, "add --force to replace it"));
    }
    let placed = |cause| io::Error::other(format!("cannot write {}: {cause}", path.display()));
    Ok(replace(path, svg).map_err(placed)?)
}
