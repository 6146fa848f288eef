//! Comparing servers with earlier versions of themselves: `--base` and `--additions-ok`.

use std::io::Write;

use clap::Args;
use mcp_parity_base::{Base, Pair};
use mcp_parity_model::{Accept, Exit, Report};
use mcp_parity_runner::{Session, Settings};
use mcp_parity_spec::{Config, Implementation};

use crate::execution::Execution;
use crate::problem::Problem;

#[derive(Debug, Args)]
#[command(next_help_heading = "Changes over time")]
pub(crate) struct VersionArgs {
    /// Compare each server with itself at this git revision; additions pass
    #[arg(long, value_name = "REV")]
    pub(crate) base: Option<String>,
    /// Of two servers the first is the old one; what the second adds passes
    #[arg(long, conflicts_with = "base")]
    additions_ok: bool,
}

impl VersionArgs {
    /// These flags again, for a command that runs the same servers.
    pub(crate) fn rerun(&self) -> Vec<String> {
        let base = self
            .base
            .iter()
            .map(|revision| format!("--base={revision}"));
        base.chain(self.additions_ok.then(|| "--additions-ok".to_owned()))
            .collect()
    }

    /// Does `work` on the execution's servers, or on each beside its base, and tells the outcome.
    pub(crate) fn report(
        &self,
        mut execution: Execution<'_>,
        config: &Config,
        mut work: impl AsyncFnMut(&mut Session),
    ) -> Result<Report, Problem> {
        let Some(revision) = &self.base else {
            match (&execution.servers[..], self.additions_ok) {
                (_, false) => {}
                ([old, _], true) => execution.settings.compare.old = Some(old.id.clone()),
                _ => {
                    return Err(Problem::usage(
                        "--additions-ok is for two servers",
                        "name the old one, then the new one",
                    ));
                }
            }
            return execution.report(work);
        };
        execution.output.check(&[])?;
        execution.check_upstream(&[])?;
        let (pairs, settings) = at_base(&execution, config, revision)?;
        let mut whole: Option<Report> = None;
        for pair in pairs {
            let (id, own) = (pair.new.id.clone(), for_pair(&settings, &pair));
            let report = execution.untold(
                execution.command,
                vec![pair.old, pair.new],
                own,
                &mut work,
                |_, _| {},
            )?;
            let is_interrupted = report.exit_code == Exit::Interrupted;
            match &mut whole {
                Some(whole) => whole.append(report, &format!("{id}: ")),
                None => whole = Some(report),
            }
            if is_interrupted {
                break;
            }
        }
        execution.tell(whole.expect("there is a server"))
    }
}

/// Each server with its base, both built, and the settings for comparing them.
pub(crate) fn at_base(
    execution: &Execution<'_>,
    config: &Config,
    revision: &str,
) -> Result<(Vec<Pair>, Settings), Problem> {
    let base = Base::find(&config.project(), revision)?;
    let announce =
        |id: &str| drop((!execution.quiet).then(|| writeln!(anstream::stderr(), " PREPARE {id}")));
    let pair = |server: &Implementation| base.pair(server, config, &announce);
    let pairs = execution
        .servers
        .iter()
        .map(pair)
        .collect::<Result<_, _>>()?;
    let mut settings = execution.settings.clone();
    settings.base = Some(revision.to_owned());
    settings
        .accept
        .retain(|entry| holds_between_versions(entry, config));
    let merged = merged_changes(config, &base);
    let is_open =
        |entry: &&Accept| entry.change && !merged.iter().any(|one| std::ptr::eq(*one, *entry));
    settings
        .accept
        .extend(config.accept.iter().filter(is_open).cloned());
    Ok((pairs, settings))
}

/// An entry for a difference between two implementations must not excuse a change in one of them.
pub(crate) fn holds_between_versions(entry: &Accept, config: &Config) -> bool {
    let is_configured = |id: &String| config.implementations.iter().any(|one| one.id == *id);
    entry.rule.is_some()
        || config.implementations.len() < 2
        || !entry.implementations.iter().any(is_configured)
}

/// The config's `change` entries that stand in the base too.
pub(crate) fn merged_changes<'a>(config: &'a Config, base: &Base) -> Vec<&'a Accept> {
    let mut earlier = base.accepted(config);
    // Each counts once, so that a change which was undone can be accepted again.
    let mut take = |entry: &Accept| {
        earlier
            .iter()
            .position(|one| one.is_like(entry))
            .map(|index| earlier.swap_remove(index))
    };
    config
        .accept
        .iter()
        .filter(|entry| entry.change && take(entry).is_some())
        .collect()
}

pub(crate) fn for_pair(settings: &Settings, pair: &Pair) -> Settings {
    let mut settings = settings.clone();
    settings.compare.old = Some(pair.old.id.clone());
    let mut roots = Vec::from_iter(
        pair.roots
            .iter()
            .map(|root| regex::escape(&root.to_string_lossy())),
    );
    roots.sort_by_key(|root| std::cmp::Reverse(root.len()));
    settings
        .compare
        .mask
        .extend((!roots.is_empty()).then(|| format!(r"(?:{})\b", roots.join("|"))));
    settings.set_compared([&pair.old, &pair.new]);
    settings.configured = vec![pair.old.id.clone(), pair.new.id.clone()];
    settings
}
