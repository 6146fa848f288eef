//! One case across the implementations.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use mcp_parity_model::{
    CompareSettings, Difference, DifferenceKind, Observation, Revision, Verdict,
};

use crate::answer::{self, AnswerTree, Pass};
use crate::ledger::{Compared, DifferenceList};
use crate::partition::{Rifts, named};
use crate::passes::{MAX_PASSES, instabilities};
use crate::settings::{Acceptor, Comparer, Rules};
use crate::volatile::{Study, Window};

/// What one implementation did in a case.
#[derive(Debug, Clone)]
pub struct Side<'a> {
    pub(crate) id: &'a str,
    /// Never empty.
    passes: Vec<(&'a [Observation], Window)>,
    pub(crate) revision: Option<Revision>,
    version: Option<&'a str>,
    run_began: DateTime<Utc>,
}

impl<'a> Side<'a> {
    /// There is one observation for each step that ran, with private paths already masked.
    /// Times between `started` and `ended` count as "now".
    pub fn new(
        id: &'a str,
        observations: &'a [Observation],
        started: DateTime<Utc>,
        ended: DateTime<Utc>,
    ) -> Self {
        Self {
            id,
            passes: vec![(observations, Window::new(started, ended))],
            revision: None,
            version: None,
            run_began: started,
        }
    }

    /// Says which revision it ran under, and so which fields it could have sent.
    pub fn under(self, revision: Option<Revision>) -> Self {
        Self { revision, ..self }
    }

    /// Gives the version that the server has for itself, which is cosmetic in its answers.
    pub fn of_version(self, version: Option<&'a str>) -> Self {
        Self { version, ..self }
    }

    /// Says when the whole run began. A time's distance from now is known only to within its length.
    pub fn since(self, run_began: DateTime<Utc>) -> Self {
        Self { run_began, ..self }
    }

    /// Adds a further pass: the same case again, from a fresh start.
    pub fn again(
        mut self,
        observations: &'a [Observation],
        started: DateTime<Utc>,
        ended: DateTime<Utc>,
    ) -> Self {
        self.passes
            .push((observations, Window::new(started, ended)));
        self
    }

    pub(crate) fn steps(&self) -> usize {
        self.passes[0].0.len()
    }

    /// The passes that reached a step; none if the first did not.
    pub(crate) fn passes_at(&self, step: usize) -> Vec<Pass<'a>> {
        let passes = self.passes.iter().filter(|_| step < self.steps());
        let at_step = passes.filter_map(|(observations, window)| {
            Some(Pass {
                observation: observations.get(step)?,
                window: window.since(self.run_began),
                version: self.version,
            })
        });
        at_step.collect()
    }

    /// Set if its passes did not all get equally far.
    fn uneven_progress(&self) -> Option<Difference> {
        let lengths = self
            .passes
            .iter()
            .map(|(observations, _)| observations.len());
        let (least, most) = lengths.clone().min().zip(lengths.max())?;
        let mut difference = Difference::new(DifferenceKind::Outcome, "$");
        difference.step = Some(least);
        difference.message = Some(format!("{} reached this step in some passes only", self.id));
        (least < most).then_some(difference)
    }
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CaseDiff {
    pub verdict: Verdict,
    /// Implementations with no real difference between them, accepted or not; largest first.
    pub groups: Vec<Vec<String>>,
    pub differences: Vec<Difference>,
    /// The positions, in the list given to [`Acceptor::new`], of the entries that were needed.
    pub used_accepts: BTreeSet<usize>,
    /// The `ignore` paths and `mask` patterns that would make the further passes unnecessary.
    pub suggested_compare: CompareSettings,
    /// One more pass could still show that what fails is volatile.
    pub wants_another_pass: bool,
}

/// Compares each step among the sides that reached it. `steps` has the settings of each step.
///
/// A side with no observation is left out. Between groups of one size, the earlier side is the reference.
pub fn compare_case(
    case_id: &str,
    tool: &str,
    sides: &[Side<'_>],
    steps: &[&Comparer],
    acceptor: &Acceptor,
) -> CaseDiff {
    let sides: Vec<_> = sides.iter().filter(|s| s.steps() > 0).collect();
    let ids: Vec<_> = sides.iter().map(|side| side.id).collect();
    let revisions = sides.iter().map(|side| side.revision).collect();
    let mut rifts = Rifts::new(ids.len());
    let (mut differences, mut used_accepts) = (Vec::new(), BTreeSet::new());
    let no_settings = Comparer::default();

    let passes = sides
        .iter()
        .map(|side| side.passes.len())
        .min()
        .unwrap_or(0);
    let (mut unstable, mut suggested_compare) = (Vec::new(), CompareSettings::default());
    let mut is_unsettled = passes == 1;

    for step in 0.. {
        let study = Study::default();
        let seen: Vec<_> = sides.iter().map(|side| side.passes_at(step)).collect();
        let reached = seen.iter().enumerate().filter(|(_, all)| !all.is_empty());
        let answers: Vec<_> = reached
            .map(|(side, all)| AnswerTree::new(side, all, &study))
            .collect();
        if answers.len() < 2 {
            break;
        }
        if passes == 1 && are_identical(&answers) {
            continue;
        }
        let called = answers.iter().filter_map(|a| a.observation.tool());
        let tools: Vec<_> = called.chain([tool]).collect();
        let rules = Rules {
            comparer: steps.get(step).copied().unwrap_or(&no_settings),
            entries: acceptor.entries(Some(case_id), &tools),
            revisions: &revisions,
        };
        let mut changed = BTreeSet::new();
        for side in answers.iter().map(|answer| sides[answer.side]) {
            let (own, used) =
                instabilities(side, case_id, step, rules.comparer, &rules.entries, &study);
            // Two durations may swap by chance.
            is_unsettled |= own.iter().any(|d| d.kind == DifferenceKind::Order);
            unstable.extend(own);
            used_accepts.extend(used);
            changed.insert(study.take_changed());
        }
        let mut ledger = DifferenceList::new(Compared::Step { case_id, step }, &ids, &rules);
        answer::compare(&mut ledger, &answers);
        let findings = ledger.finish();
        is_unsettled |= changed.len() > 1 && findings.differences.iter().any(Difference::fails);
        suggested_compare.add_new(&findings.suggested);
        differences.extend(findings.differences);
        used_accepts.extend(findings.used_accepts);
        rifts.merge(&findings.rifts);
    }
    if unstable.is_empty() && sides.len() > 1 {
        unstable.extend(sides.iter().filter_map(|side| side.uneven_progress()));
    }
    let verdict = match unstable.is_empty() {
        true => verdict(ids.len(), &differences),
        false => Verdict::Unstable,
    };
    differences.splice(..0, unstable);
    CaseDiff {
        verdict,
        suggested_compare,
        wants_another_pass: verdict.fails() && is_unsettled && passes < MAX_PASSES,
        groups: named(rifts.groups(), &ids),
        differences,
        used_accepts,
    }
}

fn are_identical(answers: &[AnswerTree]) -> bool {
    let first = answers[0].observation;
    first.files.values().all(|file| file.unread.is_none())
        && (answers[1..].iter()).all(|answer| answer.observation.is_identical(first))
}

fn verdict(sides: usize, differences: &[Difference]) -> Verdict {
    if sides < 2 {
        Verdict::NotCompared
    } else if differences.iter().any(Difference::fails) {
        Verdict::Diverge
    } else if differences.iter().any(|d| d.accepted.is_some()) {
        Verdict::Accepted
    } else if differences.is_empty() {
        Verdict::Agree
    } else {
        Verdict::Cosmetic
    }
}
