//! The two ways out of a session, events and the report, which is where secrets are removed.

use mcp_parity_model::{Assessment, Event, Report};

use crate::Session;
use crate::conclusion::conclude;
use crate::session::Context;

impl Context {
    pub(crate) fn emit(&self, event: Event<'_>) {
        match event {
            Event::Server(record) => {
                let mut record = record.clone();
                self.secrets.remove_from(&mut record);
                (self.listener)(Event::Server(&record));
            }
            event => (self.listener)(event),
        }
    }
}

impl Session {
    /// Has the report hold what the gate found of a server, with its secrets removed.
    pub fn add_assessment(&mut self, mut assessment: Assessment) {
        self.context.secrets.remove_from(&mut assessment);
        self.report.gate.push(assessment);
    }

    /// Adds the servers' findings and settles the exit code. Drop every connection first.
    pub fn finish(self) -> Report {
        conclude(self)
    }
}
