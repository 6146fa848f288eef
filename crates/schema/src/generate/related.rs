//! Values that depend on the other arguments: a part of a text, the length of a list.

use mcp_parity_model::Json;

use crate::generate::example::plain_number;
use crate::generate::known::KnownValues;
use crate::generate::rng::Rng;
use crate::generate::shape::Alternative;

/// A value of this form that stands in some relation to `other`.
pub(crate) fn related(
    form: &Alternative,
    other: &Json,
    known: &KnownValues,
    rng: &mut Rng,
) -> Option<Json> {
    let near =
        |number: f64, rng: &mut Rng| plain_number(number + rng.pick(&[0.0, 0.0, 1.0, -1.0])?);
    match (form, other) {
        (Alternative::Number(_), Json::Number(number)) => near(number.as_f64(), rng),
        (Alternative::Number(_), Json::Array(items)) => near(items.len() as f64, rng),
        (Alternative::Number(_), Json::String(text)) => {
            let lines = known.text_of(text).map(|text| text.lines().count());
            near(lines.unwrap_or_else(|| text.chars().count()) as f64, rng)
        }
        (Alternative::Text(_), Json::String(text)) => match known.text_of(text) {
            Some(contents) => part_of(contents, rng).map(Json::from),
            None if rng.one_in(2) => part_of(text, rng).map(Json::from),
            None => Some(around(text, rng).into()),
        },
        (Alternative::Text(_), Json::Array(items)) => rng
            .pick(items)
            .filter(|item| item.as_str().is_some())
            .cloned(),
        _ => None,
    }
}

/// A text as a user might half remember it.
pub(crate) fn respelled(text: &str, rng: &mut Rng) -> Option<String> {
    Some(match rng.below(6) {
        0 | 1 => text.to_lowercase(),
        2 => text.to_uppercase(),
        3 => format!(" {text} "),
        _ => part_of(text, rng)?,
    })
}

fn part_of(text: &str, rng: &mut Rng) -> Option<String> {
    let parts: Vec<_> = match rng.below(3) {
        0 => text.split_inclusive(|_| true).collect(),
        1 => text.lines().collect(),
        _ => text.split_whitespace().collect(),
    };
    rng.pick(&parts).map(|part| (*part).to_owned())
}

/// A text in which `part` occurs several times: at the ends, or twice in a row.
fn around(part: &str, rng: &mut Rng) -> String {
    let fields: [&[&str]; 4] = [
        &["a", "b", "c"],
        &["", "a", "", "b", ""],
        &["a", ""],
        &["", ""],
    ];
    fields[rng.below(fields.len())].join(part)
}
