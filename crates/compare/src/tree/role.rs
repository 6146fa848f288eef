//! What each part of an answer is to the protocol. Inside a user's data nothing is special.

use mcp_parity_model::Json;
use mcp_parity_schema::{self as schema, Holds};

use super::Tone;
use crate::tool::WRITING_HINTS;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Data,
    /// Compared in one piece, and never masked.
    Whole,
    /// What is only displayed: a description, a title or icons.
    Prose,
    Result,
    /// The result of a `*/list` method.
    Listing,
    Error,
    Meta,
    Blocks,
    /// A content block, or the contents of a resource.
    Block,
    BlockText,
    /// Base64.
    Binary,
    /// The `annotations` of a block or a listed resource.
    Annotations,
    Messages,
    Message,
    Entries,
    /// A listed resource, template or prompt, or a prompt's argument.
    Entry,
    Tools,
    Tool,
    /// A tool's `annotations` or `execution`.
    Hints,
    /// Whether each property is required.
    Requirements,
    Schema,
    SchemasByName,
    SchemaSet,
    SchemaSequence,
    /// A server's questions, by kind.
    Asked,
    Questions,
    /// The params of a sampling or elicitation request.
    Question,
    Files,
    File,
}

impl Role {
    pub(super) fn of_member(self, key: &str, parent: &Json) -> Self {
        match (self, key) {
            _ if key == "_meta" && self.has_meta() => Self::Meta,
            (Self::Result, "content" | "contents") => Self::Blocks,
            (Self::Asked, _) => Self::Questions,
            (Self::Question, "requestedSchema") => Self::Schema,
            (Self::Result | Self::Question, "messages") => Self::Messages,
            (Self::Result, "description") if parent.get("messages").is_some() => Self::Prose,
            (Self::Message, "content") | (Self::Block, "resource") => Self::Block,
            (Self::Block, "text") => Self::BlockText,
            (Self::Block, "data" | "blob") | (Self::File, "image") => Self::Binary,
            (Self::Listing, "tools") => Self::Tools,
            (Self::Listing, "resources" | "resourceTemplates" | "prompts") => Self::Entries,
            (Self::Entry, "arguments") => Self::Entries,
            (Self::Entry | Self::Tool | Self::Block, "description" | "title" | "icons") => {
                Self::Prose
            }
            (Self::Entry | Self::Block, "annotations") => Self::Annotations,
            (Self::Tool, "inputSchema" | "outputSchema") => Self::Schema,
            (Self::Tool, "annotations" | "execution") => Self::Hints,
            (Self::Hints, "title") => Self::Prose,
            (Self::Schema, "description" | "examples") => Self::Prose,
            (Self::Schema, "required") => Self::Requirements,
            (Self::Schema, keyword) => match schema::holds(keyword) {
                Some(Holds::One) => Self::Schema,
                Some(Holds::ByName) => Self::SchemasByName,
                Some(Holds::Set) => Self::SchemaSet,
                Some(Holds::Sequence) => Self::SchemaSequence,
                None => Self::Whole,
            },
            (Self::SchemasByName, _) => Self::Schema,
            (Self::Files, _) => Self::File,
            (Self::File, "text" | "target") => Self::Data,
            (Self::File | Self::Hints | Self::Requirements, _) => Self::Whole,
            _ => Self::Data,
        }
    }

    pub(super) fn of_item(self) -> Self {
        match self {
            Self::Blocks => Self::Block,
            Self::Messages => Self::Message,
            Self::Questions => Self::Question,
            Self::Entries => Self::Entry,
            Self::Tools => Self::Tool,
            Self::SchemaSet | Self::SchemaSequence => Self::Schema,
            _ => Self::Data,
        }
    }

    fn has_meta(self) -> bool {
        matches!(
            self,
            Self::Result | Self::Listing | Self::Block | Self::Entry | Self::Tool
        )
    }

    pub(super) fn tone(self) -> Option<Tone> {
        match self {
            Self::Prose => Some(Tone::Wording),
            Self::Error => Some(Tone::Refusal),
            Self::Tool => Some(Tone::Schema),
            Self::Files => Some(Tone::Files),
            _ => None,
        }
    }

    /// Members that have a comparison of their own.
    pub(super) fn sets_apart(self, key: &str) -> bool {
        matches!(
            (self, key),
            (Self::Result, "structuredContent") | (Self::Error, "code")
        )
    }

    /// Whether the member says no more than its absence would.
    pub(super) fn is_incidental(self, key: &str, value: &Json, parent: &Json) -> bool {
        let is_empty = || value.as_object().is_some_and(|members| members.is_empty());
        match (self, key) {
            _ if key == "_meta" && self.has_meta() => value
                .as_object()
                .is_some_and(|meta| meta.keys().all(|key| is_reserved(key))),
            (Self::Question, "mode") => value.as_str() == Some("form"),
            (Self::Question, "includeContext") => value.as_str() == Some("none"),
            (Self::Meta, key) => is_reserved(key),
            (Self::Result, "isError") | (Self::Entry, "required") => value.as_bool() == Some(false),
            (Self::Result | Self::Listing, "resultType") => value.as_str() == Some("complete"),
            (Self::Block, "mimeType") if parent.get("text").is_none() => false,
            (Self::Block | Self::Entry, "mimeType") => value.as_str() == Some("text/plain"),
            (Self::Block | Self::Entry, "annotations") => is_empty(),
            (Self::Entry, "description") => value.as_str() == Some(""),
            (Self::Entry, "arguments") => value.as_array().is_some_and(<[Json]>::is_empty),
            _ => false,
        }
    }

    /// Whether a side that lacks `key` thereby differs from one that has it.
    pub(crate) fn misses(self, key: &str, parent: &Json) -> bool {
        match self {
            // That the property itself is missing is told at the property.
            Self::Requirements => false,
            Self::Hints => !WRITING_HINTS.contains(&key),
            Self::Schema => schema::applies(key, parent),
            _ => true,
        }
    }
}

/// The tracing keys, and those under a prefix that any revision of the protocol keeps for itself.
fn is_reserved(key: &str) -> bool {
    let Some((prefix, _)) = key.split_once('/') else {
        return matches!(
            key,
            "progressToken" | "traceparent" | "tracestate" | "baggage"
        );
    };
    let labels: Vec<_> = prefix.split('.').collect();
    labels.iter().enumerate().any(|(position, label)| {
        matches!(*label, "mcp" | "modelcontextprotocol")
            && (position == 1 || position + 1 < labels.len())
    })
}
