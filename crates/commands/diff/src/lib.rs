//! Finds where servers differ, with no cases written: `parity diff`.
//!
//! It compares what they list (`surface`), and sends each `target` generated calls in short episodes
//! (`schedule`, `search`), on several sets of servers at once (`branch`).
//! A new `symptom` is reproduced from a fresh start (`investigate`) and made
//! small (`shrink`). That gives a `divergence`, and divergences are grouped into causes (`group`, `tell`).

mod branch;
mod call;
mod categories;
mod clock;
mod divergence;
mod evidence;
mod fixture;
mod given;
mod group;
mod investigate;
mod made_up;
mod pool;
mod progress;
mod role;
mod save;
mod schedule;
mod search;
mod sequence;
mod shrink;
mod surface;
mod symptom;
mod target;
mod tell;
mod trial;
mod upstream;

use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use mcp_parity_model::{Event, Object, Report};
use mcp_parity_runner::Session;
use mcp_parity_schema::KnownValues;
use mcp_parity_spec::{Spec, SpecDraft};

use clock::Clock;
use pool::Pool;
use progress::Progress;
use search::Search;

/// How far to look.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    pub seed: u64,
    /// For each tool alone. Sequences, reading back and shrinking take further calls.
    pub max_calls: usize,
    /// For all of the run but building and installing the servers.
    pub max_time: Duration,
    /// Their inputs are tried first, and they tell each tool's category.
    pub specs: Vec<Spec>,
    /// The values that arguments always get, by `NAME` or `TOOL.NAME`.
    pub args: Object,
    /// A tool whose API gave only made-up replies is no gap.
    pub requests_only: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            max_calls: 200,
            max_time: Duration::from_secs(300),
            specs: Vec::new(),
            args: Object::new(),
            requests_only: false,
        }
    }
}

/// Compares the session's servers, and ends it. Its listener hears how that goes.
pub async fn diff(mut session: Session, options: &Options) -> Report {
    explore(&mut session, options).await;
    session.finish()
}

/// As [`diff`], for a caller that ends the session itself. Gives what diverged as specs.
pub fn explore<'a>(
    session: &'a mut Session,
    options: &'a Options,
) -> LocalBoxFuture<'a, Vec<SpecDraft>> {
    Box::pin(async move { search(session, options).await.unwrap_or_default() })
}

async fn search(session: &mut Session, options: &Options) -> Option<Vec<SpecDraft>> {
    let interrupt = session.interruption();
    let servers = interrupt
        .run_until_cancelled(session.start_servers())
        .await?;
    if servers.0.len() < 2 {
        tell::too_few(session);
        return None;
    }
    let clock = Clock::start(options.max_time, &session.server_records());
    let listing = surface::compare(session, &servers, &options.specs);
    let surface = interrupt.run_until_cancelled(listing).await??;
    let mut targets = target::all(session, &surface, options);
    if !targets.is_empty() {
        session.emit(Event::Running {
            revision: surface.revision,
            cases: None,
        });
    }
    let (mut known, mut unread_files) = (KnownValues::default(), Vec::new());
    for server in &servers.0 {
        unread_files = fixture::learn(server.workspace(), &mut known);
    }
    given::give(session, &mut targets, &known, options);

    let ((pool, refill), progress) = (Pool::new(&servers), Progress::default());
    let mut search = Search::new(session, &pool, &progress, clock, options.seed);
    (search.servers, search.targets, search.known) = (servers, targets, known);
    search.compare.ignore_files = unread_files;
    let (mut branches, mut is_lost) = (Vec::new(), false);
    let run = Box::pin(async {
        is_lost = search.run(&mut branches).await.is_err();
        pool.stop().await;
    });
    tokio::select! {
        biased;
        () = interrupt.cancelled() => {}
        () = clock.run_out() => search.ran_out_of_time = true,
        () = run => {}
        never = refill => match never {},
    }
    search.merge(&mut branches);
    let Search {
        targets,
        divergences,
        compare,
        ran_out_of_time,
        ..
    } = search;
    if is_lost {
        session.mark_incomplete();
    }
    let specs = tell::all(session, targets, &divergences, &compare, options);
    if ran_out_of_time {
        session.notify("--max-time ran out before every tool had had its calls.");
    }
    Some(specs)
}
