//! One step across the sides: how it ended, what it answered and which files it left.

mod content;
mod files;
mod gathered;
mod meaning;
mod outcome;
mod requests;
mod result;
mod wrapper;

use std::rc::Rc;

use mcp_parity_model::{Json, Observation};
use serde_json::Value;

use crate::ledger::DifferenceList;
use crate::settings::{Mark, Rules};
use crate::tree::Builder;
use crate::volatile::{Study, Window};
pub(crate) use meaning::NO_DETAIL;
pub(crate) use result::remove_server_info;

/// One step of one side, in one pass.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub(crate) observation: &'a Observation,
    pub(crate) window: Window,
    /// The version that the server gives for itself.
    pub(crate) version: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub(crate) struct AnswerTree<'a> {
    pub(crate) side: usize,
    pub(crate) observation: &'a Observation,
    /// The pass that is compared, then those that show what is volatile in it.
    passes: &'a [Pass<'a>],
    study: &'a Study,
}

impl<'a> AnswerTree<'a> {
    pub(crate) fn new(side: usize, passes: &'a [Pass<'a>], study: &'a Study) -> Self {
        Self {
            side,
            observation: passes[0].observation,
            passes,
            study,
        }
    }

    fn other_passes(&self) -> impl Iterator<Item = &'a Observation> + use<'a> {
        self.passes[1..].iter().map(|pass| pass.observation)
    }

    /// Shows `builder` what changes in `own`, given the same part of each other pass.
    fn teach<'j>(
        &self,
        builder: &mut Builder,
        own: &'j Json,
        others: impl Iterator<Item = &'j Json>,
    ) {
        let values: Vec<_> = [own].into_iter().chain(others).collect();
        if values.len() > 1 && values.len() == self.passes.len() {
            let windows: Vec<_> = self.passes.iter().map(|pass| pass.window).collect();
            let comparer = builder.rules.comparer;
            builder
                .changes
                .learn(&values, &windows, comparer, self.study);
        }
    }

    fn builder<'r>(&self, rules: &'r Rules<'r>) -> Builder<'r>
    where
        'a: 'r,
    {
        let mut builder = Builder::new(rules, Some(self.passes[0].window));
        builder.version = self.passes[0].version;
        builder
    }
}

pub(crate) fn compare(ledger: &mut DifferenceList, answers: &[AnswerTree]) {
    for answer in answers.iter().filter(|answer| answer.passes.len() > 1) {
        let sent = answer.observation.params.iter().flat_map(Json::strings);
        ledger.ids_seen.add_sent(answer.side, sent);
    }
    let marks = ledger.rules.select(&Value::Null);
    let root = Builder::new(ledger.rules, None).enter_anyway(&Json::Null, &marks, &Rc::default());
    ledger.doubt = requests::rest_on_made_up_reply(answers).then(Vec::new);
    // Ignoring `$` leaves the files and the requests, for a step that matters only by what it does.
    if !marks.has(Mark::Ignore) {
        outcome::compare(ledger, answers, &root);
        gathered::compare(ledger, answers, &root);
    }
    files::compare(ledger, answers, &root);
    ledger.doubt = None;
    requests::compare(ledger, answers, &root);
}
