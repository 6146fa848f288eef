//! Checks a schema against the meta-schema of its dialect.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, ValidationError};
use mcp_parity_model::{Json, excerpt_json};
use serde_json::Value;

use super::{MAX_DEPTH, is_only};
use crate::walk::depth;

/// Where and how a schema breaks its meta-schema. With no `$schema`, it is read as 2020-12, and
/// if `any_dialect` is set, it may instead be valid in an older one.
pub fn meta_problem(schema: &Json, any_dialect: bool) -> Option<String> {
    if depth(schema) > MAX_DEPTH {
        return None;
    }
    let value = schema.to_value();
    if let Some(uri) = schema.str_at("$schema") {
        return problem_in(Draft::from_schema_uri(uri), &value);
    }
    let problem = problem_in(Draft::Draft202012, &value)?;
    (!any_dialect || fitting_dialect(schema).is_none()).then_some(problem)
}

/// The newest dialect in which a schema with no `$schema` is valid.
pub(super) fn fitting_dialect(schema: &Json) -> Option<Draft> {
    let (value, dialects) = (
        schema.to_value(),
        [Draft::Draft202012, Draft::Draft7, Draft::Draft4],
    );
    dialects
        .into_iter()
        .find(|draft| problem_in(*draft, &value).is_none())
}

/// A pointer to where a schema breaks the meta-schema at `uri`, and what is wrong there.
pub fn meta_schema_fault(schema: &Json, uri: &str) -> Option<(String, String)> {
    if depth(schema) > MAX_DEPTH {
        return None;
    }
    let (pointer, found) = fault_in(Draft::from_schema_uri(uri), &schema.to_value())?;
    Some((pointer, format!("may not be {found}")))
}

/// Compiles the usual meta-schema, which otherwise delays the first list of tools.
pub fn warm_up() {
    let _ = jsonschema::draft202012::meta::validator();
}

fn problem_in(draft: Draft, schema: &Value) -> Option<String> {
    let (pointer, found) = fault_in(draft, schema)?;
    let place = if pointer.is_empty() {
        "the top"
    } else {
        &pointer
    };
    Some(format!("at {place}: {found} is not allowed there"))
}

fn fault_in(draft: Draft, schema: &Value) -> Option<(String, String)> {
    let meta = match draft {
        Draft::Draft4 => jsonschema::draft4::meta::validator(),
        Draft::Draft6 => jsonschema::draft6::meta::validator(),
        Draft::Draft7 => jsonschema::draft7::meta::validator(),
        Draft::Draft201909 => jsonschema::draft201909::meta::validator(),
        Draft::Draft202012 => jsonschema::draft202012::meta::validator(),
        _ => return None,
    };
    if meta.is_valid(schema) {
        return None;
    }
    // Only the older dialects assert formats, and a pattern's syntax differs between languages.
    let is_format = |error: &ValidationError| matches!(error.kind(), Kind::Format { .. });
    let error = meta.iter_errors(schema).find(|e| !is_only(e, &is_format))?;
    let error = deepest(&error);
    let found = excerpt_json(&Json::from(error.instance().as_ref().clone()));
    Some((error.instance_path().as_str().to_owned(), found))
}

/// Under a keyword with several forms, such as `items`, the fault is in the form that got furthest.
fn deepest<'e, 'v>(error: &'e ValidationError<'v>) -> &'e ValidationError<'v> {
    let Kind::AnyOf { context } = error.kind() else {
        return error;
    };
    let inner = context.iter().flatten().map(deepest);
    let furthest = inner.max_by_key(|inner| inner.instance_path().as_str().len());
    furthest.unwrap_or(error)
}
