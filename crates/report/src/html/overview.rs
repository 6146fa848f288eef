//! All that the page shows apart from the cases.

use mcp_parity_model::{
    Accept, Benchmark, Decision, Exploration, Finding, Gap, Json, Position, Report, Revision,
    RuleCoverage, Run, RunKind, ServerRecord, ServerStatus, Tally, excerpt,
};
use serde::Serialize;

use super::causes::{CauseCard, cards};
use super::difference::{Contrast, accept_yaml, folded_contrasts};
use super::gate::Gate;
use super::value::ValueView;

const NAME_CHARS: usize = 120;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Overview<'a> {
    exit_code: u8,
    complete: bool,
    runs: Vec<Invocation<'a>>,
    implementations: Vec<ImplementationView<'a>>,
    notices: &'a [String],
    gaps: &'a [Gap],
    causes: Vec<CauseCard>,
    /// Each in a sentence, with its example.
    additions: Vec<(String, Option<&'a str>)>,
    surface: Vec<Contrast<'a>>,
    findings: &'a [Finding],
    rules: &'a [RuleCoverage],
    stale_accepts: Vec<Stale<'a>>,
    exploration: Option<&'a Exploration>,
    bench: Option<&'a Benchmark>,
    decision: Option<Decision>,
    gate: Vec<Gate<'a>>,
}

#[derive(Serialize)]
struct Invocation<'a> {
    command: RunKind,
    version: &'a str,
    /// Milliseconds since the epoch.
    started: i64,
    ended: i64,
    shard: Option<String>,
    strict: bool,
}

#[derive(Serialize)]
struct ImplementationView<'a> {
    id: &'a str,
    tally: Tally,
    /// One for each revision, and each state that it was found in.
    records: Vec<ServerView<'a>>,
}

#[derive(Serialize)]
struct ServerView<'a> {
    name: Option<String>,
    version: Option<String>,
    language: Option<&'a str>,
    target: &'a str,
    status: ServerStatus,
    reason: Option<&'a str>,
    stderr: Option<&'a str>,
    revision: Option<Revision>,
    startup: Option<f64>,
    capabilities: Option<ValueView>,
    tools: Vec<String>,
}

#[derive(Serialize)]
struct Stale<'a> {
    entry: String,
    position: Option<&'a Position>,
}

impl<'a> Overview<'a> {
    pub(super) fn new(report: &'a Report) -> Self {
        let ids = report.implementations.iter();
        Self {
            exit_code: report.exit_code.into(),
            complete: report.complete,
            runs: report.runs.iter().map(Invocation::new).collect(),
            implementations: ids.map(|id| ImplementationView::new(id, report)).collect(),
            notices: &report.notices,
            additions: report
                .additions
                .iter()
                .map(|one| (one.to_string(), one.example.as_deref()))
                .collect(),
            gaps: &report.gaps,
            causes: cards(report),
            surface: folded_contrasts(&report.surface),
            findings: &report.findings,
            rules: &report.rules,
            stale_accepts: report.stale_accepts.iter().map(Stale::new).collect(),
            exploration: report.exploration.as_ref(),
            bench: report.bench.as_ref(),
            decision: report.decision,
            gate: report.gate.iter().map(Gate::new).collect(),
        }
    }
}

impl<'a> Invocation<'a> {
    fn new(run: &'a Run) -> Self {
        Self {
            command: run.command,
            version: &run.parity_version,
            started: run.started.timestamp_millis(),
            ended: run.ended.timestamp_millis(),
            shard: run.shard.map(String::from),
            strict: run.strict,
        }
    }
}

impl<'a> ImplementationView<'a> {
    fn new(id: &'a str, report: &'a Report) -> Self {
        let mut records: Vec<ServerView<'_>> = Vec::new();
        for record in report.servers().filter(|record| record.id == id) {
            let server = ServerView::new(record);
            if records.iter().all(|known| known.state() != server.state()) {
                records.push(server);
            }
        }
        let tally = report.summary.get(id).map(|summary| summary.tally);
        Self {
            id,
            tally: tally.unwrap_or_default(),
            records,
        }
    }
}

impl<'a> ServerView<'a> {
    fn new(record: &'a ServerRecord) -> Self {
        let short = |json: &Json, key| Some(excerpt(json.str_at(key)?, NAME_CHARS));
        let info = |key| short(record.server_info.as_ref()?, key);
        let tools = record.tools.iter();
        Self {
            name: record.name.clone().or_else(|| info("name")),
            version: info("version"),
            language: record.language.as_deref(),
            target: &record.target,
            status: record.status,
            reason: record.reason.as_deref(),
            stderr: record.stderr.as_deref(),
            revision: record.revision,
            startup: record.startup,
            capabilities: record.capabilities.as_ref().map(ValueView::new),
            tools: tools.filter_map(|tool| short(tool, "name")).collect(),
        }
    }

    fn state(&self) -> impl PartialEq + '_ {
        (self.revision, self.status, self.reason, &self.version)
    }
}

impl<'a> Stale<'a> {
    fn new(stale: &'a Accept) -> Self {
        Self {
            entry: accept_yaml([stale]),
            position: stale.position.as_ref(),
        }
    }
}
