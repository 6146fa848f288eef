//! Tells the user how a search is going, once for all of its branches.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use mcp_parity_model::Event;
use mcp_parity_runner::Session;

#[derive(Default)]
pub(crate) struct Progress {
    calls: Cell<usize>,
    /// How many calls there had been at the last report.
    reported: Cell<usize>,
    titles: RefCell<HashSet<String>>,
}

impl Progress {
    pub(crate) fn count_call(&self) {
        self.calls.set(self.calls.get() + 1);
    }

    /// Says nothing until the calls have grown by a quarter.
    pub(crate) fn report_calls(&self, session: &Session) {
        let calls = self.calls.get();
        if 4 * calls > 5 * self.reported.get() {
            self.reported.set(calls);
            session.emit(Event::Searching { calls });
        }
    }

    pub(crate) fn report_divergence(&self, session: &Session, title: String) {
        if self.titles.borrow_mut().insert(title.clone()) {
            session.emit(Event::Found(&title));
        }
    }
}
