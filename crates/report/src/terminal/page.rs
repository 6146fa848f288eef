//! The pieces that the blocks of the terminal report are made of.

use anstyle::Style;
use mcp_parity_model::{Direction, Position, WireMessage};

use crate::Detail;
use crate::line::{BOLD, DIM, INFO, Label, Line, MARGIN, PLAIN, WIDTH};
use crate::text::{clip, count, rows, wrap};

/// Where the text of a block begins.
pub(super) const INDENT: usize = 5;
/// Where the text of a note begins.
const NOTE_COLUMN: usize = INDENT + 12;

pub(super) struct TerminalPage {
    pub(super) verbose: bool,
    pub(super) lines: Vec<Line>,
}

impl TerminalPage {
    pub(super) fn new(detail: Detail) -> Self {
        Self {
            verbose: detail.verbose,
            lines: Vec::new(),
        }
    }

    pub(super) fn push(&mut self, line: Line) {
        self.lines.push(line);
    }

    pub(super) fn blank(&mut self) {
        self.push(Line::default());
    }

    /// How many of something to show: `--verbose` shows five times as many.
    pub(super) fn limit(&self, usual: usize) -> usize {
        if self.verbose { 5 * usual } else { usual }
    }

    /// Writes a section's blocks. Without `--verbose` a flood is cut short, and counted.
    pub(super) fn blocks<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        let shown = if self.verbose { usize::MAX } else { 50 };
        items.iter().take(shown).for_each(|item| write(self, item));
        if items.len() > shown {
            let more = items.len() - shown;
            self.blank();
            self.push(
                Line::indented(INDENT).text(format!("… and {more} more; --verbose shows all")),
            );
        }
    }

    /// Opens a block. What does not fit beside the title goes below it.
    pub(super) fn heading(&mut self, label: Label, title: &str, aside: Line) {
        self.blank();
        self.prose(Line::labelled(label), BOLD, title);
        let title = self.lines.pop().unwrap_or_default();
        if aside.width() == 0 || title.width() + 3 + aside.width() <= WIDTH {
            self.push(title.text("   ").append(aside));
        } else {
            self.push(title);
            self.push(Line::indented(MARGIN).append(aside));
        }
    }

    /// Sentences after `lead`, wrapped and bounded.
    pub(super) fn prose(&mut self, lead: Line, style: Style, text: &str) {
        let rows = wrap(text, lead.room(), self.limit(8));
        self.hang(lead, style, rows);
    }

    /// A message after `lead`; below it, if a long lead would squeeze it.
    pub(super) fn sentence(&mut self, lead: Line, text: &str) {
        if lead.width() <= NOTE_COLUMN || clip(text, lead.room()) == text {
            self.prose(lead, PLAIN, text);
        } else {
            self.push(lead);
            self.prose(Line::indented(INDENT + 2), PLAIN, text);
        }
    }

    /// The first row after `lead`, and the others below it.
    pub(super) fn hang(&mut self, lead: Line, style: Style, rows: Vec<String>) {
        let indent = Line::indented(lead.width());
        let mut rows = rows.into_iter();
        self.push(lead.styled(style, rows.next().unwrap_or_default()));
        self.lines
            .extend(rows.map(|row| indent.clone().styled(style, row)));
    }

    pub(super) fn note(&mut self, key: &str, text: &str) {
        self.prose(note_lead(key), PLAIN, text);
    }

    /// A note that holds JSON, or other text with no good place to break.
    pub(super) fn data(&mut self, key: &str, text: &str) {
        let rows = rows(text, WIDTH - NOTE_COLUMN, self.limit(2));
        self.hang(note_lead(key), PLAIN, rows);
    }

    /// A note that is never wrapped, so that it can be pasted.
    pub(super) fn unbroken(&mut self, key: &str, text: &str) {
        self.push(note_lead(key).text(text));
    }

    pub(super) fn rerun(&mut self, command: Option<&str>) {
        if let Some(command) = command {
            self.unbroken("rerun", command);
        }
    }

    /// The other places where the same happened.
    pub(super) fn also(&mut self, noun: &str, places: &[String]) {
        if places.is_empty() {
            return;
        }
        let shown = places.iter().take(self.limit(3));
        let mut list: Vec<_> = shown
            .map(|place| clip(place, WIDTH - NOTE_COLUMN))
            .collect();
        if list.len() < places.len() {
            list.push("…".to_owned());
        }
        if places.len() > 1 {
            list.insert(
                0,
                format!("{}:", count(places.len(), &format!("more {noun}"))),
            );
        }
        self.hang(note_lead("also in"), PLAIN, list);
    }

    /// The last lines, where a dying server says why.
    pub(super) fn stderr(&mut self, text: Option<&str>) {
        let lines: Vec<_> = text.unwrap_or_default().trim_end().lines().collect();
        let left_out = lines.len().saturating_sub(self.limit(12));
        let earlier = (left_out > 0).then(|| format!("… {}", count(left_out, "earlier line")));
        let kept = lines[left_out..]
            .iter()
            .flat_map(|line| rows(&line.replace('\t', "    "), WIDTH - NOTE_COLUMN, 3));
        if !lines.is_empty() {
            let rows = earlier.into_iter().chain(kept).collect();
            self.hang(note_lead("stderr"), PLAIN, rows);
        }
    }

    /// The last few messages.
    pub(super) fn wire(&mut self, messages: &[WireMessage]) {
        for message in &messages[messages.len().saturating_sub(self.limit(4))..] {
            let key = match message.direction {
                Direction::Sent => "sent",
                Direction::Received => "received",
            };
            self.data(key, &message.text);
        }
    }

    /// The line that the user wrote, with a caret under the place.
    pub(super) fn source(&mut self, position: Option<&Position>) {
        let Some(position) = position else { return };
        // Indented so that the bar after the line number is in the same column in every block.
        let indent = (INDENT - 1).saturating_sub(position.line.to_string().len());
        let excerpt = position.excerpt(WIDTH - indent);
        for row in excerpt.lines().filter(|row| row.trim() != "|") {
            let (gutter, text) = row.split_at(row.find(['>', '|']).map_or(0, |end| end + 1));
            let style = if text.trim() == "^" { BOLD } else { PLAIN };
            let line = Line::indented(indent).styled(INFO, gutter);
            self.push(line.styled(style, text));
        }
    }
}

fn note_lead(key: &str) -> Line {
    Line::indented(INDENT)
        .styled(DIM, "= ")
        .styled(BOLD, key)
        .text(" ")
        .pad_to(NOTE_COLUMN)
}
