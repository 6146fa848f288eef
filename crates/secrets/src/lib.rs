//! Decides what a secret is, and replaces each by a mark such as `[redacted API_TOKEN]`.
//!
//! [`Secrets`] holds those of a run. [`TrafficSecrets`] also learns them from requests and answers.

mod dotenv;
mod escapes;
mod finder;
mod known;
mod marks;
mod names;
mod places;
mod shapes;
mod sources;
#[cfg(test)]
mod tests;
mod traffic;

pub use known::{MIN_LENGTH, Secrets};
pub use marks::{Fingerprints, MARK_START, has_unidentified_mark, identify, marks_in};
pub use names::{is_secret_key, is_secret_name};
pub use places::looks_secret;
pub use traffic::TrafficSecrets;
