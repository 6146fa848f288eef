use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, NaiveDateTime, Utc};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{
    Accept, Addition, Assessment, Benchmark, CaseResult, Cause, CompareSettings, Comparison,
    Decision, Difference, Exit, ExitReason, Exploration, Finding, Gap, MergeInputs, RuleCoverage,
    RunKind, ServerRecord, Shard, Status,
};

/// The version of the report format that this release writes.
pub const FORMAT_VERSION: u32 = 1;

const RUN_ID: &str = "%Y%m%dT%H%M%S%.6fZ";

/// Counts of results. `failed` includes those with the status `error`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

impl Tally {
    pub fn add(&mut self, status: Status) {
        self.total += 1;
        match status {
            Status::Passed => self.passed += 1,
            Status::Failed | Status::Error => self.failed += 1,
            Status::Skipped => self.skipped += 1,
        }
    }
}

/// The counts of one implementation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    #[serde(flatten)]
    pub tally: Tally,
    pub categories: BTreeMap<String, Tally>,
}

/// One invocation of parity. A merged report has several.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Run {
    pub id: String,
    pub command: RunKind,
    pub parity_version: String,
    pub started: DateTime<Utc>,
    pub ended: DateTime<Utc>,
    pub shard: Option<Shard>,
    /// A hash of the specs that were loaded.
    pub suite_hash: String,
    pub servers: Vec<ServerRecord>,
    pub compare: CompareSettings,
    pub accept: Vec<Accept>,
    /// What `--base` named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// Whether warnings fail.
    pub strict: bool,
    /// Set by `test`, and left out of a merged report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<MergeInputs>,
    /// By the name in `[redacted NAME]`. They tell whether two runs removed the same secret.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fingerprints: BTreeMap<String, String>,
}

impl Run {
    /// When the run of this id began.
    pub fn start_of(id: &str) -> Option<DateTime<Utc>> {
        Some(NaiveDateTime::parse_from_str(id, RUN_ID).ok()?.and_utc())
    }

    /// A run that starts now.
    pub fn new(command: RunKind) -> Self {
        let started = Utc::now();
        Self {
            id: started.format(RUN_ID).to_string(),
            command,
            parity_version: env!("CARGO_PKG_VERSION").to_owned(),
            started,
            ended: started,
            shard: None,
            suite_hash: String::new(),
            servers: Vec::new(),
            compare: CompareSettings::default(),
            accept: Vec::new(),
            base: None,
            strict: false,
            basis: None,
            fingerprints: BTreeMap::new(),
        }
    }
}

/// What any command found. `docs/report.schema.json` describes its JSON.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    pub format_version: u32,
    /// False if the run was interrupted, or stopped by `--fail-fast`.
    pub complete: bool,
    /// Follows from the reasons: see [`Report::set_exit_reasons`].
    pub exit_code: Exit,
    /// Empty after a success, and in a report from before reasons were stored.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub exit_reasons: BTreeSet<ExitReason>,
    pub timestamp: DateTime<Utc>,
    pub implementations: Vec<String>,
    pub total_tests: usize,
    pub passed_tests: usize,
    pub failed_tests: usize,
    pub skipped_tests: usize,
    pub summary: IndexMap<String, Summary>,
    /// What the user should know that no other field says, such as why nothing was checked.
    pub notices: Vec<String>,
    /// What was asked for and not checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
    /// The ways in which the servers differ, worst first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
    /// What only the new of two versions has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub additions: Vec<Addition>,
    pub runs: Vec<Run>,
    /// In the order of `comparisons`, then of `implementations`.
    pub results: Vec<CaseResult>,
    pub comparisons: Vec<Comparison>,
    /// Differences between the servers' lists.
    pub surface: Vec<Difference>,
    pub findings: Vec<Finding>,
    pub rules: Vec<RuleCoverage>,
    /// The `accept` entries that excused nothing.
    pub stale_accepts: Vec<Accept>,
    /// The worst of the gate's decisions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    /// What the gate makes of each server, in the order of `implementations`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gate: Vec<Assessment>,
    /// Set by `parity diff` only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exploration: Option<Exploration>,
    /// Set by `parity bench` only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bench: Option<Benchmark>,
}

impl Report {
    /// A report with no results yet.
    pub fn new(run: Run, implementations: Vec<String>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            complete: true,
            exit_code: Exit::Success,
            exit_reasons: BTreeSet::new(),
            timestamp: run.started,
            summary: implementations
                .iter()
                .map(|id| (id.clone(), Summary::default()))
                .collect(),
            implementations,
            total_tests: 0,
            passed_tests: 0,
            failed_tests: 0,
            skipped_tests: 0,
            notices: Vec::new(),
            gaps: Vec::new(),
            causes: Vec::new(),
            additions: Vec::new(),
            runs: vec![run],
            results: Vec::new(),
            comparisons: Vec::new(),
            surface: Vec::new(),
            findings: Vec::new(),
            rules: Vec::new(),
            stale_accepts: Vec::new(),
            decision: None,
            gate: Vec::new(),
            exploration: None,
            bench: None,
        }
    }

    /// Adds a case with its results, and counts them.
    pub fn add_case(&mut self, comparison: Comparison, results: Vec<CaseResult>) {
        for result in &results {
            let summary = self
                .summary
                .entry(result.implementation.clone())
                .or_default();
            summary.tally.add(result.status);
            summary
                .categories
                .entry(result.category.clone())
                .or_default()
                .add(result.status);
            self.total_tests += 1;
            self.passed_tests += usize::from(result.status == Status::Passed);
            self.failed_tests += usize::from(result.status.fails());
            self.skipped_tests += usize::from(result.status == Status::Skipped);
        }
        self.comparisons.push(comparison);
        self.results.extend(results);
    }

    /// Whether it compares new versions with old ones.
    pub fn is_of_versions(&self) -> bool {
        self.runs.iter().any(|run| run.compare.old.is_some())
    }

    /// Adds the report of other servers. Its cases and tools get `prefix` in front, to keep them apart.
    pub fn append(&mut self, mut other: Self, prefix: &str) {
        let mut ids = Vec::from_iter(other.comparisons.iter_mut().map(|case| &mut case.case_id));
        ids.extend(other.results.iter_mut().map(|result| &mut result.case_id));
        ids.extend(other.causes.iter_mut().flat_map(|cause| &mut cause.cases));
        ids.extend(
            other
                .exploration
                .iter_mut()
                .flat_map(|all| &mut all.tools)
                .map(|tool| &mut tool.tool_name),
        );
        ids.into_iter().for_each(|id| id.insert_str(0, prefix));
        other
            .cases()
            .for_each(|(case, results)| self.add_case(case.clone(), results.to_vec()));
        if let Some((own, more)) = self.exploration.as_mut().zip(other.exploration) {
            own.tools.extend(more.tools);
        }
        self.complete &= other.complete;
        self.implementations.extend(other.implementations);
        self.notices.extend(other.notices);
        self.gaps.extend(other.gaps);
        self.causes.extend(other.causes);
        self.causes.sort_by_key(|cause| cause.harm);
        self.additions.extend(other.additions);
        self.runs.extend(other.runs);
        self.surface.extend(other.surface);
        self.findings.extend(other.findings);
        self.rules.extend(other.rules);
        other
            .exit_reasons
            .into_iter()
            .for_each(|reason| self.add_exit_reason(reason));
    }

    /// Each comparison with its results.
    pub fn cases(&self) -> impl Iterator<Item = (&Comparison, &[CaseResult])> {
        let mut rest = self.results.as_slice();
        self.comparisons.iter().map(move |case| {
            let belongs = |result: &&CaseResult| {
                result.case_id == case.case_id
                    && (case.revision.is_none() || result.revision == case.revision)
            };
            let results;
            (results, rest) = rest.split_at(rest.iter().take_while(belongs).count());
            (case, results)
        })
    }

    /// Those of its run. A merged report has none, since its runs may disagree.
    pub fn fingerprints(&self) -> &BTreeMap<String, String> {
        static NONE: BTreeMap<String, String> = BTreeMap::new();
        match self.runs.as_slice() {
            [only] => &only.fingerprints,
            _ => &NONE,
        }
    }

    pub fn servers(&self) -> impl Iterator<Item = &ServerRecord> {
        self.runs.iter().flat_map(|run| &run.servers)
    }
}
