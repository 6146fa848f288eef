use mcp_parity_model::Json;

const METHOD_NOT_FOUND: i64 = -32601;

/// What the client offers a server. By default, nothing but an answer to `ping`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The URIs that `roots/list` gets.
    pub roots: Option<Vec<String>>,
}

impl Profile {
    pub(crate) fn capabilities(&self) -> Json {
        let empty = || Json::Object(Default::default());
        Json::object(self.roots.iter().map(|_| ("roots", empty())))
    }

    /// The result for a server's request, or else a JSON-RPC error.
    pub(crate) fn answer(&self, request: &Json) -> Result<Json, Json> {
        match (request.str_at("method"), &self.roots) {
            (Some("ping"), _) => Ok(Json::Object(Default::default())),
            (Some("roots/list"), Some(roots)) => {
                let roots = roots
                    .iter()
                    .map(|uri| Json::object([("uri", uri.as_str().into())]));
                Ok(Json::object([("roots", Json::Array(roots.collect()))]))
            }
            _ => Err(Json::object([
                ("code", METHOD_NOT_FOUND.into()),
                ("message", "The client does not offer this method".into()),
            ])),
        }
    }
}

pub(crate) fn client_info() -> Json {
    Json::object([
        ("name", "parity".into()),
        ("version", env!("CARGO_PKG_VERSION").into()),
    ])
}
