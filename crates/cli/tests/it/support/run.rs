//! What a run of parity printed and reported.

use std::process::ExitStatus;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use serde_json::Value;

/// Far beyond any honest run on a loaded machine, and far short of `--timeout 10m`.
const PATIENCE: Duration = Duration::from_secs(90);

pub(crate) fn wait_until(mut condition: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    while !condition() {
        if began.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(5));
    }
    true
}

#[track_caller]
pub(crate) fn items(array: &Value) -> &[Value] {
    array.as_array().expect("an array")
}

pub(crate) struct Run {
    status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    /// `out/report.json`, or null.
    pub(crate) report: Value,
}

impl Run {
    pub(super) fn new(
        status: ExitStatus,
        stdout: String,
        stderr: String,
        report: Option<String>,
    ) -> Self {
        let report = report.map_or(Value::Null, |text| serde_json::from_str(&text).unwrap());
        Self {
            status,
            stdout,
            stderr,
            report,
        }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.status.code(), Some(code), "\n{self}");
        if !self.report.is_null() {
            assert_eq!(self.report["exitCode"], code, "\n{self}");
        }
        self
    }

    #[track_caller]
    pub(crate) fn says(self, phrases: &[&str]) -> Self {
        super::assert_mentions(&self.to_string(), phrases);
        self
    }

    #[track_caller]
    pub(crate) fn never_says(self, phrase: &str) -> Self {
        assert!(!self.to_string().contains(phrase), "`{phrase}` in:\n{self}");
        self
    }

    /// One field of each entry of a list in the report.
    #[track_caller]
    pub(crate) fn column(&self, list: &str, field: &str) -> Vec<&str> {
        let entries = items(&self.report[list]).iter();
        entries
            .map(|entry| entry[field].as_str().unwrap_or("null"))
            .collect()
    }

    #[track_caller]
    pub(crate) fn statuses(&self) -> Vec<&str> {
        self.column("results", "status")
    }

    #[track_caller]
    pub(crate) fn verdicts(&self) -> Vec<&str> {
        self.column("comparisons", "verdict")
    }

    #[track_caller]
    pub(crate) fn result(&self, case: &str, implementation: &str) -> &Value {
        self.find("results", |result| {
            result["testCase"] == case && result["implementation"] == implementation
        })
    }

    #[track_caller]
    pub(crate) fn error(&self, case: &str, implementation: &str) -> &str {
        let error = &self.result(case, implementation)["error"];
        error.as_str().unwrap_or("no error")
    }

    /// The text that the first step of the case got.
    #[track_caller]
    pub(crate) fn answer(&self, case: &str, implementation: &str) -> &str {
        let result = &self.result(case, implementation)["observations"][0]["result"];
        result["content"][0]["text"].as_str().unwrap_or("no text")
    }

    #[track_caller]
    pub(crate) fn comparison(&self, case: &str) -> &Value {
        self.find("comparisons", |comparison| comparison["testCase"] == case)
    }

    /// The case's first difference that is not cosmetic.
    #[track_caller]
    pub(crate) fn difference(&self, case: &str) -> &Value {
        let differences = items(&self.comparison(case)["differences"]);
        let real = differences.iter().find(|found| found["cosmetic"] == false);
        real.unwrap_or_else(|| panic!("`{case}` has no real difference\n{self}"))
    }

    #[track_caller]
    pub(crate) fn server(&self, id: &str) -> &Value {
        let servers = items(&self.report["runs"][0]["servers"]);
        let found = servers.iter().find(|server| server["id"] == id);
        found.unwrap_or_else(|| panic!("no server `{id}`\n{self}"))
    }

    /// The one finding under that rule.
    #[track_caller]
    pub(crate) fn finding(&self, rule: &str) -> &Value {
        let rules = self.column("findings", "rule");
        let times = rules.iter().filter(|found| **found == rule).count();
        assert_eq!(times, 1, "{rule} among {rules:?}\n{self}");
        self.find("findings", |finding| finding["rule"] == rule)
    }

    #[track_caller]
    fn find(&self, list: &str, wanted: impl Fn(&Value) -> bool) -> &Value {
        let found = items(&self.report[list]).iter().find(|entry| wanted(entry));
        found.unwrap_or_else(|| panic!("not among the {list}\n{self}"))
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.stdout, self.stderr)
    }
}
