//! The two ways out of a session, events and the report, which is where secrets are removed.
//! Observations have lost theirs already, in [`Session::record`].

use std::sync::Arc;

use mcp_parity_model::{Event, Report};
use mcp_parity_secrets::Secrets;

use crate::Session;
use crate::finish::conclude;
use crate::session::Context;

impl Context {
    pub(crate) fn emit(&self, event: Event<'_>) {
        let (secrets, listener) = (&self.secrets, &self.listener);
        let shown = |text: &str| secrets.removed(&text.to_owned());
        match event {
            Event::Server(record) => listener(Event::Server(&secrets.removed(record))),
            Event::Notice(notice) => listener(Event::Notice(&shown(notice))),
            Event::Found(title) => listener(Event::Found(&shown(title))),
            Event::CaseStarted {
                implementation,
                case_id,
            } => listener(Event::CaseStarted {
                implementation,
                case_id: &shown(case_id),
            }),
            Event::CaseJudged {
                comparison,
                results,
                is_revised,
            } => {
                let mut results = results.to_vec();
                secrets.remove_from(&mut results);
                listener(Event::CaseJudged {
                    comparison: &secrets.removed(comparison),
                    results: &results,
                    is_revised,
                });
            }
            Event::Wire {
                implementation,
                message,
                id,
                method,
                is_refusal,
            } => listener(Event::Wire {
                implementation,
                message: &secrets.removed(message),
                id: id.map(shown).as_deref(),
                method: method.map(shown).as_deref(),
                is_refusal,
            }),
            // The others hold only numbers and the ids of implementations.
            event => listener(event),
        }
    }
}

impl Session {
    /// Adds the servers' findings and settles the exit code. Drop every connection first.
    pub fn finish(self) -> Report {
        self.finish_with(|_, _| {})
    }

    /// As [`Self::finish`]. `judge` completes the report while its secrets are still in, so that
    /// their removal has no say in a verdict.
    pub fn finish_with(self, judge: impl FnOnce(&mut Report, &Secrets)) -> Report {
        let context = Arc::clone(&self.context);
        let (mut report, secrets) = (conclude(self), &context.secrets);
        judge(&mut report, secrets);
        secrets.remove_from(&mut report);
        // Only such reports are compared with others later.
        if report.runs[0].basis.is_some() || !report.gate.is_empty() {
            report.runs[0].fingerprints = secrets.fingerprints();
        }
        report
    }
}
