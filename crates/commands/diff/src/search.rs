//! Makes one call on the running servers, learns from it, and accounts for what differs.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::rc::Rc;

use mcp_parity_compare::{Relation, Signature};
use mcp_parity_model::{CompareSettings, Difference, DifferenceKind, Json, Outcome};
use mcp_parity_protocol::List;
use mcp_parity_runner::{ServerSet, Session};
use mcp_parity_schema::{KnownValues, Rng, Scene, Traits, sightings, smaller};

use crate::call::{Call, Effect};
use crate::clock::Clock;
use crate::divergence::{Confirmation, Divergence};
use crate::evidence::shared_sightings;
use crate::made_up::{MadeUp, next_page};
use crate::pool::Pool;
use crate::progress::Progress;
use crate::sequence::Sequence;
use crate::symptom::Symptom;
use crate::target::Target;
use crate::trial::{Lost, Trial};

/// A tool that has put the servers out of step this often gets no more restarts of its own.
const MAX_DRIFTS: usize = 4;
/// How many calls of a divergence are made again without its trigger, in search of another behind it.
const MAX_CHECKS: usize = 3;
const MAX_CHANGES: usize = 32;

pub(crate) struct Search<'a> {
    pub(crate) session: &'a Session,
    pub(crate) pool: &'a Pool,
    pub(crate) progress: &'a Progress,
    pub(crate) clock: Clock,
    pub(crate) ran_out_of_time: bool,
    pub(crate) targets: Vec<Target>,
    pub(crate) divergences: Vec<Divergence>,
    /// Where the search goes on.
    pub(crate) servers: ServerSet,
    /// Servers that have only ever been read.
    pub(crate) untouched: Option<ServerSet>,
    /// Servers whose state no longer matters, on which writes are tried out.
    pub(crate) scratch: Option<ServerSet>,
    /// Every call that `servers` have had. The current episode's start at `episode_start`.
    pub(crate) history: Vec<Call>,
    pub(crate) episode_start: usize,
    /// The episode must not go on, since the servers' states may now differ.
    pub(crate) is_episode_over: bool,
    /// The same holds of what a new episode does not undo.
    pub(crate) has_drifted: bool,
    /// The next episode gets fresh servers.
    pub(crate) wants_fresh: bool,
    /// Some answers have changed from one pass to the next.
    pub(crate) has_volatile_values: bool,
    /// Calls that an answer has suggested, such as for its next page.
    pub(crate) follow_ups: VecDeque<Call>,
    /// They wait for the end, since they are likely to put the servers out of step.
    pub(crate) invalid_writes: Vec<Call>,
    pub(crate) known: KnownValues,
    pub(crate) scene: Scene,
    pub(crate) rng: Rng,
    /// What every step adds to the run's `compare`.
    pub(crate) compare: CompareSettings,
    /// The cases that `accept` entries name exactly.
    accepted_cases: HashSet<String>,
}

impl<'a> Search<'a> {
    /// It has no targets yet, and no servers.
    pub(crate) fn new(
        session: &'a Session,
        pool: &'a Pool,
        progress: &'a Progress,
        clock: Clock,
        seed: u64,
    ) -> Self {
        let entries = session.settings().accept.iter();
        Self {
            accepted_cases: entries.filter_map(|entry| entry.case.clone()).collect(),
            session,
            clock,
            ran_out_of_time: false,
            targets: Vec::new(),
            divergences: Vec::new(),
            servers: ServerSet::default(),
            untouched: None,
            scratch: None,
            pool,
            progress,
            history: Vec::new(),
            episode_start: 0,
            is_episode_over: false,
            has_drifted: false,
            wants_fresh: false,
            has_volatile_values: false,
            follow_ups: VecDeque::new(),
            invalid_writes: Vec::new(),
            known: KnownValues::default(),
            scene: Scene::default(),
            rng: Rng::new(seed, ""),
            compare: CompareSettings::default(),
        }
    }

    /// Makes the next call of the episode.
    pub(crate) async fn call(&mut self, call: Call) -> Result<Trial, Lost> {
        self.clock.hold_at_end().await;
        self.progress.count_call();
        self.history.push(call);
        let mut trial =
            Trial::run(self.session, &self.servers, self.latest(), &self.compare).await?;
        if self.has_new_requests(&trial) {
            let again =
                Trial::run(self.session, &self.servers, self.latest(), &self.compare).await?;
            self.ignore_strays(&trial, &again);
            trial = again;
        }
        // A server that answers from its cache has not met the varied reply.
        if trial.last().variation.is_some() && !trial.has_reached_api() {
            return Ok(trial);
        }
        self.remember(&mut trial);
        if self.new_symptoms(&trial).any(|one| one.may_be_volatile()) {
            trial.repeat(self.session, &self.servers).await?;
            self.has_volatile_values |= !trial.judged.comparison.suggested_compare.is_empty();
        }
        if self.new_symptoms(&trial).next().is_some() && self.differs_by_ids_alone(&trial).await? {
            return Ok(trial);
        }
        match trial.last().variation {
            // It says nothing about which inputs are good.
            Some(_) => self.targets[trial.last().target]
                .evidence
                .add_varied(&trial),
            None => self.learn(&trial),
        }
        self.note_guess(&trial);
        self.account_for(&trial).await?;
        Ok(trial)
    }

    /// The latest call, after the others of its episode.
    fn latest(&self) -> Sequence<'_> {
        let calls = &self.history[self.episode_start..];
        Sequence {
            targets: &self.targets,
            calls,
            first: calls.len() - 1,
        }
    }

    /// Those of the latest call that no divergence explains.
    fn new_symptoms(&self, trial: &Trial) -> impl Iterator<Item = Symptom> {
        let all = self.symptoms(trial).into_iter();
        all.filter(|symptom| self.divergence_for(symptom, &self.history).is_none())
    }

    /// Whether a read differs only because each server got its own id, as when the tool splits any
    /// text. The servers then agree on each of those ids, if all of them are sent the same one.
    async fn differs_by_ids_alone(&self, trial: &Trial) -> Result<bool, Lost> {
        let (call, episode) = (trial.last(), &self.history[self.episode_start..]);
        let ids = episode.iter().flat_map(|earlier| &earlier.made_up);
        let ids = Vec::from_iter(ids.filter(|made| made.differs() && made.is_in(&call.input)));
        if ids.is_empty() || self.targets[call.target].changes_state() || !trial.has_succeeded() {
            return Ok(false);
        }
        for side in 0..trial.judged.results.len() {
            let sent = |input, made: &&MadeUp| made.as_sent_to(side, "", &input);
            let input = ids.iter().fold(call.input.clone(), sent);
            let alone = Sequence {
                targets: &self.targets,
                calls: &[Call {
                    variation: call.variation.clone(),
                    ..Call::new(&self.targets, call.target, input)
                }],
                first: 0,
            };
            let mut control = Trial::run(self.session, &self.servers, alone, &self.compare).await?;
            if !control.has_succeeded() {
                return Ok(false);
            }
            control.repeat(self.session, &self.servers).await?;
            if !self.symptoms(&control).is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Notes what the call changed and made up, for later calls and for the spare processes.
    fn remember(&mut self, trial: &mut Trial) {
        let (effect, answers) = (trial.effect(&self.targets), Vec::from_iter(trial.answers()));
        let made_up = match trial.has_succeeded() {
            true => MadeUp::all_in(&answers, &trial.last().input, effect != Effect::Nothing),
            false => Vec::new(),
        };
        let last = self.history.len() - 1;
        (self.history[last].effect, self.history[last].made_up) = (effect, made_up);
        trial.calls = vec![self.history[last].clone()];
        let has_ids = !trial.last().made_up.is_empty();
        if has_ids {
            trial.case = Rc::new(self.latest().case(self.session, &self.compare, true).1);
        }
        if has_ids || effect != Effect::Nothing || trial.case.steps.len() > 1 {
            self.servers.remember(&trial.case, &trial.judged);
        }
    }

    fn learn(&mut self, trial: &Trial) {
        self.note_api_call(trial);
        let call = trial.last();
        // Outside this episode, such an input would send every server the id that the first made up.
        let mut ids = self.history[self.episode_start..]
            .iter()
            .flat_map(|call| &call.made_up);
        let can_reuse = !ids.any(|made| made.is_in(&call.input));
        let target = &mut self.targets[call.target];
        let is_valid = target.breach(&call.input).is_none();
        let shared = trial.has_succeeded().then(|| shared_sightings(trial));
        target.evidence.add(trial, is_valid, shared.as_deref());
        if is_valid && can_reuse && (trial.had(Outcome::Success) || trial.has_got_made_up_reply()) {
            target.plan.succeeded(
                &call.input,
                shared.as_ref().map_or(0, |seen| seen.len() + 1),
            );
        } else if let Some(error) = trial
            .answers()
            .find_map(|one| one.error_text())
            .filter(|_| is_valid && can_reuse && target.plan.is_correcting())
        {
            target
                .evidence
                .add_refusal(target.plan.blamed(&call.input, &error), &error);
            target.plan.failed(&call.input, &error, &self.known);
        }
        let Some(shared) = shared else { return };
        for made in &call.made_up {
            self.scene.made_up(&target.title, &made.spellings());
        }
        if target.changes_state() {
            // What it stored may be asked for by name.
            self.known.learn(
                &target.title,
                sightings(&call.input).into_iter().filter(|_| can_reuse),
            );
            self.scene.stored(&target.title, &call.input);
        } else if target.overview.is_none()
            && target.list != List::Prompts
            && target.api_calls.is_empty()
        {
            target.overview = target
                .plan
                .overview()
                .filter(|input| target.can_send(input));
        }
        self.known.learn(&target.title, shared);
        let cursor = trial.answers().next().and_then(next_page);
        let next = cursor.and_then(|cursor| target.plan.with_cursor(&call.input, cursor));
        let next = next.filter(|input| *input != call.input);
        self.follow_ups
            .extend(next.map(|input| Call::new(&self.targets, call.target, input)));
    }

    /// The differences of the trial's last call that need a cause. Those of a case that an entry
    /// names exactly count too, so that other calls with its cause find it, and are excused with it.
    fn open_differences<'t>(
        &self,
        trial: &'t Trial,
    ) -> impl Iterator<Item = &'t Difference> + use<'t> {
        let case = &trial.judged.comparison;
        let is_named = self.accepted_cases.contains(&case.case_id);
        case.differences.iter().filter(move |one| {
            trial.is_whole()
                && one.step == Some(trial.last_step())
                && (one.fails() || (is_named && !one.cosmetic))
        })
    }

    /// Those of the trial's last call, each once.
    pub(crate) fn symptoms(&self, trial: &Trial) -> Vec<Symptom> {
        let mut all = Vec::new();
        for difference in self.open_differences(trial) {
            all.extend(
                Symptom::of(difference, trial, &self.targets)
                    .filter(|symptom| !all.contains(symptom)),
            );
        }
        // Where one side refuses a write, it is no news that its files and requests differ too.
        if all
            .iter()
            .any(|one| one.signature.relation == Relation::Outcome && one.signature.place == "$")
        {
            all.retain(|one| {
                one.signature.relation != Relation::Files && !one.signature.is_of_request_list()
            });
        }
        all
    }

    /// How the trial's last call changes the value that the symptom is about, if it has the symptom.
    pub(crate) fn change(&self, trial: &Trial, symptom: &Symptom) -> Option<String> {
        let plain = Some(Symptom {
            change: None,
            ..symptom.clone()
        });
        let difference = self
            .open_differences(trial)
            .find(|one| Symptom::of(one, trial, &self.targets) == plain)?;
        Some(Signature::change(
            difference,
            trial.answers().next()?.params.as_ref(),
        ))
    }

    pub(crate) fn divergence_for(&self, symptom: &Symptom, calls: &[Call]) -> Option<usize> {
        self.divergences
            .iter()
            .position(|divergence| divergence.explains(symptom, calls))
    }

    /// Finds a divergence for each symptom of the latest call: one that is known, or else a new one.
    async fn account_for(&mut self, trial: &Trial) -> Result<(), Lost> {
        let (mut symptoms, mut credited) = (self.symptoms(trial), BTreeSet::new());
        // A member such as a cursor tends to come and go with the items beside it.
        symptoms.sort_by_key(|symptom| symptom.signature.relation == Relation::Member);
        let first_new = self.divergences.len();
        let known = symptoms
            .iter()
            .filter_map(|symptom| self.divergence_for(symptom, &self.history));
        credited.extend(known);
        for symptom in symptoms {
            // What else such a call shows will show again on another, if it has a cause of its own.
            let covers = |index: &usize| {
                let divergence = &self.divergences[*index];
                let is_new = *index >= first_new
                    && divergence.standing == Confirmation::Confirmed
                    && !divergence.is_habit();
                (divergence.is_odd() || is_new) && divergence.fails(&self.targets)
            };
            let is_covered = symptom.target.is_some() && credited.iter().any(covers);
            match self.divergence_for(&symptom, &self.history) {
                Some(known) => drop(credited.insert(known)),
                None if is_covered => {}
                None => credited.extend(self.investigate(symptom, trial, self.routes()).await?),
            }
        }
        for &index in &credited {
            self.credit(index, trial);
        }
        self.notice_drift(trial, &credited);
        Ok(())
    }

    fn credit(&mut self, index: usize, trial: &Trial) {
        let (call, divergence) = (trial.last(), &self.divergences[index]);
        let target = &self.targets[call.target];
        let wants_check =
            divergence.checks < MAX_CHECKS && divergence.is_odd() && !target.changes_state();
        if wants_check && call.traits != divergence.last().traits {
            let lacks_trigger = |input: &Json| {
                !divergence
                    .last()
                    .traits
                    .is_subset(&target.plan.traits(input))
                    && target.breach(input).is_none()
                    && !target.is_new_input(input)
                    && target.plan.admits(input, &self.known)
            };
            let nearest = smaller(&call.input)
                .take(200)
                .filter(lacks_trigger)
                .max_by_key(|input| input.to_string().len());
            self.follow_ups
                .extend(nearest.map(|input| Call::new(&self.targets, call.target, input)));
        }
        let is_watched = divergence.symptom.signature.relation == Relation::Value
            && divergence.accepted(&self.targets).is_some();
        let change = is_watched
            .then(|| self.change(trial, &divergence.symptom))
            .flatten();
        let divergence = &mut self.divergences[index];
        divergence.checks += usize::from(wants_check && call.traits != divergence.last().traits);
        divergence.calls += 1;
        divergence.targets.insert(call.target);
        if let Some(change) = change.filter(|change| {
            divergence.changes.len() < MAX_CHANGES || divergence.changes.contains_key(change)
        }) {
            let episode = &self.history[self.episode_start..];
            divergence
                .changes
                .entry(change)
                .or_insert_with(|| (0, episode.to_vec()))
                .0 += 1;
        }
    }

    /// Ends the episode after a write that the servers took differently, so that later reads are not blamed.
    fn notice_drift(&mut self, trial: &Trial, credited: &BTreeSet<usize>) {
        let (call, case) = (trial.last(), &trial.judged.comparison);
        let is_one_sided = call.effect != Effect::Nothing
            && case
                .differences
                .iter()
                .any(|one| one.kind == DifferenceKind::Outcome && one.path == "$");
        let is_read_back = self.targets[call.target].overview.is_some();
        // What every write shows, as when ids start from another number, no restart would undo.
        let is_drift = |divergence: &&Divergence| match call.effect {
            Effect::Nothing => {
                is_read_back
                    && !divergence.is_habit()
                    && (divergence.is_odd() || divergence.earlier().len() > 1)
            }
            _ => divergence.is_odd(),
        };
        let divergence = credited
            .iter()
            .map(|index| &self.divergences[*index])
            .find(is_drift);
        let episode = &self.history[self.episode_start..];
        let write = episode.iter().rfind(|call| call.effect != Effect::Nothing);
        let Some(write) = write.filter(|_| is_one_sided || divergence.is_some()) else {
            return;
        };
        self.is_episode_over = true;
        if write.effect == Effect::Hidden {
            let own = divergence.and_then(|divergence| {
                divergence
                    .trigger
                    .iter()
                    .rfind(|part| part.target == write.target)
            });
            let target = &mut self.targets[write.target];
            let trigger = own
                .or(is_one_sided.then_some(write))
                .filter(|part| part.is_odd());
            target
                .avoided
                .extend(trigger.map(|part| Traits::clone(&part.traits)));
            target.drifts += 1;
            self.wants_fresh |=
                target.drifts <= MAX_DRIFTS && target.breach(&write.input).is_none();
            self.has_drifted = true;
        }
    }
}
