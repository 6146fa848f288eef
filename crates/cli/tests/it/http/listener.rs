//! A test server that runs on its own, as a deployed one does.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use tempfile::NamedTempFile;

use super::Received;
use crate::support::TEST_SERVER;

pub(crate) struct Listener {
    /// With no slash at its end.
    pub(crate) origin: String,
    process: Child,
    journal: NamedTempFile,
}

impl Listener {
    pub(crate) fn start(flags: &str) -> Self {
        let journal = NamedTempFile::new().unwrap();
        let mut process = Command::new(&*TEST_SERVER)
            .args(["--http", "0"])
            .args(shell_words::split(flags).unwrap())
            .env("PARITY_TEST_JOURNAL", journal.path())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap()).lines();
        let port = output.next().expect("the server prints its port").unwrap();
        Self {
            origin: format!("http://127.0.0.1:{port}"),
            process,
            journal,
        }
    }

    pub(super) fn received(&self) -> Vec<Received> {
        let journal = fs::read_to_string(&self.journal).unwrap();
        let entries = journal
            .lines()
            .filter_map(|line| line.strip_prefix("http "));
        entries.map(Received::parse).collect()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
