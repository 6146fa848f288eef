//! The requests that give a token.

use url::Url;

use crate::auth::client::Client;
use crate::auth::discovery::ProtectedServer;
use crate::auth::{Error, Login, Options, Result, Store, challenge, now, tame};

/// A token is renewed this long before it ends, or halfway through a short life.
const MARGIN_SECONDS: u64 = 30;

impl Login {
    /// One that has no token yet.
    pub(crate) fn new(protection: &ProtectedServer, client: Client, scopes: Vec<String>) -> Self {
        let issuer = &protection.issuer;
        Self {
            resource: protection.resource.clone(),
            client,
            token_endpoint: issuer.token_endpoint.to_string(),
            revocation_endpoint: issuer.revocation_endpoint.as_ref().map(Url::to_string),
            granted_scopes: scopes.clone(),
            requested_scopes: scopes,
            access_token: String::new(),
            refresh_token: None,
            renew_at: None,
        }
    }

    pub(crate) async fn with_client_credentials(mut self) -> Result<Self> {
        let scope = self.requested_scopes.join(" ");
        let mut fields = vec![("grant_type", "client_credentials")];
        fields.extend((!scope.is_empty()).then_some(("scope", &*scope)));
        self.obtain("the client credentials", &fields).await?;
        Ok(self)
    }

    /// Gets a newer token: the one that another run has stored meanwhile, or else a fresh one.
    ///
    /// The store stays locked throughout, since an issuer that sees a refresh token twice may take
    /// it for stolen, and end the login.
    pub(crate) async fn refreshed(self, store: Store, options: Options) -> Result<Self> {
        let lock = store.lock().await?;
        let mut logins = store.logins()?.into_iter();
        let stored = logins.find(|stored| stored.resource == self.resource);
        let mut login = stored.ok_or_else(|| Error::Refused("you have logged out".to_owned()))?;
        if login.access_token != self.access_token && !login.is_due() {
            return Ok(login);
        }
        let token = login.refresh_token.clone();
        let token = token.ok_or_else(|| Error::Refused("it has no refresh token".to_owned()))?;
        login.client.update(&options);
        let fields = [("grant_type", "refresh_token"), ("refresh_token", &token)];
        login.obtain("the refresh token", &fields).await?;
        lock.put(login.clone())?;
        Ok(login)
    }

    pub(crate) async fn obtain(&mut self, what: &str, fields: &[(&str, &str)]) -> Result<()> {
        let fields = [fields, &[("resource", &self.resource)]].concat();
        let endpoint = stored_url(&self.token_endpoint)?;
        let answer = self.client.post(&endpoint, what, &fields).await?;
        let unfit = |what: &str| Error::Refused(format!("{} {what}", tame(&self.client.issuer)));
        let token = answer.text("access_token");
        let token = token.filter(|token| token.bytes().all(|byte| byte.is_ascii_graphic()));
        let token = token.ok_or_else(|| unfit("gave no usable access token"))?;
        let kind = answer.text("token_type").unwrap_or("bearer");
        if !kind.eq_ignore_ascii_case("bearer") {
            return Err(unfit(&format!("gave a {} token, not Bearer", tame(kind))));
        }
        self.access_token = token.to_owned();
        if let Some(rotated) = answer.text("refresh_token") {
            self.refresh_token = Some(rotated.to_owned());
        }
        if let Some(scope) = answer.text("scope") {
            self.granted_scopes = challenge::scopes(scope.split(' '));
        }
        let lifetime = answer.json["expires_in"].as_u64();
        let lifetime = lifetime.or_else(|| answer.text("expires_in")?.parse().ok());
        self.renew_at = lifetime
            .filter(|seconds| *seconds > 0)
            .map(|seconds| now().saturating_add(seconds - MARGIN_SECONDS.min(seconds / 2)));
        Ok(())
    }

    pub(crate) fn is_due(&self) -> bool {
        self.renew_at.is_some_and(|time| time <= now())
    }

    /// Asks the issuer to end the tokens (RFC 7009). False if it has no way to.
    pub(crate) async fn revoke(&self) -> Result<bool> {
        let Some(endpoint) = &self.revocation_endpoint else {
            return Ok(false);
        };
        // Revoking a refresh token also ends the access tokens of its grant.
        let (token, hint) = match &self.refresh_token {
            Some(token) => (token, "refresh_token"),
            None => (&self.access_token, "access_token"),
        };
        let fields = [("token", &**token), ("token_type_hint", hint)];
        let endpoint = stored_url(endpoint)?;
        self.client.post(&endpoint, "to revoke", &fields).await?;
        Ok(true)
    }
}

fn stored_url(text: &str) -> Result<Url> {
    Url::parse(text).map_err(|_| Error::Refused(format!("`{}` is not a URL", tame(text))))
}
