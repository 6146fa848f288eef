use std::path::{Path, PathBuf};

use clap::Args;
use mcp_parity_model::{Exit, Report};
use mcp_parity_runner::{MergeError, check_whole, merge};

use crate::args::GlobalArgs;
use crate::output::{FormatArgs, Output};
use crate::problem::Problem;

const EXAMPLES: &str = "\
Examples:
  parity report shard-1/report.json shard-2/report.json --output-dir merged
  parity report rust.json python.json
  parity report reports/report.json --format junit > junit.xml";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ReportArgs {
    /// A JSON report, or a folder with a report.json
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    /// Show one report even if it is a shard or incomplete, and exit as its run did
    #[arg(long)]
    as_is: bool,
    /// Write report.json and report.html here
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
}

pub(crate) fn run(global: &GlobalArgs, args: &ReportArgs) -> Result<Exit, Problem> {
    let mut output = Output::new(global, args.output_dir.as_deref());
    args.format.apply(&mut output)?;
    if args.as_is && args.reports.len() > 1 {
        let help = "name one report, or leave out --as-is to merge them";
        return Err(Problem::usage("--as-is does not merge", help));
    }
    let files = Vec::from_iter(args.reports.iter().map(|path| file_of(path)));
    if let [file] = &files[..] {
        output.repeats(file);
    }
    output.check(&Vec::from_iter(files.iter().map(PathBuf::as_path)))?;
    let loaded = files.iter().map(|path| load(path));
    let loaded = loaded.collect::<Result<Vec<_>, _>>()?;
    let report = match <[_; 1]>::try_from(loaded) {
        Ok([(_, report)]) if args.as_is => Ok(report),
        Ok([(name, mut report)]) => check_whole(&name, &mut report).map(|()| report),
        Err(several) => merge(several),
    };
    let mut report = report.map_err(|MergeError { message, help, .. }| {
        Problem::usage(mcp_parity_report::printable(&message), help)
    })?;
    output.tell(&mut report)?;
    Ok(report.exit_code)
}

/// A report or its folder, with the name of its file.
pub(super) fn load(path: &Path) -> Result<(String, Report), Problem> {
    let file = file_of(path);
    let report = mcp_parity_report::load(&file).map_err(|error| Problem::Usage(error.to_string()));
    Ok((file.display().to_string(), report?))
}

pub(super) fn file_of(path: &Path) -> PathBuf {
    match path.is_dir() {
        true => path.join("report.json"),
        false => path.to_owned(),
    }
}
