//! Turns a new symptom into a divergence: the calls that show it from a fresh start.

use mcp_parity_model::{CompareSettings, Json};
use mcp_parity_schema::with_plain_names;

use crate::call::{Call, Delivery, Effect};
use crate::divergence::{Confirmation, Divergence};
use crate::group::title;
use crate::search::Search;
use crate::sequence::Sequence;
use crate::symptom::Symptom;
use crate::trial::{Lost, Trial};

/// Once a tool has so many that fail the run, its further symptoms are only counted.
const MAX_DIVERGENCES: usize = 16;
const MAX_ROUTE: usize = 300;
/// A symptom that has not come back this often is left alone.
const MAX_VANISHINGS: usize = 3;

/// Where calls are tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ground {
    /// On running servers, with the fixture's files and fresh names. That is quick, and usually as good.
    Reused,
    Fresh,
}

/// What is being reproduced, and the volatile values that come with it.
pub(crate) struct Quest {
    pub(crate) symptom: Symptom,
    pub(crate) compare: CompareSettings,
    /// Those settings leave a volatile word beside the symptom, so only further passes tell them apart.
    needs_passes: bool,
}

impl Quest {
    /// The settings that cover its volatile values, if they do.
    fn volatile(&self) -> Option<&CompareSettings> {
        (!self.needs_passes).then_some(&self.compare)
    }
}

impl Search<'_> {
    /// The parts of the history that the latest call may need, the shortest first.
    pub(crate) fn routes(&self) -> Vec<Vec<Call>> {
        let (last, earlier) = self.history.split_last().expect("a call was made");
        let matters = |call: &&Call| call.matters_later();
        let episode = &earlier[self.episode_start..];
        let mut routes = vec![
            Vec::new(),
            related(episode, last),
            episode.iter().filter(matters).cloned().collect(),
        ];
        // A request that an earlier read makes needless is only cached.
        if !self.has_drifted && self.targets[last.target].api_calls.is_empty() {
            let all = earlier
                .iter()
                .filter(|call| matters(call) || call.target == last.target);
            let mut all = Vec::from_iter(all.cloned());
            all.drain(..all.len().saturating_sub(MAX_ROUTE));
            routes.extend([related(&all, last), all]);
        }
        routes.dedup_by_key(|route| route.len());
        routes.iter_mut().for_each(|route| route.push(last.clone()));
        routes
    }

    /// Gives the divergence that the symptom belongs to, if it is real.
    pub(crate) async fn investigate(
        &mut self,
        symptom: Symptom,
        seen: &Trial,
        routes: Vec<Vec<Call>>,
    ) -> Result<Option<usize>, Lost> {
        let is_vanished = |divergence: &Divergence| {
            divergence.standing == Confirmation::Vanished && divergence.symptom == symptom
        };
        let vanished = self.divergences.iter().position(is_vanished);
        let own = self.divergences.iter().filter(|divergence| {
            divergence.symptom.target == symptom.target && divergence.fails(&self.targets)
        });
        if own.count() >= MAX_DIVERGENCES
            || vanished.is_some_and(|index| self.divergences[index].checks >= MAX_VANISHINGS)
        {
            return Ok(vanished);
        }
        self.pool.start_ahead();
        self.is_episode_over = true;
        let mut compare = self
            .compare
            .merged(&seen.judged.comparison.suggested_compare);
        compare
            .ignore
            .iter_mut()
            .for_each(|path| *path = any_position(path));
        let quest = Quest {
            symptom: symptom.clone(),
            compare,
            needs_passes: seen.differs_in_volatile_text(),
        };
        // It is on record meanwhile, in case the run ends. Out of step, it may be only an echo.
        let is_echo = self.has_drifted || symptom.change.is_some();
        let index = self.divergences.len();
        self.divergences
            .extend((!is_echo).then(|| Divergence::new(symptom, seen.clone())));
        let found = self.reproduce(&quest, routes).await?;
        let mut unconfirmed = self.divergences.split_off(index);
        let Some(mut divergence) = found else {
            self.wants_fresh |= seen.last().effect == Effect::Hidden || self.has_drifted;
            if let Some(index) = vanished {
                self.divergences[index].checks += 1;
                return Ok(vanished);
            }
            unconfirmed
                .iter_mut()
                .for_each(|divergence| divergence.standing = Confirmation::Vanished);
            self.divergences.extend(unconfirmed);
            return Ok(self.divergences.get(index).map(|_| index));
        };
        if let Some(known) = self.divergence_for(&divergence.symptom, &divergence.trial.calls) {
            return Ok(Some(known));
        }
        if !divergence.is_habit() && divergence.symptom.change.is_none() {
            let mut others = self.symptoms(&divergence.trial);
            others.retain(|other| {
                other.target.is_some()
                    && self
                        .divergence_for(other, &divergence.trial.calls)
                        .is_none()
            });
            divergence.symptoms.extend(others);
        }
        if divergence.accepted(&self.targets).is_none() {
            let order =
                Vec::from_iter(self.session.servers().iter().map(|one| one.id().to_owned()));
            self.progress
                .report_divergence(self.session, title(&divergence, &self.targets, &order));
        }
        match vanished {
            Some(earlier) => self.divergences[earlier] = divergence,
            None => self.divergences.push(divergence),
        }
        Ok(vanished.or(Some(index)))
    }

    async fn reproduce(
        &mut self,
        quest: &Quest,
        routes: Vec<Vec<Call>>,
    ) -> Result<Option<Divergence>, Lost> {
        let is_reusable = |search: &Self, route: &[Call]| {
            let last = &route[route.len() - 1];
            // Fresh names do not keep earlier calls out of an answer that shows everything.
            let shows_all = search.targets[last.target].overview.is_some();
            last.delivery == Delivery::Plain
                && !(shows_all && route.iter().any(|call| call.effect == Effect::Hidden))
        };
        for ground in [Ground::Reused, Ground::Fresh] {
            for route in &routes {
                let is_new = match ground {
                    Ground::Reused => is_reusable(self, route),
                    Ground::Fresh => route.len() > 1 || !self.only_reads(route),
                };
                if is_new && let Some(trial) = self.attempt(quest, route, ground).await? {
                    let divergence = self.shrink(quest, route.clone(), trial, ground).await?;
                    match self.confirm(quest, divergence).await? {
                        None if ground == Ground::Reused => break,
                        confirmed => return Ok(confirmed),
                    }
                }
            }
        }
        Ok(None)
    }

    /// Runs its calls from a fresh start, with plain names if it shows with those.
    async fn confirm(
        &mut self,
        quest: &Quest,
        mut divergence: Divergence,
    ) -> Result<Option<Divergence>, Lost> {
        let own = divergence
            .trigger
            .iter()
            .map(|call| call.input.clone())
            .collect::<Vec<_>>();
        // The settings that shrinking used may not fit the smaller case, so passes find them anew.
        let checks_settings =
            self.has_volatile_values && (own.len() > 1 || quest.compare != self.compare);
        let mut spellings = vec![with_plain_names(own.clone()), own.clone()];
        spellings.dedup();
        for inputs in spellings {
            let has_had_fresh_start = divergence.standing == Confirmation::Confirmed
                && inputs == own
                && divergence.last().delivery != Delivery::AtOnce;
            if has_had_fresh_start && !checks_settings {
                return Ok(Some(divergence));
            }
            let calls = self.with_inputs(&divergence.trigger, inputs);
            // A race must show twice more, or else it may be chance.
            if divergence.last().delivery == Delivery::AtOnce
                && self.attempt(quest, &calls, Ground::Fresh).await?.is_none()
            {
                continue;
            }
            let trial = self
                .run_on(
                    &calls,
                    Ground::Fresh,
                    quest.volatile().filter(|_| !checks_settings),
                )
                .await?;
            if self.has(&trial, &quest.symptom) {
                (divergence.trial, divergence.standing) = (trial, Confirmation::Confirmed);
                return Ok(Some(divergence));
            }
        }
        Ok(None)
    }

    /// The trial of these calls, if it has the symptom.
    pub(crate) async fn attempt(
        &mut self,
        quest: &Quest,
        calls: &[Call],
        ground: Ground,
    ) -> Result<Option<Trial>, Lost> {
        let trial = self.run_on(calls, ground, quest.volatile()).await?;
        let trial = self.has(&trial, &quest.symptom).then_some(trial);
        // If the run ends now, these calls tell more than the one that first showed it.
        let on_record = self
            .divergences
            .last_mut()
            .filter(|last| last.standing == Confirmation::Seen && ground == Ground::Fresh);
        if let Some((last, trial)) = on_record.zip(trial.clone()) {
            *last = Divergence::new(quest.symptom.clone(), trial);
        }
        Ok(trial)
    }

    /// Whether the last of `calls` has the symptom on the servers that the last fresh attempt left.
    pub(crate) async fn shows_on_scratch(
        &self,
        quest: &Quest,
        calls: &[Call],
    ) -> Result<bool, Lost> {
        let sequence = Sequence {
            targets: &self.targets,
            calls,
            first: calls.len() - 1,
        };
        let servers = self.scratch.as_ref().ok_or(Lost)?;
        let mut trial = Trial::run(self.session, servers, sequence, &quest.compare).await?;
        if quest.needs_passes {
            trial.repeat(self.session, servers).await?;
        }
        Ok(self.has(&trial, &quest.symptom))
    }

    fn has(&self, trial: &Trial, symptom: &Symptom) -> bool {
        match &symptom.change {
            Some(_) => self.change(trial, symptom) == symptom.change,
            None => self.symptoms(trial).contains(symptom),
        }
    }

    /// Without `volatile` settings, further passes find the volatile values.
    async fn run_on(
        &mut self,
        calls: &[Call],
        ground: Ground,
        volatile: Option<&CompareSettings>,
    ) -> Result<Trial, Lost> {
        self.clock.hold_at_end().await;
        let only_reads = self.only_reads(calls) && (calls.len() == 1 || ground == Ground::Reused);
        let (mut calls, mut started) = (calls.to_vec(), None);
        if only_reads && self.untouched.is_none() {
            self.untouched = Some(self.pool.take().await?);
        } else if !only_reads && ground == Ground::Fresh {
            started = Some(self.pool.take().await?);
        } else if !only_reads {
            self.scratch.as_ref().unwrap_or(&self.servers).tidy().await;
            if calls.iter().any(|call| call.effect == Effect::Hidden) {
                let inputs = self
                    .scene
                    .names
                    .renamed(calls.iter().map(|call| call.input.clone()).collect());
                calls = self.with_inputs(&calls, inputs);
            }
        }
        let own = started.as_ref().or(if only_reads {
            &self.untouched
        } else {
            &self.scratch
        }
        .as_ref());
        let servers = own.unwrap_or(&self.servers);
        let sequence = Sequence {
            targets: &self.targets,
            calls: &calls,
            first: 0,
        };
        let mut trial = Trial::run(
            self.session,
            servers,
            sequence,
            volatile.unwrap_or(&self.compare),
        )
        .await?;
        if volatile.is_none() {
            trial.repeat(self.session, servers).await?;
        }
        if started.is_none() && trial.changed_files() {
            servers.tidy().await;
        }
        self.wants_fresh |= own.is_none() && trial.effect(&self.targets) == Effect::Hidden;
        self.scratch = started.or(self.scratch.take());
        Ok(trial)
    }

    pub(crate) fn only_reads(&self, calls: &[Call]) -> bool {
        calls.iter().all(|call| {
            !self.targets[call.target].changes_state() && call.delivery == Delivery::Plain
        })
    }

    pub(crate) fn with_inputs(&self, calls: &[Call], inputs: Vec<Json>) -> Vec<Call> {
        calls
            .iter()
            .zip(inputs)
            .map(|(call, input)| call.with_input(&self.targets, input))
            .collect()
    }
}

/// The writes and ids among `earlier` that `last` refers to, at any remove. A call that refers to
/// none is taken to read what was written last.
fn related(earlier: &[Call], last: &Call) -> Vec<Call> {
    let candidates = Vec::from_iter(earlier.iter().filter(|call| call.matters_later()));
    let is_alone = !candidates.iter().any(|call| last.refers_to(call));
    let mut kept: Vec<Call> = Vec::new();
    for call in candidates.into_iter().rev() {
        if (is_alone && kept.is_empty())
            || kept.iter().chain([last]).any(|later| later.refers_to(call))
        {
            kept.push(call.clone());
        }
    }
    kept.reverse();
    kept
}

/// The path, with a wildcard for each position, since those depend on the input.
fn any_position(path: &str) -> String {
    let parts = path.split('[').map(|part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        match rest.starts_with(']') && rest.len() < part.len() {
            true => format!("*{rest}"),
            false => part.to_owned(),
        }
    });
    Vec::from_iter(parts).join("[")
}
