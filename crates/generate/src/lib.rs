//! Makes arguments from a tool's JSON Schema.
//!
//! Schemas come from the server under test, so the work and the size of the result are bounded.

mod example;
mod formats;
mod pattern;
mod shape;

pub use example::example_arguments;
