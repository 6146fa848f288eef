//! Where a report goes: stdout, the output folder, and GitHub's annotations.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use mcp_parity_files::is_same_file;
use mcp_parity_model::{Exit, ExitReason, Report};
use mcp_parity_report::{Detail, Format, save_as, write_annotations};

use crate::args::{GlobalArgs, is_switched_on};
use crate::execution::print;
use crate::partial::{self, Narrowing};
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
    /// The `report.json` in `dir` is the report that is being told, so it is not written again.
    has_json: bool,
    /// The files go below `dir`, whose own report has more cases.
    is_partial: bool,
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
            has_json: false,
            is_partial: false,
        }
    }

    /// Saves these formats too, in `fallback` if no folder was named.
    pub(crate) fn save_as(&mut self, formats: Vec<Format>, fallback: Option<&'a Path>) {
        self.saved = formats;
        self.dir = self.dir.or(fallback);
    }

    /// Says that the run leaves cases out, so that it replaces no fuller report.
    pub(crate) fn narrow(&mut self, narrowing: Narrowing) {
        self.is_partial = self.dir.is_some_and(|dir| narrowing.must_keep(dir));
    }

    /// Says that the report to tell is the one in `file`, unchanged.
    pub(crate) fn repeats(&mut self, file: &Path) {
        let is_file = |dir: &Path| is_same_file(&dir.join("report.json"), file);
        self.has_json = self.dir.is_some_and(is_file);
    }

    /// Refuses a folder in which saving would replace one of the `inputs`, or a user's file.
    pub(crate) fn check(&self, inputs: &[&Path]) -> Result<(), Problem> {
        let Some(folder) = self.folder() else {
            return Ok(());
        };
        let mut foreign = Vec::new();
        for format in self.formats() {
            let path = folder.join(format.file_name().unwrap_or_default());
            let help = "copy that file out of the folder, or name another with --output-dir";
            check_unread(&path, inputs, help)?;
            if format.is_foreign(&path) {
                foreign.push(shown(&path));
            }
        }
        match foreign.is_empty() {
            true => Ok(()),
            false => Err(Problem::usage(
                format!(
                    "the report would replace {}, which parity did not write",
                    foreign.join(", ")
                ),
                "move what is in the way, or name another folder with --output-dir",
            )),
        }
    }

    fn folder(&self) -> Option<PathBuf> {
        self.dir.map(|dir| match self.is_partial {
            true => dir.join(partial::FOLDER),
            false => dir.to_owned(),
        })
    }

    /// Those that get a file.
    fn formats(&self) -> Vec<Format> {
        let mut formats = Vec::new();
        // An earlier run's file would else pass for this one's.
        let is_left = |format: &&Format| {
            let path = self
                .folder()
                .zip(format.file_name())
                .map(|(folder, name)| folder.join(name));
            path.is_some_and(|path| path.is_file() && !format.is_foreign(&path))
        };
        let left = [Format::Junit, Format::Markdown].iter().filter(is_left);
        for format in [Format::Json, Format::Html]
            .iter()
            .chain(&self.saved)
            .chain(left)
        {
            let is_there = *format == Format::Json && self.has_json;
            if format.file_name().is_some() && !is_there && !formats.contains(format) {
                formats.push(*format);
            }
        }
        formats
    }

    /// A file that cannot be written is noted in the report, and changes its exit code.
    pub(crate) fn tell(&self, report: &mut Report) -> io::Result<()> {
        let folder = self.folder();
        if let Some(folder) = folder.as_deref().filter(|_| self.is_partial) {
            let _ = writeln!(
                anstream::stderr(),
                "note: {} covers more than this run and is kept; this report goes to {}",
                shown(&folder.with_file_name("report.json")),
                shown(folder)
            );
        }
        let saved = folder.map(|folder| save_as(report, &folder, &self.formats()));
        let saved = saved.transpose().unwrap_or_else(|error| {
            report.notices.push(error.to_string());
            report.add_exit_reason(ExitReason::ReportNotSaved);
            None
        });
        print(|out| {
            self.printed.write(report, self.detail, out)?;
            let listed = saved.filter(|_| self.printed == Format::Terminal);
            let mut paths = listed.iter().flatten();
            paths.try_for_each(|path| writeln!(out, "  Report {}", shown(path)))
        })?;
        annotate(report);
        Ok(())
    }
}

/// Refuses an `output` that is one of the command's `inputs`, even with `--force`.
pub(crate) fn check_unread(
    output: &Path,
    inputs: &[impl AsRef<Path>],
    help: &str,
) -> Result<(), Problem> {
    let is_output = |input: &_| is_same_file(output, AsRef::as_ref(input));
    match inputs.iter().any(is_output) {
        true => Err(Problem::usage(
            format!("this command reads {}, and would replace it", shown(output)),
            help,
        )),
        false => Ok(()),
    }
}

/// From the current folder, if it is below that.
fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here)
        .unwrap_or(path)
        .display()
        .to_string()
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
