//! One difference: where it is, and what each group has there.

use std::borrow::Cow;
use std::hash::Hash;

use mcp_parity_model::{Difference, DifferenceKind, Json, Observation};

use super::line_diff;
use super::page::{INDENT, TerminalPage};
use super::values::{self, ValueRow};
use crate::alike::group_by;
use crate::holders::{Holders, absence, holders};
use crate::line::{BOLD, DIFFERENT, DIM, Line};
use crate::text::{clip, revealed};

/// Longer texts count as one cause only if they are equal, which is quick to find out.
const MAX_DIFFED_BYTES: usize = 16 * 1024;

/// Equal for differences with one cause: the same groups differ at the same place, by the same
/// values or, in a text, by the same lines.
pub(super) fn signature(difference: &Difference) -> impl Hash + Eq + use<'_> {
    let ids = difference.groups.iter().filter_map(|group| group.first());
    let values: Vec<_> = ids.map(|id| difference.values.get(id)).collect();
    let texts = values.iter().map(|value| {
        let text = value.and_then(Json::as_str);
        text.filter(|text| text.len() <= MAX_DIFFED_BYTES)
    });
    let (lines, values) = match texts.collect::<Option<Vec<_>>>() {
        Some(texts) => {
            let changes = texts
                .windows(2)
                .map(|pair| line_diff::changed_lines(pair[0], pair[1]));
            (changes.collect(), Vec::new())
        }
        None => (
            Vec::new(),
            Vec::from_iter(values.iter().map(|value| value.map(Json::to_string))),
        ),
    };
    let place = (difference.kind, &difference.path, &difference.groups);
    (
        place,
        lines,
        values,
        &difference.message,
        &difference.accepted,
    )
}

/// `observe` gives what an implementation did in the difference's step.
pub(super) fn write(
    page: &mut TerminalPage,
    difference: &Difference,
    observe: impl Fn(&str) -> Option<Observation>,
) {
    let lead = Line::indented(INDENT)
        .styled(DIFFERENT.bold(), difference.kind.to_string())
        .styled(DIM, " at ")
        .styled(BOLD, clip(&revealed(&difference.path), 80));
    if let Some(endings) = endings(difference, observe) {
        page.push(lead);
        values::list(page, &endings);
    } else {
        match &difference.message {
            Some(message) => page.sentence(lead.text(": "), message),
            None => page.push(lead),
        }
        // The message of a schema difference spells out the values, unless it had to cut one.
        let is_told = difference.kind == DifferenceKind::Schema
            && difference
                .message
                .as_ref()
                .is_some_and(|text| !text.contains('…'));
        if page.verbose || !is_told {
            write_values(page, difference);
        }
    }
    if let Some(reason) = &difference.accepted {
        page.note("accepted", reason);
    }
}

/// What each group has there, or how its step ended.
pub(super) fn rows(
    difference: &Difference,
    observe: impl Fn(&str) -> Option<Observation>,
) -> Vec<ValueRow<'_>> {
    endings(difference, observe).unwrap_or_else(|| value_rows(difference))
}

fn value_rows(difference: &Difference) -> Vec<ValueRow<'_>> {
    let rows = holders(difference).into_iter().map(|holders| {
        let mut row = ValueRow::new(holders.ids.join(", "), holders.value);
        if holders.value.is_none() {
            row.kind = format!("({})", absence(difference));
        }
        row
    });
    rows.collect()
}

fn write_values(page: &mut TerminalPage, difference: &Difference) {
    values::contrast(page, &value_rows(difference));
    for Holders { ids, .. } in holders(difference)
        .iter()
        .filter(|holders| holders.is_sample)
    {
        let text = format!("for {}, the value shown is {}'s", ids.join(", "), ids[0]);
        page.prose(Line::indented(INDENT + 2), DIM, &text);
    }
}

/// For a difference in how a step ended: each ending beside what the servers said, which is all
/// that its message would tell.
fn endings(
    difference: &Difference,
    observe: impl Fn(&str) -> Option<Observation>,
) -> Option<Vec<ValueRow<'static>>> {
    if !matches!(
        difference.kind,
        DifferenceKind::Outcome | DifferenceKind::Channel
    ) {
        return None;
    }
    let mut rows = Vec::new();
    for holders in holders(difference) {
        let kind = match holders.value {
            Some(Json::String(ending)) => clip(ending, 24),
            Some(Json::Null) | None => "(none)".to_owned(),
            Some(code) => clip(&code.to_string(), 24),
        };
        let words = holders.ids.iter().map(|id| Some((*id, said(observe(id)?))));
        let words = words.collect::<Option<Vec<_>>>()?;
        for alike in group_by(words, |(_, said)| said.as_ref().map(Json::to_string)) {
            rows.push(ValueRow {
                name: Vec::from_iter(alike.iter().map(|(id, _)| *id)).join(", "),
                kind: kind.clone(),
                value: alike[0].1.clone().map(Cow::Owned),
            });
        }
    }
    Some(rows)
}

fn said(observation: Observation) -> Option<Json> {
    let text = observation.detail.clone();
    let text = text
        .or_else(|| observation.error_text())
        .or_else(|| observation.text());
    text.map(Json::String)
        .or(observation.result)
        .or(observation.error)
}
