//! What changed in a server since its baseline.

use mcp_parity_model::{Impact, excerpt};
use serde::Serialize;

const SHOWN_EXAMPLE: usize = 2_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ChangesView<'a> {
    since: &'a str,
    tally: String,
    changes: Vec<ChangeView<'a>>,
    not_compared: &'a [String],
}

#[derive(Serialize)]
struct ChangeView<'a> {
    impact: Impact,
    rule: &'a str,
    subject: &'a str,
    path: Option<&'a str>,
    message: &'a str,
    /// As text, since a browser would round its numbers.
    example: Option<(&'static str, String)>,
}

impl<'a> ChangesView<'a> {
    pub(super) fn new(all: &'a mcp_parity_model::Changes) -> Self {
        let changes = all.changes.iter().map(|change| ChangeView {
            impact: change.impact,
            rule: &change.rule,
            subject: &change.subject,
            path: change.path.as_deref(),
            message: &change.message,
            example: (change.example())
                .map(|(lead, value)| (lead, excerpt(&value.to_string(), SHOWN_EXAMPLE))),
        });
        Self {
            since: &all.since,
            tally: all.tally(),
            changes: changes.collect(),
            not_compared: &all.not_compared,
        }
    }
}
