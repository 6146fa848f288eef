//! The HTTP side of a transcript.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Frame, Json};

/// A way for messages to travel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Transport {
    Stdio,
    /// Streamable HTTP, with or without sessions.
    Http,
    /// The HTTP+SSE transport of 2024-11-05.
    Sse,
}

impl fmt::Display for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Transport {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "stdio" => Ok(Self::Stdio),
            "http" | "streamable-http" => Ok(Self::Http),
            "sse" => Ok(Self::Sse),
            _ => Err(format!(
                "`{text}` is not a transport; use stdio, http or sse"
            )),
        }
    }
}

/// One HTTP request and its response, once the response is over.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct HttpExchange {
    pub method: String,
    pub url: String,
    /// Names are in lower case. The values of the user's headers and of tokens are left empty.
    pub request_headers: Vec<(String, String)>,
    /// The message that was posted.
    pub request: Option<Arc<Frame>>,
    /// A probe set or removed headers, so the request need not be a legal one.
    pub tampered: bool,
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The body, unless it is an event stream.
    pub body: Option<Arc<Frame>>,
    /// The first events of an event stream.
    pub events: Vec<StreamEvent>,
    /// No blank line ended the last event.
    pub unterminated: bool,
    /// The server ended the response. Otherwise the client hung up.
    pub ended: bool,
}

impl HttpExchange {
    pub fn header(&self, name: &str) -> Option<&str> {
        find(&self.headers, name)
    }

    pub fn request_header(&self, name: &str) -> Option<&str> {
        find(&self.request_headers, name)
    }

    /// The `Content-Type`, in lower case and without parameters.
    pub fn media_type(&self) -> Option<String> {
        media_type(&self.headers)
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn is_event_stream(&self) -> bool {
        self.media_type()
            .is_some_and(|media_type| media_type == "text/event-stream")
    }

    /// The JSON in the body, or in each event.
    pub fn messages(&self) -> impl Iterator<Item = &Json> {
        let data = self.events.iter().filter_map(|event| event.data.as_ref());
        self.body
            .iter()
            .chain(data)
            .filter_map(|frame| frame.json.as_ref())
    }
}

fn media_type(headers: &[(String, String)]) -> Option<String> {
    let media_type = find(headers, "content-type")?.split(';').next()?;
    Some(media_type.trim().to_ascii_lowercase())
}

fn find<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let found = headers
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.as_str())
}

/// One event of an event stream.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct StreamEvent {
    pub name: Option<String>,
    pub id: Option<String>,
    /// Milliseconds to wait before resuming.
    pub retry: Option<u64>,
    /// Absent if the data is empty.
    pub data: Option<Arc<Frame>>,
}

/// An HTTP response that holds no reply to its request.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HttpRefusal {
    pub status: u16,
    /// What came instead, or what the user can do about it.
    pub detail: String,
    /// Those of the response. Names are in lower case.
    pub headers: Vec<(String, String)>,
}

impl HttpRefusal {
    pub fn new(status: u16, detail: impl Into<String>) -> Self {
        Self {
            status,
            detail: detail.into(),
            headers: Vec::new(),
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        find(&self.headers, name)
    }

    /// The `Content-Type`, in lower case and without parameters.
    pub fn media_type(&self) -> Option<String> {
        media_type(&self.headers)
    }

    pub fn wants_authorization(&self) -> bool {
        matches!(self.status, 401 | 403)
    }
}

impl fmt::Display for HttpRefusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the server answered HTTP {}", self.status)?;
        if self.detail.is_empty() {
            Ok(())
        } else {
            write!(f, ": {}", self.detail)
        }
    }
}
