//! A line of styled text. All terminal output is built from these, so all of it is printable.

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
    pub(crate) const UNSURE: Self = Self("UNSURE", WARN);
    pub(crate) const WARNING: Self = Self("WARNING", WARN);
    pub(crate) const NOTE: Self = Self("NOTE", INFO);
    pub(crate) const COSMETIC: Self = Self("COSMETIC", INFO);
    pub(crate) const ACCEPTED: Self = Self("ACCEPTED", INFO);
    pub(crate) const STALE: Self = Self("STALE", BAD);
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Line(Vec<(Style, String)>);

impl Line {
    pub(crate) fn indented(columns: usize) -> Self {
        Self::default().pad_to(columns)
    }

    pub(crate) fn labelled(Label(word, style): Label) -> Self {
        let word = format!("{word:>0$}", MARGIN - 1);
        Self::default().styled(style.bold(), word).text(" ")
    }

    pub(crate) fn styled(mut self, style: Style, text: impl AsRef<str>) -> Self {
        if !text.as_ref().is_empty() {
            self.0.push((style, printable(text.as_ref()).into_owned()));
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

    pub(crate) fn append(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub(crate) fn pad_to(self, columns: usize) -> Self {
        let missing = columns.saturating_sub(self.width());
        self.text(" ".repeat(missing))
    }

    pub(crate) fn width(&self) -> usize {
        self.0.iter().map(|(_, text)| text.width()).sum()
    }

    /// The columns left in [`WIDTH`]; on a crowded line, still enough to say something.
    pub(crate) fn room(&self) -> usize {
        WIDTH.saturating_sub(self.width()).max(16)
    }

    pub(crate) fn render(&self, colour: bool) -> String {
        let spans = self.0.iter().map(|(style, text)| {
            let style = if colour { *style } else { PLAIN };
            format!("{style}{text}{style:#}")
        });
        spans.collect::<String>().trim_end_matches(' ').to_owned()
    }
}
