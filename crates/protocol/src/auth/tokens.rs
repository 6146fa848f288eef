//! Keeps a run supplied with access tokens for one server.

use crate::{AuthChallenge, Authorizer, Reply, is_confidential};
use mcp_parity_model::{Grant, OAuthSettings};
use tokio::sync::Mutex;
use url::Url;

use crate::auth::challenge::{self, Challenge};
use crate::auth::client::Client;
use crate::auth::discovery::{discover, same_issuer};
use crate::auth::store::nearest;
use crate::auth::{Circumstances, Error, Login, Options, Result, Store};

/// Takes tokens from the user's logins or from client credentials, and renews them.
pub struct Tokens {
    options: Options,
    circumstances: Circumstances,
    store: Result<Store>,
    on_secret: Box<dyn Fn(&str) + Send + Sync>,
    /// Locked throughout a renewal, so that requests which fail together share one.
    state: Mutex<TokenState>,
}

#[derive(Default)]
struct TokenState {
    has_read_store: bool,
    logins: Vec<Login>,
}

impl Tokens {
    /// `on_secret` hears of each token and client secret before it is used.
    pub fn new(
        options: Options,
        circumstances: Circumstances,
        store: Result<Store>,
        on_secret: impl Fn(&str) + Send + Sync + 'static,
    ) -> Self {
        options.secret.as_deref().into_iter().for_each(&on_secret);
        Self {
            options,
            circumstances,
            store,
            on_secret: Box::new(on_secret),
            state: Mutex::default(),
        }
    }

    fn is_unattended(&self) -> bool {
        self.options.settings.grant == Grant::ClientCredentials
    }

    fn adopt(&self, state: &mut TokenState, login: Login) {
        let others = login.refresh_token.iter().chain(&login.client.secret);
        for secret in others.chain([&login.access_token]) {
            (self.on_secret)(secret);
        }
        state.logins.retain(|old| old.resource != login.resource);
        state.logins.push(login);
    }

    fn read_store(&self, state: &mut TokenState, url: &Url) -> Result<()> {
        state.has_read_store = true;
        let pinned = self.options.issuer();
        for login in self.store.clone()?.logins()? {
            let is_near = Url::parse(&login.resource).is_ok_and(|own| own.origin() == url.origin());
            if is_near && pinned.is_none_or(|pinned| same_issuer(pinned, login.issuer())) {
                self.adopt(state, login);
            }
        }
        Ok(())
    }

    async fn renew(&self, state: &mut TokenState, login: Login) -> Result<()> {
        let login = if self.is_unattended() {
            login.with_client_credentials().await?
        } else {
            // A task outlives a request that is given up, so no rotated token is lost.
            let refreshing = login.refreshed(self.store.clone()?, self.options.clone());
            let joined = tokio::spawn(refreshing).await;
            joined.map_err(|error| Error::Unreachable(error.to_string()))??
        };
        self.adopt(state, login);
        Ok(())
    }

    async fn current(&self, url: &Url) -> Option<String> {
        if self.circumstances.has_own_token() {
            return None;
        }
        let state = &mut *self.state.lock().await;
        // A failure here or below matters only if the server refuses, and is told then.
        if !state.has_read_store && !self.is_unattended() {
            let _ = self.read_store(state, url);
        }
        let login = nearest(&state.logins, url)?;
        if login.is_due() {
            let mut login = login.clone();
            if self.renew(state, login.clone()).await.is_err() {
                login.renew_at = None;
                self.adopt(state, login);
            }
        }
        nearest(&state.logins, url).map(|login| login.access_token.clone())
    }

    /// `Ok` if there is another token to try; the error is advice.
    async fn overcome(&self, denial: &AuthChallenge<'_>) -> std::result::Result<(), String> {
        let url = denial.url;
        let challenge = Challenge::parse(denial.www_authenticate);
        if self.circumstances.has_own_token() {
            return Err(self.circumstances.refused_headers());
        }
        if !is_confidential(url) {
            return Err("it wants credentials, which parity sends only over https".to_owned());
        }
        let state = &mut *self.state.lock().await;
        if !self.is_unattended() {
            // Another run may have renewed the login, or the user may have logged in meanwhile.
            self.read_store(state, url).map_err(told)?;
        }
        let Some(mut login) = nearest(&state.logins, url).cloned() else {
            return self.first_token(state, url, &challenge).await;
        };
        if Some(&*login.access_token) != denial.rejected {
            return Ok(());
        }
        let mut settings = self.options.settings.clone();
        let again = |why: String, settings: &OAuthSettings| match self.is_unattended() {
            true => why,
            false => (self.circumstances).log_in(&format!("{why}. Log in again"), url, settings),
        };
        if challenge.wants_scope {
            let wanted = challenge::scopes(login.requested_scopes.iter().chain(&challenge.scopes));
            let named = challenge.scopes.join(" ");
            if wanted == login.requested_scopes {
                return Err(match &*named {
                    "" => "the token lacks a scope, which the server does not name".to_owned(),
                    _ => format!("it wants the scope `{named}`, which was asked for in vain"),
                });
            }
            if !self.is_unattended() {
                settings.scopes = wanted;
                return Err(again(format!("it wants the scope `{named}`"), &settings));
            }
            login.requested_scopes = wanted;
        } else if denial.status == 403 {
            return Err("it forbids this to the token's owner".to_owned());
        } else if denial.retried {
            return Err(again("it refused a new token too".to_owned(), &settings));
        }
        let renewed = self.renew(state, login).await;
        renewed.map_err(|error| match error {
            Error::Refused(why) => again(format!("the token cannot be renewed: {why}"), &settings),
            other => format!("the token cannot be renewed: {other}"),
        })
    }

    async fn first_token(
        &self,
        state: &mut TokenState,
        url: &Url,
        challenge: &Challenge,
    ) -> std::result::Result<(), String> {
        if !self.is_unattended() {
            return Err(self.circumstances.first_login(url, &self.options.settings));
        }
        let protection = discover(url, challenge, self.options.issuer()).await;
        let protection = protection.map_err(told)?;
        // One that parity launches is the user's own program, and its port may not be known.
        if !self.circumstances.launched {
            let checked = self.options.check_secret_is_for(&protection.issuer);
            checked.map_err(told)?;
        }
        let client = Client::given(&protection.issuer, &self.options);
        let client = client.ok_or("client credentials need a client id")?;
        let scopes = self.options.scopes_or(&protection.scopes);
        let login = Login::new(&protection, client, scopes);
        self.renew(state, login).await.map_err(told)
    }
}

fn told(error: Error) -> String {
    error.to_string()
}

impl Authorizer for Tokens {
    fn token<'a>(&'a self, url: &'a Url) -> Reply<'a, Option<String>> {
        Box::pin(self.current(url))
    }

    fn challenged<'a>(
        &'a self,
        denial: &'a AuthChallenge<'a>,
    ) -> Reply<'a, std::result::Result<(), String>> {
        Box::pin(self.overcome(denial))
    }
}
