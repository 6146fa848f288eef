//! The differences that belong to no cause, such as accepted and cosmetic ones.

use mcp_parity_model::{Difference, ListedKind, Report, Verdict};

use super::accept;
use super::cases::{self, CaseBlock};
use super::difference;
use super::page::TerminalPage;
use crate::alike::{FirstOccurrence, by_first_place, group_by};
use crate::line::{Label, Line};
use crate::marks::split;
use crate::text::count;
use crate::weight::Weight;

type Causes<'a> = Vec<FirstOccurrence<&'a Difference>>;

fn shown_weights(verbose: bool) -> &'static [Weight] {
    match verbose {
        true => &[Weight::Diverge, Weight::Accepted, Weight::Cosmetic],
        false => &[Weight::Diverge],
    }
}

fn label(weight: Weight) -> Label {
    match weight {
        Weight::Diverge => Label::DIFF,
        Weight::Accepted => Label::ACCEPTED,
        Weight::Cosmetic => Label::COSMETIC,
    }
}

fn causes<'a>(
    places: impl Iterator<Item = Vec<&'a Difference>>,
    weight: Weight,
) -> Vec<(usize, Causes<'a>)> {
    let events = places.enumerate().flat_map(|(index, differences)| {
        let wanted = differences
            .into_iter()
            .filter(move |of| Weight::of(of) == weight && of.cause.is_none());
        wanted.map(move |difference| (index, difference))
    });
    by_first_place(events, |of: &&'a Difference| difference::signature(of))
}

/// Each case in which a difference of that weight first appears, with those differences.
fn case_causes<'a>(cases: &[CaseBlock<'a>], weight: Weight) -> Vec<(usize, Causes<'a>)> {
    let places = cases
        .iter()
        .map(|case| Vec::from_iter(&case.comparison.differences));
    causes(places, weight)
}

pub(super) fn write_cases(page: &mut TerminalPage, cases: &[CaseBlock<'_>]) {
    for &weight in shown_weights(page.verbose) {
        page.blocks(&case_causes(cases, weight), |page, (index, causes)| {
            write_case(page, cases, &cases[*index], weight, causes);
        });
    }
    let unexplained = cases.iter().filter(|case| {
        let has_cause = case.comparison.differences.iter().any(Difference::fails);
        case.comparison.verdict.fails() && !has_cause
    });
    page.blocks(&Vec::from_iter(unexplained), |page, case| {
        write_case(page, cases, case, Weight::Diverge, &[]);
    });
}

fn write_case(
    page: &mut TerminalPage,
    cases: &[CaseBlock<'_>],
    case: &CaseBlock<'_>,
    weight: Weight,
    causes: &[FirstOccurrence<&Difference>],
) {
    let comparison = case.comparison;
    let (label, aside) = match weight {
        Weight::Diverge if comparison.verdict == Verdict::Unstable => (
            Label::UNSTABLE,
            "the answers change from one pass to the next".to_owned(),
        ),
        Weight::Diverge => (Label::DIFF, split(&comparison.groups)),
        _ => (label(weight), String::new()),
    };
    page.heading(label, &case.title, Line::default().text(aside));
    if causes.is_empty() {
        page.source(comparison.position.as_ref());
    }
    let shown = &causes[..causes.len().min(page.limit(4))];
    for in_step in group_by(shown, |cause| cause.first.step) {
        let step = in_step[0].first.step;
        let summary = step.and_then(|step| comparison.steps.get(step));
        let position = summary.and_then(|summary| summary.position.as_ref());
        page.source(position.or(comparison.position.as_ref()));
        if let Some(name) = case.step_name(step) {
            page.note("step", &name);
        }
        let observe = |id: &str| case.observation(id, step);
        let mut ids = in_step[0].first.groups.iter().flatten();
        if let Some(request) = ids.find_map(|id| cases::request(&observe(id)?)) {
            page.data("sent", &request);
        }
        for cause in in_step {
            difference::write(page, cause.first, observe);
            page.also("case", &cases::titles(cases, &cause.also));
        }
    }
    let all = comparison
        .differences
        .iter()
        .filter(|of| Weight::of(of) == weight);
    if let Some(note) = &comparison.note {
        page.note("found", note);
    }
    write_rest(page, shown, causes, all.count());
    page.rerun(comparison.rerun.as_deref());
}

/// The surface differences of each tool, under its name.
pub(crate) fn surface(report: &Report) -> Vec<(String, Vec<&Difference>)> {
    let several = cases::has_several_revisions(report);
    let title = |difference: &Difference| {
        let name = difference.tool_name.as_ref().map(|name| {
            match difference.about.unwrap_or(ListedKind::of_title(name)) {
                ListedKind::Tool => format!("tool {name}"),
                // It already says what it is, as in "prompt review".
                _ => name.clone(),
            }
        });
        let name = name.as_deref().unwrap_or("the servers' lists");
        cases::titled(name, difference.revision.filter(|_| several)).into_owned()
    };
    let tools = group_by(&report.surface, |difference| title(difference)).into_iter();
    tools
        .map(|differences| (title(differences[0]), differences))
        .collect()
}

pub(super) fn write_surface(page: &mut TerminalPage, report: &Report) {
    let tools = surface(report);
    for &weight in shown_weights(page.verbose) {
        let places = tools.iter().map(|(_, differences)| differences.clone());
        page.blocks(&causes(places, weight), |page, (index, causes)| {
            let (title, all) = &tools[*index];
            page.heading(
                label(weight),
                title,
                Line::default().text("as the servers list it"),
            );
            let shown = &causes[..causes.len().min(page.limit(4))];
            for cause in shown {
                difference::write(page, cause.first, |_| None);
                let others = cause.also.iter().map(|other| tools[*other].0.clone());
                page.also("tool", &Vec::from_iter(others));
            }
            let all = all.iter().filter(|of| Weight::of(of) == weight);
            write_rest(page, shown, causes, all.count());
        });
    }
}

/// Accounts for the differences of a block that were not shown in it, and suggests entries.
fn write_rest(
    page: &mut TerminalPage,
    shown: &[FirstOccurrence<&Difference>],
    causes: &[FirstOccurrence<&Difference>],
    total: usize,
) {
    if shown.len() < causes.len() {
        let left_out = &causes[shown.len()..];
        let paths = left_out
            .iter()
            .take(20)
            .map(|cause| cause.first.path.as_str());
        let more = count(left_out.len(), "difference");
        page.note(
            "more",
            &format!("{more}, at {}", Vec::from_iter(paths).join(", ")),
        );
    }
    if causes.len() < total {
        let told = count(total - causes.len(), "difference");
        page.note("and", &format!("{told} already told above"));
    }
    let real = shown.iter().filter(|cause| cause.first.fails());
    let is_shared = real.clone().any(|cause| !cause.also.is_empty());
    accept::suggest(
        page,
        real.flat_map(|cause| &cause.first.suggested_accept),
        is_shared,
    );
}
