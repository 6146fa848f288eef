//! Edits the `accept` list in the text of a config. Lines are only added or removed, so comments
//! and layout stay. Each edit is checked by reading the result.

use std::ops::Range;

use mcp_parity_model::yaml::{entry, flow_item, item};
use mcp_parity_model::{Accept, Json};

use crate::accept_entries;

const WIDTH: usize = 110;

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

fn is_item(line: &str) -> bool {
    line.split_whitespace().next() == Some("-")
}

/// The line at `start`, up to the last line of content that `belongs` to it.
fn extent(lines: &[&str], start: usize, belongs: impl Fn(&str) -> bool) -> Range<usize> {
    let rest = lines
        .iter()
        .enumerate()
        .skip(start + 1)
        .filter(|(_, line)| is_content(line));
    start
        ..rest
            .take_while(|(_, line)| belongs(line))
            .last()
            .map_or(start, |(index, _)| index)
            + 1
}

/// The lines of `accept:` and its items.
fn list(lines: &[&str]) -> Option<Range<usize>> {
    let key = lines
        .iter()
        .position(|line| line.trim_start_matches('\u{feff}').starts_with("accept:"))?;
    Some(extent(lines, key, |line| indent(line) > 0 || is_item(line)))
}

/// One key a line, and one line or a few for each of its `differences`.
fn as_item(new: &Json, margin: usize) -> String {
    let members = new
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| match value {
            Json::Array(all) if key == "differences" => {
                let lines = all
                    .iter()
                    .flat_map(|one| flow_item(one, WIDTH - margin))
                    .map(|line| format!("{:1$}{line}\n", "", margin + 4));
                format!(
                    "{:1$}differences:\n{2}",
                    "",
                    margin + 2,
                    String::from_iter(lines)
                )
            }
            _ => entry(key, value, margin + 2),
        });
    item(&String::from_iter(members), margin)
}

/// With the `entries` at the end of the list. None if the list is written in a way that this cannot extend.
pub fn with_entries(text: &str, entries: &[Json]) -> Option<String> {
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let items = |margin| String::from_iter(entries.iter().map(|new| as_item(new, margin)));
    let (mut before, added, after) = match list(&lines) {
        None => (
            text.to_owned(),
            format!("\naccept:\n{}", items(2)),
            String::new(),
        ),
        Some(range) => match lines[range.clone()].iter().find(|line| is_item(line)) {
            Some(first) => (
                lines[..range.end].concat(),
                items(indent(first)),
                lines[range.end..].concat(),
            ),
            None if lines[range.start].contains("[]")
                || range.len() == 1 && !lines[range.start].contains(['[', '{', '*']) =>
            {
                let key = lines[range.start].replacen(" []", "", 1);
                (
                    lines[..range.start].concat() + &key,
                    items(2),
                    lines[range.end..].concat(),
                )
            }
            None => {
                let start = lines[..range.start].concat().len();
                let (head, tail) = text.split_at(start + lines[range].concat().find('[')? + 1);
                let flow = String::from_iter(
                    entries
                        .iter()
                        .map(|new| format!("\n  {},", &flow_item(new, usize::MAX)[0][2..])),
                );
                return checked(format!("{head}{flow}\n  {tail}"), text, &items(2));
            }
        },
    };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if !before.is_empty() && !before.ends_with('\n') {
        before += newline;
    }
    checked(
        before + &added.replace('\n', newline) + &after,
        text,
        &items(2),
    )
}

fn checked(edited: String, original: &str, items: &str) -> Option<String> {
    let wanted = [
        accept_entries(original.to_owned()),
        accept_entries(format!("accept:\n{items}")),
    ]
    .concat();
    let found = accept_entries(edited.clone());
    (found.len() == wanted.len()
        && wanted
            .iter()
            .all(|one| found.iter().any(|other| other.is_like(one))))
    .then_some(edited)
}

/// Without the items that the `entries` stand in. An empty list goes too. None if they share lines with others.
pub fn without_entries(text: &str, entries: &[&Accept]) -> Option<String> {
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let (list, mut removed) = (list(&lines)?, vec![false; lines.len()]);
    let margin = indent(lines[list.clone()].iter().find(|line| is_item(line))?);
    for entry in entries {
        let line = entry.position.as_ref()?.line as usize;
        let start = lines
            .get(..line)?
            .iter()
            .rposition(|line| is_item(line) && indent(line) == margin)?;
        removed[extent(&lines, start, |line| indent(line) > margin)].fill(true);
    }
    removed[list.start] = list
        .clone()
        .skip(1)
        .all(|index| removed[index] || !is_content(lines[index]));
    if removed[list.start] && list.end == lines.len() && list.start > 0 {
        removed[list.start - 1] = lines[list.start - 1].trim().is_empty();
    }
    let edited = String::from_iter(
        lines
            .iter()
            .zip(removed)
            .filter(|(_, is_removed)| !is_removed)
            .map(|(line, _)| *line),
    );
    (accept_entries(edited.clone()).len() + entries.len() == accept_entries(text.to_owned()).len())
        .then_some(edited)
}
