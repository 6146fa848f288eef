use std::path::Path;

use chrono::{DateTime, Utc};
use mcp_parity_model::{Assessment, Decision, Report, excerpt};
use serde::{Deserialize, Serialize};

/// What the history knows of a report without reading it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HistoryEntry {
    /// Later reports have greater ids, and no id is given twice.
    pub id: u64,
    pub timestamp: DateTime<Utc>,
    /// Its URL; else its id, if the user chose one; else its command line.
    pub server: String,
    /// The folder in which `server` has that meaning. Absent for a URL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// Its id in the report.
    pub implementation: String,
    /// The version that the server gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    pub decision: Decision,
    pub reasons: usize,
}

impl HistoryEntry {
    pub(crate) fn new(id: u64, report: &Report, assessment: &Assessment, project: &Path) -> Self {
        let name = &assessment.implementation;
        let record = report.servers().find(|record| record.id == *name);
        let target = record.map_or(name, |record| &record.target);
        let is_url = target.starts_with("http://") || target.starts_with("https://");
        let inventory = assessment.inventory.as_ref();
        let version = inventory.and_then(|found| found.server_info.as_ref()?.str_at("version"));
        Self {
            id,
            timestamp: report.timestamp,
            server: if is_url || is_unnamed(name) {
                target.clone()
            } else {
                name.clone()
            },
            project: (!is_url).then(|| project.to_string_lossy().into_owned()),
            implementation: name.clone(),
            version: version.map(|version| excerpt(version, 40)),
            decision: assessment.decision,
            reasons: assessment.reasons.len(),
        }
    }

    pub fn is_of_same_server(&self, other: &Self) -> bool {
        self.server == other.server && self.project == other.project
    }
}

/// Whether it is one of the ids that the command line gives: `server`, `server-2`.
fn is_unnamed(id: &str) -> bool {
    let number = id.strip_prefix("server-");
    id == "server" || number.is_some_and(|number| number.parse::<usize>().is_ok())
}
