//! Makes one report of several, with the verdicts of one whole run.
//!
//! The reports are shards, single implementations, single revisions, or any mix that has each case
//! once for each implementation and revision.

mod cases;
mod fit;
mod rest;

use std::collections::BTreeSet;

use mcp_parity_model::{MergeInputs, Report, Revision, Run, ServerRecord, Shard};

use crate::Judge;
use crate::coverage::RoundCoverage;
use crate::finish::{AcceptUsage, settle};
use crate::gaps::missing_implementations;
use cases::{Cases, keep_apart};
pub use fit::check_whole;
use fit::{MergeLayout, MergeRound};

/// Why reports do not make a whole.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct MergeError {
    pub message: String,
    pub help: &'static str,
}

impl MergeError {
    fn new(message: String, help: &'static str) -> Self {
        Self { message, help }
    }

    fn damaged(what: impl std::fmt::Display) -> Self {
        let help = "a report has been changed since parity wrote it; run it again";
        Self::new(what.to_string(), help)
    }
}

/// The report of one run of specs.
struct PartialReport {
    /// What messages call it.
    name: String,
    report: Report,
    run: Run,
    basis: MergeInputs,
}

impl PartialReport {
    fn shard(&self) -> Shard {
        self.run.shard.unwrap_or(Shard::WHOLE)
    }

    fn server(&self, id: &str, revision: Option<Revision>) -> Option<&ServerRecord> {
        let mut own = self.run.servers.iter().filter(|server| server.id == id);
        own.find(|server| !self.basis.all_revisions || server.revision == revision)
    }
}

/// Merges reports, each with a name for messages. Their order changes no verdict.
pub fn merge(reports: Vec<(String, Report)>) -> Result<Report, MergeError> {
    let mut parts = fit::parts(reports)?;
    let layout = MergeLayout::of(&mut parts)?;
    let mut judge = judge_of(&parts)?;
    let mut accept_usage = AcceptUsage {
        tested: true,
        unjudged: parts.iter().any(|part| part.basis.unjudged),
        ..AcceptUsage::default()
    };
    let mut report = rest::gather(&parts, &layout);
    let mut cases = Cases::new(&parts);
    let outlines = || parts[0].basis.specs.iter().flat_map(|spec| &spec.cases);
    let is_whole =
        parts.iter().all(|part| part.basis.all_specs) && outlines().all(|case| !case.filtered);
    for round in &layout.rounds {
        let mut coverage = RoundCoverage::new(round.revision);
        for outline in outlines() {
            if outline.filtered {
                let covering = coverage.covering(&judge, outline);
                accept_usage.unexercised.extend(covering);
                continue;
            }
            let (case, results) = cases.join(&mut judge, &layout, round, &outline.id)?;
            coverage.note(&judge, &mut accept_usage, outline, &case, &results);
            report.add_case(case, results);
        }
        for servers in line_ups(&parts, &layout, round) {
            coverage.compare_lists(
                &mut judge,
                &mut accept_usage,
                &servers,
                is_whole,
                &mut report,
            );
        }
    }
    report.notices.extend(cases.notices());
    let basis = joint_basis(&parts, &layout);
    report.gaps.extend(missing_implementations(&report, &basis));
    settle(&mut report, &judge, &accept_usage, &basis, false);
    Ok(report)
}

/// The judge of the runs, as it stood at their end.
fn judge_of(parts: &[PartialReport]) -> Result<Judge, MergeError> {
    let PartialReport { run, basis, .. } = &parts[0];
    let mut counts = basis.specs.iter().map(|spec| spec.accepts);
    let configured = counts.try_fold(run.accept.len(), usize::checked_sub);
    let configured = configured.ok_or_else(|| MergeError::damaged("`accept` entries are missing"));
    let (shared, mut rest) = run.accept.split_at(configured?);
    let mut judge = Judge::new(&run.compare, shared).map_err(MergeError::damaged)?;
    for spec in &basis.specs {
        let own;
        (own, rest) = rest.split_at(spec.accepts);
        judge
            .add_accept(spec.cases.iter().map(|case| &case.id), own)
            .map_err(MergeError::damaged)?;
    }
    parts
        .iter()
        .flat_map(|part| &part.run.servers)
        .for_each(|server| judge.note_version(server));
    judge.note_used(parts.iter().flat_map(|part| &part.basis.used_accepts));
    Ok(judge)
}

/// The servers of a round as each shard found them, since a build may have changed in between.
fn line_ups(
    parts: &[PartialReport],
    layout: &MergeLayout,
    round: &MergeRound,
) -> Vec<Vec<ServerRecord>> {
    let shards = round.sources.iter().map(Vec::len).max().unwrap_or(0);
    let line_up = |shard: usize| {
        let sources = layout.implementations.iter().zip(&round.sources);
        let servers = sources.filter_map(|(id, own)| {
            let part = &parts[*own.get(shard).or(own.first())?];
            let mut server = part.server(id, round.revision)?.clone();
            keep_apart(part, id, &mut server.tools);
            keep_apart(part, id, &mut server.listed);
            Some(server)
        });
        servers.collect()
    };
    (0..shards).map(line_up).collect()
}

/// The basis of the one run that would have done the work of all.
fn joint_basis(parts: &[PartialReport], layout: &MergeLayout) -> MergeInputs {
    let bases = || parts.iter().map(|part| &part.basis);
    let named = BTreeSet::from_iter(bases().filter_map(|basis| basis.revision));
    let mut joint = MergeInputs::default();
    for id in bases().flat_map(|basis| &basis.configured) {
        if !joint.configured.contains(id) {
            joint.configured.push(id.clone());
        }
    }
    joint.all_specs = bases().all(|basis| basis.all_specs);
    joint.all_revisions =
        layout.rounds.len() == Revision::ALL.len() || bases().any(|basis| basis.all_revisions);
    joint.revision = named.last().copied().filter(|_| !joint.all_revisions);
    joint.lost = bases().any(|basis| basis.lost);
    joint.unauthorized = bases().any(|basis| basis.unauthorized);
    joint
}
