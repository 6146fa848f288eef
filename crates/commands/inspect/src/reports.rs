//! The reports of the page's runs, each in a folder of its own, and the latest of the command line.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use mcp_parity_model::{Finding, Level, Report, Revision, Status, Verdict};
use mcp_parity_report::Format;
use mcp_parity_runner::Leftover;
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::guard::AccessCheck;
use crate::http::{ApiError, Body, HTML, JSON, not_found};

/// The id of the report that the command line wrote last.
const LATEST: &str = "latest";
const FILES: [&str; 2] = ["report.html", "report.json"];

pub(crate) struct Reports {
    folder: PathBuf,
    /// Holds the folder if the user has named none.
    temporary: Option<TempDir>,
    _leftover: Option<Leftover>,
    /// A report may be large, so it is read once.
    summaries: Mutex<HashMap<String, (SystemTime, Value)>>,
}

/// The parts of a report that the list needs.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outline {
    timestamp: String,
    exit_code: u8,
    implementations: Vec<String>,
    results: Vec<ResultSummary>,
    runs: Vec<RunOutline>,
    comparisons: Vec<CaseSummary>,
    findings: Vec<Finding>,
    decision: Option<String>,
}

#[derive(Deserialize)]
struct RunOutline {
    command: String,
}

#[derive(Deserialize)]
struct CaseSummary {
    verdict: Verdict,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ResultSummary {
    case_id: String,
    revision: Option<Revision>,
    status: Status,
}

impl Reports {
    pub(crate) fn new(folder: Option<&Path>) -> io::Result<Self> {
        let temporary = folder.is_none().then(TempDir::new).transpose()?;
        let folder = folder.or(temporary.as_ref().map(TempDir::path));
        Ok(Self {
            folder: folder.map(Path::to_owned).unwrap_or_default(),
            _leftover: temporary.as_ref().map(|own| Leftover::folder(own.path())),
            temporary,
            summaries: Mutex::default(),
        })
    }

    fn own_folder(&self) -> PathBuf {
        self.folder.join("inspect")
    }

    /// Newest first. A link is no report, and neither is a name that needs escaping in a URL.
    fn own_ids(&self) -> Vec<String> {
        let entries = fs::read_dir(self.own_folder()).into_iter().flatten();
        let folders = (entries.flatten()).filter(|one| one.file_type().is_ok_and(|t| t.is_dir()));
        let names = folders.filter_map(|folder| folder.file_name().into_string().ok());
        let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-".contains(c);
        let mut ids = Vec::from_iter(names.filter(|id| id != LATEST && id.chars().all(is_plain)));
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids
    }

    fn folder_of(&self, id: &str) -> PathBuf {
        match id {
            LATEST => self.folder.clone(),
            _ => self.own_folder().join(id),
        }
    }

    pub(crate) fn add(&self, report: &Report) -> Result<String, ApiError> {
        let id = format!("{}-{}", report.runs[0].id, report.runs[0].command);
        mcp_parity_report::save(report, &self.folder_of(&id))?;
        Ok(id)
    }

    pub(crate) async fn list(self: &Arc<Self>, guard: &AccessCheck) -> Result<Value, ApiError> {
        let reports = Arc::clone(self);
        let mut listed = tokio::task::spawn_blocking(move || {
            let ids = reports.own_ids().into_iter().chain([LATEST.to_owned()]);
            Vec::from_iter(ids.filter_map(|id| reports.summary(id)))
        })
        .await?;
        for summary in &mut listed {
            let id = summary["id"].as_str().unwrap_or_default();
            let links = FILES.map(|name| guard.link(&format!("/files/reports/{id}/{name}")));
            [summary["html"], summary["json"]] = links.map(Value::from);
        }
        listed.sort_by(|a, b| b["timestamp"].as_str().cmp(&a["timestamp"].as_str()));
        Ok(json!({ "reports": listed, "areKept": self.temporary.is_none() }))
    }

    fn summary(&self, id: String) -> Option<Value> {
        let path = self.folder_of(&id).join("report.json");
        let changed = fs::metadata(&path).ok()?.modified().ok()?;
        let mut known = (self.summaries.lock()).unwrap_or_else(PoisonError::into_inner);
        if let Some((_, summary)) = known.get(&id).filter(|(read, _)| *read == changed) {
            return Some(summary.clone());
        }
        let report: Outline = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        let diverging = report.comparisons.iter().filter(|one| one.verdict.fails());
        let broken = (report.findings.iter())
            .filter(|finding| finding.level == Level::Error && finding.accepted.is_none());
        // Cases and rules are counted, as in a report's header.
        let failed = report.results.iter().filter(|one| one.status.fails());
        let failed = HashSet::<_>::from_iter(failed.map(|one| (&one.case_id, one.revision)));
        let summary = json!({
            "id": id,
            "isOwn": id != LATEST,
            "command": report.runs.first()?.command,
            "timestamp": report.timestamp,
            "exitCode": report.exit_code,
            "decision": report.decision,
            "servers": report.implementations,
            "cases": report.comparisons.len(),
            "failed": failed.len(),
            "diverging": diverging.count(),
            "brokenRules": HashSet::<_>::from_iter(broken.map(|finding| &finding.rule)).len(),
        });
        known.insert(id, (changed, summary.clone()));
        Some(summary)
    }

    pub(crate) fn file(&self, id: &str, name: &str) -> Result<Body, ApiError> {
        let path = self.folder_of(id).join(name);
        if !path.symlink_metadata().is_ok_and(|file| file.is_file()) {
            return Err(not_found());
        }
        let media_type = if name.ends_with(".html") { HTML } else { JSON };
        Ok(Body::new(media_type, fs::read(path)?))
    }

    pub(crate) fn delete(&self, id: &str) -> Result<(), ApiError> {
        if !self.own_ids().iter().any(|own| own == id) {
            return Err(not_found());
        }
        let folder = self.folder_of(id);
        for (name, format) in FILES.into_iter().zip([Format::Html, Format::Json]) {
            let file = folder.join(name);
            if file.exists() && !format.is_foreign(&file) {
                fs::remove_file(file)?;
            }
        }
        // It stays if the user has put something else there.
        let _ = fs::remove_dir(folder);
        Ok(())
    }
}
