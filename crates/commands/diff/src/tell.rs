//! Puts what a search found into the report.

use std::collections::HashSet;

use mcp_parity_model::{
    Difference, DifferenceKind, Exploration, GENERATED, ServerStatus, Verdict, first_few,
};
use mcp_parity_runner::Session;

use crate::cause::{Cause, Standing, any_position, fold_across_tools};
use crate::rig::Trial;
use crate::search::Search;
use crate::target::{MAX_HANGS, Target};

const MAX_NAMED: usize = 8;

pub(crate) fn too_few(session: &mut Session) {
    // A server that failed to start has a graver exit code, which this one would outrank.
    let is_fine = |status| matches!(status, ServerStatus::Ready | ServerStatus::Skipped);
    let notice = "Nothing was compared: fewer than two servers are ready.";
    match session.server_statuses().into_iter().all(is_fine) {
        true => session.check_nothing(notice),
        false => session.notify(notice),
    }
}

pub(crate) fn findings(search: Search<'_>, seed: u64) {
    let Search {
        session,
        mut targets,
        mut causes,
        ran_out_of_time,
        ..
    } = search;
    let mut exploration = Exploration::default();
    exploration.seed = seed;
    let mut verdicts = vec![None; targets.len()];
    causes.sort_by_key(|cause| (!cause.symptom.is_valid, cause.trial.last().target));
    for mut cause in fold_across_tools(causes) {
        let verdict = match cause.standing {
            Standing::Vanished if cause.symptom.is_of_values() => Verdict::Inconclusive,
            Standing::Vanished => Verdict::Unstable,
            _ => cause.trial.case.verdict,
        };
        let own = cause.trial.last().target;
        for target in cause.targets.iter().chain([&own]) {
            if !verdicts[*target].is_some_and(Verdict::fails) {
                verdicts[*target] = Some(verdict);
            }
        }
        cause.trial.case.note = Some(summary(&cause, &targets));
        cause.trial.case.verdict = verdict;
        if !verdict.fails() {
            // Both answers stay in the results.
            cause.trial.case.differences.clear();
        }
        let absorbed = cause.absorbed.iter().map(|other| &targets[*other]);
        keep(
            session,
            cause.trial,
            &targets[own],
            &Vec::from_iter(absorbed),
        );
    }
    for (target, verdict) in targets.iter_mut().zip(verdicts) {
        if target.evidence.hangs >= MAX_HANGS {
            session.notify(format!(
                "{} got no more calls after {MAX_HANGS} went unanswered.",
                target.title
            ));
        }
        let verdict = verdict.unwrap_or_else(|| keep_sample(session, target));
        let mut tally = target.evidence.tally.clone();
        tally.verdict = verdict;
        exploration.tools.push(tally);
    }
    if ran_out_of_time {
        session.notify("--max-time ran out before every tool had had its calls.");
    }
    let is_telling = exploration
        .tools
        .iter()
        .any(|tool| tool.verdict != Verdict::Inconclusive);
    let report = session.report_mut();
    report.exploration = Some(exploration);
    if !is_telling && report.complete && !report.surface.iter().any(Difference::fails) {
        session
            .check_nothing("The lists agree, but no call showed whether the servers behave alike.");
    }
}

fn summary(cause: &Cause, targets: &[Target]) -> String {
    let own = cause.trial.last().target;
    let others = cause.targets.iter().filter(|target| **target != own);
    let others = others.map(|target| targets[*target].title.clone());
    let others = first_few(others, MAX_NAMED);
    let seen = match (cause.calls.max(1), others.is_empty()) {
        (1, _) => "Seen in 1 call".to_owned(),
        (calls, true) => format!("Seen in {calls} calls"),
        (calls, false) => format!("Seen in {calls} calls, also of {others}"),
    };
    let shrunk = if cause.is_shrunk {
        "shrunk"
    } else {
        "not fully shrunk"
    };
    let standing = match cause.standing {
        Standing::Seen => "not confirmed, as the run ended",
        Standing::Confirmed => "confirmed from a fresh start",
        Standing::Vanished => "the answers differed, but not again from a fresh start",
    };
    format!("{seen}; {shrunk}; {standing}.")
}

/// One call stands for all those of a target on which the servers agree.
fn keep_sample(session: &mut Session, target: &mut Target) -> Verdict {
    let doubt = target.evidence.doubt(target.plan.takes_arguments());
    let Some(mut sample) = target.evidence.take_sample() else {
        session.notify(format!("{}: {}", target.title, doubt.unwrap_or_default()));
        return Verdict::Inconclusive;
    };
    if doubt.is_some() {
        sample.case.verdict = Verdict::Inconclusive;
    }
    let (verdict, calls) = (sample.case.verdict, target.evidence.tally.calls);
    sample.case.note =
        doubt.or((calls > 1).then(|| format!("One of {calls} calls, of which none diverged.")));
    keep(session, sample, target, &[]);
    verdict
}

/// The suggested `accept` entries cover the `absorbed` targets too.
fn keep(session: &mut Session, trial: Trial, target: &Target, absorbed: &[&Target]) {
    let input = trial.last().input.clone();
    let Trial {
        mut case,
        mut results,
        ..
    } = trial;
    // The report keeps the names of cases as they are, and these are made from a server's texts.
    let mut shown = input.clone();
    session.redact(&mut shown);
    case.test_case = target.case(&input, &shown).test_case;
    session.redact(&mut case.tool_name);
    let (name, mut count) = (case.test_case.clone(), 1);
    let taken = &session.report_mut().comparisons;
    while taken
        .iter()
        .any(|other| (&other.tool_name, &other.test_case) == (&case.tool_name, &case.test_case))
    {
        count += 1;
        case.test_case = format!("{name} ({count})");
    }
    case.case_id = format!("{}/{}", case.tool_name, case.test_case);
    results
        .iter_mut()
        .for_each(|result| result.tool_name.clone_from(&case.tool_name));
    // An entry for this very input would leave all others of the same cause.
    let patterns = [&target].into_iter().chain(absorbed).map(|one| {
        let class = match one.breach(&input) {
            Some(_) => one.class(&input),
            None => GENERATED.to_owned(),
        };
        format!("{}/{class}*", one.title)
    });
    let mut patterns = Vec::from_iter(patterns);
    session.redact(&mut patterns);
    let mut told = HashSet::new();
    case.differences.retain(|one| {
        let place = (
            one.step,
            one.kind,
            any_position(one),
            one.groups.clone(),
            one.fails(),
        );
        one.kind == DifferenceKind::Files || told.insert(place)
    });
    for difference in &mut case.differences {
        let path = any_position(difference);
        let is_ending = matches!(
            difference.kind,
            DifferenceKind::Outcome | DifferenceKind::Channel
        );
        for mut entry in std::mem::take(&mut difference.suggested_accept) {
            entry.path = Some(path.clone());
            entry.value.take_if(|_| !is_ending);
            for pattern in &patterns {
                entry.case = Some(pattern.clone());
                difference.suggested_accept.push(entry.clone());
            }
        }
    }
    session.keep_case(case, results);
}
