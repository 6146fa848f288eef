//! What is found out about a server outside one client's messages.

use std::net::IpAddr;

use crate::{Json, Revision};

#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Circumstance {
    /// The addresses that its port is bound to.
    Listens(Vec<IpAddr>),
    /// The id that a second session got.
    OtherSession(String),
    /// It has answered `initialize` with these revisions on other connections.
    Speaks(Vec<Revision>),
    /// Its last log message was searched for the run's secrets. This names the one that it held.
    Logged(Option<String>),
    /// It speaks only the stateless revision.
    RefusesHandshake,
    /// The client is waiting out a 429.
    Throttled,
    /// It refuses a request without credentials.
    Protected(Box<Protection>),
}

/// What a protected server tells anyone about how to get in.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Protection {
    /// Its endpoint.
    pub url: String,
    /// Its `WWW-Authenticate` header.
    pub challenge: Option<String>,
    pub resource_metadata: Option<Json>,
    /// The authorization servers that answered, each with its metadata if it has any.
    pub issuers: Vec<(String, Option<Json>)>,
    /// The authorization server metadata at its own origin, where 2025-03-26 has it.
    pub origin_metadata: Option<Json>,
}

/// The first parameter of that name in a `WWW-Authenticate` header.
pub fn challenge_parameter(header: &str, name: &str) -> Option<String> {
    let mut rest = header;
    while let Some((before, after)) = rest.split_once('=') {
        let after = after.trim_start();
        let (value, tail) = match after.strip_prefix('"') {
            Some(quoted) => unquoted(quoted),
            None => {
                let (token, tail) = after.split_once([',', ' ']).unwrap_or((after, ""));
                (token.to_owned(), tail)
            }
        };
        let key = before.trim_end().rsplit([',', ' ']).next()?;
        if key.eq_ignore_ascii_case(name) {
            return Some(value);
        }
        rest = tail;
    }
    None
}

/// The text up to the closing quote, and what follows it.
fn unquoted(text: &str) -> (String, &str) {
    let mut value = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => break,
            '\\' => value.extend(characters.next()),
            _ => value.push(character),
        }
    }
    (value, characters.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_is_not_found_inside_another() {
        let header = r#"Bearer realm="a \"scope=x\", b", error=bad,Scope = "read write""#;
        let found = |name| challenge_parameter(header, name);
        assert_eq!(found("scope").as_deref(), Some("read write"));
        assert_eq!(found("error").as_deref(), Some("bad"));
        assert_eq!(found("alm"), None);
    }
}
