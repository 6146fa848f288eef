//! What a user has set about keeping a server apart from the machine.

use std::path::PathBuf;
use std::str::FromStr;

/// Whose home folder a server gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// An empty one of its own.
    Private,
    User,
}

impl Home {
    pub fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::User => "user",
        }
    }
}

impl FromStr for Home {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut all = [Self::Private, Self::User].into_iter();
        all.find(|home| home.name() == text)
            .ok_or_else(|| format!("`{text}` is neither `user` nor `private`"))
    }
}

/// An absent setting is decided by the command, and by whether the server is compared.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct IsolationSettings {
    pub home: Option<Home>,
    pub seal: Option<bool>,
    /// Where its writes are real.
    pub writable: Vec<PathBuf>,
    /// The hosts and ports that it may reach through the seal.
    pub allow_hosts: Vec<(String, u16)>,
}

impl IsolationSettings {
    /// Takes the choices of `nearer`, and adds its lists.
    pub fn overlay(&mut self, nearer: &Self) {
        self.home = nearer.home.or(self.home);
        self.seal = nearer.seal.or(self.seal);
        self.writable.extend_from_slice(&nearer.writable);
        self.allow_hosts.extend_from_slice(&nearer.allow_hosts);
    }
}

/// Reads `db.example:5432` or `[::1]:5432`.
pub fn parse_host(text: &str) -> Result<(String, u16), String> {
    let is_name = |host: &str| {
        !host.is_empty() && (host.chars()).all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
    };
    let parsed = text.rsplit_once(':').and_then(|(host, port)| {
        let bracketed = host
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        let host = match bracketed {
            Some(address) => address.parse::<std::net::Ipv6Addr>().ok()?.to_string(),
            None => is_name(host).then(|| host.to_ascii_lowercase())?,
        };
        Some((host, port.parse().ok().filter(|port| *port != 0)?))
    });
    parsed.ok_or_else(|| format!("`{text}` is not HOST:PORT, as in localhost:5432"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_needs_a_port_and_no_scheme() {
        assert_eq!(
            parse_host("DB.example:5432"),
            Ok(("db.example".into(), 5432))
        );
        assert_eq!(parse_host("[::1]:80"), Ok(("::1".into(), 80)));
        for wrong in [
            "db",
            "db:0",
            "db:99999",
            ":80",
            "https://db:443",
            "*:80",
            "::1",
        ] {
            assert!(parse_host(wrong).is_err(), "{wrong}");
        }
    }
}
