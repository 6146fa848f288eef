//! Classes the gaps between two versions of a tool's schemas.
//!
//! Callers are safe if the new input schema takes all that the old one did, and readers if the
//! old output schema takes all that the new one does. The gaps the other way round are what was
//! gained.

use std::collections::HashSet;

use mcp_parity_model::{Change, Json, first_few};
use mcp_parity_schema::{GapKind, SchemaGap, Witnesses, gaps, possible_types};

use crate::changes::Class;
use crate::changes::log::{ChangeLog, shown, transition};

pub(crate) fn compare_inputs(log: &mut ChangeLog, subject: &str, old: &Json, new: &Json) {
    let mut witnesses = Witnesses::new(old, new);
    let mut told = HashSet::new();
    // Arguments are an object, whether or not the schema says so.
    let now_says_so = old.get("type").is_none() && new.str_at("type") == Some("object");
    let is_void = |gap: &SchemaGap| {
        now_says_so
            && gap.kind == GapKind::Type
            && gap.trail.is_empty()
            && possible_types(&gap.second) == ["object"]
    };
    for gap in gaps(old, new).iter().filter(|gap| !is_void(gap)) {
        let (class, message) = lost_input(gap);
        let (change, call) = add_loss(log, subject, gap, (class, message), &mut witnesses);
        change.call = call;
        if explains_the_reverse(gap) {
            told.insert(gap.path());
        }
    }
    for gap in gaps(new, old).iter().filter(|gap| is_news(gap, &told)) {
        if let Some((class, message)) = gained_input(gap) {
            log.add(class, subject, message).path = Some(gap.path());
        }
    }
}

pub(crate) fn compare_outputs(log: &mut ChangeLog, subject: &str, old: &Json, new: &Json) {
    let mut witnesses = Witnesses::new(new, old);
    let reverse = gaps(old, new);
    let is_removal = |gap: &&SchemaGap| matches!(gap.kind, GapKind::Refused | GapKind::Undeclared);
    let removed: HashSet<_> = reverse
        .iter()
        .filter(is_removal)
        .map(SchemaGap::path)
        .collect();
    let mut told = HashSet::new();
    for gap in &gaps(new, old) {
        let is_removed = removed.contains(&gap.path());
        let Some(verdict) = lost_promise(gap, is_removed) else {
            continue;
        };
        let (change, result) = add_loss(log, subject, gap, verdict, &mut witnesses);
        change.result = result;
        if explains_the_reverse(gap) {
            told.insert(gap.path());
        }
    }
    for gap in reverse.iter().filter(|gap| is_news(gap, &told)) {
        if let Some((class, message)) = gained_promise(gap) {
            log.add(class, subject, message).path = Some(gap.path());
        }
    }
}

/// A gap that is only suspected keeps its class if a value is found in it.
fn add_loss<'l>(
    log: &'l mut ChangeLog,
    subject: &str,
    gap: &SchemaGap,
    (class, message): (Class, String),
    witnesses: &mut Witnesses,
) -> (&'l mut Change, Option<Json>) {
    let witness = gap.kind.narrows().then(|| witnesses.find(gap)).flatten();
    let is_suspected = match gap.kind {
        GapKind::Constraint(_) | GapKind::Unproved(_) | GapKind::Enumerated => true,
        ref kind => kind.narrows() && gap.in_union,
    };
    let change = match is_suspected && witness.is_none() {
        true => {
            let message = format!("{message}; neither proved safe nor shown to break");
            log.add(Class::SchemaUnclassified, subject, message)
        }
        false => log.add(class, subject, message),
    };
    change.path = Some(gap.path());
    (change, witness)
}

/// Whether the gaps the other way round at its place are the same change.
fn explains_the_reverse(gap: &SchemaGap) -> bool {
    let is_beside = matches!(
        gap.kind,
        GapKind::Values(_) | GapKind::Closed | GapKind::SafeIntegers
    );
    (gap.kind.narrows() && !is_beside) || gap.kind == GapKind::Undeclared
}

fn is_news(gap: &SchemaGap, told: &HashSet<String>) -> bool {
    !told.contains(&gap.path())
}

/// The old schema is the gap's first.
fn lost_input(gap: &SchemaGap) -> (Class, String) {
    let keyword = || keyword_change(gap, &gap.first, &gap.second);
    match &gap.kind {
        GapKind::Type => (Class::InputTypeNarrowed, keyword()),
        GapKind::Required if gap.in_union => (
            Class::RequiredInputAdded,
            "is required by one of the new alternatives, of which an input must fit one".into(),
        ),
        GapKind::Required if gap.first.is_null() => {
            (Class::RequiredInputAdded, "is new, and required".into())
        }
        GapKind::Required => (Class::RequiredInputAdded, "is now required".into()),
        GapKind::Refused => (Class::InputRemoved, "is now refused".into()),
        GapKind::Undeclared => (Class::InputRemovedIgnored, "is no longer declared".into()),
        GapKind::Claimed => (
            Class::OptionalInputConstrains,
            "is new and optional, but the old schema took any value under that name".into(),
        ),
        GapKind::Closed => (
            Class::ExtraInputsRejected,
            "undeclared properties are now refused".into(),
        ),
        GapKind::Values(lost) => (
            Class::EnumValueRemoved,
            format!("no longer takes {}", listed(lost)),
        ),
        GapKind::Enumerated => (Class::EnumRestricted, keyword()),
        GapKind::Constraint(_) | GapKind::Unproved(_) => (Class::InputConstrained, keyword()),
        GapKind::SafeIntegers => (Class::InputLimitedToSafeIntegers, keyword()),
        GapKind::Default => (Class::InputDefaultChanged, keyword()),
        GapKind::Guidance(_) => (Class::InputGuidanceChanged, keyword()),
    }
}

/// The new schema is the gap's first.
fn gained_input(gap: &SchemaGap) -> Option<(Class, String)> {
    let keyword = || keyword_change(gap, &gap.second, &gap.first);
    Some(match &gap.kind {
        GapKind::Type => (Class::InputTypeLoosened, keyword()),
        GapKind::Required => (Class::InputNowOptional, "is now optional".into()),
        GapKind::Refused | GapKind::Undeclared => {
            (Class::OptionalInputAdded, "is new, and optional".into())
        }
        GapKind::Closed => (
            Class::ExtraInputsAccepted,
            "undeclared properties are now taken".into(),
        ),
        GapKind::Values(added) => (
            Class::EnumValueAdded,
            format!("now takes {}", listed(added)),
        ),
        GapKind::Enumerated => (Class::EnumRelaxed, keyword()),
        GapKind::Constraint(_) | GapKind::SafeIntegers | GapKind::Unproved(_) => {
            (Class::InputRelaxed, keyword())
        }
        GapKind::Claimed | GapKind::Default | GapKind::Guidance(_) => return None,
    })
}

/// The new schema is the gap's first.
fn lost_promise(gap: &SchemaGap, is_removed: bool) -> Option<(Class, String)> {
    let keyword = || keyword_change(gap, &gap.second, &gap.first);
    Some(match &gap.kind {
        GapKind::Required | GapKind::Claimed if is_removed => {
            (Class::OutputPropertyRemoved, NOT_RETURNED.into())
        }
        GapKind::Type => (Class::OutputPropertyRetyped, keyword()),
        GapKind::Required | GapKind::Claimed => {
            (Class::OutputPropertyOptional, "may now be absent".into())
        }
        GapKind::Refused => (
            Class::OutputPropertyUnexpected,
            "is new in the result, and the old schema refused undeclared properties".into(),
        ),
        GapKind::Undeclared => (Class::OutputPropertyAdded, "is new in the result".into()),
        GapKind::Closed => (
            Class::OutputLoosened,
            "the result may now hold undeclared properties".into(),
        ),
        GapKind::Values(added) => (
            Class::OutputEnumValueAdded,
            format!("the result may now hold {}", listed(added)),
        ),
        GapKind::Enumerated
        | GapKind::Constraint(_)
        | GapKind::SafeIntegers
        | GapKind::Unproved(_) => (Class::OutputLoosened, keyword()),
        GapKind::Default | GapKind::Guidance(_) => return None,
    })
}

const NOT_RETURNED: &str = "is no longer in the result";

/// The old schema is the gap's first.
fn gained_promise(gap: &SchemaGap) -> Option<(Class, String)> {
    let keyword = || keyword_change(gap, &gap.first, &gap.second);
    Some(match &gap.kind {
        // An optional property that is gone breaks no schema, but it does break its readers.
        GapKind::Refused | GapKind::Undeclared => {
            (Class::OutputPropertyRemoved, NOT_RETURNED.into())
        }
        GapKind::Type => (Class::OutputTypeNarrowed, keyword()),
        GapKind::Required => (Class::OutputConstrained, "is now always returned".into()),
        GapKind::Closed => (
            Class::OutputConstrained,
            "the result holds no undeclared properties any more".into(),
        ),
        GapKind::Values(lost) => (
            Class::OutputEnumValueRemoved,
            format!("the result no longer holds {}", listed(lost)),
        ),
        GapKind::Enumerated
        | GapKind::Constraint(_)
        | GapKind::SafeIntegers
        | GapKind::Unproved(_) => (Class::OutputConstrained, keyword()),
        GapKind::Default | GapKind::Guidance(_) => (Class::OutputGuidanceChanged, keyword()),
        GapKind::Claimed => return None,
    })
}

fn keyword_change(gap: &SchemaGap, old: &Json, new: &Json) -> String {
    let keyword = match &gap.kind {
        GapKind::Type => return format!("was {}, is now {}", type_names(old), type_names(new)),
        GapKind::SafeIntegers if old.get("maximum").or(old.get("minimum")).is_none() => {
            return "is now limited to ±(2^53 − 1)".to_owned();
        }
        GapKind::SafeIntegers => return "its limit of ±(2^53 − 1) came or went".to_owned(),
        GapKind::Unproved(keyword) if keyword.is_empty() => {
            return "is too large to compare".to_owned();
        }
        GapKind::Unproved(keyword) if old.get(keyword) == new.get(keyword) => {
            return format!("changed beside or behind `{keyword}`");
        }
        GapKind::Unproved(keyword) => keyword.as_str(),
        GapKind::Constraint(keyword) | GapKind::Guidance(keyword) => keyword,
        GapKind::Default => "default",
        _ => "enum",
    };
    transition(keyword, old.get(keyword), new.get(keyword))
}

fn type_names(schema: &Json) -> String {
    let branches = [schema.items_at("anyOf"), schema.items_at("oneOf")].concat();
    let mut names: Vec<_> = match schema.get("type") {
        None if !branches.is_empty() => branches.iter().flat_map(possible_types).collect(),
        None if schema.as_object().is_some() => return "of any type".to_owned(),
        _ => possible_types(schema),
    };
    names.sort_unstable();
    names.dedup();
    match names.is_empty() {
        true => "not allowed".to_owned(),
        false => names.join(" or "),
    }
}

fn listed(values: &[Json]) -> String {
    first_few(values.iter().map(shown), 8)
}
