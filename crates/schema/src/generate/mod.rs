//! Makes arguments from a tool's JSON Schema, and shrinks them.

mod breach;
mod confine;
mod edges;
mod example;
mod formats;
mod input_model;
mod known;
mod pattern;
mod plan;
mod related;
mod rng;
mod shape;
mod shrink;
mod slot;
mod traits;

pub use breach::{InputFault, UNKNOWN_ARGUMENT};
pub use confine::WORKSPACE;
pub use example::example_arguments;
pub use known::{KnownValues, Sighting, sightings};
pub use plan::InputPlan;
pub use shrink::smaller;
pub use traits::traits;
