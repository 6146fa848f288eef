//! mcp-jest's results, and its console and JSON reports.

use std::collections::HashMap;
use std::fmt;

use mcp_parity_model::{CaseResult, Json, Object, Status};
use mcp_parity_report::printable;
use serde::Serialize;
use serde::de::IgnoredAny;

const GROUPS: [&str; 5] = ["connection", "capability", "tool", "resource", "prompt"];

/// Displays as mcp-jest's console report, and serialises as its JSON report.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Results {
    pub(crate) total: usize,
    pub(crate) passed: usize,
    pub failed: usize,
    pub(crate) skipped: usize,
    results: Vec<TestResult>,
    pub(crate) duration: u128,
    /// About the run, and not one test.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// What `MCP_JEST_DEBUG` asks for.
    #[serde(skip)]
    pub debug: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct TestResult {
    pub(crate) duration: u64,
    pub(crate) name: String,
    #[serde(rename = "type")]
    group: &'static str,
    status: &'static str,
    pub(crate) message: String,
    /// Always empty, as an exception is in JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<Object>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) result: Option<Json>,
    /// The same with its secrets, if it has any and they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) unredacted: Option<Json>,
}

impl TestResult {
    pub(crate) fn new(group: &'static str, name: &str, status: Status, message: &str) -> Self {
        Self {
            duration: 0,
            name: name.to_owned(),
            group,
            status: match status {
                Status::Passed => "pass",
                Status::Skipped => "skip",
                _ => "fail",
            },
            message: message.to_owned(),
            error: None,
            warnings: Vec::new(),
            key: None,
            result: None,
            unredacted: None,
        }
    }

    /// `passed` is the message unless the case has its own.
    pub(crate) fn of_case(group: &'static str, case: &CaseResult, passed: &str) -> Self {
        let message = case.error.as_deref().unwrap_or(passed);
        Self::new(group, &case.test_case, case.status, message)
    }

    pub(crate) fn raised(mut self) -> Self {
        self.error = (self.status == "fail").then(Object::new);
        self
    }
}

impl Results {
    /// Whether a file's `text` is a JSON report of this kind, as mcp-jest writes it too.
    pub fn is_in(text: &[u8]) -> bool {
        let keys = ["total", "passed", "failed", "results"];
        let file = serde_json::from_slice::<HashMap<String, IgnoredAny>>(text);
        file.is_ok_and(|file| keys.iter().all(|key| file.contains_key(*key)))
    }

    pub fn to_json(&self) -> std::io::Result<String> {
        Ok(serde_json::to_string_pretty(self)?)
    }

    pub(crate) fn add(&mut self, result: TestResult) {
        self.total += 1;
        match result.status {
            "pass" => self.passed += 1,
            "skip" => self.skipped += 1,
            _ => self.failed += 1,
        }
        self.results.push(result);
    }
}

/// Each line printable and indented.
pub(crate) fn write_indented(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    let mut lines = text.lines();
    lines.try_for_each(|line| writeln!(f, "   {}", printable(line)))
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            total,
            passed,
            failed,
            skipped,
            duration,
            ..
        } = self;
        let rate = (200 * passed + total) / (2 * total).max(1);
        writeln!(f, "\nMCP Test Results\n================\n")?;
        writeln!(
            f,
            "Tests: {passed} passed, {failed} failed, {skipped} skipped, {total} total"
        )?;
        writeln!(f, "Pass rate: {rate}%\nDuration: {duration}ms\n")?;
        for group in GROUPS {
            let results = self.results.iter().filter(|result| result.group == group);
            let results: Vec<_> = results.collect();
            if !results.is_empty() {
                let heading = format!("{} TESTS", group.to_uppercase());
                writeln!(f, "{heading}\n{}", "-".repeat(heading.len()))?;
                results.iter().try_for_each(|result| result.fmt(f))?;
                writeln!(f)?;
            }
        }
        let doubtful = self.results.iter().filter(|one| !one.warnings.is_empty());
        match doubtful.count() {
            0 => Ok(()),
            count => writeln!(
                f,
                "⚠️ {count} passed only by accident; --strict fails them.\n"
            ),
        }
    }
}

impl fmt::Display for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.status {
            "pass" => "✅",
            "skip" => "⏭️",
            _ => "❌",
        };
        write!(f, "{mark} {}", printable(&self.name))?;
        match self.duration {
            0 => writeln!(f)?,
            duration => writeln!(f, " ({duration}ms)")?,
        }
        write_indented(f, &self.message)?;
        let mut warnings = self.warnings.iter();
        warnings.try_for_each(|warning| write_indented(f, &format!("Warning: {warning}")))
    }
}
