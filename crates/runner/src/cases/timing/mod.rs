//! Repeats cases against the clock, on one fresh process of one server.

mod stopwatch;
mod subject;
mod wave;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use mcp_parity_model::{CaseResult, Failure};
use mcp_parity_spec::{Scope, Spec, StepAction};

use super::CaseRun;
use super::attempt::Attempt;
use super::lane::{Prologue, after_all, before_all, is_isolated, not_started, own_stage};
use super::stage::{Stage, case_dir};
use crate::{Server, Session};
pub(super) use stopwatch::Stopwatch;
use subject::Subject;
use wave::Wave;

/// Why a repeat gave no time.
#[derive(Debug)]
pub enum Setback {
    Interrupted,
    /// The result that takes the place of the one that had passed.
    Failed(Box<CaseResult>),
}

/// One server's turn to be measured, in a process, a workspace and a state of its own.
pub struct Turn {
    stage: Stage,
    startup: Duration,
    /// That of the spec whose `afterAll` is still to run.
    prologue: Option<Prologue>,
}

impl Session {
    /// Starts a server that was ready before. If it fails to, the report says why.
    pub async fn begin_turn(&self, server: &Arc<Server>) -> Option<Turn> {
        let revision = server.newest_ready_revision()?;
        let starting = async {
            let place = server.new_place().await?;
            let profile = server.profile(&place)?;
            server.reconnect(&place, &profile, revision).await
        };
        server.ledger().is_repeating = true;
        let started = self.until_interrupted(starting).await?;
        let connection = started
            .inspect_err(|error| server.ledger().lose(error))
            .ok()?;
        Some(Turn {
            startup: connection.startup,
            stage: Stage::around(connection, false),
            prologue: None,
        })
    }
}

impl Turn {
    /// From its launch to its first useful answer. Absent for a server that parity did not launch.
    pub fn startup(&self) -> Option<Duration> {
        let is_launched = self.stage.server.implementation().is_launched();
        is_launched.then_some(self.startup)
    }

    /// Runs the `beforeAll` of the subject's spec, unless it has run or the case has its own.
    pub async fn enter(&mut self, subject: &Subject<'_>) {
        if self.stage.server.implementation().isolate {
            self.stage.stop().await;
        } else if self.prologue.is_none() && !is_isolated(&self.stage.server, subject.case) {
            self.prologue = Some(before_all(&self.stage, subject.spec).await);
        }
    }

    /// Runs the `afterAll` that is due. Its failure is told through `last`.
    pub async fn leave(&mut self, last: &Subject<'_>) -> Result<(), Setback> {
        let Some(prologue) = self.prologue.take() else {
            return Ok(());
        };
        match after_all(&self.stage, last.spec, prologue).await {
            failures if failures.is_empty() => Ok(()),
            failures => Err(last.setback(unable(failures))),
        }
    }

    /// Plays the case once, and tells how long the server took over its steps.
    pub async fn time(&self, subject: &Subject<'_>) -> Result<Duration, Setback> {
        let (server, spec) = (&self.stage.server, subject.spec);
        if server.context.interrupt.is_cancelled() {
            return Err(Setback::Interrupted);
        }
        let (run, time) = match &self.prologue {
            Some(prologue) if !is_isolated(server, subject.case) => {
                play(&self.stage, subject, prologue).await
            }
            _ => self.play_isolated(spec, subject).await,
        };
        subject.check(run).map(|()| time)
    }

    async fn play_isolated(&self, spec: &Spec, subject: &Subject<'_>) -> (CaseRun, Duration) {
        let own = match own_stage(&self.stage, subject.case).await {
            Ok(own) => own,
            Err(error) => return (not_started(&error), Duration::ZERO),
        };
        let prologue = before_all(&own, spec).await;
        let (mut run, time) = play(&own, subject, &prologue).await;
        run.fail_to_run(after_all(&own, spec, prologue).await);
        own.stop().await;
        (run, time)
    }

    /// Plays the case `repeats` times with `concurrency` requests in flight, and tells for how
    /// long any was. All repeats are set up first, and take each step together.
    ///
    /// Only for a subject that [may overlap](Subject::may_overlap), once it has been entered.
    pub async fn time_overlapped(
        &self,
        subject: &Subject<'_>,
        repeats: usize,
        concurrency: usize,
    ) -> Result<Duration, Setback> {
        let (stage, case) = (&self.stage, subject.case);
        let scope = match &self.prologue {
            Some(Err(failures)) => return Err(subject.setback(unable(failures.clone()))),
            Some(Ok(scope)) => scope.clone(),
            None => Scope::default(),
        };
        let mut attempts = Vec::new();
        while attempts.len() < repeats && attempts.last().is_none_or(Attempt::is_going_well) {
            let mut attempt = Attempt::of_case(stage, case, scope.clone(), false);
            attempt.dir = case_dir(&stage.place, &format!("{}#{}", case.id, attempts.len()));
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
        self.stage.stop().await;
    }
}

async fn play(stage: &Stage, subject: &Subject<'_>, prologue: &Prologue) -> (CaseRun, Duration) {
    let scope = match prologue {
        _ if stage.server.context.interrupt.is_cancelled() => {
            return (CaseRun::halted(), Duration::ZERO);
        }
        Ok(scope) => scope.clone(),
        Err(failures) => return (unable(failures.clone()), Duration::ZERO),
    };
    let mut attempt = Attempt::of_case(stage, subject.case, scope, true);
    attempt.stopwatch = Some(Stopwatch::default());
    attempt.begin(subject.case).await;
    attempt.take_steps(subject.case).await;
    let time = attempt.stopwatch.take().unwrap_or_default().elapsed();
    (attempt.finish(subject.case).await, time)
}

fn unable(failures: Vec<Failure>) -> CaseRun {
    let mut run = CaseRun::new();
    run.fail_to_run(failures);
    run
}
