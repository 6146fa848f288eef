//! How a command ends, and why.

use serde::{Deserialize, Serialize};

use crate::Report;

/// How a command ends. When several apply, the greatest does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
#[non_exhaustive]
pub enum Exit {
    Success,
    /// Nothing differed or failed, but a part of the work was not checked.
    Incomplete,
    /// A failed case, a broken rule, a divergence or a stale `accept`.
    Failure,
    AuthorizationRequired,
    /// A server could not be prepared, started or reached, or a report could not be written.
    Unavailable,
    /// Bad input, or nothing was checked.
    Usage,
    Interrupted,
}

impl Exit {
    const CODES: [(Self, u8); 7] = [
        (Self::Success, 0),
        (Self::Incomplete, 5),
        (Self::Failure, 1),
        (Self::AuthorizationRequired, 4),
        (Self::Unavailable, 3),
        (Self::Usage, 2),
        (Self::Interrupted, 130),
    ];
}

impl From<Exit> for u8 {
    fn from(exit: Exit) -> Self {
        Exit::CODES[exit as usize].1
    }
}

impl TryFrom<u8> for Exit {
    type Error = String;

    fn try_from(code: u8) -> Result<Self, String> {
        let found = Self::CODES.iter().find(|(_, known)| *known == code);
        found
            .map(|(exit, _)| *exit)
            .ok_or_else(|| format!("{code} is not an exit code of parity"))
    }
}

/// Why a command does not end in success. The gravest comes last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ExitReason {
    /// The report has `gaps`.
    Incomplete,
    FailedCase,
    /// In a case, or between the servers' lists.
    Divergence,
    /// Under `--strict`, a tool that `diff` learnt nothing about.
    InconclusiveTool,
    BrokenRule,
    StaleAccept,
    /// A server started, but did not open a conversation as the protocol says.
    UnusableServer,
    /// A server is below the gate's thresholds.
    GateFailed,
    TooSlow,
    AuthorizationRequired,
    ReportNotSaved,
    /// A server or a service went down, and could not be started again.
    ServerLost,
    ServerUnavailable,
    NothingChecked,
    /// Something could not be judged, and a notice says what.
    NotJudged,
    TooLittleMeasured,
    Interrupted,
    /// One that a later release has stored.
    #[serde(other)]
    Unknown,
}

impl ExitReason {
    pub fn exit(self) -> Exit {
        use ExitReason::*;
        match self {
            FailedCase | Divergence | InconclusiveTool | BrokenRule | StaleAccept
            | UnusableServer | GateFailed | TooSlow | Unknown => Exit::Failure,
            Incomplete => Exit::Incomplete,
            AuthorizationRequired => Exit::AuthorizationRequired,
            ReportNotSaved | ServerLost | ServerUnavailable => Exit::Unavailable,
            NothingChecked | NotJudged | TooLittleMeasured => Exit::Usage,
            Interrupted => Exit::Interrupted,
        }
    }
}

impl Report {
    /// The one place that derives the exit code.
    pub fn set_exit_reasons(&mut self, reasons: impl IntoIterator<Item = ExitReason>) {
        self.exit_reasons = reasons.into_iter().collect();
        self.waive_gaps();
        if !self.gaps.is_empty() {
            self.exit_reasons.insert(ExitReason::Incomplete);
        }
        let exits = self.exit_reasons.iter().map(|reason| reason.exit());
        self.exit_code = exits.max().unwrap_or(Exit::Success);
    }

    pub fn add_exit_reason(&mut self, reason: ExitReason) {
        let earlier = std::mem::take(&mut self.exit_reasons);
        self.set_exit_reasons(earlier.into_iter().chain([reason]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exit_codes_keep_their_numbers_and_precedence() {
        let mut exits = [0, 1, 2, 3, 4, 5, 130].map(|code| Exit::try_from(code).unwrap());
        exits.sort();
        assert_eq!(exits.map(u8::from), [0, 5, 1, 4, 3, 2, 130]);
    }
}
