//! One plausible valid value for a shape.

use mcp_parity_model::{Json, Number, Object};

use crate::generate::names::EXAMPLE;
use crate::generate::shape::{Alternative, ListShape, Range, TextShape, ValueShape};
use crate::generate::{formats, pattern};

/// About how many bytes one input may take, whatever its schema demands.
const MAX_SIZE: usize = 64 * 1024;

/// Arguments that a tool with this `inputSchema` is likely to take: the required ones only, from
/// the schema's examples and defaults where it has them. Always an object, and always the same.
///
/// The result can be invalid if the schema is contradictory, excludes values with `not` or `if`,
/// or demands more than 64 KiB.
pub fn example_arguments(schema: &Json) -> Json {
    arguments_of(&ValueShape::of(schema))
}

pub(crate) fn arguments_of(shape: &ValueShape) -> Json {
    match example(shape) {
        arguments @ Json::Object(_) => arguments,
        _ => Json::Object(Object::new()),
    }
}

pub(crate) fn example(shape: &ValueShape) -> Json {
    Maker {
        room: MAX_SIZE,
        is_full: false,
    }
    .value(shape, 0)
}

pub(crate) fn full_example(shape: &ValueShape) -> Json {
    Maker {
        room: MAX_SIZE,
        is_full: true,
    }
    .value(shape, 0)
}

struct Maker {
    room: usize,
    /// Optional members are made too.
    is_full: bool,
}

impl Maker {
    /// Values with a different `variant` differ, where the shape allows.
    fn value(&mut self, shape: &ValueShape, variant: usize) -> Json {
        self.room = self.room.saturating_sub(8);
        if let Some(suggested) = shape.suggested.get(variant) {
            return self.copy(suggested);
        }
        match shape.main() {
            Alternative::Null => Json::Null,
            Alternative::Bool => Json::Bool(variant % 2 == 1),
            Alternative::Choice(values) => {
                let mut present = values.iter().filter(|value| !value.is_null()).cycle();
                self.copy(present.nth(variant).unwrap_or(&Json::Null))
            }
            Alternative::Number(range) => number(range, variant),
            Alternative::Text(text) => self.copy(&string(text, variant).into()),
            Alternative::List(list) => self.list(list),
            Alternative::Record(members) => {
                let mut object = Object::new();
                let is_full = self.is_full;
                for member in members.iter().filter(|member| member.required || is_full) {
                    if self.room == 0 {
                        break;
                    }
                    self.room = self.room.saturating_sub(member.name.len());
                    object.insert(member.name.clone(), self.value(&member.shape, variant));
                }
                Json::Object(object)
            }
        }
    }

    fn copy(&mut self, value: &Json) -> Json {
        self.room = self.room.saturating_sub(value.to_string().len());
        value.clone()
    }

    fn list(&mut self, list: &ListShape) -> Json {
        let wanted = list.min.max(list.first.len()).max(1);
        let mut items = Vec::new();
        while items.len() < wanted.min(list.max.unwrap_or(usize::MAX)) && self.room > 0 {
            let Some(item) = list.item(items.len()) else {
                break;
            };
            items.push(self.value(item, if list.unique { items.len() } else { 0 }));
        }
        Json::Array(items)
    }
}

/// A number, written without a fraction if it has none.
pub(crate) fn plain_number(value: f64) -> Option<Json> {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        return Some((value as i64).into());
    }
    Number::from_f64(value).map(Json::Number)
}

fn number(range: &Range, variant: usize) -> Json {
    let step = range.step.unwrap_or(1.0);
    let [low, high] = [&range.low, &range.high].map(|b| b.as_ref().map(|b| b.value.as_f64()));
    let near = |start: f64, step: f64| {
        let start = (start / step).floor();
        (0..variant + 3).map(move |count| (start + count as f64) * step)
    };
    let middle = low.zip(high).map(|(low, high)| low.midpoint(high));
    let candidates = near(step, step)
        .chain(low.into_iter().flat_map(|low| near(low, step)))
        .chain(high.into_iter().flat_map(|high| near(high, -step)))
        .chain(middle)
        .filter_map(plain_number);
    let bounds = [&range.low, &range.high].into_iter().flatten();
    let mut fitting = candidates
        .chain(bounds.map(|bound| Json::Number(bound.value.clone())))
        .filter(|value| value.as_number().is_some_and(|number| range.holds(number)));
    fitting.nth(variant).unwrap_or_else(|| 1.into())
}

fn string(text: &TextShape, variant: usize) -> String {
    let fits = |candidate: &String| text.holds_length_of(candidate);
    let samples = formats::samples(text.format.as_deref().unwrap_or_default());
    if let Some(sample) = samples.get(variant) {
        return (*sample).to_owned();
    }
    let matching = text.pattern.as_deref().and_then(|source| {
        let made = |extra| pattern::matching(source, extra, &mut |ways| variant % ways);
        let extras = [1, 0, 2, text.min / 2, text.min.saturating_sub(1), text.min];
        extras.into_iter().filter_map(made).find(fits)
    });
    matching.unwrap_or_else(|| {
        let word = match variant {
            0 => EXAMPLE.to_owned(),
            _ => format!("{variant}test"),
        };
        let length = word.len().max(text.min).min(text.max.unwrap_or(MAX_SIZE));
        word.chars().cycle().take(length.min(MAX_SIZE)).collect()
    })
}
