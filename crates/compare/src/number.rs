//! When two numbers are the same, and when they are near.

use std::cmp::Ordering;

use mcp_parity_model::Number;

use crate::volatile::Epoch;

/// From here on, a float no longer tells neighbouring integers apart.
const EXACT_LIMIT: f64 = 9_007_199_254_740_992.0;

#[derive(Clone, Copy)]
pub(crate) struct Quantity<'a> {
    pub(crate) written: &'a Number,
    float: f64,
    /// Set where the value does not count.
    pub(crate) stand_in: Option<StandIn>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum StandIn {
    Masked,
    Now(Epoch),
    /// It changed between the passes. This is the hash of its form.
    Changing(u64),
}

impl<'a> Quantity<'a> {
    pub(crate) fn new(written: &'a Number, stand_in: Option<StandIn>) -> Self {
        // Adding zero turns -0 into 0.
        let float = written.as_f64() + 0.0;
        Self {
            written,
            float,
            stand_in,
        }
    }

    /// Integers are ordered exactly; other numbers as the floats that they stand for.
    pub(crate) fn by_value(&self, other: &Self) -> Ordering {
        self.float.total_cmp(&other.float).then_with(|| {
            if self.written.literal() == other.written.literal() {
                return Ordering::Equal;
            }
            let integer = |of: &Self| of.written.is_integer().then_some(of.written);
            integer(self).cmp(&integer(other))
        })
    }

    pub(crate) fn by_meaning(&self, other: &Self) -> Ordering {
        match (self.stand_in, other.stand_in) {
            (None, None) => self.by_value(other),
            (a, b) => a.cmp(&b),
        }
    }

    /// Equal for numbers that mean the same.
    pub(crate) fn fingerprint(&self) -> Result<(u64, Option<String>), StandIn> {
        let large = self.float.abs() >= EXACT_LIMIT && self.written.is_integer();
        let digits = large.then(|| self.written.canonical());
        self.stand_in
            .map_or(Ok((self.float.to_bits(), digits)), Err)
    }

    pub(crate) fn is_within(&self, other: &Self, tolerance: f64) -> bool {
        let whole = |of: &Self| of.written.literal().parse::<i128>().ok();
        if let (Some(a), Some(b)) = (whole(self), whole(other)) {
            return a.abs_diff(b) as f64 <= tolerance;
        }
        let gap = (self.float - other.float).abs();
        let size = self.float.abs().max(other.float.abs());
        let rounding = size * f64::EPSILON;
        if size >= EXACT_LIMIT {
            gap + rounding <= tolerance
        } else {
            // As floats, 0.4 - 0.3 is a hair over 0.1.
            gap <= tolerance + rounding.min(tolerance / 1e6)
        }
    }
}
