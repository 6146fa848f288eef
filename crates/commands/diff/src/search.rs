//! Sends the generated calls, and shrinks those that diverge.

use std::collections::{BTreeSet, HashSet};
use std::time::Instant;

use mcp_parity_model::{Json, Outcome};
use mcp_parity_runner::{ServerSet, Session};
use mcp_parity_schema::{KnownValues, sightings, smaller};

use crate::cause::{Cause, Confirmation, Symptom};
use crate::evidence::shared_sightings;
use crate::fixture;
use crate::target::{GeneratedCall, Target};
use crate::trial::{Lost, Trial};

/// The targets take turns, so that each learns from the others' answers and all share the time.
const FIRST_TURN: usize = 4;
const LONGEST_TURN: usize = 32;
const MAX_SHRINKING_CALLS: usize = 200;
/// A crash costs a new process, and so counts as this many calls.
const CRASH_COST: usize = 20;
const MAX_RETRIES: usize = 3;
/// A target's further causes are told as they were found, and beyond the limit only counted.
const MAX_SHRUNK: usize = 12;
const MAX_CAUSES: usize = 25;

pub(crate) struct Search<'a> {
    pub(crate) session: &'a mut Session,
    pub(crate) servers: ServerSet,
    pub(crate) targets: Vec<Target>,
    pub(crate) causes: Vec<Cause>,
    /// Every call so far, in order.
    pub(crate) history: Vec<GeneratedCall>,
    pub(crate) ran_out_of_time: bool,
    known: KnownValues,
    deadline: Option<Instant>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(
        session: &'a mut Session,
        servers: ServerSet,
        targets: Vec<Target>,
        deadline: Option<Instant>,
    ) -> Self {
        let mut known = KnownValues::default();
        for server in &servers.0 {
            fixture::learn(server.workspace(), &mut known);
        }
        Self {
            session,
            servers,
            targets,
            causes: Vec::new(),
            history: Vec::new(),
            ran_out_of_time: false,
            known,
            deadline,
        }
    }

    pub(crate) async fn run(&mut self) {
        if self.generate().await.is_err() || self.confirm().await.is_err() {
            self.session.mark_incomplete();
        }
        std::mem::take(&mut self.servers).stop().await;
    }

    pub(crate) fn is_late(&self) -> bool {
        self.deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
    }

    async fn generate(&mut self) -> Result<(), Lost> {
        let mut length = FIRST_TURN;
        loop {
            let before = self.history.len();
            for target in 0..self.targets.len() {
                self.take_turn(target, length).await?;
            }
            if self.history.len() == before {
                return self.read_again().await;
            }
            length = LONGEST_TURN.min(2 * length);
        }
    }

    /// A tool with few inputs has had them all before the others stored anything.
    async fn read_again(&mut self) -> Result<(), Lost> {
        let wrote = |call: &GeneratedCall| self.targets[call.target].writes;
        let Some(last_write) = self.history.iter().rposition(wrote) else {
            return Ok(());
        };
        let mut reads = self.history[..last_write].to_vec();
        reads
            .retain(|call| !wrote(call) && self.targets[call.target].breach(&call.input).is_none());
        for call in reads {
            let target = &self.targets[call.target];
            if target.has_calls_left() && !self.is_late() {
                let trial = self.try_call(call).await?;
                self.learn(&trial);
                self.account_for(trial).await?;
            }
        }
        Ok(())
    }

    async fn take_turn(&mut self, target: usize, length: usize) -> Result<(), Lost> {
        let mut calls = Vec::new();
        while calls.len() < length {
            let Some(input) = self.next_input(target) else {
                break;
            };
            calls.push(GeneratedCall { target, input });
            let trial = self.try_call(calls[calls.len() - 1].clone()).await?;
            self.learn(&trial);
            self.account_for(trial).await?;
        }
        // Looking at the files around each call is slow, and a read-only tool changes none.
        if !calls.is_empty() && !self.targets[target].watched && self.servers.tidy().await {
            self.targets[target].watched = true;
            for call in calls {
                let trial = self.try_call(call).await?;
                self.account_for(trial).await?;
            }
        }
        Ok(())
    }

    fn next_input(&mut self, index: usize) -> Option<Json> {
        let is_late = self.is_late();
        let target = &mut self.targets[index];
        if !target.has_calls_left() {
            return None;
        }
        loop {
            let input = target.plan.next(&self.known)?;
            if target.can_send(&input) {
                self.ran_out_of_time |= is_late;
                return (!is_late).then_some(input);
            }
        }
    }

    async fn try_call(&mut self, call: GeneratedCall) -> Result<Trial, Lost> {
        self.history.push(call.clone());
        Trial::run(self.session, &self.servers, &self.targets, vec![call]).await
    }

    fn learn(&mut self, trial: &Trial) {
        let GeneratedCall { target, input } = trial.last();
        let target = &mut self.targets[*target];
        let is_valid = target.breach(input).is_none();
        let succeeded = || {
            trial
                .answers()
                .filter(|answer| answer.outcome == Outcome::Success)
        };
        let shared = (succeeded().count() == target.among.len()).then(|| shared_sightings(trial));
        target.evidence.add(trial, is_valid, shared.as_deref());
        if is_valid && succeeded().next().is_some() {
            target
                .plan
                .succeeded(input, shared.as_ref().map_or(0, |seen| seen.len() + 1));
        }
        if let Some(shared) = shared {
            self.known.learn(&target.title, shared);
            if target.writes {
                // What it stored may be asked for by name.
                self.known.learn(&target.title, sightings(input));
            }
        }
    }

    /// Finds a cause for each symptom of a trial: one that is known, or else a new one.
    async fn account_for(&mut self, trial: Trial) -> Result<(), Lost> {
        let GeneratedCall { target, input } = trial.last().clone();
        let mut credited = BTreeSet::new();
        for symptom in Symptom::all_of(&trial, &self.targets) {
            let alike = |causes: &[Cause], input: Option<&Json>| {
                let mut causes = causes.iter();
                causes.position(|cause| {
                    cause.shows(&symptom) && input.is_none_or(|input| cause.explains(input))
                })
            };
            let own = self
                .causes
                .iter()
                .filter(|cause| cause.trial.last().target == target)
                .count();
            let known = match alike(&self.causes, None) {
                Some(first)
                    if own >= MAX_SHRUNK
                        || !symptom.is_of_one_tool()
                        || !symptom.is_valid
                        || self.causes[first].retries >= MAX_RETRIES =>
                {
                    alike(&self.causes, Some(&input)).or(Some(first))
                }
                Some(first) => {
                    let explaining = alike(&self.causes, Some(&input));
                    self.causes[first].retries += usize::from(explaining.is_none());
                    explaining
                }
                None if own >= MAX_CAUSES => continue,
                None => None,
            };
            if let Some(known) = known {
                credited.insert(known);
                continue;
            }
            // It is on record before it is shrunk, in case the run is interrupted.
            self.causes.push(Cause {
                symptom: symptom.clone(),
                symptoms: Symptom::all_of(&trial, &self.targets),
                trial: trial.clone(),
                is_shrunk: false,
                standing: Confirmation::Seen,
                history: self.history.len() - 1,
                retries: 0,
                calls: 0,
                targets: BTreeSet::new(),
                absorbed: Vec::new(),
            });
            let new = self.causes.len() - 1;
            if own < MAX_SHRUNK {
                self.shrink(new).await?;
            }
            let earlier = alike(
                &self.causes[..new],
                Some(&self.causes[new].trial.last().input),
            );
            self.causes
                .truncate(if earlier.is_some() { new } else { new + 1 });
            credited.insert(earlier.unwrap_or(new));
        }
        for index in credited {
            self.causes[index].calls += 1;
            self.causes[index].targets.insert(target);
        }
        Ok(())
    }

    /// Takes each smaller input that keeps the symptom, until none does.
    async fn shrink(&mut self, index: usize) -> Result<(), Lost> {
        let (mut tried, mut spent) = (HashSet::new(), 0);
        'smaller: loop {
            let GeneratedCall {
                target,
                input: larger,
            } = self.causes[index].trial.last().clone();
            let breach = self.targets[target].breach(&larger);
            for input in smaller(&larger).take(4 * MAX_SHRINKING_CALLS) {
                let of = &self.targets[target];
                if !tried.insert(input.to_string())
                    || !of.plan.keeps_formats(&larger, &input)
                    || of.breach(&input) != breach
                    || !of.plan.admits(&input, &self.known)
                {
                    continue;
                }
                if spent >= MAX_SHRINKING_CALLS || self.is_late() {
                    return Ok(());
                }
                let trial = self.try_call(GeneratedCall { target, input }).await?;
                spent += match () {
                    () if trial.had(Outcome::NoReply) => MAX_SHRINKING_CALLS / 2,
                    () if trial.had(Outcome::Crash) => CRASH_COST,
                    () => 1,
                };
                let (symptoms, cause) = (
                    Symptom::all_of(&trial, &self.targets),
                    &mut self.causes[index],
                );
                if symptoms.contains(&cause.symptom) {
                    (cause.trial, cause.symptoms) = (trial, symptoms);
                    cause.history = self.history.len() - 1;
                    continue 'smaller;
                }
            }
            self.causes[index].is_shrunk = true;
            return Ok(());
        }
    }
}
