//! The part of the gate's history that belongs to this project, or to a URL.

use std::path::Path;

use mcp_parity_gate::history::{History, HistoryEntry};
use mcp_parity_model::Report;
use mcp_parity_report::{write_html, write_json};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::App;
use crate::http::{ApiError, Body, HTML, JSON, not_found};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Numbered {
    ids: Vec<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Span {
    from: u64,
    to: u64,
}

/// A stopped run would push out one that says something.
pub(crate) fn remember(report: &Report, project: &Path) -> Result<(), ApiError> {
    if report.complete && !report.gate.is_empty() {
        let added = History::of_user().and_then(|history| history.add(report, project));
        added.map_err(|error| format!("The report is not in the history: {error}"))?;
    }
    Ok(())
}

fn belongs(app: &App, entry: &HistoryEntry) -> bool {
    let is_here = |at: &String| app.project.relative(Path::new(at)).is_some();
    entry.project.as_ref().is_none_or(is_here)
}

/// The history, if the page may have this report of it.
fn holding(app: &App, id: u64) -> Result<History, ApiError> {
    let history = History::of_user()?;
    match belongs(app, &history.entry(id)?) {
        true => Ok(history),
        false => Err(not_found()),
    }
}

pub(crate) fn list(app: &App) -> Result<Value, ApiError> {
    let mut listing = History::of_user()?.list()?;
    listing.entries.retain(|entry| belongs(app, entry));
    let entries = listing.entries.iter().enumerate().map(|(index, entry)| {
        let older = listing.entries[index + 1..].iter();
        let earlier = older.filter(|other| other.is_of_same_server(entry));
        let mut shown = json!(entry);
        shown["earlier"] = earlier.map(|earlier| earlier.id).collect();
        for format in ["html", "json"] {
            let path = format!("/files/history/{}/report.{format}", entry.id);
            shown[format] = app.guard.link(&path).into();
        }
        shown
    });
    let damaged = listing.damaged.iter().map(|(_, error)| error.to_string());
    Ok(json!({ "entries": Vec::from_iter(entries), "damaged": Vec::from_iter(damaged) }))
}

pub(crate) fn file(app: &App, id: u64, name: &str) -> Result<Body, ApiError> {
    let (report, mut bytes) = (holding(app, id)?.report(id)?, Vec::new());
    let media_type = match name.ends_with(".html") {
        true => write_html(&report, &mut bytes).map(|()| HTML),
        false => write_json(&report, &mut bytes).map(|()| JSON),
    };
    Ok(Body::new(media_type?, bytes))
}

pub(crate) fn delete(app: &App, Numbered { ids }: Numbered) -> Result<(), ApiError> {
    for id in &ids {
        holding(app, *id)?;
    }
    Ok(History::of_user()?.delete(&ids)?)
}

pub(crate) fn drift(app: &App, Span { from, to }: Span) -> Result<Value, ApiError> {
    let (old, new) = (
        holding(app, from)?.report(from)?,
        holding(app, to)?.report(to)?,
    );
    let compared = mcp_parity_gate::changes::compare_reports(&old, &new);
    let (_, found) = compared.first().ok_or("The report has no decision.")?;
    let changes = found.changes.iter().map(|change| {
        let example = (change.example()).map(|(words, value)| format!("{words}: {value}"));
        json!({ "impact": change.impact, "text": change.to_string(), "example": example })
    });
    Ok(json!({
        "tally": found.tally(),
        "changes": Vec::from_iter(changes),
        "notCompared": found.not_compared,
    }))
}
