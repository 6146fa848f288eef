//! Inputs that break a schema, and in which way.

use std::fmt;

use mcp_parity_model::{Json, Object};

use crate::generate::example::{example, plain_number};
use crate::generate::shape::{Alternative, ValueShape};

/// An argument that no tool declares.
pub const UNKNOWN_ARGUMENT: &str = "unknownArgument";

/// How an input breaks its schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InputFault {
    Missing,
    Null,
    Type,
    Unknown,
    Range,
}

impl fmt::Display for InputFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "missing argument",
            Self::Null => "null",
            Self::Type => "wrong type",
            Self::Unknown => "unknown argument",
            Self::Range => "out of range",
        })
    }
}

/// The first breach of structure in `value`. Bounds and patterns are not looked at.
pub(crate) fn find(value: &Json, shape: &ValueShape) -> Option<InputFault> {
    match value {
        Json::Null if !shape.takes_type_of(value) => Some(InputFault::Null),
        _ if !shape.takes_type_of(value) => Some(InputFault::Type),
        Json::Array(items) => {
            let mut items = items.iter().enumerate();
            items.find_map(|(index, item)| find(item, shape.item(index)?))
        }
        Json::Object(members) => {
            let mut declared = shape.members();
            if declared.any(|member| member.required && !members.contains_key(&member.name)) {
                return Some(InputFault::Missing);
            }
            members
                .iter()
                .find_map(|(name, value)| match shape.member(name) {
                    Some(member) => find(value, &member.shape),
                    None => Some(InputFault::Unknown),
                })
        }
        _ => None,
    }
}

/// Values that the shape forbids and a lenient server might take, the likeliest first.
pub(crate) fn wrong_values(shape: &ValueShape) -> Vec<Json> {
    let right = example(shape);
    let mut wrong = vec![Json::Null];
    match shape.main() {
        Alternative::Null => {}
        Alternative::Bool => wrong.extend(["false".into(), 1.into(), "yes".into()]),
        Alternative::Choice(_) => {
            let shouted = right.as_str().map(|text| text.to_uppercase().into());
            wrong.extend(
                shouted
                    .into_iter()
                    .chain(["none of these".into(), "".into()]),
            );
        }
        Alternative::Number(range) => {
            wrong.push(right.to_string().into());
            for (bound, outwards) in [(&range.low, -1.0), (&range.high, 1.0)] {
                wrong.extend(bound.as_ref().and_then(|bound| {
                    plain_number(
                        bound.value.as_f64() + if bound.exclusive { 0.0 } else { outwards },
                    )
                }));
            }
            let half = right.as_number().filter(|_| range.whole);
            wrong.extend(half.and_then(|number| plain_number(number.as_f64() + 0.5)));
            wrong.push(true.into());
        }
        Alternative::Text(text) => {
            wrong.push(1.into());
            wrong.extend(text.min.checked_sub(1).and_then(letters));
            wrong.extend(text.max.and_then(|max| letters(max.saturating_add(1))));
            if text.pattern.is_some() || text.format.is_some() {
                let valid = right.as_str().unwrap_or_default();
                wrong.extend(
                    [format!("{valid}\n"), format!(" {valid}"), "?".into()].map(Json::from),
                );
            }
            wrong.push(Json::Array(vec![right]));
        }
        Alternative::List(list) => {
            let item = right.as_array().and_then(<[Json]>::first);
            wrong.extend(item.cloned());
            wrong.push(right.to_string().into());
            let too_many = list.max.filter(|max| *max < 100).map(|max| max + 1);
            let counts = [
                list.min.checked_sub(1).map(|_| 0),
                too_many,
                list.unique.then_some(2),
            ];
            let repeated = |count| Some(Json::Array(vec![item?.clone(); count]));
            wrong.extend(counts.into_iter().flatten().filter_map(repeated));
            wrong.push(Json::Object(Object::new()));
        }
        Alternative::Record(_) => wrong.extend([right.to_string().into(), Json::Array(Vec::new())]),
    }
    wrong
}

pub(crate) fn letters(count: usize) -> Option<Json> {
    (count <= 10_000).then(|| "a".repeat(count).into())
}
