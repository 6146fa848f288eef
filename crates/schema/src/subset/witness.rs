//! Finds a value that falls into a gap. Values are guessed; only the validator's word counts.

use crate::SchemaValidator;
use crate::example_arguments;
use mcp_parity_model::{Json, MAX_SAFE_INTEGER, Number};

use super::gap::{GapKind, PathStep, SchemaGap};
use super::keywords::{anything, count, names, possible_types, with, without};

const VARIANTS: usize = 3;
const MAX_LENGTH: usize = 20_000;
const MAX_GUESSES: usize = 64;
/// Further gaps of one schema go without an example.
const MAX_SEARCHES: usize = 100;
const OTHER_KEY: &str = "extra";
const ODD_VALUES: &str = r#"["test", 1, 0.5, true, false, null, [], {}, "", " ", "A", "0", "a-b_c./é",
    0, -1, 1000000, [null], {"extra": null}]"#;

pub struct Witnesses<'a> {
    schemas: [&'a Json; 2],
    validators: Option<Option<(SchemaValidator, SchemaValidator)>>,
    searches: usize,
}

impl<'a> Witnesses<'a> {
    /// The schemas as the servers sent them.
    pub fn new(first: &'a Json, second: &'a Json) -> Self {
        Self {
            schemas: [first, second],
            validators: None,
            searches: 0,
        }
    }

    /// A whole value that the first schema takes, and the second refuses.
    pub fn find(&mut self, gap: &SchemaGap) -> Option<Json> {
        self.searches += 1;
        if self.searches > MAX_SEARCHES {
            return None;
        }
        let [first, second] = self.schemas;
        let compile = || SchemaValidator::compile(first).zip(SchemaValidator::compile(second));
        let (first, second) = self.validators.get_or_insert_with(compile).as_ref()?;
        let around: Vec<_> = gap
            .trail
            .iter()
            .map(|(_, schema)| fitting(schema))
            .collect();
        let whole = |value: Option<Json>| {
            let steps = gap.trail.iter().zip(&around);
            steps.fold(value, |inner, ((step, _), base)| put(inner, step, base))
        };
        let guesses = guesses(gap).into_iter().take(MAX_GUESSES);
        guesses
            .filter_map(whole)
            .find(|value| first.takes(value) == Some(true) && second.takes(value) == Some(false))
    }
}

/// Values for the gap's place; `None` leaves the property out.
fn guesses(gap: &SchemaGap) -> Vec<Option<Json>> {
    if gap.kind == GapKind::Required {
        return vec![None];
    }
    let (a, b) = (&*gap.first, &*gap.second);
    let mut values = gap.suspects.clone();
    values.extend(match &gap.kind {
        GapKind::Closed => {
            let value = fitting(a.get("additionalProperties").unwrap_or(&anything()));
            vec![with(&fitting(a), OTHER_KEY, value)]
        }
        GapKind::Constraint(keyword) => beyond(keyword, a, b),
        GapKind::SafeIntegers => vec![
            (MAX_SAFE_INTEGER + 1).into(),
            (-MAX_SAFE_INTEGER - 1).into(),
        ],
        _ => Vec::new(),
    });
    for name in possible_types(a) {
        values.extend(samples(&with(a, "type", name.into())));
    }
    values.extend(near_bounds(a));
    let properties = a.get("properties").and_then(Json::as_object);
    if let Some(properties) = properties {
        let (least, each) = (fitting(a), properties.iter().take(16));
        values.extend(each.map(|(name, schema)| with(&least, name, fitting(schema))));
        let all = properties.keys().map(|name| name.as_str().into()).collect();
        values.extend(samples(&with(a, "required", Json::Array(all))));
    }
    let odd = Json::parse(ODD_VALUES).unwrap_or_default();
    values.extend(odd.as_array().unwrap_or_default().iter().cloned());
    // A call can be refused for another gap's sake, so the value has to be refused by itself.
    let (first, second) = (SchemaValidator::compile(a), SchemaValidator::compile(b));
    let says = |schema: &Option<SchemaValidator>, value: &Json| schema.as_ref()?.takes(value);
    values.retain(|value| says(&first, value) != Some(false) && says(&second, value) != Some(true));
    values.into_iter().map(Some).collect()
}

/// Values of `a` just outside what `keyword` of `b` allows.
fn beyond(keyword: &str, a: &Json, b: &Json) -> Vec<Json> {
    let bare = without(a, |key| matches!(key, "default" | "examples" | "format"));
    let bound = b.get(keyword).cloned().unwrap_or_default();
    let limit = count(b, keyword).filter(|limit| *limit < MAX_LENGTH);
    let bounded = |keyword, value| samples(&with(&bare, keyword, value));
    let (above, below) = (limit.map(|n| n + 1), limit.and_then(|n| n.checked_sub(1)));
    match (keyword, above, below) {
        ("minimum", ..) => [near_bounds(b), bounded("exclusiveMaximum", bound)].concat(),
        ("maximum", ..) => [near_bounds(b), bounded("exclusiveMinimum", bound)].concat(),
        ("exclusiveMinimum", ..) => [vec![bound.clone()], bounded("maximum", bound)].concat(),
        ("exclusiveMaximum", ..) => [vec![bound.clone()], bounded("minimum", bound)].concat(),
        ("maxLength", Some(length), _) => bounded("minLength", length.into()),
        ("minLength", _, Some(length)) => bounded("maxLength", length.into()),
        ("maxItems", Some(length), _) => bounded("minItems", length.into()),
        ("minItems", _, Some(length)) => bounded("maxItems", length.into()),
        ("uniqueItems", ..) => bounded("minItems", count(a, "minItems").unwrap_or(0).max(2).into()),
        ("maxProperties", Some(length), _) => {
            let declared = names(a.get("properties").unwrap_or(&Json::Null)).map(str::to_owned);
            let keys = declared.chain((0..).map(|index| format!("{OTHER_KEY}{index}")));
            let keys = keys.take(length).map(Json::from);
            let keys = keys.chain(a.items_at("required").iter().cloned());
            bounded("required", Json::Array(keys.collect()))
        }
        _ => Vec::new(),
    }
}

fn near_bounds(schema: &Json) -> Vec<Json> {
    let keywords = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
    let bounds = keywords.map(|keyword| schema.get(keyword).and_then(Json::as_number));
    let near = |bound: &Number| {
        [1, -1, 0]
            .map(|offset| bound.as_i64()?.checked_add(offset).map(Json::from))
            .into_iter()
            .chain([0.5, -0.5].map(|by| Number::from_f64(bound.as_f64() + by).map(Json::Number)))
    };
    bounds
        .into_iter()
        .flatten()
        .flat_map(near)
        .flatten()
        .collect()
}

/// A few different values that `schema` is likely to take.
fn samples(schema: &Json) -> Vec<Json> {
    let list = Json::object([
        ("type", "array".into()),
        ("items", schema.clone()),
        ("minItems", VARIANTS.into()),
        ("uniqueItems", true.into()),
    ]);
    let call = Json::object([
        ("properties", Json::object([("values", list)])),
        ("required", Json::Array(vec!["values".into()])),
    ]);
    example_arguments(&call).items_at("values").to_vec()
}

/// The plainest value that `schema` takes, as far as one can be found.
fn fitting(schema: &Json) -> Json {
    let samples = samples(schema);
    let validator = SchemaValidator::compile(schema);
    let fits = |value: &&Json| validator.as_ref().and_then(|v| v.takes(value)) == Some(true);
    let chosen = samples.iter().find(fits).or(samples.first());
    chosen.cloned().unwrap_or_default()
}

/// `base`, with `inner` at `step`.
fn put(inner: Option<Json>, step: &PathStep, base: &Json) -> Option<Json> {
    Some(match (step, inner) {
        (PathStep::Key(key), None) => without(base, |other| other == key),
        (PathStep::Key(key), Some(inner)) => with(base, key, inner),
        (PathStep::OtherKey, inner) => with(base, OTHER_KEY, inner?),
        (PathStep::Index(index) | PathStep::Rest(index), inner) => {
            let (mut items, inner) = (base.as_array().unwrap_or_default().to_vec(), inner?);
            items.resize(items.len().max(index + 1), inner.clone());
            items[*index] = inner;
            Json::Array(items)
        }
    })
}
