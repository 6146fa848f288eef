//! Each cause once: a sentence, its plainest case, and what the servers answered.

use mcp_parity_model::{
    Accept, ChangeKind, Difference, Observation, Origin, Report, Verdict, first_few,
};

use super::cases::{self, CaseBlock};
use super::page::{INDENT, TerminalPage};
use super::{accept, difference, values};
use crate::alike::group_by;
use crate::causes::{CauseView, views};
use crate::line::{BAD, DIM, GOOD, Label, Line, PLAIN};
use crate::text::count;

/// With more causes than this, a search tells each in a few lines.
const FEW: usize = 4;
/// Of those beyond this many, it gives only the title.
const MANY: usize = 14;

pub(super) fn is_brief(page: &TerminalPage, report: &Report) -> bool {
    report.exploration.is_some() && report.causes.len() > FEW && !page.verbose
}

pub(super) fn write(page: &mut TerminalPage, report: &Report, cases: &[CaseBlock<'_>]) {
    let (is_brief, mut views) = (is_brief(page, report), views(report, cases));
    let rest = views.split_off(if is_brief {
        views.len().min(MANY)
    } else {
        views.len()
    });
    page.blocks(&views, |page, view| write_one(page, view, is_brief));
    if !rest.is_empty() {
        page.blank();
    }
    for view in &rest {
        page.push(Line::labelled(Label::DIFF).clipped(PLAIN, &view.cause.title));
    }
    if is_brief {
        page.blank();
        let hint = "--verbose shows each cause and warning in full. `parity accept` goes through the causes.";
        page.prose(Line::labelled(Label::NOTE), DIM, hint);
    }
}

pub(super) fn write_one(page: &mut TerminalPage, view: &CauseView<'_>, is_brief: bool) {
    let is_unstable = view
        .case
        .is_some_and(|case| case.comparison.verdict == Verdict::Unstable);
    let label = match view.cause.change {
        _ if is_unstable => Label::UNSTABLE,
        Some(ChangeKind::Removed) => Label("REMOVED", BAD),
        Some(_) => Label("CHANGED", BAD),
        None => Label::DIFF,
    };
    let aside = Line::default().styled(
        DIM,
        match is_brief {
            true => view.cause.id.clone(),
            false => format!("{} {}", view.cause.harm, view.cause.id),
        },
    );
    page.heading(label, &view.cause.title, aside);
    match view.case {
        Some(case) if case.comparison.origin == Origin::Generated => {
            write_generated(page, view, case, is_brief)
        }
        Some(case) => write_case(page, view, case),
        None => write_listing(page, view, is_brief),
    }
}

/// What only the new version has.
pub(super) fn write_additions(page: &mut TerminalPage, report: &Report) {
    let shown = report.additions.len().min(page.limit(20));
    if shown > 0 {
        page.blank();
    }
    for addition in &report.additions[..shown] {
        page.push(Line::labelled(Label("ADDED", GOOD)).clipped(PLAIN, addition.to_string()));
    }
    if let more @ 1.. = report.additions.len() - shown {
        page.push(Line::labelled(Label("ADDED", GOOD)).text(format!("… and {more} more")));
    }
}

/// Between two versions there is nothing to paste.
fn write_accept<'a>(
    page: &mut TerminalPage,
    view: &CauseView<'_>,
    entries: impl IntoIterator<Item = &'a Accept>,
    is_shared: bool,
) {
    match view.cause.digest {
        Some(_) => page.note("accept", &crate::accept::command(view.cause)),
        None => accept::suggest(page, entries, is_shared),
    }
}

fn write_case(page: &mut TerminalPage, view: &CauseView<'_>, case: &CaseBlock<'_>) {
    page.note("case", &case.title);
    let shown = &view.shown[..view.shown.len().min(page.limit(4))];
    for in_step in group_by(shown, |one| one.step) {
        let step = in_step[0].step;
        let summary = step.and_then(|step| case.comparison.steps.get(step));
        let position = summary.and_then(|summary| summary.position.as_ref());
        page.source(position.or(case.comparison.position.as_ref()));
        if let Some(name) = case.step_name(step) {
            page.note("step", &name);
        }
        let observe = |id: &str| case.observation(id, step);
        let mut ids = in_step[0].groups.iter().flatten();
        if let Some(request) = ids.find_map(|id| cases::request(&observe(id)?)) {
            page.data("sent", &request);
        }
        for one in in_step {
            difference::write(page, one, observe);
        }
        write_requests(page, case, step);
    }
    write_left_out(page, &view.shown[shown.len()..]);
    page.also("case", &view.cause.cases[1..]);
    if let Some(note) = &case.comparison.note {
        page.note("found", note);
    }
    let entries = shown.iter().flat_map(|one| &one.suggested_accept);
    write_accept(page, view, entries, view.cause.cases.len() > 1);
    page.rerun(case.comparison.rerun.as_deref());
}

fn write_generated(
    page: &mut TerminalPage,
    view: &CauseView<'_>,
    case: &CaseBlock<'_>,
    is_brief: bool,
) {
    let Some(first) = view.shown.last() else {
        return;
    };
    let (steps, id) = (
        case.comparison.steps.len(),
        case.results.first().map_or("", |one| &one.implementation),
    );
    for step in 0..steps {
        let key = match () {
            () if steps == 1 => "sent".to_owned(),
            () if first.step == Some(step) => format!("step {} ≠", step + 1),
            () => format!("step {}", step + 1),
        };
        let sent = case.observation(id, Some(step)).as_ref().and_then(call);
        page.data(
            &key,
            sent.as_ref().unwrap_or(&case.comparison.steps[step].title),
        );
    }
    // The text and the structured content often differ in the very same way.
    let own = view.shown.iter().filter(|one| one.step == first.step);
    let distinct = Vec::from_iter(
        group_by(own, |one| format!("{:?}", one.values))
            .into_iter()
            .map(|alike| *alike[0]),
    );
    let shown = distinct.len().min(if is_brief { 1 } else { page.limit(4) });
    for one in &distinct[..shown] {
        let observe = |id: &str| case.observation(id, one.step);
        match is_brief {
            true if one.path == "$.requests" => write_requests(page, case, one.step),
            true => values::brief(page, &difference::rows(one, observe)),
            false => difference::write(page, one, observe),
        }
    }
    write_left_out(page, &distinct[shown..]);
    if !is_brief {
        write_requests(page, case, first.step);
    }
    write_others(page, "also in", &view.cause.tools[1..]);
    if !is_brief {
        page.note("found", case.comparison.note.as_deref().unwrap_or_default());
        write_accept(
            page,
            view,
            view.all.iter().flat_map(|one| &one.suggested_accept),
            false,
        );
    }
    page.rerun(case.comparison.rerun.as_deref());
}

/// What each server sent to its API in the step.
pub(super) fn write_requests(page: &mut TerminalPage, case: &CaseBlock<'_>, step: Option<usize>) {
    for (servers, lines) in case.requests(step) {
        let shown = lines.len().min(page.limit(4));
        for line in &lines[..shown] {
            page.data("upstream", &format!("{servers}: {line}"));
        }
        if shown < lines.len() {
            page.note(
                "upstream",
                &format!("{servers}: {}", count(lines.len() - shown, "more request")),
            );
        }
    }
}

fn write_listing(page: &mut TerminalPage, view: &CauseView<'_>, is_brief: bool) {
    let distinct = group_by(&view.shown, |one| (&one.path, &one.message));
    let distinct = Vec::from_iter(distinct.into_iter().map(|alike| *alike[0]));
    let shown = distinct.len().min(if is_brief { 2 } else { page.limit(4) });
    for one in &distinct[..shown] {
        match one.message.as_ref().filter(|_| is_brief) {
            Some(message) => page.push(Line::indented(INDENT + 2).clipped(PLAIN, message)),
            None => difference::write(page, one, |_| None),
        }
    }
    write_left_out(page, &distinct[shown..]);
    if view.cause.tools.len() > 1 {
        write_others(page, "in", &view.cause.tools);
    }
    if !is_brief {
        write_accept(
            page,
            view,
            view.all.iter().flat_map(|one| &one.suggested_accept),
            false,
        );
    }
}

fn write_others(page: &mut TerminalPage, key: &str, tools: &[String]) {
    if !tools.is_empty() {
        page.note(key, &first_few(tools.iter().cloned(), page.limit(3)));
    }
}

fn write_left_out(page: &mut TerminalPage, left_out: &[&Difference]) {
    if !left_out.is_empty() {
        let paths = first_few(left_out.iter().map(|one| one.path.clone()), page.limit(1));
        page.note(
            "more",
            &format!("{}, at {paths}", count(left_out.len(), "difference")),
        );
    }
}

/// `read_file {"path":…}`.
pub(crate) fn call(sent: &Observation) -> Option<String> {
    let arguments = sent
        .params
        .as_ref()
        .and_then(|params| params.get("arguments"));
    match sent.tool().zip(arguments) {
        Some((tool, arguments)) => Some(format!("{tool} {arguments}")),
        None => cases::request(sent),
    }
}
