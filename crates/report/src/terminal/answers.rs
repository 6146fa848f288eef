//! What each server answered to a single call, side by side.

use mcp_parity_model::{Json, Observation, Outcome};
use unicode_width::UnicodeWidthStr;

use super::cases::{self, CaseBlock};
use super::page::{INDENT, TerminalPage};
use crate::alike::group_by;
use crate::line::{BOLD, DIM, INFO, Label, Line, WIDTH};
use crate::text::{count, printable, rows};

const GAP: &str = " │ ";
/// Narrower columns are hard to read, so more answers than fit go below.
const MAX_COLUMNS: usize = 3;

pub(super) fn write(page: &mut TerminalPage, case: &CaseBlock<'_>) {
    let seen = case.results.iter().filter_map(|result| {
        let id = result.implementation.as_str();
        Some((id, case.observation(id, Some(0))?))
    });
    let seen: Vec<_> = seen.collect();
    let Some((_, first)) = seen.first() else {
        return;
    };
    page.heading(Label("CALL", INFO), &case.title, Line::default());
    page.data("sent", &cases::request(first).unwrap_or_default());
    let answers = seen
        .iter()
        .map(|(id, seen)| (*id, seen.outcome, body(seen)));
    let answers = group_by(answers, |(_, outcome, body)| (*outcome, body.clone()));
    let across = answers.len().div_ceil(answers.len().div_ceil(MAX_COLUMNS));
    let room = (WIDTH - INDENT + GAP.width()) / across - GAP.width();
    for band in answers.chunks(across) {
        let columns = band.iter().map(|alike| {
            let ids = Vec::from_iter(alike.iter().map(|(id, ..)| *id)).join(", ");
            let (_, outcome, body) = &alike[0];
            let heading = rows(&format!("{ids}: {outcome}"), room, 4).into_iter();
            let heading = heading.map(|row| Line::default().styled(BOLD, row));
            Vec::from_iter(heading.chain(fitted(body, room, page.limit(60))))
        });
        let columns: Vec<_> = columns.collect();
        page.blank();
        for index in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
            let mut line = Line::indented(INDENT);
            for (position, column) in columns.iter().enumerate() {
                if position > 0 {
                    let edge = INDENT + position * (room + GAP.width()) - GAP.width();
                    line = line.pad_to(edge).styled(DIM, GAP);
                }
                line = line.append(column.get(index).cloned().unwrap_or_default());
            }
            page.push(line);
        }
    }
}

/// The text, whatever else the reply holds, and the files that the call changed.
fn body(seen: &Observation) -> String {
    let mut parts = Vec::from_iter(seen.detail.clone());
    let text = seen.text();
    let parsed = text.as_deref().and_then(|text| Json::parse(text).ok());
    parts.extend(match parsed {
        Some(tree @ (Json::Object(_) | Json::Array(_))) => Some(format!("{tree:#}")),
        _ => text,
    });
    let result = seen.result.as_ref();
    let blocks = result.into_iter().flat_map(|r| r.items_at("content"));
    let others = blocks.filter(|block| block.str_at("text").is_none());
    parts.extend(others.map(Json::to_string));
    let structured = result.and_then(|result| result.get("structuredContent"));
    let structured =
        structured.filter(|value| seen.text().is_none() || seen.json().as_ref() != Some(value));
    parts.extend(structured.map(|value| format!("structuredContent {value:#}")));
    parts.extend(seen.error.iter().map(|error| format!("{error:#}")));
    if parts.is_empty() || seen.outcome == Outcome::Malformed {
        parts.extend(result.map(|result| format!("{result:#}")));
    }
    let files = seen.files.keys();
    parts.extend(files.map(|path| format!("changed {}", printable(path))));
    parts.extend(
        crate::requests::lines(seen)
            .iter()
            .map(|line| format!("upstream {line}")),
    );
    parts.join("\n")
}

fn fitted(body: &str, room: usize, most: usize) -> Vec<Line> {
    let (mut fitted, mut lines) = (Vec::new(), body.split('\n'));
    while fitted.len() < most
        && let Some(line) = lines.next()
    {
        let rows = rows(line, room, most - fitted.len()).into_iter();
        fitted.extend(rows.map(|row| Line::default().text(row)));
    }
    let rest = Some(lines.count()).filter(|rest| *rest > 0);
    let rest = rest.map(|rest| format!("… {} (--json)", count(rest, "more line")));
    fitted.extend(rest.map(|rest| Line::default().styled(DIM, rest)));
    fitted
}
