use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Json, Number};

impl Json {
    /// A copy for libraries that need `serde_json`. Numbers beyond its range are rounded.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(*value),
            Self::Number(number) => number.literal().parse().map_or_else(
                |_| number.as_f64().clamp(f64::MIN, f64::MAX).into(),
                Value::Number,
            ),
            Self::String(text) => Value::String(text.clone()),
            Self::Array(items) => items.iter().map(Self::to_value).collect(),
            Self::Object(members) => members.iter().map(|(k, v)| (k, v.to_value())).collect(),
        }
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Bool(value),
            Value::Number(number) => Self::Number(Number::new(number.to_string())),
            Value::String(text) => Self::String(text),
            Value::Array(items) => Self::Array(items.into_iter().map(Self::from).collect()),
            Value::Object(members) => Self::object(members.into_iter().map(|(k, v)| (k, v.into()))),
        }
    }
}

impl From<bool> for Json {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Json {
            fn from(value: $integer) -> Self {
                Self::Number(Number::new(value.to_string()))
            }
        }
    )*};
}

from_integers!(i32, i64, i128, u32, u64, u128, usize);

/// A number whose spelling no machine type reproduces is written raw, which only `serde_json`
/// understands.
impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            // JSON has one way to spell these, since it allows no `+` and no leading zero.
            Self::Number(number) if let Ok(count) = number.literal().parse() => {
                serializer.serialize_u64(count)
            }
            Self::Number(number) => match number.literal().parse::<serde_json::Number>() {
                Ok(plain) if plain.to_string() == number.literal() => plain.serialize(serializer),
                _ => serde_json::from_str::<&RawValue>(number.literal())
                    .map_err(serde::ser::Error::custom)?
                    .serialize(serializer),
            },
            Self::String(text) => serializer.serialize_str(text),
            Self::Array(items) => items.serialize(serializer),
            Self::Object(members) => members.serialize(serializer),
        }
    }
}

/// Reads the raw text, so it needs `serde_json`, and cannot sit under `flatten` or `untagged`.
impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        Self::parse_stored(raw.get()).map_err(serde::de::Error::custom)
    }
}

impl Json {
    /// For `deserialize_with` on an `Option<Json>`, where serde would read `null` as absent.
    pub(crate) fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Self>, D::Error> {
        Self::deserialize(from).map(Some)
    }
}
