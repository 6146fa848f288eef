use serde::{Deserialize, Serialize};

/// What `parity bench` measured. Times are milliseconds, to three significant digits.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Benchmark {
    /// As asked for. An interrupted run has fewer.
    pub rounds: usize,
    /// The timed repeats of a case in each round, and the untimed ones before them.
    pub runs: usize,
    pub warmup: usize,
    pub concurrency: usize,
    /// The implementation that the others are held against.
    pub reference: String,
    pub max_slowdown: Option<f64>,
    pub servers: Vec<ServerFigures>,
    pub cases: Vec<TimedCase>,
}

/// A measurement, with its spread: the lowest and the highest that a round gave.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figure {
    pub value: f64,
    pub low: f64,
    pub high: f64,
    /// Each round's own, in order.
    pub rounds: Vec<f64>,
}

/// What one implementation costs, whichever case it runs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ServerFigures {
    pub implementation: String,
    pub startup: Option<Figure>,
    /// Bytes.
    pub peak_memory: Option<Figure>,
    /// The geometric mean over the cases that it shares with the reference. It is judged if
    /// they are several.
    pub slowdown: Option<Slowdown>,
    /// Why a figure is absent.
    pub note: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TimedCase {
    pub case_id: String,
    /// In the order of the report's `implementations`.
    pub timings: Vec<Timing>,
}

/// One case on one implementation.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Timing {
    pub implementation: String,
    pub samples: usize,
    pub median: Option<Figure>,
    /// Absent with fewer than [`Self::SAMPLES_FOR_P99`].
    pub p99: Option<Figure>,
    /// Repeats in a second.
    pub throughput: Option<Figure>,
    /// That of `throughput`: 1 for a case that may not overlap.
    pub concurrency: usize,
    /// Of the median, against the reference's.
    pub slowdown: Option<Slowdown>,
    /// The reference's throughput over this one's, where repeats overlapped.
    pub throughput_slowdown: Option<Slowdown>,
    /// Why it was not measured.
    pub note: Option<String>,
}

impl Timing {
    /// With fewer, the 99th percentile would only be the slowest sample.
    pub const SAMPLES_FOR_P99: usize = 100;
}

/// How many times as long as the reference something takes, with a confidence interval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slowdown {
    pub ratio: f64,
    pub low: f64,
    /// Absent, and `low` is 0, if the rounds differ so much that they bound nothing.
    pub high: Option<f64>,
    /// Absent without `--max-slowdown`.
    pub verdict: Option<Pace>,
}

/// Where a confidence interval lies against `--max-slowdown`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pace {
    Within,
    /// The limit is inside the interval.
    Inconclusive,
    TooSlow,
}

impl Benchmark {
    /// Each slowdown with that verdict: its case or "all cases", its implementation, and the figure
    /// that it is of.
    pub fn judged(&self, pace: Pace) -> impl Iterator<Item = (&str, &str, &str, Slowdown)> {
        let of_servers = self.servers.iter();
        let of_servers =
            of_servers.map(|of| ("all cases", &of.implementation, "median", of.slowdown));
        let of_cases = self.cases.iter().flat_map(|case| {
            case.timings.iter().flat_map(|timing| {
                let (case, id) = (case.case_id.as_str(), &timing.implementation);
                [
                    (case, id, "median", timing.slowdown),
                    (case, id, "throughput", timing.throughput_slowdown),
                ]
            })
        });
        let all = of_servers.chain(of_cases);
        all.filter_map(move |(case, id, figure, slowdown)| {
            let slowdown = slowdown.filter(|of| of.verdict == Some(pace))?;
            Some((case, id.as_str(), figure, slowdown))
        })
    }
}
