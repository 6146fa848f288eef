//! Values that files and the command line spell alike.

use std::time::Duration;

/// Far below the point where adding to a clock overflows.
pub const LONGEST_DURATION: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// Reads `45s`, `1.5s`, `2m` or a bare number of milliseconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    let duration = match text.parse::<f64>() {
        Ok(milliseconds) => Duration::try_from_secs_f64(milliseconds / 1000.0).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    match duration {
        None => Err(format!(
            "`{text}` is not a duration such as 500 (milliseconds), 1.5s or 2m"
        )),
        Some(Duration::ZERO) => Err("a duration must be more than zero".to_owned()),
        Some(duration) if duration > LONGEST_DURATION => {
            Err(format!("`{text}` is longer than a year"))
        }
        Some(duration) => Ok(duration),
    }
}

/// Checks the id of an implementation.
pub fn check_id(id: &str) -> Result<(), String> {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    if id.starts_with(plain) && id.chars().all(|c| plain(c) || "-_.".contains(c)) {
        Ok(())
    } else {
        Err(format!(
            "`{id}` is not an id: use lower-case letters and digits, and after the first also `-`, `_` and `.`"
        ))
    }
}

/// The id that a server has at the base revision.
pub fn base_id(id: &str) -> String {
    format!("{id}-base")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_number_is_milliseconds() {
        let texts = ["500", "45s", "1.5s", "2m", "250ms", "1m 30s"];
        let read = texts.map(|text| parse_duration(text).unwrap().as_millis());
        assert_eq!(read, [500, 45_000, 1_500, 120_000, 250, 90_000]);
    }

    #[test]
    fn a_duration_is_positive_and_finite() {
        for text in ["", "0", "0s", "-5", "soon", "inf", "NaN", "1e30", "900y"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn ids_are_lower_case_words() {
        for id in ["rust", "local-http", "v1.2_b", "2"] {
            assert_eq!(check_id(id), Ok(()));
        }
        for id in ["", "Rust", "a b", "a/b", "a,b", "-a", "..", "é"] {
            assert!(check_id(id).is_err(), "{id}");
        }
    }
}
