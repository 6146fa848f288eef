//! Limits, as a config and the command line spell them.

use mcp_parity_model::{Bound, Limit, Unit};

use crate::mistake::suggest;
use crate::{parse_duration, schema};

/// Reads `NAME=VALUE`, as in `messageSize=128MiB`.
pub fn parse_limit(text: &str) -> Result<Bound, String> {
    let (name, value) = text
        .split_once('=')
        .ok_or("write NAME=VALUE, as in messageSize=128MiB")?;
    let name = name.trim();
    match Limit::ALL.iter().find(|limit| limit.name() == name) {
        Some(limit) => parse_bound(*limit, value),
        None => Err(format!(
            "there is no limit `{name}`; {}",
            suggest(name, &schema::LIMITS)
        )),
    }
}

pub(crate) fn parse_bound(limit: Limit, text: &str) -> Result<Bound, String> {
    let text = text.trim();
    let value = match limit.unit() {
        Unit::Count => (text.parse())
            .map_err(|_| format!("`{text}` is not a whole number in digits, such as 2000"))?,
        Unit::Bytes => parse_size(text).ok_or_else(|| {
            format!("`{text}` is not a size such as 4096 (bytes), 500kB or 64MiB")
        })?,
        Unit::Milliseconds => u64::try_from(parse_duration(text)?.as_millis()).unwrap_or(u64::MAX),
    };
    let name = limit.name();
    // Some would write 0 for no limit at all.
    if value == 0 && !matches!(limit, Limit::Redirects | Limit::InputRounds) {
        return Err(format!("`{name}` must be more than zero"));
    }
    let bound = Bound::new(limit, value);
    match value > limit.ceiling() {
        true => Err(format!("`{name}` cannot be more than {}", bound.amount())),
        false => Ok(bound),
    }
}

fn parse_size(text: &str) -> Option<u64> {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit: u32 = match &*text[number.len()..].to_ascii_lowercase() {
        "" | "b" => 1,
        "kb" => 1000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        "kib" => 1 << 10,
        "mib" => 1 << 20,
        "gib" => 1 << 30,
        _ => return None,
    };
    let number: f64 = number.trim_end().parse().ok()?;
    // To some, `64.000` is sixty-four thousand.
    let is_sound = number >= 0.0 && (unit > 1 || !text.contains('.'));
    is_sound.then(|| (number * f64::from(unit)) as u64)
}

#[cfg(test)]
mod tests {
    use mcp_parity_model::Limits;

    use super::*;

    #[test]
    fn a_size_takes_either_kind_of_unit() {
        let sizes = ["10", "10 B", "2kB", "1.5MiB", "64 mb", "1GiB"].map(parse_size);
        let bytes = [10, 10, 2000, 3 << 19, 64_000_000, 1 << 30];
        assert_eq!(sizes, bytes.map(Some));
        for text in ["", "MiB", "-1", "1,5MiB", "64.000", "1M", "inf", "NaN"] {
            assert_eq!(parse_size(text), None, "{text}");
        }
    }

    #[test]
    fn the_docs_give_every_default_in_a_form_that_reads_back() {
        let docs = include_str!("../../../docs/limits.md");
        for limit in Limit::ALL {
            let (name, default) = (limit.name(), Limits::DEFAULT.bound(*limit));
            let amount = default.amount();
            assert!(docs.contains(&format!("| `{name}` | {amount} |")), "{name}");
            assert_eq!(parse_limit(&format!("{name}={amount}")), Ok(default));
        }
    }
}
