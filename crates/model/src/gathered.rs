use serde::{Deserialize, Serialize};

/// Something that a step learns besides its reply. Each has a place in `$`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Gathered {
    Progress,
    Logs,
    /// The server's questions, by kind.
    Asked,
    Cancelled,
    Task,
    /// Whether the server granted a subscription.
    Granted,
    /// Whether a notification came that should not have.
    Heard,
    /// Whether a session ended in good order.
    Ended,
    /// What the server sent to its API. Null where that could not be seen.
    Requests,
}

impl Gathered {
    pub const ALL: &[Self] = &[
        Self::Progress,
        Self::Logs,
        Self::Asked,
        Self::Cancelled,
        Self::Task,
        Self::Granted,
        Self::Heard,
        Self::Ended,
        Self::Requests,
    ];

    pub fn key(self) -> &'static str {
        match self {
            Self::Progress => "progress",
            Self::Logs => "logs",
            Self::Asked => "asked",
            Self::Cancelled => "cancelled",
            Self::Task => "task",
            Self::Granted => "granted",
            Self::Heard => "heard",
            Self::Ended => "ended",
            Self::Requests => "requests",
        }
    }
}
