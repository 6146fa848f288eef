//! Resource identifiers (RFC 8707): what a token is for.

use url::Url;

/// The identifier of the server at `url`. It has no query or password, which may be secret.
pub(crate) fn canonical(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), path(url))
}

pub(crate) fn path(url: &Url) -> &str {
    url.path().trim_end_matches('/')
}

/// Whether `url` is `resource`, or lies under it on the same origin.
pub(crate) fn covers(resource: &str, url: &Url) -> bool {
    let Ok(resource) = Url::parse(resource) else {
        return false;
    };
    let rest = path(url).strip_prefix(path(&resource));
    let is_in_url = |pair| url.query_pairs().any(|other| other == pair);
    resource.origin() == url.origin()
        && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        && resource.query_pairs().all(is_in_url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_covers_only_its_own_origin_and_paths() {
        let covered = |url: &str| covers("https://a.example/mcp", &url.parse().unwrap());
        assert!(covered("https://A.example:443/mcp/"));
        assert!(covered("https://a.example/mcp/v2?x=1"));
        for url in [
            "https://a.example/mcp2",
            "https://a.example/",
            "https://a.example:8443/mcp",
            "http://a.example/mcp",
            "https://b.a.example/mcp",
            "https://a.example/mcp/../other",
        ] {
            assert!(!covered(url), "{url}");
        }
        let other_tenant = "https://a.example/?tenant=2".parse().unwrap();
        assert!(!covers("https://a.example/?tenant=1", &other_tenant));
    }

    #[test]
    fn an_identifier_holds_no_secret() {
        let url = "https://me:pw@A.example/mcp/?key=1#x".parse().unwrap();
        assert_eq!(canonical(&url), "https://a.example/mcp");
    }
}
