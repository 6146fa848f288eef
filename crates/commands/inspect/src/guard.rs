//! Decides which requests come from the page that the user opened.

use std::io;

use hyper::HeaderMap;
use hyper::header::{AUTHORIZATION, HOST, ORIGIN};
use ring::hmac;
use ring::rand::SystemRandom;

use crate::http::ApiError;

pub(crate) struct AccessCheck {
    port: u16,
    secret: hmac::Key,
}

/// What the token is the key for. A download's key is for its path, which starts with a slash.
const EVERYTHING: &str = "api";

impl AccessCheck {
    pub(crate) fn new(port: u16) -> io::Result<Self> {
        let secret = hmac::Key::generate(hmac::HMAC_SHA256, &SystemRandom::new())
            .map_err(|_| io::Error::other("the system gave no random numbers for a token"))?;
        Ok(Self { port, secret })
    }

    /// A browser sends a fragment to no server, and puts it in no `Referer`.
    pub(crate) fn address(&self) -> String {
        let token = self.key(EVERYTHING);
        format!("http://127.0.0.1:{}/#token={token}", self.port)
    }

    /// A link can carry no header, so it carries a key that opens this one path.
    pub(crate) fn link(&self, path: &str) -> String {
        format!("{path}?key={}", self.key(path))
    }

    fn key(&self, subject: &str) -> String {
        let tag = hmac::sign(&self.secret, subject.as_bytes());
        hex(tag.as_ref())
    }

    fn check_key(&self, subject: &str, given: Option<&str>) -> Result<(), ApiError> {
        // Both are signed again, which makes the comparison take constant time.
        let expected = hmac::sign(&self.secret, self.key(subject).as_bytes());
        let given = given.unwrap_or_default().as_bytes();
        hmac::verify(&self.secret, given, expected.as_ref()).map_err(|_| {
            let advice = "The token is missing or wrong. Open the address that parity printed.";
            ApiError::new(401, advice)
        })
    }

    pub(crate) fn check_token(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let given = headers.get(AUTHORIZATION).and_then(|all| all.to_str().ok());
        self.check_key(
            EVERYTHING,
            given.and_then(|all| all.strip_prefix("Bearer ")),
        )
    }

    pub(crate) fn check_link(&self, path: &str, query: Option<&str>) -> Result<(), ApiError> {
        self.check_key(path, query.and_then(|query| query.strip_prefix("key=")))
    }

    /// `Host` shows a name that was pointed at loopback, and `Origin` another site's script.
    pub(crate) fn check_place(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let is_ours = |host: &&str| {
            let (name, port) = host.split_once(':').unwrap_or((host, "80"));
            ["127.0.0.1", "localhost"].contains(&name) && port == self.port.to_string()
        };
        let host = headers.get(HOST).and_then(|host| host.to_str().ok());
        let Some(host) = host.filter(is_ours) else {
            return Err(ApiError::new(403, "The request is for another host."));
        };
        let own = format!("http://{host}");
        match headers.get_all(ORIGIN).iter().all(|origin| *origin == *own) {
            true => Ok(()),
            false => Err(ApiError::new(403, "The request is from another origin.")),
        }
    }
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
