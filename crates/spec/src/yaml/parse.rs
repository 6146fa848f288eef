//! Builds the tree in one pass of `serde_yaml`, which tells a visitor neither where a value is nor
//! how it was spelled.
//!
//! Most strings are borrowed from the source, so their address is their place. For any other
//! scalar the visitor puts the value aside and fails on purpose: the library adds the line and
//! column to that error, and its parser has already moved on, so the caller reads them and goes on.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use mcp_parity_model::{Bound, Json, Limit, Limits};
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, Visitor};

use super::{Entry, Kind, Node, Source, Value, anchors};
use crate::Mistake;

/// The text that aliases may add to a file, for each value that they may add.
const BYTES_PER_VALUE: usize = 68;
const BYTES_PER_SOURCE_BYTE: usize = 8;

const WHERE: &str = "where?";
const TOO_LARGE: &str = "aliases expand to too much data";
const QUOTE_IT: &str = r#"put the whole value in quotes: "{{ name }}""#;

/// The documents that hold anything, up to the first that is not YAML.
pub(crate) fn parse<'s>(source: &'s Source, limits: &Limits) -> (Vec<Node<'s>>, Vec<Mistake>) {
    let spare = limits.get(Limit::AliasValues);
    let size = source.text().len();
    let mut builder = Builder {
        source,
        mistakes: Vec::new(),
        bound: limits.bound(Limit::AliasValues),
        nodes_left: spare.saturating_add(size),
        bytes_left: spare
            .saturating_mul(BYTES_PER_VALUE)
            .saturating_add(size * BYTES_PER_SOURCE_BYTE),
        latest: 0,
        aside: None,
    };
    let mut documents = Vec::new();
    if let Some((offset, anchor)) = anchors::repeated(source.text()) {
        builder.report(
            offset,
            format!("repeated anchor `{anchor}`"),
            "give each its own name",
        );
        return (documents, builder.mistakes);
    }
    for document in serde_yaml::Deserializer::from_str(source.text()) {
        match (&mut builder).deserialize(document) {
            Ok(node) if node.is_blank() => {}
            Ok(node) => documents.push(node),
            Err(error) => {
                builder.give_up(&error);
                break;
            }
        }
    }
    (documents, builder.mistakes)
}

struct Builder<'s> {
    source: &'s Source,
    mistakes: Vec<Mistake>,
    bound: Bound,
    nodes_left: usize,
    bytes_left: usize,
    /// The offset of the latest scalar, which stands in for that of an empty list or map.
    latest: usize,
    /// A scalar that waits for its place, with its text if it is a string.
    aside: Option<(Kind, Option<String>)>,
}

impl<'s> Builder<'s> {
    fn report(&mut self, offset: usize, message: impl Into<String>, help: impl Into<String>) {
        let mistake = Mistake::new(message).at(Some(&self.source.position(offset)));
        self.mistakes.push(mistake.with_help(help));
    }

    fn give_up(&mut self, error: &serde_yaml::Error) {
        let (text, source) = (error.to_string(), self.source);
        // An error about a forbidden character has its offset in the message only.
        let named = text
            .rsplit_once(" at position ")
            .and_then(|(_, n)| n.parse().ok());
        let offset = match (named, error.location()) {
            (Some(offset), _) => source.text().floor_char_boundary(offset),
            (None, Some(at)) => source.offset_at(at.line(), at.column()),
            (None, None) => self.latest,
        };
        if text.contains(TOO_LARGE) {
            let help = format!(
                "use fewer aliases of large values; they may add {}",
                self.bound
            );
            return self.report(offset, TOO_LARGE, help);
        }
        if text.contains("repetition limit") {
            return self.report(offset, TOO_LARGE, "use fewer aliases of aliases");
        }
        let position = source.position(offset);
        let line = &position.text;
        let starts_value = |(at, _)| line[..at].trim_end().ends_with([':', '-', ',', '[']);
        let line_before = source
            .text()
            .lines()
            .take(position.line as usize - 1)
            .last();
        let has_no_break_space = |line: &str| line.contains('\u{a0}');
        let help = if line.match_indices("{{").any(starts_value) {
            QUOTE_IT
        } else if line.trim_start_matches(' ').starts_with('\t') {
            "indent with spaces, not tabs"
        } else if line.starts_with("```") {
            "remove the lines with ``` that were copied with the text"
        } else if has_no_break_space(line) || line_before.is_some_and(has_no_break_space) {
            "a no-break space (U+00A0) is no space in YAML: type those on this line and the one before again"
        } else if text.contains("escape") {
            "a backslash is plain text between single quotes"
        } else {
            "check the indentation, and quote a value that holds `: `, ` #`, a bracket or a comma"
        };
        // This restates an unquoted template that has been reported on the same line.
        let latest = self.mistakes.last().and_then(|m| m.position.as_ref());
        if help == QUOTE_IT && latest.is_some_and(|at| at.line == position.line) {
            return;
        }
        // The excerpt shows the place.
        let place = format!(" at line {} column {}", position.line, position.column);
        let message = format!("invalid YAML: {}", text.replacen(&place, "", 1));
        self.report(offset, message, help);
    }

    fn spend<E: de::Error>(&mut self, bytes: usize) -> Result<(), E> {
        let left = self.nodes_left.checked_sub(1);
        (self.nodes_left, self.bytes_left) = left
            .zip(self.bytes_left.checked_sub(bytes))
            .ok_or_else(|| E::custom(TOO_LARGE))?;
        Ok(())
    }

    fn ask_place<E: de::Error>(&mut self, kind: Kind, text: Option<&str>) -> Result<Node<'s>, E> {
        self.spend(text.map_or(0, str::len))?;
        self.aside = Some((kind, text.map(str::to_owned)));
        Err(E::custom(WHERE))
    }

    /// The scalar that was put aside, at the place that `error` names.
    fn place(&mut self, kind: Kind, text: Option<String>, error: &str) -> Node<'s> {
        // The very first byte of a file is not named.
        let place = error.rsplit_once(WHERE).and_then(|(_, place)| {
            let (line, column) = place.strip_prefix(" at line ")?.split_once(" column ")?;
            Some((line.parse().ok()?, column.parse().ok()?))
        });
        let offset = place.map_or(0, |(line, column)| self.source.offset_at(line, column));
        let spelling = || match (kind, word_at(&self.source.text()[offset..])) {
            (Kind::Null, word) if !["null", "Null", "NULL", "~"].contains(&word) => "",
            (_, word) => word,
        };
        let text = text.map_or_else(|| Cow::Borrowed(spelling()), Cow::Owned);
        self.scalar(offset, text, kind)
    }

    fn scalar(&mut self, offset: usize, text: Cow<'s, str>, kind: Kind) -> Node<'s> {
        self.latest = offset;
        let value = Value::Scalar(text, kind);
        Node { offset, value }
    }

    fn drop_repeats(&mut self, entries: &mut Vec<Entry<'s>>) {
        // Most maps are small, and a look at each pair is quicker than a set.
        let is_new = |at: usize| entries[..at].iter().all(|old| old.key != entries[at].key);
        if entries.len() <= 8 && (1..entries.len()).all(is_new) {
            return;
        }
        let mut seen = HashSet::new();
        entries.retain(|entry| {
            let is_new = seen.insert(entry.key.clone());
            if !is_new {
                let message = format!("repeated key `{}`", entry.key);
                self.report(entry.key_offset, message, "keep one of them");
            }
            is_new
        });
    }

    /// Applies `<<`: a map's own keys win, and then those of the earlier source.
    fn merge(&mut self, entries: &mut Vec<Entry<'s>>, from: Node<'s>) {
        let mut seen: HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
        let sources = match from.value {
            Value::List(items) => items.into_vec(),
            _ => vec![from],
        };
        for source in sources {
            match source.value {
                Value::Map(more) => {
                    entries.extend(more.into_iter().filter(|e| seen.insert(e.key.clone())));
                }
                _ => self.report(source.offset, "`<<` merges only maps", "write `<<: *name`"),
            }
        }
    }
}

/// The plain scalar at the start of `text`, past any anchor or tag.
fn word_at(mut text: &str) -> &str {
    while let Some(first @ ('&' | '!' | '#')) = text.chars().next() {
        let end = text.find(|c: char| c == '\n' || (first != '#' && c.is_whitespace()));
        text = text[end.unwrap_or(text.len())..].trim_start();
    }
    let text = text.trim_start_matches(['"', '\'']);
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.~".contains(c));
    &text[..end.unwrap_or(text.len())]
}

/// The library takes a number that no float can hold for a string.
fn is_huge_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_infinite) && Json::parse(text).is_ok()
}

impl<'s> DeserializeSeed<'s> for &mut Builder<'s> {
    type Value = Node<'s>;

    fn deserialize<D: Deserializer<'s>>(self, from: D) -> Result<Node<'s>, D::Error> {
        from.deserialize_any(&mut *self)
            .or_else(|error| match self.aside.take() {
                Some((kind, text)) => Ok(self.place(kind, text, &error.to_string())),
                None => Err(error),
            })
    }
}

macro_rules! visit_numbers {
    ($($method:ident($type:ty)),*) => {$(
        fn $method<E: de::Error>(self, _: $type) -> Result<Node<'s>, E> {
            self.ask_place(Kind::Number, None)
        }
    )*};
}

impl<'s> Visitor<'s> for &mut Builder<'s> {
    type Value = Node<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    visit_numbers! {
        visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128), visit_f64(f64)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Node<'s>, E> {
        self.ask_place(Kind::Bool(value), None)
    }

    /// A file with no document, or with a syntax error that the library is yet to report.
    fn visit_none<E: de::Error>(self) -> Result<Node<'s>, E> {
        Ok(self.scalar(0, Cow::Borrowed(""), Kind::Null))
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node<'s>, E> {
        self.ask_place(Kind::Null, None)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node<'s>, E> {
        self.ask_place(Kind::Text, Some(text))
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'s str) -> Result<Node<'s>, E> {
        let Some(offset) = self.source.offset_of(text) else {
            return self.visit_str(text);
        };
        self.spend(text.len())?;
        let is_quoted = self.source.text()[..offset].ends_with(['"', '\'']);
        let is_number = !is_quoted && is_huge_number(text);
        let kind = if is_number { Kind::Number } else { Kind::Text };
        Ok(self.scalar(offset - usize::from(is_quoted), Cow::Borrowed(text), kind))
    }

    fn visit_enum<A: EnumAccess<'s>>(self, tagged: A) -> Result<Node<'s>, A::Error> {
        let (tag, _) = tagged.variant::<String>()?;
        Err(de::Error::custom(format!(
            "unknown tag `!{tag}`; quote a value that starts with `!`"
        )))
    }

    fn visit_seq<A: SeqAccess<'s>>(self, mut list: A) -> Result<Node<'s>, A::Error> {
        self.spend(0)?;
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(&mut *self)? {
            items.push(item);
        }
        Ok(Node {
            offset: items.first().map_or(self.latest, |item| item.offset),
            value: Value::List(items.into()),
        })
    }

    fn visit_map<A: MapAccess<'s>>(self, mut map: A) -> Result<Node<'s>, A::Error> {
        self.spend(0)?;
        let (mut entries, mut merges, mut is_valid) = (Vec::new(), Vec::new(), true);
        let mut start = None;
        while let Some(key) = map.next_key_seed(&mut *self)? {
            let (key_offset, node) = (key.offset, map.next_value_seed(&mut *self)?);
            start.get_or_insert(key_offset);
            match key.value {
                Value::Scalar(..)
                    if self.source.text()[key_offset..].starts_with("<<")
                        && key.spelling() == Some("<<") =>
                {
                    merges.push(node)
                }
                Value::Scalar(key, _) => entries.push(Entry {
                    key,
                    key_offset,
                    node,
                }),
                // To YAML, `{{ x }}` is a map whose key is a map.
                Value::Map(_) => {
                    is_valid = false;
                    self.report(key_offset, "a template needs quotes here", QUOTE_IT);
                }
                _ => {
                    is_valid = false;
                    self.report(key_offset, "a key must be text", "put it in quotes");
                }
            }
        }
        self.drop_repeats(&mut entries);
        for from in merges {
            self.merge(&mut entries, from);
        }
        Ok(Node {
            offset: start.unwrap_or(self.latest),
            value: if is_valid {
                Value::Map(entries.into())
            } else {
                Value::Invalid
            },
        })
    }
}
