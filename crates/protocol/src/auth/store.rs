//! The file in which logins are kept.

use std::path::{Path, PathBuf};
use std::{fs, io, thread};

use mcp_parity_files::{Draft, Visibility};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::oneshot;
use url::Url;

use crate::auth::client::Client;
use crate::auth::{Error, Result, resource};

const VERSION: u64 = 1;

/// The tokens for one server, and all that it takes to renew them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    pub(crate) resource: String,
    pub(crate) client: Client,
    pub(crate) token_endpoint: String,
    pub(crate) revocation_endpoint: Option<String>,
    pub(crate) requested_scopes: Vec<String>,
    pub(crate) granted_scopes: Vec<String>,
    pub(crate) access_token: String,
    pub(crate) refresh_token: Option<String>,
    /// In seconds since 1970.
    pub(crate) renew_at: Option<u64>,
}

impl Login {
    /// The server, as it names itself.
    pub fn resource(&self) -> &str {
        &self.resource
    }

    pub fn issuer(&self) -> &str {
        &self.client.issuer
    }

    pub fn scopes(&self) -> &[String] {
        &self.granted_scopes
    }

    pub fn is_renewable(&self) -> bool {
        self.refresh_token.is_some()
    }

    pub fn covers(&self, url: &Url) -> bool {
        resource::covers(&self.resource, url)
    }
}

/// Of the logins that cover `url`, the narrowest.
pub(crate) fn nearest<'a>(logins: &'a [Login], url: &Url) -> Option<&'a Login> {
    let covering = logins.iter().filter(|login| login.covers(url));
    covering.max_by_key(|login| login.resource.len())
}

#[derive(Serialize, Deserialize)]
struct Contents {
    version: u64,
    logins: Vec<Login>,
}

/// It is replaced whole, so reading takes no lock.
#[derive(Debug, Clone)]
pub struct Store {
    path: PathBuf,
}

/// The sole right to change a store, among all processes.
pub(crate) struct StoreLock<'a> {
    store: &'a Store,
    _held: mcp_parity_files::Lock,
}

impl Store {
    pub(crate) fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// `PARITY_LOGINS`, or else `parity/logins.json` in the user's folder for state.
    pub fn of_user() -> Result<Self> {
        let path = mcp_parity_files::state_path("PARITY_LOGINS", "logins.json");
        path.map(Self::at).ok_or_else(|| {
            Error::Settings("there is no home folder for logins; set PARITY_LOGINS".to_owned())
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn logins(&self) -> Result<Vec<Login>> {
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| self.failed("cannot be read", error))?,
        };
        if bytes.is_empty() {
            return Ok(Vec::new());
        }
        // The parser's own message might quote a token.
        let damaged = |_| self.failed("is damaged", "remove it, and log in again");
        let json: Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        if json["version"].as_u64() > Some(VERSION) {
            return Err(self.failed("was written by a newer parity", "update this one"));
        }
        Ok(Contents::deserialize(json).map_err(damaged)?.logins)
    }

    pub(crate) async fn lock(&self) -> Result<StoreLock<'_>> {
        let path = self.path.with_added_extension("lock");
        let (sender, receiver) = oneshot::channel();
        // Not `spawn_blocking`: after Ctrl-C the runtime would wait for the lock before it ends.
        let wait = move || drop(sender.send(mcp_parity_files::Lock::private(&path)));
        let held = async {
            thread::Builder::new().spawn(wait)?;
            receiver.await.map_err(io::Error::other)?
        };
        let held = held.await;
        Ok(StoreLock {
            store: self,
            _held: held.map_err(|error| self.failed("cannot be written", error))?,
        })
    }

    fn failed(&self, what: &str, detail: impl ToString) -> Error {
        let (path, detail) = (self.path.display(), detail.to_string());
        Error::Unreachable(format!("{path} {what}: {detail}"))
    }
}

impl StoreLock<'_> {
    pub(crate) fn put(&self, login: Login) -> Result<()> {
        let mut logins = self.store.logins()?;
        logins.retain(|other| other.resource != login.resource);
        logins.push(login);
        self.replace(logins)
    }

    pub(crate) fn replace(&self, logins: Vec<Login>) -> Result<()> {
        let version = VERSION;
        let draft = Draft::new(&self.store.path, Visibility::Private, |out| {
            Ok(serde_json::to_writer_pretty(
                out,
                &Contents { version, logins },
            )?)
        });
        let written = draft.and_then(Draft::replace);
        written.map_err(|error| self.store.failed("cannot be written", error))
    }
}
