use std::fmt;
use std::path::Path;

use mcp_parity_model::{Exit, Report};
use mcp_parity_report::Detail;

use crate::Error;

/// What a suite or a conversation came to. It displays as the command's terminal report.
#[must_use = "a failure goes unnoticed without `assert_passed` or a look at the report"]
pub struct Run(pub(crate) Report);

impl Run {
    /// Whether the command would exit with 0: all ran, passed, kept to the protocol and agreed.
    pub fn passed(&self) -> bool {
        self.0.exit_code == Exit::Success
    }

    /// Panics with the terminal report, unless it [passed](Self::passed).
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.passed(), "the run did not pass\n{self}");
    }

    /// Every result, comparison and finding, with secrets removed.
    pub fn report(&self) -> &Report {
        &self.0
    }

    /// Writes `report.json` and `report.html` in a folder.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let saved = mcp_parity_report::save(&self.0, folder.as_ref());
        saved.map(drop).map_err(Error::new)
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut styled = Vec::new();
        mcp_parity_report::write_terminal(&self.0, Detail::default(), &mut styled)
            .map_err(|_| fmt::Error)?;
        anstream::adapter::strip_str(&String::from_utf8_lossy(&styled)).fmt(f)
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
