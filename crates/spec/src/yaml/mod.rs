//! YAML as a tree that knows where each value is, and how it was spelled.

mod events;
mod parse;
mod source;
mod syntax;

use std::borrow::Cow;
use std::rc::Rc;

use mcp_parity_model::{Json, Number};

pub(crate) use parse::parse;
pub(crate) use source::Source;

/// An alias shares the lists and maps of its anchor, so a clone is cheap.
#[derive(Debug, Clone)]
pub(crate) struct YamlNode<'s> {
    /// In bytes. A list or map starts at its first part, and an alias at its anchor.
    pub(crate) offset: usize,
    pub(crate) value: YamlValue<'s>,
}

#[derive(Debug, Clone)]
pub(crate) enum YamlValue<'s> {
    /// The text as written, and what YAML takes it for.
    Scalar(Cow<'s, str>, NodeKind),
    List(Rc<[YamlNode<'s>]>),
    /// With merges applied, and no key twice.
    Map(Rc<[MapEntry<'s>]>),
    /// Stands for what the parser has already reported.
    Invalid,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Text,
    Null,
    Bool(bool),
    Number,
}

#[derive(Debug, Clone)]
pub(crate) struct MapEntry<'s> {
    pub(crate) key: Cow<'s, str>,
    pub(crate) key_offset: usize,
    pub(crate) node: YamlNode<'s>,
}

impl YamlNode<'_> {
    /// The spelling of a scalar of any kind.
    pub(crate) fn spelling(&self) -> Option<&str> {
        match &self.value {
            YamlValue::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn kind(&self) -> Option<NodeKind> {
        match self.value {
            YamlValue::Scalar(_, kind) => Some(kind),
            _ => None,
        }
    }

    pub(crate) fn has_template(&self) -> bool {
        self.spelling().is_some_and(|text| text.contains("{{"))
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.value, YamlValue::Map(_))
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.value, YamlValue::List(_))
    }

    /// Whether nothing at all was written, as after a bare `key:`.
    pub(crate) fn is_blank(&self) -> bool {
        matches!(&self.value, YamlValue::Scalar(text, NodeKind::Null) if text.is_empty())
    }

    /// Whether it is `""`, `[]` or `{}`.
    pub(crate) fn is_empty(&self) -> bool {
        match &self.value {
            YamlValue::Scalar(text, kind) => text.is_empty() && *kind == NodeKind::Text,
            YamlValue::List(items) => items.is_empty(),
            YamlValue::Map(entries) => entries.is_empty(),
            YamlValue::Invalid => false,
        }
    }

    /// The items of a list. Anything else is a list of one.
    pub(crate) fn items(&self) -> &[Self] {
        match &self.value {
            YamlValue::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

impl NodeKind {
    /// What a scalar without quotes is. Digits with a leading zero, such as `007`, are text.
    fn of_plain(text: &str) -> Self {
        let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
        let is_padded = digits.len() > 1
            && digits.starts_with('0')
            && digits.bytes().all(|byte| byte.is_ascii_digit());
        let may_be_number = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "true" | "True" | "TRUE" => Self::Bool(true),
            "false" | "False" | "FALSE" => Self::Bool(false),
            ".nan" | ".NaN" | ".NAN" => Self::Number,
            _ if matches!(digits, ".inf" | ".Inf" | ".INF") => Self::Number,
            _ if may_be_number && !is_padded && number(text).is_some() => Self::Number,
            _ => Self::Text,
        }
    }
}

/// The value of a YAML number, in its own spelling if JSON allows that. JSON has no `.inf`.
pub(crate) fn number(spelling: &str) -> Option<Json> {
    let spelling = spelling.strip_prefix('+').unwrap_or(spelling);
    let (sign, digits) = spelling.split_at(usize::from(spelling.starts_with('-')));
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => {
            // JSON has no `.5` or `1.`.
            let rounded = || Number::from_f64(spelling.parse().ok()?).map(Json::Number);
            return Json::parse(spelling).ok().or_else(rounded);
        }
    };
    let magnitude = u128::from_str_radix(digits, radix).ok();
    let magnitude = magnitude.filter(|_| !digits.starts_with('+'))?;
    Json::parse(&format!("{sign}{magnitude}")).ok()
}

impl<'s> MapEntry<'s> {
    /// The key, to be read as a value is.
    pub(crate) fn key_node(&self) -> YamlNode<'s> {
        YamlNode {
            offset: self.key_offset,
            value: YamlValue::Scalar(self.key.clone(), NodeKind::Text),
        }
    }
}
