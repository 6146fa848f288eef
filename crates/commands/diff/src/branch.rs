//! Splits a search into branches that run side by side, each on its own servers, and merges them.
//!
//! Branches tell each other nothing, and their number does not depend on the machine. So a seed
//! gives the same findings whichever branch is quicker.

use std::rc::Rc;

use crate::divergence::{Confirmation, Divergence};
use crate::schedule::LONGEST_TURN;
use crate::search::Search;
use crate::target::Target;

/// The first search counts as one.
const MAX_BRANCHES: usize = 4;
/// Fewer targets would not repay the start of more servers.
const MIN_TARGETS: usize = 4;

impl Search<'_> {
    /// Hands over some of its targets. Every branch may still call all of them in a scene.
    pub(crate) fn branch_out(&mut self) -> Vec<Self> {
        // Those that have never succeeded stay together, since one may yet make what another needs.
        let open = self.positions(|target| {
            target.evidence.successes > 0
                && target.plan.takes_arguments()
                && target.single_calls + LONGEST_TURN <= target.max_calls
        });
        // Servers that share anything real would see each other's writes.
        let count = match self.session.is_fully_sealed() && !self.ran_out_of_time {
            true => MAX_BRANCHES.min(open.len() / MIN_TARGETS),
            false => 1,
        };
        let mut branches = Vec::from_iter((1..count).map(|_| self.idle_copy()));
        for (index, branch) in branches.iter_mut().enumerate() {
            for &target in open.iter().skip(index).step_by(count) {
                branch.targets[target].max_calls =
                    std::mem::take(&mut self.targets[target].max_calls);
            }
        }
        branches
    }

    /// Knows what this search knows, has counted no calls, and has no turns to take.
    fn idle_copy(&mut self) -> Self {
        let seed = self.rng.below(usize::MAX) as u64;
        let mut copy = Self::new(self.session, self.pool, self.progress, self.clock, seed);
        (copy.targets, copy.divergences) = (self.targets.clone(), self.divergences.clone());
        (copy.known, copy.compare) = (self.known.clone(), self.compare.clone());
        (copy.has_volatile_values, copy.wants_fresh) = (self.has_volatile_values, true);
        for target in &mut copy.targets {
            target.max_calls = 0;
            target.evidence.clear_tally();
        }
        for divergence in &mut copy.divergences {
            divergence.calls = 0;
            divergence.changes.clear();
        }
        copy
    }

    pub(crate) fn merge(&mut self, branches: &mut Vec<Self>) {
        for mut branch in branches.drain(..) {
            self.ran_out_of_time |= branch.ran_out_of_time;
            self.has_volatile_values |= branch.has_volatile_values;
            self.invalid_writes.append(&mut branch.invalid_writes);
            branch
                .compare
                .ignore
                .retain(|path| !self.compare.ignore.contains(path));
            self.compare.ignore.append(&mut branch.compare.ignore);
            for (own, theirs) in self.targets.iter_mut().zip(branch.targets) {
                merge_target(own, theirs);
            }
            // Only these can be the same as one of the branch's, whose own all differ from each other.
            let known = self.divergences.len();
            for theirs in branch.divergences {
                let own = &mut self.divergences[..known];
                let same = own.iter().position(|own| is_copy(own, &theirs));
                let told = || {
                    own.iter()
                        .position(|own| own.explains(&theirs.symptom, &theirs.trial.calls))
                };
                match same.or_else(told) {
                    Some(index) => merge_divergence(&mut own[index], theirs),
                    None => self.divergences.push(theirs),
                }
            }
        }
    }
}

fn merge_target(own: &mut Target, mut theirs: Target) {
    // The plan of the branch that took its turns has got furthest.
    if theirs.max_calls > 0 {
        std::mem::swap(own, &mut theirs);
    }
    own.watched |= theirs.watched;
    own.evidence.merge(theirs.evidence);
}

/// Whether both stem from one divergence, or one is the other's symptom that did not come back.
fn is_copy(own: &Divergence, theirs: &Divergence) -> bool {
    let has_vanished = [own, theirs]
        .iter()
        .any(|one| one.standing == Confirmation::Vanished);
    own.symptom == theirs.symptom
        && (has_vanished || Rc::ptr_eq(&own.trial.case, &theirs.trial.case))
}

fn merge_divergence(own: &mut Divergence, mut theirs: Divergence) {
    if theirs.standing > own.standing {
        std::mem::swap(own, &mut theirs);
    }
    own.calls += theirs.calls;
    own.targets.append(&mut theirs.targets);
    for (change, (count, episode)) in theirs.changes {
        own.changes.entry(change).or_insert((0, episode)).0 += count;
    }
}
