//! JSON Schema: one `$ref` resolver, the normal form, subset checks, generated values.
//!
//! Schemas come from the server under test, so nothing is fetched, and both the work and the size
//! of each result are bounded.

mod generate;
mod normal;
mod reference;
mod subset;
mod validator;
mod walk;

pub use generate::{
    InputFault, InputPlan, KnownValues, Names, Reach, Rng, Scene, Sighting, SparseReply, ToolFacts,
    Trait, Traits, UNKNOWN_ARGUMENT, WORKSPACE, example_arguments, example_reply, sightings,
    smaller, smaller_together, sparse_replies, traits, with_plain_names, with_stored_names, words,
};
pub use normal::{ExactSchema, applies, normalize_schema, sort_key, types, weight};
pub use reference::{dangling_reference, recursive_reference, reference_targets, resolve};
pub use subset::{GapKind, SchemaGap, Witnesses, gaps, possible_types};
pub use validator::{Fit, Obstacle, SchemaValidator, meta_problem, meta_schema_fault, warm_up};
pub use walk::{Holds, holds, subschemas_mut, visit};
