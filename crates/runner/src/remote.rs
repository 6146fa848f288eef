//! Reaches a server over HTTP: launches it if it has a command, and finds its endpoint.

use std::time::Duration;

use mcp_parity_model::OAuthSettings;
use mcp_parity_model::Transport;
use mcp_parity_process::{Launch, OutputPosition, Process};
use mcp_parity_protocol::{Endpoint, is_confidential};
use mcp_parity_spec::{Remote, Scope};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use url::Url;

use crate::secrets::is_secret_name;
use crate::{Server, StartError};

const POLL: Duration = Duration::from_millis(15);

/// Where under its URL a server may answer, and how.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Route {
    /// In place of the URL's own path.
    path: Option<String>,
    pub(crate) transport: Transport,
}

impl Route {
    pub(crate) fn under(&self, url: &Url) -> Url {
        let mut url = url.clone();
        self.path.iter().for_each(|path| url.set_path(path));
        url
    }
}

/// The routes to try: the exact URL first, then `/mcp` and `/sse` beside it.
pub(crate) fn routes(url: &Url, pinned: Option<Transport>) -> Vec<Route> {
    let own = url.path().trim_end_matches('/');
    let base = own
        .strip_suffix("/mcp")
        .or_else(|| own.strip_suffix("/sse"))
        .unwrap_or(own);
    let (http, sse) = (Transport::Http, Transport::Sse);
    let routes = [
        (None, http),
        (None, sse),
        (Some("mcp"), http),
        (Some("sse"), sse),
    ];
    let routes = routes.map(|(name, transport)| Route {
        path: name.map(|name| format!("{base}/{name}")),
        transport,
    });
    let wanted = |route: &Route| {
        route.path.as_deref() != Some(url.path())
            && pinned.is_none_or(|pinned| pinned == route.transport)
    };
    routes.into_iter().filter(wanted).collect()
}

/// The URL and headers of `remote`, if they are fit to use.
pub(crate) fn address(
    remote: &Remote,
    scope: &Scope,
) -> Result<(Url, Vec<(String, String)>), String> {
    let text = remote
        .url
        .render(scope)
        .map_err(|error| error.to_string())?;
    let url = Url::parse(&text)
        .map_err(|cause| format!("`{}` is not a URL: {cause}", remote.url.source()))?;
    if !["http", "https"].contains(&url.scheme()) {
        return Err(format!(
            "`{}` is not an http or https URL",
            remote.url.source()
        ));
    }
    let mut headers = Vec::new();
    for (name, value) in &remote.headers {
        let value = value
            .render(scope)
            .map_err(|error| format!("the header `{name}`: {error}"))?;
        if value.trim().contains(char::is_control) {
            return Err(format!(
                "the header `{name}` holds a line break or a control character"
            ));
        }
        headers.push((name.to_ascii_lowercase(), value.trim().to_owned()));
    }
    let has_credentials = url.password().is_some()
        || !url.username().is_empty()
        || remote.has_api_key
        || remote.oauth != OAuthSettings::default()
        || url.query_pairs().any(|(name, _)| is_secret_name(&name))
        || headers.iter().any(|(name, _)| is_secret_name(name));
    if has_credentials && !is_confidential(&url) {
        let host = url.host_str().unwrap_or_default();
        return Err(format!(
            "credentials are not sent to {host} over plain HTTP; use https"
        ));
    }
    Ok((url, headers))
}

impl Server {
    pub(crate) fn endpoint(
        &self,
        remote: &Remote,
        scope: &Scope,
        route: &Route,
    ) -> Result<Endpoint, StartError> {
        let (url, headers) = address(remote, scope).map_err(StartError::unavailable)?;
        let timeout = self.context.settings.timeout;
        let mut endpoint = Endpoint::new(route.under(&url), route.transport, timeout);
        endpoint.headers = headers;
        let authorizer = self.authorizer.clone().transpose();
        endpoint.authorizer = authorizer.map_err(StartError::unavailable)?;
        Ok(endpoint)
    }
}

/// Launches a server, and waits until its port takes connections.
pub(crate) async fn start(
    launch: &Launch,
    url: &Url,
    limit: Duration,
) -> Result<Process, StartError> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let address = (host, url.port_or_known_default().unwrap_or_default());
    let shown = format!("{}:{}", url.host_str().unwrap_or_default(), address.1);
    if let Ok(Ok(_)) = timeout(limit, TcpStream::connect(address)).await {
        let reason = format!(
            "something else listens on {shown} already; use {{{{ port }}}} for a free port"
        );
        return Err(StartError::unavailable(reason));
    }
    let process = Process::spawn_service(launch).map_err(StartError::unavailable)?;
    let listening = async {
        while TcpStream::connect(address).await.is_err() {
            sleep(POLL).await;
        }
    };
    let reason = tokio::select! {
        listened = timeout(limit, listening) => match listened {
            Ok(()) => None,
            Err(_) => Some(format!("nothing listened on {shown} within {limit:?}")),
        },
        status = process.exited() => Some(format!("the server {status} before it listened")),
    };
    match reason {
        None => Ok(process),
        Some(reason) => {
            process.terminate().await;
            Err(StartError {
                stderr: process.stderr_since(OutputPosition::default()),
                ..StartError::unavailable(reason)
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use mcp_parity_spec::Template;

    use super::*;

    fn tried(url: &str, pinned: Option<Transport>) -> Vec<String> {
        let routes = routes(&url.parse().unwrap(), pinned).into_iter();
        routes
            .map(|route| format!("{} {}", route.transport, route.path.unwrap_or("=".into())))
            .collect()
    }

    #[test]
    fn the_exact_url_goes_first_and_none_twice() {
        assert_eq!(
            tried("http://localhost", None),
            ["http =", "sse =", "http /mcp", "sse /sse"]
        );
        assert_eq!(
            tried("http://localhost/a/mcp", None),
            ["http =", "sse =", "sse /a/sse"]
        );
        assert_eq!(
            tried("http://localhost/a/", Some(Transport::Sse)),
            ["sse =", "sse /a/sse"]
        );
    }

    #[test]
    fn credentials_are_refused_over_plain_http_beyond_loopback() {
        let usable = |url: &str, header: &str| {
            let mut remote = Remote::new(Template::literal(url));
            remote
                .headers
                .insert(header.to_owned(), Template::literal("value"));
            address(&remote, &Scope::default()).is_ok()
        };
        assert!(usable("https://mcp.example", "Authorization"));
        assert!(usable("http://127.0.0.1:1", "X-API-Key"));
        assert!(usable("http://mcp.example", "Accept-Language"));
        assert!(!usable("http://mcp.example", "Authorization"));
        assert!(!usable("http://mcp.example/?api_key=1", "Accept-Language"));
        assert!(!usable("http://token@mcp.example", "Accept-Language"));
        assert!(!usable("http://me:pw@mcp.example", "Accept-Language"));
        let mut keyed = Remote::new(Template::literal("http://mcp.example"));
        keyed.has_api_key = true;
        assert!(address(&keyed, &Scope::default()).is_err());
    }
}
