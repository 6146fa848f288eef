use std::io;

use mcp_parity_gate::history::Error as HistoryError;
use mcp_parity_model::{Exit, nearest};
use mcp_parity_protocol::auth::Error as OAuthError;
use mcp_parity_runner::SettingsError;
use mcp_parity_secrets::Secrets;
use mcp_parity_spec::Mistakes;

/// Why a command did not get as far as a report.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("error: {}", redacted(.0))]
    Usage(String),
    #[error("{}", redacted(.0))]
    Mistakes(#[from] Mistakes),
    #[error("error: {}", redacted(.0))]
    Settings(#[from] SettingsError),
    #[error("error: {}", redacted(.0))]
    System(#[from] io::Error),
    #[error("error: {}", redacted(.0))]
    OAuth(#[from] OAuthError),
    #[error("error: {}", redacted(.0))]
    History(#[from] HistoryError),
    #[error("interrupted")]
    Interrupted,
}

/// A problem may quote the command line or a config, and no session is there to redact it.
fn redacted(problem: &impl ToString) -> String {
    let secrets = Secrets::default();
    let arguments = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    secrets.add_arguments(&Vec::from_iter(arguments), ".".as_ref());
    secrets.add_environment();
    secrets.removed(&problem.to_string())
}

impl From<mcp_parity_base::Error> for Problem {
    fn from(error: mcp_parity_base::Error) -> Self {
        match &error {
            mcp_parity_base::Error::Usage(_, help) => Self::usage(error.to_string(), help),
            _ => io::Error::other(error).into(),
        }
    }
}

impl Problem {
    pub(crate) fn usage(message: impl Into<String>, help: impl AsRef<str>) -> Self {
        Self::Usage(format!("{}\n  = help: {}", message.into(), help.as_ref()))
    }

    /// `name` is none of the `known` names of this kind of thing.
    pub(crate) fn unknown<'a>(
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut known: Vec<_> = known.into_iter().collect();
        known.sort_unstable();
        known.dedup();
        let help = match nearest(name, known.iter().copied()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if known.is_empty() => "there are none".to_owned(),
            None => format!("choose from {}", known.join(", ")),
        };
        Self::usage(format!("there is no {kind} `{name}`"), help)
    }

    pub(crate) fn exit(&self) -> Exit {
        match self {
            Self::System(_) | Self::OAuth(OAuthError::Unreachable(_)) => Exit::Unavailable,
            Self::OAuth(OAuthError::Refused(_)) => Exit::AuthorizationRequired,
            Self::Interrupted => Exit::Interrupted,
            Self::History(HistoryError::Missing(_)) => Exit::Usage,
            Self::History(_) => Exit::Unavailable,
            _ => Exit::Usage,
        }
    }
}
