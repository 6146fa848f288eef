//! The command line.

use std::ffi::OsString;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Parser;

use crate::fault::Fault;
use crate::http::HttpOptions;
use crate::rpc::{REVISIONS, STATELESS};

/// An MCP server that misbehaves on request.
///
/// It appends "start PID", "child PID", "read MESSAGE" and "http REQUEST" lines to the file that
/// the variable PARITY_TEST_JOURNAL names.
#[derive(Debug, Parser)]
#[command(name = "parity-test-server")]
pub(crate) struct Options {
    /// The revisions to speak
    #[arg(long, value_delimiter = ',', value_parser = REVISIONS, default_values = REVISIONS)]
    revisions: Vec<String>,
    /// Offer neither resources nor prompts
    #[arg(long)]
    pub(crate) tools_only: bool,
    /// Offer subscriptions, completions, tasks, and the tools `log`, `stall` and `change`
    #[arg(long)]
    pub(crate) scenarios: bool,
    /// Items on each page of a list
    #[arg(long, default_value = "8")]
    pub(crate) page_size: NonZeroUsize,
    /// Wait before each page of a list
    #[arg(long, value_name = "MS", default_value_t = 0)]
    pub(crate) page_delay: u64,
    /// The levels of a reply under `deep-nesting`
    #[arg(long, default_value_t = 100_000)]
    pub(crate) depth: usize,
    /// Give `echo` this schema for its input and its structured output
    #[arg(long, value_name = "JSON", value_parser = |text: &str| text.parse::<serde_json::Value>())]
    pub(crate) echo_schema: Option<serde_json::Value>,
    /// The folder that the file tools resolve relative paths in
    #[arg(long, default_value = ".")]
    pub(crate) root: PathBuf,
    /// Let `variants.NAME` of a call replace its arguments, and with `tool`, its tool
    #[arg(long, value_name = "NAME")]
    pub(crate) variant: Option<String>,
    /// Spell a tool differently
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    pub(crate) rename_tool: Vec<(String, String)>,
    /// Spell an argument of every tool differently
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    pub(crate) rename_arg: Vec<(String, String)>,
    /// Make an argument of every tool required
    #[arg(long, value_name = "ARG")]
    pub(crate) require: Vec<String>,
    /// Lack these tools
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    pub(crate) without: Vec<String>,
    /// Wait before reading the first message
    #[arg(long, value_name = "MS", default_value_t = 0)]
    pub(crate) start_delay: u64,
    #[arg(skip = std::env::var_os("PARITY_TEST_JOURNAL"))]
    journal: Option<OsString>,
    /// Misbehave in these ways
    #[arg(long = "fault", value_name = "NAME", value_delimiter = ',')]
    faults: Vec<Fault>,
    /// Spoil only the replies to this method
    #[arg(long, value_name = "METHOD")]
    only: Option<String>,
    #[command(flatten)]
    pub(crate) http: HttpOptions,
}

impl Options {
    pub(crate) fn has(&self, fault: Fault) -> bool {
        self.faults.contains(&fault)
    }

    /// Whether the fault applies to a reply to that method.
    pub(crate) fn spoils(&self, fault: Fault, method: &str) -> bool {
        self.has(fault) && self.only.as_ref().is_none_or(|only| only == method)
    }

    pub(crate) fn speaks(&self, revision: &str) -> bool {
        let predates = self.faults.iter().any(|fault| fault.predates_discovery());
        self.revisions.iter().any(|known| known == revision) && !(predates && revision == STATELESS)
    }

    /// Newest first.
    pub(crate) fn revisions(&self) -> impl Iterator<Item = &'static str> {
        let known = REVISIONS.into_iter().rev();
        known.filter(|revision| self.speaks(revision))
    }

    pub(crate) fn record(&self, event: &str, detail: impl std::fmt::Display) -> io::Result<()> {
        let Some(path) = &self.journal else {
            return Ok(());
        };
        let mut file = OpenOptions::new().create(true).append(true).open(path)?;
        // One write, so that the lines of several processes do not mix.
        file.write_all(format!("{event} {detail}\n").as_bytes())
    }
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (old, new) = text.split_once('=').ok_or("expected OLD=NEW")?;
    Ok((old.to_owned(), new.to_owned()))
}
