//! Recognises timestamps that say "now".

use std::borrow::Cow;
use std::sync::LazyLock;

use chrono::{DateTime, NaiveDateTime, Utc};
use regex::{Captures, Regex};

const SLACK_MS: i64 = 1000;
const QUARTER_HOUR_MS: i64 = 15 * 60 * 1000;
/// The furthest that a time zone is from UTC, in quarters of an hour.
const FURTHEST_ZONE: i64 = 14 * 4;
/// The digits of a time in epoch seconds; no timestamp has fewer.
const SHORTEST: usize = 10;

static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    let iso = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?";
    let epoch = r"\b\d{10}(?:\d{3})?(?:\.\d+)?\b";
    Regex::new(&format!("(?-u){iso}|{epoch}")).expect("the pattern is valid")
});

/// How a number tells the time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Epoch {
    milliseconds: bool,
    fraction: bool,
}

/// When one side ran the case, in epoch milliseconds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Window {
    /// When the whole run began. A server may have read its clock at any time since.
    origin: i64,
    from: i64,
    to: i64,
}

impl Window {
    pub(crate) fn new(started: DateTime<Utc>, ended: DateTime<Utc>) -> Self {
        Self {
            origin: started.timestamp_millis() - SLACK_MS,
            from: started.timestamp_millis() - SLACK_MS,
            to: ended.timestamp_millis() + SLACK_MS,
        }
    }

    pub(crate) fn since(self, run_began: DateTime<Utc>) -> Self {
        let origin = self.origin.min(run_began.timestamp_millis() - SLACK_MS);
        Self { origin, ..self }
    }

    /// The least and the most that `time` can be ahead of the moment when it was worked out.
    pub(super) fn distance(self, time: i64) -> (i64, i64) {
        (time - self.to, time - self.origin)
    }

    pub(super) fn middle(self) -> f64 {
        self.from.midpoint(self.to) as f64
    }

    fn holds(self, milliseconds: i64) -> bool {
        (self.from..=self.to).contains(&milliseconds)
    }

    pub(crate) fn epoch(self, literal: &str) -> Option<Epoch> {
        if literal.len() < SHORTEST {
            return None;
        }
        let value: f64 = literal.parse().ok()?;
        let milliseconds = self.holds(value as i64);
        (milliseconds || self.holds((value * 1000.0) as i64)).then_some(Epoch {
            milliseconds,
            fraction: value.fract() != 0.0,
        })
    }

    /// The form of an ISO 8601 time in the window. The length of its fraction is no part of the
    /// form, because many libraries drop trailing zeros.
    fn iso(self, stamp: &str) -> Option<String> {
        let zone_start = stamp[19..].find(['Z', '+', '-']);
        let (time, zone) = stamp.split_at(zone_start.map_or(stamp.len(), |start| 19 + start));
        let spelled = time.replace(' ', "T");
        let clock = spelled.parse::<NaiveDateTime>().ok()?;
        let clock = clock.and_utc().timestamp_millis();
        let zone_form = match zone {
            "" => {
                // A local time: its distance from UTC must be the same on every side.
                let mut zones = (0..=FURTHEST_ZONE).flat_map(|quarters| [quarters, -quarters]);
                let quarters = zones.find(|q| self.holds(clock - q * QUARTER_HOUR_MS))?;
                format!("local{quarters}")
            }
            "Z" => self.holds(clock).then(|| zone.to_owned())?,
            offset => {
                let digits: i64 = offset.replace(':', "").parse().ok()?;
                let minutes = digits / 100 * 60 + digits % 100;
                let inside = self.holds(clock - minutes * 60_000);
                inside.then(|| offset.to_owned())?
            }
        };
        let fraction = if time.contains('.') { "." } else { "" };
        Some(format!("{}{fraction}{zone_form}", &stamp[10..11]))
    }

    /// The text with each time in the window replaced by the name of its form, if there is any.
    pub(crate) fn steady(self, text: &str) -> Option<String> {
        // Far quicker than the regex, for the many strings with few digits.
        text.bytes().filter(u8::is_ascii_digit).nth(SHORTEST - 1)?;
        let mut replaced = false;
        let steady = TIMESTAMP.replace_all(text, |found: &Captures| {
            let stamp = &found[0];
            let form = if stamp.contains(':') {
                self.iso(stamp)
            } else {
                self.epoch(stamp).map(|epoch| format!("{epoch:?}"))
            };
            replaced |= form.is_some();
            form.map_or_else(|| stamp.to_owned(), |form| format!("\0now {form}\0"))
        });
        Some(steady).filter(|_| replaced).map(Cow::into_owned)
    }
}
