use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ApiRequest, Gathered, Json};

/// How a step ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    Success,
    /// A result with `isError: true`.
    ToolError,
    /// A JSON-RPC error.
    RpcError,
    NoReply,
    Crash,
    /// A reply that no client could use: another id, or not exactly one of `result` and `error`.
    Malformed,
}

impl Outcome {
    /// The server refused in good order, by either channel.
    pub fn is_refusal(self) -> bool {
        matches!(self, Self::ToolError | Self::RpcError)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Success => "success",
            Self::ToolError => "tool error",
            Self::RpcError => "JSON-RPC error",
            Self::NoReply => "no reply",
            Self::Crash => "crash",
            Self::Malformed => "malformed reply",
        })
    }
}

/// What one step did on one server.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Observation {
    /// The request's method; empty for a step that awaits no reply, which counts as a success.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub method: String,
    /// The request's params as the spec gives them, before any `rename`.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "Json::present"
    )]
    pub params: Option<Json>,
    pub outcome: Outcome,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "Json::present"
    )]
    pub result: Option<Json>,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "Json::present"
    )]
    pub error: Option<Json>,
    /// Why there is no usable reply, in words. Never compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// What the step changed, by path from the case's `dir`: `../x` is elsewhere in the workspace.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, FileState>,
    /// The notifications that came meanwhile, as whole messages. Never compared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notifications: Vec<Json>,
    /// What the step learned besides its reply.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub gathered: BTreeMap<Gathered, Json>,
    /// The positions, among its [text blocks](Self::text_blocks), of the JSON texts that are byte
    /// for byte a file in the workspace or an input. Their formatting counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verbatim: Vec<usize>,
}

impl Observation {
    pub fn new(method: impl Into<String>, outcome: Outcome) -> Self {
        Self {
            method: method.into(),
            params: None,
            outcome,
            result: None,
            error: None,
            detail: None,
            files: BTreeMap::new(),
            notifications: Vec::new(),
            gathered: BTreeMap::new(),
            verbatim: Vec::new(),
        }
    }

    /// Classifies a whole JSON-RPC reply.
    pub fn of_reply(method: impl Into<String>, reply: &Json) -> Self {
        let (result, error) = (reply.get("result"), reply.get("error"));
        let (outcome, detail) = match (result, error) {
            (Some(_), Some(_)) => (Outcome::Malformed, Some("has both `result` and `error`")),
            (None, None) => (Outcome::Malformed, Some("has neither `result` nor `error`")),
            (None, Some(_)) => (Outcome::RpcError, None),
            (Some(result), None) => match result.get("isError") {
                Some(Json::Bool(true)) => (Outcome::ToolError, None),
                _ => (Outcome::Success, None),
            },
        };
        Self {
            result: result.cloned(),
            error: error.cloned(),
            detail: detail.map(|problem| format!("the reply {problem}")),
            ..Self::new(method, outcome)
        }
    }

    /// The tool that the step called.
    pub fn tool(&self) -> Option<&str> {
        let params = self
            .params
            .as_ref()
            .filter(|_| self.method == "tools/call")?;
        params.str_at("name")
    }

    /// `$.requests`: what the server sent to its API meanwhile.
    pub fn requests(&self) -> impl DoubleEndedIterator<Item = ApiRequest<'_>> + Clone {
        let all = self
            .gathered
            .get(&Gathered::Requests)
            .and_then(Json::as_array);
        all.unwrap_or_default().iter().map(ApiRequest)
    }

    /// `$.text`: the text blocks of a tool result, a resource or a prompt, joined by newlines.
    pub fn text(&self) -> Option<String> {
        let result = self.result.as_ref()?;
        let messages = result.items_at("messages").iter();
        let blocks = result
            .items_at("content")
            .iter()
            .chain(result.items_at("contents"));
        let blocks = blocks.chain(messages.filter_map(|message| message.get("content")));
        let texts: Vec<_> = blocks.filter_map(|block| block.str_at("text")).collect();
        (!texts.is_empty()).then(|| texts.join("\n"))
    }

    /// The text of each block of the result. That of an embedded resource comes before its block's.
    pub fn text_blocks(&self) -> impl Iterator<Item = &str> {
        let list = |key| {
            self.result
                .iter()
                .flat_map(move |result| result.items_at(key))
        };
        let messages = list("messages").filter_map(|message| message.get("content"));
        let blocks = list("content").chain(list("contents")).chain(messages);
        let blocks = blocks.flat_map(|block| block.get("resource").into_iter().chain([block]));
        blocks.filter_map(|block| block.str_at("text"))
    }

    /// `$.json`: the text parsed, else `structuredContent`.
    pub fn json(&self) -> Option<Json> {
        let parsed = self.text().and_then(|text| Json::parse(&text).ok());
        parsed.or_else(|| self.result.as_ref()?.get("structuredContent").cloned())
    }

    /// What a refusal says, by either channel.
    pub fn error_text(&self) -> Option<String> {
        match self.outcome {
            Outcome::ToolError => self.text(),
            Outcome::RpcError => self.error.as_ref()?.str_at("message").map(str::to_owned),
            _ => None,
        }
    }

    /// `$`: the result, with `text`, `json`, a JSON-RPC `error` and what was gathered added to it.
    pub fn view(&self) -> Json {
        let result = self.result.as_ref().and_then(Json::as_object);
        let mut view = result.cloned().unwrap_or_default();
        let text = self.text().map(Json::String);
        for (key, value) in [
            ("text", text),
            ("json", self.json()),
            ("error", self.error.clone()),
        ] {
            view.extend(value.map(|value| (key.to_owned(), value)));
        }
        let gathered = self.gathered.iter();
        view.extend(gathered.map(|(part, value)| (part.key().to_owned(), value.clone())));
        Json::Object(view)
    }

    /// Whether both would be written the same; `==` forgives key order and number spelling.
    pub fn is_identical(&self, other: &Self) -> bool {
        fn alike<'a>(
            a: impl ExactSizeIterator<Item = &'a Json>,
            b: impl ExactSizeIterator<Item = &'a Json>,
        ) -> bool {
            a.len() == b.len() && a.zip(b).all(|(a, b)| a.is_identical(b))
        }
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            method,
            params,
            outcome,
            result,
            error,
            detail,
            files,
            notifications,
            gathered,
            verbatim,
        } = self;
        (method, outcome, detail, files)
            == (&other.method, &other.outcome, &other.detail, &other.files)
            && *verbatim == other.verbatim
            && alike(params.iter(), other.params.iter())
            && alike(result.iter(), other.result.iter())
            && alike(error.iter(), other.error.iter())
            && alike(notifications.iter(), other.notifications.iter())
            && gathered.keys().eq(other.gathered.keys())
            && alike(gathered.values(), other.gathered.values())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FileKind {
    File,
    Dir,
    Symlink,
    /// A pipe, socket or device.
    Special,
    Removed,
}

/// What is at a path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileState {
    pub kind: FileKind,
    /// Permission bits in octal, as in `"644"`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    /// The contents of a file that is UTF-8 and not large. Other files have `sha256`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The contents of an image that is not large, in Base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// Where a link points.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Why the contents could not be read. Such a file agrees with no other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unread: Option<String>,
}

impl FileState {
    pub fn new(kind: FileKind) -> Self {
        Self {
            kind,
            mode: None,
            size: None,
            text: None,
            sha256: None,
            image: None,
            target: None,
            unread: None,
        }
    }
}
