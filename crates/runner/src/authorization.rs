//! Connects a server's description to OAuth.

use std::sync::Arc;

use mcp_parity_protocol::Authorizer;
use mcp_parity_protocol::auth::{Circumstances, Error, Options, PendingLogin, Store, Tokens};
use mcp_parity_spec::{Implementation, Remote};
use url::Url;

use crate::secrets::is_secret_name;
use crate::session::Context;
use crate::{environment, remote};

/// The source of a server's tokens, each of which becomes a secret of the run.
pub(crate) fn authorizer(
    implementation: &Implementation,
    remote: &Remote,
    context: &Arc<Context>,
) -> Result<Arc<dyn Authorizer>, Error> {
    let mut circumstances = Circumstances::default();
    circumstances.launched = implementation.is_launched();
    let names = remote.headers.keys().filter(|name| is_secret_name(name));
    circumstances.credential_headers = names.cloned().collect();
    let context = Arc::clone(context);
    Ok(Arc::new(Tokens::new(
        Options::new(&remote.oauth)?,
        circumstances,
        Store::of_user(),
        move |secret| context.secrets.add("token", secret),
    )))
}

/// Starts a login, and hands out the address at which a person completes it.
pub async fn begin_login(
    implementation: &Implementation,
    store: Store,
) -> Result<PendingLogin, Error> {
    let remote = fixed_remote(implementation)?;
    let scope = environment::preview_scope(implementation);
    let (_, headers) = remote::address(remote, &scope).map_err(Error::Settings)?;
    let options = Options::new(&remote.oauth)?;
    PendingLogin::begin(&endpoints(implementation)?, &headers, &options, store).await
}

/// The URLs at which a run would look for the server, in order.
pub fn endpoints(implementation: &Implementation) -> Result<Vec<Url>, Error> {
    let remote = fixed_remote(implementation)?;
    let scope = environment::preview_scope(implementation);
    let (url, _) = remote::address(remote, &scope).map_err(Error::Settings)?;
    let routes = remote::routes(&url, remote.transport);
    let mut urls: Vec<_> = routes.iter().map(|route| route.under(&url)).collect();
    urls.dedup();
    Ok(urls)
}

fn fixed_remote(implementation: &Implementation) -> Result<&Remote, Error> {
    let id = &implementation.id;
    let remote = implementation.remote.as_ref().ok_or_else(|| {
        Error::Settings(format!(
            "`{id}` has no URL; a stdio server takes its credentials from `env`"
        ))
    })?;
    let url = remote
        .url
        .render(&environment::preview_scope(implementation));
    let url = url.ok().and_then(|url| Url::parse(&url).ok());
    if url.is_some_and(|url| url.port() == Some(environment::PREVIEW_PORT)) {
        return Err(Error::Settings(format!(
            "`{id}` gets another port in each run, and a login is for one address; use client \
             credentials, or a fixed port"
        )));
    }
    Ok(remote)
}
