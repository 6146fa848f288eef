use std::sync::Arc;

use crate::{is_confidential, is_loopback};
use mcp_parity_model::{Grant, OAuthSettings};
use url::Url;

use crate::auth::assertion::Key;
use crate::auth::discovery::Issuer;
use crate::auth::{Error, Result, tame};

/// [`OAuthSettings`] that fit together, with their secrets read from the environment.
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) settings: OAuthSettings,
    pub(crate) secret: Option<String>,
    pub(crate) key: Option<Arc<Key>>,
    pub(crate) redirect_uri: Option<Url>,
}

impl Options {
    pub fn new(settings: &OAuthSettings) -> Result<Self> {
        let proofs = [&settings.client_secret_env, &settings.private_key_env];
        let proofs = proofs.into_iter().flatten().count();
        let mistake = match (proofs, &settings.client_id, settings.grant) {
            (2, ..) => Some("give an OAuth client secret or a private key, not both"),
            (1, None, _) => Some("an OAuth client secret or private key needs a client id"),
            (0, _, Grant::ClientCredentials) => {
                Some("client credentials are a client id with a secret or a private key")
            }
            _ => None,
        };
        if let Some(mistake) = mistake {
            return Err(Error::Settings(mistake.to_owned()));
        }
        url(&settings.issuer, is_confidential, "issuer is an https URL")?;
        url(
            &settings.client_metadata_url,
            |url| url.scheme() == "https" && url.path() != "/",
            "client metadata URL is an https URL with a path",
        )?;
        let pem = variable(&settings.private_key_env, "private key")?;
        Ok(Self {
            settings: settings.clone(),
            secret: variable(&settings.client_secret_env, "client secret")?,
            key: pem.map(|pem| Key::read(&pem).map(Arc::new)).transpose()?,
            redirect_uri: url(
                &settings.redirect_uri,
                |url| url.scheme() == "http" && is_loopback(url) && url.port().is_some(),
                "redirect URI is on this machine, like http://127.0.0.1:8976/callback",
            )?,
        })
    }

    pub(crate) fn issuer(&self) -> Option<&str> {
        self.settings.issuer.as_deref()
    }

    /// A server must not choose who gets the user's secret: it could name itself.
    pub(crate) fn check_secret_is_for(&self, issuer: &Issuer) -> Result<()> {
        if self.secret.is_none() || self.issuer().is_some() {
            return Ok(());
        }
        Err(Error::Settings(format!(
            "a client secret goes only to an issuer that you name. If yours is for the one that \
             the server names, add --oauth-issuer {} (`issuer` in a config)",
            shell_words::quote(&tame(&issuer.name))
        )))
    }

    /// The user's scopes, or else `suggested`.
    pub(crate) fn scopes_or(&self, suggested: &[String]) -> Vec<String> {
        match &self.settings.scopes[..] {
            [] => suggested.to_vec(),
            own => own.to_vec(),
        }
    }
}

fn url(text: &Option<String>, fits: fn(&Url) -> bool, rule: &str) -> Result<Option<Url>> {
    let parse = |text: &str| {
        let url = Url::parse(text).ok().filter(fits);
        url.ok_or_else(|| Error::Settings(format!("an OAuth {rule}, which `{text}` is not")))
    };
    text.as_deref().map(parse).transpose()
}

fn variable(name: &Option<String>, what: &str) -> Result<Option<String>> {
    let Some(name) = name else { return Ok(None) };
    let value = std::env::var(name).unwrap_or_default();
    if value.trim().is_empty() {
        // What does not look like a name may be the secret itself.
        let is_name = !name.contains(char::is_lowercase);
        let shown = if is_name { name } else { "that was named" };
        return Err(Error::Settings(format!(
            "the variable {shown} should hold the OAuth {what}, but is not set, or is empty"
        )));
    }
    Ok(Some(value.trim().to_owned()))
}
