use serde::{Deserialize, Serialize};

use crate::{Json, Revision, Transport};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ServerStatus {
    Ready,
    /// Left out with a notice: a toolchain is missing, or it does not speak the revision.
    Skipped,
    /// It could not be prepared, started or reached.
    Unavailable,
    /// It started, but its opening answers were of no use.
    Broken,
    /// It wants credentials, or others than it got.
    Unauthorized,
}

/// One server under one revision, as a run found it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ServerRecord {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// Its command line or URL, as the user wrote it.
    pub target: String,
    pub status: ServerStatus,
    /// Why it is not ready.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The end of its stderr, or of the output of `prepare`, if it is not ready.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transport: Option<Transport>,
    /// The way that it was sealed, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<String>,
    /// Milliseconds from launch to its first useful answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub startup: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server_info: Option<Json>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capabilities: Option<Json>,
    /// Its tool definitions, under the names that the specs use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Json>,
    /// Those of `tools` that `rename` gives a second name. Set where `test` compares the lists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Its prompts, resources and templates, by title. Set where `test` compares them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub listed: Option<Json>,
}

impl ServerRecord {
    pub fn new(id: &str, target: &str, status: ServerStatus) -> Self {
        Self {
            id: id.to_owned(),
            name: None,
            language: None,
            target: target.to_owned(),
            status,
            reason: None,
            stderr: None,
            revision: None,
            transport: None,
            seal: None,
            startup: None,
            server_info: None,
            capabilities: None,
            tools: Vec::new(),
            aliases: Vec::new(),
            listed: None,
        }
    }
}
