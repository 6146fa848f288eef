//! Markdown for a job summary or a comment. A server's text appears only as code, where it can be
//! neither a link, a mention nor HTML.

use std::io::{self, Write};

use mcp_parity_model::{Exit, Report};

use super::faults;
use crate::Detail;
use crate::inert::inert;
use crate::terminal;
use crate::text::{clip, printable};

/// GitHub refuses a comment of more than 65,536 characters.
pub(super) const MAX_BYTES: usize = 60_000;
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
    let summary = terminal::summary_lines(report);
    page += &fenced(&summary, MAX_BYTES / 6);

    let faults = faults::all(report);
    let mut shown = 0;
    for fault in faults.iter().take(MAX_FAULTS) {
        if page.len() > MAX_BYTES / 2 {
            break;
        }
        let at = fault
            .position
            .map(|at| format!(" at {}", code(&at.to_string())));
        let (subject, first) = (code(&fault.subject), code(&fault.lines[0]));
        let (kind, at) = (&fault.kind, at.unwrap_or_default());
        page += &format!("- **{kind}** {subject}{at}\\\n  {first}\n");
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
        _ => ("❌", "failed"),
    };
    let command = report.runs.first().map_or("", |run| &run.command);
    let mut command = format!("parity {command}");
    if let [run] = report.runs.as_slice() {
        command.extend(run.shard.map(|shard| format!(" --shard {shard}")));
    }
    let conclusion = code(&terminal::conclusion(report));
    format!("### {sign} {} {word}\n\n{conclusion}\n\n", code(&command))
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn code(text: &str) -> String {
    let text = clip(text, 300);
    let text = inert(&text);
    match longest_ticks(&text) {
        0 if !text.is_empty() => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

/// A code block of about `room` bytes at most, that says what it leaves out.
fn fenced(lines: &[String], room: usize) -> String {
    let (mut text, mut ticks) = (String::new(), 3);
    let blank = lines.iter().take_while(|line| line.is_empty()).count();
    let lines = &lines[blank..];
    for (index, line) in lines.iter().enumerate() {
        let line = inert(&printable(line)).into_owned();
        let needed = ticks.max(longest_ticks(&line) + 1);
        if text.len() + line.len() + 2 * needed > room {
            let more = lines.len() - index;
            text += &format!("… {more} more lines; report.html and report.json have all\n");
            break;
        }
        ticks = needed;
        text = text + &line + "\n";
    }
    format!("{0}text\n{text}{0}\n\n", "`".repeat(ticks))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_code() {
        assert_eq!(code("a`` <b>\n@x"), r"``` a`` <b>\n@x ```");
        let block = fenced(&["```".to_owned(), "<img>".to_owned()], 100);
        assert_eq!(block, "````text\n```\n<img>\n````\n\n");
    }

    #[test]
    fn a_long_block_is_cut_and_says_so() {
        let block = fenced(&vec!["x".repeat(99); 1000], 1000);
        assert!(
            block.len() < 1100 && block.contains("… 991 more lines"),
            "{block}"
        );
    }
}
