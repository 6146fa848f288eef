//! YAML as a tree that knows where each value is, and how it was spelled.

mod anchors;
mod parse;
mod source;

use std::borrow::Cow;

use mcp_parity_model::Json;

pub(crate) use parse::parse;
pub(crate) use source::Source;
pub use source::decode_text;

#[derive(Debug)]
pub(crate) struct Node<'s> {
    /// In bytes. A list or map starts at its first part, and an alias at its anchor.
    pub(crate) offset: usize,
    pub(crate) value: Value<'s>,
}

#[derive(Debug)]
pub(crate) enum Value<'s> {
    /// The text as written, and what YAML takes it for.
    Scalar(Cow<'s, str>, Kind),
    List(Box<[Node<'s>]>),
    /// With merges applied, and no key twice.
    Map(Box<[Entry<'s>]>),
    /// Stands for what the parser has already reported.
    Invalid,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    Null,
    Bool(bool),
    Number,
}

#[derive(Debug)]
pub(crate) struct Entry<'s> {
    pub(crate) key: Cow<'s, str>,
    pub(crate) key_offset: usize,
    pub(crate) node: Node<'s>,
}

impl Node<'_> {
    /// The spelling of a scalar of any kind.
    pub(crate) fn spelling(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn kind(&self) -> Option<Kind> {
        match self.value {
            Value::Scalar(_, kind) => Some(kind),
            _ => None,
        }
    }

    pub(crate) fn has_template(&self) -> bool {
        self.spelling().is_some_and(|text| text.contains("{{"))
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    /// Whether nothing at all was written, as after a bare `key:`.
    pub(crate) fn is_blank(&self) -> bool {
        matches!(&self.value, Value::Scalar(text, Kind::Null) if text.is_empty())
    }

    /// Whether it is `""`, `[]` or `{}`.
    pub(crate) fn is_empty(&self) -> bool {
        match &self.value {
            Value::Scalar(text, kind) => text.is_empty() && *kind == Kind::Text,
            Value::List(items) => items.is_empty(),
            Value::Map(entries) => entries.is_empty(),
            Value::Invalid => false,
        }
    }

    /// The items of a list. Anything else is a list of one.
    pub(crate) fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

/// The value of a YAML number, in its own spelling if JSON allows that. JSON has no `.inf`.
pub(crate) fn number(spelling: &str) -> Option<Json> {
    let exact = Json::parse(spelling.strip_prefix('+').unwrap_or(spelling)).ok();
    exact
        .or_else(|| serde_yaml::from_str::<i128>(spelling).ok().map(Json::from))
        .or_else(|| serde_yaml::from_str::<u128>(spelling).ok().map(Json::from))
        .or_else(|| mcp_parity_model::Number::from_f64(spelling.parse().ok()?).map(Json::Number))
}

impl<'s> Entry<'s> {
    /// The key, to be read as a value is.
    pub(crate) fn key_node(&self) -> Node<'s> {
        Node {
            offset: self.key_offset,
            value: Value::Scalar(self.key.clone(), Kind::Text),
        }
    }
}
