//! What a tool's schema tells about one input, and the inputs next to it.

use mcp_parity_model::Json;

use super::InputPlan;
use crate::generate::confine::WORKSPACE;
use crate::generate::example::example;
use crate::generate::known::words;
use crate::generate::slot::InputSlot;
use crate::generate::traits::{GIVEN, Trait, Traits, traits};

impl InputPlan {
    /// The plain input with the longest answer, or else any that succeeded.
    pub fn best(&self) -> Option<Json> {
        let best = self
            .models
            .iter()
            .find_map(|model| Some(model.best.as_ref()?.0.clone()));
        best.or_else(|| self.successes.first().cloned())
    }

    /// An input that asks for all that the tool can show, if it needs to be told of no one thing.
    pub fn overview(&self) -> Option<Json> {
        let input = self.with_pins(self.models.first()?.likeliest());
        let is_general = |(name, value): (&String, &Json)| {
            let slot = self.slots().find(|slot| slot.name == *name);
            self.pinned.contains_key(name)
                || value.as_str() == Some(WORKSPACE)
                || slot.is_some_and(InputSlot::is_switch)
        };
        input.as_object()?.iter().all(is_general).then_some(input)
    }

    /// The input with the cursor of the next page, if the tool takes one.
    pub fn with_cursor(&self, input: &Json, cursor: Json) -> Option<Json> {
        let is_cursor = |slot: &&InputSlot| {
            let name = words(&slot.name);
            slot.shape.takes_type_of(&cursor)
                && name.last().is_some_and(|last| {
                    ["cursor", "token", "after", "offset", "page"].contains(&last.as_str())
                })
        };
        self.models.iter().find_map(|model| {
            let (slot, mut input) = (model.slots.iter().find(is_cursor)?, input.clone());
            slot.put(&mut input, &model.shape, Some(cursor.clone()));
            Some(input)
        })
    }

    /// The words of its arguments' names and descriptions.
    pub fn vocabulary(&self) -> impl Iterator<Item = String> {
        self.slots()
            .flat_map(|slot| [words(&slot.name), words(&slot.description)].concat())
    }

    pub fn has_argument(&self, name: &str) -> bool {
        self.slots().any(|slot| slot.name == name)
    }

    /// As [`traits`], without what every input has, and with what only the schema tells.
    pub fn traits(&self, input: &Json) -> Traits {
        let mut all = traits(input);
        for slot in self.slots() {
            if slot.required && slot.is_member() {
                all.remove(&Trait::new(&slot.place(), GIVEN, false));
            }
            let text = slot.get(input).and_then(Json::as_str);
            let takes_files = || {
                self.successes
                    .iter()
                    .flat_map(Json::strings)
                    .any(|text| text.contains(WORKSPACE))
            };
            if slot.is_path
                && text.is_some_and(|text| !text.starts_with(['/', '{']))
                && takes_files()
            {
                all.insert(Trait::new(&slot.place(), "is a relative path", true));
            }
        }
        all.extend(self.switches(input).into_iter().map(|(setting, _)| setting));
        all
    }

    /// How the input sets each flag or choice, and the inputs that set it otherwise.
    pub fn switches(&self, input: &Json) -> Vec<(Trait, Vec<Json>)> {
        let slots = self
            .models
            .iter()
            .flat_map(|model| model.slots.iter().map(move |slot| (model, slot)));
        let switches = slots
            .filter(|(_, slot)| slot.is_switch())
            .filter_map(|(model, slot)| {
                let own = slot.get(input)?;
                let others = slot
                    .edges
                    .iter()
                    .filter(|other| *other != own && !other.is_null())
                    .map(|other| {
                        let mut input = input.clone();
                        slot.put(&mut input, &model.shape, Some(other.clone()));
                        input
                    });
                Some((
                    Trait::new(&slot.place(), &format!("is {own}"), false),
                    others.take(2).collect(),
                ))
            });
        switches.collect()
    }

    /// The input with an ordinary value in place of one odd one: of a relative path, an empty list or null.
    pub fn ordinary_variants(&self, input: &Json) -> Vec<Json> {
        let slots = self
            .models
            .iter()
            .flat_map(|model| model.slots.iter().map(move |slot| (model, slot)));
        let variants = slots.filter_map(|(model, slot)| {
            let ordinary = match slot.get(input)? {
                Json::String(text) if slot.is_path && !text.starts_with(['/', '{']) => {
                    let path = format!("{WORKSPACE}/{}", text.trim_start_matches("./"));
                    path.trim_end_matches("/.").into()
                }
                own if own.is_null() || own.as_array().is_some_and(<[Json]>::is_empty) => {
                    example(&slot.shape)
                }
                _ => return None,
            };
            let mut variant = input.clone();
            slot.put(&mut variant, &model.shape, Some(ordinary));
            let oddities = |input| self.traits(input).iter().filter(|one| one.is_odd).count();
            (oddities(&variant) < oddities(input)).then_some(variant)
        });
        variants.collect()
    }
}
