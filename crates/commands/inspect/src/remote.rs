//! Servers that the page adds by URL, and logins.

use std::rc::Rc;
use std::time::Duration;

use mcp_parity_protocol::auth::Store;
use mcp_parity_runner::{begin_login, check_address};
use mcp_parity_secrets::MIN_LENGTH;
use mcp_parity_spec::{Implementation, Remote, Template, check_id};
use serde::Deserialize;
use tokio::task::spawn_local;
use tokio::time::timeout;

use crate::app::App;
use crate::http::ApiError;
use crate::seat::{self, Restart};

const LOGIN_PATIENCE: Duration = Duration::from_secs(300);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Addition {
    id: String,
    url: String,
    credential: Option<GivenCredential>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
enum GivenCredential {
    Bearer { secret: String },
    ApiKey { header: String, secret: String },
    Oauth { client: String },
}

/// Nothing from the page is a template: one could send a variable of the environment to the URL.
pub(crate) fn add(app: &Rc<App>, addition: Addition) -> Result<(), ApiError> {
    let id = addition.id.trim();
    check_id(id)?;
    if app.seat(id).is_ok() {
        return Err(format!("There is already a server `{id}`.").into());
    }
    let mut remote = Remote::new(Template::literal(addition.url.trim()));
    let mut send = |header: &str, scheme: &str, secret: &str| {
        hyper::header::HeaderName::try_from(header)
            .map_err(|_| "The name of the header is not valid.")?;
        remote
            .headers
            .insert(header.to_owned(), header_value(scheme, secret)?);
        remote.has_api_key = scheme.is_empty();
        Ok::<_, ApiError>(())
    };
    match addition.credential {
        Some(GivenCredential::Bearer { secret }) => send("Authorization", "Bearer ", &secret)?,
        Some(GivenCredential::ApiKey { header, secret }) => send(header.trim(), "", &secret)?,
        Some(GivenCredential::Oauth { client }) if !client.trim().is_empty() => {
            remote.oauth.set("clientId", client.trim())?;
        }
        _ => {}
    }
    let mut implementation = Implementation::new(id, Vec::new());
    implementation.remote = Some(remote);
    check_address(&implementation)?;
    Ok(seat::open(
        app,
        vec![implementation],
        seat::joining(app, id),
    )?)
}

fn header_value(scheme: &str, secret: &str) -> Result<Template, ApiError> {
    match secret.trim() {
        // A shorter one may not be removed, so a server could echo it to the page.
        short if short.len() < MIN_LENGTH => {
            Err(format!("A token or key has at least {MIN_LENGTH} characters.").into())
        }
        secret => Ok(Template::literal(&format!("{scheme}{secret}"))),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewSecret {
    id: String,
    secret: String,
}

/// Opens a server again with this token or key in place of the one that it was given.
pub(crate) fn change_secret(
    app: &Rc<App>,
    NewSecret { id, secret }: NewSecret,
) -> Result<(), ApiError> {
    let mut implementation = app.seat(&id)?.implementation.clone();
    let (header, scheme) = secret_header(&implementation).ok_or("It has no token or key.")?;
    if let Some(remote) = &mut implementation.remote {
        remote
            .headers
            .insert(header, header_value(scheme, &secret)?);
    }
    Ok(seat::open(
        app,
        vec![implementation],
        seat::joining(app, &id),
    )?)
}

/// The header that holds its token or key, and what stands in front of that.
pub(crate) fn secret_header(implementation: &Implementation) -> Option<(String, &'static str)> {
    let remote = implementation.remote.as_ref()?;
    let is_only_key = remote.has_api_key && remote.headers.len() == 1;
    remote.headers.iter().find_map(
        |(name, value)| match value.source().starts_with("Bearer ") {
            true => Some((name.clone(), "Bearer ")),
            false => is_only_key.then(|| (name.clone(), "")),
        },
    )
}

/// Gives the address at which the user logs in. Once they have, the server is opened again.
pub(crate) async fn log_in(app: &Rc<App>, id: &str) -> Result<String, ApiError> {
    let (app, seat) = (Rc::clone(app), app.seat(id)?);
    let pending = begin_login(&seat.implementation, Store::of_user()?).await?;
    let address = pending.url().to_string();
    spawn_local(async move {
        let finishing = timeout(LOGIN_PATIENCE, pending.finish());
        let again = Restart {
            id: seat.id().to_owned(),
            revision: None,
        };
        let outcome = match seat.ended.run_until_cancelled(finishing).await {
            None => Ok(()),
            Some(Ok(Ok(_))) => seat::restart(&app, again),
            Some(Ok(Err(error))) => Err(error.into()),
            Some(Err(_)) => Err("nobody logged in within five minutes".into()),
        };
        if let Err(ApiError { message, .. }) = outcome {
            seat.tell(Some(format!("The login failed: {message}")));
        }
    });
    Ok(address)
}
