//! The proof for bounds, lengths and patterns.

use std::cmp::Ordering;
use std::rc::Rc;

use mcp_parity_model::{Json, MAX_SAFE_INTEGER};

use super::gap::{GapKind, SchemaGap};
use super::keywords::count;
use super::pattern::{Inclusion, includes};

pub(super) fn numbers(a: &Rc<Json>, b: &Rc<Json>) -> Vec<SchemaGap> {
    let mut kinds = Vec::new();
    for (inclusive, exclusive, inwards) in [
        ("minimum", "exclusiveMinimum", Ordering::Greater),
        ("maximum", "exclusiveMaximum", Ordering::Less),
    ] {
        for keyword in [inclusive, exclusive] {
            let Some(bound) = b.get(keyword) else {
                continue;
            };
            let order = |own| Some(a.get(own)?.as_number()?.cmp(bound.as_number()?));
            let is_met = order(inclusive) == Some(inwards)
                || (order(inclusive) == Some(Ordering::Equal) && keyword == inclusive)
                || order(exclusive).is_some_and(|order| order != inwards.reverse());
            let is_safe_limit = bound.as_i64().is_some_and(|bound| {
                bound.saturating_abs() == MAX_SAFE_INTEGER && 0.cmp(&bound) == inwards
            });
            match (is_met, is_safe_limit) {
                (true, _) => {}
                (false, true) => kinds.push(GapKind::SafeIntegers),
                (false, false) => kinds.push(GapKind::Constraint(keyword)),
            }
        }
    }
    if b.get("multipleOf").is_some_and(|step| !is_on(step, a)) {
        kinds.push(GapKind::Constraint("multipleOf"));
    }
    kinds
        .into_iter()
        .map(|kind| SchemaGap::new(kind, a, b))
        .collect()
}

/// Whether every number that `schema` takes is a multiple of `step`.
fn is_on(step: &Json, schema: &Json) -> bool {
    let own = schema.get("multipleOf");
    let whole = (schema.str_at("type") == Some("integer")).then_some(1);
    let mut units = own.and_then(Json::as_i64).into_iter().chain(whole);
    let divides = |unit: i64| step.as_i64().and_then(|step| unit.checked_rem(step)) == Some(0);
    own == Some(step) || units.any(divides)
}

/// Compares a pair of bounds on a length. `most` is the greatest that `a` allows.
pub(super) fn counts(
    a: &Rc<Json>,
    b: &Rc<Json>,
    [min, max]: [&'static str; 2],
    most: Option<usize>,
) -> Vec<SchemaGap> {
    let is_met = |keyword: &&str| match (*keyword == min, count(b, keyword)) {
        _ if b
            .get(keyword)
            .is_none_or(|bound| a.get(keyword) == Some(bound)) =>
        {
            true
        }
        (_, None) => false,
        (true, Some(bound)) => count(a, min).unwrap_or(0) >= bound,
        (false, Some(bound)) => most.is_some_and(|most| most <= bound),
    };
    let unmet = [min, max].into_iter().filter(|keyword| !is_met(keyword));
    unmet
        .map(|keyword| SchemaGap::new(GapKind::Constraint(keyword), a, b))
        .collect()
}

pub(super) fn strings(a: &Rc<Json>, b: &Rc<Json>, budget: &mut usize) -> Vec<SchemaGap> {
    let mut gaps = counts(a, b, ["minLength", "maxLength"], count(a, "maxLength"));
    let is_new = |keyword| {
        b.get(keyword)
            .is_some_and(|new| a.get(keyword) != Some(new))
    };
    if is_new("format") {
        gaps.push(SchemaGap::new(GapKind::Constraint("format"), a, b));
    }
    if is_new("pattern") {
        let own = a.str_at("pattern").unwrap_or_default();
        let mut gap = SchemaGap::new(GapKind::Constraint("pattern"), a, b);
        match b.str_at("pattern").map(|new| includes(new, own, budget)) {
            Some(Inclusion::Proved) => return gaps,
            Some(Inclusion::Lacks(text)) => {
                let last = text.chars().last().unwrap_or('a');
                let length = count(a, "minLength").unwrap_or(0).min(1024);
                let padding = length.saturating_sub(text.chars().count());
                let padded = text.chars().chain(std::iter::repeat_n(last, padding));
                gap.suspects.push(padded.collect::<String>().into());
            }
            Some(Inclusion::Unknown) | None => {}
        }
        gaps.push(gap);
    }
    gaps
}
