//! The places in an input where a value can be put.

use std::collections::VecDeque;

use mcp_parity_model::{Json, Segment};

use crate::generate::confine::{WORKSPACE, holds_text};
use crate::generate::edges::{edges, interleave};
use crate::generate::example::example;
use crate::generate::hints::for_argument;
use crate::generate::known::{KnownValues, words};
use crate::generate::names::EXAMPLE;
use crate::generate::shape::{Alternative, PropertyShape, TextShape, ValueShape};

const MAX_SLOTS: usize = 64;
const MAX_DEPTH: usize = 5;

/// An argument, or a part of one.
#[derive(Debug, Clone)]
pub(crate) struct InputSlot {
    pub(crate) path: Vec<Segment>,
    /// The nearest key above it.
    pub(crate) name: String,
    pub(crate) description: String,
    /// What its name and description suggest, and then what errors have.
    pub(crate) hints: Vec<Json>,
    pub(crate) shape: ValueShape,
    pub(crate) required: bool,
    pub(crate) is_path: bool,
    pub(crate) edges: Vec<Json>,
    /// The known values that may suit it, the likeliest first.
    pub(crate) known: Vec<Json>,
}

impl InputSlot {
    /// The outermost first. `about_tool` is the tool's name and description.
    pub(crate) fn all_in(root: &ValueShape, about_tool: &str) -> Vec<Self> {
        let mut slots = Vec::new();
        let mut waiting = VecDeque::from([(Vec::new(), None::<&PropertyShape>, root, true)]);
        while let Some((path, member, shape, required)) = waiting.pop_front() {
            let below = |segment| [&path[..], &[segment]].concat();
            if path.len() < MAX_DEPTH {
                waiting.extend(shape.members().map(|inner| {
                    (
                        below(Segment::Key(inner.name.clone())),
                        Some(inner),
                        &inner.shape,
                        inner.required,
                    )
                }));
                waiting.extend(
                    shape
                        .item(0)
                        .map(|item| (below(Segment::Index(0)), member, item, true)),
                );
            }
            let Some(member) = member.filter(|_| slots.len() < MAX_SLOTS) else {
                continue;
            };
            // A docstring describes each argument on a line of the tool's description.
            let own_line = about_tool.lines().find(|line| {
                line.trim_start_matches([' ', '-', '*'])
                    .starts_with(&member.name)
            });
            let description = match member.description.as_str() {
                "" => own_line.unwrap_or_default(),
                own => own,
            };
            let is_text = matches!(shape.main(), Alternative::Text(_));
            let hints = is_text.then(|| for_argument(&member.name, description, about_tool));
            slots.push(Self {
                path,
                name: member.name.clone(),
                description: description.to_owned(),
                hints: hints.into_iter().flatten().map(Json::from).collect(),
                shape: shape.clone(),
                required,
                is_path: member.is_path && holds_text(&member.shape),
                edges: edges(shape),
                known: Vec::new(),
            });
        }
        slots
    }

    /// Its keys, as traits have them.
    pub(crate) fn place(&self) -> String {
        let keys = self.path.iter().filter_map(|segment| match segment {
            Segment::Key(key) => Some(key.as_str()),
            Segment::Index(_) => None,
        });
        Vec::from_iter(keys).join(".")
    }

    /// It is a member, and no item of a list.
    pub(crate) fn is_member(&self) -> bool {
        matches!(self.path.last(), Some(Segment::Key(_)))
    }

    pub(crate) fn is_text(&self) -> bool {
        matches!(self.shape.main(), Alternative::Text(_))
    }

    /// Whether it likely takes the top of the workspace.
    pub(crate) fn wants_root(&self) -> bool {
        let is_root = |word: &String| {
            [
                "dir",
                "directory",
                "folder",
                "root",
                "repo",
                "repository",
                "project",
                "cwd",
            ]
            .contains(&word.as_str())
        };
        self.is_path && words(&self.name).iter().any(is_root)
    }

    pub(crate) fn is_argument(&self) -> bool {
        self.path.len() == 1
    }

    /// It has so few values that each is worth trying beside every other argument's.
    pub(crate) fn is_switch(&self) -> bool {
        matches!(
            self.shape.main(),
            Alternative::Bool | Alternative::Choice(_)
        )
    }

    /// Whether it takes any text, or no text at all.
    pub(crate) fn is_free(&self) -> bool {
        let is_bound = |text: &TextShape| text.pattern.is_some() || text.format.is_some();
        !self.is_path && !matches!(self.shape.main(), Alternative::Text(text) if is_bound(text))
    }

    pub(crate) fn suiting(&self, tool: &str, known: &KnownValues) -> Vec<Json> {
        let fits = |value: &Json| match (self.shape.main(), value) {
            (Alternative::Number(range), Json::Number(number)) => range.holds(number),
            (Alternative::Text(_), Json::String(_)) => true,
            _ => false,
        };
        let seen = |most| known.suiting(tool, &self.name, most, fits);
        match self.shape.main() {
            Alternative::Text(_) if self.is_path => {
                let root = self.wants_root().then(|| WORKSPACE.into());
                // It may also be a path in the server's own world.
                let others = [
                    self.hints.clone(),
                    seen(12),
                    vec![EXAMPLE.into(), format!("/{EXAMPLE}").into()],
                ];
                let mut paths = known.paths();
                let later = paths.split_off(paths.len().min(6));
                root.into_iter()
                    .chain(paths)
                    .chain(interleave(vec![later, interleave(others.into())]))
                    .collect()
            }
            Alternative::Text(_) | Alternative::Number(_) => {
                let is_sql = self
                    .hints
                    .iter()
                    .flat_map(Json::as_str)
                    .any(|hint| hint.starts_with("SELECT "));
                let tables = is_sql.then(|| known.suiting(tool, "table name", 6, fits));
                let queries = tables
                    .iter()
                    .flatten()
                    .filter_map(Json::as_str)
                    .map(|table| format!("SELECT * FROM {table}").into());
                interleave(vec![
                    self.hints.clone(),
                    queries.collect(),
                    seen(if self.is_free() { 48 } else { 6 }),
                ])
            }
            Alternative::List(_) if self.is_path => {
                let paths = known.paths();
                let absolute: Vec<_> = paths.into_iter().step_by(2).collect();
                absolute
                    .chunks(3)
                    .map(|some| Json::Array(some.to_vec()))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    pub(crate) fn get<'a>(&self, input: &'a Json) -> Option<&'a Json> {
        input.at(&self.path.iter().cloned().collect())
    }

    /// Sets its value, or with none removes it. What is missing above it is made from `root`.
    pub(crate) fn put(&self, input: &mut Json, root: &ValueShape, value: Option<Json>) {
        put(input, root, &self.path, value);
    }
}

fn put(holder: &mut Json, shape: &ValueShape, path: &[Segment], value: Option<Json>) -> Option<()> {
    let (segment, rest) = path.split_first()?;
    let (inner, shape) = match (segment, holder) {
        (Segment::Key(key), Json::Object(members)) => {
            if rest.is_empty() && value.is_none() {
                return members.shift_remove(key).map(drop);
            }
            let shape = &shape.member(key)?.shape;
            (
                members.entry(key.clone()).or_insert_with(|| example(shape)),
                shape,
            )
        }
        (Segment::Index(_), Json::Array(items)) => {
            let shape = shape.item(0)?;
            if items.is_empty() {
                items.push(example(shape));
            }
            (&mut items[0], shape)
        }
        _ => return None,
    };
    if rest.is_empty() {
        *inner = value?;
        return Some(());
    }
    put(inner, shape, rest, value)
}
