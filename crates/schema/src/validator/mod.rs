//! Validates values with the `jsonschema` crate. A schema that could take unbounded time is not run.

mod cost;
mod meta;
mod obstacle;
mod pattern;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, PatternOptions, ValidationError, Validator};
use mcp_parity_model::{Bound, Json, Limit, Limits};

use crate::dangling_reference;
use crate::walk::depth;
use cost::Cost;
pub use meta::{meta_problem, meta_schema_fault, warm_up};
pub use obstacle::Obstacle;

/// Deeper schemas, and deeper values under a recursive schema, could overflow the stack.
const MAX_DEPTH: usize = 48;
/// Saying where a value fails tries each subschema on each part, and keeps what it finds.
const MAX_EXPLAINING_STEPS: usize = 1_000_000;

pub enum Fit {
    Fits,
    /// The value's only fault is members that the schema does not declare.
    HasExtras(String),
    Breaks(String),
    /// It does not fit, and finding out how would cost too much.
    Unexplained,
}

/// A schema that is ready to validate.
pub struct SchemaValidator {
    validator: Validator,
    cost: Cost,
    /// Present if a pattern needs to backtrack.
    backtracks: Option<Bound>,
}

impl SchemaValidator {
    /// `None` if it is invalid, refers to something outside itself, or is too costly to run.
    pub fn compile(schema: &Json) -> Option<Self> {
        Self::compile_within(schema, &Limits::DEFAULT).ok()
    }

    pub fn compile_within(schema: &Json, limits: &Limits) -> Result<Self, Obstacle> {
        let cost = Cost::of(schema, limits)?;
        if depth(schema) > MAX_DEPTH {
            return Err(Obstacle::TooDeep);
        }
        let mut options = jsonschema::options()
            .offline()
            .should_validate_formats(false);
        if schema.get("$schema").is_none() {
            options =
                options.with_draft(meta::fitting_dialect(schema).unwrap_or(Draft::Draft202012));
        }
        let linear = options
            .clone()
            .with_pattern_options(PatternOptions::regex());
        let linear = linear.build(&pattern::translated(schema, true).to_value());
        let backtracks = linear
            .is_err()
            .then(|| limits.bound(Limit::PatternBacktracks));
        let validator = linear.or_else(|_| {
            let limited =
                PatternOptions::fancy_regex().backtrack_limit(limits.get(Limit::PatternBacktracks));
            options
                .with_pattern_options(limited)
                .build(&pattern::translated(schema, false).to_value())
        });
        Ok(Self {
            validator: validator.map_err(|error| {
                match meta_problem(schema, true).is_some() || dangling_reference(schema).is_some() {
                    true => Obstacle::Invalid,
                    false => Obstacle::Uncompiled(error.to_string()),
                }
            })?,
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

    pub fn fit(&self, value: &Json) -> Option<Fit> {
        self.decide(value).ok()
    }

    pub fn decide(&self, value: &Json) -> Result<Fit, Obstacle> {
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
