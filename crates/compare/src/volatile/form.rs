//! What the values of one word have in common over the passes.
//!
//! Chance can make a form too narrow, as when a hex id is all digits twice. It never makes one
//! too wide, so further passes correct it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{Measure, Window};

pub(super) const UUID: &str = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
pub(super) const ISO: &str = r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:Z|[+-][0-9]{2}:?[0-9]{2})?";
pub(super) const CLOCK: &str = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?";
const NUMBER: &str = r"-?[0-9]+(?:\.[0-9]+(?:[eE][+-]?[0-9]+)?|[eE][+-][0-9]+)?";
const TIME_UNITS: [&str; 5] = ["ns", "µs", "us", "ms", "s"];

/// A shorter id may come up twice by chance.
const UNIQUE_LENGTH: usize = 8;
/// A number further from the run than this many milliseconds is not taken for a time.
const EPOCH_REACH: f64 = 400.0 * 24.0 * 3600.0 * 1000.0;

static KINDS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [UUID, ISO, CLOCK, NUMBER]
        .map(|kind| Regex::new(&format!("^(?:{kind})$")).expect("it is valid"))
});

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Kind {
    Uuid,
    /// With its unit, or its spelling and zone: "epoch ms", "ISO +02:00".
    Time(String),
    Clock,
    Number,
    Duration,
    Id {
        is_hex: bool,
    },
}

/// The name of a form, with the least and the greatest of its sizes.
pub(super) type SizeRange = (String, (usize, usize));

#[derive(Debug, Clone)]
pub(crate) struct Form {
    pub(crate) kind: Kind,
    pub(crate) measure: Measure,
    name: String,
    /// The least and the greatest length of an id, or unit of a duration.
    pub(crate) sizes: Option<(usize, usize)>,
    /// A regex for it.
    pub(super) pattern: String,
    /// It is a time that needs no second pass.
    pub(crate) is_now: bool,
}

impl Form {
    fn new(kind: Kind, name: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self {
            kind,
            measure: Measure::None,
            name: name.into(),
            sizes: None,
            pattern: pattern.into(),
            is_now: false,
        }
    }

    fn sized(self, sizes: impl Iterator<Item = usize> + Clone) -> Self {
        let sizes = sizes.clone().min().zip(sizes.max());
        Self { sizes, ..self }
    }

    /// `words` and `windows` have an item for each pass. None for what is no word.
    pub(crate) fn of(words: &[&str], windows: &[Window]) -> Option<Self> {
        let [uuid, iso, clock, number] = &*KINDS;
        let all = |kind: &Regex| words.iter().all(|word| kind.is_match(word));
        let mut form = if all(uuid) {
            Self::new(Kind::Uuid, format!("{} uuid", letter_case(words)), UUID)
        } else if all(iso) {
            iso_time(words, windows)
        } else if all(clock) {
            Self::new(Kind::Clock, format!("{} clock", fraction(words)), CLOCK)
        } else if all(number) {
            numeric(words, windows)
        } else {
            duration(words, number).or_else(|| id(words))?
        };
        if matches!(form.kind, Kind::Uuid | Kind::Id { .. }) && words[0].len() >= UNIQUE_LENGTH {
            form.measure = Measure::Id(words[0].to_owned());
        }
        let is_now = |(word, window): (&&str, &Window)| window.steady(word).is_some();
        form.is_now = words.iter().zip(windows).all(is_now);
        Some(form)
    }

    /// Whether a mask for it is narrow with no text before it.
    pub(super) fn is_distinctive(&self) -> bool {
        [UUID, ISO].contains(&self.pattern.as_str())
    }

    /// Set if its size changed between the passes.
    pub(super) fn wavering(&self) -> Option<SizeRange> {
        let sizes = self.sizes.filter(|(least, most)| least < most)?;
        Some((self.name.clone(), sizes))
    }

    /// Equal for words of one form. A size within the range of a `wavering` form does not count.
    pub(super) fn label<'f>(&self, mut wavering: impl Iterator<Item = &'f SizeRange>) -> String {
        let covers = |(name, (from, to)): &SizeRange| {
            *name == self.name
                && self
                    .sizes
                    .is_some_and(|(least, most)| least <= *to && *from <= most)
        };
        match self.sizes {
            Some((size, most)) if size == most && !wavering.any(covers) => {
                format!("{} {size}", self.name)
            }
            _ => self.name.clone(),
        }
    }
}

fn has(words: &[&str], test: impl Fn(char) -> bool + Copy) -> bool {
    words.iter().any(|word| word.contains(test))
}

fn letter_case(words: &[&str]) -> &'static str {
    match (
        has(words, char::is_lowercase),
        has(words, char::is_uppercase),
    ) {
        (true, true) => "mixed",
        (false, true) => "upper",
        _ => "lower",
    }
}

/// Many libraries drop a fraction of zero, so one pass with a fraction is enough.
fn fraction(words: &[&str]) -> &'static str {
    if has(words, |c| c == '.') {
        "fractional"
    } else {
        "whole"
    }
}

fn iso_time(words: &[&str], windows: &[Window]) -> Form {
    fn zone(word: &str) -> &str {
        word[19..].trim_start_matches(|c: char| c == '.' || c.is_ascii_digit())
    }
    let time = |word: &&str| {
        let spelled = word.replace(' ', "T") + if zone(word).is_empty() { "Z" } else { "" };
        let time = spelled.parse::<chrono::DateTime<chrono::Utc>>().ok()?;
        Some(time.timestamp_millis())
    };
    let style = |word: &&str| {
        let space = if word.contains(' ') {
            "with a space "
        } else {
            ""
        };
        let zone = Some(zone(word)).filter(|zone| !zone.is_empty());
        format!("ISO {space}{}", zone.unwrap_or("local"))
    };
    let styles = BTreeSet::from_iter(words.iter().map(style));
    let name = format!("{} time {styles:?}", fraction(words));
    Form {
        measure: Measure::of_times(words.iter().map(time), windows),
        ..Form::new(Kind::Time(style(&words[0])), name, ISO)
    }
}

fn numeric(words: &[&str], windows: &[Window]) -> Form {
    let units = [("s", 1e3), ("ms", 1.0), ("us", 1e-3), ("ns", 1e-6)];
    let epoch = units.into_iter().find_map(|(unit, scale)| {
        let times = words.iter().zip(windows).map(|(word, window)| {
            let time = word.parse::<f64>().ok()? * scale;
            ((time - window.middle()).abs() < EPOCH_REACH).then_some(time as i64)
        });
        let measure = Measure::of_times(times, windows);
        (measure != Measure::None).then(|| (Kind::Time(format!("epoch {unit}")), measure))
    });
    let (kind, measure) = epoch.unwrap_or_else(|| (Kind::Number, Measure::of_numbers(words)));
    let name = format!("{} {kind:?}", fraction(words));
    Form {
        measure,
        ..Form::new(kind, name, r"-?\d+(?:\.\d+)?")
    }
}

/// Go writes a duration in whichever unit suits its length.
fn duration(words: &[&str], number: &Regex) -> Option<Form> {
    let parts = words.iter().map(|word| {
        let amount = |unit| word.strip_suffix(unit).filter(|rest| number.is_match(rest));
        let mut units = TIME_UNITS.into_iter().enumerate();
        units.find_map(|(rank, unit)| Some((amount(unit)?, rank)))
    });
    let (amounts, units): (Vec<_>, Vec<_>) = parts.collect::<Option<_>>()?;
    let name = format!("{} duration", fraction(&amounts));
    Some(Form::new(Kind::Duration, name, r"\d+(?:\.\d+)?[nµum]?s").sized(units.into_iter()))
}

fn id(words: &[&str]) -> Option<Form> {
    let is_foreign = |c: char| !c.is_ascii_alphanumeric() && !"_+/-".contains(c);
    if has(words, is_foreign) || words.contains(&"") {
        return None;
    }
    let (alphabet, class) = match has(words, |c| !c.is_ascii_hexdigit()) {
        false => ("hex", "[0-9a-fA-F]"),
        true if has(words, |c| "+/".contains(c)) => ("id", r"[\w+/]"),
        true => ("id", r"[\w-]"),
    };
    let name = format!("{} {alphabet}", letter_case(words));
    let is_hex = alphabet == "hex";
    let mut form =
        Form::new(Kind::Id { is_hex }, name, class).sized(words.iter().map(|word| word.len()));
    form.pattern += &match form.wavering().is_some() {
        true => "+".to_owned(),
        false => format!("{{{}}}", words[0].len()),
    };
    Some(form)
}
