//! Keeps a run of a few cases from replacing the report of many.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use mcp_parity_model::{MergeInputs, RunKind};
use serde::Deserialize;

/// Where such a run writes instead, below the output folder.
pub(crate) const FOLDER: &str = "partial";

/// How a run of `test` leaves cases out.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Narrowing {
    /// `--case` names so many, as in the `rerun` line of a report.
    Named(usize),
    /// Other filters, or spec paths that do not cover the config's, with no `--output-dir`.
    Filtered,
}

/// The little that is needed of a report that may be very large.
#[derive(Deserialize)]
struct EarlierReport {
    runs: Vec<EarlierRun>,
}

#[derive(Deserialize)]
struct EarlierRun {
    command: RunKind,
    /// Absent in a merged report.
    basis: Option<MergeInputs>,
}

impl Narrowing {
    /// Whether the report in `folder` tells more than this run will. One filtered run does replace
    /// another, since a script may run each category in turn and read each report.
    pub(crate) fn must_keep(self, folder: &Path) -> bool {
        let path = folder.join("report.json");
        let read = || serde_json::from_reader(BufReader::new(File::open(&path).ok()?)).ok();
        let Some(EarlierReport { runs }) = path.is_file().then(read).flatten() else {
            return false;
        };
        runs.iter().any(|run| {
            let Some(basis) = run.basis.as_ref().filter(|_| run.command == RunKind::Test) else {
                return run.command == RunKind::Test || matches!(self, Self::Named(_));
            };
            let cases = || basis.specs.iter().flat_map(|spec| &spec.cases);
            let ran = cases().filter(|case| !case.filtered).count();
            let was_whole = basis.all_specs && ran == cases().count();
            match self {
                Self::Named(count) => ran > count,
                Self::Filtered => was_whole,
            }
        })
    }
}
