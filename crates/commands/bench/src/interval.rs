//! The confidence interval of a ratio.

use std::f64::consts::FRAC_PI_2;

use mcp_parity_model::{Pace, Slowdown};

use crate::samples::three_digits;

/// An interval that reaches further than this factor is given as unbounded.
const WIDEST: f64 = 1000.0;

/// The geometric mean of one ratio for each round, in a Student's t interval of their logarithms
/// that misses the truth with the chance `risk`. Absent with fewer than two.
///
/// The round is the unit because the repeats within it share a process and a moment.
pub(crate) fn slowdown(ratios: &[f64], risk: f64, limit: Option<f64>) -> Option<Slowdown> {
    let freedom = ratios.len().checked_sub(1).filter(|freedom| *freedom > 0)?;
    let (logs, count) = (
        || ratios.iter().map(|ratio| ratio.ln()),
        ratios.len() as f64,
    );
    let mean = logs().sum::<f64>() / count;
    let variance = logs().map(|log| (log - mean).powi(2)).sum::<f64>() / freedom as f64;
    let margin = critical_value(freedom, risk) * (variance / count).sqrt();
    let shown = |log: f64| three_digits(log.exp());
    let mut slowdown = Slowdown::default();
    slowdown.ratio = shown(mean);
    if margin < WIDEST.ln() {
        (slowdown.low, slowdown.high) = (shown(mean - margin), Some(shown(mean + margin)));
    }
    slowdown.verdict = limit.map(|limit| match (slowdown.low, slowdown.high) {
        (low, _) if low > limit => Pace::TooSlow,
        (_, Some(high)) if high <= limit => Pace::Within,
        _ => Pace::Inconclusive,
    });
    Some(slowdown)
}

/// The `t` that Student's distribution exceeds, in either direction, with the chance `risk`.
fn critical_value(freedom: usize, risk: f64) -> f64 {
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..60 {
        let angle = f64::midpoint(low, high);
        match chance_within(freedom, angle) < 1.0 - risk {
            true => low = angle,
            false => high = angle,
        }
    }
    (freedom as f64).sqrt() * high.tan()
}

/// The chance that `|t| ≤ √freedom × tan(angle)`, which for a whole `freedom` is a finite series.
fn chance_within(freedom: usize, angle: f64) -> f64 {
    let (sine, cosine) = angle.sin_cos();
    let is_odd = freedom % 2 == 1;
    let (mut sum, mut term) = (0.0, if is_odd { cosine } else { 1.0 });
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
    }
    match is_odd {
        true => (angle + sine * sum) / FRAC_PI_2,
        false => sine * sum,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_are_those_of_the_tables() {
        for (freedom, risk, expected) in [
            (1, 0.05, 12.706),
            (2, 0.05, 4.303),
            (3, 0.05, 3.182),
            (4, 0.01, 4.604),
            (9, 0.05, 2.262),
            (9, 0.001, 4.781),
            (30, 0.10, 1.697),
            (1000, 0.05, 1.962),
        ] {
            let found = critical_value(freedom, risk);
            assert!((found - expected).abs() < 0.0005, "{freedom}: {found}");
        }
    }

    /// In powers of two these are 0, 1 and 2, whose interval is 1 ± 4.303 / √3.
    #[test]
    fn the_interval_is_that_of_the_logarithms() {
        let found = slowdown(&[1.0, 2.0, 4.0], 0.05, None).unwrap();
        assert_eq!(
            (found.low, found.ratio, found.high),
            (0.357, 2.0, Some(11.2))
        );
        assert_eq!(found.verdict, None);
        assert_eq!(slowdown(&[2.0], 0.05, None), None);
        let wild = slowdown(&[1.0, 4.0], 0.05, None).unwrap();
        assert_eq!((wild.low, wild.ratio, wild.high), (0.0, 2.0, None));
    }

    #[test]
    fn only_a_whole_interval_decides() {
        let verdict = |ratios: &[f64]| slowdown(ratios, 0.05, Some(1.5)).unwrap().verdict;
        assert_eq!(verdict(&[1.9, 2.0, 2.1]), Some(Pace::TooSlow));
        assert_eq!(verdict(&[0.9, 1.0, 1.1]), Some(Pace::Within));
        assert_eq!(verdict(&[1.5, 1.5]), Some(Pace::Within));
        assert_eq!(verdict(&[1.0, 2.0, 4.0]), Some(Pace::Inconclusive));
        assert_eq!(
            verdict(&[1.0, 1.0, 1.1, 1.0, 90.0]),
            Some(Pace::Inconclusive)
        );
    }
}
