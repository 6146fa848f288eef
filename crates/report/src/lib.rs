//! Renders the events and reports of parity. It never judges: every verdict comes from the model.

mod accept;
mod alike;
mod badge;
mod causes;
mod ci;
mod format;
mod gate;
mod holders;
mod html;
mod inert;
mod json;
mod line;
mod load;
mod marks;
mod matcher;
mod own;
mod progress;
mod requests;
mod save;
mod table;
mod terminal;
mod text;
mod weight;

use std::io::{BufWriter, Write};

pub use accept::accept_entry;
pub use badge::{Badge, BadgeColour, Snippets, embeddable_url};
pub use ci::{cause_lines, write_annotations};
pub use format::Format;
pub use html::{SHARED_WEB_FILES, case_view, write_html};
pub use inert::{InertWriter, inert};
pub use json::write_json;
pub use load::{LoadError, load, read_json};
pub use progress::Progress;
pub use save::{SaveError, save, save_as};
pub use table::table;
pub use terminal::{write_cause, write_terminal};
pub use text::printable;

/// The colours and the type of the HTML report, for pages that go with it.
pub const BASE_STYLE: &str = include_str!("../web/base.css");

/// How much to tell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Detail {
    /// Also show what does not fail a run: cosmetic and accepted differences, notes, rule lists.
    pub verbose: bool,
}

impl Detail {
    pub fn new(verbose: bool) -> Self {
        Self { verbose }
    }
}

/// A large report is hundreds of megabytes, so the usual buffer would mean many system calls.
fn buffered(out: &mut dyn Write) -> BufWriter<&mut dyn Write> {
    BufWriter::with_capacity(64 * 1024, out)
}
