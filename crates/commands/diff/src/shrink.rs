//! Makes the calls of a divergence as few and as plain as they can be.

use std::collections::HashSet;
use std::rc::Rc;

use mcp_parity_model::{Json, Outcome};
use mcp_parity_schema::{smaller, smaller_together, traits, with_stored_names};

use crate::call::{Call, Delivery};
use crate::divergence::{Confirmation, Divergence};
use crate::investigate::{Ground, Quest};
use crate::search::Search;
use crate::trial::{Lost, Trial};

/// What may be spent on the steps, and again on the inputs. A call on running servers costs 1.
const BUDGET: usize = 240;
const START_COST: usize = 30;
const MAX_VARIANTS: usize = 800;
/// The share of the time after which nothing more is shrunk, so that the divergence is still confirmed.
const SHRINKING_END: f64 = 0.9;

/// The smallest calls so far that have the symptom.
struct Shrinking<'q> {
    quest: &'q Quest,
    ground: Ground,
    calls: Vec<Call>,
    trial: Trial,
    /// `calls` have changed since `trial`.
    is_stale: bool,
    budget: usize,
}

impl Search<'_> {
    /// `trial` has shown that `calls` have the symptom.
    pub(crate) async fn shrink(
        &mut self,
        quest: &Quest,
        calls: Vec<Call>,
        trial: Trial,
        ground: Ground,
    ) -> Result<Divergence, Lost> {
        let mut state = Shrinking {
            quest,
            ground,
            calls,
            trial,
            is_stale: false,
            budget: 2 * BUDGET,
        };
        self.shrink_read(&mut state).await?;
        let mut is_shrunk = self.drop_steps(&mut state).await?;
        let before = Vec::from_iter(state.calls.iter().map(|call| call.input.clone()));
        state.budget = BUDGET;
        // Where each try takes a start, the inputs get only the few that matter most.
        is_shrunk &= self.shrink_inputs(&mut state).await? || ground == Ground::Fresh;
        if state
            .calls
            .iter()
            .zip(&before)
            .any(|(call, input)| call.input != *input)
        {
            state.budget = BUDGET;
            is_shrunk &= self.drop_steps(&mut state).await?;
        }
        let mut divergence = Divergence::new(quest.symptom.clone(), state.trial);
        (divergence.trigger, divergence.is_shrunk) = (state.calls.clone(), is_shrunk);
        if ground == Ground::Fresh && !state.is_stale {
            divergence.standing = Confirmation::Confirmed;
        }
        // What was not put to the test is more likely chance than need, unless it is odd.
        for earlier in divergence
            .trigger
            .iter_mut()
            .rev()
            .skip(1)
            .filter(|_| ground == Ground::Fresh)
        {
            Rc::make_mut(&mut earlier.traits).retain(|one| one.is_odd);
        }
        // A flag or a choice is part of the trigger only if another setting makes the symptom go away.
        for (position, call) in state.calls.iter().enumerate() {
            for (setting, others) in self.targets[call.target].plan.switches(&call.input) {
                let mut matters = false;
                for input in others.into_iter().filter(|_| ground == Ground::Reused) {
                    let mut calls = state.calls.clone();
                    calls[position] = call.with_input(&self.targets, input);
                    matters = matters || self.attempt(quest, &calls, ground).await?.is_none();
                }
                if !matters {
                    divergence.forget(position, &setting);
                }
            }
        }
        Ok(divergence)
    }

    /// Gives a final read an ordinary input if it can, on the servers that have just had the writes.
    async fn shrink_read(&mut self, state: &mut Shrinking<'_>) -> Result<(), Lost> {
        let (last, earlier) = state.calls.split_last().expect("there is a call");
        let is_free = state.ground == Ground::Fresh
            && !earlier.is_empty()
            && self.only_reads(std::slice::from_ref(last));
        let stored = Vec::from_iter(
            earlier
                .iter()
                .flat_map(|call| call.input.strings())
                .map(str::to_owned),
        );
        let mut tried = HashSet::new();
        while is_free && tried.len() < BUDGET {
            let last = &state.calls[state.calls.len() - 1];
            let mut variants = with_stored_names(&last.input, &stored)
                .into_iter()
                .chain(smaller(&last.input));
            let is_new = |input: &Json| {
                tried.insert(input.to_string()) && self.may_become(&state.calls, last, input)
            };
            let Some(input) = variants.find(is_new) else {
                break;
            };
            drop(variants);
            let mut calls = state.calls.clone();
            calls[state.calls.len() - 1] = last.with_input(&self.targets, input);
            if self.shows_on_scratch(state.quest, &calls).await? {
                (state.calls, state.is_stale) = (calls, true);
            }
        }
        Ok(())
    }

    /// Takes `calls` if they have the symptom, and tells whether they do. None if nothing may be spent.
    async fn try_instead(
        &mut self,
        state: &mut Shrinking<'_>,
        calls: Vec<Call>,
    ) -> Result<Option<bool>, Lost> {
        // An entry excuses this very case, so it is as small as it should be.
        let differences = &state.trial.judged.comparison.differences;
        if differences.iter().any(|one| one.accepted.is_some())
            && !state.trial.judged.comparison.verdict.fails()
        {
            return Ok(Some(false));
        }
        // The reply is varied for this very request.
        if state.calls.len() == 1 && state.calls[0].variation.is_some() {
            return Ok(Some(false));
        }
        if state.budget == 0 || self.clock.has_used(SHRINKING_END) {
            return Ok(None);
        }
        let starts =
            state.ground == Ground::Fresh && !(calls.len() == 1 && self.only_reads(&calls));
        let cost = match () {
            () if state.trial.had(Outcome::NoReply) => BUDGET / 2,
            () if starts || state.trial.had(Outcome::Crash) => START_COST,
            () => 1,
        };
        state.budget = state.budget.saturating_sub(cost);
        let Some(trial) = self.attempt(state.quest, &calls, state.ground).await? else {
            return Ok(Some(false));
        };
        (state.calls, state.trial, state.is_stale) = (calls, trial, false);
        Ok(Some(true))
    }

    /// Drops halves, then quarters and so on. Tells whether it got to where no step can be dropped.
    async fn drop_steps(&mut self, state: &mut Shrinking<'_>) -> Result<bool, Lost> {
        let mut size = (state.calls.len() - 1) / 2;
        loop {
            size = size.clamp(1, state.calls.len());
            let (mut start, mut dropped_late) = (0, false);
            while start + 1 < state.calls.len() {
                let mut calls = state.calls.clone();
                calls.drain(start..(start + size).min(state.calls.len() - 1));
                match self.try_instead(state, calls).await? {
                    None => return Ok(false),
                    // An earlier step may have been there only for this one.
                    Some(true) => dropped_late |= start > 0,
                    Some(false) => start += size,
                }
            }
            if size == 1 && !dropped_late {
                break;
            }
            size /= 2;
        }
        let mut calls = state.calls.clone();
        match calls
            .last_mut()
            .filter(|last| last.delivery != Delivery::Plain)
        {
            Some(last) => last.delivery = Delivery::Plain,
            None => return Ok(true),
        }
        Ok(self.try_instead(state, calls).await?.is_some())
    }

    /// Takes each plainer input that keeps the symptom. Tells whether it got to where none does.
    async fn shrink_inputs(&mut self, state: &mut Shrinking<'_>) -> Result<bool, Lost> {
        let mut tried = HashSet::new();
        'plainer: loop {
            let old = state.calls.clone();
            let inputs = Vec::from_iter(old.iter().map(|call| call.input.clone()));
            let alone = inputs
                .iter()
                .enumerate()
                .rev()
                .flat_map(|(position, input)| {
                    let ordinary = self.targets[old[position].target]
                        .plan
                        .ordinary_variants(input);
                    let variants = ordinary
                        .into_iter()
                        .chain(smaller(input).take(MAX_VARIANTS));
                    variants.map(move |variant| (position, variant))
                });
            let alone = alone.map(|(position, variant)| {
                let mut all = inputs.clone();
                all[position] = variant;
                all
            });
            let together = if inputs.len() > 1 {
                smaller_together(&inputs)
            } else {
                Vec::new()
            };
            let mut variants = Vec::from_iter(together.into_iter().chain(alone).take(MAX_VARIANTS));
            if state.ground == Ground::Fresh {
                // Few can be tried, and it is the oddities that make up the trigger.
                let oddities = |input: &Json| traits(input).iter().filter(|one| one.is_odd).count();
                variants.sort_by_cached_key(|all| all.iter().map(oddities).sum::<usize>());
            }
            for variant in variants {
                let changed = variant
                    .iter()
                    .enumerate()
                    .filter(|(position, new)| **new != inputs[*position]);
                let change =
                    String::from_iter(changed.map(|(position, new)| format!("{position}{new}")));
                if !tried.insert(change)
                    || !old
                        .iter()
                        .zip(&variant)
                        .all(|(call, new)| self.may_become(&old, call, new))
                {
                    continue;
                }
                let calls = self.with_inputs(&old, variant);
                let is_plainer = |(old, new): (&Call, &Call)| {
                    old.traits != new.traits
                        || old.input.strings().len() != new.input.strings().len()
                };
                // A start is too dear for a mere change of spelling.
                if state.ground == Ground::Fresh && !old.iter().zip(&calls).any(is_plainer) {
                    continue;
                }
                match self.try_instead(state, calls).await? {
                    None => return Ok(false),
                    Some(true) => continue 'plainer,
                    Some(false) => {}
                }
            }
            return Ok(true);
        }
    }

    /// Whether `input` is as valid and as safe as the call's own, and passes on the same ids.
    fn may_become(&self, all: &[Call], call: &Call, input: &Json) -> bool {
        let target = &self.targets[call.target];
        let mut ids = all.iter().flat_map(|call| &call.made_up);
        *input == call.input
            || (target.plan.keeps_formats(&call.input, input)
                && target.breach(input) == target.breach(&call.input)
                && !target.is_new_input(input)
                && target.plan.admits(input, &self.known)
                && ids.all(|made| made.is_in(input) == made.is_in(&call.input)))
    }
}
