//! The `properties` and `exclude` of a snapshot.

use std::borrow::Cow;

use mcp_parity_model::{Json, Object};

use super::SnapshotRequest;
use crate::javascript::{index, member};

/// A greater index in `properties` is taken for a key, so that it makes no huge array.
const MAX_INDEX: usize = 100_000;
/// No value is nested deeper.
const MAX_STEPS: usize = 256;

pub(crate) fn steps(path: &str) -> Vec<&str> {
    let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
    steps.take(MAX_STEPS + 1).collect()
}

impl SnapshotRequest {
    pub(crate) fn filter(&self, data: &Json) -> Json {
        let mut kept = match self.properties.is_empty() {
            true => data.clone(),
            false => Json::Object(Object::new()),
        };
        for steps in self.properties.iter().map(|path| steps(path)) {
            let value = steps
                .iter()
                .copied()
                .fold(Some(Cow::Borrowed(data)), member);
            put(&mut kept, &steps, value.map(Cow::into_owned));
        }
        for path in &self.exclude {
            remove(&mut kept, &steps(path));
        }
        kept
    }
}

/// Makes the way to an absent value too, as mcp-jest does.
fn put(into: &mut Json, steps: &[&str], value: Option<Json>) -> Option<()> {
    let position = |step: &str| index(step).filter(|index| *index <= MAX_INDEX);
    let (step, rest) = steps.split_first()?;
    let slot = match into {
        Json::Object(_) if rest.is_empty() && value.is_none() => return None,
        Json::Object(members) => members.entry((*step).to_owned()).or_default(),
        Json::Array(items) if *step == "length" => {
            let length = position(&value?.to_string())?;
            items.resize(length, Json::Null);
            return None;
        }
        Json::Array(items) => {
            let index = position(step)?;
            items.resize(items.len().max(index + 1), Json::Null);
            &mut items[index]
        }
        _ => return None,
    };
    match rest.first() {
        None => *slot = value.clone().unwrap_or_default(),
        Some(_) if !slot.is_null() => {}
        Some(next) if position(next).is_some() => *slot = Json::Array(Vec::new()),
        Some(_) => *slot = Json::Object(Object::new()),
    }
    put(slot, rest, value)
}

/// An item leaves a null, so that later ones keep their places.
fn remove(from: &mut Json, steps: &[&str]) -> Option<()> {
    match (from, steps) {
        (Json::Object(members), [key]) => members.shift_remove(*key).map(drop),
        (Json::Array(items), [key]) => items.get_mut(index(key)?).map(std::mem::take).map(drop),
        (Json::Object(members), [key, rest @ ..]) => remove(members.get_mut(*key)?, rest),
        (Json::Array(items), [key, rest @ ..]) => remove(items.get_mut(index(key)?)?, rest),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_gives_the_same_when_applied_again() {
        let data = Json::parse(r#"{"a":[{"x":1,"y":2},{"x":3}],"b":{"t":4},"t":5}"#).unwrap();
        for (properties, exclude, kept) in [
            ("a[1].x t", "", r#"{"a":[null,{"x":3}],"t":5}"#),
            ("a.length no.such", "", r#"{"a":{"length":2},"no":{}}"#),
            ("a.0.y a.length", "", r#"{"a":[{"y":2},null]}"#),
            (
                "a b",
                "a[0].y a.1 b.t.deeper",
                r#"{"a":[{"x":1},null],"b":{"t":4}}"#,
            ),
            ("", "t a no.such", r#"{"b":{"t":4}}"#),
            ("a[4000000000]", "", r#"{"a":{}}"#),
        ] {
            let paths = |text: &str| text.split_whitespace().map(str::to_owned).collect();
            let wanted = SnapshotRequest {
                name: None,
                properties: paths(properties),
                exclude: paths(exclude),
            };
            let once = wanted.filter(&data);
            assert_eq!(once.to_string(), kept);
            assert_eq!(wanted.filter(&once), once);
        }
    }
}
