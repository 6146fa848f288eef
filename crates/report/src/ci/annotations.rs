//! Workflow commands that make GitHub show each fault on its line.

use std::io::{self, Write};

use mcp_parity_model::Report;

use super::faults;
use crate::inert::inert;

/// GitHub shows 10 errors of a step. The last is the line that counts the rest.
const MAX_ANNOTATIONS: usize = 9;

/// `locate` gives the path, from the repository's root, of a file that the report names.
pub fn write_annotations(
    report: &Report,
    locate: &dyn Fn(&str) -> String,
    out: &mut dyn Write,
) -> io::Result<()> {
    let faults = faults::all(report);
    for fault in faults.iter().take(MAX_ANNOTATIONS) {
        let place = fault.position.map(|at| {
            let file = property(&locate(&at.file));
            format!("file={file},line={},col={},", at.line, at.column)
        });
        let title = property(&format!("{}: {}", fault.kind, fault.subject));
        let message = data(&fault.lines.join("\n"));
        let place = place.unwrap_or_default();
        writeln!(out, "::error {place}title={title}::{message}")?;
    }
    match faults::left_out(&faults, MAX_ANNOTATIONS) {
        Some(more) => writeln!(out, "::error title=parity::{more}"),
        None => Ok(()),
    }
}

/// Inert too, since the runner writes the decoded text to a log that others may print.
fn data(text: &str) -> String {
    let text = inert(text).replace('%', "%25");
    text.replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
