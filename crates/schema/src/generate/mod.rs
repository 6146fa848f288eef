//! Makes arguments from a tool's JSON Schema, and shrinks them.

mod breach;
mod confine;
mod edges;
mod example;
mod formats;
mod hints;
mod input_model;
mod known;
mod names;
mod pattern;
mod plan;
mod related;
mod reply;
mod rng;
mod scene;
mod shape;
mod shrink;
mod slot;
mod traits;

pub use breach::{InputFault, UNKNOWN_ARGUMENT};
pub use confine::{Reach, WORKSPACE};
pub use example::example_arguments;
pub use known::{KnownValues, Sighting, sightings, words};
pub use names::{Names, with_plain_names};
pub use plan::{InputPlan, ToolFacts};
pub use reply::{SparseReply, example_reply, sparse_replies};
pub use rng::Rng;
pub use scene::Scene;
pub use shrink::{smaller, smaller_together, with_stored_names};
pub use traits::{Trait, Traits, traits};
