//! Values that depend on the other arguments: a part of a text, the length of a list.

use mcp_parity_model::Json;

use crate::dice::Dice;
use crate::example::plain_number;
use crate::known::Known;
use crate::shape::Form;

/// A value of this form that stands in some relation to `other`.
pub(crate) fn related(form: &Form, other: &Json, known: &Known, dice: &mut Dice) -> Option<Json> {
    let near =
        |number: f64, dice: &mut Dice| plain_number(number + dice.pick(&[0.0, 0.0, 1.0, -1.0])?);
    match (form, other) {
        (Form::Number(_), Json::Number(number)) => near(number.as_f64(), dice),
        (Form::Number(_), Json::Array(items)) => near(items.len() as f64, dice),
        (Form::Number(_), Json::String(text)) => {
            let lines = known.text_of(text).map(|text| text.lines().count());
            near(lines.unwrap_or_else(|| text.chars().count()) as f64, dice)
        }
        (Form::Text(_), Json::String(text)) => match known.text_of(text) {
            Some(contents) => part_of(contents, dice).map(Json::from),
            None if dice.one_in(2) => part_of(text, dice).map(Json::from),
            None => Some(around(text, dice).into()),
        },
        (Form::Text(_), Json::Array(items)) => dice
            .pick(items)
            .filter(|item| item.as_str().is_some())
            .cloned(),
        _ => None,
    }
}

/// A text as a user might half remember it.
pub(crate) fn respelled(text: &str, dice: &mut Dice) -> Option<String> {
    Some(match dice.below(6) {
        0 | 1 => text.to_lowercase(),
        2 => text.to_uppercase(),
        3 => format!(" {text} "),
        _ => part_of(text, dice)?,
    })
}

fn part_of(text: &str, dice: &mut Dice) -> Option<String> {
    let parts: Vec<_> = match dice.below(3) {
        0 => text.split_inclusive(|_| true).collect(),
        1 => text.lines().collect(),
        _ => text.split_whitespace().collect(),
    };
    dice.pick(&parts).map(|part| (*part).to_owned())
}

/// A text in which `part` occurs several times: at the ends, or twice in a row.
fn around(part: &str, dice: &mut Dice) -> String {
    let fields: [&[&str]; 4] = [
        &["a", "b", "c"],
        &["", "a", "", "b", ""],
        &["a", ""],
        &["", ""],
    ];
    fields[dice.below(fields.len())].join(part)
}
