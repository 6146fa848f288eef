//! Bounded requests for JSON documents.

use std::time::Duration;

use crate::{http_client, is_confidential, is_loopback, root_cause};
use mcp_parity_secrets::Secrets;
use reqwest::header::{ACCEPT, LOCATION};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::Value;
use url::Url;

use crate::auth::{Error, Result, resource, tame};

const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_BYTES: usize = 1 << 20;
const MAX_REDIRECTS: usize = 3;

pub(crate) struct WebReply {
    pub(crate) status: u16,
    /// Null if the body is no JSON.
    pub(crate) json: Value,
}

impl WebReply {
    pub(crate) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.json[name].as_str().filter(|text| !text.is_empty())
    }

    pub(crate) fn list(&self, name: &str) -> Option<Vec<String>> {
        let items = self.json[name].as_array()?.iter();
        Some(items.filter_map(Value::as_str).map(String::from).collect())
    }

    /// What an error response says, less the `secrets` that it may echo.
    pub(crate) fn complaint(&self, secrets: &Secrets) -> String {
        let mut said = match (self.text("error"), self.text("error_description")) {
            (Some(error), Some(description)) => format!("{error}: {description}"),
            (Some(error), None) => error.to_owned(),
            _ => format!("HTTP {}", self.status),
        };
        secrets.remove_from(&mut said);
        tame(&said)
    }
}

/// An address that the server at `source` has named, if it is safe to go there.
pub(crate) fn named_by(source: &Url, what: &str, text: &str) -> Result<Url> {
    let unfit = |why: &str| Error::Refused(format!("{what} `{}` {why}", tame(text)));
    let url = Url::parse(text).map_err(|_| unfit("is not a URL"))?;
    if !is_confidential(&url) {
        return Err(unfit("does not use https"));
    }
    if is_loopback(&url) && !is_loopback(source) {
        return Err(unfit("is on this machine, but a remote server named it"));
    }
    Ok(url)
}

/// It follows no redirect, so what it carries reaches `url` alone.
pub(crate) fn request(method: Method, url: &Url) -> Result<RequestBuilder> {
    if !is_confidential(url) {
        let host = url.host_str().unwrap_or_default();
        return Err(Error::Settings(format!(
            "OAuth is not used with {host} over plain HTTP; use https"
        )));
    }
    let client = http_client(url).map_err(Error::Unreachable)?;
    Ok(client.request(method, url.clone()).timeout(TIMEOUT))
}

pub(crate) async fn head_of(request: RequestBuilder, url: &Url) -> Result<Response> {
    request.send().await.map_err(|error| lost(url, &error))
}

pub(crate) async fn send(request: RequestBuilder, url: &Url) -> Result<WebReply> {
    let request = request.header(ACCEPT, "application/json");
    read(head_of(request, url).await?, url).await
}

/// Metadata is public, so its redirects may be followed.
pub(crate) async fn get(url: &Url) -> Result<WebReply> {
    let (mut url, mut redirects) = (url.clone(), 0);
    loop {
        let request = request(Method::GET, &url)?.header(ACCEPT, "application/json");
        let response = head_of(request, &url).await?;
        let target = response.headers().get(LOCATION);
        let target = target.and_then(|target| url.join(target.to_str().ok()?).ok());
        let target = target.and_then(|target| named_by(&url, "", target.as_str()).ok());
        match target {
            Some(target) if response.status().is_redirection() && redirects < MAX_REDIRECTS => {
                (url, redirects) = (target, redirects + 1);
            }
            _ => return read(response, &url).await,
        }
    }
}

async fn read(mut response: Response, url: &Url) -> Result<WebReply> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| lost(url, &error))? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MAX_BYTES {
            let url = resource::canonical(url);
            return Err(Error::Refused(format!("{url} sent more than 1 MiB")));
        }
    }
    Ok(WebReply {
        status: response.status().as_u16(),
        json: serde_json::from_slice(&bytes).unwrap_or_default(),
    })
}

fn lost(url: &Url, error: &reqwest::Error) -> Error {
    let (url, cause) = (resource::canonical(url), root_cause(error));
    Error::Unreachable(format!("{} could not be reached ({cause})", tame(&url)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_request_is_made_for_plain_http_beyond_this_machine() {
        let made = |url: &str| request(Method::POST, &url.parse().unwrap()).is_ok();
        assert!(made("http://127.0.0.1:1/token"));
        assert!(!made("http://login.example/token"));
    }

    #[test]
    fn a_server_cannot_name_a_plain_address_nor_a_remote_one_this_machine() {
        let fit = |source: &str, text| named_by(&source.parse().unwrap(), "it", text).is_ok();
        assert!(fit("https://mcp.example", "https://login.example"));
        assert!(fit("http://localhost:1", "http://127.0.0.1:2"));
        assert!(fit("http://localhost:1", "https://login.example"));
        assert!(!fit("http://localhost:1", "http://login.example"));
        assert!(!fit("https://mcp.example", "http://127.0.0.1:2"));
        assert!(!fit("https://mcp.example", "file:///a"));
    }
}
