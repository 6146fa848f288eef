//! Conditions on one value.

use std::borrow::Cow;

use mcp_parity_model::{Failure, Json, Position};

use super::subset::is_subset;
use super::{ExpectedSchema, Pattern, brief, unchecked, unmet};
use crate::{JsonTemplate, Scope, Template, TemplateError};

pub(crate) const TYPE_NAMES: &[&str] = &[
    "string", "number", "integer", "boolean", "null", "array", "object",
];

/// Conditions that must all hold. There is at least one.
#[derive(Debug, Clone)]
pub(crate) struct Matcher(pub(crate) Vec<Condition>);

#[derive(Debug, Clone)]
pub(crate) struct Condition {
    /// Its keys in the spec: `text.contains`.
    pub(crate) check: Cow<'static, str>,
    pub(crate) test: Test,
    pub(crate) position: Position,
}

#[derive(Debug, Clone)]
pub(crate) enum Test {
    Equals(Operand),
    Contains(Operand),
    Matches(Pattern),
    Type(Vec<&'static str>),
    Exists(bool),
    Min(Operand),
    Max(Operand),
    MinLength(Operand),
    MaxLength(Operand),
    Schema(ExpectedSchema),
    Not(Matcher),
}

/// The value that a test compares with.
#[derive(Debug, Clone)]
pub(crate) enum Operand {
    /// Text whatever it looks like, for a place that can only hold text.
    Text(Template),
    Value(JsonTemplate),
}

impl Operand {
    fn render(&self, scope: &Scope) -> Result<Json, TemplateError> {
        match self {
            Self::Text(template) => template.render(scope).map(Json::String),
            Self::Value(template) => template.render(scope),
        }
    }
}

/// What a test made of a value.
struct MatchResult {
    /// `None` if the test does not apply to such a value, which fails its negation too.
    holds: Option<bool>,
    /// What it asks the value to do: "contain \"a\"".
    demand: String,
    expected: Json,
}

impl Matcher {
    pub(super) fn position(&self) -> Option<&Position> {
        self.0.first().map(|condition| &condition.position)
    }

    pub(super) fn check(&self, path: &str, actual: Option<&Json>, scope: &Scope) -> Vec<Failure> {
        let failures = self.0.iter().filter_map(|condition| {
            let failure = match condition.test.apply(actual, scope, false) {
                Ok(trial) if trial.holds == Some(true) => return None,
                Ok(trial) => {
                    let wanted = format!("to {}", trial.demand);
                    unmet(
                        &condition.check,
                        path,
                        &wanted,
                        Some(trial.expected),
                        actual,
                    )
                }
                Err(cause) => unchecked(&condition.check, cause),
            };
            Some(failure.at(Some(&condition.position)))
        });
        // That a value is missing is said once.
        let most = if actual.is_some() { usize::MAX } else { 1 };
        failures.take(most).collect()
    }
}

impl Test {
    fn apply(
        &self,
        actual: Option<&Json>,
        scope: &Scope,
        negated: bool,
    ) -> Result<MatchResult, String> {
        let render = |operand: &Operand| operand.render(scope).map_err(|error| error.to_string());
        let (holds, demand, expected) = match self {
            Self::Equals(operand) => {
                let expected = render(operand)?;
                let holds = actual.map(|actual| *actual == expected);
                (holds, format!("be {}", brief(&expected)), expected)
            }
            Self::Contains(operand) => {
                let expected = render(operand)?;
                let holds = actual.and_then(|actual| contains(actual, &expected, negated));
                (holds, format!("contain {}", brief(&expected)), expected)
            }
            Self::Matches(pattern) => {
                let (source, regex) = pattern.compile(scope)?;
                let holds = actual.and_then(Json::as_str).map(|t| regex.is_match(t));
                (holds, format!("match /{source}/"), source.into())
            }
            Self::Type(names) => {
                let holds = actual.map(|actual| names.iter().any(|name| has_type(actual, name)));
                let names = names.join(" or ");
                (holds, format!("be of type {names}"), names.into())
            }
            Self::Exists(wanted) => {
                let demand = if *wanted { "exist" } else { "be absent" };
                let expected = Json::object([("exists", Json::Bool(*wanted))]);
                (Some(actual.is_some() == *wanted), demand.into(), expected)
            }
            Self::Min(limit) | Self::Max(limit) => {
                let limit = render(limit)?;
                let (holds, bound) = self.within(actual, &limit)?;
                (holds, format!("be {bound}"), limit)
            }
            Self::MinLength(limit) | Self::MaxLength(limit) => {
                let (limit, length) = (render(limit)?, actual.and_then(length));
                let (holds, bound) = self.within(length.map(Json::from).as_ref(), &limit)?;
                let got = length.map(|length| format!(" (it has {length})"));
                let demand = format!("have a length of {bound}{}", got.unwrap_or_default());
                (holds, demand, limit)
            }
            Self::Schema(schema) => {
                let violation = actual.map(|actual| schema.violation(actual));
                let holds = violation.as_ref().map(Option::is_none);
                let why = violation.flatten().map(|why| format!(" ({why})"));
                let demand = format!("fit the schema{}", why.unwrap_or_default());
                (holds, demand, schema.source().clone())
            }
            Self::Not(matcher) => return negation(matcher, actual, scope, !negated),
        };
        Ok(MatchResult {
            holds,
            demand,
            expected,
        })
    }

    /// Whether a number keeps to this test's bound, and the bound in words.
    fn within(&self, value: Option<&Json>, limit: &Json) -> Result<(Option<bool>, String), String> {
        let limit = limit
            .as_number()
            .ok_or_else(|| format!("{} is not a number", brief(limit)))?;
        let value = value.and_then(Json::as_number);
        Ok(match self {
            Self::Min(_) | Self::MinLength(_) => {
                (value.map(|n| n >= limit), format!("at least {limit}"))
            }
            _ => (value.map(|n| n <= limit), format!("at most {limit}")),
        })
    }
}

fn negation(
    matcher: &Matcher,
    actual: Option<&Json>,
    scope: &Scope,
    negated: bool,
) -> Result<MatchResult, String> {
    let trials = matcher.0.iter();
    let trials = trials.map(|condition| condition.test.apply(actual, scope, negated));
    let trials = trials.collect::<Result<Vec<_>, _>>()?;
    let holds = if trials.iter().any(|trial| trial.holds == Some(false)) {
        Some(true)
    } else {
        let applies = trials.iter().all(|trial| trial.holds.is_some());
        applies.then_some(false)
    };
    let demands: Vec<_> = trials.iter().map(|trial| trial.demand.as_str()).collect();
    let demand = format!("not {}", demands.join(" and "));
    let expected = trials.into_iter().next().map(|trial| trial.expected);
    Ok(MatchResult {
        holds,
        demand,
        expected: Json::object([("not", expected.unwrap_or_default())]),
    })
}

/// A list stands for all of its items; under `not`, for any, so that none may be there.
fn contains(whole: &Json, wanted: &Json, negated: bool) -> Option<bool> {
    let has = |part: &Json| match (whole, part) {
        (Json::String(text), Json::String(part)) => Some(text.contains(part)),
        (Json::String(text), Json::Number(part)) => Some(text.contains(part.literal())),
        (Json::Array(items), _) => Some(items.iter().any(|item| is_subset(part, item))),
        (Json::Object(members), Json::String(key)) => Some(members.contains_key(key)),
        (Json::Object(_), Json::Object(_)) => Some(is_subset(part, whole)),
        _ => None,
    };
    let parts = wanted.as_array().unwrap_or(std::slice::from_ref(wanted));
    let found = parts.iter().map(has).collect::<Option<Vec<_>>>()?;
    Some(if negated {
        found.contains(&true)
    } else {
        !found.contains(&false)
    })
}

fn has_type(value: &Json, name: &str) -> bool {
    match value {
        Json::Number(number) if name == "integer" => number.is_integer(),
        _ => value.type_name() == name,
    }
}

fn length(value: &Json) -> Option<usize> {
    match value {
        Json::String(text) => Some(text.chars().count()),
        Json::Array(items) => Some(items.len()),
        Json::Object(members) => Some(members.len()),
        _ => None,
    }
}
