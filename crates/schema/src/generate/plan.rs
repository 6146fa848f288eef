//! The calls of one tool, one after another.

use std::collections::{HashSet, VecDeque};

use mcp_parity_model::Json;

use crate::generate::breach::{self, InputFault, UNKNOWN_ARGUMENT};
use crate::generate::confine::Fence;
use crate::generate::input_model::InputModel;
use crate::generate::known::KnownValues;
use crate::generate::rng::Rng;
use crate::generate::shape::{Alternative, ValueShape};

const MAX_INPUT_BYTES: usize = 64 * 1024;
const MAX_SUCCESSES: usize = 64;
/// Inputs that break the schema wait until this many others have been made.
const VALID_FIRST: usize = 24;
/// A plan that offers nothing new this many times in a row has nothing left.
const PATIENCE: usize = 60;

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

/// Makes the inputs of one tool. The same seed and the same answers give the same inputs.
#[derive(Debug)]
pub struct InputPlan {
    tool: String,
    writes: bool,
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
    /// `given` are inputs to try first. If the tool `writes`, its paths are absolute ones inside
    /// the workspace.
    pub fn new(tool: &str, schemas: &[&Json], given: Vec<Json>, writes: bool, seed: u64) -> Self {
        let mut distinct = HashSet::new();
        let shapes = schemas.iter().map(|schema| ValueShape::of(schema));
        let shapes = shapes.filter(|shape| distinct.insert(format!("{shape:?}")));
        let models: Vec<_> = shapes.map(InputModel::new).collect();
        let examples = models.iter().map(InputModel::example);
        Self {
            tool: tool.to_owned(),
            writes,
            given: examples.chain(given).collect(),
            models,
            successes: Vec::new(),
            made: HashSet::new(),
            plain: None,
            turn: 0,
            looked: None,
            rng: Rng::new(seed, tool),
        }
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
        self.looked = Some((known.size, self.made.len()));
        for input_model in &mut self.models {
            input_model.look_at(&self.tool, known);
        }
    }

    fn next_new(&mut self, known: &KnownValues) -> Option<Json> {
        for attempt in 0..PATIENCE + self.given.len() {
            let input_model = self.turn / TURNS.len() % self.models.len().max(1);
            self.plain = Some(input_model);
            let input = match self.given.pop_front() {
                Some(given) => Some(given),
                None => self.make(input_model, known, attempt > PATIENCE / 2),
            };
            if let Some(input) = input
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

    /// Whether an input is safe to send: it is of bounded size, and no path leaves the workspace.
    pub fn admits(&self, input: &Json, known: &KnownValues) -> bool {
        let fence = Fence {
            writes: self.writes,
            links: &known.links,
        };
        // Where servers name their paths differently, each looks only at its own.
        let mut shapes = self.models.iter().map(|input_model| &input_model.shape);
        input.as_object().is_some()
            && input.to_string().len() <= MAX_INPUT_BYTES
            && shapes.all(|shape| fence.admits(input, Some(shape), false))
    }

    /// Whether `smaller` leaves each date, address or other text of a format whole. No validator
    /// would notice if it did not.
    pub fn keeps_formats(&self, input: &Json, smaller: &Json) -> bool {
        let mut slots = self
            .models
            .iter()
            .flat_map(|input_model| &input_model.slots);
        slots.all(|slot| {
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
        self.models
            .iter()
            .any(|input_model| !input_model.slots.is_empty())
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
        let fence = Fence {
            writes: true,
            links: &known.links,
        };
        for input_model in self.models.iter().filter(|_| self.writes) {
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
