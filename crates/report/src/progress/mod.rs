//! Shows a run as it happens, on stderr.

mod bars;
mod lines;
mod screen;

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use mcp_parity_model::Event;

use crate::{Detail, inert};
use bars::Bars;

/// On a terminal, a bar for each implementation and a line for each case that goes wrong.
/// Elsewhere, a line for each server state and each case. A closed stderr is ignored.
#[derive(Debug)]
pub struct Progress {
    detail: Detail,
    colour: bool,
    bars: Option<Bars>,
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
            bars: Bars::on_stderr(colour).filter(|_| !in_ci),
        }
    }

    pub fn on_event(&self, event: Event<'_>) {
        if let Some(bars) = &self.bars {
            bars.update(event);
            if !self.detail.verbose && !lines::is_notable(event) {
                return;
            }
        }
        let Some(line) = lines::line(event) else {
            return;
        };
        let line = line.render(self.colour);
        let line = inert(&line);
        // Progress is a courtesy: the run goes on when nobody reads it.
        let _ = match self.bars.as_ref().filter(|bars| bars.are_shown()) {
            Some(bars) => bars.print_above(&line),
            None => io::stderr().write_all([&line, "\n"].concat().as_bytes()),
        };
    }

    /// Takes the bars off the screen. Call it before printing anything else.
    pub fn finish(&self) {
        if let Some(bars) = &self.bars {
            bars.clear();
        }
    }
}
