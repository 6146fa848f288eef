//! Tells which divergences have one cause, how much it matters, and what to call it.

use std::collections::BTreeSet;

use mcp_parity_compare::{Relation, fingerprint};
use mcp_parity_model::{Harm, Json, Verdict};
use mcp_parity_schema::{Trait, WORKSPACE};

use crate::call::{Call, Delivery, has_parts};
use crate::divergence::Divergence;
use crate::symptom::Symptom;
use crate::target::Target;

const MAX_FACTS: usize = 2;

/// The positions of the divergences of each cause, the plainest first.
pub(crate) fn by_cause(divergences: &[&Divergence], targets: &[Target]) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(0..divergences.len());
    order.sort_by_key(|index| {
        let divergence = divergences[*index];
        let facts: usize = divergence
            .trigger
            .iter()
            .map(|call| call.traits.len())
            .sum();
        let inputs =
            String::from_iter(divergence.trigger.iter().map(|call| call.input.to_string()));
        let is_overview = targets[divergence.last().target].overview.is_some();
        (
            !divergence.symptom.is_valid,
            divergence.oddities().count(),
            divergence.trigger.len(),
            facts,
            !is_overview,
            divergence.last().target,
            inputs.len(),
            inputs,
        )
    });
    let mut causes: Vec<Vec<usize>> = Vec::new();
    for index in order {
        let follows = |cause: &&mut Vec<usize>| {
            cause
                .iter()
                .any(|first| follows_from(divergences[index], divergences[*first], targets))
        };
        match causes.iter_mut().find(follows) {
            Some(cause) => cause.push(index),
            None => causes.push(vec![index]),
        }
    }
    causes
}

/// Whether `later` shows the fault of `first` again, on another input or through another tool.
fn follows_from(later: &Divergence, first: &Divergence, targets: &[Target]) -> bool {
    use Relation::{EmptyText, Files, Length, LineEndings, Order, Outcome, Value};
    let (own, theirs) = (&later.symptom.signature, &first.symptom.signature);
    if first.is_habit()
        || later.symptom.change.is_some()
        || !own.sides.keys().eq(theirs.sides.keys())
    {
        return false;
    }
    let facts = |divergence: &Divergence| {
        BTreeSet::from_iter(divergence.oddities().map(|one| one.fact.clone()))
    };
    let has_trigger =
        first.last().is_part_of(later.last()) && has_parts(later.earlier(), first.earlier());
    let are_loose = [own, theirs]
        .iter()
        .all(|one| matches!(one.relation, Value | EmptyText | Length | Order));
    let is_same_place = has_trigger
        && facts(first) == facts(later)
        && (first.shows(&later.symptom)
            || (are_loose && own.place == theirs.place)
            || [own.relation, theirs.relation] == [Order; 2]);

    let marks = |divergence: &Divergence| {
        let answers = divergence.trial.answers_at(divergence.trial.last_step());
        let first = divergence.differences(targets).next();
        first
            .map(|difference| divergence.symptom.signature.marks(difference, &answers))
            .unwrap_or_default()
    };
    // An error that only echoes the input says nothing, unless the inputs are equal too.
    let is_telling = |marks: &BTreeSet<String>| {
        marks.iter().any(|mark| !mark.ends_with(": ")) || first.last().input == later.last().input
    };
    let is_same_fault = own.relation == theirs.relation
        && (first.last().target != later.last().target
            || own.relation == Outcome
            || own.is_of_request_list())
        && facts(first).is_subset(&facts(later))
        && first.last().delivery == later.last().delivery
        && first.last().variation.is_some() == later.last().variation.is_some()
        && Some(marks(first)).is_some_and(|first| {
            !first.is_empty() && is_telling(&first) && first.is_subset(&marks(later))
        });

    // `first` shows that some writes leave the servers in other states, and `later` makes those writes.
    let writes = match theirs.relation {
        Length | EmptyText | Value if targets[first.last().target].overview.is_some() => {
            first.earlier()
        }
        Files | Outcome | Length | LineEndings if targets[first.last().target].changes_state() => {
            &first.trigger
        }
        _ => &[],
    };
    let is_consequence = !writes.is_empty()
        && first.last().delivery == Delivery::Plain
        && has_parts(later.earlier(), writes)
        && facts(first) == facts(later);
    // Shrinking has shown that each goes away without that oddity. All tools tend to share the code for paths.
    let oddities = |divergence: &Divergence| BTreeSet::from_iter(divergence.oddities().cloned());
    let is_of_path = |one: &Trait| {
        later
            .last()
            .input
            .get(&one.place)
            .is_some_and(|value| value.to_string().contains(WORKSPACE))
            || one.fact.ends_with("path")
    };
    let is_same_trigger = first.is_odd()
        && !oddities(first).is_empty()
        && oddities(first) == oddities(later)
        && (first.last().target == later.last().target || oddities(later).iter().all(is_of_path));
    // One piece of code tends to handle all that can go wrong with a request.
    let is_same_handling = first.last().variation.is_some()
        && later.last().variation.is_some()
        && first.last().target == later.last().target
        && own == theirs;
    is_same_handling || is_same_place || is_same_trigger || is_same_fault || is_consequence
}

/// The same in every run that finds it, whatever the names and values.
pub(crate) fn id(divergence: &Divergence, targets: &[Target]) -> String {
    let Symptom {
        breach,
        signature,
        errors,
        change,
        ..
    } = &divergence.symptom;
    let calls = divergence
        .trigger
        .iter()
        .filter(|_| !divergence.is_habit())
        .map(|call| {
            let facts = call.traits.iter().map(ToString::to_string);
            (
                &targets[call.target].title,
                call.delivery,
                call.condition(),
                Vec::from_iter(facts),
            )
        });
    fingerprint(&format!(
        "{breach:?} {signature:?} {errors:?} {change:?} {:?}",
        Vec::from_iter(calls)
    ))
}

pub(crate) fn harm(divergence: &Divergence, targets: &[Target]) -> Harm {
    let (signature, last) = (&divergence.symptom.signature, divergence.last());
    let target = &targets[last.target];
    let is_stored =
        !divergence.earlier().is_empty() && target.overview.is_some() && !divergence.is_habit();
    match signature.harm(divergence.trial.answers()) {
        Harm::Crash => Harm::Crash,
        _ if target.is_unknown_tool() || target.breach(&last.input).is_some() => Harm::InvalidInput,
        _ if is_stored => Harm::Effect,
        Harm::Effect => Harm::Effect,
        _ if divergence.is_odd() => Harm::EdgeInput,
        Harm::Outcome
            if target.changes_state()
                && signature.relation == Relation::Outcome
                && signature.place == "$" =>
        {
            Harm::Effect
        }
        harm => harm,
    }
}

/// What was seen, and when. The servers are named in `order`.
pub(crate) fn title(divergence: &Divergence, targets: &[Target], order: &[String]) -> String {
    let target = &targets[divergence.last().target];
    let seen = divergence.symptom.signature.title(&target.title, order);
    if divergence.trial.judged.comparison.verdict == Verdict::Unstable {
        return format!(
            "The answers of `{}` change from one pass to the next",
            target.title
        );
    }
    if target.is_unknown_tool() {
        return format!("{seen}, for a tool that does not exist");
    }
    if let Some(breach) = divergence.symptom.breach {
        return format!("{seen}, on invalid input: {breach}");
    }
    let mut parts = vec![seen];
    if let Some(condition) = divergence.last().condition() {
        parts.push(format!("when {condition}"));
    } else if !divergence.is_habit() {
        let is_odd = divergence.trigger.iter().any(Call::is_odd);
        let facts = divergence.trigger.iter().rev().flat_map(|call| {
            // A time zone has capitals and a slash, but that is how it is written, and no reason.
            let plan = &targets[call.target].plan;
            let usual = plan
                .best()
                .map(|input| plan.traits(&input))
                .unwrap_or_default();
            let is_usual = move |one: &Trait| {
                !one.is_odd && one.fact.starts_with("has ") && usual.contains(one)
            };
            let own = call
                .traits
                .iter()
                .filter(move |one| one.is_odd == is_odd && !is_usual(one));
            own.map(
                |one| match call.input.get(&one.place).and_then(Json::as_number) {
                    Some(number) if !is_odd => format!("`{}` is {}", one.place, number.literal()),
                    _ => one.to_string(),
                },
            )
        });
        let mut told = Vec::from_iter(facts);
        told.dedup();
        told.truncate(MAX_FACTS);
        parts.extend((!told.is_empty()).then(|| format!("when {}", told.join(" and "))));
        parts.extend(when(&divergence.trigger, targets));
    }
    parts.join(", ")
}

fn when(calls: &[Call], targets: &[Target]) -> Option<String> {
    match calls {
        [.., last] if last.delivery == Delivery::AfterRestart => Some("after a restart".to_owned()),
        [.., last] if last.delivery == Delivery::AtOnce => Some("when calls overlap".to_owned()),
        [.., before, _] => Some(format!("after `{}`", targets[before.target].title)),
        _ => None,
    }
}
