//! What stands for a volatile word in a snapshot, and which words it stands for.

use std::sync::LazyLock;

use mcp_parity_model::Json;
use regex::{Captures, Regex};

use crate::answer::Pass;
use crate::volatile::{Form, Kind, Measure, Window};

const AS_NUMBER: &str = ", as a number";
const MINUTE: i64 = 60_000;
/// No time, number or version is longer.
const LONGEST_WORD: usize = 80;
/// In a shorter id, all characters may be hex digits by chance.
const SURELY_HEX: usize = 8;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let time =
        r"time, (?<style>[^,<>]+), (?:now|(?<from>-?\d{1,12}) to (?<to>-?\d{1,12}) min from now)";
    let kinds = format!(
        r"(?<plain>uuid|clock|duration)|number, about 1e(?<power>-?\d{{1,3}})|(?<hex>hex )?id, (?<length>\d{{1,8}}) long|{time}"
    );
    let loose = "volatile|volatile string|volatile number|now|now, as a number";
    let pattern = format!(
        "<volatile (?:{kinds})(?<number>{AS_NUMBER})?>|<server version (?<version>[^<>]+)>|<(?<loose>{loose})>"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

/// `is_number` tells a JSON number from a word in a string.
pub(super) fn spell(form: &Form, is_number: bool) -> String {
    let kind = match (&form.kind, &form.measure) {
        (Kind::Uuid, _) => "uuid".to_owned(),
        (Kind::Clock, _) => "clock".to_owned(),
        (Kind::Duration, _) => "duration".to_owned(),
        (Kind::Id { is_hex }, _) => {
            let length = form.sizes.map_or(0, |(least, most)| least.midpoint(most));
            let hex = if *is_hex && length >= SURELY_HEX {
                "hex "
            } else {
                ""
            };
            format!("{hex}id, {length} long")
        }
        (
            Kind::Time(style),
            &Measure::Time {
                least,
                most,
                is_fixed,
            },
        ) => {
            // A few samples of a scattered time show only a part of its range.
            let margin = if is_fixed { 0 } else { 10 * (most - least) };
            let (from, to) = (
                (least - margin).div_euclid(MINUTE),
                (most + margin).div_euclid(MINUTE) + 1,
            );
            match is_fixed && (least..=most).contains(&0) {
                true => format!("time, {style}, now"),
                false => format!("time, {style}, {from} to {to} min from now"),
            }
        }
        (_, Measure::Size(least, most)) => {
            format!("number, about 1e{}", (least + most).div_euclid(2000))
        }
        _ => "string".to_owned(),
    };
    format!(
        "<volatile {kind}{}>",
        if is_number { AS_NUMBER } else { "" }
    )
}

pub(super) fn spell_version(version: &str) -> Option<String> {
    let can_be_read = version.len() <= LONGEST_WORD && !version.contains(['<', '>', '\n']);
    can_be_read.then(|| format!("<server version {version}>"))
}

/// Whether the text has a placeholder for a time that may depend on the machine's zone.
pub(super) fn may_be_local(text: &str) -> bool {
    let mut found = PLACEHOLDER
        .captures_iter(text)
        .filter_map(|one| one.name("style"));
    found.any(|style| style.as_str().starts_with("ISO") && !style.as_str().ends_with('Z'))
}

/// What decides, besides the word, whether it fits a placeholder.
pub(super) struct Context<'a> {
    window: Window,
    version: Option<&'a str>,
    /// In minutes: where the snapshot was written, and here.
    utc_offsets: (i64, i64),
    /// For `<volatile>`.
    masks: Vec<Regex>,
}

impl<'a> Context<'a> {
    /// None if one of the `masks` is no regex.
    pub(super) fn new(pass: &Pass<'a>, utc_offsets: (i64, i64), masks: &[Json]) -> Option<Self> {
        let whole = |mask: &Json| Regex::new(&format!("^(?:{})$", mask.as_str()?)).ok();
        Some(Self {
            window: pass.window,
            version: pass.version,
            utc_offsets,
            masks: masks.iter().map(whole).collect::<Option<_>>()?,
        })
    }
}

#[derive(Debug)]
enum Placeholder {
    Of(Kind),
    /// With a power of ten that is near it.
    Number(i32),
    Id {
        is_hex: bool,
        length: usize,
    },
    /// With its least and greatest distance from now, in milliseconds.
    Time(String, (i64, i64)),
    Version(String),
    /// `<volatile>`, which stands for a match of one of the snapshot's masks.
    Masked,
    /// `<volatile string>` and `<volatile number>`.
    AnyWord,
    /// `<now>` and `<now, as a number>`, in any zone and unit.
    Now {
        is_iso: bool,
    },
}

impl Placeholder {
    fn read(found: &Captures) -> Self {
        let text = |name| found.name(name).map(|part| part.as_str());
        let number = |name| text(name).and_then(|digits| digits.parse::<i64>().ok());
        if let Some(style) = text("style") {
            let [from, to] = ["from", "to"].map(|end| number(end).unwrap_or(0) * MINUTE);
            return Self::Time(style.to_owned(), (from, to));
        }
        match (
            text("plain").or(text("loose")),
            number("power"),
            number("length"),
        ) {
            (Some("uuid"), ..) => Self::Of(Kind::Uuid),
            (Some("clock"), ..) => Self::Of(Kind::Clock),
            (Some("duration"), ..) => Self::Of(Kind::Duration),
            (Some("volatile"), ..) => Self::Masked,
            (Some(now @ ("now" | "now, as a number")), ..) => Self::Now {
                is_iso: now == "now",
            },
            (Some(_), ..) => Self::AnyWord,
            (_, Some(power), _) => Self::Number(power as i32),
            (_, _, Some(length)) => Self::Id {
                is_hex: text("hex").is_some(),
                length: length as usize,
            },
            _ => Self::Version(text("version").unwrap_or_default().to_owned()),
        }
    }

    /// The lengths to try for its word, the likeliest first.
    fn lengths(&self, room: usize) -> impl Iterator<Item = usize> {
        let (usual, least, most) = match self {
            // An encoding may drop leading zeros.
            Self::Id { length, .. } => {
                (Some(*length), length - length / 4, length + length / 4 + 1)
            }
            Self::Masked | Self::AnyWord => (None, 2, room),
            _ => (None, 2, LONGEST_WORD),
        };
        let others = (least.max(2) - 1..=most.min(room)).rev();
        usual
            .filter(move |length| *length <= room)
            .into_iter()
            .chain(others)
    }

    fn takes(&self, word: &str, context: &Context) -> bool {
        let form = || Form::of(&[word], &[context.window]);
        match self {
            Self::Of(kind) => form().is_some_and(|form| form.kind == *kind),
            Self::Number(power) => {
                let about = Measure::Size(power * 1000, (power + 1) * 1000);
                form().is_some_and(|form| matches!(form.kind, Kind::Number | Kind::Time(_)))
                    && !word.contains(':')
                    && Measure::of_numbers(&[word]).conflict(&about).is_none()
            }
            Self::Id { is_hex: true, .. } => word.chars().all(|c| c.is_ascii_hexdigit()),
            Self::Id { .. } => word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_+/-".contains(c)),
            Self::Time(style, range) => {
                form().is_some_and(|form| is_time(&form, style, *range, context))
            }
            Self::Version(stored) => word == stored || Some(word) == context.version,
            Self::Masked => context.masks.iter().any(|mask| mask.is_match(word)),
            Self::AnyWord => form().is_some(),
            Self::Now { is_iso } => {
                word.contains(':') == *is_iso && form().is_some_and(|form| form.is_now)
            }
        }
    }
}

fn is_time(form: &Form, style: &str, (from, to): (i64, i64), context: &Context) -> bool {
    let (Kind::Time(own), &Measure::Time { least, most, .. }) = (&form.kind, &form.measure) else {
        return false;
    };
    let (there, here) = context.utc_offsets;
    let is_near = |shift: i64| from + shift <= most && least <= to + shift;
    let zone = |minutes: i64, colon| {
        let sign = if minutes < 0 { '-' } else { '+' };
        format!(
            "{sign}{:02}{colon}{:02}",
            minutes.abs() / 60,
            minutes.abs() % 60
        )
    };
    let is_moved = |colon| *own == style.replace(&zone(there, colon), &zone(here, colon));
    match own == style {
        true => is_near(0) || (style.ends_with("local") && is_near((here - there) * MINUTE)),
        false => is_near(0) && [":", ""].into_iter().any(is_moved),
    }
}

/// One line of a snapshot that has placeholders.
#[derive(Debug)]
pub(super) struct Template {
    start: String,
    /// Each with the text that follows it.
    placeholders: Vec<(Placeholder, String)>,
    /// Whether it stands for a string, and whether for a JSON number.
    types: (bool, bool),
}

impl Template {
    /// None if the line has no placeholder.
    pub(super) fn read(line: &str) -> Option<Self> {
        line.contains('<').then_some(())?;
        let mut fixed = PLACEHOLDER.split(line).map(str::to_owned);
        let start = fixed.next()?;
        let found = PLACEHOLDER
            .captures_iter(line)
            .map(|one| Placeholder::read(&one));
        let placeholders = Vec::from_iter(found.zip(fixed));
        let is_number = line == "<volatile number>"
            || (line.starts_with("<volatile") && line.ends_with(&format!("{AS_NUMBER}>")));
        let types = (!is_number, is_number || line == "<now, as a number>");
        (!placeholders.is_empty()).then_some(Self {
            start,
            placeholders,
            types,
        })
    }

    /// The ids in `text`, if it fits.
    pub(super) fn fit<'t>(
        &self,
        text: &'t str,
        is_number: bool,
        context: &Context,
    ) -> Option<Vec<&'t str>> {
        let has_type = if is_number {
            self.types.1
        } else {
            self.types.0
        };
        let mut rest = text.strip_prefix(&self.start).filter(|_| has_type)?;
        let mut ids = Vec::new();
        for (position, (placeholder, following)) in self.placeholders.iter().enumerate() {
            let is_last = position + 1 == self.placeholders.len();
            let word;
            (word, rest) = placeholder.lengths(rest.len()).find_map(|length| {
                let (word, after) = rest.split_at_checked(length)?;
                let after = after.strip_prefix(following.as_str())?;
                ((after.is_empty() || !is_last) && placeholder.takes(word, context))
                    .then_some((word, after))
            })?;
            if matches!(
                placeholder,
                Placeholder::Of(Kind::Uuid)
                    | Placeholder::Id {
                        length: SURELY_HEX..,
                        ..
                    }
            ) {
                ids.push(word);
            }
        }
        Some(ids)
    }
}
