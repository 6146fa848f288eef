//! Logging in with a browser (the authorization code flow, with PKCE), and out again.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mcp_parity_model::Grant;
use ring::digest::{SHA256, digest};
use url::Url;

use crate::auth::callback::Callback;
use crate::auth::challenge::{self, Challenge};
use crate::auth::client::Client;
use crate::auth::discovery::{self, ProtectedServer, same_issuer};
use crate::auth::{Error, Login, Options, Result, Store, random_text, resource, tame};

const OFFLINE_ACCESS: &str = "offline_access";

/// A login that waits for a person to visit [`url`](Self::url).
pub struct PendingLogin {
    url: Url,
    callback: Callback,
    state: String,
    verifier: String,
    sends_iss: bool,
    draft: Login,
    store: Store,
}

impl PendingLogin {
    /// `endpoints` are where the server may be, the likeliest first; `headers` go only there.
    pub async fn begin(
        endpoints: &[Url],
        headers: &[(String, String)],
        options: &Options,
        store: Store,
    ) -> Result<Self> {
        if options.settings.grant == Grant::ClientCredentials {
            let needless = "client credentials need no login: each run gets its own token";
            return Err(Error::Settings(needless.to_owned()));
        }
        let earlier = store.logins()?;
        let protection = protection(endpoints, headers, options).await?;
        let issuer = &protection.issuer;
        let unfit = |what: &str| Error::Refused(format!("{} {what}", tame(&issuer.name)));
        let url = issuer.authorization_endpoint.clone();
        let mut url = url.ok_or_else(|| unfit("has no authorization_endpoint"))?;
        if !issuer.has_pkce {
            return Err(unfit("does not offer PKCE with S256, which MCP requires"));
        }
        options.check_secret_is_for(issuer)?;
        check_same_issuer(&earlier, &protection, options)?;

        let callback = Callback::listen(options.redirect_uri.as_ref()).await?;
        let mut scopes = options.scopes_or(&protection.scopes);
        // On its own it would displace the issuer's default scopes.
        if issuer.has_offline_access && !scopes.is_empty() {
            scopes = challenge::scopes(scopes.iter().map(String::as_str).chain([OFFLINE_ACCESS]));
        }
        // An earlier registration is not used again: it names another port, and if the issuer has
        // forgotten it, the browser never returns.
        let client = match Client::given(issuer, options) {
            Some(client) => client,
            None => match Client::register(issuer, &callback.uri, &scopes).await {
                // Some issuers refuse a resource's scopes here, and grant them all the same.
                Err(_) if !scopes.is_empty() => {
                    Client::register(issuer, &callback.uri, &[]).await?
                }
                registered => registered?,
            },
        };
        let (state, verifier) = (random_text()?, random_text()?);
        let code_challenge = URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier.as_bytes()));
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &client.id),
            ("redirect_uri", &callback.uri),
            ("state", &state),
            ("code_challenge", &code_challenge),
            ("code_challenge_method", "S256"),
            ("resource", &protection.resource),
        ]);
        if !scopes.is_empty() {
            let scope = scopes.join(" ");
            url.query_pairs_mut().append_pair("scope", &scope);
        }
        // OpenID Connect grants it only with consent.
        if scopes.iter().any(|scope| scope == OFFLINE_ACCESS) {
            url.query_pairs_mut().append_pair("prompt", "consent");
        }
        Ok(Self {
            url,
            callback,
            state,
            verifier,
            sends_iss: issuer.sends_iss,
            draft: Login::new(&protection, client, scopes),
            store,
        })
    }

    /// The address to open in a browser. It is https, or http on this machine.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Waits, with no deadline, until the browser returns, and stores the login.
    pub async fn finish(&self) -> Result<Login> {
        let visit = self.callback.visit(|url| self.is_answered_by(url)).await?;
        let login = self.finish_at(&visit.url).await;
        let page = match &login {
            Ok(login) => format!(
                "parity is logged in to {}. You can close this tab.",
                login.resource
            ),
            Err(error) => format!("parity is not logged in: {error}"),
        };
        visit.answer(login.is_ok(), &page).await;
        login
    }

    /// For a browser on another machine: `address` is where it was sent in the end.
    pub async fn finish_at(&self, address: &Url) -> Result<Login> {
        let refused = |why: &str| Err(Error::Refused(why.to_owned()));
        if !self.is_answered_by(address) {
            return refused("that address does not belong to this login");
        }
        let issuer = self.draft.issuer();
        match parameter(address, "iss") {
            Some(iss) if iss != issuer => {
                let (iss, issuer) = (tame(&iss), tame(issuer));
                return refused(&format!("the answer came from {iss}, not from {issuer}"));
            }
            None if self.sends_iss => {
                return refused("the answer does not name its issuer, as the metadata promises");
            }
            _ => {}
        }
        let Some(code) = parameter(address, "code") else {
            let said = ["error", "error_description"].map(|name| parameter(address, name));
            let said: Vec<_> = said.into_iter().flatten().collect();
            let (issuer, said) = (tame(issuer), tame(&said.join(": ")));
            return refused(&format!("{issuer} refused the login ({said})"));
        };
        let fields = [
            ("grant_type", "authorization_code"),
            ("code", &code),
            ("code_verifier", &self.verifier),
            ("redirect_uri", &self.callback.uri),
        ];
        let mut login = self.draft.clone();
        login.obtain("the authorization code", &fields).await?;
        self.store.lock().await?.put(login.clone())?;
        Ok(login)
    }

    fn is_answered_by(&self, address: &Url) -> bool {
        parameter(address, "state").as_ref() == Some(&self.state)
    }
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    let mut pairs = url.query_pairs();
    let pair = pairs.find(|(key, value)| key == name && !value.is_empty());
    pair.map(|(_, value)| value.into_owned())
}

async fn protection(
    endpoints: &[Url],
    headers: &[(String, String)],
    options: &Options,
) -> Result<ProtectedServer> {
    for url in endpoints {
        if let Some(challenge) = Challenge::provoke(url, headers).await? {
            return discovery::discover(url, &challenge, options.issuer()).await;
        }
    }
    // A server may let strangers in, and still offer more to those that it knows.
    for url in endpoints {
        let unasked = Challenge::default();
        if let Some(protection) = discovery::published(url, &unasked, options.issuer()).await? {
            return Ok(protection);
        }
    }
    let url = endpoints.first().map(resource::canonical);
    Err(Error::Settings(format!(
        "{} does not ask for authorization, and has no OAuth metadata",
        url.unwrap_or_default()
    )))
}

/// A client that the user names belongs to the issuer that it was first used with.
fn check_same_issuer(
    earlier: &[Login],
    protection: &ProtectedServer,
    options: &Options,
) -> Result<()> {
    let now = &protection.issuer.name;
    let moved = earlier.iter().find(|login| {
        login.resource == protection.resource
            && Some(&login.client.id) == options.settings.client_id.as_ref()
            && !same_issuer(login.issuer(), now)
    });
    match moved.filter(|_| options.issuer().is_none()) {
        None => Ok(()),
        Some(login) => Err(Error::Refused(format!(
            "this client belongs to {}, but the server now names {}; if that is right, say so \
             with --oauth-issuer",
            tame(login.issuer()),
            tame(now)
        ))),
    }
}

/// What became of a forgotten login's tokens.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Revocation {
    Done,
    /// They stay valid until they expire.
    NotOffered,
    Failed(Error),
}

/// Forgets the `chosen` logins, and then asks their issuers to end them.
pub async fn logout(
    store: &Store,
    chosen: impl Fn(&Login) -> bool,
) -> Result<Vec<(Login, Revocation)>> {
    if !store.logins()?.iter().any(&chosen) {
        return Ok(Vec::new());
    }
    let lock = store.lock().await?;
    let (forgotten, kept): (Vec<_>, _) = store.logins()?.into_iter().partition(chosen);
    lock.replace(kept)?;
    drop(lock);
    let mut outcomes = Vec::new();
    for login in forgotten {
        let revocation = match login.revoke().await {
            Ok(true) => Revocation::Done,
            Ok(false) => Revocation::NotOffered,
            Err(error) => Revocation::Failed(error),
        };
        outcomes.push((login, revocation));
    }
    Ok(outcomes)
}
