//! `parity test --watch`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mcp_parity_model::{Exit, Report};
use mcp_parity_spec::{Config, Spec};

use crate::args::{GlobalArgs, RunArgs};
use crate::problem::Problem;
use crate::watch::{Places, watch};

/// The ids of the cases that failed or diverged.
#[derive(Debug, Default)]
pub(super) struct Failures(HashSet<String>);

impl Failures {
    fn of(report: &Report) -> Self {
        let failed = report.results.iter().filter(|one| one.status.fails());
        let diverged = report.comparisons.iter().filter(|one| one.verdict.fails());
        let ids = failed.map(|one| &one.case_id);
        Self(
            ids.chain(diverged.map(|one| &one.case_id))
                .cloned()
                .collect(),
        )
    }

    /// Cases keep their order within a spec, since a later one may need an earlier one.
    pub(super) fn put_first(&self, specs: &mut [Spec]) {
        specs.sort_by_cached_key(|spec| !spec.cases.iter().any(|case| self.0.contains(&case.id)));
    }
}

/// `specs` and `servers` are those that the command line names.
pub(super) fn run(
    global: &GlobalArgs,
    args: &RunArgs,
    specs: &[PathBuf],
    servers: &[String],
    once: impl Fn(&Failures) -> Result<Report, Problem>,
) -> Result<Exit, Problem> {
    let mut failures = Failures::default();
    let run = || once(&failures).inspect(|report| failures = Failures::of(report));
    watch(|| places(global, args, specs, servers), run)
}

/// As much as can be known: the run tells of any mistake.
fn places(global: &GlobalArgs, args: &RunArgs, specs: &[PathBuf], named: &[String]) -> Places {
    let mut places = Places::default();
    let found = global
        .config
        .clone()
        .or_else(|| Config::find(Path::new(".")));
    places.add_input(found.as_deref().unwrap_or(Path::new("parity.yaml")));
    let config = global.load_config().unwrap_or_default();
    let specs = if specs.is_empty() {
        &config.specs
    } else {
        specs
    };
    specs.iter().for_each(|path| places.add_input(path));
    if let Some(fixture) = args.fixture.as_ref().or(config.fixture.as_ref()) {
        places.add_fixture(fixture);
    }
    let servers = crate::servers::resolve(&config, named, args);
    servers
        .iter()
        .flatten()
        .for_each(|one| places.add_server(one));
    if let Some(reports) = args.output_dir.as_ref().or(config.reports.as_ref()) {
        places.add_output(&reports.join("report.json"));
        places.add_output(&reports.join(crate::partial::FOLDER).join("report.json"));
    }
    places
}
