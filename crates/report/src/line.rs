//! A line of styled text. All terminal output is built from these, so all of it is printable.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::text::{clip, printable};

/// The columns that output keeps to, except where cutting it would spoil a paste.
pub(crate) const WIDTH: usize = 100;
/// The column at which a labelled line's own text begins.
pub(crate) const MARGIN: usize = 9;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
pub(crate) const WARN: Style = AnsiColor::Yellow.on_default();
pub(crate) const DIFFERENT: Style = AnsiColor::Magenta.on_default();
pub(crate) const INFO: Style = AnsiColor::Cyan.on_default();

/// The word in the margin that says what a line is about.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Label(pub(crate) &'static str, pub(crate) Style);

impl Label {
    pub(crate) const PASS: Self = Self("PASS", GOOD);
    pub(crate) const FAIL: Self = Self("FAIL", BAD);
    pub(crate) const ERROR: Self = Self("ERROR", BAD);
    pub(crate) const SKIP: Self = Self("SKIP", WARN);
    pub(crate) const DIFF: Self = Self("DIFF", DIFFERENT);
    pub(crate) const UNSTABLE: Self = Self("UNSTABLE", DIFFERENT);
    pub(crate) const GAP: Self = Self("GAP", WARN);
    pub(crate) const UNSURE: Self = Self("UNSURE", WARN);
    pub(crate) const WARNING: Self = Self("WARNING", WARN);
    pub(crate) const NOTE: Self = Self("NOTE", INFO);
    pub(crate) const COSMETIC: Self = Self("COSMETIC", INFO);
    pub(crate) const ACCEPTED: Self = Self("ACCEPTED", INFO);
    pub(crate) const STALE: Self = Self("STALE", BAD);
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Line {
    text: String,
    /// Each style, and where in `text` it ends.
    spans: Vec<(Style, usize)>,
}

impl Line {
    pub(crate) fn indented(columns: usize) -> Self {
        Self::default().pad_to(columns)
    }

    pub(crate) fn labelled(Label(word, style): Label) -> Self {
        let mut text = String::with_capacity(WIDTH);
        text.extend((word.len()..MARGIN - 1).map(|_| ' '));
        text.push_str(word);
        let mut spans = Vec::with_capacity(4);
        spans.push((style.bold(), text.len()));
        Self { text, spans }.text(" ")
    }

    pub(crate) fn styled(mut self, style: Style, text: impl AsRef<str>) -> Self {
        if !text.as_ref().is_empty() {
            self.text.push_str(&printable(text.as_ref()));
            self.spans.push((style, self.text.len()));
        }
        self
    }

    pub(crate) fn text(self, text: impl AsRef<str>) -> Self {
        self.styled(PLAIN, text)
    }

    /// Adds as much of `text` as fits in [`WIDTH`].
    pub(crate) fn clipped(self, style: Style, text: impl AsRef<str>) -> Self {
        let text = clip(text.as_ref(), self.room());
        self.styled(style, text)
    }

    pub(crate) fn append(self, other: Self) -> Self {
        let pieces = other.pieces();
        pieces.fold(self, |line, (style, text)| line.styled(style, text))
    }

    pub(crate) fn pad_to(self, columns: usize) -> Self {
        let missing = columns.saturating_sub(self.width());
        self.text(" ".repeat(missing))
    }

    pub(crate) fn width(&self) -> usize {
        self.text.width()
    }

    /// The columns left in [`WIDTH`]; on a crowded line, still enough to say something.
    pub(crate) fn room(&self) -> usize {
        WIDTH.saturating_sub(self.width()).max(16)
    }

    pub(crate) fn render(self, colour: bool) -> String {
        let mut text = if colour { self.coloured() } else { self.text };
        text.truncate(text.trim_end_matches(' ').len());
        text
    }

    fn coloured(&self) -> String {
        let mut coloured = String::with_capacity(2 * self.text.len());
        for (style, text) in self.pieces() {
            let _ = write!(coloured, "{style}{text}{style:#}");
        }
        coloured
    }

    fn pieces(&self) -> impl Iterator<Item = (Style, &str)> {
        self.spans.iter().scan(0, |start, &(style, end)| {
            Some((style, &self.text[std::mem::replace(start, end)..end]))
        })
    }
}
