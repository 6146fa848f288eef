//! Measures servers side by side: `parity bench`.
//!
//! It first runs the cases as `parity test` does, and makes a `plan` of those that were answered
//! rightly. Then it repeats them in `rounds`, keeps their `samples`, and draws its `conclusion`.

mod conclusion;
mod interval;
mod plan;
mod rounds;
mod samples;

use mcp_parity_runner::Session;
use mcp_parity_spec::Spec;

pub use conclusion::conclude;
pub use samples::Measurements;

/// How much to measure, and what to hold it against.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// Each has a fresh process of each server. At least two, for there to be a spread.
    pub rounds: usize,
    /// The timed repeats of a case in each round.
    pub runs: usize,
    /// The untimed repeats before them.
    pub warmup: usize,
    pub concurrency: usize,
    /// The index of the server that the others are held against.
    pub reference: usize,
    /// How many times as long as the reference a server may take.
    pub max_slowdown: Option<f64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            rounds: 10,
            runs: 20,
            warmup: 5,
            concurrency: 1,
            reference: 0,
            max_slowdown: None,
        }
    }
}

/// Checks and then measures the selected cases of `specs`, of which there are `cases`.
/// If this is dropped early, `measurements` holds what was measured until then.
pub async fn measure(
    session: &mut Session,
    specs: &[Spec],
    cases: usize,
    options: &Options,
    measurements: &mut Measurements,
) {
    session.test(specs.to_vec(), Some(cases)).await;
    let plan = plan::of(session, specs, options.reference, measurements);
    rounds::run(session, &plan, options, measurements).await;
}
