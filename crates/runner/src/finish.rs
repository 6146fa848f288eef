//! The end of a session: findings, stale `accept` entries and the exit code.

use std::collections::{BTreeSet, HashMap, HashSet};

use chrono::Utc;
use indexmap::IndexMap;
use mcp_parity_model::{
    Accept, Coverage, Difference, ExitReason, Finding, GENERATED, Level, ListedKind, MergeInputs,
    Origin, Report, Revision, RuleCoverage, RunKind, ServerRecord, ServerStatus, Verdict, wildcard,
};

use crate::gaps::unknown_implementations;
use crate::{Judge, Protocol, Session};

pub(crate) const NOTHING_CHECKED: &str = "Nothing was checked: everything was skipped.";

/// What stands in the way of calling an `accept` entry stale, by its index.
#[derive(Debug, Default)]
pub(crate) struct AcceptUsage {
    /// Whether specs ran at all.
    pub(crate) tested: bool,
    /// A case that it covers ran.
    pub(crate) exercised: BTreeSet<usize>,
    /// A case that it covers did not run, or not everywhere that it matters.
    pub(crate) unexercised: BTreeSet<usize>,
    /// Something could not be judged, and a notice says what.
    pub(crate) unjudged: bool,
}

impl AcceptUsage {
    pub(crate) fn cannot_judge(
        &mut self,
        report: &mut Report,
        what: &str,
        cause: &dyn std::error::Error,
    ) {
        let notice = format!("{what} could not be compared: {cause}");
        report.notices.push(notice);
        self.unjudged = true;
    }
}

pub(crate) fn conclude(mut session: Session) -> Report {
    for case in std::mem::take(&mut session.cases).into_iter().flatten() {
        session.report.add_case(case.comparison, case.results);
    }
    session.add_isolation_notices();
    let Session {
        context,
        servers,
        judge,
        accept_usage,
        mut basis,
        mut report,
        ..
    } = session;
    let mut judge = judge.into_inner();
    let mut records = Vec::new();
    for server in &servers {
        let mut log = std::mem::take(&mut *server.log());
        // What a server did before it had agreed on a revision belongs to its only one.
        if let [only] = log.records.as_slice() {
            for finding in log.findings.values_mut() {
                finding.revision = finding.revision.or(only.revision);
            }
        }
        records.extend(log.records);
        report.gaps.extend(log.gaps);
        basis.unauthorized |= log.unauthorized;
        report
            .findings
            .extend(fold(log.findings.into_values(), &mut judge));
        let coverage = log.coverage.iter();
        report
            .rules
            .extend(coverage.map(|(rule, status)| RuleCoverage::new(server.id(), rule, *status)));
        if let Some(reason) = log.lost {
            report.notices.push(format!(
                "{} could not be started again: {reason}",
                server.id()
            ));
            basis.lost = true;
        }
    }
    if let Ok(left_alone) = context.left_alone.lock() {
        match context.settings.seals {
            true => report.gaps.extend(left_alone.gaps()),
            false => report.notices.extend(left_alone.notices()),
        }
    }
    match &context.settings.compare.old {
        Some(old) => crate::versions::keep_new_findings(&mut report.findings, old),
        None if context.settings.seals => soften_shared(&mut report.findings, &records),
        None => {}
    }
    report.additions = std::mem::take(&mut judge.additions);
    report
        .notices
        .extend(context.settings.permission.unmatched(&records));
    let interrupted = context.interrupt.is_cancelled();
    report.complete &= !interrupted;

    let settings = &context.settings;
    basis.configured.clone_from(&settings.configured);
    basis.all_specs = settings.all_specs;
    match settings.protocol {
        Protocol::Newest => {}
        Protocol::Only(revision) => basis.revision = Some(revision),
        Protocol::All => basis.all_revisions = true,
    }
    basis.rerun = settings.rerun.clone().unwrap_or_default();
    basis.used_accepts = judge.used().iter().copied().collect();
    basis.unjudged = accept_usage.unjudged;
    let run = &mut report.runs[0];
    run.servers = records;
    run.accept = judge.accept().to_vec();
    run.ended = Utc::now();
    settle(&mut report, &judge, &accept_usage, &basis, interrupted);

    if report.runs[0].command == RunKind::Test {
        report.runs[0].basis = Some(basis);
    }
    report
}

/// The verdict on a whole run, or on a merge: its stale entries and its exit code.
pub(crate) fn settle(
    report: &mut Report,
    judge: &Judge,
    accept_usage: &AcceptUsage,
    basis: &MergeInputs,
    interrupted: bool,
) {
    // What the other shards would add is for the merge to judge.
    let is_shard = matches!(&*report.runs, [run] if run.shard.is_some_and(|of| of.count > 1));
    // Entries for differences between implementations have nothing to do between two versions of one.
    if !is_shard && !report.is_of_versions() {
        report.stale_accepts = stale_entries(report, judge, accept_usage, basis);
    }
    if !is_shard {
        report.gaps.extend(unknown_implementations(report, basis));
    }
    let mut told = HashSet::new();
    report
        .gaps
        .retain(|gap| told.insert((gap.kind, gap.subject.clone(), gap.reason.clone())));
    if names_revisions(basis) {
        narrow_suggestions(report);
    }
    mcp_parity_compare::add_causes(report);
    if report.is_of_versions() {
        mcp_parity_compare::accept_causes(report, judge.accept());
    }
    let checked = match accept_usage.tested && !is_shard {
        true => report.total_tests > report.skipped_tests,
        false => report
            .servers()
            .any(|server| server.status != ServerStatus::Skipped),
    };
    if !checked && !interrupted {
        report.notices.push(NOTHING_CHECKED.to_owned());
    }
    let strict = report.runs.iter().any(|run| run.strict);
    let failing = if strict { Level::Warning } else { Level::Error };
    let fails = |finding: &Finding| finding.level >= failing && finding.accepted.is_none();
    let has_server = |status| report.servers().any(|server| server.status == status);
    let diverges = report.comparisons.iter().any(|case| case.verdict.fails())
        || report.surface.iter().any(Difference::fails);
    let is_unsure = (report.exploration.iter().flat_map(|all| &all.tools))
        .any(|tool| tool.verdict == Verdict::Inconclusive);
    let is_unauthorized = basis.unauthorized || has_server(ServerStatus::Unauthorized);
    use ExitReason::*;
    let reasons = [
        (report.failed_tests > 0).then_some(FailedCase),
        diverges.then_some(Divergence),
        (strict && is_unsure).then_some(InconclusiveTool),
        report.findings.iter().any(fails).then_some(BrokenRule),
        (!report.stale_accepts.is_empty()).then_some(StaleAccept),
        has_server(ServerStatus::Broken).then_some(UnusableServer),
        is_unauthorized.then_some(AuthorizationRequired),
        basis.lost.then_some(ServerLost),
        has_server(ServerStatus::Unavailable).then_some(ServerUnavailable),
        (!checked && !interrupted).then_some(NothingChecked),
        accept_usage.unjudged.then_some(NotJudged),
        interrupted.then_some(Interrupted),
    ];
    report.set_exit_reasons(reasons.into_iter().flatten());
}

fn names_revisions(basis: &MergeInputs) -> bool {
    basis.all_revisions || basis.revision.is_some()
}

fn stale_entries(
    report: &Report,
    judge: &Judge,
    accept_usage: &AcceptUsage,
    basis: &MergeInputs,
) -> Vec<Accept> {
    let ready = || {
        report
            .servers()
            .filter(|of| of.status == ServerStatus::Ready)
    };
    let mut wanted = basis.configured.iter().chain(&report.implementations);
    let all_ran = wanted.all(|id| ready().any(|server| server.id == *id));
    if !(accept_usage.tested && report.complete && !basis.lost && all_ran) {
        return Vec::new();
    }
    let saw_all_revisions = |entry: &Accept| {
        let ran = |revision: &Revision| {
            let under = ready().filter(|server| server.revision == Some(*revision));
            let ids = BTreeSet::from_iter(under.map(|server| &server.id));
            // A lone server differs from no one, unless each ran under its own revision.
            let could_excuse = entry.rule.is_some() || !names_revisions(basis);
            ids.len() > usize::from(!could_excuse)
                && entry.implementations.iter().all(|id| ids.contains(&id))
        };
        match entry.revisions.as_slice() {
            [] => basis.revision.is_none(),
            listed => listed.iter().all(ran),
        }
    };
    let stale = judge.accept().iter().enumerate().filter(|(index, entry)| {
        let one_case = entry.case.as_ref().is_some_and(|case| !case.contains('*'));
        let saw_all_cases = basis.all_specs
            || judge.is_of_spec(*index)
            || (one_case && accept_usage.exercised.contains(index));
        saw_all_cases
            && entry.cause.is_none()
            && saw_all_revisions(entry)
            && !judge.used().contains(index)
            && !accept_usage.unexercised.contains(index)
            && could_have_excused(entry, report)
            && (judge.is_of_spec(*index) || !is_for_diff(entry, report))
    });
    stale.map(|(_, entry)| entry.clone()).collect()
}

/// Limits each suggested entry to the revisions under which it was needed, so that it is not
/// stale under the others.
fn narrow_suggestions(report: &mut Report) {
    let of_cases = report.comparisons.iter_mut().flat_map(|case| {
        let revision = case.revision;
        case.differences.iter_mut().map(move |of| (revision, of))
    });
    let of_surface = report.surface.iter_mut().map(|of| (of.revision, of));
    let mut alike = HashMap::<_, (BTreeSet<Revision>, Vec<&mut Accept>)>::new();
    for (revision, difference) in of_cases.chain(of_surface) {
        for entry in &mut difference.suggested_accept {
            let (revisions, entries) = alike.entry(serde_json::to_string(entry).ok()).or_default();
            revisions.extend(revision);
            entries.push(entry);
        }
    }
    for (revisions, entries) in alike.into_values() {
        if revisions.len() < Revision::ALL.len() {
            for entry in entries {
                entry.revisions = revisions.iter().copied().collect();
            }
        }
    }
}

/// Whether the entry may be for what only `parity diff` compares: the cases that it generates, and
/// all that is listed beside the tools. One that names a spec's case or a listed tool is not.
fn is_for_diff(entry: &Accept, report: &Report) -> bool {
    let is_of_spec = |id: &String| {
        let mut cases = report.comparisons.iter();
        cases.any(|case| case.origin == Origin::Spec && case.case_id == *id)
    };
    let is_tool = |name: &String| {
        let mut tools = report.servers().flat_map(|server| &server.tools);
        ListedKind::of_title(name) == ListedKind::Tool
            || tools.any(|tool| tool.str_at("name") == Some(name))
    };
    let mut case = entry.case.iter();
    case.any(|pattern| may_match_generated(pattern) && !is_of_spec(pattern))
        || !entry.tool.iter().all(is_tool)
}

/// The id of a generated case is `TOOL/generated valid…` or `TOOL/generated invalid…`.
fn may_match_generated(pattern: &str) -> bool {
    let Some((_, rest)) = pattern.split_once(&format!("/{GENERATED}")) else {
        return false;
    };
    let before_wildcard = rest.split_once('*').map(|(start, _)| start);
    [" valid", " invalid"].iter().any(|class| {
        rest.starts_with(class) || before_wildcard.is_some_and(|start| class.starts_with(start))
    })
}

/// An entry for a rule needs traffic that put the rule to the test, and specs send no probe; any
/// other entry needs two servers.
fn could_have_excused(entry: &Accept, report: &Report) -> bool {
    let names = &entry.implementations;
    if !names
        .iter()
        .all(|name| report.implementations.contains(name))
    {
        return false;
    }
    let Some(pattern) = &entry.rule else {
        return report.implementations.len() > 1;
    };
    !entry.probe
        && report.rules.iter().any(|rule| {
            wildcard(pattern, &rule.rule)
                && rule.status >= Coverage::Passed
                && (names.is_empty() || names.contains(&rule.implementation))
        })
}

/// One finding for each cause, gravest first, however many cases and revisions showed it.
fn fold(findings: impl Iterator<Item = Finding>, judge: &mut Judge) -> Vec<Finding> {
    let mut folded: IndexMap<_, Finding> = IndexMap::new();
    for mut finding in findings {
        judge.excuse(&mut finding);
        let count = finding.count;
        folded
            .entry(cause(&finding))
            .and_modify(|first| first.count += count)
            .or_insert(finding);
    }
    let mut findings: Vec<_> = folded.into_values().collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    findings
}

/// To `diff`, a rule that all servers break alike is no difference, and so only a warning.
fn soften_shared(findings: &mut [Finding], servers: &[ServerRecord]) {
    let key = |id: &str, of: &Finding| (id.to_owned(), of.rule.clone(), of.tool_name.clone());
    let broken: HashSet<_> = findings
        .iter()
        .map(|one| key(&one.implementation, one))
        .collect();
    for finding in findings {
        let mut ready = servers
            .iter()
            .filter(|one| one.status == ServerStatus::Ready);
        if ready.clone().count() > 1
            && ready.all(|server| broken.contains(&key(&server.id, finding)))
        {
            finding.level = finding.level.min(Level::Warning);
        }
    }
}

/// Findings of one server that share this are one.
pub(crate) fn cause(finding: &Finding) -> impl std::hash::Hash + Eq + use<> {
    let Finding {
        level,
        rule,
        tool_name,
        message,
        accepted,
        ..
    } = finding;
    (
        *level,
        rule.clone(),
        tool_name.clone(),
        message.clone(),
        accepted.clone(),
    )
}
