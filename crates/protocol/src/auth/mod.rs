//! The OAuth 2.1 client of parity.
//!
//! A [`PendingLogin`] hands out the address at which a person logs in, and puts the outcome into
//! the [`Store`]. [`Tokens`] serves a run from there, or from client credentials. Nothing here
//! opens a browser or prints.

mod advice;
mod assertion;
mod callback;
mod challenge;
mod client;
mod discovery;
mod grant;
mod login;
mod options;
mod resource;
mod store;
mod tokens;
mod web;

use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::rand::{SecureRandom, SystemRandom};

pub use advice::Circumstances;
pub use login::{PendingLogin, Revocation, logout};
pub use options::Options;
pub use store::{Login, Store};
pub use tokens::Tokens;

/// Why there is no token. It holds no secret, and no control character of a server's.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The user's settings do not fit together, or do not fit the server.
    #[error("{0}")]
    Settings(String),
    /// A server or the store could not be reached.
    #[error("{0}")]
    Unreachable(String),
    /// A server said no, or something that cannot be trusted.
    #[error("{0}")]
    Refused(String),
}

type Result<T> = std::result::Result<T, Error>;

/// Seconds since 1970.
fn now() -> u64 {
    let elapsed = SystemTime::now().duration_since(UNIX_EPOCH);
    elapsed.unwrap_or_default().as_secs()
}

/// 256 bits that nobody can guess, fit for a URL.
fn random_text() -> Result<String> {
    let mut bytes = [0; 32];
    SystemRandom::new()
        .fill(&mut bytes)
        .map_err(|_| Error::Unreachable("the system gives no random numbers".to_owned()))?;
    Ok(URL_SAFE_NO_PAD.encode(bytes))
}

/// A server's text, fit to stand in one line of a message.
fn tame(text: &str) -> String {
    mcp_parity_model::excerpt(text, 200).replace(char::is_control, " ")
}
