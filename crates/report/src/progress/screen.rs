//! The terminal that the bars are drawn on.

use std::io;

use console::Term;
use indicatif::TermLike;

/// Stderr, with the cursor left at the start of the last bar. At its end, where indicatif leaves
/// it, the `^C` that a terminal echoes would begin a new line, and the top bar never be erased.
#[derive(Debug)]
pub(super) struct Screen(pub(super) Term);

impl TermLike for Screen {
    fn flush(&self) -> io::Result<()> {
        self.0.write_str("\r")?;
        self.0.flush()
    }

    fn width(&self) -> u16 {
        self.0.width()
    }

    fn height(&self) -> u16 {
        self.0.height()
    }

    fn move_cursor_up(&self, lines: usize) -> io::Result<()> {
        self.0.move_cursor_up(lines)
    }

    fn move_cursor_down(&self, lines: usize) -> io::Result<()> {
        self.0.move_cursor_down(lines)
    }

    fn move_cursor_right(&self, columns: usize) -> io::Result<()> {
        self.0.move_cursor_right(columns)
    }

    fn move_cursor_left(&self, columns: usize) -> io::Result<()> {
        self.0.move_cursor_left(columns)
    }

    fn write_line(&self, line: &str) -> io::Result<()> {
        self.0.write_line(line)
    }

    fn write_str(&self, text: &str) -> io::Result<()> {
        self.0.write_str(text)
    }

    fn clear_line(&self) -> io::Result<()> {
        self.0.clear_line()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use indicatif::{ProgressBar, ProgressDrawTarget};

    use super::*;

    #[test]
    fn a_bar_leaves_the_cursor_at_its_start() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let term = Term::read_write_pair(file.reopen().unwrap(), file.reopen().unwrap());
        let target = ProgressDrawTarget::term_like(Box::new(Screen(term)));
        let bar = ProgressBar::with_draw_target(Some(7), target);
        bar.tick();
        let drawn = std::fs::read_to_string(&file).unwrap();
        assert!(drawn.contains("0/7") && drawn.ends_with('\r'), "{drawn:?}");
    }
}
