//! Repeats cases against the clock, on one fresh process of one server.

mod stopwatch;
mod subject;
mod wave;

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use mcp_parity_model::CaseResult;
use mcp_parity_spec::{Scope, StepAction};
use tokio::time::sleep;

use super::CaseRun;
use super::attempt::Attempt;
use super::slot::{ServerSlot, named_dir};
use super::worker::{Prologue, after_all, before_all, play, play_isolated};
use crate::{Server, Session};
pub(super) use stopwatch::Stopwatch;
pub use subject::BenchCase;
use wave::Wave;

/// How often memory is read during a warm-up, to see the children that do not last.
const MEMORY_POLL: Duration = Duration::from_millis(10);

/// Why a repeat gave no time.
#[derive(Debug)]
pub enum RepeatFailure {
    Interrupted,
    /// The result that takes the place of the one that had passed.
    Failed(Box<CaseResult>),
}

/// One server's turn to be measured, in a process, a workspace and a state of its own.
pub struct TimedServer {
    slot: ServerSlot,
    startup: Duration,
    /// That of the spec whose `afterAll` is still to run.
    prologue: Option<Prologue>,
    /// In bytes; 0 until it is known.
    peak_memory: AtomicU64,
}

impl Session {
    /// Starts a server that was ready before. If it fails to, the report says why.
    pub async fn begin_turn(&self, server: &Arc<Server>) -> Option<TimedServer> {
        let revision = server.newest_ready_revision()?;
        server.log().is_repeating = true;
        let connection = self
            .until_interrupted(server.start_fresh(revision))
            .await?
            .ok()?;
        Some(TimedServer {
            startup: connection.startup,
            slot: ServerSlot::around(connection, false),
            prologue: None,
            peak_memory: AtomicU64::new(0),
        })
    }
}

impl TimedServer {
    /// From its launch to its first useful answer. Absent for a server that parity did not launch.
    pub fn startup(&self) -> Option<Duration> {
        let is_launched = self.slot.server.implementation().is_launched();
        is_launched.then_some(self.startup)
    }

    /// The most that its process tree has needed so far, in bytes, where the system tells.
    pub fn peak_memory(&self) -> Option<u64> {
        self.read_memory(&self.slot);
        Some(self.peak_memory.load(Ordering::Relaxed)).filter(|bytes| *bytes > 0)
    }

    fn read_memory(&self, slot: &ServerSlot) {
        let bytes = slot.peak_memory().unwrap_or(0);
        self.peak_memory.fetch_max(bytes, Ordering::Relaxed);
    }

    /// Runs the `beforeAll` of the subject's spec, unless it has run or the case has its own.
    pub async fn enter(&mut self, subject: &BenchCase<'_>) {
        if self.slot.server.implementation().isolate {
            self.slot.stop().await;
        } else if self.prologue.is_none() && !subject.is_isolated() {
            self.prologue = Some(before_all(&self.slot, subject.spec).await);
        }
    }

    /// Runs the `afterAll` that is due. Its failure is told through `last`.
    pub async fn leave(&mut self, last: &BenchCase<'_>) -> Result<(), RepeatFailure> {
        let Some(prologue) = self.prologue.take() else {
            return Ok(());
        };
        match after_all(&self.slot, last.spec, prologue).await {
            failures if failures.is_empty() => Ok(()),
            failures => Err(last.failure_of(CaseRun::unable(failures))),
        }
    }

    /// Plays the case once, and reads the server's memory meanwhile.
    pub async fn warm_up(&self, subject: &BenchCase<'_>) -> Result<(), RepeatFailure> {
        self.repeat(subject, true).await.map(drop)
    }

    /// Plays the case once, and tells how long the server took over its steps.
    pub async fn time(&self, subject: &BenchCase<'_>) -> Result<Duration, RepeatFailure> {
        self.repeat(subject, false).await
    }

    async fn repeat(
        &self,
        subject: &BenchCase<'_>,
        polls: bool,
    ) -> Result<Duration, RepeatFailure> {
        if self.slot.server.context.interrupt.is_cancelled() {
            return Err(RepeatFailure::Interrupted);
        }
        let play_on = async |slot: &ServerSlot, prologue: &Prologue| {
            let mut playing = pin!(play(
                slot,
                subject.case,
                prologue,
                true,
                Some(Stopwatch::default())
            ));
            loop {
                tokio::select! {
                    played = &mut playing => break played,
                    () = async { sleep(MEMORY_POLL).await }, if polls => self.read_memory(slot),
                }
            }
        };
        let run = match self.prologue.as_ref().filter(|_| !subject.is_isolated()) {
            Some(prologue) => play_on(&self.slot, prologue).await,
            None => {
                let play = async |own: &ServerSlot, prologue: &Prologue| {
                    let run = play_on(own, prologue).await;
                    self.read_memory(own);
                    run
                };
                play_isolated(&self.slot, subject.spec, subject.case, play).await
            }
        };
        let time = run.server_time;
        subject.check(run).map(|()| time)
    }

    /// Plays the case `repeats` times with `concurrency` requests in flight, and tells for how
    /// long any was. All repeats are set up first, and take each step together.
    ///
    /// Only for a subject that [may overlap](Subject::may_overlap), once it has been entered.
    pub async fn time_overlapped(
        &self,
        subject: &BenchCase<'_>,
        repeats: usize,
        concurrency: usize,
    ) -> Result<Duration, RepeatFailure> {
        let (slot, case) = (&self.slot, subject.case);
        let scope = match &self.prologue {
            Some(Err(failures)) => {
                return Err(subject.failure_of(CaseRun::unable(failures.clone())));
            }
            Some(Ok(scope)) => scope.clone(),
            None => Scope::default(),
        };
        let mut attempts = Vec::new();
        while attempts.len() < repeats && attempts.last().is_none_or(Attempt::is_going_well) {
            let mut attempt = Attempt::of_case(slot, case, scope.clone(), false);
            attempt.dir = named_dir(
                &slot.environment,
                &format!("{}#{}", case.id, attempts.len()),
            );
            attempt.stopwatch = Some(Stopwatch::default());
            attempt.begin(case).await;
            attempts.push(attempt);
        }
        let mut time = Duration::ZERO;
        for (index, step) in case.steps.iter().enumerate() {
            if !attempts.iter().all(Attempt::is_going_well) {
                break;
            }
            if matches!(step.action, StepAction::Action(_)) {
                for attempt in &mut attempts {
                    attempt.take_step(index, step).await;
                }
                continue;
            }
            let (wave, tickets) = Wave::new(attempts.len(), concurrency);
            let steps = attempts.iter_mut().zip(tickets);
            join_all(steps.map(async |(attempt, ticket)| {
                attempt.stopwatch = Some(Stopwatch::holding(ticket));
                attempt.take_step(index, step).await;
                // A step that sent nothing must not hold up the others.
                attempt.stopwatch = Some(Stopwatch::default());
            }))
            .await;
            time += wave.span();
        }
        let mut runs = Vec::new();
        for attempt in attempts {
            runs.push(attempt.finish(case).await);
        }
        // The others only stopped short because of it.
        runs.sort_by_key(|run| !(run.cut_short || run.status.fails()));
        let checked = runs.into_iter().try_for_each(|run| subject.check(run));
        checked.map(|()| time)
    }

    /// Ends the process in good order.
    pub async fn stop(self) {
        self.slot.stop().await;
    }
}
