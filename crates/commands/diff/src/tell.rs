//! Puts what a search found into the report.

use std::collections::{BTreeSet, HashMap};

use mcp_parity_model::{
    Cause, CompareSettings, Difference, Exploration, Gap, GapKind, ServerStatus, Verdict,
};
use mcp_parity_runner::{JudgedCase, Session};
use mcp_parity_spec::SpecDraft;

use crate::divergence::{Confirmation, Divergence};
use crate::symptom::Symptom;
use crate::target::{MAX_HANGS, Target};
use crate::trial::Trial;
use crate::{Options, group, save};

/// What became of a divergence.
#[derive(Clone)]
enum Fate {
    /// With the id of its cause.
    Fails(String),
    /// With the reason.
    Accepted(String),
    /// Values differed once, and not again.
    Dismissed,
}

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

/// Gives the cases that diverge as specs.
pub(crate) fn all(
    session: &mut Session,
    mut targets: Vec<Target>,
    divergences: &[Divergence],
    compare: &CompareSettings,
    options: &Options,
) -> Vec<SpecDraft> {
    let (divergences, mut causes) = with_fates(session, divergences, &targets);
    let (mut specs, mut recorded) = (Vec::new(), HashMap::new());
    for (divergence, fate) in &divergences {
        // One case may show several divergences.
        let key = format!(
            "{} {:?}",
            divergence.trial.judged.comparison.case_id,
            divergence.trial.last().input
        );
        if !recorded.contains_key(&key) {
            let mut judged = judged(divergence, &divergences, &targets);
            let mut draft = save::draft(session, &divergence.trial, &targets, compare);
            if judged.comparison.verdict.fails() {
                judged.comparison.rerun = save::rerun(session, &draft);
                draft.comment = causes
                    .iter()
                    .find(|cause| matches!(fate, Fate::Fails(id) if *id == cause.id))
                    .map(|cause| cause.title.clone());
                session.redact(&mut draft.comment);
                save::add(&mut specs, &divergence.trial, draft);
            }
            recorded.insert(key.clone(), record(session, judged));
        }
        if let Some(cause) = causes
            .iter_mut()
            .find(|cause| matches!(fate, Fate::Fails(id) if *id == cause.id))
        {
            if cause.cases.is_empty() {
                cause.spec = Some(save::regression(
                    session,
                    divergence,
                    &cause.title,
                    &targets,
                    compare,
                ));
            }
            cause
                .cases
                .extend(Some(recorded[&key].clone()).filter(|id| !cause.cases.contains(id)));
        }
    }
    causes
        .into_iter()
        .for_each(|cause| session.add_cause(cause));

    let mut exploration = Exploration::default();
    exploration.seed = options.seed;
    for (index, target) in targets
        .iter_mut()
        .enumerate()
        .filter(|(_, target)| !target.is_unknown_tool())
    {
        let own = divergences.iter().filter(|(divergence, _)| {
            divergence.targets.contains(&index) || divergence.last().target == index
        });
        let mut tally = target.evidence.tally.clone();
        tally.verdict = conclude(session, target, &Vec::from_iter(own));
        tally.requests_only = target.evidence.is_requests_only();
        if tally.requests_only && !options.requests_only {
            let reason = "Only the requests were compared, since the API's replies were made up. Give real ones \
                          with --openapi, --recording or `upstream.replies`.";
            session.add_gap(
                Gap::new(GapKind::RequestsOnly, &target.title, reason).or_flag("--requests-only"),
            );
        }
        exploration.tools.push(tally);
    }
    session.add_exploration(exploration);
    specs
}

/// The divergences that fail come first, by cause. The causes have no cases yet.
fn with_fates<'a>(
    session: &Session,
    divergences: &'a [Divergence],
    targets: &[Target],
) -> (Vec<(&'a Divergence, Fate)>, Vec<Cause>) {
    let (mut failing, mut others) = (Vec::new(), Vec::new());
    for divergence in divergences {
        match divergence.accepted(targets) {
            Some(reason) => others.push((divergence, Fate::Accepted(reason))),
            None if divergence.is_dismissed() => others.push((divergence, Fate::Dismissed)),
            None => failing.push(divergence),
        }
    }
    let order = Vec::from_iter(session.servers().iter().map(|one| one.id().to_owned()));
    let mut groups = group::by_cause(&failing, targets);
    groups.sort_by_key(|members| group::harm(failing[members[0]], targets));
    let (mut fates, mut causes) = (Vec::new(), Vec::<Cause>::new());
    for members in groups {
        let members = Vec::from_iter(members.into_iter().map(|index| failing[index]));
        let (first, id) = (members[0], group::id(members[0], targets));
        fates.extend(
            members
                .iter()
                .map(|member| (*member, Fate::Fails(id.clone()))),
        );
        let Some(difference) = first.differences(targets).find(|one| one.fails()) else {
            continue;
        };
        let mut others = BTreeSet::from_iter(
            members
                .iter()
                .flat_map(|member| member.targets.iter().copied().chain([member.last().target])),
        );
        others.remove(&first.last().target);
        let tools = [first.last().target].into_iter().chain(others);
        let harms = members.iter().map(|member| group::harm(member, targets));
        let harm = harms.fold(group::harm(first, targets), Ord::min);
        causes.push(Cause {
            tools: tools.map(|tool| targets[tool].title.clone()).collect(),
            calls: members.iter().map(|member| member.calls.max(1)).sum(),
            ..Cause::new(id, group::title(first, targets, &order), harm, difference)
        });
    }
    fates.extend(others);
    (fates, causes)
}

/// The divergence's case, with each difference given to its cause or excused with it.
fn judged(divergence: &Divergence, all: &[(&Divergence, Fate)], targets: &[Target]) -> JudgedCase {
    let (trial, mut judged) = (&divergence.trial, divergence.trial.judged.clone());
    let case = &mut judged.comparison;
    for difference in case.differences.iter_mut().filter(|one| one.fails()) {
        let (owner, fate) = owner(difference, trial, divergence, all, targets);
        if owner.trial.judged.comparison.case_id != case.case_id {
            // The entry for its own case excuses it here too.
            difference.suggested_accept.clear();
        }
        match fate {
            Fate::Fails(id) => difference.cause = Some(id.clone()),
            Fate::Accepted(reason) => difference.accepted = Some(reason.clone()),
            Fate::Dismissed => difference.cosmetic = true,
        }
    }
    case.verdict = match divergence.standing {
        Confirmation::Vanished if !case.differences.iter().any(Difference::fails) => {
            Verdict::Inconclusive
        }
        Confirmation::Vanished => Verdict::Unstable,
        _ if case.differences.iter().any(Difference::fails) => case.verdict,
        _ => Verdict::Accepted,
    };
    case.note = Some(summary(divergence));
    judged
}

/// The divergence that a difference in `trial` belongs to. That is `own`, if it is no other's.
fn owner<'a>(
    difference: &Difference,
    trial: &Trial,
    own: &Divergence,
    all: &'a [(&'a Divergence, Fate)],
    targets: &[Target],
) -> &'a (&'a Divergence, Fate) {
    let find =
        |test: &dyn Fn(&Divergence) -> bool| all.iter().find(|(divergence, _)| test(divergence));
    let symptom = Symptom::of(difference, trial, targets);
    let steps = difference
        .step
        .map_or(0, |step| step + 1)
        .min(trial.calls.len());
    let other = symptom
        .filter(|_| !own.owns(difference, targets))
        .and_then(|symptom| {
            find(&|other| other.explains(&symptom, &trial.calls[..steps]))
                .or_else(|| find(&|other| other.shows(&symptom)))
        });
    other
        .or_else(|| find(&|divergence| std::ptr::eq(divergence, own)))
        .expect("it is one of them")
}

fn summary(divergence: &Divergence) -> String {
    let seen = mcp_parity_model::counted(divergence.calls.max(1), "call");
    let shrunk = if divergence.is_shrunk {
        "shrunk"
    } else {
        "not fully shrunk"
    };
    let standing = match divergence.standing {
        Confirmation::Seen => "not confirmed, as the run ended",
        Confirmation::Confirmed => "confirmed from a fresh start",
        Confirmation::Vanished => "the answers differed, but not again from a fresh start",
    };
    format!("Seen in {seen}; {shrunk}; {standing}.")
}

/// The target's verdict. With no divergence of its own, one call stands for all on which the servers agree.
fn conclude(
    session: &mut Session,
    target: &mut Target,
    divergences: &[&(&Divergence, Fate)],
) -> Verdict {
    if !target.evidence.guesses.is_empty() {
        session.add_notice(format!(
            "`{}` succeeds on only some servers when {}. That counts once a real reply shows it.",
            target.title,
            target.evidence.guesses.join(" or ")
        ));
    }
    if target.is_given_up() {
        session.notify(format!(
            "{} got no more calls after {MAX_HANGS} went unanswered.",
            target.title
        ));
    }
    let real = || {
        divergences
            .iter()
            .filter(|(_, fate)| !matches!(fate, Fate::Dismissed))
    };
    let doubt = target
        .doubt()
        .filter(|_| real().all(|(divergence, _)| divergence.is_habit()));
    if let Some(reason) = &doubt {
        let skip = shell_words::join(["--skip-tools", &target.title]);
        let gap = Gap::new(GapKind::Inconclusive, &target.title, reason);
        session.add_gap(if target.is_tool() {
            gap.or_flag(&skip)
        } else {
            gap
        });
    }
    let failing = real().filter(|(_, fate)| matches!(fate, Fate::Fails(_)));
    if let Some(is_unstable) = failing
        .map(|(divergence, _)| divergence.standing == Confirmation::Vanished)
        .min()
    {
        return if is_unstable {
            Verdict::Unstable
        } else {
            Verdict::Diverge
        };
    }
    if real().next().is_some() {
        return if doubt.is_some() {
            Verdict::Inconclusive
        } else {
            Verdict::Accepted
        };
    }
    let Some(Trial { mut judged, .. }) = target.evidence.take_sample() else {
        return Verdict::Inconclusive;
    };
    let (case, calls) = (&mut judged.comparison, target.evidence.tally.calls);
    if doubt.is_some() {
        case.verdict = Verdict::Inconclusive;
    }
    case.note =
        doubt.or((calls > 1).then(|| format!("One of {calls} calls, of which none diverged.")));
    let verdict = case.verdict;
    record(session, judged);
    verdict
}

/// Gives its id, which has a number if another case has its name.
fn record(session: &mut Session, mut judged: JudgedCase) -> String {
    let (tool, plain) = (
        judged.comparison.tool_name.clone(),
        judged.comparison.test_case.clone(),
    );
    let mut count = 1;
    while session
        .cases()
        .any(|other| other.comparison.case_id == judged.comparison.case_id)
    {
        count += 1;
        judged.rename(&tool, &format!("{plain} ({count})"));
    }
    session.record(judged).comparison.case_id.clone()
}
