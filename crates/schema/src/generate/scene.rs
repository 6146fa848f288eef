//! A few calls about the same few things, which refer to each other, repeat and nearly match.

use mcp_parity_model::{Json, Object, Segment};

use crate::generate::confine::WORKSPACE;
use crate::generate::edges::TEXTS;
use crate::generate::example::example;
use crate::generate::input_model::InputModel;
use crate::generate::known::{Sighting, sightings, words};
use crate::generate::names::{Names, is_name};
use crate::generate::related::respelled;
use crate::generate::rng::Rng;
use crate::generate::shape::Alternative;
use crate::generate::slot::InputSlot;

/// The keys by which one thing is usually known to another.
const IDENTITIES: [&str; 6] = ["id", "name", "key", "path", "title", "slug"];
const MAX_SEEN: usize = 200;
/// From this score on, an argument is taken to refer to what was seen.
const REFERENCE: usize = 5;

/// What the calls of one scene have stored and been told.
#[derive(Debug, Default)]
pub struct Scene {
    pub names: Names,
    seen: Vec<Seen>,
    /// The objects in earlier inputs, whole inputs included.
    records: Vec<Object>,
    /// Whether its inputs may have odd texts. Most scenes have none, so that they are quick to shrink.
    is_odd: bool,
}

#[derive(Debug)]
struct Seen {
    tool: String,
    key: Vec<String>,
    /// The words of the tool's name and of the key above.
    context: Vec<String>,
    value: Json,
    /// A server made it up, so it is passed on only whole, and only where it is asked for.
    is_id: bool,
}

/// One input in the making.
struct SceneInput<'a> {
    scene: &'a mut Scene,
    tool: &'a str,
    model: &'a InputModel,
    rng: &'a mut Rng,
}

impl Scene {
    /// Forgets all but which names are used up.
    pub fn begin(&mut self, is_odd: bool) {
        (self.seen, self.records, self.is_odd) = (Vec::new(), Vec::new(), is_odd);
    }

    /// Notes an input that `tool` has stored.
    pub fn stored(&mut self, tool: &str, input: &Json) {
        self.note(tool, input, false);
        let mut waiting = vec![input];
        while let Some(value) = waiting.pop().filter(|_| self.records.len() < MAX_SEEN) {
            waiting.extend(value.as_array().unwrap_or_default());
            waiting.extend(value.as_object().into_iter().flat_map(Object::values));
            self.records.extend(value.as_object().cloned());
        }
    }

    /// Notes the ids that `tool` has made up, each under its key.
    pub fn made_up(&mut self, tool: &str, ids: &Json) {
        self.note(tool, ids, true);
    }

    fn note(&mut self, tool: &str, values: &Json, is_id: bool) {
        for Sighting { keys, value } in sightings(values) {
            let is_known_id = self
                .seen
                .iter()
                .any(|seen| seen.is_id && seen.value == value);
            if self.seen.len() < MAX_SEEN && !is_known_id && value.as_str() != Some(WORKSPACE) {
                let (key, context) = (words(&keys[1]), [words(tool), words(&keys[0])].concat());
                self.seen.push(Seen {
                    tool: tool.to_owned(),
                    key,
                    context,
                    value,
                    is_id,
                });
            }
        }
    }

    pub(crate) fn input(&mut self, tool: &str, model: &InputModel, rng: &mut Rng) -> Json {
        let base = model
            .best
            .as_ref()
            .map_or_else(|| model.likeliest(), |(best, _)| best.clone());
        SceneInput {
            scene: self,
            tool,
            model,
            rng,
        }
        .record(&[], Some(&base))
    }
}

impl SceneInput<'_> {
    /// `base` is what stands at that place in an input that has worked.
    fn value(&mut self, slot: &InputSlot, base: Option<&Json>) -> Json {
        let usual = || {
            base.cloned()
                .or(slot.hints.first().cloned())
                .unwrap_or_else(|| example(&slot.shape))
        };
        match slot.shape.main() {
            Alternative::Record(_) => self.record(&slot.path, base),
            Alternative::List(list) if list.first.is_empty() => {
                self.list(slot, base).unwrap_or_else(usual)
            }
            Alternative::Text(_) => self.text(slot, usual()),
            Alternative::Number(_) => match self.earlier(slot) {
                Some((score, value)) if score >= REFERENCE && !self.rng.one_in(6) => value,
                _ if self.rng.one_in(2) => (1 + self.rng.below(3) as i64).into(),
                _ => usual(),
            },
            _ if slot.is_switch() => self.rng.pick(&slot.edges).cloned().unwrap_or_default(),
            _ => usual(),
        }
    }

    fn record(&mut self, path: &[Segment], base: Option<&Json>) -> Json {
        let model = self.model;
        let members = model
            .slots
            .iter()
            .filter(|slot| slot.path.len() == path.len() + 1 && slot.path.starts_with(path));
        let members = Vec::from_iter(members);
        let overlap = |record: &&Object| {
            members
                .iter()
                .filter(|slot| record.contains_key(&slot.name))
                .count()
        };
        let alike = Vec::from_iter(
            self.scene
                .records
                .iter()
                .filter(|record| overlap(record) > 1),
        );
        // An earlier record again, or with one member changed, tells how a server matches them.
        let earlier = self
            .rng
            .pick(&alike)
            .map(|record| (*record).clone())
            .filter(|_| self.rng.one_in(2));
        let changed = self.rng.below(2 * members.len());
        let mut record = Object::new();
        for (index, slot) in members.into_iter().enumerate() {
            let own = base.and_then(|base| base.get(&slot.name));
            let copied = earlier.as_ref().and_then(|record| record.get(&slot.name));
            match copied.filter(|value| index != changed && slot.shape.takes_type_of(value)) {
                Some(value) => drop(record.insert(slot.name.clone(), value.clone())),
                None if slot.required || self.rng.one_in(if own.is_some() { 2 } else { 3 }) => {
                    record.insert(slot.name.clone(), self.value(slot, own));
                }
                None => {}
            }
        }
        Json::Object(record)
    }

    fn list(&mut self, slot: &InputSlot, base: Option<&Json>) -> Option<Json> {
        let path = [&slot.path[..], &[Segment::Index(0)]].concat();
        let item = self.model.slots.iter().find(|other| other.path == path)?;
        let base = base.and_then(|base| base.as_array()?.first());
        let count = *self.rng.pick(&[1, 1, 1, 1, 2, 2, 2, 2, 3, 0])?;
        let mut items = Vec::from_iter((0..count).map(|_| self.value(item, base)));
        if self.rng.one_in(8) {
            items.extend(items.first().cloned());
        }
        Some(Json::Array(items))
    }

    fn text(&mut self, slot: &InputSlot, usual: Json) -> Json {
        let usual_text = usual.as_str().unwrap_or_default();
        let is_file = usual_text.starts_with(WORKSPACE);
        if usual_text == WORKSPACE && slot.wants_root() {
            return usual;
        }
        let earlier = self
            .earlier(slot)
            .filter(|(_, value)| value.to_string().contains(WORKSPACE) == is_file);
        let takes_names = slot.is_path
            || (slot.is_free()
                && (slot.hints.is_empty() || is_name(usual_text) || self.rng.one_in(2)));
        match earlier {
            Some((score, value)) if score >= REFERENCE && !self.rng.one_in(6) => value,
            Some((score, value)) if score < REFERENCE && takes_names && self.rng.one_in(2) => {
                match value.as_str() {
                    Some(text) if !slot.is_path && self.rng.one_in(3) => {
                        respelled(text, self.rng).map_or(usual, Json::from)
                    }
                    _ => value,
                }
            }
            _ if !takes_names => self
                .rng
                .pick(&slot.hints)
                .cloned()
                .filter(|_| self.rng.one_in(2))
                .unwrap_or(usual),
            _ if is_file && self.rng.one_in(2) => {
                self.rng.pick_early(&slot.known).cloned().unwrap_or(usual)
            }
            _ if is_file => format!("{WORKSPACE}/{}", self.scene.names.fresh()).into(),
            _ if usual_text.starts_with('/') => format!("/{}", self.scene.names.fresh()).into(),
            _ if self.scene.is_odd && self.rng.one_in(3) => self
                .rng
                .pick_early(TEXTS)
                .copied()
                .unwrap_or_default()
                .into(),
            _ => self.scene.names.fresh().into(),
        }
    }

    /// A value from the scene, most often one whose key is like the slot's name, and how like it is.
    fn earlier(&mut self, slot: &InputSlot) -> Option<(usize, Json)> {
        let (name, about, tool) = (
            words(&slot.name),
            words(&slot.description),
            words(self.tool),
        );
        let shared = |a: &[String], b: &[String]| a.iter().filter(|word| b.contains(word)).count();
        let score = |seen: &Seen| {
            let is_identity = seen
                .key
                .last()
                .is_some_and(|last| IDENTITIES.contains(&last.as_str()));
            let is_of_same_thing = shared(tool.get(1..).unwrap_or_default(), &seen.context) > 0;
            // What a tool itself has stored, it is asked to store again only now and then.
            match seen.tool == self.tool {
                true => shared(&name, &seen.key).min(1),
                false => {
                    4 * shared(&name, &seen.key)
                        + 2 * shared(&name, &seen.context)
                        + 2 * shared(&seen.key, &about)
                        + 2 * usize::from(is_identity)
                        + usize::from(is_of_same_thing)
                }
            }
        };
        let fitting = self
            .scene
            .seen
            .iter()
            .filter(|seen| slot.shape.takes_type_of(&seen.value));
        let fitting = fitting.filter(|seen| !seen.is_id || score(seen) >= REFERENCE);
        let mut scored = Vec::from_iter(fitting.map(|seen| (score(seen), &seen.value)));
        let best = scored.iter().map(|(score, _)| *score).max()?;
        if !self.rng.one_in(if best >= REFERENCE { 8 } else { 2 }) {
            scored.retain(|(score, _)| *score == best);
        }
        self.rng
            .pick(&scored)
            .map(|(score, value)| (*score, (*value).clone()))
    }
}
