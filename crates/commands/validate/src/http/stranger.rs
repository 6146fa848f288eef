//! What a client without credentials meets, for a server's inventory.

use mcp_parity_model::{Access, Authorization, Ending, HttpRefusal};
use mcp_parity_protocol::{Client, Endpoint, OpenError, Opening};
use mcp_parity_runner::Connection;

use super::access::{has_credentials, protection};
use super::{PATIENCE, unwatched};

/// Whether the server of an open connection needs credentials, and what it publishes about them.
pub async fn authorization(connection: &Connection) -> Authorization {
    let mut authorization = Authorization::default();
    let Some(endpoint) = connection.client().endpoint() else {
        return authorization;
    };
    authorization.authenticated = has_credentials(endpoint).await;
    if !authorization.authenticated {
        return authorization;
    }
    let bare = Endpoint::new(endpoint.url.clone(), endpoint.transport, PATIENCE);
    let mut met = Err(None);
    if let Some(stranger) = unwatched(bare, Some(connection.client())) {
        met = enter(&stranger, connection).await;
        stranger.close().await;
    }
    match met {
        Ok(()) => {}
        Err(Some(refusal)) if refusal.wants_authorization() => {
            let challenge = refusal.header("www-authenticate");
            authorization.access = Access::Protected;
            authorization.challenge = challenge.map(str::to_owned);
            if let Some(protection) = protection(&endpoint.url, challenge).await {
                authorization.resource_metadata = protection.resource_metadata;
                let issuers = protection.issuers.into_iter();
                let mut found = Vec::from_iter(issuers.filter_map(|(_, metadata)| metadata));
                if found.is_empty() {
                    found.extend(protection.origin_metadata);
                }
                authorization.issuer_metadata = found;
            }
        }
        Err(_) => authorization.access = Access::Unknown,
    }
    authorization
}

/// Some servers let anyone open a conversation, and guard only what follows.
async fn enter(stranger: &Client, connection: &Connection) -> Result<(), Option<HttpRefusal>> {
    match stranger
        .open(&Opening::new(connection.revision(), PATIENCE))
        .await
    {
        Ok(_) if !connection.declares("tools") => return Ok(()),
        Ok(_) => {}
        Err(OpenError::Http(refusal)) => return Err(Some(refusal)),
        Err(_) => return Err(None),
    }
    let answer = stranger
        .request(&connection.new_request("tools/list", None))
        .await;
    match &answer.exchange.ending {
        _ if answer.exchange.result().is_some() => Ok(()),
        Ending::Refused(refusal) => Err(Some(refusal.clone())),
        _ => Err(None),
    }
}
