//! Finds a server's authorization server: RFC 9728, then RFC 8414 or OpenID Connect Discovery.

use url::Url;

use crate::auth::challenge::{self, Challenge};
use crate::auth::web::{self, WebReply};
use crate::auth::{Error, Result, resource, tame};

/// A protected server, and who issues its tokens.
pub(crate) struct ProtectedServer {
    pub(crate) resource: String,
    /// Those of the challenge, or else all that the server lists.
    pub(crate) scopes: Vec<String>,
    pub(crate) issuer: Issuer,
}

/// An authorization server.
pub(crate) struct Issuer {
    /// Exactly as it spells itself.
    pub(crate) name: String,
    pub(crate) authorization_endpoint: Option<Url>,
    pub(crate) token_endpoint: Url,
    pub(crate) registration_endpoint: Option<Url>,
    pub(crate) revocation_endpoint: Option<Url>,
    /// Empty if it does not say.
    pub(crate) auth_methods: Vec<String>,
    pub(crate) has_pkce: bool,
    pub(crate) has_offline_access: bool,
    pub(crate) takes_metadata_documents: bool,
    pub(crate) sends_iss: bool,
}

/// `pinned` is the only issuer that the user trusts.
pub(crate) async fn discover(
    url: &Url,
    challenge: &Challenge,
    pinned: Option<&str>,
) -> Result<ProtectedServer> {
    if let Some(protection) = published(url, challenge, pinned).await? {
        return Ok(protection);
    }
    let issuer = match pinned {
        Some(name) => Issuer::find(url, name).await?,
        None => Issuer::at_origin(url).await?,
    };
    Ok(ProtectedServer {
        resource: resource::canonical(url),
        scopes: challenge.scopes.clone(),
        issuer,
    })
}

/// `None` if the server has no protected resource metadata.
pub(crate) async fn published(
    url: &Url,
    challenge: &Challenge,
    pinned: Option<&str>,
) -> Result<Option<ProtectedServer>> {
    let named = challenge.metadata_url.as_deref();
    let named = named.map(|text| web::named_by(url, "the resource metadata address", text));
    let mut addresses: Vec<_> = named.transpose()?.into_iter().collect();
    for path in [resource::path(url), ""] {
        let address = at(url, &format!("/.well-known/oauth-protected-resource{path}"));
        if !addresses.contains(&address) {
            addresses.push(address);
        }
    }
    let Some(metadata) = first_with("resource", &addresses).await? else {
        return match &challenge.metadata_url {
            Some(named) => Err(Error::Refused(format!(
                "there is no resource metadata at {}, where the server says that it is",
                tame(named)
            ))),
            None => Ok(None),
        };
    };
    let resource = metadata.text("resource").unwrap_or_default();
    if !resource::covers(resource, url) {
        return Err(Error::Refused(format!(
            "the server's metadata is for {}, not for {}; if you mean that server, use its URL",
            tame(resource),
            resource::canonical(url)
        )));
    }
    let issuers = metadata.list("authorization_servers").unwrap_or_default();
    let is_trusted = |name: &&String| pinned.is_none_or(|pinned| same_issuer(pinned, name));
    let name = issuers.iter().find(is_trusted).ok_or_else(|| {
        Error::Refused(match pinned {
            Some(pinned) if !issuers.is_empty() => format!(
                "the server's tokens come from {}, not from the issuer {pinned}",
                tame(&issuers.join(", "))
            ),
            _ => "the server's metadata names no authorization server".to_owned(),
        })
    })?;
    let scopes = match &challenge.scopes[..] {
        [] => challenge::scopes(metadata.list("scopes_supported").unwrap_or_default()),
        named => named.to_vec(),
    };
    Ok(Some(ProtectedServer {
        resource: resource.to_owned(),
        scopes,
        issuer: Issuer::find(url, name).await?,
    }))
}

impl Issuer {
    async fn find(server: &Url, name: &str) -> Result<Self> {
        let url = web::named_by(server, "the authorization server", name)?;
        let metadata = first_with("issuer", &metadata_addresses(&url)).await?;
        let metadata = metadata.ok_or_else(|| {
            let name = tame(name);
            Error::Refused(format!("the authorization server {name} has no metadata"))
        })?;
        Self::read(&url, name, &metadata)
    }

    /// Under 2025-03-26 a server is its own issuer, and needs no metadata.
    async fn at_origin(server: &Url) -> Result<Self> {
        let name = server.origin().ascii_serialization();
        let addresses = metadata_addresses(&at(server, "/"));
        if let Some(metadata) = first_with("issuer", &addresses).await? {
            let mut issuer = Self::read(server, &name, &metadata)?;
            issuer.has_pkce |= metadata.list("code_challenge_methods_supported").is_none();
            return Ok(issuer);
        }
        Ok(Self {
            name,
            authorization_endpoint: Some(at(server, "/authorize")),
            token_endpoint: at(server, "/token"),
            registration_endpoint: Some(at(server, "/register")),
            revocation_endpoint: None,
            auth_methods: Vec::new(),
            has_pkce: true,
            has_offline_access: false,
            takes_metadata_documents: false,
            sends_iss: false,
        })
    }

    fn read(source: &Url, expected: &str, metadata: &WebReply) -> Result<Self> {
        let name = metadata.text("issuer").unwrap_or_default();
        if !same_issuer(name, expected) {
            return Err(Error::Refused(format!(
                "the metadata of {} names another issuer, {}",
                tame(expected),
                tame(name)
            )));
        }
        let endpoint = |key: &str| {
            let named = |text| web::named_by(source, &format!("the {key}"), text);
            metadata.text(key).map(named).transpose()
        };
        let lists = |key, item: &str| {
            let items = metadata.list(key).unwrap_or_default();
            items.iter().any(|listed| listed == item)
        };
        let is_true = |key: &str| metadata.json[key] == true;
        Ok(Self {
            name: name.to_owned(),
            authorization_endpoint: endpoint("authorization_endpoint")?,
            token_endpoint: endpoint("token_endpoint")?
                .ok_or_else(|| Error::Refused(format!("{} has no token_endpoint", tame(name))))?,
            registration_endpoint: endpoint("registration_endpoint")?,
            revocation_endpoint: endpoint("revocation_endpoint").unwrap_or_default(),
            auth_methods: metadata
                .list("token_endpoint_auth_methods_supported")
                .unwrap_or_default(),
            has_pkce: lists("code_challenge_methods_supported", "S256"),
            has_offline_access: lists("scopes_supported", "offline_access"),
            takes_metadata_documents: is_true("client_id_metadata_document_supported"),
            sends_iss: is_true("authorization_response_iss_parameter_supported"),
        })
    }
}

/// Equal, but for a slash after a bare origin: URL libraries add one, and it changes no address.
pub(crate) fn same_issuer(a: &str, b: &str) -> bool {
    let adds_slash = |long: &str, short: &str| {
        long.strip_suffix('/') == Some(short) && short.matches('/').count() == 2
    };
    a == b || adds_slash(a, b) || adds_slash(b, a)
}

fn metadata_addresses(issuer: &Url) -> Vec<Url> {
    let path = resource::path(issuer);
    let mut addresses = vec![
        format!("/.well-known/oauth-authorization-server{path}"),
        format!("/.well-known/openid-configuration{path}"),
        format!("{path}/.well-known/openid-configuration"),
    ];
    addresses.dedup();
    addresses.iter().map(|path| at(issuer, path)).collect()
}

/// `path` on the origin of `url`.
fn at(url: &Url, path: &str) -> Url {
    let origin = Url::parse(&url.origin().ascii_serialization());
    let mut url = origin.unwrap_or_else(|_| url.clone());
    url.set_path(path);
    url
}

/// The first document that has the member `key`. Many sites answer any path with some page.
async fn first_with(key: &str, addresses: &[Url]) -> Result<Option<WebReply>> {
    let mut outage = None;
    for address in addresses {
        let document = web::get(address).await?;
        if document.is_success() && document.text(key).is_some() {
            return Ok(Some(document));
        }
        if document.status >= 500 {
            let address = tame(address.as_str());
            outage = Some(format!("{address} answered HTTP {}", document.status));
        }
    }
    outage.map_or(Ok(None), |outage| Err(Error::Unreachable(outage)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn metadata_is_sought_in_the_order_of_the_specification() {
        let paths = |issuer: &str| -> Vec<String> {
            let addresses = metadata_addresses(&issuer.parse().unwrap());
            addresses.iter().map(|url| url.path().to_owned()).collect()
        };
        assert_eq!(
            paths("https://a.example/t/"),
            [
                "/.well-known/oauth-authorization-server/t",
                "/.well-known/openid-configuration/t",
                "/t/.well-known/openid-configuration"
            ]
        );
        assert_eq!(paths("https://a.example").len(), 2);
    }

    #[test]
    fn issuers_differ_by_anything_but_the_slash_of_an_origin() {
        assert!(same_issuer("https://a.example", "https://a.example/"));
        assert!(!same_issuer("https://a.example/t", "https://a.example/t/"));
        assert!(!same_issuer("https://a.example", "https://a.example:443"));
    }
}
