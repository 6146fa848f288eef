//! Tells a failure's `expected` that is a whole value from one that only constrains it.

use mcp_parity_model::Failure;

const PARTIAL: &[&str] = &[
    "contains",
    "errorPattern",
    "exists",
    "matches",
    "max",
    "maxDuration",
    "maxLength",
    "min",
    "minLength",
    "not",
    "notifications",
    "schema",
    "textPattern",
    "type",
];

/// The failure's matcher, if it is a pattern, a fragment or a bound. The words in which a value
/// differs from one of those would say nothing.
pub(crate) fn partial_matcher(failure: &Failure) -> Option<&str> {
    let last = failure.check.rsplit('.').next();
    last.filter(|last| PARTIAL.contains(last))
}
