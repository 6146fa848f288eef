//! What the values of one word have in common over the passes.
//!
//! Chance can make a form too narrow, as when a hex id is all digits twice. It never makes one
//! too wide, so further passes mend it.

use std::sync::LazyLock;

use regex::Regex;

use super::Window;

pub(super) const UUID: &str = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
pub(super) const ISO: &str = r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:Z|[+-][0-9]{2}:?[0-9]{2})?";
pub(super) const CLOCK: &str = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?";
const NUMBER: &str = r"-?[0-9]+(?:\.[0-9]+(?:[eE][+-]?[0-9]+)?|[eE][+-][0-9]+)?";
const TIME_UNITS: [&str; 5] = ["ns", "µs", "us", "ms", "s"];

/// Times are told apart by their distance from the run, in steps of this many milliseconds.
const DISTANCE_STEP: f64 = 30.0 * 60.0 * 1000.0;
/// A number further from the run than this many milliseconds is not taken for a time.
const EPOCH_REACH: f64 = 400.0 * 24.0 * 3600.0 * 1000.0;

static KINDS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [UUID, ISO, CLOCK, NUMBER]
        .map(|kind| Regex::new(&format!("^(?:{kind})$")).expect("it is valid"))
});

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Form {
    name: String,
    /// The least and the greatest length of an id, or unit of a duration.
    sizes: Option<(usize, usize)>,
    /// A regex for it.
    pub(super) pattern: String,
    /// It is a time that needs no second pass.
    pub(super) is_now: bool,
}

impl Form {
    fn new(name: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self {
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
    pub(super) fn of(words: &[&str], windows: &[Window]) -> Option<Self> {
        let [uuid, iso, clock, number] = &*KINDS;
        let all = |kind: &Regex| words.iter().all(|word| kind.is_match(word));
        let mut form = if all(uuid) {
            Self::new(format!("{} uuid", letter_case(words)), UUID)
        } else if all(iso) {
            iso_time(words, windows)
        } else if all(clock) {
            Self::new(format!("{} clock", fraction(words)), CLOCK)
        } else if all(number) {
            numeric(words, windows)
        } else {
            duration(words, number).or_else(|| id(words))?
        };
        let is_now = |(word, window): (&&str, &Window)| window.steady(word).is_some();
        form.is_now = words.iter().zip(windows).all(is_now);
        Some(form)
    }

    /// Whether a mask for it is narrow with no text before it.
    pub(super) fn is_distinctive(&self) -> bool {
        [UUID, ISO].contains(&self.pattern.as_str())
    }

    pub(super) fn is_duration(&self) -> bool {
        self.name.ends_with("duration")
    }

    pub(super) fn wavers(&self) -> bool {
        self.sizes.is_some_and(|(least, most)| least < most)
    }

    /// Equal for words of one form. A size within the range of a `wavering` form does not count.
    pub(super) fn label<'f>(&self, mut wavering: impl Iterator<Item = &'f Self>) -> String {
        let covers = |other: &Self| {
            let sizes = self.sizes.zip(other.sizes);
            other.name == self.name && sizes.is_some_and(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
        };
        match self.sizes {
            Some((size, _)) if !self.wavers() && !wavering.any(covers) => {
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

/// How far from the run a time is, if that is the same in each pass: an hour ahead is not a day.
fn distance(times: impl Iterator<Item = Option<f64>>, windows: &[Window]) -> Option<i64> {
    let mut steps = times
        .zip(windows)
        .map(|(time, window)| Some(((time? - window.middle()) / DISTANCE_STEP).round() as i64));
    let first = steps.next()?;
    first.filter(|_| steps.all(|other| other == first))
}

fn iso_time(words: &[&str], windows: &[Window]) -> Form {
    let zone = |word: &str| {
        word[19..]
            .find(['Z', '+', '-'])
            .map_or(0, |at| word.len() - 19 - at)
    };
    let time = |word: &&str| {
        let spelled = word.replace(' ', "T") + if zone(word) == 0 { "Z" } else { "" };
        let time = spelled.parse::<chrono::DateTime<chrono::Utc>>().ok()?;
        Some(time.timestamp_millis() as f64)
    };
    let mut spellings: Vec<_> = words.iter().map(|w| (&w[10..11], zone(w))).collect();
    spellings.sort_unstable();
    spellings.dedup();
    let distance = distance(words.iter().map(time), windows);
    Form::new(
        format!("{} time {spellings:?} {distance:?}", fraction(words)),
        ISO,
    )
}

fn numeric(words: &[&str], windows: &[Window]) -> Form {
    let units = [("s", 1e3), ("ms", 1.0), ("us", 1e-3), ("ns", 1e-6)];
    let epoch = units.into_iter().find_map(|(unit, scale)| {
        let times = words
            .iter()
            .map(|word| Some(word.parse::<f64>().ok()? * scale));
        let is_near = |(time, window): (Option<f64>, &Window)| {
            time.is_some_and(|time| (time - window.middle()).abs() < EPOCH_REACH)
        };
        let is_time = times.clone().zip(windows).all(is_near);
        is_time.then(|| format!("epoch {unit} {:?}", distance(times, windows)))
    });
    let kind = epoch.as_deref().unwrap_or("number");
    Form::new(format!("{} {kind}", fraction(words)), r"-?\d+(?:\.\d+)?")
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
    Some(Form::new(name, r"\d+(?:\.\d+)?[nµum]?s").sized(units.into_iter()))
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
    let mut form = Form::new(name, class).sized(words.iter().map(|word| word.len()));
    form.pattern += &match form.wavers() {
        true => "+".to_owned(),
        false => format!("{{{}}}", words[0].len()),
    };
    Some(form)
}
