//! All that a server offers. A saved one is the baseline of a later release.

use serde::{Deserialize, Serialize};

use crate::{Json, Revision, Transport};

/// What a server listed under the newest revision that it speaks, with private paths masked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Inventory {
    pub revision: Revision,
    pub transport: Transport,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server_info: Option<Json>,
    pub capabilities: Json,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// As the server lists them, whatever a config's `rename` says.
    pub tools: Vec<Json>,
    pub prompts: Vec<Json>,
    pub resources: Vec<Json>,
    pub resource_templates: Vec<Json>,
    /// The methods, such as `tools/list`, of the declared lists that were not read to their end.
    pub incomplete: Vec<String>,
    /// How many of `tools` the first page holds, if there is a second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_page: Option<usize>,
    pub authorization: Authorization,
    /// Milliseconds for the quickest of a few requests that take no work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub latency: Option<f64>,
}

impl Inventory {
    /// An open server that lists nothing.
    pub fn new(revision: Revision, transport: Transport, capabilities: Json) -> Self {
        Self {
            revision,
            transport,
            server_info: None,
            capabilities,
            instructions: None,
            tools: Vec::new(),
            prompts: Vec::new(),
            resources: Vec::new(),
            resource_templates: Vec::new(),
            incomplete: Vec::new(),
            first_page: None,
            authorization: Authorization::default(),
            latency: None,
        }
    }
}

/// What a client without credentials meets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Access {
    /// It is let in. So is every client of a stdio server.
    #[default]
    Open,
    /// It gets 401 or 403.
    Protected,
    /// It got neither in nor a refusal.
    Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Authorization {
    pub access: Access,
    /// Whether parity sent credentials for the lists, which may depend on them.
    pub authenticated: bool,
    /// The `WWW-Authenticate` header of the refusal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub challenge: Option<String>,
    /// The protected resource metadata of OAuth, which names the issuers and scopes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resource_metadata: Option<Json>,
    /// The metadata of those authorization servers that share the server's origin.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub issuer_metadata: Vec<Json>,
}
