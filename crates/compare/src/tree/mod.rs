//! One side's answer as it is compared: masked, sorted where order does not count, and without
//! what is ignored.

mod binary;
mod build;
mod role;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use mcp_parity_model::Json;
use mcp_parity_schema::sort_key;

use crate::number::{Quantity, StandIn};
use crate::settings::MASKED;
use crate::volatile::{Changing, Measure};
pub(crate) use binary::Binary;
pub(crate) use build::Builder;
pub(crate) use role::Role;

static NOTHING: Json = Json::Null;

/// What a real difference counts as, at a place and below it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tone {
    #[default]
    Plain,
    Wording,
    /// Wording too, apart from the data in a structured error.
    Refusal,
    Files,
    Request,
    Schema,
}

/// What a value inherits from those around it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Inherited {
    pub(crate) exact: bool,
    pub(crate) tone: Tone,
    /// The items around it were paired by their looks, so two that look alike may be swapped.
    pub(crate) is_unordered: bool,
    /// The entries whose `path` covers the place, and whether their `value` was found at it.
    accepts: Vec<(usize, bool)>,
}

impl Inherited {
    pub(crate) fn toned(&self, tone: Tone) -> Rc<Self> {
        Rc::new(Self {
            tone,
            ..self.clone()
        })
    }

    pub(crate) fn is_under(&self, entry: usize) -> bool {
        self.accepts.iter().any(|(covering, _)| *covering == entry)
    }

    pub(crate) fn has_value_of(&self, entry: usize) -> bool {
        self.accepts.contains(&(entry, true))
    }
}

pub(crate) struct Node<'a> {
    /// As it was received.
    pub(crate) raw: &'a Json,
    pub(crate) shape: Shape<'a>,
    pub(crate) role: Role,
    pub(crate) scope: Rc<Inherited>,
    /// Its position in the array or object that was received.
    pub(crate) position: usize,
    /// A default spelled out, or a key that belongs to the protocol: as good as absent.
    pub(crate) incidental: bool,
    /// Set if it changed between the passes.
    pub(crate) changing: Option<Rc<Changing>>,
    /// Equal for values that mean the same. It lines items up and names a difference's kind;
    /// agreement never rests on it.
    pub(crate) fingerprint: u64,
}

pub(crate) enum Shape<'a> {
    Absent,
    /// A null or a boolean, or a value that is compared in one piece.
    Whole,
    Number(Quantity<'a>),
    Text(Text<'a>),
    Binary(Box<Binary<'a>>),
    Array(Vec<Node<'a>>, Order),
    /// Sorted by key.
    Object(Vec<Member<'a>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Kept,
    Unordered,
    /// The entries of a `*/list` result.
    ByName,
}

pub(crate) struct Text<'a> {
    pub(crate) text: Cow<'a, str>,
    /// The text with placeholders for its volatile words, if it has any.
    steady: Option<Box<str>>,
    /// The steady text without the server's own version, if it has that.
    pub(crate) unversioned: Option<String>,
    /// The object or array that a text block holds; absent if that is ignored.
    pub(crate) json: Option<Box<Node<'a>>>,
    /// It goes by `$.text`.
    pub(crate) sole: bool,
    /// It is byte for byte a file or an input, so its formatting is content.
    pub(crate) is_verbatim: bool,
}

impl Text<'_> {
    pub(crate) fn steady(&self) -> &str {
        self.steady.as_deref().unwrap_or(&self.text)
    }
}

pub(crate) struct Member<'a> {
    /// Masked.
    pub(crate) key: Cow<'a, str>,
    /// As it was received.
    pub(crate) name: &'a str,
    /// Set if the name changed between the passes.
    pub(crate) changing: Option<Rc<Changing>>,
    pub(crate) node: Node<'a>,
}

impl Member<'_> {
    fn shown(&self) -> &str {
        match self.changing {
            Some(_) => self.name,
            None => &self.key,
        }
    }
}

impl<'a> Node<'a> {
    fn new(raw: &'a Json, shape: Shape<'a>, role: Role, scope: Rc<Inherited>) -> Self {
        let mut node = Self {
            raw,
            shape,
            role,
            scope,
            position: 0,
            incidental: false,
            changing: None,
            fingerprint: 0,
        };
        node.fingerprint = node.take_fingerprint();
        node
    }

    pub(crate) fn absent(scope: &Rc<Inherited>) -> Self {
        Self::new(&NOTHING, Shape::Absent, Role::Data, scope.clone())
    }

    /// A value that no setting changes and that is not looked into.
    pub(crate) fn whole(raw: &'a Json, scope: &Rc<Inherited>) -> Self {
        Self::new(raw, Shape::Whole, Role::Whole, scope.clone())
    }

    pub(crate) fn is_absent(&self) -> bool {
        matches!(self.shape, Shape::Absent)
    }

    pub(crate) fn type_name(&self) -> Option<&'static str> {
        (!self.is_absent()).then(|| self.raw.type_name())
    }

    pub(crate) fn number(&self) -> Option<&Quantity<'a>> {
        match &self.shape {
            Shape::Number(number) => Some(number),
            _ => None,
        }
    }

    pub(crate) fn text(&self) -> Option<&Text<'a>> {
        match &self.shape {
            Shape::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn binary(&self) -> Option<&Binary<'a>> {
        match &self.shape {
            Shape::Binary(binary) => Some(binary),
            _ => None,
        }
    }

    pub(crate) fn steady_text(&self) -> Option<&str> {
        self.text().map(Text::steady)
    }

    pub(crate) fn items(&self) -> &[Node<'a>] {
        match &self.shape {
            Shape::Array(items, _) => items,
            _ => &[],
        }
    }

    pub(crate) fn members(&self) -> &[Member<'a>] {
        match &self.shape {
            Shape::Object(members) => members,
            _ => &[],
        }
    }

    pub(crate) fn member(&self, key: &str) -> Option<&Node<'a>> {
        self.entry(key).map(|member| &member.node)
    }

    pub(crate) fn entry(&self, key: &str) -> Option<&Member<'a>> {
        let members = self.members();
        let found = members.binary_search_by(|member| member.key.as_ref().cmp(key));
        found.ok().map(|position| &members[position])
    }

    fn meaningful_members(&self) -> impl Iterator<Item = &Member<'a>> {
        let members = self.members().iter();
        members.filter(|member| !member.node.incidental && member.node.role != Role::Prose)
    }

    /// The value as it was compared.
    pub(crate) fn to_json(&self) -> Option<Json> {
        Some(match &self.shape {
            Shape::Absent => return None,
            Shape::Number(number) if number.stand_in == Some(StandIn::Masked) => MASKED.into(),
            Shape::Whole | Shape::Number(_) => self.raw.clone(),
            Shape::Text(text) => text.text.as_ref().into(),
            Shape::Binary(binary) => binary.summary.as_str().into(),
            Shape::Array(items, _) => Json::Array(items.iter().filter_map(Self::to_json).collect()),
            Shape::Object(members) => {
                let mut members: Vec<_> = members.iter().collect();
                members.sort_by_key(|member| member.node.position);
                let members = members.into_iter();
                Json::object(members.filter_map(|m| Some((m.shown(), m.node.to_json()?))))
            }
        })
    }

    /// The value with a mark for each volatile part, which is the same in every run.
    pub(crate) fn to_steady_json(&self) -> Json {
        // Between two NULs is the name of a form, which may differ by chance.
        let unnamed = |text: &str| Vec::from_iter(text.split('\0').step_by(2)).join("\0");
        match &self.shape {
            Shape::Number(_) if self.tells_the_time() => "\0".into(),
            Shape::Text(text) => match &text.json {
                Some(json) if !text.is_verbatim => {
                    Json::object([("\0json", json.to_steady_json())])
                }
                _ if text.steady.is_some() => unnamed(text.steady()).into(),
                _ => text.text.as_ref().into(),
            },
            Shape::Array(items, _) => Json::Array(items.iter().map(Self::to_steady_json).collect()),
            Shape::Object(_) => Json::object(self.meaningful_members().map(|member| {
                let key = match member.changing {
                    Some(_) => unnamed(&member.key) + member.key.rsplit('\0').next().unwrap_or(""),
                    None => member.key.to_string(),
                };
                (key, member.node.to_steady_json())
            })),
            _ => self.to_json().unwrap_or_default(),
        }
    }

    /// Whether it holds a time, or another value, that the next run will not repeat.
    pub(crate) fn tells_the_time(&self) -> bool {
        match &self.shape {
            Shape::Absent | Shape::Whole | Shape::Binary(_) => false,
            Shape::Number(number) => number.stand_in.is_some_and(|s| s != StandIn::Masked),
            Shape::Text(text) => {
                text.steady.is_some() || text.json.as_deref().is_some_and(Self::tells_the_time)
            }
            Shape::Array(items, _) => items.iter().any(Self::tells_the_time),
            Shape::Object(members) => members
                .iter()
                .any(|member| member.changing.is_some() || member.node.tells_the_time()),
        }
    }

    fn take_fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.type_name().hash(&mut hasher);
        match &self.shape {
            Shape::Absent => {}
            Shape::Whole => match self.raw {
                Json::Bool(value) => value.hash(&mut hasher),
                Json::String(text) => text.hash(&mut hasher),
                Json::Null => {}
                other => sort_key(other).hash(&mut hasher),
            },
            Shape::Binary(binary) => binary.digest.hash(&mut hasher),
            Shape::Number(number) => number.fingerprint().hash(&mut hasher),
            Shape::Text(text) => match &text.json {
                Some(json) => json.fingerprint.hash(&mut hasher),
                None => text.steady().hash(&mut hasher),
            },
            Shape::Array(items, _) => items.iter().for_each(|i| hasher.write_u64(i.fingerprint)),
            Shape::Object(_) => self
                .meaningful_members()
                .for_each(|member| (&member.key, member.node.fingerprint).hash(&mut hasher)),
        }
        hasher.finish()
    }

    /// The order that `unordered` sorts by. Near numbers end up near, for `tolerance`.
    fn by_meaning(&self, other: &Self) -> Ordering {
        self.by_steady_value(other)
            .then_with(|| self.times().cmp(&other.times()))
    }

    /// How far from now each volatile time in it is.
    fn times(&self) -> Vec<i64> {
        let json = self.text().and_then(|text| text.json.as_deref());
        let members = self.members().iter().map(|member| &member.node);
        let inner = self.items().iter().chain(members).chain(json);
        let own = self
            .changing
            .iter()
            .flat_map(|changing| changing.measures());
        own.filter_map(Measure::distance)
            .chain(inner.flat_map(Self::times))
            .collect()
    }

    fn by_steady_value(&self, other: &Self) -> Ordering {
        let first_unequal = |order: &Ordering| order.is_ne();
        match (&self.shape, &other.shape) {
            (Shape::Number(a), Shape::Number(b)) => a.by_meaning(b),
            (Shape::Text(a), Shape::Text(b)) => match (&a.json, &b.json) {
                (Some(a), Some(b)) => a.by_steady_value(b),
                (None, None) => a.steady().cmp(b.steady()),
                (a, b) => a.is_some().cmp(&b.is_some()),
            },
            (Shape::Array(a, _), Shape::Array(b, _)) => {
                let mut orders = a.iter().zip(b).map(|(a, b)| a.by_steady_value(b));
                orders.find(first_unequal).unwrap_or(a.len().cmp(&b.len()))
            }
            (Shape::Object(_), Shape::Object(_)) => {
                let pairs = self.meaningful_members().zip(other.meaningful_members());
                let count = |node: &Self| node.meaningful_members().count();
                pairs
                    .map(|(a, b)| {
                        a.key
                            .cmp(&b.key)
                            .then_with(|| a.node.by_steady_value(&b.node))
                    })
                    .find(first_unequal)
                    .unwrap_or_else(|| count(self).cmp(&count(other)))
            }
            _ => {
                let rank = |node: &Self| (node.type_name(), node.raw.as_bool(), node.fingerprint);
                rank(self).cmp(&rank(other))
            }
        }
    }
}
