//! Holds each server against the reference, and settles the exit code.

use std::collections::BTreeMap;

use mcp_parity_model::{
    Benchmark, Exit, ExitReason, Gap, GapKind, Pace, Report, TimedCase, Timing,
};

use crate::Options;
use crate::interval::slowdown;
use crate::samples::{CaseSamples, Measurements, Round, Samples};

/// The chance that an interval misses. With a limit, that any of the judged ones does.
const RISK: f64 = 0.05;

/// How many times as long as the reference a server took, by the number of the round.
type Ratios = BTreeMap<usize, f64>;

/// Adds the figures to the finished `report`, and what they mean to its exit code.
pub fn conclude(report: &mut Report, measurements: &Measurements, options: &Options) {
    let mut bench = figures(measurements, options);
    let reference = report.implementations.get(options.reference);
    bench.reference = reference.cloned().unwrap_or_default();
    let fails = |pace| bench.judged(pace).next().is_some();
    let is_strict = report.runs.iter().any(|run| run.strict);
    let is_too_slow = fails(Pace::TooSlow) || (is_strict && fails(Pace::Inconclusive));
    let unmeasured = unmeasured(&bench);
    // A failed case or a missing server says better than exit 2 why there are no figures.
    if !unmeasured.is_empty()
        && matches!(
            report.exit_code,
            Exit::Success | Exit::Incomplete | Exit::Usage
        )
    {
        report.add_exit_reason(ExitReason::TooLittleMeasured);
    }
    if is_too_slow {
        report.add_exit_reason(ExitReason::TooSlow);
    }
    if fails(Pace::Inconclusive) && !is_too_slow {
        let reason = "Some timings vary too much to tell whether they are within the limit. More --rounds and --runs narrow them.";
        report.gaps.push(Gap::new(
            GapKind::UndecidedSlowdown,
            "--max-slowdown",
            reason,
        ));
        let reasons = std::mem::take(&mut report.exit_reasons);
        report.set_exit_reasons(reasons);
    }
    report.notices.extend(unmeasured);
    report.bench = Some(bench);
}

/// What was asked for, and could not be done at all.
fn unmeasured(bench: &Benchmark) -> Vec<String> {
    let timings = || bench.cases.iter().flat_map(|case| &case.timings);
    if timings().all(|timing| timing.samples == 0) {
        return vec!["Nothing was measured.".to_owned()];
    }
    let reference = &bench.reference;
    let unheld = bench.servers.iter().map(|server| &server.implementation);
    let unheld = unheld.filter(|id| {
        let mut own = timings().filter(|timing| timing.implementation == **id);
        bench.max_slowdown.is_some() && *id != reference && own.all(|of| of.slowdown.is_none())
    });
    let told = |id| {
        format!(
            "--max-slowdown could not judge {id}: no case was measured on it and on {reference}."
        )
    };
    unheld.map(told).collect()
}

fn figures(measurements: &Measurements, options: &Options) -> Benchmark {
    let Measurements { servers, cases } = measurements;
    let ratios = |case: &CaseSamples, server| ratios(case, server, options.reference);
    let of_medians = |server| {
        let both = cases.iter().map(|case| ratios(case, server));
        Vec::from_iter(both.map(|[of, _]| of).filter(|rounds| rounds.len() > 1))
    };
    let medians = Vec::from_iter((0..servers.len()).map(of_medians));
    // Noise cancels over several cases, so a server that is slow at all of them shows there first.
    let is_whole = |cases: &[Ratios]| cases.len() > 1;
    let wholes = medians.iter().filter(|cases| is_whole(cases)).count();
    let parts = cases
        .iter()
        .flat_map(|case| (0..servers.len()).flat_map(move |server| ratios(case, server)));
    let parts = parts.filter(|rounds| rounds.len() > 1).count();
    let [risk_of_whole, risk] = [wholes, parts].map(|intervals| match options.max_slowdown {
        None => RISK,
        Some(_) if wholes == 0 => RISK / parts.max(1) as f64,
        Some(_) => RISK / 2.0 / intervals as f64,
    });
    let timing = |case: &CaseSamples, server: usize| {
        let mut timing = case.servers[server]
            .as_ref()
            .map_or_else(|why| untimed(why), Samples::timing);
        timing.implementation.clone_from(&servers[server].id);
        [timing.slowdown, timing.throughput_slowdown] = ratios(case, server).map(|rounds| {
            slowdown(
                &Vec::from_iter(rounds.into_values()),
                risk,
                options.max_slowdown,
            )
        });
        timing
    };
    let mut bench = Benchmark::default();
    (bench.rounds, bench.runs, bench.warmup) = (options.rounds, options.runs, options.warmup);
    (bench.concurrency, bench.max_slowdown) = (options.concurrency, options.max_slowdown);
    for case in cases {
        let mut timed = TimedCase::default();
        timed.case_id.clone_from(&case.id);
        timed.timings = (0..servers.len())
            .map(|server| timing(case, server))
            .collect();
        bench.cases.push(timed);
    }
    for (server, cases) in servers.iter().zip(&medians) {
        let (mut figures, means) = (server.figures(), geometric_means(cases));
        figures.slowdown = match is_whole(cases) {
            true => slowdown(&means, risk_of_whole, options.max_slowdown),
            false => slowdown(&means, risk, None),
        };
        bench.servers.push(figures);
    }
    bench
}

fn untimed(reason: &str) -> Timing {
    let mut timing = Timing::default();
    timing.note = Some(reason.to_owned());
    timing
}

/// By the median and by the throughput, in the rounds that both servers completed.
fn ratios(case: &CaseSamples, server: usize, reference: usize) -> [Ratios; 2] {
    let (Ok(own), Ok(other), true) = (
        &case.servers[server],
        &case.servers[reference],
        server != reference,
    ) else {
        return Default::default();
    };
    let by = |ratio: fn(&Round, &Round) -> f64| {
        let rounds = own.rounds.iter();
        let paired = rounds.filter_map(|(n, own)| Some((*n, ratio(own, other.rounds.get(n)?))));
        paired.collect()
    };
    // One at a time, throughput would only say again what the median does.
    let overlapped = own.concurrency > 1 && other.concurrency > 1;
    [
        by(|own, other| own.median / other.median),
        match overlapped {
            true => by(|own, other| other.throughput / own.throughput),
            false => Ratios::new(),
        },
    ]
}

/// One over all `cases` for each round that has them all.
fn geometric_means(cases: &[Ratios]) -> Vec<f64> {
    let rounds = cases.first().into_iter().flat_map(Ratios::keys);
    let means = rounds.filter_map(|round| {
        let logs = cases.iter().map(|case| Some(case.get(round)?.ln()));
        Some((logs.sum::<Option<f64>>()? / cases.len() as f64).exp())
    });
    means.collect()
}

#[cfg(test)]
mod tests {
    use mcp_parity_model::Run;
    use mcp_parity_spec::Implementation;

    use super::*;
    use crate::samples::ServerSamples;
    use crate::samples::tests::batch;

    /// For each case, the port's time in each round. The reference always takes 100 ms.
    fn concluded(cases: &[&[u64]], max_slowdown: Option<f64>, strict: bool) -> (Exit, Benchmark) {
        let ids = ["old", "new"];
        let samples = |times: &[u64]| {
            let mut samples = Samples::default();
            for (round, time) in times.iter().enumerate() {
                samples.add(round, &batch([*time]));
            }
            Ok(samples)
        };
        let case = |times: &&[u64]| CaseSamples {
            id: "case".to_owned(),
            servers: vec![samples(&[100; 3]), samples(times)],
        };
        let measurements = Measurements {
            servers: ids
                .map(|id| ServerSamples::new(&Implementation::new(id, Vec::new())))
                .into(),
            cases: cases.iter().map(case).collect(),
        };
        let mut report = Report::new(
            Run::new(mcp_parity_model::RunKind::Bench),
            ids.map(String::from).into(),
        );
        report.runs[0].strict = strict;
        let options = Options {
            max_slowdown,
            ..Options::default()
        };
        conclude(&mut report, &measurements, &options);
        (report.exit_code, report.bench.unwrap())
    }

    #[test]
    fn noise_fails_only_a_strict_run() {
        let exit = |times, strict| concluded(&[times], Some(1.5), strict).0;
        assert_eq!(exit(&[190, 200, 210], false), Exit::Failure);
        assert_eq!(exit(&[100, 200, 400], false), Exit::Incomplete);
        assert_eq!(exit(&[100, 200, 400], true), Exit::Failure);
        assert_eq!(exit(&[90, 100, 110], true), Exit::Success);
    }

    #[test]
    fn a_limit_with_nothing_to_compare_does_not_pass() {
        assert_eq!(concluded(&[&[100]], Some(1.5), false).0, Exit::Usage);
        assert_eq!(concluded(&[&[]], None, false).0, Exit::Success);
        assert_eq!(concluded(&[], None, false).0, Exit::Usage);
    }

    /// In powers of two, an interval is 1 ± t / √3. Five cases share half of the risk, at 99.5% each
    /// (t = 14.089), and the server as a whole has the rest (t = 6.205).
    #[test]
    fn judged_intervals_widen_with_their_number() {
        let highs = |limit| {
            let bench = concluded(&[&[100, 200, 400][..]; 5], limit, false).1;
            let both = [
                bench.cases[0].timings[1].slowdown,
                bench.servers[1].slowdown,
            ];
            both.map(|slowdown| slowdown.unwrap().high.unwrap())
        };
        assert_eq!(highs(None), [11.2, 11.2]);
        assert_eq!(highs(Some(1.5)), [562.0, 24.0]);
    }

    #[test]
    fn a_server_can_be_too_slow_as_a_whole_where_each_case_is_inconclusive() {
        let (exit, bench) = concluded(&[&[200, 400, 800], &[800, 400, 200], &[]], Some(1.5), false);
        let slow = bench.judged(Pace::TooSlow);
        let slow = slow.map(|(case, id, _, slowdown)| (case, id, slowdown.ratio));
        assert_eq!(Vec::from_iter(slow), [("all cases", "new", 4.0)]);
        assert_eq!(
            (exit, bench.judged(Pace::Inconclusive).count()),
            (Exit::Failure, 2)
        );
    }
}
