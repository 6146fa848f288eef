//! The places in an input where a value can be put.

use std::collections::VecDeque;

use mcp_parity_model::{Json, Segment};

use crate::generate::confine::holds_text;
use crate::generate::edges::edges;
use crate::generate::example::example;
use crate::generate::known::KnownValues;
use crate::generate::shape::{Alternative, TextShape, ValueShape};

const MAX_SLOTS: usize = 64;
const MAX_DEPTH: usize = 5;

/// An argument, or a part of one.
#[derive(Debug)]
pub(crate) struct InputSlot {
    path: Vec<Segment>,
    /// The nearest key above it.
    name: String,
    pub(crate) shape: ValueShape,
    pub(crate) required: bool,
    pub(crate) is_path: bool,
    pub(crate) edges: Vec<Json>,
    /// The known values that may suit it, the likeliest first.
    pub(crate) known: Vec<Json>,
}

impl InputSlot {
    /// The outermost first.
    pub(crate) fn all_in(root: &ValueShape) -> Vec<Self> {
        let mut slots = Vec::new();
        let mut waiting = VecDeque::from([(Vec::new(), "", root, true, false)]);
        while let Some((path, name, shape, required, is_path)) = waiting.pop_front() {
            let below = |segment| [&path[..], &[segment]].concat();
            if path.len() < MAX_DEPTH {
                waiting.extend(shape.members().map(|member| {
                    let is_path = member.is_path && holds_text(&member.shape);
                    let path = below(Segment::Key(member.name.clone()));
                    (
                        path,
                        member.name.as_str(),
                        &member.shape,
                        member.required,
                        is_path,
                    )
                }));
                let item = shape.item(0);
                waiting
                    .extend(item.map(|item| (below(Segment::Index(0)), name, item, true, is_path)));
            }
            if !path.is_empty() && slots.len() < MAX_SLOTS {
                slots.push(Self {
                    path,
                    name: name.to_owned(),
                    shape: shape.clone(),
                    required,
                    is_path,
                    edges: edges(shape),
                    known: Vec::new(),
                });
            }
        }
        slots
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
        match self.shape.main() {
            Alternative::Text(_) if self.is_path => known.paths(),
            Alternative::Text(_) | Alternative::Number(_) => {
                let most = if self.is_free() { 48 } else { 6 };
                known.suiting(tool, &self.name, most, fits)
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
