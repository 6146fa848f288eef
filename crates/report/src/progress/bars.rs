//! A bar for each implementation.

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use console::Term;
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use mcp_parity_model::{Event, ServerStatus};
use unicode_width::UnicodeWidthStr;

use super::screen::Screen;
use crate::line::{BAD, Line, MARGIN};
use crate::marks::server_state;
use crate::text::{clip, printable};

const TICK: Duration = Duration::from_millis(120);
const MAX_DRAWS_A_SECOND: u8 = 20;

#[derive(Debug)]
pub(super) struct Bars {
    screen: MultiProgress,
    colour: bool,
    rows: Mutex<Vec<ProgressRow>>,
}

#[derive(Debug)]
struct ProgressRow {
    id: String,
    bar: ProgressBar,
    failures: usize,
    doing: String,
    /// False for a server that will run no case; its row keeps saying why.
    usable: bool,
}

impl Bars {
    /// `None` if stderr is not a terminal that can redraw.
    pub(super) fn on_stderr(colour: bool) -> Option<Self> {
        if ProgressDrawTarget::stderr().is_hidden() {
            return None;
        }
        let screen = Box::new(Screen(Term::buffered_stderr()));
        let target = ProgressDrawTarget::term_like_with_hz(screen, MAX_DRAWS_A_SECOND);
        Some(Self::new(MultiProgress::with_draw_target(target), colour))
    }

    fn new(screen: MultiProgress, colour: bool) -> Self {
        Self {
            screen,
            colour,
            rows: Mutex::default(),
        }
    }

    pub(super) fn update(&self, event: Event<'_>) {
        match event {
            Event::Started { implementations } => self.add_rows(implementations),
            Event::Preparing { implementation } => self.tell(implementation, "preparing", |_| {}),
            Event::Starting { implementation } => self.tell(implementation, "starting", |_| {}),
            Event::Server(server) => self.tell(&server.id, server_state(server).1, |row| {
                row.usable = server.status == ServerStatus::Ready;
                if !row.usable {
                    row.bar.set_style(self.style(""));
                }
            }),
            Event::Running { cases, .. } if cases != Some(0) => self.begin_cases(cases),
            Event::Repeating { cases, .. } | Event::Measuring { cases, .. } => {
                self.begin_cases(Some(cases))
            }
            Event::CaseStarted {
                implementation,
                case_id,
            } => self.tell(implementation, case_id, |_| {}),
            Event::CaseFinished {
                implementation,
                failed,
            } => self.count(implementation, failed),
            Event::Interrupted => {
                for row in self.rows().iter_mut().filter(|row| row.usable) {
                    self.show(row, "stopping");
                }
            }
            _ => {}
        }
    }

    pub(super) fn are_shown(&self) -> bool {
        !self.rows().is_empty()
    }

    /// `MultiProgress::suspend` would do too, but it panics when the terminal is gone.
    pub(super) fn print_above(&self, line: &str) -> io::Result<()> {
        self.screen.println(line)
    }

    pub(super) fn clear(&self) {
        for row in self.rows().drain(..) {
            row.bar.finish_and_clear();
        }
    }

    fn add_rows(&self, ids: &[String]) {
        let widest = ids.iter().map(|id| id.width()).fold(MARGIN - 1, usize::max);
        *self.rows() = Vec::from_iter(ids.iter().map(|id| {
            let indent = " ".repeat(widest - id.width());
            let bar = ProgressBar::no_length()
                .with_style(self.style("{spinner} {elapsed:>3} "))
                .with_prefix(format!("{indent}{}", printable(id)))
                .with_message("waiting");
            let bar = self.screen.add(bar);
            bar.tick();
            bar.enable_steady_tick(TICK);
            ProgressRow {
                id: id.clone(),
                bar,
                failures: 0,
                doing: String::new(),
                usable: true,
            }
        }));
    }

    fn begin_cases(&self, cases: Option<usize>) {
        for row in self.rows().iter_mut().filter(|row| row.usable) {
            row.failures = 0;
            row.bar.reset();
            row.bar.set_length(cases.unwrap_or(0) as u64);
            row.bar.set_style(self.style(match (cases, self.colour) {
                (None, _) => "{spinner} {pos} ",
                (_, true) => "[{bar:20.cyan}] {pos:>3}/{len} ",
                (_, false) => "[{bar:20}] {pos:>3}/{len} ",
            }));
            self.show(row, "");
        }
    }

    fn count(&self, id: &str, failed: bool) {
        let mut rows = self.rows();
        if let Some(row) = rows.iter_mut().find(|row| row.id == id && row.usable) {
            row.failures += usize::from(failed);
            row.bar.inc(1);
            let is_done = row.bar.length() == Some(row.bar.position());
            if is_done || failed {
                // The next case may have started already.
                let doing = std::mem::take(&mut row.doing);
                self.show(row, if is_done { "done" } else { &doing });
            }
        }
    }

    fn tell(&self, id: &str, doing: &str, change: impl FnOnce(&mut ProgressRow)) {
        if let Some(row) = self.rows().iter_mut().find(|row| row.id == id) {
            change(row);
            self.show(row, doing);
        }
    }

    fn show(&self, row: &mut ProgressRow, doing: &str) {
        row.doing = clip(doing, 200);
        let mut line = Line::default();
        if row.failures > 0 {
            line = line.styled(BAD, format!("{} failed  ", row.failures));
        }
        let line = line.text(&row.doing);
        row.bar.set_message(line.render(self.colour));
    }

    /// The id, then `middle`, then as much of the message as the terminal has room for.
    fn style(&self, middle: &str) -> ProgressStyle {
        let id = if self.colour {
            "{prefix:.bold}"
        } else {
            "{prefix}"
        };
        ProgressStyle::with_template(&format!("{id} {middle}{{wide_msg}}"))
            .expect("the templates are constants")
            .progress_chars("=> ")
    }

    fn rows(&self) -> MutexGuard<'_, Vec<ProgressRow>> {
        self.rows.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use mcp_parity_model::ServerRecord;

    use super::*;

    #[test]
    fn each_bar_follows_its_own_implementation() {
        for colour in [false, true] {
            let hidden = MultiProgress::with_draw_target(ProgressDrawTarget::hidden());
            let bars = Bars::new(hidden, colour);
            let implementations = &["rust", "go"].map(String::from);
            let skipped = ServerRecord::new("go", "go run .", ServerStatus::Skipped);
            let finished = |implementation, failed| Event::CaseFinished {
                implementation,
                failed,
            };
            for event in [
                Event::Started { implementations },
                Event::Server(&skipped),
                Event::Running {
                    revision: None,
                    cases: Some(3),
                },
                finished("go", false),
                Event::CaseStarted {
                    implementation: "rust",
                    case_id: "a/\x1b[2J",
                },
                finished("rust", true),
            ] {
                bars.update(event);
            }
            let state = |row: &ProgressRow| {
                let message = anstream::adapter::strip_str(&row.bar.message()).to_string();
                format!("{} {message}", row.bar.position())
            };
            let states: Vec<_> = bars.rows().iter().map(state).collect();
            assert_eq!(states, [r"1 1 failed  a/\u001b[2J", "0 was skipped"]);
        }
    }
}
