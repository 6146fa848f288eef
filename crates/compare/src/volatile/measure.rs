//! What a volatile word still says, although it changes.

use super::Window;

/// Sizes are in thousandths of a power of ten, so this is a factor of a million.
const OTHER_SCALE: i32 = 6000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Measure {
    None,
    /// The least and the most milliseconds that a time can be ahead of when it was made.
    Time {
        least: i64,
        most: i64,
        /// False if no one distance fits all passes. The range then spans them.
        is_fixed: bool,
    },
    /// The least and the greatest magnitude of a number, zero aside.
    Size(i32, i32),
    /// An id that is too long to be repeated by chance, as the first pass has it.
    Id(String),
}

impl Measure {
    /// `times` are in epoch milliseconds, one for each window.
    pub(super) fn of_times(times: impl Iterator<Item = Option<i64>>, windows: &[Window]) -> Self {
        let ranges = times
            .zip(windows)
            .map(|(time, window)| Some(window.distance(time?)));
        let ranges = ranges.collect::<Option<Vec<_>>>().unwrap_or_default();
        let shared = ranges
            .iter()
            .copied()
            .reduce(|a, b| (a.0.max(b.0), a.1.min(b.1)));
        let span = ranges
            .iter()
            .copied()
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let shared = shared.filter(|(least, most)| least <= most);
        shared
            .or(span)
            .map_or(Self::None, |(least, most)| Self::Time {
                least,
                most,
                is_fixed: shared.is_some(),
            })
    }

    pub(crate) fn of_numbers(words: &[&str]) -> Self {
        let numbers = words.iter().filter_map(|word| word.parse::<f64>().ok());
        let sizes = numbers.filter(|number| number.is_normal());
        let sizes = sizes.map(|number| (number.abs().log10() * 1000.0) as i32);
        let range = sizes.clone().min().zip(sizes.max());
        range.map_or(Self::None, |(least, most)| Self::Size(least, most))
    }

    pub(crate) fn id(&self) -> Option<&str> {
        match self {
            Self::Id(id) => Some(id),
            _ => None,
        }
    }

    pub(crate) fn distance(&self) -> Option<i64> {
        match self {
            Self::Time { least, .. } => Some(*least),
            _ => None,
        }
    }

    /// Why the two cannot mean the same.
    pub(crate) fn conflict(&self, other: &Self) -> Option<&'static str> {
        match (self, other) {
            (
                Self::Time {
                    is_fixed: false, ..
                },
                Self::Time {
                    is_fixed: false, ..
                },
            ) => None,
            (
                Self::Time { least, most, .. },
                Self::Time {
                    least: from,
                    most: to,
                    ..
                },
            ) => (most < from || to < least).then_some("the times are not equally far from now"),
            (Self::Size(least, most), Self::Size(from, to)) => {
                let gap = (from - most).max(least - to);
                (gap >= OTHER_SCALE).then_some("the numbers are a million times apart")
            }
            _ => None,
        }
    }
}
