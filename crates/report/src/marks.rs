//! The words and signs for statuses, shared by the progress output and the report.

use mcp_parity_model::{CaseResult, Comparison, Json, ServerRecord, ServerStatus, Status, Verdict};

use crate::line::{BAD, GOOD, Label, Line, WARN};
use crate::text::{clip, count, duration};

/// The gravest thing about a case.
pub(crate) fn case_label(case: &Comparison, results: &[CaseResult]) -> Label {
    let any = |status| results.iter().any(|result| result.status == status);
    match case.verdict {
        _ if any(Status::Failed) => Label::FAIL,
        Verdict::Diverge => Label::DIFF,
        Verdict::Unstable => Label::UNSTABLE,
        _ if any(Status::Error) => Label::ERROR,
        Verdict::Inconclusive => Label::UNSURE,
        _ if any(Status::Passed) => Label::PASS,
        _ => Label::SKIP,
    }
}

/// "rust ✓  python ✗  go skipped"; nothing for a lone implementation.
pub(crate) fn statuses(results: &[CaseResult]) -> Line {
    if results.len() < 2 {
        return Line::default();
    }
    let marks = results.iter().enumerate();
    marks.fold(Line::default(), |line, (index, result)| {
        let (style, mark) = match result.status {
            Status::Passed => (GOOD, "✓"),
            Status::Failed => (BAD, "✗"),
            Status::Skipped => (WARN, "skipped"),
            _ => (BAD, "error"),
        };
        let gap = if index == 0 { "" } else { "  " };
        line.text(format!("{gap}{} ", result.implementation))
            .styled(style, mark)
    })
}

/// "rust, go ≠ python".
pub(crate) fn split(groups: &[Vec<String>]) -> String {
    let groups: Vec<_> = groups.iter().map(|group| group.join(", ")).collect();
    groups.join(" ≠ ")
}

/// A server's label, and the words that follow its id.
pub(crate) fn server_state(server: &ServerRecord) -> (Label, &'static str) {
    match server.status {
        ServerStatus::Ready => (Label("READY", GOOD), "is ready"),
        ServerStatus::Skipped => (Label::SKIP, "was skipped"),
        ServerStatus::Unauthorized => (Label::ERROR, "wants authorization"),
        ServerStatus::Broken => (Label::ERROR, "started, but is not usable"),
        _ => (Label::ERROR, "is not available"),
    }
}

/// "files 1.2.0", from a server's `serverInfo`.
pub(crate) fn identity(info: Option<&Json>) -> Option<String> {
    let parts = [("name", 40), ("version", 20)].into_iter();
    let parts = parts.filter_map(|(key, columns)| Some(clip(info?.str_at(key)?, columns)));
    Some(Vec::from_iter(parts).join(" ")).filter(|text| !text.trim().is_empty())
}

/// "files 1.2.0, MCP 2025-11-25, 18 tools, started in 40ms".
pub(crate) fn server_facts(server: &ServerRecord) -> String {
    let facts = [
        identity(server.server_info.as_ref()),
        server.revision.map(|revision| format!("MCP {revision}")),
        server
            .transport
            .map(|transport| format!("over {transport}")),
        Some(count(server.tools.len(), "tool")),
        server
            .startup
            .map(|time| format!("started in {}", duration(time))),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
