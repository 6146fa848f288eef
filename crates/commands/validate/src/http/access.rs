//! Requests without the user's credentials, and what the server publishes on how to get some.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use mcp_parity_model::{
    Circumstance, Ending, HttpRefusal, Json, Protection, Revision, Traffic, Transport,
    challenge_parameter,
};
use mcp_parity_protocol::{Client, Endpoint, Profile, Tampering};
use mcp_parity_runner::Server;
use tokio::time::timeout;
use url::Url;

use super::{PATIENCE, Prober, bare, unwatched};

const MAX_ISSUERS: usize = 4;
const RESOURCE: &str = "/.well-known/oauth-protected-resource";
const OAUTH: &str = "/.well-known/oauth-authorization-server";
const OPENID: &str = "/.well-known/openid-configuration";

pub(super) async fn has_credentials(endpoint: &Endpoint) -> bool {
    let token = match &endpoint.authorizer {
        Some(authorizer) => authorizer.token(&endpoint.url).await,
        None => None,
    };
    !endpoint.headers.is_empty() || token.is_some()
}

pub(super) async fn probe(prober: &Prober<'_>, endpoint: &Endpoint) -> Option<()> {
    // Then every request so far was a stranger's.
    if !has_credentials(endpoint).await {
        return None;
    }
    let refusal = match denial(prober.tampered(as_stranger(endpoint)).await?) {
        Some(refusal) => refusal,
        None => challenge_at_opening(prober.client(), endpoint).await?,
    };
    if endpoint.transport == Transport::Http {
        prober.tampered(with_made_up_token(endpoint)).await?;
        notice_protection(prober.client(), &endpoint.url, &refusal).await;
    }
    Some(())
}

/// Finds the server that follows the specification's scheme only until a session is open.
async fn challenge_at_opening(client: &Client, endpoint: &Endpoint) -> Option<HttpRefusal> {
    client.session_id()?;
    let (sender, exchanges) = mpsc::channel();
    let keep = move |traffic: &Traffic| {
        if let Traffic::Http(exchange) = traffic {
            sender.send(Arc::clone(exchange)).ok();
        }
    };
    let aside = Client::over_http(
        endpoint.clone(),
        None,
        Profile::default(),
        *client.limits(),
        Box::new(keep),
    )
    .ok()?;
    let ending = initialize(&aside, as_stranger(endpoint)).await;
    aside.close().await;
    let refusal = denial(ending?)?;
    challenge_parameter(refusal.header("www-authenticate")?, "resource_metadata")?;
    client.record(&Traffic::Http(exchanges.try_recv().ok()?));
    Some(refusal)
}

/// For a server that does not let parity in.
pub(crate) async fn probe_from_outside(server: &Arc<Server>) -> Option<()> {
    let place = server.new_environment().await.ok()?;
    let profile = server.profile(&place).ok()?;
    let link = server.launch(&place, &profile).await.ok()?;
    knock(link.client()).await;
    link.terminate().await;
    Some(())
}

async fn knock(client: &Client) -> Option<()> {
    let endpoint = client.endpoint()?;
    let refusal = denial(initialize(client, as_stranger(endpoint)).await?)?;
    if endpoint.transport == Transport::Http {
        initialize(client, with_made_up_token(endpoint)).await?;
        notice_protection(client, &endpoint.url, &refusal).await;
    }
    Some(())
}

async fn initialize(client: &Client, tampering: Tampering) -> Option<Ending> {
    let revision = Revision::NEWEST_WITH_HANDSHAKE.as_str();
    let mut request = client.initialize_request(revision, Duration::MAX);
    request.tampering = tampering;
    let answer = timeout(PATIENCE, client.start(&request).answer())
        .await
        .ok()?;
    Some(answer.exchange.ending.clone())
}

fn as_stranger(endpoint: &Endpoint) -> Tampering {
    let names = endpoint.headers.iter().map(|(name, _)| name.as_str());
    let names = names.chain(["authorization"]);
    names.fold(Tampering::default(), Tampering::remove)
}

fn with_made_up_token(endpoint: &Endpoint) -> Tampering {
    as_stranger(endpoint).set("authorization", "Bearer parity-made-up-token")
}

fn denial(ending: Ending) -> Option<HttpRefusal> {
    match ending {
        Ending::Refused(refusal) if refusal.wants_authorization() => Some(refusal),
        _ => None,
    }
}

async fn notice_protection(client: &Client, url: &Url, refusal: &HttpRefusal) {
    if let Some(protection) = protection(url, refusal.header("www-authenticate")).await {
        let protected = Circumstance::Protected(Box::new(protection));
        client.record(&Traffic::Noticed(protected));
    }
}

/// `None` if it cannot be told whether there is resource metadata.
pub(super) async fn protection(url: &Url, challenge: Option<&str>) -> Option<Protection> {
    let named = challenge.and_then(|header| challenge_parameter(header, "resource_metadata"));
    let places = match named {
        Some(named) => vec![named],
        None => vec![format!("{RESOURCE}{}", path(url)), RESOURCE.to_owned()],
    };
    let mut protection = Protection::default();
    protection.url = url.to_string();
    protection.challenge = challenge.map(str::to_owned);
    protection.resource_metadata = first_document(url, url, &places).await?;
    protection.origin_metadata = first_document(url, url, &[OAUTH.into()]).await.flatten();
    let metadata = protection.resource_metadata.clone().unwrap_or_default();
    let issuers = metadata.items_at("authorization_servers").iter();
    for issuer in issuers.filter_map(Json::as_str).take(MAX_ISSUERS) {
        let Ok(address) = Url::parse(issuer) else {
            continue;
        };
        let path = path(&address);
        let places = [
            format!("{OAUTH}{path}"),
            format!("{OPENID}{path}"),
            format!("{path}{OPENID}"),
        ];
        if let Some(found) = first_document(url, &address, &places).await {
            protection.issuers.push((issuer.to_owned(), found));
        }
    }
    Some(protection)
}

fn path(url: &Url) -> &str {
    url.path().trim_end_matches('/')
}

/// The inner `None` means that no place has one; the outer, that a place could not be read.
/// A server must not be able to aim parity at others, so none beyond its own origin can.
async fn first_document(server: &Url, base: &Url, places: &[String]) -> Option<Option<Json>> {
    for place in places {
        let Ok(mut url) = base.join(place) else {
            continue;
        };
        if url.origin() != server.origin() {
            return None;
        }
        url.set_password(None).and(url.set_username("")).ok()?;
        let stranger = unwatched(Endpoint::new(url, Transport::Http, PATIENCE), None)?;
        let response = bare(&stranger, "GET").await?;
        let document = response.messages().find(|json| json.as_object().is_some());
        match (response.status, document) {
            (200, Some(document)) => return Some(Some(document.clone())),
            (300..400 | 429 | 500.., _) => return None,
            _ => {}
        }
    }
    Some(None)
}
