//! Builds the tree from the parser's events.

use std::collections::{HashMap, HashSet};

use mcp_parity_model::{Bound, Limit, Limits};

use super::events::{Event, Events, Properties};
use super::syntax::{QUOTE_TEMPLATE, explain};
use super::{MapEntry, NodeKind, Source, YamlNode, YamlValue};
use crate::Mistake;

/// Whatever reads the tree is recursive, so this bounds its stack.
const MAX_DEPTH: usize = 128;
/// The text that aliases may add to a file, for each value that they may add.
const BYTES_PER_VALUE: usize = 68;
const BYTES_PER_SOURCE_BYTE: usize = 8;
const STANDARD_TAGS: &str = "tag:yaml.org,2002:";

/// The documents that hold anything, up to the first that is not YAML.
pub(crate) fn parse<'s>(source: &'s Source, limits: &Limits) -> (Vec<YamlNode<'s>>, Vec<Mistake>) {
    let (spare, length) = (limits.get(Limit::AliasValues), source.text().len());
    let mut builder = TreeBuilder {
        source,
        events: Events::new(source.text()),
        mistakes: Vec::new(),
        anchors: HashMap::new(),
        size: TreeSize::default(),
        max_values: spare.saturating_add(length),
        max_bytes: spare
            .saturating_mul(BYTES_PER_VALUE)
            .saturating_add(length * BYTES_PER_SOURCE_BYTE),
        bound: limits.bound(Limit::AliasValues),
    };
    let mut documents = Vec::new();
    while let Some((event, _)) = builder.next_event() {
        if matches!(event, Event::DocumentStart) {
            builder.anchors.clear();
            match builder.next_event().and_then(|at| builder.node(at, 0)) {
                Some(node) if node.is_blank() => {}
                Some(node) => documents.push(node),
                None => break,
            }
        }
    }
    (documents, builder.mistakes)
}

/// How large a tree is with its aliases expanded.
#[derive(Clone, Copy, Default)]
struct TreeSize {
    values: usize,
    bytes: usize,
    depth: usize,
}

/// A method that returns `None` has reported a mistake after which parsing cannot go on.
struct TreeBuilder<'s> {
    source: &'s Source,
    events: Events<'s>,
    mistakes: Vec<Mistake>,
    /// The latest value of each name. It is absent while that value is being read.
    anchors: HashMap<String, Option<(YamlNode<'s>, TreeSize)>>,
    /// The values and bytes of the file so far, and the greatest depth in the current node.
    size: TreeSize,
    max_values: usize,
    max_bytes: usize,
    bound: Bound,
}

impl<'s> TreeBuilder<'s> {
    fn report(&mut self, offset: usize, message: impl Into<String>, help: &str) {
        let mistake = Mistake::new(message).at(Some(&self.source.position(offset)));
        self.mistakes.push(mistake.with_help(help));
    }

    fn fail<T>(&mut self, offset: usize, message: impl Into<String>, help: &str) -> Option<T> {
        self.report(offset, message, help);
        None
    }

    /// The next event, and the offset at which it starts.
    fn next_event(&mut self) -> Option<(Event, usize)> {
        let (event, offset) = self.events.next()?;
        let offset = self.source.text().floor_char_boundary(offset);
        let problem = match event {
            Ok(event) => return Some((event, offset)),
            Err(problem) => problem,
        };
        let help = explain(&problem, self.source.text(), offset);
        // `{{ dir }}/a` is reported as a template first, and would be again as broken syntax.
        let latest = self.mistakes.last().and_then(|m| m.position.as_ref());
        let line = self.source.position(offset).line;
        if help != QUOTE_TEMPLATE || latest.is_none_or(|at| at.line != line) {
            self.report(offset, format!("invalid YAML: {problem}"), help);
        }
        None
    }

    /// Counts a value that stands `depth` levels down against the limits.
    fn grow(&mut self, offset: usize, depth: usize, added: TreeSize) -> Option<()> {
        self.size = TreeSize {
            values: self.size.values.saturating_add(added.values),
            bytes: self.size.bytes.saturating_add(added.bytes),
            depth: self.size.depth.max(depth + added.depth),
        };
        if self.size.depth > MAX_DEPTH {
            let message = format!("values are nested more than {MAX_DEPTH} deep");
            return self.fail(offset, message, "send such a value with `inputJson`");
        }
        if self.size.values > self.max_values || self.size.bytes > self.max_bytes {
            let bound = self.bound;
            let help = format!("use fewer aliases of large values; they may add {bound}");
            return self.fail(offset, "aliases expand to too much data", &help);
        }
        Some(())
    }

    /// The value that starts with `event`.
    fn node(&mut self, (event, offset): (Event, usize), depth: usize) -> Option<YamlNode<'s>> {
        let (Properties { anchor, tag }, bytes) = match &event {
            Event::Alias(anchor) => return self.alias(anchor, offset, depth),
            Event::Scalar {
                properties, value, ..
            } => (properties.clone(), value.len()),
            Event::SequenceStart(properties) | Event::MappingStart(properties) => {
                (properties.clone(), 0)
            }
            _ => return self.fail(offset, "invalid YAML: a value is missing", "add it"),
        };
        let standard = tag
            .as_deref()
            .and_then(|tag| tag.strip_prefix(STANDARD_TAGS));
        if let (Some(tag), None) = (&tag, standard) {
            let message = format!("unknown tag `{tag}`");
            return self.fail(offset, message, "quote a value that starts with `!`");
        }
        self.anchors.extend(anchor.clone().map(|name| (name, None)));
        let before = self.size;
        self.size.depth = depth;
        let own = TreeSize {
            values: 1,
            bytes,
            depth: 0,
        };
        self.grow(offset, depth, own)?;
        let node = match event {
            Event::Scalar {
                value, is_plain, ..
            } => self.scalar(value, is_plain, standard, offset)?,
            Event::SequenceStart(_) => self.list(offset, depth + 1)?,
            _ => self.map(offset, depth + 1)?,
        };
        if let Some(latest) = anchor.and_then(|name| self.anchors.get_mut(&name)) {
            let size = TreeSize {
                values: self.size.values - before.values,
                bytes: self.size.bytes - before.bytes,
                depth: self.size.depth - depth,
            };
            latest.get_or_insert((node.clone(), size));
        }
        self.size.depth = self.size.depth.max(before.depth);
        Some(node)
    }

    fn alias(&mut self, anchor: &str, offset: usize, depth: usize) -> Option<YamlNode<'s>> {
        let Some(latest) = self.anchors.get(anchor).cloned() else {
            let help = "define it earlier with `&`, or quote a value that starts with `*`";
            return self.fail(offset, format!("unknown anchor `{anchor}`"), help);
        };
        let Some((node, size)) = latest else {
            let message = "an alias cannot stand inside its own anchor";
            return self.fail(offset, message, "write the value out");
        };
        self.grow(offset, depth, size).map(|()| node)
    }

    fn scalar(
        &mut self,
        text: String,
        is_plain: bool,
        tag: Option<&str>,
        offset: usize,
    ) -> Option<YamlNode<'s>> {
        let kind = match tag {
            None if is_plain => NodeKind::of_plain(&text),
            Some(name @ ("int" | "float" | "bool" | "null")) => {
                match (name, NodeKind::of_plain(&text)) {
                    ("int" | "float", kind @ NodeKind::Number)
                    | ("bool", kind @ NodeKind::Bool(_))
                    | ("null", kind @ NodeKind::Null) => kind,
                    _ => {
                        return self.fail(
                            offset,
                            format!("this is no `!!{name}`"),
                            "remove the tag",
                        );
                    }
                }
            }
            _ => NodeKind::Text,
        };
        let value = YamlValue::Scalar(text.into(), kind);
        Some(YamlNode { offset, value })
    }

    fn list(&mut self, start: usize, depth: usize) -> Option<YamlNode<'s>> {
        let mut items = Vec::new();
        loop {
            match self.next_event()? {
                (Event::SequenceEnd, _) => break,
                item => items.push(self.node(item, depth)?),
            }
        }
        Some(YamlNode {
            offset: items.first().map_or(start, |item| item.offset),
            value: YamlValue::List(items.into()),
        })
    }

    fn map(&mut self, start: usize, depth: usize) -> Option<YamlNode<'s>> {
        let (mut entries, mut merges, mut is_valid) = (Vec::new(), Vec::new(), true);
        let mut first_key = None;
        loop {
            let key = match self.next_event()? {
                (Event::MappingEnd, _) => break,
                key => self.node(key, depth)?,
            };
            let node = self.next_event().and_then(|at| self.node(at, depth))?;
            let key_offset = key.offset;
            first_key.get_or_insert(key_offset);
            match key.value {
                // In quotes, `<<` is an ordinary key.
                YamlValue::Scalar(key, _)
                    if key == "<<" && self.source.text()[key_offset..].starts_with('<') =>
                {
                    merges.push(node);
                }
                YamlValue::Scalar(key, _) => entries.push(MapEntry {
                    key,
                    key_offset,
                    node,
                }),
                // To YAML, `{{ x }}` is a map whose key is a map.
                YamlValue::Map(_) => {
                    is_valid = false;
                    self.report(key_offset, "a template needs quotes here", QUOTE_TEMPLATE);
                }
                _ => {
                    is_valid = false;
                    self.report(key_offset, "a key must be text", "put it in quotes");
                }
            }
        }
        let mut seen = HashSet::with_capacity(entries.len());
        entries.retain(|entry| {
            let is_new = seen.insert(entry.key.clone());
            if !is_new {
                let message = format!("repeated key `{}`", entry.key);
                self.report(entry.key_offset, message, "keep one of them");
            }
            is_new
        });
        // A map's own keys win over merged ones, and an earlier merge over a later one.
        for merged in merges.iter().flat_map(YamlNode::items) {
            if let YamlValue::Map(more) = &merged.value {
                entries.extend(more.iter().filter(|e| seen.insert(e.key.clone())).cloned());
            } else {
                self.report(merged.offset, "`<<` merges only maps", "write `<<: *name`");
            }
        }
        Some(YamlNode {
            offset: first_key.unwrap_or(start),
            value: match is_valid {
                true => YamlValue::Map(entries.into()),
                false => YamlValue::Invalid,
            },
        })
    }
}
