//! Each cause, with the calls and answers of its plainest case.

use mcp_parity_model::{Cause, Difference, Report, excerpt};
use serde::Serialize;

use super::difference::{Contrast, accept_yaml};
use crate::causes::views;
use crate::terminal;

const MAX_SHOWN: usize = 3;
const MAX_CAUSES: usize = 500;
const STEP_CHARS: usize = 2_000;

#[derive(Serialize)]
pub(super) struct CauseCard {
    #[serde(flatten)]
    cause: Cause,
    steps: Vec<String>,
    /// The position of the step that diverges.
    step: Option<usize>,
    contrasts: serde_json::Value,
    accept: String,
    command: String,
    rerun: Option<String>,
}

pub(super) fn cards(report: &Report) -> Vec<CauseCard> {
    let cases = terminal::cases(report);
    let cards = report
        .causes
        .iter()
        .zip(views(report, &cases))
        .take(MAX_CAUSES)
        .map(|(cause, view)| {
            let shown = view.shown.iter().take(MAX_SHOWN).map(|one| (*one).clone());
            // The card has the entries of all its differences in one place.
            let shown = Vec::from_iter(shown.map(|mut one: Difference| {
                one.suggested_accept.clear();
                one
            }));
            let first = view.case.and_then(|case| case.results.first());
            let seen = first
                .and_then(|result| result.observations.load().ok())
                .unwrap_or_default();
            let titles = view.case.iter().flat_map(|case| &case.comparison.steps);
            let steps = seen.iter().zip(titles).map(|(sent, step)| {
                excerpt(
                    &terminal::sent_call(sent).unwrap_or_else(|| step.title.clone()),
                    STEP_CHARS,
                )
            });
            CauseCard {
                cause: Cause {
                    spec: None,
                    ..cause.clone()
                },
                command: crate::accept::command(cause),
                steps: steps.collect(),
                step: shown.last().and_then(|one| one.step),
                contrasts: serde_json::to_value(Vec::from_iter(shown.iter().map(Contrast::new)))
                    .unwrap_or_default(),
                accept: accept_yaml(
                    view.all
                        .iter()
                        .filter(|_| cause.digest.is_none())
                        .flat_map(|one| &one.suggested_accept),
                ),
                rerun: view.case.and_then(|case| case.comparison.rerun.clone()),
            }
        });
    cards.collect()
}
