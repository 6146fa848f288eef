//! Makes arguments from a tool's JSON Schema, and shrinks them.
//!
//! Schemas come from the server under test, so the work and the size of the result are bounded.

mod breach;
mod confine;
mod dice;
mod edges;
mod example;
mod formats;
mod known;
mod pattern;
mod plan;
mod reading;
mod related;
mod shape;
mod shrink;
mod slot;
mod traits;

pub use breach::{Breach, UNKNOWN_ARGUMENT};
pub use confine::WORKSPACE;
pub use example::example_arguments;
pub use known::{Known, Sighting, sightings};
pub use plan::Plan;
pub use shrink::smaller;
pub use traits::traits;
