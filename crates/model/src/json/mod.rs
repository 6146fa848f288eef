//! JSON as it was received.
//!
//! `serde_json::Value` rounds large integers and refuses lone surrogates, and the feature that
//! would fix the first changes how every other crate in a user's build parses numbers.

mod convert;
mod location;
mod number;
mod parse;
mod pointer;

use std::fmt;

use indexmap::IndexMap;

pub use location::{Location, Segment};
pub use number::{MAX_SAFE_INTEGER, Number};
pub use parse::JsonError;

use crate::{Limit, Limits};
pub use pointer::pointer;

/// Looking through so many keys is quicker than hashing one.
const FEW_MEMBERS: usize = 12;

/// The members of a JSON object, in the order received.
pub type Object = IndexMap<String, Json>;

/// A JSON value that keeps key order and the spelling of numbers.
///
/// `==` compares by meaning: key order does not count, and `2` equals `2.0`.
/// [`Json::is_identical`] compares by spelling.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(String),
    Array(Vec<Json>),
    Object(Object),
}

impl Json {
    /// Parses one JSON text. Of repeated keys the last wins. A lone surrogate escape, which no
    /// Rust string can hold, becomes U+FFFD followed by the escape in brackets.
    pub fn parse(text: &str) -> Result<Self, JsonError> {
        Self::parse_within(text, &Limits::DEFAULT)
    }

    pub(crate) fn parse_within(text: &str, limits: &Limits) -> Result<Self, JsonError> {
        let [depth, values] =
            [Limit::MessageDepth, Limit::MessageValues].map(|one| limits.get(one));
        parse::parse(text, depth, values)
    }

    /// For what parity wrote itself, whatever the limits were then.
    fn parse_stored(text: &str) -> Result<Self, JsonError> {
        // A stored value may be a message inside a few levels of parity's own.
        parse::parse(
            text,
            Limit::MessageDepth.ceiling() as usize + 16,
            usize::MAX,
        )
    }

    pub fn object<K: Into<String>>(members: impl IntoIterator<Item = (K, Json)>) -> Self {
        Self::Object(members.into_iter().map(|(k, v)| (k.into(), v)).collect())
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        let members = self.as_object()?;
        if members.len() > FEW_MEMBERS {
            return members.get(key);
        }
        let found = members.iter().find(|(name, _)| *name == key);
        found.map(|(_, value)| value)
    }

    /// The member `key`, if it is a string.
    pub fn str_at(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The items of the member `key`; none if it is not an array.
    pub fn items_at(&self, key: &str) -> &[Json] {
        self.get(key).and_then(Self::as_array).unwrap_or_default()
    }

    pub fn at(&self, location: &Location) -> Option<&Json> {
        let mut segments = location.segments().iter();
        segments.try_fold(self, |value, segment| match segment {
            Segment::Key(key) => value.get(key),
            Segment::Index(index) => value.as_array()?.get(*index),
        })
    }

    /// Compact JSON.
    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("every key is a string")
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Every string in it, in order. Keys are not included.
    pub fn strings(&self) -> Vec<&str> {
        match self {
            Self::String(text) => vec![text],
            Self::Array(items) => items.iter().flat_map(Self::strings).collect(),
            Self::Object(members) => members.values().flat_map(Self::strings).collect(),
            _ => Vec::new(),
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<&Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.as_i64()
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_array(&self) -> Option<&[Json]> {
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&Object> {
        match self {
            Self::Object(members) => Some(members),
            _ => None,
        }
    }

    pub fn as_object_mut(&mut self) -> Option<&mut Object> {
        match self {
            Self::Object(members) => Some(members),
            _ => None,
        }
    }

    /// The name that JSON Schema gives this value's type; every number is a `number`.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) => "number",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
        }
    }

    /// Whether both would be written the same: same key order, same number literals.
    pub fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.literal() == b.literal(),
            (Self::Array(a), Self::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_identical(b))
            }
            (Self::Object(a), Self::Object(b)) => {
                let same = |(a, b): ((&String, &Json), (&String, &Json))| {
                    a.0 == b.0 && a.1.is_identical(b.1)
                };
                a.len() == b.len() && a.iter().zip(b).all(same)
            }
            _ => self == other,
        }
    }
}

/// Compact JSON; `{:#}` indents.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = if f.alternate() {
            serde_json::to_string_pretty(self)
        } else {
            serde_json::to_string(self)
        };
        f.write_str(&text.map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Json {
        Json::parse(text).unwrap()
    }

    #[test]
    fn spelling_survives_a_round_trip_through_serde() {
        let text = r#"{"z":[1.0,1e2,-0,123456789012345678901234567890],"a":"é\n"}"#;
        let reread: Json = serde_json::from_str(&json(text).to_string()).unwrap();
        assert_eq!(reread.to_string(), text);
    }

    #[test]
    fn equal_by_meaning_is_not_identical() {
        for (a, b) in [("[2]", "[2.0]"), (r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#)] {
            assert_eq!(json(a), json(b));
            assert!(!json(a).is_identical(&json(b)));
            assert!(json(a).is_identical(&json(a)));
        }
        assert_ne!(json(r#"{"a":null}"#), json("{}"));
        assert_ne!(json("[1,2]"), json("[2,1]"));
    }
}
