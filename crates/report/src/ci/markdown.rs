//! Markdown for a job summary or a comment. A server's text appears only as code, where it can be
//! neither a link, a mention nor HTML.

use std::io::{self, Write};

use mcp_parity_model::{Exit, Report};

use super::faults;
use super::markup::{MAX_BYTES, code, fenced, prose};
use crate::{Detail, terminal};

const MAX_FAULTS: usize = 20;

pub(crate) fn write_markdown(
    report: &Report,
    detail: Detail,
    out: &mut dyn Write,
) -> io::Result<()> {
    if let Some(decision) = report.decision {
        return super::gate::write(report, decision, out);
    }
    let mut page = heading(report);
    let mut faults = faults::all(report);
    let mut causes = report.causes.len();
    if report.is_of_versions() {
        page += &super::versions::notes(report);
        faults.drain(..std::mem::take(&mut causes));
    } else {
        page += &fenced(&terminal::summary_lines(report), MAX_BYTES / 6);
    }
    let mut shown = 0;
    for fault in faults.iter().take(MAX_FAULTS) {
        if page.len() > MAX_BYTES / 2 {
            break;
        }
        let at = fault
            .position
            .map(|at| format!(" at {}", code(&at.to_string())));
        // The causes come first, and their subjects are sentences.
        let subject = if shown < causes {
            prose(&fault.subject)
        } else {
            code(&fault.subject)
        };
        let first = code(&fault.lines[0]);
        let (kind, at) = (&fault.kind, at.unwrap_or_default());
        page += &format!("- **{kind}** {subject}{at}\\\n  {first}\n");
        let sent = fault.lines.iter().filter(|line| line.starts_with("sent: "));
        page.extend(sent.map(|line| format!("  - {}\n", code(line))));
        shown += 1;
    }
    page.extend(faults::left_out(&faults, shown).map(|more| format!("- {more}\n")));

    page += "\n<details><summary>The whole report</summary>\n\n";
    let room = MAX_BYTES.saturating_sub(page.len());
    page += &fenced(&terminal::plain_lines(report, detail), room);
    page += "</details>\n";
    out.write_all(page.as_bytes())
}

fn heading(report: &Report) -> String {
    let (sign, word) = match (report.exit_code, report.complete) {
        (Exit::Success, true) => ("✅", "passed"),
        (Exit::Success | Exit::Interrupted, _) => ("⚠️", "stopped"),
        (Exit::Incomplete, _) => ("⚠️", "did not check everything"),
        _ => ("❌", "failed"),
    };
    let command = report.runs.first().map(|run| run.command.to_string());
    let mut command = format!("parity {}", command.unwrap_or_default());
    if let [run] = report.runs.as_slice() {
        command.extend(run.shard.map(|shard| format!(" --shard {shard}")));
    }
    let conclusion = code(&terminal::conclusion(report));
    format!("### {sign} {} {word}\n\n{conclusion}\n\n", code(&command))
}
