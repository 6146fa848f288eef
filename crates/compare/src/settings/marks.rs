//! Finds the places that the paths in `compare` and `accept` select.

use std::collections::BTreeMap;

use mcp_parity_model::{Json, Location, Segment};
use serde_json::Value;
use serde_json_path::{JsonPath, PathElement};

use super::{Comparer, CompiledAccept, SettingsError};
use crate::revisions::Revisions;

#[derive(Debug, Clone)]
pub(super) struct Selector {
    path: JsonPath,
    /// The path looks no deeper than this, so that large answers need not be copied for it.
    reach: usize,
}

impl Selector {
    pub(super) fn new(key: &'static str, text: &str) -> Result<Self, SettingsError> {
        let path = JsonPath::parse(text).map_err(|e| SettingsError::new(key, text, e))?;
        let reach = if text.contains("..") || text.contains('?') {
            usize::MAX
        } else {
            text.matches(['.', '[']).count()
        };
        Ok(Self { path, reach })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Ignore,
    Unordered,
    Exact,
    /// The path of the entry at this position in [`Rules::entries`].
    Accept(usize),
}

/// The marks on a value and on its parts.
#[derive(Debug, Default)]
pub(crate) struct Marks {
    pub(crate) here: Vec<Mark>,
    keys: BTreeMap<String, Marks>,
    items: BTreeMap<usize, Marks>,
}

static UNMARKED: Marks = Marks {
    here: Vec::new(),
    keys: BTreeMap::new(),
    items: BTreeMap::new(),
};

impl Marks {
    pub(crate) fn has(&self, mark: Mark) -> bool {
        self.here.contains(&mark)
    }

    pub(crate) fn key(&self, key: &str) -> &Self {
        self.keys.get(key).unwrap_or(&UNMARKED)
    }

    pub(crate) fn item(&self, index: usize) -> &Self {
        self.items.get(&index).unwrap_or(&UNMARKED)
    }

    pub(crate) fn at(&mut self, location: &Location) -> &mut Self {
        let segments = location.segments().iter();
        segments.fold(self, |marks, segment| match segment {
            Segment::Key(key) => marks.keys.entry(key.clone()).or_default(),
            Segment::Index(index) => marks.items.entry(*index).or_default(),
        })
    }

    /// Whether the value at `location`, or one around it, is ignored.
    pub(crate) fn ignores(&self, location: &Location) -> bool {
        let mut marks = self;
        location.segments().iter().any(|segment| {
            marks = match segment {
                Segment::Key(key) => marks.key(key),
                Segment::Index(index) => marks.item(*index),
            };
            marks.has(Mark::Ignore)
        })
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.here.extend(other.here);
        for (key, marks) in other.keys {
            self.keys.entry(key).or_default().merge(marks);
        }
        for (index, marks) in other.items {
            self.items.entry(index).or_default().merge(marks);
        }
    }

    /// The marks on the parts alone.
    pub(crate) fn inside(mut self) -> Self {
        self.here.clear();
        self
    }
}

/// All that the user has said about one step or one tool.
pub(crate) struct Rules<'a> {
    pub(crate) comparer: &'a Comparer,
    pub(crate) entries: Vec<&'a CompiledAccept>,
    pub(crate) revisions: &'a Revisions,
}

impl Rules<'_> {
    fn selectors(&self) -> impl Iterator<Item = (Mark, &Selector)> {
        let entries = self.entries.iter().enumerate();
        let accepts = entries.filter_map(|(i, e)| Some((Mark::Accept(i), e.path.as_ref()?)));
        let compares = self.comparer.selectors.iter();
        compares.map(|(mark, path)| (*mark, path)).chain(accepts)
    }

    /// As much of `json` as any path can see.
    pub(crate) fn document(&self, json: &Json) -> Value {
        let reach = self.selectors().map(|(_, selector)| selector.reach).max();
        pruned(json, reach.unwrap_or(0))
    }

    pub(crate) fn select(&self, document: &Value) -> Marks {
        let mut root = Marks::default();
        for (mark, selector) in self.selectors() {
            for location in selector.path.query_located(document).locations() {
                let marks = location.iter().fold(&mut root, |marks, step| match step {
                    PathElement::Name(key) => marks.keys.entry((*key).to_owned()).or_default(),
                    PathElement::Index(index) => marks.items.entry(*index).or_default(),
                });
                marks.here.push(mark);
            }
        }
        root
    }

    /// The marks that `document` gets when it goes by the name `$.name`.
    pub(crate) fn select_as(&self, name: &str, document: &mut Value) -> Marks {
        let mut root = Value::from_iter([(name, document.take())]);
        let mut marks = self.select(&root);
        *document = root[name].take();
        marks.keys.remove(name).unwrap_or_default()
    }
}

fn pruned(json: &Json, depth: usize) -> Value {
    match json {
        _ if depth == 0 => Value::Null,
        Json::Array(items) => items.iter().map(|item| pruned(item, depth - 1)).collect(),
        Json::Object(members) => members
            .iter()
            .map(|(key, value)| (key, pruned(value, depth - 1)))
            .collect(),
        scalar => scalar.to_value(),
    }
}
