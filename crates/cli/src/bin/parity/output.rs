//! Where a report goes: stdout, the output folder, and GitHub's annotations.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use mcp_parity_model::{Exit, Report};
use mcp_parity_report::{Detail, Format, save_with, write_annotations};

use crate::args::{GlobalArgs, is_switched_on};
use crate::execution::print;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub(crate) struct FormatArgs {
    /// terminal, json, html, junit or markdown. The first goes to stdout, and each to the output folder
    #[arg(long, value_name = "FORMAT", value_delimiter = ',')]
    format: Vec<Format>,
}

impl FormatArgs {
    pub(crate) fn apply(&self, output: &mut Output<'_>) -> Result<(), Problem> {
        // `--json` has taken stdout.
        if output.printed != Format::Json {
            output.printed = self.format.first().copied().unwrap_or(output.printed);
        }
        let only_saved = || self.format.iter().filter(|one| **one != output.printed);
        if only_saved().any(|one| *one == Format::Terminal) {
            let help = "put `terminal` first, and leave out --json";
            return Err(Problem::usage("`terminal` can only go to stdout", help));
        }
        if output.dir.is_none() && only_saved().next().is_some() {
            let help = "add --output-dir DIR for the others";
            return Err(Problem::usage("stdout takes one format", help));
        }
        output.saved.clone_from(&self.format);
        Ok(())
    }
}

pub(crate) struct Output<'a> {
    pub(crate) detail: Detail,
    pub(crate) dir: Option<&'a Path>,
    printed: Format,
    /// Besides JSON and HTML.
    saved: Vec<Format>,
}

impl<'a> Output<'a> {
    pub(crate) fn new(global: &GlobalArgs, dir: Option<&'a Path>) -> Self {
        Self {
            detail: Detail::new(global.verbose || is_switched_on("VERBOSE")),
            dir,
            printed: match global.json {
                true => Format::Json,
                false => Format::Terminal,
            },
            saved: Vec::new(),
        }
    }

    /// Saves these formats too, in `fallback` if no folder was named.
    pub(crate) fn save_as(&mut self, formats: Vec<Format>, fallback: Option<&'a Path>) {
        self.saved = formats;
        self.dir = self.dir.or(fallback);
    }

    /// A file that cannot be written is noted in the report, and changes its exit code.
    pub(crate) fn tell(&self, report: &mut Report) -> io::Result<()> {
        let saved = self.dir.map(|dir| save_with(report, dir, &self.saved));
        let saved = saved.transpose().unwrap_or_else(|error| {
            report.notices.push(error.to_string());
            report.exit_code = report.exit_code.max(Exit::Unavailable);
            None
        });
        let here = std::env::current_dir().unwrap_or_default();
        print(|out| {
            self.printed.write(report, self.detail, out)?;
            let listed = saved.filter(|_| self.printed == Format::Terminal);
            listed.iter().flatten().try_for_each(|path| {
                let path = path.strip_prefix(&here).unwrap_or(path);
                writeln!(out, "  Report {}", path.display())
            })
        })?;
        annotate(report);
        Ok(())
    }
}

/// On stderr, which the runner reads too, so that stdout holds only the report.
fn annotate(report: &Report) {
    if is_switched_on("GITHUB_ACTIONS") && report.exit_code != Exit::Success {
        let mut lines = Vec::new();
        let _ = write_annotations(report, &from_workspace, &mut lines)
            .and_then(|()| io::stderr().write_all(&lines));
    }
}

/// GitHub wants a path from the root of the checkout, whatever the current folder is.
fn from_workspace(file: &str) -> String {
    let relative = || {
        let root = PathBuf::from(std::env::var_os("GITHUB_WORKSPACE")?);
        let path = Path::new(file).canonicalize().ok()?;
        let parts = path.strip_prefix(root.canonicalize().ok()?).ok()?.iter();
        Some(Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/"))
    };
    relative().unwrap_or_else(|| file.to_owned())
}
