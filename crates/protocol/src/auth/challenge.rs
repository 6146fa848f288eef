//! What a server says when it wants a token.

use mcp_parity_model::challenge_parameter;
use reqwest::Method;
use reqwest::header::{ACCEPT, CONTENT_TYPE, WWW_AUTHENTICATE};
use url::Url;

use crate::auth::{Result, web};

const MAX_SCOPES: usize = 200;
/// Some servers let anyone open a conversation, but few let anyone list their tools.
const KNOCK: &str = r#"{"jsonrpc":"2.0","id":0,"method":"tools/list"}"#;

#[derive(Debug, Default)]
pub(crate) struct Challenge {
    pub(crate) metadata_url: Option<String>,
    pub(crate) scopes: Vec<String>,
    pub(crate) wants_scope: bool,
}

impl Challenge {
    pub(crate) fn parse(www_authenticate: &str) -> Self {
        let parameter = |name| challenge_parameter(www_authenticate, name);
        Self {
            metadata_url: parameter("resource_metadata"),
            scopes: scopes(parameter("scope").unwrap_or_default().split(' ')),
            wants_scope: parameter("error").as_deref() == Some("insufficient_scope"),
        }
    }

    /// Asks without a token. `None` if the server at `url` does not mind.
    pub(crate) async fn provoke(url: &Url, headers: &[(String, String)]) -> Result<Option<Self>> {
        // An HTTP+SSE endpoint takes only GET.
        for method in [Method::POST, Method::GET] {
            let mut request = web::request(method.clone(), url)?
                .header(ACCEPT, "application/json, text/event-stream");
            for (name, value) in headers.iter().filter(|(name, _)| name != "authorization") {
                request = request.header(name, value);
            }
            if method == Method::POST {
                request = request.header(CONTENT_TYPE, "application/json").body(KNOCK);
            }
            let response = web::head_of(request, url).await?;
            if matches!(response.status().as_u16(), 401 | 403) {
                let values = response.headers().get_all(WWW_AUTHENTICATE).iter();
                let values: Vec<_> = values.filter_map(|value| value.to_str().ok()).collect();
                return Ok(Some(Self::parse(&values.join(", "))));
            }
        }
        Ok(None)
    }
}

/// Those of `names` that can be scopes, each once.
pub(crate) fn scopes(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut scopes: Vec<String> = Vec::new();
    for name in names {
        let name = name.as_ref();
        let is_scope = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
        if is_scope && scopes.len() < MAX_SCOPES && !scopes.iter().any(|known| known == name) {
            scopes.push(name.to_owned());
        }
    }
    scopes
}
