//! What has been measured, and the figures that it comes to.

use std::collections::BTreeMap;
use std::time::Duration;

use mcp_parity_model::{Figure, ServerFigures, Timing};
use mcp_parity_spec::Implementation;

/// All that a run has measured so far. It grows with the rounds, and not with the repeats.
#[derive(Debug, Default)]
pub struct Measurements {
    pub(crate) servers: Vec<ServerSamples>,
    pub(crate) cases: Vec<CaseSamples>,
}

#[derive(Debug)]
pub(crate) struct ServerSamples {
    pub(crate) id: String,
    /// It did not start for a round, and gets no further turn.
    pub(crate) is_lost: bool,
    starts: Vec<f64>,
    peaks: Vec<f64>,
    /// Why a figure can never be had.
    hindrance: Option<&'static str>,
}

#[derive(Debug)]
pub(crate) struct CaseSamples {
    pub(crate) id: String,
    /// For each server, or else why it is not timed.
    pub(crate) servers: Vec<Result<Samples, String>>,
}

/// One case on one server, in one round.
pub(crate) struct RoundSamples {
    pub(crate) times: Vec<Duration>,
    pub(crate) concurrency: usize,
    pub(crate) throughput: f64,
}

/// One case on one server.
#[derive(Debug, Default)]
pub(crate) struct Samples {
    all: Histogram,
    pub(crate) concurrency: usize,
    /// By their numbers.
    pub(crate) rounds: BTreeMap<usize, Round>,
}

#[derive(Debug)]
pub(crate) struct Round {
    pub(crate) median: f64,
    p99: f64,
    pub(crate) throughput: f64,
}

impl Measurements {
    pub(crate) fn is_timed(&self, case: usize, server: usize) -> bool {
        self.cases[case].servers[server].is_ok()
    }

    /// Whether the server has use for another turn.
    pub(crate) fn is_measuring(&self, server: usize) -> bool {
        let mut cases = 0..self.cases.len();
        !self.servers[server].is_lost && cases.any(|case| self.is_timed(case, server))
    }

    pub(crate) fn add(&mut self, case: usize, server: usize, round: usize, batch: RoundSamples) {
        if let Ok(samples) = &mut self.cases[case].servers[server] {
            samples.add(round, &batch);
        }
    }
}

impl ServerSamples {
    pub(crate) fn new(server: &Implementation) -> Self {
        let hindrance = if !server.is_launched() {
            Some("parity did not launch it, so its start-up and memory are not measured")
        } else if server.container.is_some() {
            Some("memory is not measured in a container")
        } else if cfg!(not(target_os = "linux")) {
            Some("memory is measured on Linux only")
        } else {
            None
        };
        Self {
            id: server.id.clone(),
            is_lost: false,
            starts: Vec::new(),
            peaks: Vec::new(),
            hindrance,
        }
    }

    pub(crate) fn add_start(&mut self, startup: Option<Duration>) {
        self.starts.extend(startup.map(milliseconds));
    }

    pub(crate) fn add_peak(&mut self, bytes: Option<u64>) {
        let bytes = bytes.filter(|_| self.hindrance.is_none());
        self.peaks.extend(bytes.map(|bytes| bytes as f64));
    }

    pub(crate) fn figures(&self) -> ServerFigures {
        let mut figures = ServerFigures::default();
        figures.implementation.clone_from(&self.id);
        figures.startup = figure(self.starts.iter().copied());
        figures.peak_memory = figure(self.peaks.iter().copied());
        let absence = match (&figures.startup, &figures.peak_memory) {
            (None, _) => Some("it was not measured"),
            (_, None) => Some("its memory was not measured"),
            _ => None,
        };
        figures.note = self.hindrance.or(absence).map(str::to_owned);
        figures
    }
}

impl Samples {
    pub(crate) fn add(&mut self, number: usize, batch: &RoundSamples) {
        let times = || batch.times.iter().copied().map(milliseconds);
        let mut own = Histogram::default();
        own.extend(times());
        self.all.extend(times());
        self.concurrency = batch.concurrency;
        if let (Some(median), Some(p99)) = (own.percentile(50), own.percentile(99)) {
            let round = Round {
                median,
                p99,
                throughput: batch.throughput,
            };
            self.rounds.insert(number, round);
        }
    }

    pub(crate) fn timing(&self) -> Timing {
        let rounds = || self.rounds.values();
        let over_all = |percent, own: fn(&Round) -> f64| {
            let mut figure = figure(rounds().map(own))?;
            figure.value = self.all.percentile(percent)?;
            Some(figure)
        };
        let mut timing = Timing::default();
        (timing.samples, timing.concurrency) = (self.all.count, self.concurrency);
        timing.median = over_all(50, |round| round.median);
        timing.p99 =
            over_all(99, |round| round.p99).filter(|_| timing.samples >= Timing::SAMPLES_FOR_P99);
        timing.throughput = figure(rounds().map(|round| round.throughput));
        timing.note = (timing.samples == 0).then(|| "the run did not get to it".to_owned());
        timing
    }
}

/// The median of the rounds' values, and their range.
fn figure(rounds: impl Iterator<Item = f64>) -> Option<Figure> {
    let mut figure = Figure::default();
    figure.rounds = rounds.map(three_digits).collect();
    let mut values = Histogram::default();
    values.extend(figure.rounds.iter().copied());
    figure.value = values.percentile(50)?;
    (figure.low, figure.high) = (values.percentile(0)?, values.percentile(100)?);
    Some(figure)
}

/// Never zero, so that it can be divided by.
fn milliseconds(time: Duration) -> f64 {
    time.as_nanos().max(1) as f64 / 1e6
}

pub(crate) fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

/// Counts positive values to three significant digits: at most 900 entries for a power of ten.
#[derive(Debug, Default)]
struct Histogram {
    /// By their bits, which sort as the values do.
    counts: BTreeMap<u64, usize>,
    count: usize,
}

impl Histogram {
    fn extend(&mut self, values: impl Iterator<Item = f64>) {
        for value in values {
            *self
                .counts
                .entry(three_digits(value).to_bits())
                .or_default() += 1;
            self.count += 1;
        }
    }

    /// By nearest rank: the least value that this share of all values does not exceed.
    fn percentile(&self, percent: usize) -> Option<f64> {
        let rank = (self.count * percent).div_ceil(100);
        let mut seen = 0;
        let found = self.counts.iter().find(|(_, count)| {
            seen += **count;
            seen >= rank
        });
        found.map(|(bits, _)| f64::from_bits(*bits))
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub(crate) fn batch(milliseconds: impl IntoIterator<Item = u64>) -> RoundSamples {
        RoundSamples {
            times: milliseconds
                .into_iter()
                .map(Duration::from_millis)
                .collect(),
            concurrency: 1,
            throughput: 1234.5,
        }
    }

    fn spread(figure: Option<Figure>) -> Option<[f64; 3]> {
        figure.map(|figure| [figure.low, figure.value, figure.high])
    }

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let mut values = Histogram::default();
        assert_eq!(values.percentile(50), None);
        values.extend([50.0, 15.0, 40.0, 20.0, 35.0].into_iter());
        assert_eq!(
            [0, 5, 30, 40, 50, 100].map(|percent| values.percentile(percent).unwrap()),
            [15.0, 15.0, 20.0, 20.0, 35.0, 50.0]
        );
    }

    #[test]
    fn the_figures_are_of_all_samples_and_the_spread_is_of_the_rounds() {
        let mut samples = Samples::default();
        samples.add(0, &batch(1..=50));
        assert_eq!(samples.timing().p99, None);
        samples.add(1, &batch(51..=100));
        let timing = samples.timing();
        assert_eq!(timing.samples, 100);
        assert_eq!(spread(timing.median), Some([25.0, 50.0, 75.0]));
        assert_eq!(spread(timing.p99), Some([50.0, 99.0, 100.0]));
        assert_eq!(spread(timing.throughput), Some([1230.0; 3]));
    }

    #[test]
    fn more_samples_take_no_more_room() {
        let mut values = Histogram::default();
        values.extend((10_000..100_000).map(f64::from));
        assert_eq!(values.counts.len(), 901);
        assert_eq!(values.percentile(99), Some(99_100.0));
    }
}
