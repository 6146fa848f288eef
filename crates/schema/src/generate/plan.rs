//! The calls of one tool, one after another.

mod variants;

use std::collections::{HashSet, VecDeque};

use mcp_parity_model::{Json, Object, excerpt};

use crate::generate::breach::{self, InputFault, UNKNOWN_ARGUMENT};
use crate::generate::confine::{Fence, Reach, WORKSPACE};
use crate::generate::input_model::InputModel;
use crate::generate::known::KnownValues;
use crate::generate::rng::Rng;
use crate::generate::scene::Scene;
use crate::generate::shape::{Alternative, ValueShape};
use crate::generate::slot::InputSlot;

const MAX_INPUT_BYTES: usize = 64 * 1024;
const MAX_SUCCESSES: usize = 64;
/// Inputs that break the schema wait until this many others have been made.
const VALID_FIRST: usize = 24;
/// A plan that offers nothing new this many times in a row has nothing left.
const PATIENCE: usize = 60;
const MAX_CORRECTIONS: usize = 24;

#[derive(Debug, Clone, Copy)]
enum Strategy {
    /// The likeliest known value that an argument has not had yet.
    KnownValues,
    /// The next edge value, in an input that has worked.
    Edge,
    /// Several random changes to an input that has worked.
    Mix,
    Break,
}

const TURNS: [Strategy; 10] = {
    use Strategy::{Break, Edge, KnownValues, Mix};
    [
        KnownValues,
        Edge,
        Mix,
        Edge,
        KnownValues,
        Edge,
        Mix,
        Edge,
        Mix,
        Break,
    ]
};

/// What is known of a tool before it is called.
#[derive(Debug, Default)]
pub struct ToolFacts<'a> {
    pub name: &'a str,
    pub description: &'a str,
    /// Each server's.
    pub schemas: Vec<&'a Json>,
    /// Unless it is sealed, a tool that writes gets only absolute paths inside the workspace.
    pub reach: Reach,
    /// The values that arguments of these names always get.
    pub pinned: Object,
}

/// Makes the inputs of one tool. The same seed and the same answers give the same inputs.
#[derive(Debug, Clone)]
pub struct InputPlan {
    tool: String,
    reach: Reach,
    pinned: Object,
    /// How many inputs have been made in answer to an error.
    corrections: usize,
    /// The last input was the likeliest, a user's, or such a correction.
    is_correcting: bool,
    models: Vec<InputModel>,
    given: VecDeque<Json>,
    successes: Vec<Json>,
    made: HashSet<String>,
    /// The model of the last input, if that was plain enough to build on.
    plain: Option<usize>,
    turn: usize,
    /// How much was known at the last look, and how many inputs had been made by then.
    looked: Option<(usize, usize)>,
    rng: Rng,
}

impl InputPlan {
    pub fn new(tool: ToolFacts<'_>, seed: u64) -> Self {
        let mut distinct = HashSet::new();
        let shapes = tool.schemas.iter().map(|schema| ValueShape::of(schema));
        let shapes = shapes.filter(|shape| distinct.insert(format!("{shape:?}")));
        let about = format!("{}\n{}", tool.name, excerpt(tool.description, 4_000));
        Self {
            tool: tool.name.to_owned(),
            reach: tool.reach,
            pinned: tool.pinned,
            corrections: 0,
            is_correcting: false,
            given: VecDeque::new(),
            models: shapes.map(|shape| InputModel::new(shape, &about)).collect(),
            successes: Vec::new(),
            made: HashSet::new(),
            plain: None,
            turn: 0,
            looked: None,
            rng: Rng::new(seed, tool.name),
        }
    }

    /// Has an input tried before any that is made up. False if it is not safe to send.
    pub fn give(&mut self, input: Json, known: &KnownValues) -> bool {
        let input = self.with_pins(input);
        let is_safe = self.admits(&input, known);
        self.given.extend(is_safe.then_some(input));
        is_safe
    }

    /// An input that has not been made before; none if nothing new comes of what is `known`.
    pub fn next(&mut self, known: &KnownValues) -> Option<Json> {
        // Ranking all that is known costs more than a call does.
        let is_due = |(size, made)| size != known.size && self.made.len() >= made + made / 4 + 2;
        if self.looked.is_none_or(is_due) {
            self.look_at(known);
        }
        self.next_new(known).or_else(|| {
            self.looked.filter(|(size, _)| *size != known.size)?;
            self.look_at(known);
            self.next_new(known)
        })
    }

    fn look_at(&mut self, known: &KnownValues) {
        let is_first = self.looked.replace((known.size, self.made.len())).is_none();
        for input_model in &mut self.models {
            input_model.look_at(&self.tool, known);
            self.given.extend(is_first.then(|| input_model.likeliest()));
        }
    }

    fn next_new(&mut self, known: &KnownValues) -> Option<Json> {
        for attempt in 0..PATIENCE + self.given.len() {
            let input_model = self.turn / TURNS.len() % self.models.len().max(1);
            self.plain = Some(input_model);
            self.is_correcting = !self.given.is_empty();
            let input = match self.given.pop_front() {
                Some(given) => Some(given),
                None => self.make(input_model, known, attempt > PATIENCE / 2),
            };
            if let Some(input) = input.map(|input| self.with_pins(input))
                && self.admits(&input, known)
                && self.made.insert(input.to_string())
            {
                return Some(input);
            }
        }
        None
    }

    /// Tells that the last input succeeded, with an answer of this length.
    pub fn succeeded(&mut self, input: &Json, length: usize) {
        if let Some(input_model) = self.plain.and_then(|index| self.models.get_mut(index))
            && input_model
                .best
                .as_ref()
                .is_none_or(|(_, best)| length > *best)
        {
            input_model.best = Some((input.clone(), length));
        }
        match self.successes.len() < MAX_SUCCESSES {
            true => self.successes.push(input.clone()),
            false => self.successes[self.rng.below(MAX_SUCCESSES)] = input.clone(),
        }
    }

    /// Whether the last input was meant to succeed, so that its error tells what is in the way.
    pub fn is_correcting(&self) -> bool {
        self.is_correcting
    }

    /// Tells that a valid input failed everywhere. Until one succeeds, the next answers the error.
    pub fn failed(&mut self, input: &Json, error: &str, known: &KnownValues) {
        while self.successes.is_empty() && self.corrections < MAX_CORRECTIONS {
            self.corrections += 1;
            let mut models = self.models.iter_mut();
            let Some(corrected) = models.find_map(|model| model.corrected(input, error)) else {
                return;
            };
            if self.admits(&corrected, known) && !self.made.contains(&corrected.to_string()) {
                return self.given.push_back(corrected);
            }
        }
    }

    /// The name of the argument that an error is about.
    pub fn blamed(&self, input: &Json, error: &str) -> Option<&str> {
        let mut models = self.models.iter();
        models.find_map(|model| Some(model.slots[model.blamed(input, error)?].name.as_str()))
    }

    /// A valid input that is about the things in the `scene`.
    pub fn in_scene(&mut self, scene: &mut Scene, known: &KnownValues) -> Option<Json> {
        if self.looked.is_none() {
            self.look_at(known);
        }
        (self.plain, self.is_correcting) = (None, false);
        let model = self.rng.pick(&self.models)?;
        let input = scene.input(&self.tool, model, &mut self.rng);
        let input = self.with_paths(input, known);
        Some(self.with_pins(input)).filter(|input| self.admits(input, known))
    }

    fn slots(&self) -> impl Iterator<Item = &InputSlot> {
        self.models.iter().flat_map(|model| &model.slots)
    }

    fn with_pins(&self, mut input: Json) -> Json {
        for model in &self.models {
            for slot in model.slots.iter().filter(|slot| slot.is_member()) {
                let value = match self.pinned.get(&slot.name) {
                    Some(value) if slot.is_text() && value.as_str().is_none() => {
                        value.to_string().into()
                    }
                    Some(value) => value.clone(),
                    None => continue,
                };
                if slot.is_argument() || slot.get(&input).is_some() {
                    slot.put(&mut input, &model.shape, Some(value));
                }
            }
        }
        input
    }

    /// Whether an input is safe to send: it is of bounded size, and no path leaves the workspace.
    pub fn admits(&self, input: &Json, known: &KnownValues) -> bool {
        let fence = Fence::new(self.reach, &known.links, &self.pinned);
        // Where servers name their paths differently, each looks only at its own.
        let mut shapes = self.models.iter().map(|input_model| &input_model.shape);
        // Each server has its own workspace, so files that hold its path would differ.
        let holds_workspace = |slot: &InputSlot| {
            slot.get(input)
                .and_then(Json::as_str)
                .is_some_and(|text| text.contains(WORKSPACE))
        };
        let stores_workspace = self.reach.writes
            && self.slots().any(|slot| slot.is_path)
            && self.slots().any(|slot| {
                !slot.is_path && !self.pinned.contains_key(&slot.name) && holds_workspace(slot)
            });
        input.as_object().is_some()
            && !stores_workspace
            && (self.pinned.is_empty() || self.with_pins(input.clone()) == *input)
            && input.to_string().len() <= MAX_INPUT_BYTES
            && shapes.all(|shape| fence.admits(input, Some(shape), false))
    }

    /// Whether `smaller` leaves each date, address or other text of a format whole. No validator
    /// would notice if it did not.
    pub fn keeps_formats(&self, input: &Json, smaller: &Json) -> bool {
        self.slots().all(|slot| {
            let has_format =
                matches!(slot.shape.main(), Alternative::Text(text) if text.format.is_some());
            !has_format
                || slot
                    .get(smaller)
                    .is_none_or(|own| Some(own) == slot.get(input))
        })
    }

    /// How an input that is known to be invalid breaks the schema.
    pub fn breach(&self, input: &Json) -> InputFault {
        let found = self
            .models
            .iter()
            .map(|input_model| breach::find(input, &input_model.shape));
        let found: Option<Vec<_>> = found.collect();
        found
            .and_then(|all| all.first().copied())
            .unwrap_or(InputFault::Range)
    }

    pub fn takes_arguments(&self) -> bool {
        self.slots()
            .any(|slot| !self.pinned.contains_key(&slot.name))
    }

    fn make(&mut self, index: usize, known: &KnownValues, is_dry: bool) -> Option<Json> {
        let turn = TURNS[self.turn % TURNS.len()];
        self.turn += 1;
        let (rng, input_model) = (&mut self.rng, self.models.get_mut(index)?);
        let mut input = match &input_model.best {
            Some((best, _)) => best.clone(),
            // Until something works, the other arguments are guessed anew each time.
            None => input_model.guess(rng),
        };
        let (slot, value) = match turn {
            Strategy::KnownValues => input_model.next_known()?,
            Strategy::Edge => {
                self.plain = None;
                let change = input_model.edges.pop_front()?;
                // A second round, with the switches set otherwise, follows the first.
                input_model.edges.push_back(change.clone());
                if self.turn * 2 / 5 > input_model.edges.len() {
                    input_model.flip_switches(&mut input, rng);
                }
                change
            }
            Strategy::Break if self.made.len() < VALID_FIRST && !is_dry => return None,
            Strategy::Break => {
                self.plain = None;
                let Some(change) = input_model.breaks.pop_front() else {
                    input
                        .as_object_mut()?
                        .insert(UNKNOWN_ARGUMENT.to_owned(), 1.into());
                    return Some(input);
                };
                change
            }
            Strategy::Mix => {
                self.plain = self.plain.filter(|_| input_model.best.is_none());
                if let Some(other) = rng.pick(&self.successes).filter(|_| rng.one_in(2)) {
                    input = other.clone();
                }
                input_model.mix(&mut input, known, rng);
                return Some(self.with_paths(input, known));
            }
        };
        input_model.slots[slot].put(&mut input, &input_model.shape, value);
        Some(self.with_paths(input, known))
    }

    /// A tool that writes gets every path that any server declares, so that no default applies.
    fn with_paths(&mut self, mut input: Json, known: &KnownValues) -> Json {
        let fence = Fence::new(self.reach, &known.links, &self.pinned);
        for input_model in self
            .models
            .iter()
            .filter(|_| self.reach.writes && !self.reach.is_sealed)
        {
            for slot in input_model.slots.iter().filter(|slot| slot.is_path) {
                let is_safe = |value: &Json| fence.admits(value, None, true);
                if !slot.get(&input).map_or(!slot.is_argument(), is_safe) {
                    let mut paths = slot.known.clone();
                    paths.retain(is_safe);
                    slot.put(
                        &mut input,
                        &input_model.shape,
                        self.rng.pick_early(&paths).cloned(),
                    );
                }
            }
        }
        input
    }
}
