//! One way to make the servers differ: the smallest calls that show it, and the calls that it stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mcp_parity_compare::Relation;
use mcp_parity_model::Difference;
use mcp_parity_schema::Trait;

use crate::call::{Call, has_parts};
use crate::symptom::Symptom;
use crate::target::Target;
use crate::trial::Trial;

/// How far a divergence has been checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Confirmation {
    /// It did not come back from a fresh start.
    Vanished,
    Seen,
    Confirmed,
}

#[derive(Debug, Clone)]
pub(crate) struct Divergence {
    /// The one that shrinking kept.
    pub(crate) symptom: Symptom,
    /// That one, and all else that its last call shows and no other divergence explains.
    pub(crate) symptoms: Vec<Symptom>,
    pub(crate) trial: Trial,
    /// Its calls, with only those traits that it needs.
    pub(crate) trigger: Vec<Call>,
    pub(crate) is_shrunk: bool,
    pub(crate) standing: Confirmation,
    pub(crate) calls: usize,
    pub(crate) targets: BTreeSet<usize>,
    /// How many of its calls were made again without its trigger.
    pub(crate) checks: usize,
    /// If it is accepted: how its calls changed the value, how often, and the first episode that did.
    pub(crate) changes: BTreeMap<String, (usize, Vec<Call>)>,
}

impl Divergence {
    pub(crate) fn new(symptom: Symptom, trial: Trial) -> Self {
        Self {
            symptoms: vec![symptom.clone()],
            symptom,
            trigger: trial.calls.clone(),
            trial,
            is_shrunk: false,
            standing: Confirmation::Seen,
            calls: 0,
            targets: BTreeSet::new(),
            checks: 0,
            changes: BTreeMap::new(),
        }
    }

    pub(crate) fn shows(&self, symptom: &Symptom) -> bool {
        self.symptoms.iter().any(|own| symptom.is_told_by(own))
    }

    /// Whether the last of `calls` has this symptom for the same reason: they have all of the trigger.
    pub(crate) fn explains(&self, symptom: &Symptom, calls: &[Call]) -> bool {
        let lasts = self.trigger.split_last().zip(calls.split_last());
        self.standing != Confirmation::Vanished
            && self.shows(symptom)
            && (symptom.target.is_none()
                || symptom.signature.relation == Relation::Member
                || lasts.is_some_and(|((own, parts), (last, earlier))| {
                    own.is_part_of(last) && has_parts(earlier, parts)
                }))
    }

    pub(crate) fn last(&self) -> &Call {
        &self.trigger[self.trigger.len() - 1]
    }

    pub(crate) fn earlier(&self) -> &[Call] {
        &self.trigger[..self.trigger.len() - 1]
    }

    pub(crate) fn is_habit(&self) -> bool {
        self.symptom.target.is_none()
    }

    /// Whether it takes an unusual input.
    pub(crate) fn is_odd(&self) -> bool {
        !self.is_habit()
            && self.symptom.signature.relation != Relation::Member
            && self.trigger.iter().any(Call::is_odd)
    }

    /// Takes a fact that turned out not to matter out of the trigger of one call.
    pub(crate) fn forget(&mut self, position: usize, fact: &Trait) {
        Rc::make_mut(&mut self.trigger[position].traits).remove(fact);
    }

    /// Whether a difference of its trial is one of its own.
    pub(crate) fn owns(&self, difference: &Difference, targets: &[Target]) -> bool {
        !difference.cosmetic
            && difference.step == Some(self.trial.last_step())
            && Symptom::of(difference, &self.trial, targets).is_some_and(|symptom| {
                self.shows(&Symptom {
                    change: self.symptom.change.clone(),
                    ..symptom
                })
            })
    }

    pub(crate) fn differences<'a>(
        &'a self,
        targets: &'a [Target],
    ) -> impl Iterator<Item = &'a Difference> {
        let all = self.trial.judged.comparison.differences.iter();
        all.filter(|difference| self.owns(difference, targets))
    }

    /// Values differed once, and not again.
    pub(crate) fn is_dismissed(&self) -> bool {
        self.standing == Confirmation::Vanished && self.symptom.is_of_values()
    }

    pub(crate) fn fails(&self, targets: &[Target]) -> bool {
        !self.is_dismissed() && self.accepted(targets).is_none()
    }

    /// What is unusual about its inputs.
    pub(crate) fn oddities(&self) -> impl Iterator<Item = &Trait> {
        let all = self.trigger.iter().flat_map(|call| call.traits.iter());
        all.filter(|one| one.is_odd)
    }

    /// The reason, if `accept` entries excuse all that it shows.
    pub(crate) fn accepted(&self, targets: &[Target]) -> Option<String> {
        let reasons = self
            .differences(targets)
            .map(|difference| difference.accepted.clone());
        reasons.collect::<Option<Vec<_>>>()?.pop()
    }
}
