use mcp_parity_model::{Exit, Level, Report, ServerStatus};
use mcp_parity_report::{Badge, BadgeColour};
use serde::Serialize;

/// What a validation of one server comes to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Grade {
    Passed,
    Warnings,
    Failed,
    /// It answered by asking for authorization.
    Unverified,
    Unreachable,
    Unchecked,
}

impl Grade {
    pub(crate) const ALL: &[Self] = &[
        Self::Passed,
        Self::Warnings,
        Self::Failed,
        Self::Unverified,
        Self::Unreachable,
        Self::Unchecked,
    ];

    pub(crate) fn of(report: &Report) -> Self {
        let has = |status| report.servers().any(|server| server.status == status);
        let gravest = report.findings.iter().map(|finding| finding.level).max();
        let is_faulty = gravest == Some(Level::Error) || has(ServerStatus::Broken);
        match report.exit_code {
            Exit::Success if gravest == Some(Level::Warning) => Self::Warnings,
            Exit::Success => Self::Passed,
            Exit::Failure => Self::Failed,
            // What it did wrong before it went away, or asked for credentials, stands.
            Exit::Unavailable | Exit::AuthorizationRequired
                if is_faulty && has(ServerStatus::Ready) =>
            {
                Self::Failed
            }
            Exit::AuthorizationRequired => Self::Unverified,
            Exit::Unavailable => Self::Unreachable,
            _ => Self::Unchecked,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Warnings => "passed with warnings",
            Self::Failed => "failed",
            Self::Unverified => "reachable, unverified",
            Self::Unreachable => "unreachable",
            Self::Unchecked => "not checked",
        }
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Passed => "What was put to the test gave no error and no warning.",
            Self::Warnings => "It does what the protocol requires, but not all that it recommends.",
            Self::Failed => "It broke a requirement of the protocol, crashed or hung.",
            Self::Unverified => "It asks for authorization, so what it serves was not checked.",
            Self::Unreachable => "It could not be prepared, started or reached.",
            Self::Unchecked => "It was skipped, so nothing is known of it.",
        }
    }

    pub(crate) fn badge(self) -> Badge {
        let tone = match self {
            Self::Passed => BadgeColour::Good,
            Self::Warnings => BadgeColour::Warn,
            Self::Failed | Self::Unreachable => BadgeColour::Bad,
            Self::Unverified => BadgeColour::Locked,
            Self::Unchecked => BadgeColour::Unknown,
        };
        Badge::new("MCP protocol", self.words(), tone)
    }
}
