use mcp_parity_model::{Failure, Json, Position};

use super::subset::is_subset;
use super::{brief, unchecked};
use crate::{JsonTemplate, Scope};

const CHECK: &str = "notifications";

/// A notification that should come during a step.
#[derive(Debug, Clone)]
pub(crate) struct Notification {
    /// A subset of the message: its `method`, and perhaps `params`.
    pub(crate) message: JsonTemplate,
    /// How many such there are in all. Without it, at least one.
    pub(crate) count: Option<usize>,
    pub(crate) position: Position,
}

/// The entries must appear in order; other notifications may come between them.
pub(super) fn check(entries: &[Notification], received: &[Json], scope: &Scope) -> Vec<Failure> {
    let mut next = 0;
    let failures = entries.iter().filter_map(|entry| {
        let failure = match entry.message.render(scope) {
            Ok(expected) => find(expected, entry.count, received, &mut next)?,
            Err(error) => unchecked(CHECK, error),
        };
        Some(failure.at(Some(&entry.position)))
    });
    failures.collect()
}

/// Looks for `expected` from `next` on, and moves `next` past it.
fn find(expected: Json, count: Option<usize>, all: &[Json], next: &mut usize) -> Option<Failure> {
    let places = (0..all.len()).filter(|place| is_subset(&expected, &all[*place]));
    let places: Vec<_> = places.collect();
    let in_order = places.iter().find(|place| **place >= *next);
    let shown = brief(&expected);
    let message = match (count, in_order) {
        (Some(count), _) if count != places.len() => {
            format!(
                "expected {count} of the notification {shown}, got {}",
                places.len()
            )
        }
        (Some(0), _) => return None,
        (_, Some(place)) => {
            *next = place + 1;
            return None;
        }
        _ if places.is_empty() => format!("expected the notification {shown}, got none like it"),
        _ => format!("expected the notification {shown} after the one listed before it"),
    };
    let mut failure = Failure::new(CHECK, message);
    failure.expected = Some(expected);
    failure.actual = Some(Json::Array(all.to_vec()));
    Some(failure)
}
