//! JSON values as JavaScript treats them. `None` is `undefined`.

use std::borrow::Cow;

use mcp_parity_model::Json;

pub(crate) type JsValue<'a> = Option<Cow<'a, Json>>;

/// After `JSON.parse`: numbers are doubles, and keys that look like an index come first.
pub(crate) fn as_parsed(json: &Json) -> Json {
    rebuilt(json, false)
}

/// As [`as_parsed`], with the other keys sorted.
pub(crate) fn sorted(json: &Json) -> Json {
    rebuilt(json, true)
}

fn rebuilt(json: &Json, sort: bool) -> Json {
    match json {
        Json::Number(value) => number(value.as_f64()),
        Json::Array(items) => Json::Array(items.iter().map(|item| rebuilt(item, sort)).collect()),
        Json::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_cached_key(|(key, _)| {
                let units: Vec<_> = key.encode_utf16().filter(|_| sort).collect();
                (index(key).unwrap_or(usize::MAX), units)
            });
            let members = members.into_iter();
            Json::object(members.map(|(key, value)| (key, rebuilt(value, sort))))
        }
        other => other.clone(),
    }
}

/// Spelled as `JSON.stringify` does, which writes null for what is not finite.
pub(crate) fn number(value: f64) -> Json {
    Json::parse(ryu_js::Buffer::new().format(value)).unwrap_or_default()
}

pub(crate) fn index(key: &str) -> Option<usize> {
    let index = key.parse::<u32>().ok().filter(|index| *index < u32::MAX)?;
    (index.to_string() == key).then_some(index as usize)
}

pub(crate) fn is_truthy(json: &Json) -> bool {
    match json {
        Json::Null => false,
        Json::Bool(value) => *value,
        Json::Number(number) => number.as_f64() != 0.0,
        Json::String(text) => !text.is_empty(),
        Json::Array(_) | Json::Object(_) => true,
    }
}

/// `value?.[key]`.
pub(crate) fn member<'a>(value: JsValue<'a>, key: &str) -> JsValue<'a> {
    match value? {
        Cow::Borrowed(json) => member_of(json, key),
        Cow::Owned(json) => Some(Cow::Owned(member_of(&json, key)?.into_owned())),
    }
}

fn member_of<'a>(json: &'a Json, key: &str) -> JsValue<'a> {
    Some(match (json, key) {
        (Json::Array(items), "length") => Cow::Owned(items.len().into()),
        (Json::Array(items), _) => Cow::Borrowed(items.get(index(key)?)?),
        (Json::String(text), "length") => Cow::Owned(text.encode_utf16().count().into()),
        (Json::String(text), _) => {
            let unit = text.encode_utf16().nth(index(key)?)?;
            Cow::Owned(String::from_utf16_lossy(&[unit]).into())
        }
        _ => Cow::Borrowed(json.get(key)?),
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Equal { strict: bool },
    Unequal { strict: bool },
    Order(&'static str),
}

impl Operator {
    /// The operator that `text` starts with, and the rest.
    pub(crate) fn leading(text: &str) -> Option<(Self, &str)> {
        let spellings = ["===", "==", "!==", "!=", ">=", "<=", ">", "<"];
        let found = spellings.into_iter().find(|sign| text.starts_with(sign))?;
        let strict = found.len() == 3;
        let operator = match &found[..1] {
            "=" => Self::Equal { strict },
            "!" => Self::Unequal { strict },
            _ => Self::Order(found),
        };
        Some((operator, &text[found.len()..]))
    }

    /// Only numbers have an order, as in mcp-jest.
    pub(crate) fn holds(self, left: Option<&Json>, right: Option<&Json>) -> bool {
        let number = |side: Option<&Json>| Some(side?.as_number()?.as_f64());
        match (self, number(left).zip(number(right))) {
            (Self::Equal { strict: true }, _) => left == right,
            (Self::Equal { .. }, _) => loosely_equal(left, right),
            (Self::Unequal { strict }, _) => !Self::Equal { strict }.holds(left, right),
            (Self::Order(">="), Some((left, right))) => left >= right,
            (Self::Order("<="), Some((left, right))) => left <= right,
            (Self::Order(">"), Some((left, right))) => left > right,
            (Self::Order(_), numbers) => numbers.is_some_and(|(left, right)| left < right),
        }
    }
}

/// `null` is `undefined`. Values of other types are never compared.
fn loosely_equal(left: Option<&Json>, right: Option<&Json>) -> bool {
    left.unwrap_or(&Json::Null) == right.unwrap_or(&Json::Null)
}

/// `String(value)`, but for null, which is empty as it is inside an array.
pub(crate) fn to_text(json: &Json) -> String {
    match json {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        Json::Array(items) => items.iter().map(to_text).collect::<Vec<_>>().join(","),
        Json::Object(_) => "[object Object]".to_owned(),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_numbers_come_out_as_in_javascript() {
        let text = r#"{"b":[1.0,-0,1e21,1e-7,0.000001,9007199254740993,1e999],"～":0,"😀":0,"10":0,"9":0,"01":0}"#;
        assert_eq!(
            sorted(&Json::parse(text).unwrap()).to_string(),
            r#"{"9":0,"10":0,"01":0,"b":[1,0,1e+21,1e-7,0.000001,9007199254740992,null],"😀":0,"～":0}"#
        );
    }
}
