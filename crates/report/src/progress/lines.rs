//! An event as one line.

use mcp_parity_model::{
    CaseResult, Comparison, Direction, Event, Origin, ServerRecord, ServerStatus, Status, Verdict,
};

use crate::line::{BOLD, DIM, INFO, Label, Line, PLAIN, WARN};
use crate::marks::{case_label, server_facts, server_state, split, statuses};
use crate::text::{clip, count, duration};

/// Whether the event deserves a line even where bars tell the rest.
pub(super) fn is_notable(event: Event<'_>) -> bool {
    match event {
        Event::Server(server) => server.status != ServerStatus::Ready,
        Event::CaseJudged {
            comparison,
            results,
            ..
        } => comparison.verdict.fails() || results.iter().any(|result| result.status.fails()),
        Event::Found(_) => true,
        Event::Repeating { .. } | Event::Wire { .. } | Event::Interrupted => true,
        Event::Notice(_) | Event::Measuring { .. } => true,
        _ => false,
    }
}

pub(super) fn line(event: Event<'_>) -> Option<Line> {
    let doing = |word| Line::labelled(Label(word, INFO));
    Some(match event {
        Event::Preparing { implementation } => doing("PREPARE").text(implementation),
        Event::Starting { implementation } => doing("START").text(implementation),
        Event::Notice(notice) => Line::labelled(Label::NOTE).text(clip(notice, 400)),
        Event::Server(server) => server_line(server),
        Event::Running { revision, cases } if cases != Some(0) => {
            let cases = cases.map_or("cases".to_owned(), |cases| count(cases, "case"));
            let revision = revision.map(|revision| format!(" under MCP {revision}"));
            doing("RUN").text(cases).text(revision.unwrap_or_default())
        }
        Event::Repeating { pass, cases } => doing("RECHECK").text(format!(
            "{}, pass {pass}, to find volatile values",
            count(cases, "case")
        )),
        Event::Measuring { round, rounds, .. } => {
            doing("ROUND").text(format!("{round} of {rounds}"))
        }
        Event::Searching { calls } => {
            doing("SEARCH").text(format!("{} so far", count(calls, "call")))
        }
        Event::Found(title) => Line::labelled(Label("FOUND", WARN)).clipped(PLAIN, title),
        Event::CaseJudged {
            comparison,
            results,
            ..
        } if comparison.origin != Origin::Generated => case_line(comparison, results),
        Event::Wire {
            implementation,
            message,
            ..
        } => {
            let arrow = match message.direction {
                Direction::Sent => "-->",
                Direction::Received => "<--",
            };
            Line::labelled(Label(arrow, DIM))
                .styled(BOLD, implementation)
                .text(" ")
                .text(&message.text)
        }
        Event::Interrupted => Line::labelled(Label("STOP", WARN))
            .text("interrupted; running the teardowns and stopping the servers"),
        _ => return None,
    })
}

pub(super) fn passed(cases: usize) -> Line {
    Line::labelled(Label("RUN", INFO))
        .text(format!("{} passed or skipped so far", count(cases, "case")))
}

fn server_line(server: &ServerRecord) -> Line {
    let (label, state) = server_state(server);
    let about = match (&server.status, &server.reason) {
        (ServerStatus::Ready, _) => server_facts(server),
        (_, Some(reason)) => reason.lines().next().unwrap_or(state).to_owned(),
        (_, None) => state.to_owned(),
    };
    Line::labelled(label)
        .styled(BOLD, &server.id)
        .text(": ")
        .clipped(PLAIN, about)
}

fn case_line(case: &Comparison, results: &[CaseResult]) -> Line {
    let label = case_label(case, results);
    let slowest = results.iter().map(|result| result.duration);
    let time = format!("[{:>5}] ", duration(slowest.fold(0.0, f64::max)));
    let mut line = Line::labelled(label)
        .styled(DIM, time)
        .text(clip(&case.case_id, 200));
    if label == Label::SKIP {
        let reason = results.iter().find_map(|result| result.error.as_deref());
        return line.text("   ").clipped(DIM, reason.unwrap_or_default());
    }
    let skipped = results.iter().filter(|of| of.status == Status::Skipped);
    let skipped: Vec<_> = skipped.map(|of| of.implementation.as_str()).collect();
    if results.iter().any(|result| result.status.fails()) {
        line = line.text("   ").append(statuses(results));
    } else if !skipped.is_empty() {
        line = line.styled(DIM, format!("   ({} skipped)", skipped.join(", ")));
    }
    match case.verdict {
        Verdict::Diverge if label == Label::DIFF => line.text("   ").text(split(&case.groups)),
        Verdict::Diverge => line.text("   (diverges)"),
        Verdict::Accepted => line.styled(DIM, "   (accepted difference)"),
        _ => line,
    }
}

#[cfg(test)]
mod tests {
    use mcp_parity_model::{Frame, Json, Revision, WireMessage};

    use super::*;

    /// A star marks the lines that are also printed above the bars.
    fn shown(event: Event<'_>) -> Option<String> {
        let star = if is_notable(event) { '*' } else { ' ' };
        Some(format!("{star}|{}\n", line(event)?.render(false)))
    }

    fn judged(verdict: Verdict, statuses: [Status; 2]) -> Option<String> {
        let mut comparison = Comparison::new("math", "add", &verdict.to_string());
        comparison.verdict = verdict;
        comparison.groups = vec![vec!["rust".into()], vec!["go".into()]];
        let results = ["rust", "go"]
            .into_iter()
            .zip(statuses)
            .map(|(id, status)| {
                let mut result = CaseResult::new("run", id, &comparison, status);
                result.duration = if id == "go" { 1250.0 } else { 3.0 };
                result.error = Some("needs `git`".into());
                result
            });
        shown(Event::CaseJudged {
            is_revised: false,
            comparison: &comparison,
            results: &Vec::from_iter(results),
        })
    }

    #[test]
    fn every_kind_of_line() {
        use Status::*;
        let implementation = "rust";
        let mut ready = ServerRecord::new("rust", "./server", ServerStatus::Ready);
        ready.server_info = Json::parse(r#"{"name":"a\u001b[2J","version":"1.0"}"#).ok();
        (ready.revision, ready.startup) = (Some(Revision::NEWEST), Some(12.4));
        let mut down = ServerRecord::new("go", "./server", ServerStatus::Unavailable);
        down.reason = Some("it exited with status 1\nand more".into());
        let message = &WireMessage::new(Direction::Received, &Frame::parse(b"{}\r\x07".into()));
        let lines = [
            shown(Event::Preparing { implementation }),
            shown(Event::Starting { implementation }),
            shown(Event::Server(&ready)),
            shown(Event::Server(&down)),
            shown(Event::Running {
                revision: ready.revision,
                cases: Some(7),
            }),
            shown(Event::Wire {
                implementation,
                message,
                id: None,
                method: None,
                is_refusal: false,
            }),
            judged(Verdict::Agree, [Passed, Passed]),
            judged(Verdict::Accepted, [Passed, Passed]),
            judged(Verdict::Diverge, [Passed, Passed]),
            judged(Verdict::Diverge, [Passed, Failed]),
            judged(Verdict::Unstable, [Passed, Passed]),
            judged(Verdict::NotCompared, [Error, Skipped]),
            judged(Verdict::NotCompared, [Passed, Skipped]),
            judged(Verdict::NotCompared, [Skipped, Skipped]),
            shown(Event::Interrupted),
        ];
        insta::assert_snapshot!(String::from_iter(lines.into_iter().flatten()));
    }
}
