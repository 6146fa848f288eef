//! The flags that choose specs, cases, and the servers to run them on.

use std::path::PathBuf;

use clap::Args;
use mcp_parity_runner::{Selection, Settings};
use mcp_parity_spec::{Config, Spec};

use crate::args::{GlobalArgs, RunArgs, names_in};
use crate::partial::Narrowing;
use crate::problem::Problem;
use crate::recheck_args::RecheckArgs;
use crate::servers;

#[derive(Debug, Args)]
pub(crate) struct CaseArgs {
    /// Spec files or folders [default: the config's `specs`]
    #[arg(value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// Run only these implementations of the config
    #[arg(short, long, value_name = "ID", num_args = 1..)]
    implementations: Vec<String>,
    /// Run this server: an id, a URL or a command line, with `id=` in front to name it; may be repeated
    #[arg(long, value_name = "SERVER")]
    server: Vec<String>,
    /// Run only the specs of these categories
    #[arg(short, long, value_name = "NAME", num_args = 1..)]
    categories: Vec<String>,
    /// Run only the specs of these tools
    #[arg(short, long, value_name = "NAME", num_args = 1..)]
    tools: Vec<String>,
    /// Run only the cases whose id holds this text, where * is any text; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Leave out the cases whose id holds this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// Run only the case with exactly this id; may be repeated
    #[arg(long, value_name = "ID")]
    case: Vec<String>,
    /// Run only the cases marked `quick` [env: MCP_TEST_MODE=quick]
    #[arg(long)]
    quick: bool,
}

/// What those flags come to.
pub(crate) struct Choice {
    pub(crate) paths: Vec<PathBuf>,
    /// Those of `-i`, then those of `--server`.
    pub(crate) servers: Vec<String>,
    /// How many of them are of `-i`.
    ids: usize,
    pub(crate) selection: Selection,
}

impl CaseArgs {
    pub(crate) fn choice(&self) -> Choice {
        let mut paths = self.specs.clone();
        let ids = names(&self.implementations, &mut paths);
        let mut selection = Selection::default();
        selection.categories = names(&self.categories, &mut paths);
        selection.tools = names(&self.tools, &mut paths);
        selection.cases.clone_from(&self.case);
        selection.filter.clone_from(&self.filter);
        selection.skip.clone_from(&self.skip);
        selection.quick =
            self.quick || std::env::var("MCP_TEST_MODE").is_ok_and(|mode| mode == "quick");
        Choice {
            paths,
            servers: [&ids[..], &self.server].concat(),
            ids: ids.len(),
            selection,
        }
    }

    /// As [`Self::choice`], once the config is known to have the ids of `-i`.
    pub(crate) fn choose(&self, config: &Config) -> Result<Choice, Problem> {
        let choice = self.choice();
        for id in &choice.servers[..choice.ids] {
            servers::configured(config, id)?;
        }
        Ok(choice)
    }
}

impl Choice {
    /// Fails unless a case of them is selected.
    pub(crate) fn load_specs(&self, config: &Config, run: &RunArgs) -> Result<Vec<Spec>, Problem> {
        // Specs that run on servers from the command line may name any others.
        let all_configured = self.servers.len() == self.ids && run.command.is_empty();
        let configured = Vec::from_iter(config.implementations.iter().map(|one| one.id.clone()));
        let known = all_configured.then_some(&configured[..]);
        let specs = crate::commands::specs(config, &self.paths, known)?;
        crate::accept::check_rules(specs.iter().flat_map(|spec| &spec.accept))?;
        check_selection(&specs, &self.selection)?;
        Ok(specs)
    }

    /// How it leaves out cases, if a fuller report is to be kept from it. Ask before sharding.
    pub(crate) fn narrowing(
        &self,
        specs: &[Spec],
        config: &Config,
        run: &RunArgs,
    ) -> Option<Narrowing> {
        let count = selected(specs, &self.selection);
        if !self.selection.cases.is_empty() {
            return Some(Narrowing::Named(count));
        }
        // A script that gives a filter and a folder goes on to read the report there.
        if run.output_dir.is_some() {
            return None;
        }
        let all = specs.iter().map(|spec| spec.cases.len()).sum();
        let lacks_servers =
            !self.servers.is_empty() && config.enabled().any(|one| !self.servers.contains(&one.id));
        (count < all || lacks_servers || !covers_config(&self.paths, config))
            .then_some(Narrowing::Filtered)
    }

    /// Has a session run the chosen cases, and tells their number.
    pub(crate) fn apply(self, specs: &[Spec], config: &Config, settings: &mut Settings) -> usize {
        settings.categories_in_run = Some(self.selection.categories_in(specs));
        settings.all_specs = covers_config(&self.paths, config);
        settings.selection = self.selection;
        selected(specs, &settings.selection)
    }

    /// `parity test` on the same servers, less the choice of cases and where the report goes.
    pub(crate) fn rerun(
        &self,
        global: &GlobalArgs,
        run: &RunArgs,
        recheck: &RecheckArgs,
    ) -> Vec<String> {
        let mut words = test_command(global, run, &self.servers);
        words.extend(recheck.rerun());
        words
    }
}

/// `parity test` on the `named` servers, set up as in this run.
pub(crate) fn test_command(global: &GlobalArgs, run: &RunArgs, named: &[String]) -> Vec<String> {
    let mut words = vec!["parity".to_owned(), "test".to_owned()];
    let mut add = |flag: &str, value: String| words.extend([flag.to_owned(), value]);
    global
        .config
        .iter()
        .for_each(|path| add("--config", path.display().to_string()));
    named
        .iter()
        .for_each(|server| add("--server", server.clone()));
    if !run.command.is_empty() {
        let id = if named.is_empty() {
            "server".to_owned()
        } else {
            format!("server-{}", named.len() + 1)
        };
        add(
            "--server",
            format!("{id}={}", shell_words::join(&run.command)),
        );
    }
    run.env
        .iter()
        .for_each(|assignment| add("--env", assignment.clone()));
    run.fixture
        .iter()
        .for_each(|path| add("--fixture", path.display().to_string()));
    run.timeout
        .iter()
        .for_each(|time| add("--timeout", time.as_millis().to_string()));
    for bound in &global.limit {
        add(
            "--limit",
            format!("{}={}", bound.limit().name(), bound.amount()),
        );
    }
    words.extend(run.isolation.rerun());
    words.extend(run.upstream.rerun());
    words.extend(run.http.rerun());
    words
}

/// The names in a list that takes commas or spaces. A path in it is a spec that came after it.
fn names(values: &[String], paths: &mut Vec<PathBuf>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for value in values {
        let is_yaml = [".yaml", ".yml"]
            .iter()
            .any(|ending| value.ends_with(ending));
        if is_yaml || value == "." || value.contains(std::path::is_separator) {
            paths.push(value.into());
            continue;
        }
        for name in names_in(value) {
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
    }
    names
}

/// A name that selects nothing is a mistake, even beside others that do.
fn check_selection(specs: &[Spec], selection: &Selection) -> Result<(), Problem> {
    let categories: Vec<_> = specs.iter().map(|spec| spec.category.as_str()).collect();
    let tools: Vec<_> = specs.iter().map(|spec| spec.tool.as_str()).collect();
    let cases = || {
        specs
            .iter()
            .flat_map(|spec| spec.cases.iter().map(move |case| (spec, case)))
    };
    let ids: Vec<_> = cases().map(|(_, case)| case.id.as_str()).collect();
    for (kind, asked, known) in [
        ("category", &selection.categories, &categories),
        ("spec for the tool", &selection.tools, &tools),
        ("case", &selection.cases, &ids),
    ] {
        if let Some(unknown) = asked.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(Problem::unknown(kind, unknown, known.iter().copied()));
        }
    }
    match selected(specs, selection) {
        0 => Err(Problem::usage(
            format!("no case is selected, of the {} in the specs", ids.len()),
            match selection.quick {
                true => "--quick runs only the cases marked `quick: true`, and filters combine",
                false => "filters combine; `parity list-tools` shows what the specs cover",
            },
        )),
        _ => Ok(()),
    }
}

fn selected(specs: &[Spec], selection: &Selection) -> usize {
    let own = |spec: &Spec| {
        let cases = spec.cases.iter();
        cases.filter(|case| selection.selects(spec, case)).count()
    };
    specs.iter().map(own).sum()
}

fn covers_config(paths: &[PathBuf], config: &Config) -> bool {
    let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
    let covered = |wanted: &PathBuf| {
        paths
            .iter()
            .any(|path| real(wanted).starts_with(real(path)))
    };
    paths.is_empty() || config.specs.iter().all(covered)
}
