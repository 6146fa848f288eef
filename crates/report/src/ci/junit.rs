//! JUnit XML: a suite for the causes, one for each implementation, one for their agreement, and one for the rest.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};

use mcp_parity_model::{Cause, Report, Status, Verdict};

use super::faults::{self, CiFailure};
use crate::terminal::{self, CaseBlock};
use crate::text::{clip, printable};

struct JunitTest<'a> {
    name: String,
    class: String,
    milliseconds: f64,
    case: Option<&'a CaseBlock<'a>>,
    end: End<'a>,
}

enum End<'a> {
    Passed,
    Skipped(String),
    Failure(CiFailure<'a>),
    Error(CiFailure<'a>),
}

/// Writes the report as JUnit XML. It has a failure or an error whenever the run did not pass.
pub(crate) fn write_junit(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let cases = terminal::cases(report);
    let ids = report.implementations.iter();
    let mut suites = Vec::from_iter(ids.map(|id| (id.as_str(), of_server(&cases, id))));
    if report.implementations.len() > 1 {
        suites.push(("(agreement)", cases.iter().map(of_agreement).collect()));
    }
    suites.insert(
        0,
        (
            "(causes)",
            report
                .causes
                .iter()
                .zip(faults::of_causes(report))
                .map(of_cause)
                .collect(),
        ),
    );
    suites.push(("(run)", of_run(report)));
    suites.retain(|(_, tests)| !tests.is_empty());

    let mut out = BufWriter::new(out);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    let all = totals(suites.iter().flat_map(|(_, tests)| tests));
    writeln!(out, r#"<testsuites name="parity" {all}>"#)?;
    let time = report.timestamp.format("%Y-%m-%dT%H:%M:%S");
    for (name, tests) in &suites {
        let (name, totals) = (xml(name), totals(tests.iter()));
        writeln!(
            out,
            r#"  <testsuite name="{name}" timestamp="{time}" {totals}>"#
        )?;
        tests
            .iter()
            .try_for_each(|test| write_test(test, &mut out))?;
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")?;
    out.flush()
}

fn of_server<'a>(cases: &'a [CaseBlock<'a>], id: &str) -> Vec<JunitTest<'a>> {
    let tests = cases.iter().filter_map(|case| {
        let result = case.results.iter().find(|of| of.implementation == id)?;
        let end = match (faults::of_result(case, result), result.status) {
            (Some(fault), Status::Failed) => End::Failure(fault),
            (Some(fault), _) => End::Error(fault),
            (None, Status::Passed) => End::Passed,
            (None, _) => End::Skipped(result.error.clone().unwrap_or_default()),
        };
        Some(JunitTest {
            name: case.title.to_string(),
            class: format!("{id}.{}", result.category),
            milliseconds: result.duration,
            case: Some(case),
            end,
        })
    });
    tests.collect()
}

fn of_agreement<'a>(case: &'a CaseBlock<'a>) -> JunitTest<'a> {
    let end = match (faults::of_comparison(case), case.comparison.verdict) {
        (Some(fault), _) => End::Failure(fault),
        (None, Verdict::Agree | Verdict::Cosmetic | Verdict::Accepted) => End::Passed,
        (None, verdict) => End::Skipped(verdict.to_string()),
    };
    JunitTest {
        name: case.title.to_string(),
        class: format!("(agreement).{}", case.comparison.category),
        milliseconds: 0.0,
        case: Some(case),
        end,
    }
}

fn of_cause<'a>((cause, fault): (&Cause, CiFailure<'a>)) -> JunitTest<'a> {
    JunitTest {
        name: format!("{} [{}]", fault.subject, cause.id),
        class: format!("(causes).{}", fault.kind),
        milliseconds: 0.0,
        case: None,
        end: End::Failure(fault),
    }
}

fn of_run(report: &Report) -> Vec<JunitTest<'_>> {
    let test = |name, class: &str, end| JunitTest {
        name,
        class: format!("(run).{class}"),
        milliseconds: 0.0,
        case: None,
        end,
    };
    // GitLab keeps only the first of the tests that share a name and a class.
    let mut counts = HashMap::new();
    let tests = faults::outside_cases(report).into_iter().map(|fault| {
        let (mut name, class) = (fault.subject.clone(), fault.kind.clone());
        let count = counts.entry((name.clone(), class.clone())).or_insert(0);
        *count += 1;
        name.extend((*count > 1).then(|| format!(" ({count})")));
        test(name, &class, End::Failure(fault))
    });
    let mut tests: Vec<_> = tests.collect();
    // A clean `validate` has no case, and many readers refuse a file with no test.
    if tests.is_empty() && report.comparisons.is_empty() && report.causes.is_empty() {
        tests.push(test("the run as a whole".to_owned(), "run", End::Passed));
    }
    tests
}

fn totals<'a>(tests: impl Iterator<Item = &'a JunitTest<'a>>) -> String {
    let (mut all, mut failures, mut errors, mut skipped, mut time) = (0, 0, 0, 0, 0.0);
    for test in tests {
        all += 1;
        time += test.milliseconds / 1000.0;
        match test.end {
            End::Passed => {}
            End::Skipped(_) => skipped += 1,
            End::Failure(_) => failures += 1,
            End::Error(_) => errors += 1,
        }
    }
    format!(
        r#"tests="{all}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{time:.3}""#
    )
}

fn write_test(test: &JunitTest<'_>, out: &mut dyn Write) -> io::Result<()> {
    let (name, class, time) = (
        xml(&test.name),
        xml(&test.class),
        test.milliseconds / 1000.0,
    );
    write!(
        out,
        r#"    <testcase name="{name}" classname="{class}" time="{time:.3}""#
    )?;
    let comparison = test.case.map(|case| case.comparison);
    if let Some(at) = comparison.and_then(|case| case.position.as_ref()) {
        write!(out, r#" file="{}" line="{}""#, xml(&at.file), at.line)?;
    }
    let (tag, fault) = match &test.end {
        End::Passed => return writeln!(out, "/>"),
        End::Skipped(why) => {
            let why = xml(&clip(why, 400));
            return writeln!(out, r#"><skipped message="{why}"/></testcase>"#);
        }
        End::Failure(fault) => ("failure", fault),
        End::Error(fault) => ("error", fault),
    };
    let rerun = fault
        .rerun
        .or(comparison.and_then(|case| case.rerun.as_deref()));
    let lines = (fault.lines.iter().cloned())
        .chain(fault.position.map(|at| format!("at {at}")))
        .chain(rerun.map(|command| format!("rerun: {command}")));
    let body = Vec::from_iter(lines.map(|line| xml(&line))).join("&#10;");
    let (kind, message) = (&fault.kind, xml(&fault.lines[0]));
    writeln!(
        out,
        r#"><{tag} type="{kind}" message="{message}">{body}</{tag}></testcase>"#
    )
}

/// Text for an attribute or an element. `#` is escaped so that a runner finds no command in it.
fn xml(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in printable(text).chars() {
        let _ = match c {
            '&' | '<' | '>' | '"' | '#' => write!(escaped, "&#{};", u32::from(c)),
            // XML has no way to write these two.
            '\u{fffe}' | '\u{ffff}' => write!(escaped, "\\u{:04x}", u32::from(c)),
            c => escaped.write_char(c),
        };
    }
    escaped
}
