use std::cmp::Ordering;
use std::fmt;

/// The largest integer that JavaScript, and so every JSON parser, keeps exactly.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// A JSON number, kept as written and compared by exact value, at any size.
#[derive(Debug, Clone)]
pub struct Number(Box<str>);

/// `0.DIGITS × 10^exponent`, with no zero at either end of the digits. Zero has no digits.
#[derive(PartialEq, Eq)]
struct Decimal {
    negative: bool,
    exponent: i128,
    digits: String,
}

impl Number {
    /// `literal` must follow JSON's grammar.
    pub(super) fn new(literal: impl Into<Box<str>>) -> Self {
        Self(literal.into())
    }

    /// `None` for infinities and NaN, which JSON lacks. A whole value keeps its `.0`.
    pub fn from_f64(value: f64) -> Option<Self> {
        serde_json::Number::from_f64(value).map(|number| Self::new(number.to_string()))
    }

    pub fn literal(&self) -> &str {
        &self.0
    }

    /// The nearest float; infinite if the number is beyond them all.
    pub fn as_f64(&self) -> f64 {
        self.0.parse().unwrap_or(f64::NAN)
    }

    /// The value, if it is whole and fits, however it is spelled.
    pub fn as_i64(&self) -> Option<i64> {
        self.0.parse().ok().or_else(|| {
            let Decimal {
                negative,
                exponent,
                digits,
            } = self.decimal();
            let width = usize::try_from(exponent).ok()?;
            let sign = if negative { "-" } else { "" };
            let fits = (digits.len()..=19).contains(&width);
            fits.then(|| format!("{sign}0{digits:0<width$}").parse().ok())?
        })
    }

    /// Whether the value is whole: true of `1.0` and `1e2` too.
    pub fn is_integer(&self) -> bool {
        if !self.0.contains(['.', 'e', 'E']) {
            return true;
        }
        let decimal = self.decimal();
        decimal.exponent >= decimal.digits.len() as i128
    }

    /// One spelling for all numbers of this value, to sort or hash by.
    pub fn canonical(&self) -> String {
        let Decimal {
            negative,
            exponent,
            digits,
        } = self.decimal();
        format!("{}0.{digits}0e{exponent}", if negative { "-" } else { "" })
    }

    fn decimal(&self) -> Decimal {
        let unsigned = self.0.trim_start_matches('-');
        let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        let significant = all.trim_start_matches('0');
        if significant.is_empty() {
            return Decimal {
                negative: false,
                exponent: 0,
                digits: String::new(),
            };
        }
        let beyond = if power.starts_with('-') {
            i128::MIN
        } else {
            i128::MAX
        };
        let shift = significant.len() as i128 - fraction.len() as i128;
        Decimal {
            negative: self.0.starts_with('-'),
            exponent: power.parse().unwrap_or(beyond).saturating_add(shift),
            digits: significant.trim_end_matches('0').to_owned(),
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.0 == other.0 {
            return Ordering::Equal;
        }
        if let (Ok(a), Ok(b)) = (self.0.parse::<i64>(), other.0.parse()) {
            return a.cmp(&b);
        }
        let (a, b) = (self.decimal(), other.decimal());
        let magnitude = (!a.digits.is_empty(), a.exponent, &a.digits).cmp(&(
            !b.digits.is_empty(),
            b.exponent,
            &b.digits,
        ));
        match (a.negative, b.negative) {
            (false, false) => magnitude,
            (true, true) => magnitude.reverse(),
            (true, false) => Ordering::Less,
            (false, true) => Ordering::Greater,
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_value_are_equal() {
        for (a, b) in [
            ("2", "2.0"),
            ("100", "1e2"),
            ("0", "-0.0"),
            ("0.0015", "15E-4"),
        ] {
            assert_eq!(Number::new(a), Number::new(b));
            assert_eq!(Number::new(a).canonical(), Number::new(b).canonical());
        }
    }

    #[test]
    fn order_is_exact_at_any_size() {
        let rising = [
            "-1e400",
            "-2",
            "-0.5",
            "0",
            "1e-400",
            "0.1",
            "9",
            "9007199254740992",
            "9007199254740993",
            "18446744073709551616",
            "18446744073709551617",
            "1e400",
        ];
        for pair in rising.windows(2) {
            assert!(Number::new(pair[0]) < Number::new(pair[1]), "{pair:?}");
        }
    }

    #[test]
    fn whole_values_convert_however_they_are_spelled() {
        let values = ["1.0", "-1e2", "0.0", "1.5", "1e19", "1e-1"].map(|n| Number::new(n).as_i64());
        assert_eq!(values, [Some(1), Some(-100), Some(0), None, None, None]);
        assert!(Number::new("1e400").is_integer());
        assert!(!Number::new("1.25e1").is_integer());
    }
}
