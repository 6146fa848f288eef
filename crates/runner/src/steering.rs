//! The side of a session that a command uses when it makes up its cases as it goes.

use futures_util::future::join_all;
use mcp_parity_model::{CaseResult, Comparison, Event, Report, ServerStatus, Texts};
use tokio_util::sync::CancellationToken;

use crate::cases::Panel;
use crate::collector::trim_evidence;
use crate::negotiation::{Field, NO_SHARED_REVISION, revisions};
use crate::{Connection, Judge, Protocol, Session, StartError};

impl Session {
    /// Prepares and starts all servers at once under one revision, and tells how each start went.
    pub async fn connect_all(&self) -> Vec<Result<Connection, StartError>> {
        let servers = self.servers.clone();
        let prepared = join_all(servers.iter().map(|server| server.prepare())).await;
        let field = Field {
            servers: &servers,
            prepared: &prepared,
            limit: servers.len().max(1),
        };
        let entries = match self.settings().protocol {
            Protocol::Only(revision) => field.at(revision, false).await,
            _ => field.at_newest_shared().await,
        };
        for (server, entry) in servers.iter().zip(&entries) {
            server.record(
                entry.as_ref().ok().map(|open| open.revision()),
                entry.as_ref(),
            );
        }
        entries
    }

    /// As [`Self::connect_all`]. Servers that are not ready are only reported.
    pub async fn open_panel(&mut self) -> Panel {
        let entries = self.connect_all().await;
        if revisions(&entries).min() != revisions(&entries).max() {
            self.notify(NO_SHARED_REVISION);
        }
        Panel::around(
            &self.report.runs[0].id,
            entries.into_iter().flatten().collect(),
        )
        .await
    }

    /// How each start of a server went.
    pub fn server_statuses(&self) -> Vec<ServerStatus> {
        let records = self
            .servers
            .iter()
            .flat_map(|server| server.ledger().records.clone());
        records.map(|record| record.status).collect()
    }

    pub fn judge_mut(&mut self) -> &mut Judge {
        &mut self.judge
    }

    /// The report so far, with its secrets still in.
    pub fn report_mut(&mut self) -> &mut Report {
        &mut self.report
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
        self.doubts.unjudged = true;
        self.notify(reason);
    }

    /// Adds a judged case to the report, and announces it.
    pub fn keep_case(&mut self, case: Comparison, mut results: Vec<CaseResult>) {
        for result in &mut results {
            (result.test_case, result.case_id) = (case.test_case.clone(), case.case_id.clone());
            trim_evidence(result, &case);
        }
        self.emit(Event::CaseJudged {
            comparison: &case,
            results: &results,
        });
        self.report.add_case(case, results);
    }
}
