use mcp_parity_model::mcp::METHOD_NOT_FOUND;
use mcp_parity_model::{Json, Object};

/// What the client offers a server. By default, nothing but an answer to `ping`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The URIs that `roots/list` gets.
    pub roots: Option<Vec<String>>,
    /// What else it declares. A [`Host`](crate::Host) has to stand for that.
    pub capabilities: Object,
}

impl Profile {
    pub(crate) fn capabilities(&self) -> Json {
        let mut declared = self.capabilities.clone();
        if self.roots.is_some() {
            let empty = Json::Object(Object::new());
            declared.entry("roots".to_owned()).or_insert(empty);
        }
        Json::Object(declared)
    }

    /// The result for a server's request, or else a JSON-RPC error.
    pub(crate) fn answer(&self, request: &Json) -> Result<Json, Json> {
        match (request.str_at("method"), &self.roots) {
            (Some("ping"), _) => Ok(Json::Object(Default::default())),
            (Some("roots/list"), Some(roots)) => Ok(roots_result(roots)),
            (Some("roots/list"), None) if self.capabilities.contains_key("roots") => {
                Ok(roots_result(&[]))
            }
            _ => Err(Json::object([
                ("code", METHOD_NOT_FOUND.into()),
                ("message", "The client does not offer this method".into()),
            ])),
        }
    }
}

/// The result of `roots/list`.
pub fn roots_result(uris: &[String]) -> Json {
    let roots = uris
        .iter()
        .map(|uri| Json::object([("uri", uri.as_str().into())]));
    Json::object([("roots", Json::Array(roots.collect()))])
}

pub(crate) fn client_info() -> Json {
    Json::object([
        ("name", "parity".into()),
        ("version", env!("CARGO_PKG_VERSION").into()),
    ])
}
