//! What a command can add to the report, apart from cases.

use std::io;

use mcp_parity_compare::Listed;
use mcp_parity_model::{
    Assessment, Cause, CompareSettings, Difference, Event, Exploration, Finding, Gap, ListedKind,
    ServerRecord, Texts, Verdict,
};
use tokio_util::sync::CancellationToken;

use crate::Session;

impl Session {
    /// How each start of a server went.
    pub fn server_records(&self) -> Vec<ServerRecord> {
        let records = self.servers.iter().map(|one| one.log().records.clone());
        records.flatten().collect()
    }

    /// Compares the definitions of one tool, prompt or resource, under the config's settings.
    pub fn compare_listed(
        &self,
        about: ListedKind,
        name: &str,
        all: &[Listed<'_>],
    ) -> io::Result<Vec<Difference>> {
        self.judge()
            .compare_listed(about, name, all, &CompareSettings::default())
    }

    /// Gives each finding that an `accept` entry covers that entry's reason.
    pub fn excuse(&self, findings: &mut [Finding]) {
        findings
            .iter_mut()
            .for_each(|finding| self.judge().excuse(finding));
    }

    /// Adds differences in what the servers list.
    pub fn add_surface(&mut self, differences: Vec<Difference>) {
        let notices = mcp_parity_compare::missing_descriptions(&differences);
        self.report.notices.extend(notices);
        self.report.surface.extend(differences);
    }

    /// Adds something that was asked for and not checked.
    pub fn add_gap(&mut self, gap: Gap) {
        self.report.gaps.push(gap);
    }

    /// Adds a cause that a search has shown. Other differences are grouped when the session ends.
    pub fn add_cause(&mut self, cause: Cause) {
        self.report.causes.push(cause);
    }

    pub fn add_assessment(&mut self, assessment: Assessment) {
        self.report.gate.push(assessment);
    }

    /// Adds what `diff` tried. A search that showed nothing at all has checked nothing.
    pub fn add_exploration(&mut self, exploration: Exploration) {
        let shows_nothing = exploration
            .tools
            .iter()
            .all(|tool| tool.verdict == Verdict::Inconclusive);
        self.report.exploration = Some(exploration);
        if shows_nothing
            && self.report.complete
            && !self.report.surface.iter().any(Difference::fails)
        {
            self.check_nothing(
                "The lists agree, but no call showed whether the servers behave alike.",
            );
        }
    }

    /// The command could not do all of its work.
    pub fn mark_incomplete(&mut self) {
        self.report.complete = false;
    }

    /// Cancelled when the user interrupts.
    pub fn interruption(&self) -> CancellationToken {
        self.context.interrupt.clone()
    }

    pub fn emit(&self, event: Event<'_>) {
        self.context.emit(event);
    }

    /// Removes secrets from what leaves the session neither as an event nor in the report.
    pub fn redact(&self, item: &mut impl Texts) {
        self.context.secrets.remove_from(item);
    }

    /// Adds a notice to the report, and announces it.
    pub fn notify(&mut self, notice: impl Into<String>) {
        let notice = notice.into();
        self.emit(Event::Notice(&notice));
        self.add_notice(notice);
    }

    /// Makes the run end as one that checked nothing, for this reason.
    pub fn check_nothing(&mut self, reason: impl Into<String>) {
        self.accept_usage.unjudged = true;
        self.notify(reason);
    }
}
