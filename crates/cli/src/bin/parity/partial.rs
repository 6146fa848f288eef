//! Keeps a run of a few cases from replacing the report of many.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use mcp_parity_model::{MergeInputs, RunKind, Shard};
use serde::Deserialize;
use serde::de::IgnoredAny;

/// Where such a run writes instead, below the output folder.
pub(crate) const FOLDER: &str = "partial";

/// How a run leaves cases out.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Narrowing {
    /// `--case` names so many, as in the `rerun` line of a report.
    Named(usize),
    /// Other filters, a shard, or only some of the config's specs or servers, with no `--output-dir`.
    Filtered,
    /// `bench` times so many, by either way.
    Bench(usize),
}

/// The little that is needed of a report that may be very large.
#[derive(Deserialize)]
struct EarlierReport {
    implementations: Vec<String>,
    comparisons: Vec<IgnoredAny>,
    runs: Vec<EarlierRun>,
}

#[derive(Deserialize)]
struct EarlierRun {
    command: RunKind,
    shard: Option<Shard>,
    /// Absent in a merged report.
    basis: Option<MergeInputs>,
}

impl Narrowing {
    /// Whether the report in `folder` tells more than this run will. One filtered run does replace
    /// another, since a script may run each category in turn and read each report.
    pub(crate) fn must_keep(self, folder: &Path) -> bool {
        let path = folder.join("report.json");
        let read = || serde_json::from_reader(BufReader::new(File::open(&path).ok()?)).ok();
        let Some(EarlierReport {
            implementations,
            comparisons,
            runs,
        }) = path.is_file().then(read).flatten()
        else {
            return false;
        };
        if let Self::Bench(count) = self {
            return comparisons.len() > count;
        }
        runs.iter().any(|run| {
            let Some(basis) = run.basis.as_ref().filter(|_| run.command == RunKind::Test) else {
                return run.command == RunKind::Test || matches!(self, Self::Named(_));
            };
            let cases = || basis.specs.iter().flat_map(|spec| &spec.cases);
            let ran = cases().filter(|case| !case.filtered).count();
            let was_whole = basis.all_specs
                && ran == cases().count()
                && run.shard.is_none_or(|of| of.count == 1)
                && basis
                    .configured
                    .iter()
                    .all(|id| implementations.contains(id));
            match self {
                Self::Named(count) => ran > count,
                _ => was_whole,
            }
        })
    }
}
