//! Finds where servers differ, with no cases written: `parity diff`.
//!
//! It compares what they list (`surface`), sends each `target` generated inputs (`search`), shrinks
//! and folds what diverges (`cause`), and tries each cause again from a fresh start (`confirm`).

mod categories;
mod cause;
mod confirm;
mod evidence;
mod fixture;
mod save;
mod search;
mod surface;
mod target;
mod tell;
mod trial;

use std::time::{Duration, Instant};

use futures_util::future::LocalBoxFuture;
use mcp_parity_model::{Event, Report};
use mcp_parity_runner::Session;
use mcp_parity_spec::Spec;

pub use save::divergence_specs;
use search::Search;

/// How far to look.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    pub seed: u64,
    /// For each tool. Shrinking and confirming take further calls.
    pub max_calls: usize,
    /// For generating and shrinking. What was found by then is still confirmed.
    pub max_time: Duration,
    /// Their inputs are tried first, and they tell each tool's category.
    pub specs: Vec<Spec>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            max_calls: 200,
            max_time: Duration::from_secs(300),
            specs: Vec::new(),
        }
    }
}

/// Compares the session's servers, and ends it. Its listener hears how that goes.
pub async fn diff(mut session: Session, options: &Options) -> Report {
    explore(&mut session, options).await;
    session.finish()
}

/// As [`diff`], for a caller that ends the session itself.
pub fn explore<'a>(session: &'a mut Session, options: &'a Options) -> LocalBoxFuture<'a, ()> {
    Box::pin(async move {
        let interrupt = session.interruption();
        let Some(servers) = interrupt.run_until_cancelled(session.start_servers()).await else {
            return;
        };
        if servers.0.len() < 2 {
            return tell::too_few(session);
        }
        let listing = surface::compare(session, &servers, &options.specs);
        let Some(Some(surface)) = interrupt.run_until_cancelled(listing).await else {
            return;
        };
        let targets = target::all(session, &surface, options);
        let calls = (!targets.is_empty()).then_some(Event::Running {
            revision: surface.revision,
            cases: None,
        });
        calls.into_iter().for_each(|event| session.emit(event));
        let deadline = Instant::now().checked_add(options.max_time);
        let mut search = Search::new(session, servers, targets, deadline);
        interrupt.run_until_cancelled(search.run()).await;
        tell::findings(search, options.seed);
    })
}
