//! Gives each server a turn in each round, alone on the machine.

use std::time::Duration;

use mcp_parity_model::Event;
use mcp_parity_runner::{BenchCase, RepeatFailure, Session, TimedServer};

use crate::Options;
use crate::plan::PlannedCase;
use crate::samples::{Measurements, RoundSamples};

/// How many repeats are set up at once for each that is in flight. A slot that frees is then filled
/// again, and the answers that wait to be judged stay few.
const WAVE_DEPTH: usize = 4;

/// Who is measured, and when.
#[derive(Clone, Copy)]
struct RoundTurn {
    round: usize,
    server: usize,
}

/// A setback, and the words that say when it came.
type Mishap = (RepeatFailure, String);

pub(crate) async fn run(
    session: &mut Session,
    plan: &[Vec<PlannedCase<'_>>],
    options: &Options,
    measurements: &mut Measurements,
) {
    let mut order = Vec::from_iter(0..plan.len());
    for round in 0..options.rounds {
        order.retain(|server| measurements.is_measuring(*server));
        if order.is_empty() || session.interruption().is_cancelled() {
            return;
        }
        session.emit(Event::Measuring {
            round: round + 1,
            rounds: options.rounds,
            cases: plan.iter().map(Vec::len).max().unwrap_or(0),
        });
        for &server in &order {
            let slot = RoundTurn { round, server };
            take_turn(session, slot, &plan[server], options, measurements).await;
        }
        order.rotate_left(1);
    }
}

async fn take_turn(
    session: &mut Session,
    slot: RoundTurn,
    tasks: &[PlannedCase<'_>],
    options: &Options,
    measurements: &mut Measurements,
) {
    let (server, interrupt) = (
        session.servers()[slot.server].clone(),
        session.interruption(),
    );
    let Some(mut turn) = session.begin_turn(&server).await else {
        measurements.servers[slot.server].is_lost = true;
        return;
    };
    measurements.servers[slot.server].add_start(turn.startup());
    for of_spec in tasks.chunk_by(|a, b| a.spec == b.spec) {
        let mut last = None;
        for task in of_spec {
            if interrupt.is_cancelled() || !measurements.is_timed(task.number, slot.server) {
                continue;
            }
            session.emit(Event::CaseStarted {
                implementation: server.id(),
                case_id: task.id,
            });
            turn.enter(&task.subject).await;
            last = Some(task);
            let timed = repeat(&turn, &task.subject, options).await;
            session.emit(Event::CaseFinished {
                implementation: server.id(),
                failed: matches!(timed, Err((RepeatFailure::Failed(_), _))),
            });
            match timed {
                Ok(batch) => measurements.add(task.number, slot.server, slot.round, batch),
                Err(mishap) => give_up(session, slot, task, mishap, measurements),
            }
        }
        if let Some(task) = last
            && let Err(setback) = turn.leave(&task.subject).await
        {
            let mishap = (setback, "after its repeats".to_owned());
            give_up(session, slot, task, mishap, measurements);
        }
    }
    if !interrupt.is_cancelled() {
        measurements.servers[slot.server].add_peak(turn.peak_memory());
    }
    turn.stop().await;
}

async fn repeat(
    turn: &TimedServer,
    subject: &BenchCase<'_>,
    options: &Options,
) -> Result<RoundSamples, Mishap> {
    // A process that serves one repeat cannot be warmed.
    let warmup = match subject.is_isolated() {
        true => options.warmup.min(1),
        false => options.warmup,
    };
    let at = |repeat: usize| {
        move |setback| match repeat {
            1.. if !subject.is_isolated() => {
                let advice = "a case that needs a fresh process takes `isolate: true`";
                (setback, format!("at repeat {} ({advice})", repeat + 1))
            }
            _ => (setback, format!("at repeat {}", repeat + 1)),
        }
    };
    for repeat in 0..warmup {
        turn.warm_up(subject).await.map_err(at(repeat))?;
    }
    let mut times = Vec::with_capacity(options.runs);
    for repeat in warmup..warmup + options.runs {
        times.push(turn.time(subject).await.map_err(at(repeat))?);
    }
    if options.concurrency == 1 || !subject.may_overlap() {
        return Ok(RoundSamples {
            concurrency: 1,
            throughput: rate(times.len(), times.iter().sum()),
            times,
        });
    }
    Ok(RoundSamples {
        concurrency: options.concurrency,
        throughput: overlap(turn, subject, options).await?,
        times,
    })
}

async fn overlap(
    turn: &TimedServer,
    subject: &BenchCase<'_>,
    options: &Options,
) -> Result<f64, Mishap> {
    let concurrency = options.concurrency;
    let wave = WAVE_DEPTH * concurrency;
    let (waves, mut time) = (options.runs.div_ceil(wave), Duration::ZERO);
    // The first opens the connections and the workers that the others use.
    let warmup = options.warmup.min(1);
    for number in 0..warmup + waves {
        let timed = turn.time_overlapped(subject, wave, concurrency).await;
        let taken = timed.map_err(|setback| {
            let advice = "a case that must not overlap takes `serial: true`";
            (setback, format!("with {concurrency} at once ({advice})"))
        })?;
        if number >= warmup {
            time += taken;
        }
    }
    Ok(rate(waves * wave, time))
}

fn rate(repeats: usize, time: Duration) -> f64 {
    repeats as f64 / time.max(Duration::from_nanos(1)).as_secs_f64()
}

/// A case that fails even once has no time: its earlier samples go too.
fn give_up(
    session: &mut Session,
    slot: RoundTurn,
    task: &PlannedCase<'_>,
    (setback, when): Mishap,
    measurements: &mut Measurements,
) {
    if let RepeatFailure::Failed(result) = setback
        && measurements.is_timed(task.number, slot.server)
    {
        session.replace_result(*result);
        let reason = format!(
            "it passed at first, and failed in round {} {when}",
            slot.round + 1
        );
        measurements.cases[task.number].servers[slot.server] = Err(reason);
    }
}
