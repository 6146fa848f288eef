use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::{Deserialize, Serialize};

use crate::{excerpt, inert};

/// A saved report may hold a line of any length.
const MAX_SHOWN_CHARS: usize = 400;

/// A place in a file that the user wrote. It carries its line, so that a saved report can quote it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Position {
    /// Relative to the current folder where possible.
    pub file: Arc<str>,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// The line, without its ending.
    pub text: Arc<str>,
}

impl Position {
    pub fn new(file: Arc<str>, line: u32, column: u32, text: Arc<str>) -> Self {
        Self {
            file,
            line,
            column,
            text,
        }
    }

    /// The place and its line, with a caret, as a compiler shows them. It is safe to print, and a
    /// long line is cut to `width` columns around the caret.
    pub fn excerpt(&self, width: usize) -> String {
        let (file, line) = (inert(&self.file), self.line as usize);
        let text = inert(&excerpt(&self.text, MAX_SHOWN_CHARS));
        let mut starts = text.char_indices().map(|(at, _)| at).chain([text.len()]);
        let caret = starts.nth(self.column.saturating_sub(1) as usize);
        let group = Group::with_level(Level::ERROR);
        let group = match caret.filter(|_| !text.trim().is_empty()) {
            Some(at) => {
                let snippet = Snippet::source(&text).path(&file).line_start(line);
                group.element(snippet.annotation(AnnotationKind::Primary.span(at..at)))
            }
            None => group.element(
                Origin::path(&file)
                    .line(line)
                    .char_column(self.column as usize),
            ),
        };
        Renderer::plain().term_width(width).render(&[group])
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::is_unsafe_to_print;

    #[test]
    fn an_excerpt_names_its_place_and_is_inert_wherever_the_caret_is() {
        let hostile = "é日\x1b[2J\u{9b}\u{202e}\t\r\ne\u{301}👩\u{200d}👧 ".repeat(30);
        for text in [hostile, " ".repeat(90) + &"日".repeat(90), String::new()] {
            for column in 1..600 {
                let at = Position::new("a\x1b.yaml".into(), 12, column, text.as_str().into());
                let shown = at.excerpt(80);
                let first = shown.lines().next().unwrap().trim();
                assert_eq!(first, format!("--> a\u{fffd}.yaml:12:{column}"));
                assert!(shown.lines().count() <= 4, "{shown}");
                assert!(!shown.replace('\n', "").contains(is_unsafe_to_print));
            }
        }
    }
}
