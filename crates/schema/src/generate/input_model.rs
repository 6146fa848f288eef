//! The changes that can be made to the inputs of one schema.

use std::collections::{HashSet, VecDeque};

use mcp_parity_model::Json;

use crate::generate::breach::wrong_values;
use crate::generate::edges::{edges, interleave};
use crate::generate::example::arguments_of;
use crate::generate::hints::in_prose;
use crate::generate::known::KnownValues;
use crate::generate::pattern;
use crate::generate::related::{related, respelled};
use crate::generate::rng::Rng;
use crate::generate::shape::{Alternative, TextShape, ValueShape};
use crate::generate::slot::InputSlot;

/// Errors add no more to a slot that has this many.
const MAX_HINTS: usize = 24;

/// A slot's position, and what to put there.
pub(crate) type SlotValue = (usize, Option<Json>);

/// The inputs that one schema of a tool describes. Servers whose schemas differ give one each.
#[derive(Debug, Clone)]
pub(crate) struct InputModel {
    pub(crate) shape: ValueShape,
    pub(crate) slots: Vec<InputSlot>,
    pub(crate) edges: VecDeque<SlotValue>,
    pub(crate) breaks: VecDeque<SlotValue>,
    /// The known values that each slot has had.
    tried: HashSet<(usize, String)>,
    /// Those that each slot has had in answer to an error.
    corrections: HashSet<(usize, String)>,
    /// The known values that it has not had, as of the last look at what is known.
    untried: VecDeque<SlotValue>,
    /// The plain input with the longest answer so far, and that length.
    pub(crate) best: Option<(Json, usize)>,
}

impl InputModel {
    pub(crate) fn new(shape: ValueShape, about_tool: &str) -> Self {
        let slots = InputSlot::all_in(&shape, about_tool);
        let changes = |values: fn(&InputSlot) -> Vec<Option<Json>>| {
            let of_slot = |(index, slot)| {
                values(slot)
                    .into_iter()
                    .map(|value| (index, value))
                    .collect()
            };
            VecDeque::from(interleave(slots.iter().enumerate().map(of_slot).collect()))
        };
        Self {
            edges: changes(|slot| {
                let absent = (!slot.required).then_some(None);
                let most = if slot.is_path { 8 } else { usize::MAX };
                slot.edges
                    .iter()
                    .take(most)
                    .cloned()
                    .map(Some)
                    .chain(absent)
                    .collect()
            }),
            breaks: changes(|slot| {
                let wrong = wrong_values(&slot.shape).into_iter().map(Some);
                slot.required
                    .then_some(None)
                    .into_iter()
                    .chain(wrong)
                    .collect()
            }),
            shape,
            slots,
            tried: HashSet::new(),
            corrections: HashSet::new(),
            untried: VecDeque::new(),
            best: None,
        }
    }

    pub(crate) fn example(&self) -> Json {
        arguments_of(&self.shape)
    }

    /// The example, with the likeliest value wherever a path is wanted or a hint is given.
    pub(crate) fn likeliest(&self) -> Json {
        let mut input = self.example();
        for slot in self
            .slots
            .iter()
            .filter(|slot| slot.shape.suggested.is_empty())
        {
            let likeliest = if slot.is_path {
                slot.known.first()
            } else {
                slot.hints.first()
            };
            if slot.get(&input).is_some() && likeliest.is_some() {
                slot.put(&mut input, &self.shape, likeliest.cloned());
            }
        }
        input
    }

    /// The argument that an error quotes the value of, or else names.
    pub(crate) fn blamed(&self, input: &Json, error: &str) -> Option<usize> {
        let mentions = |text: &str| {
            let is_apart = |(at, _): (usize, &str)| {
                let is_inner = |c: char| c.is_alphanumeric() || c == '_';
                !error[..at].ends_with(is_inner) && !error[at + text.len()..].starts_with(is_inner)
            };
            !text.is_empty() && error.match_indices(text).any(is_apart)
        };
        let quoted = |slot: &InputSlot| {
            slot.get(input)?
                .as_str()
                .filter(|text| mentions(text))
                .map(str::len)
        };
        let is_named = |slot: &InputSlot| {
            slot.name.len() > 1 && (mentions(&slot.name) || mentions(&slot.name.replace('_', " ")))
        };
        let slots = || self.slots.iter();
        // One path may be the start of another.
        let longest = slots()
            .enumerate()
            .filter_map(|(index, slot)| Some((quoted(slot)?, is_named(slot), index)));
        longest
            .max()
            .map(|(.., index)| index)
            .or_else(|| slots().rposition(is_named))
            .or_else(|| {
                slots().rposition(|slot| {
                    slot.is_path
                        && slot.is_text()
                        && !slot.wants_root()
                        && slot.get(input).is_some()
                })
            })
            .or_else(|| {
                slots()
                    .position(InputSlot::is_text)
                    .filter(|_| slots().filter(|one| one.is_text()).count() == 1)
            })
    }

    /// The input with another value for the argument that `error` blames: one that it suggests, if any.
    pub(crate) fn corrected(&mut self, input: &Json, error: &str) -> Option<Json> {
        let index = self.blamed(input, error)?;
        let sent = input.strings();
        let is_new = |hint: &String| {
            !sent.contains(&hint.as_str()) && self.slots.iter().all(|one| one.name != *hint)
        };
        let suggested = Vec::from_iter(in_prose(error).into_iter().filter(is_new).map(Json::from));
        let slot = &mut self.slots[index];
        for hint in suggested
            .iter()
            .filter(|_| slot.is_text() && slot.hints.len() < MAX_HINTS)
            .collect::<Vec<_>>()
        {
            if !slot.hints.contains(hint) {
                slot.hints.push(hint.clone());
            }
        }
        let own = slot.get(input);
        let candidates = suggested
            .iter()
            .filter(|_| slot.is_text())
            .chain(&slot.known)
            .chain(&slot.edges);
        let mut candidates = candidates.filter(|value| Some(*value) != own);
        let value = candidates.find(|value| self.corrections.insert((index, value.to_string())))?;
        let mut input = input.clone();
        slot.put(&mut input, &self.shape, Some(value.clone()));
        Some(input)
    }

    pub(crate) fn look_at(&mut self, tool: &str, known: &KnownValues) {
        let untried = self.slots.iter_mut().enumerate().map(|(index, slot)| {
            slot.known = slot.suiting(tool, known);
            let is_new = |value: &&Json| !self.tried.contains(&(index, value.to_string()));
            let values = slot.known.iter().filter(is_new);
            values.map(|value| (index, Some(value.clone()))).collect()
        });
        self.untried = interleave(untried.collect()).into();
    }

    pub(crate) fn guess(&self, rng: &mut Rng) -> Json {
        let mut input = self.likeliest();
        for slot in &self.slots {
            if slot.get(&input).is_some()
                && let Some(value) = rng
                    .pick_early(&slot.known)
                    .filter(|_| rng.one_in(if slot.wants_root() { 4 } else { 2 }))
            {
                slot.put(&mut input, &self.shape, Some(value.clone()));
            }
        }
        input
    }

    pub(crate) fn next_known(&mut self) -> Option<SlotValue> {
        let (index, value) = self.untried.pop_front()?;
        self.tried.insert((index, value.as_ref()?.to_string()));
        Some((index, value))
    }

    pub(crate) fn flip_switches(&self, input: &mut Json, rng: &mut Rng) {
        for slot in self.slots.iter().filter(|slot| slot.is_switch()) {
            slot.put(input, &self.shape, rng.pick(&slot.edges).cloned());
        }
    }

    pub(crate) fn mix(&self, input: &mut Json, known: &KnownValues, rng: &mut Rng) {
        if rng.one_in(2) {
            self.flip_switches(input, rng);
        }
        for _ in 0..=rng.below(3) {
            let Some(slot) = rng.pick(&self.slots) else {
                return;
            };
            if !slot.required && rng.one_in(8) {
                slot.put(input, &self.shape, None);
            } else if let Some(value) = self.any_value(slot, input, known, rng) {
                slot.put(input, &self.shape, Some(value));
            }
        }
    }

    fn any_value(
        &self,
        slot: &InputSlot,
        input: &Json,
        known: &KnownValues,
        rng: &mut Rng,
    ) -> Option<Json> {
        let form = slot.shape.main();
        let is_free = slot.is_free();
        let special = match rng.below(5) {
            0 | 1 if is_free => {
                let others = self
                    .slots
                    .iter()
                    .filter(|other| !std::ptr::eq(*other, slot));
                let others = others.filter(|other| !other.is_switch());
                let others =
                    others.filter_map(|other| other.get(input).or(other.shape.suggested.first()));
                let other = rng.pick(&Vec::from_iter(others)).copied();
                other.and_then(|other| related(form, other, known, rng))
            }
            way if slot.is_path || (way == 2 && is_free) => match rng.pick_early(&slot.known) {
                Some(Json::String(text)) if is_free => respelled(text, rng).map(Json::from),
                value => value.cloned(),
            },
            _ => None,
        };
        special.or_else(|| match (form, slot.shape.item(0)) {
            (Alternative::List(list), Some(item)) if list.first.is_empty() => {
                let pool = edges(item);
                let count = list.min.min(100) + rng.below(7);
                let items = (0..count).filter_map(|_| rng.pick_early(&pool).cloned());
                Some(Json::Array(items.collect()))
            }
            (
                Alternative::Text(TextShape {
                    pattern: Some(source),
                    ..
                }),
                _,
            ) if rng.one_in(2) => {
                let extra = rng.below(3);
                pattern::matching(source, extra, &mut |ways| rng.below(ways)).map(Json::from)
            }
            _ => rng.pick_early(&slot.edges).cloned(),
        })
    }
}
