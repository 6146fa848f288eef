//! The only place that uses the `jsonschema` crate. Schemas come from the server under test, so
//! nothing is fetched, and one that could take unbounded time is not run.

mod obstacle;
mod walk;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, PatternOptions, ValidationError, Validator};
use mcp_parity_model::{Bound, Json, Limit, Limits};
use serde_json::Value;

use crate::text::show;
pub(crate) use obstacle::Obstacle;
pub(crate) use walk::dangling_reference;
pub use walk::visit;
use walk::{Cost, depth};

/// Deeper schemas, and deeper values under a recursive schema, could overflow the stack.
const MAX_DEPTH: usize = 48;
/// Saying where a value fails tries each subschema on each part, and keeps what it finds.
const MAX_EXPLAINING_STEPS: usize = 1_000_000;

pub(crate) enum Fit {
    Fits,
    /// The value's only fault is members that the schema does not declare.
    HasExtras(String),
    Breaks(String),
    /// It does not fit, and finding out how would cost too much.
    Unexplained,
}

/// A schema that is ready to validate.
pub struct Schema {
    validator: Validator,
    cost: Cost,
    /// Present if a pattern needs to backtrack.
    backtracks: Option<Bound>,
}

impl Schema {
    /// `None` if it is invalid, refers to something outside itself, or is too costly to run.
    pub fn compile(schema: &Json) -> Option<Self> {
        Self::compile_within(schema, &Limits::DEFAULT).ok()
    }

    pub(crate) fn compile_within(schema: &Json, limits: &Limits) -> Result<Self, Obstacle> {
        let cost = Cost::of(schema, limits)?;
        if depth(schema) > MAX_DEPTH {
            return Err(Obstacle::TooDeep);
        }
        let value = schema.to_value();
        let options = jsonschema::options()
            .offline()
            .should_validate_formats(false);
        let linear = options
            .clone()
            .with_pattern_options(PatternOptions::regex());
        let linear = linear.build(&value);
        let backtracks = linear
            .is_err()
            .then(|| limits.bound(Limit::PatternBacktracks));
        let validator = linear.or_else(|_| {
            let limited =
                PatternOptions::fancy_regex().backtrack_limit(limits.get(Limit::PatternBacktracks));
            options.with_pattern_options(limited).build(&value)
        });
        Ok(Self {
            validator: validator.map_err(|_| Obstacle::Invalid)?,
            cost,
            backtracks,
        })
    }

    /// `None` if it cannot be decided within the limits.
    pub fn takes(&self, value: &Json) -> Option<bool> {
        self.fit(value).map(|fit| matches!(fit, Fit::Fits))
    }

    /// Where and how the value first fails to fit, as in "at /a: …".
    pub fn objection(&self, value: &Json) -> Option<String> {
        match self.fit(value)? {
            Fit::Fits => None,
            Fit::Breaks(how) | Fit::HasExtras(how) => Some(how),
            Fit::Unexplained => Some("at the top: the value does not fit".to_owned()),
        }
    }

    pub(crate) fn fit(&self, value: &Json) -> Option<Fit> {
        self.decide(value).ok()
    }

    pub(crate) fn decide(&self, value: &Json) -> Result<Fit, Obstacle> {
        if self.cost.is_recursive() && depth(value) > MAX_DEPTH {
            return Err(Obstacle::TooDeep);
        }
        let (json, value) = (value, value.to_value());
        if self.validator.is_valid(&value) {
            return Ok(Fit::Fits);
        }
        let undecided = self.backtracks.map(Obstacle::Pattern);
        if self.cost.on(json) > MAX_EXPLAINING_STEPS {
            return undecided.map_or(Ok(Fit::Unexplained), Err);
        }
        let errors: Vec<_> = self.validator.iter_errors(&value).collect();
        let gave_up =
            |error: &ValidationError| matches!(error.kind(), Kind::BacktrackLimitExceeded { .. });
        let mut sure = errors
            .iter()
            .filter(|error| !is_only(error, &gave_up))
            .peekable();
        let first = *sure.peek().ok_or(undecided.unwrap_or(Obstacle::Invalid))?;
        Ok(match sure.find(|error| !is_only(error, &is_extra)) {
            Some(error) => Fit::Breaks(explain(error)),
            None => Fit::HasExtras(explain(first)),
        })
    }
}

fn is_extra(error: &ValidationError) -> bool {
    let keyword = error.schema_path().as_str().rsplit('/').next();
    match error.kind() {
        Kind::AdditionalProperties { .. } | Kind::UnevaluatedProperties { .. } => true,
        Kind::FalseSchema => keyword == Some("additionalProperties"),
        _ => false,
    }
}

/// Whether the error is of one sort, or an alternative failed for errors of that sort alone.
fn is_only(error: &ValidationError, is_of_sort: &impl Fn(&ValidationError) -> bool) -> bool {
    match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            let mut branches = context.iter();
            branches.any(|branch| branch.iter().all(|inner| is_only(inner, is_of_sort)))
        }
        _ => is_of_sort(error),
    }
}

fn pointer<'a>(error: &'a ValidationError) -> &'a str {
    Some(error.instance_path().as_str())
        .filter(|path| !path.is_empty())
        .unwrap_or("the top")
}

/// Leaves the value out, so that one fault reads the same in every call.
fn explain(error: &ValidationError) -> String {
    format!("at {}: {}", pointer(error), error.masked_with("the value"))
}

/// Where and how a schema breaks its meta-schema. With no `$schema`, it is read as 2020-12, and
/// if `any_dialect` is set, it may instead be valid in an older one.
pub(crate) fn meta_problem(schema: &Json, any_dialect: bool) -> Option<String> {
    if depth(schema) > MAX_DEPTH {
        return None;
    }
    let value = schema.to_value();
    if let Some(uri) = schema.str_at("$schema") {
        return problem_in(Draft::from_schema_uri(uri), &value);
    }
    let problem = problem_in(Draft::Draft202012, &value)?;
    let fits = |draft| problem_in(draft, &value).is_none();
    let is_older = any_dialect && (fits(Draft::Draft7) || fits(Draft::Draft4));
    (!is_older).then_some(problem)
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
    let found = show(&Json::from(error.instance().as_ref().clone()));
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
