//! One step across the sides: how it ended, what it answered and which files it left.

mod content;
mod files;
mod outcome;
mod result;
mod wrapper;

use std::rc::Rc;

use mcp_parity_model::{Json, Observation};
use serde_json::Value;

use crate::ledger::Ledger;
use crate::settings::{Mark, Rules};
use crate::tree::Builder;
use crate::volatile::Window;

#[derive(Clone, Copy)]
pub(crate) struct Answer<'a> {
    pub(crate) side: usize,
    pub(crate) observation: &'a Observation,
    pub(crate) window: Window,
}

impl Answer<'_> {
    fn builder<'r>(&self, rules: &'r Rules<'r>) -> Builder<'r> {
        Builder::new(rules, Some(self.window))
    }
}

pub(crate) fn compare(ledger: &mut Ledger, answers: &[Answer]) {
    let marks = ledger.rules.select(&Value::Null);
    let root = Builder::new(ledger.rules, None).enter_anyway(&Json::Null, &marks, &Rc::default());
    // Ignoring `$` leaves the files, for a step that matters only by what it does.
    if !marks.has(Mark::Ignore) {
        outcome::compare(ledger, answers, &root);
    }
    files::compare(ledger, answers, &root);
}
