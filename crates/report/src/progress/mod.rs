//! Shows a run as it happens, on stderr.

mod bars;
mod lines;
mod screen;

use std::io::{self, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use mcp_parity_model::Event;

use crate::line::Line;
use crate::{Detail, inert};
use bars::Bars;

const COUNT_PERIOD: Duration = Duration::from_secs(5);

/// On a terminal, a bar for each implementation and a line for each case that goes wrong.
/// Elsewhere, lines for the servers' states and a count stand in for the bars. A closed stderr is ignored.
#[derive(Debug)]
pub struct Progress {
    detail: Detail,
    colour: bool,
    bars: Option<Bars>,
    /// How many cases are done, and when that was last said.
    done: Mutex<(usize, Instant)>,
}

impl Progress {
    pub fn new(detail: Detail) -> Self {
        let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        // Some CI systems lend a terminal, but keep every redraw in their log.
        let in_ci =
            std::env::var("CI").is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false"));
        Self {
            detail,
            colour,
            done: Mutex::new((0, Instant::now())),
            bars: Bars::on_stderr(colour).filter(|_| !in_ci),
        }
    }

    pub fn on_event(&self, event: Event<'_>) {
        self.bars.iter().for_each(|bars| bars.update(event));
        let line = match event {
            _ if self.detail.verbose || lines::is_notable(event) => lines::line(event),
            _ if self.bars.is_some() => None,
            Event::CaseJudged { is_revised, .. } => self.count(usize::from(!is_revised)),
            _ => lines::line(event),
        };
        let Some(line) = line else { return };
        let line = line.render(self.colour);
        let line = inert(&line);
        // Progress is a courtesy: the run goes on when nobody reads it.
        let _ = match self.bars.as_ref().filter(|bars| bars.are_shown()) {
            Some(bars) => bars.print_above(&line),
            None => io::stderr().write_all([&line, "\n"].concat().as_bytes()),
        };
    }

    fn count(&self, more: usize) -> Option<Line> {
        let (done, said) = &mut *self.done.lock().ok()?;
        *done += more;
        (said.elapsed() > COUNT_PERIOD).then(|| {
            *said = Instant::now();
            lines::passed(*done)
        })
    }

    /// Takes the bars off the screen. Call it before printing anything else.
    pub fn finish(&self) {
        if let Some(bars) = &self.bars {
            bars.clear();
        }
    }
}
