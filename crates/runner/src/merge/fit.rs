//! Checks that reports belong together and leave no gap, and finds what each holds.

use std::collections::BTreeSet;

use mcp_parity_model::{Accept, Exit, Report, Revision, ServerStatus};

use super::{MergeError, PartialReport};
use crate::gaps::missing_implementations;

const AS_IS: &str = "`parity report --as-is` shows one report as it stands";

/// Fails if a report on its own is only a part of what was asked for. An implementation that it
/// lacks becomes a gap.
pub fn check_whole(name: &str, report: &mut Report) -> Result<(), MergeError> {
    check_complete(name, report)?;
    let bases = report.runs.iter().flat_map(|run| &run.basis);
    let missing = Vec::from_iter(bases.flat_map(|basis| missing_implementations(report, basis)));
    if !missing.is_empty() && report.exit_code == Exit::Success {
        report
            .gaps
            .extend(missing.into_iter().map(|gap| gap.or_flag("--as-is")));
        report.set_exit_reasons([]);
    }
    match report.runs.as_slice() {
        [run] => match run.shard.filter(|shard| shard.count > 1) {
            Some(shard) => Err(MergeError::new(
                format!("{name} is shard {shard}, and the other shards are missing"),
                AS_IS,
            )),
            None => Ok(()),
        },
        _ => Ok(()),
    }
}

fn check_complete(name: &str, report: &Report) -> Result<(), MergeError> {
    if report.complete {
        return Ok(());
    }
    let message = format!("{name} is incomplete: its run was interrupted, or hit --fail-fast");
    Err(MergeError::new(message, AS_IS))
}

/// Never empty.
pub(super) fn parts(reports: Vec<(String, Report)>) -> Result<Vec<PartialReport>, MergeError> {
    let parts = reports.into_iter().map(|(name, report)| part(name, report));
    let parts = parts.collect::<Result<Vec<_>, _>>()?;
    let Some((first, others)) = parts.split_first() else {
        let message = "there is no report".to_owned();
        return Err(MergeError::new(message, "name one or more"));
    };
    others.iter().try_for_each(|one| check_alike(first, one))?;
    Ok(parts)
}

fn part(name: String, mut report: Report) -> Result<PartialReport, MergeError> {
    check_complete(&name, &report)?;
    let Ok([mut run]) = <[_; 1]>::try_from(std::mem::take(&mut report.runs)) else {
        let message = format!("{name} is itself a merge");
        return Err(MergeError::new(message, "name the reports it was made of"));
    };
    let Some(basis) = run.basis.take() else {
        let message = format!("{name}, a report of `{}`, cannot be merged", run.command);
        let help = "only `parity test` records what a merge needs; name this report alone";
        return Err(MergeError::new(message, help));
    };
    Ok(PartialReport {
        name,
        report,
        run,
        basis,
    })
}

fn check_alike(a: &PartialReport, b: &PartialReport) -> Result<(), MergeError> {
    let entries = |part: &PartialReport| -> Vec<Accept> {
        let mut entries = part.run.accept.clone();
        entries.iter_mut().for_each(|entry| entry.position = None);
        entries
    };
    let checkout = "make every run from the same checkout, with the same config";
    let (what, help) = if a.run.suite_hash != b.run.suite_hash {
        ("ran different specs", checkout)
    } else if a.basis.specs != b.basis.specs {
        let help = "give every run the same filters, and split the suite with --shard";
        ("selected different cases", help)
    } else if a.run.compare != b.run.compare {
        ("have different `compare` settings", checkout)
    } else if entries(a) != entries(b) {
        ("have different `accept` entries", checkout)
    } else if a.run.strict != b.run.strict {
        ("differ in --strict", "give it to every run, or to none")
    } else {
        return Ok(());
    };
    let message = format!("{} and {} {what}", a.name, b.name);
    Err(MergeError::new(message, help))
}

/// Which report holds what.
pub(super) struct MergeLayout {
    /// In the config's order, then in that of the reports.
    pub(super) implementations: Vec<String>,
    /// Newest first.
    pub(super) rounds: Vec<MergeRound>,
}

pub(super) struct MergeRound {
    pub(super) revision: Option<Revision>,
    /// For each implementation, its parts by shard. None if it does not speak the revision.
    pub(super) sources: Vec<Vec<usize>>,
}

impl MergeLayout {
    pub(super) fn of(parts: &mut [PartialReport]) -> Result<Self, MergeError> {
        place_the_unstarted(parts);
        let ran = || parts.iter().flat_map(|part| &part.report.implementations);
        let mut implementations = Vec::new();
        for id in parts[0].basis.configured.iter().chain(ran()) {
            if ran().any(|other| other == id) && !implementations.contains(id) {
                implementations.push(id.clone());
            }
        }
        let held: Vec<_> = parts.iter().map(revisions).collect();
        let all = BTreeSet::from_iter(held.iter().flatten().copied());
        let rounds = all.into_iter().rev().map(|revision| {
            let sources = implementations.iter();
            let sources = sources.map(|id| sources_of(parts, &held, id, revision));
            let sources = sources.collect::<Result<_, _>>()?;
            Ok(MergeRound { revision, sources })
        });
        Ok(Self {
            rounds: rounds.collect::<Result<_, MergeError>>()?,
            implementations,
        })
    }
}

/// The revisions of a part's rounds. An empty shard has only its servers to tell them by.
fn revisions(part: &PartialReport) -> BTreeSet<Option<Revision>> {
    let of_cases = part.report.comparisons.iter().map(|case| case.revision);
    let of_servers = part.run.servers.iter().filter_map(|server| server.revision);
    let (of_cases, of_servers) = (
        BTreeSet::from_iter(of_cases),
        BTreeSet::from_iter(of_servers.map(Some)),
    );
    if !of_cases.is_empty() {
        of_cases
    } else if part.basis.all_revisions || of_servers.len() == 1 {
        of_servers
    } else {
        BTreeSet::from([None])
    }
}

/// A run in which no server started has no revision. Beside others, it would have had theirs.
fn place_the_unstarted(parts: &mut [PartialReport]) {
    let is_unstarted = |part: &PartialReport| {
        let mut servers = part.run.servers.iter();
        servers.all(|server| server.status != ServerStatus::Ready && server.revision.is_none())
    };
    let started = parts.iter().filter(|part| !is_unstarted(part));
    let Some(revision) = started.flat_map(revisions).max() else {
        return;
    };
    for part in parts.iter_mut().filter(|part| is_unstarted(part)) {
        let PartialReport { report, run, .. } = part;
        let of_cases = report.comparisons.iter_mut().map(|of| &mut of.revision);
        let of_results = report.results.iter_mut().map(|of| &mut of.revision);
        let of_servers = run.servers.iter_mut().map(|of| &mut of.revision);
        for environment in of_cases.chain(of_results).chain(of_servers) {
            *environment = revision;
        }
    }
}

fn sources_of(
    parts: &[PartialReport],
    held: &[BTreeSet<Option<Revision>>],
    id: &String,
    revision: Option<Revision>,
) -> Result<Vec<usize>, MergeError> {
    let own = (0..parts.len()).filter(|index| parts[*index].report.implementations.contains(id));
    let mut sources = Vec::from_iter(own.clone().filter(|index| held[*index].contains(&revision)));
    sources.sort_by_key(|index| parts[*index].shard().index);
    let what = match revision {
        Some(revision) => format!("{id} under {revision}"),
        None => format!("{id} under its own newest revision"),
    };
    let Some(first) = sources.first().map(|index| &parts[*index]) else {
        if own.clone().all(|index| parts[index].basis.all_revisions) {
            return Ok(sources);
        }
        let help = "every implementation must have run under each revision that another did: \
            add its report, or give each run the same --protocol";
        return Err(MergeError::new(format!("no report has {what}"), help));
    };
    for pair in sources.windows(2) {
        let (a, b) = (&parts[pair[0]], &parts[pair[1]]);
        let both = format!("{} and {}", a.name, b.name);
        if a.shard().count != b.shard().count {
            let message = format!("{both} are shards {} and {}", a.shard(), b.shard());
            return Err(MergeError::new(
                message,
                "give each shard the same N in I/N",
            ));
        }
        if a.shard() == b.shard() {
            let shard = a.run.shard.map(|shard| format!("shard {shard} of "));
            let message = format!("{both} both have {}{what}", shard.unwrap_or_default());
            let help = "leave one out; to compare two builds, give each an id of its own";
            return Err(MergeError::new(message, help));
        }
    }
    let count = first.shard().count;
    let given = BTreeSet::from_iter(sources.iter().map(|index| parts[*index].shard().index));
    let missing = (1..=count).filter(|index| !given.contains(index));
    let missing = Vec::from_iter(missing.map(|index| format!("{index}/{count}")));
    if missing.is_empty() {
        return Ok(sources);
    }
    let message = format!("no report has shard {} of {what}", missing.join(", "));
    let help = "name the report of every shard, the empty ones too";
    Err(MergeError::new(message, help))
}
