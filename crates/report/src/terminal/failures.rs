//! The cases that failed or could not run.

use mcp_parity_model::{CaseResult, Failure, Gathered, Json, Report, Status};

use super::cases::{self, CaseBlock};
use super::page::{INDENT, TerminalPage};
use super::servers::is_stranded;
use super::values::{self, ValueRow};
use crate::alike::{FirstOccurrence, by_first_place, group_by};
use crate::line::{BAD, BOLD, Label, Line, PLAIN};
use crate::marks::statuses;
use crate::matcher::partial_matcher;
use crate::text::count;

/// The results of the implementations that failed a case in the same way.
pub(super) type Alike<'a> = Vec<&'a CaseResult>;

/// Each case in which a failure first appears, with those failures.
pub(super) fn causes<'a>(
    report: &Report,
    cases: &[CaseBlock<'a>],
) -> Vec<(usize, Vec<FirstOccurrence<Alike<'a>>>)> {
    let events = cases.iter().enumerate().flat_map(|(index, case)| {
        let failed = case.results.iter().filter(|result| result.status.fails());
        let failed = failed.filter(|result| !is_stranded(report, result));
        let groups = group_by(failed, |result| signature(result));
        groups.into_iter().map(move |alike| (index, alike))
    });
    by_first_place(events, |alike| (names(alike), signature(alike[0])))
}

fn signature(result: &CaseResult) -> impl std::hash::Hash + Eq + use<'_> {
    let failures = result.failures.iter().map(|failure| {
        let actual = failure.actual.as_ref().map(Json::to_string);
        (&failure.check, &failure.message, actual)
    });
    (result.status, &result.error, Vec::from_iter(failures))
}

pub(super) fn names(alike: &[&CaseResult]) -> String {
    let ids = alike.iter().map(|result| result.implementation.as_str());
    Vec::from_iter(ids).join(", ")
}

pub(super) fn label(results: &[&CaseResult]) -> Label {
    if results.iter().any(|result| result.status == Status::Failed) {
        Label::FAIL
    } else {
        Label::ERROR
    }
}

pub(super) fn write(page: &mut TerminalPage, report: &Report, cases: &[CaseBlock<'_>]) {
    page.blocks(&causes(report, cases), |page, (index, causes)| {
        let case = &cases[*index];
        let results: Vec<_> = causes.iter().map(|cause| cause.first[0]).collect();
        page.heading(label(&results), &case.title, statuses(case.results));
        for (number, cause) in causes.iter().enumerate() {
            if number > 0 {
                page.blank();
            }
            write_alike(page, case, &cause.first);
            page.also("case", &cases::titles(cases, &cause.also));
        }
        page.rerun(case.comparison.rerun.as_deref());
    });
}

fn write_alike(page: &mut TerminalPage, case: &CaseBlock<'_>, alike: &[&CaseResult]) {
    let (who, result) = (names(alike), alike[0]);
    let lead = || Line::indented(INDENT).styled(BOLD, &who);
    if result.failures.is_empty() {
        let message = result.error.as_deref().unwrap_or("failed");
        page.prose(lead().text(": "), PLAIN, message);
        page.source(case.comparison.position.as_ref());
    }
    let shown = &result.failures[..result.failures.len().min(page.limit(4))];
    for failure in shown {
        let lead = lead()
            .styled(BAD, format!(" [{}]", failure.check))
            .text(": ");
        page.sentence(lead, &failure.message);
        page.source(
            failure
                .position
                .as_ref()
                .or(case.comparison.position.as_ref()),
        );
        write_values(page, failure);
    }
    if shown.len() < result.failures.len() {
        let more = count(result.failures.len() - shown.len(), "more failure");
        page.push(Line::indented(INDENT).text(format!("… and {more}")));
    }
    write_evidence(page, case, result);
}

fn write_values(page: &mut TerminalPage, failure: &Failure) {
    // The values of `success` are only the words of its message.
    if failure.check == "success" || (failure.expected.is_none() && failure.actual.is_none()) {
        return;
    }
    let actual = ValueRow::new("actual", failure.actual.as_ref());
    let Some(expected) = &failure.expected else {
        return values::list(page, &[actual]);
    };
    match partial_matcher(failure) {
        Some(matcher) => values::list(page, &[ValueRow::new(matcher, Some(expected)), actual]),
        None => values::contrast(page, &[ValueRow::new("expected", Some(expected)), actual]),
    }
}

/// The exchange of the step that failed first; the wire, where that says more.
fn write_evidence(page: &mut TerminalPage, case: &CaseBlock<'_>, result: &CaseResult) {
    let step = result.failures.first().and_then(|failure| failure.step);
    if let Some(name) = case.step_name(step) {
        page.note("step", &name);
    }
    let observation = case.observation(&result.implementation, step);
    let exchange = observation.as_ref().and_then(|observation| {
        let reply = match (&observation.result, &observation.error) {
            (Some(result), None) => format!("result {result}"),
            (None, Some(error)) => format!("error {error}"),
            _ => return None,
        };
        Some((cases::request(observation)?, reply))
    });
    match exchange {
        Some((request, reply)) if !page.verbose || result.wire.is_empty() => {
            page.data("sent", &request);
            page.data("received", &reply);
        }
        _ => page.wire(&result.wire),
    }
    for (part, value) in observation.iter().flat_map(|seen| &seen.gathered) {
        if *part != Gathered::Requests {
            page.data(part.key(), &value.to_string());
        }
    }
    for line in observation
        .iter()
        .flat_map(crate::requests::lines)
        .take(page.limit(8))
    {
        page.data("upstream", &line);
    }
    page.stderr(result.stderr.as_deref());
}
