//! Puts what a search found into the report.

use std::collections::HashSet;

use mcp_parity_model::{DifferenceKind, Exploration, GENERATED, ServerStatus, Verdict, first_few};
use mcp_parity_runner::Session;

use crate::cause::{Cause, Confirmation, any_position, fold_across_tools};
use crate::search::Search;
use crate::target::{MAX_HANGS, Target};
use crate::trial::Trial;

const MAX_NAMED: usize = 8;

pub(crate) fn too_few(session: &mut Session) {
    // A server that failed to start has a graver exit code, which this one would outrank.
    let is_fine = |status| matches!(status, ServerStatus::Ready | ServerStatus::Skipped);
    let notice = "Nothing was compared: fewer than two servers are ready.";
    match session
        .server_records()
        .iter()
        .all(|one| is_fine(one.status))
    {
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
            Confirmation::Vanished if cause.symptom.is_of_values() => Verdict::Inconclusive,
            Confirmation::Vanished => Verdict::Unstable,
            _ => cause.trial.judged.comparison.verdict,
        };
        let own = cause.trial.last().target;
        for target in cause.targets.iter().chain([&own]) {
            if !verdicts[*target].is_some_and(Verdict::fails) {
                verdicts[*target] = Some(verdict);
            }
        }
        cause.trial.judged.comparison.note = Some(summary(&cause, &targets));
        cause.trial.judged.comparison.verdict = verdict;
        if !verdict.fails() {
            // Both answers stay in the results.
            cause.trial.judged.comparison.differences.clear();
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
    session.add_exploration(exploration);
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
        Confirmation::Seen => "not confirmed, as the run ended",
        Confirmation::Confirmed => "confirmed from a fresh start",
        Confirmation::Vanished => "the answers differed, but not again from a fresh start",
    };
    format!("{seen}; {shrunk}; {standing}.")
}

/// One call stands for all those of a target on which the servers agree.
fn keep_sample(session: &mut Session, target: &mut Target) -> Verdict {
    let doubt = target.doubt();
    let Some(mut sample) = target.evidence.take_sample() else {
        session.notify(format!("{}: {}", target.title, doubt.unwrap_or_default()));
        return Verdict::Inconclusive;
    };
    if doubt.is_some() {
        sample.judged.comparison.verdict = Verdict::Inconclusive;
    }
    let (verdict, calls) = (
        sample.judged.comparison.verdict,
        target.evidence.tally.calls,
    );
    sample.judged.comparison.note =
        doubt.or((calls > 1).then(|| format!("One of {calls} calls, of which none diverged.")));
    keep(session, sample, target, &[]);
    verdict
}

/// The suggested `accept` entries cover the `absorbed` targets too.
fn keep(session: &mut Session, trial: Trial, target: &Target, absorbed: &[&Target]) {
    let input = trial.last().input.clone();
    let mut judged = trial.judged;
    // The report keeps the names of cases as they are, and these are made from a server's texts.
    let (mut tool, mut shown) = (target.title.clone(), input.clone());
    session.redact(&mut tool);
    session.redact(&mut shown);
    let plain = target.case_name(&input, &shown);
    let is_taken = |name: &String| {
        session
            .cases()
            .any(|other| other.comparison.case_id == format!("{tool}/{name}"))
    };
    let (mut name, mut count) = (plain.clone(), 1);
    while is_taken(&name) {
        count += 1;
        name = format!("{plain} ({count})");
    }
    judged.rename(&tool, &name);
    let case = &mut judged.comparison;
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
    session.record(judged);
}
