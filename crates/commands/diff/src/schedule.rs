//! Decides which calls to make. They come in episodes, each of which starts from the fixture's files.

use futures_util::future::join_all;
use mcp_parity_model::Json;
use mcp_parity_schema::words;

use crate::call::{Call, Delivery, Effect};
use crate::role::{ToolRole, nouns};
use crate::search::Search;
use crate::symptom::Symptom;
use crate::target::Target;
use crate::trial::Lost;

/// The targets take turns, so that each learns from the others' answers and all share the time.
const FIRST_TURN: usize = 4;
const MANY_TARGETS: usize = 24;
pub(crate) const LONGEST_TURN: usize = 32;
/// A tool gets one scene for this many single calls.
const CALLS_PER_SCENE: usize = 4;
const MAX_PRODUCERS: usize = 4;
const READ_BACKS: usize = 2;
const MAX_FOLLOW_UPS: usize = 12;
/// Once an answer that is read back has grown to this many bytes, a fresh start is cheaper.
const LARGE_STATE: usize = 8 * 1024;
/// The shares of the time after which no more turns, and no more calls at all, are begun.
const TURNS_END: f64 = 0.8;
pub(crate) const CALLS_END: f64 = 0.92;
/// Likewise for the first varied replies, which a server that retries makes slow.
const VARYING_END: f64 = 0.5;

impl Search<'_> {
    /// The caller holds the `branches`, so that it can merge them if the search is cut off.
    pub(crate) async fn run(&mut self, branches: &mut Vec<Self>) -> Result<(), Lost> {
        let is_large = self.targets.len() > MANY_TARGETS;
        // If time runs out, each of many tools has had a call.
        for target in (0..self.targets.len()).filter(|_| is_large) {
            self.take_turn(target, 1).await?;
        }
        self.play_round(FIRST_TURN).await?;
        self.play_round(2 * FIRST_TURN).await?;
        self.vary_replies(VARYING_END).await?;
        if self.play_round(4 * FIRST_TURN).await? {
            // By now the tools have learnt from each other, and most calls are still to come.
            *branches = self.branch_out();
            let all = branches.iter_mut().chain([&mut *self]);
            let results = join_all(all.map(Self::play_remaining_rounds)).await;
            self.merge(branches);
            results.into_iter().collect::<Result<(), Lost>>()?;
        }
        self.vary_replies(CALLS_END).await?;
        self.look_behind_accepted().await?;
        self.read_after_restart().await?;
        self.finish_out_of_step().await
    }

    async fn play_remaining_rounds(&mut self) -> Result<(), Lost> {
        while self.play_round(LONGEST_TURN).await? {}
        Ok(())
    }

    /// Gives each target a turn of `length` calls, and its scenes. Tells whether any had some left.
    async fn play_round(&mut self, length: usize) -> Result<bool, Lost> {
        let before = self.turns_taken();
        self.wants_fresh |= self.has_drifted;
        for target in 0..self.targets.len() {
            self.take_turn(target, length).await?;
        }
        for _ in 0..length / CALLS_PER_SCENE {
            for target in 0..self.targets.len() {
                if self.wants_scene(target) && !self.is_late(TURNS_END) {
                    self.targets[target].scenes += 1;
                    self.play_scene(target, Delivery::Plain).await?;
                }
            }
        }
        self.progress.report_calls(self.session);
        Ok(self.turns_taken() > before)
    }

    fn turns_taken(&self) -> usize {
        self.targets
            .iter()
            .map(|target| target.single_calls + target.scenes)
            .sum()
    }

    pub(crate) fn is_late(&mut self, share: f64) -> bool {
        let is_late = self.clock.has_used(share);
        self.ran_out_of_time |= is_late;
        is_late
    }

    pub(crate) async fn begin_episode(&mut self) -> Result<(), Lost> {
        if std::mem::take(&mut self.wants_fresh) {
            self.servers = self.pool.take().await?;
            (self.history, self.has_drifted) = (Vec::new(), false);
        } else if self.history[self.episode_start..]
            .iter()
            .any(|call| self.targets[call.target].watched)
        {
            self.servers.tidy().await;
        }
        (self.episode_start, self.is_episode_over) = (self.history.len(), false);
        self.follow_ups.clear();
        self.scene.begin(self.rng.one_in(4));
        Ok(())
    }

    /// Makes a call and those that it suggests, then reads back what it wrote. Tells if it succeeded.
    async fn step(&mut self, call: Call) -> Result<bool, Lost> {
        let trial = self.call(call).await?;
        for _ in 0..MAX_FOLLOW_UPS {
            match self
                .follow_ups
                .pop_front()
                .filter(|_| !self.is_episode_over)
            {
                Some(next) => drop(self.call(next).await?),
                None => break,
            }
        }
        if trial.last().effect != Effect::Nothing && trial.last().delivery == Delivery::Plain {
            self.read_back(READ_BACKS).await?;
            self.follow_ups.clear();
        }
        Ok(trial.has_succeeded())
    }

    async fn read_back(&mut self, most: usize) -> Result<(), Lost> {
        let mut readers = self.positions(|target| target.overview.is_some());
        for _ in 0..most.min(readers.len()) {
            let reader = readers.swap_remove(self.rng.below(readers.len()));
            let input = self.targets[reader].overview.clone().unwrap_or_default();
            if self.is_episode_over || self.has_drifted {
                break;
            }
            let trial = self.call(Call::new(&self.targets, reader, input)).await?;
            let size = trial
                .answers()
                .filter_map(|answer| answer.text())
                .map(|text| text.len())
                .max();
            let first_size = *self.targets[reader]
                .evidence
                .first_size
                .get_or_insert(size.unwrap_or(0));
            self.wants_fresh |= size > Some(first_size + LARGE_STATE);
        }
        Ok(())
    }

    pub(crate) fn positions(&self, is_wanted: impl Fn(&Target) -> bool) -> Vec<usize> {
        let all = self.targets.iter().enumerate();
        all.filter(|(_, target)| !target.is_given_up() && is_wanted(target))
            .map(|(index, _)| index)
            .collect()
    }

    /// Single calls, each in an episode of its own.
    async fn take_turn(&mut self, target: usize, length: usize) -> Result<(), Lost> {
        let mut calls = Vec::new();
        for _ in 0..length {
            let Some(input) = self.next_input(target) else {
                break;
            };
            let (call, of) = (
                Call::new(&self.targets, target, input),
                &self.targets[target],
            );
            if of.changes_state() && of.breach(&call.input).is_some() {
                self.invalid_writes.push(call);
            } else if !self.is_avoided(&call) {
                calls.push(call.clone());
                self.populate(target).await?;
                self.begin_episode().await?;
                if self.step(call).await? && self.targets[target].changes_state() {
                    self.ask_for_stored(1).await?;
                }
            }
        }
        // Looking at the files around each call is slow, and a read-only tool changes none.
        if !calls.is_empty() && !self.targets[target].watched && self.servers.tidy().await {
            self.targets[target].watched = true;
            for call in calls {
                self.begin_episode().await?;
                self.step(call).await?;
            }
        }
        Ok(())
    }

    /// Gives a reader something to find, where a restart has emptied the servers.
    async fn populate(&mut self, reader: usize) -> Result<(), Lost> {
        let has_state = !self.wants_fresh
            && self
                .history
                .iter()
                .any(|call| call.effect != Effect::Nothing);
        let is_stored = self
            .targets
            .iter()
            .any(|target| target.role == ToolRole::Creator && target.evidence.successes > 0);
        let of = &self.targets[reader];
        if is_stored && !has_state && !of.changes_state() && of.plan.takes_arguments() {
            self.play_scene(reader, Delivery::Plain).await?;
        }
        Ok(())
    }

    fn next_input(&mut self, index: usize) -> Option<Json> {
        let target = &mut self.targets[index];
        if target.single_calls >= target.max_calls || target.is_given_up() {
            return None;
        }
        let input = loop {
            match target.plan.next(&self.known)? {
                input if target.can_send(&input) => break input,
                _ => {}
            }
        };
        let is_late = self.is_late(TURNS_END);
        self.targets[index].single_calls += usize::from(!is_late);
        (!is_late).then_some(input)
    }

    /// Whether it would only put the servers out of step again, in a way that is known.
    fn is_avoided(&self, call: &Call) -> bool {
        self.targets[call.target]
            .avoided
            .iter()
            .any(|trigger| trigger.is_subset(&call.traits))
    }

    fn wants_scene(&self, index: usize) -> bool {
        let target = &self.targets[index];
        let has_state = |other: &Target| {
            other.evidence.has_made_up || (other.changes_state() && other.evidence.successes > 0)
        };
        (target.plan.takes_arguments() || (target.is_tool() && target.changes_state()))
            && !target.is_given_up()
            && target.scenes < target.max_calls.div_ceil(CALLS_PER_SCENE)
            && self.targets.iter().any(has_state)
            && self
                .targets
                .iter()
                .any(|other| other.is_tool() && other.role != ToolRole::Changer)
    }

    /// Builds a small state, calls `focus` on it, and reads that back in other ways.
    async fn play_scene(&mut self, focus: usize, delivery: Delivery) -> Result<(), Lost> {
        self.begin_episode().await?;
        let mut cast = Vec::new();
        self.add_producers(focus, &mut cast);
        let creators = self
            .positions(|target| target.role == ToolRole::Creator && target.evidence.successes > 0);
        let writers =
            self.positions(|target| target.changes_state() && target.evidence.successes > 0);
        for extra in 0..self.rng.below(3) + usize::from(cast.is_empty()) {
            let among = if extra == 0 && !creators.is_empty() {
                &creators
            } else {
                &writers
            };
            cast.extend(self.rng.pick(among));
        }
        for target in cast {
            self.play_part(target, Delivery::Plain).await?;
        }
        self.play_part(focus, delivery).await?;
        self.ask_for_stored(READ_BACKS).await
    }

    /// Has some readers look up what the episode has stored.
    async fn ask_for_stored(&mut self, count: usize) -> Result<(), Lost> {
        let readers = self.positions(|target| {
            target.is_tool() && !target.changes_state() && target.plan.takes_arguments()
        });
        for _ in 0..count {
            if let Some(&reader) = self.rng.pick(&readers) {
                self.play_part(reader, Delivery::Plain).await?;
            }
        }
        Ok(())
    }

    /// Calls the target with a valid input that is about the things of this episode.
    async fn play_part(&mut self, target: usize, delivery: Delivery) -> Result<(), Lost> {
        let of = &mut self.targets[target];
        if self.is_episode_over || (self.has_drifted && of.overview.is_some()) {
            return Ok(());
        }
        let overview = of.overview.clone().filter(|_| delivery != Delivery::Plain);
        let input = overview.or_else(|| of.plan.in_scene(&mut self.scene, &self.known));
        let Some(input) = input.filter(|input| of.can_send(input) && of.breach(input).is_none())
        else {
            return Ok(());
        };
        let call = Call {
            delivery,
            ..Call::new(&self.targets, target, input)
        };
        if !self.is_avoided(&call) {
            self.step(call).await?;
        }
        Ok(())
    }

    /// Adds the tools that make what `consumer` takes, each after those that it needs itself.
    fn add_producers(&mut self, consumer: usize, cast: &mut Vec<usize>) {
        let mut waiting = vec![consumer];
        while let Some(next) = waiting.pop().filter(|_| cast.len() < MAX_PRODUCERS) {
            let of = &self.targets[next];
            let needs = Vec::from_iter(words(&of.title).into_iter().chain(of.plan.vocabulary()));
            let mut producers = self.positions(|other| {
                (other.role == ToolRole::Creator
                    || (other.overview.is_some() && other.evidence.has_made_up))
                    && nouns(&other.title)
                        .last()
                        .is_some_and(|noun| needs.contains(noun))
            });
            producers.retain(|other| *other != consumer && !cast.contains(other));
            for producer in producers.into_iter().take(MAX_PRODUCERS - cast.len()) {
                cast.push(producer);
                waiting.push(producer);
            }
        }
        // Those that others need come first: they are found later, and need less themselves.
        cast.reverse();
        cast.sort_by_key(|producer| self.targets[*producer].evidence.needs_state());
    }

    /// Among calls that an accepted divergence stands for, looks into those that change the value otherwise.
    async fn look_behind_accepted(&mut self) -> Result<(), Lost> {
        for index in 0..self.divergences.len() {
            let mut changes = Vec::from_iter(std::mem::take(&mut self.divergences[index].changes));
            changes.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
            let total: usize = changes.iter().map(|(_, (count, _))| count).sum();
            // Unless nearly all are alike, the change depends on the input and tells nothing.
            if changes
                .first()
                .is_none_or(|(_, (usual, _))| *usual < 4 || 3 * usual < 2 * total)
            {
                continue;
            }
            for (change, (_, episode)) in changes.into_iter().skip(1).take(2) {
                let divergence = &self.divergences[index];
                let symptom = Symptom {
                    change: Some(change),
                    ..divergence.symptom.clone()
                };
                let (trial, alone) = (
                    divergence.trial.clone(),
                    episode[episode.len() - 1..].to_vec(),
                );
                if let Some(new) = self
                    .investigate(symptom, &trial, vec![alone, episode])
                    .await?
                {
                    self.divergences[new].calls += 1;
                }
            }
        }
        Ok(())
    }

    async fn read_after_restart(&mut self) -> Result<(), Lost> {
        let mut readers = self.positions(|target| {
            target.is_tool() && !target.changes_state() && target.evidence.successes > 0
        });
        readers.sort_by_key(|reader| self.targets[*reader].overview.is_none());
        let is_stored = self
            .targets
            .iter()
            .any(|target| target.role == ToolRole::Creator && target.evidence.successes > 0);
        if let Some(&reader) = readers
            .first()
            .filter(|_| is_stored && !self.is_late(CALLS_END))
        {
            self.wants_fresh |= self.has_drifted;
            self.play_scene(reader, Delivery::AfterRestart).await?;
        }
        Ok(())
    }

    /// The calls that are likely to put the servers out of step come last, and nothing is read back.
    async fn finish_out_of_step(&mut self) -> Result<(), Lost> {
        let tools = self.positions(Target::is_tool).into_iter();
        let overlapping = tools.filter_map(|tool| {
            let call = Call::new(&self.targets, tool, self.targets[tool].plan.best()?);
            Some(Call {
                delivery: Delivery::AtOnce,
                ..call
            })
        });
        let mut calls = Vec::from_iter(overlapping);
        // It is a tool's first calls that tend to collide.
        self.wants_fresh = !calls.is_empty();
        calls.append(&mut self.invalid_writes);
        for call in calls {
            if self.is_late(CALLS_END) || self.targets[call.target].is_given_up() {
                continue;
            }
            self.begin_episode().await?;
            self.has_drifted = true;
            self.call(call).await?;
            self.wants_fresh = false;
        }
        Ok(())
    }
}
