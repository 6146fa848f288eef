//! What, if anything, is wrong with something that the client sent.
//!
//! A request has one class, so one rule judges the reaction to it, whoever sent it and why.

use mcp_parity_model::{Frame, Json, Revision};
use mcp_parity_schema::Fit;

use crate::catalog::WatchedList;
use crate::formats::is_uri;
use crate::message::{
    CLIENT_CAPABILITIES, LOG_LEVEL, LOG_LEVELS, Lenient, PROTOCOL_VERSION, TASKS_EXTENSION, is_id,
};
use crate::rule::{R1, R2, R4, R5};
use crate::session::ConversationState;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum SentInput {
    Valid,
    /// A notification, a reply, a blank line, or several messages in one write.
    NoReplyDue,
    NotJson,
    NotARequest,
    NullId,
    Batch,
    /// Bytes that are not UTF-8, or half a surrogate pair.
    BrokenText,
    /// Sent before the handshake, or in the form of the other era.
    OutOfPlace,
    MissingMeta,
    UnsupportedVersion,
    UnknownMethod,
    RemovedMethod,
    /// It belongs to this capability, which the server did not declare.
    Undeclared(&'static str),
    BadParams,
    MadeUpCursor,
    BadLogLevel,
    BadUri,
    UnlistedTool,
    /// How the arguments break the tool's `inputSchema`.
    BadArguments(String),
    /// They break it, but perhaps only by having members that it does not declare.
    ExtraArguments,
    UnlistedPrompt,
    MissingPromptArgument,
}

impl SentInput {
    pub(crate) fn of(frame: &Frame, session: &ConversationState) -> Self {
        let Some(message) = &frame.json else {
            let text = String::from_utf8_lossy(&frame.bytes);
            let mut lines = text.lines().filter(|line| !line.trim().is_empty());
            // The header is the client's test for a server with another framing.
            let all_parse =
                lines.all(|line| line.starts_with("Content-Length:") || Json::parse(line).is_ok());
            return if all_parse {
                Self::NoReplyDue
            } else {
                Self::NotJson
            };
        };
        let (method, params) = (message.str_at("method"), message.member("params"));
        let method = method.unwrap_or_default();
        envelope(message)
            .or_else(|| has_broken_text(frame).then_some(Self::BrokenText))
            .or_else(|| placement(method, params, session))
            .or_else(|| availability(method, params, session))
            .or_else(|| parameters(method, params, session))
            .unwrap_or(Self::Valid)
    }

    /// Whether a well-behaved client may send it.
    pub(crate) fn is_valid(&self, revision: Revision) -> bool {
        match self {
            Self::Batch => revision == R2,
            Self::Valid
            | Self::NoReplyDue
            | Self::UnsupportedVersion
            | Self::UnknownMethod
            | Self::RemovedMethod
            | Self::Undeclared(_) => true,
            _ => false,
        }
    }

    /// Whether the server may be unable to tell which request it is.
    pub(crate) fn is_unreadable(&self) -> bool {
        use SentInput::{Batch, BrokenText, NoReplyDue, NotARequest, NotJson, NullId};
        matches!(
            self,
            NoReplyDue | NotJson | NotARequest | NullId | Batch | BrokenText
        )
    }
}

fn envelope(message: &Json) -> Option<SentInput> {
    let is_versioned = message.str_at("jsonrpc") == Some("2.0");
    let is_reply = message.has("result") || message.has("error");
    let params_fit = matches!(message.get("params"), None | Some(Json::Object(_)));
    match (message.str_at("method"), message.get("id")) {
        _ if message.as_array().is_some_and(|items| !items.is_empty()) => Some(SentInput::Batch),
        (None, _) if is_versioned && is_reply => Some(SentInput::NoReplyDue),
        (None, _) => Some(SentInput::NotARequest),
        _ if !is_versioned => Some(SentInput::NotARequest),
        (_, None) => Some(SentInput::NoReplyDue),
        (_, Some(Json::Null)) => Some(SentInput::NullId),
        (_, Some(id)) if !is_id(id) => Some(SentInput::NotARequest),
        _ if !params_fit => Some(SentInput::BadParams),
        _ => None,
    }
}

fn has_broken_text(frame: &Frame) -> bool {
    let Ok(text) = str::from_utf8(&frame.bytes) else {
        return true;
    };
    // serde_json refuses a lone surrogate, which the model's parser lets through.
    (text.contains("\\ud") || text.contains("\\uD"))
        && serde_json::from_str::<serde_json::Value>(text).is_err()
}

fn placement(method: &str, params: &Json, session: &ConversationState) -> Option<SentInput> {
    let version = params.meta(PROTOCOL_VERSION);
    if method == "initialize" && version.is_null() {
        return session.has_shaken_hands.then_some(SentInput::OutOfPlace);
    }
    match session.revision {
        Some(R5) if version.is_null() || !params.member("_meta").has(CLIENT_CAPABILITIES) => {
            Some(SentInput::MissingMeta)
        }
        Some(R5) => match version.as_str().map(str::parse) {
            Some(Ok(R5)) => None,
            Some(Err(_)) if !session.advertised_versions.contains(version) => {
                Some(SentInput::UnsupportedVersion)
            }
            _ => Some(SentInput::OutOfPlace),
        },
        _ if method == "server/discover" => None,
        Some(_) => (!version.is_null()).then_some(SentInput::OutOfPlace),
        None => (method != "ping").then_some(SentInput::OutOfPlace),
    }
}

fn availability(method: &str, params: &Json, session: &ConversationState) -> Option<SentInput> {
    let revision = session.revision?;
    let (revisions, capability) = match method {
        // In its own form, it is how an older client finds out that it has come too late.
        "initialize" if params.meta(PROTOCOL_VERSION).is_null() => (R1..=R5, None),
        "initialize" | "ping" => (R1..=R4, None),
        "server/discover" | "subscriptions/listen" => (R5..=R5, None),
        "tools/list" | "tools/call" => (R1..=R5, Some("tools")),
        "prompts/list" | "prompts/get" => (R1..=R5, Some("prompts")),
        "resources/list" | "resources/templates/list" | "resources/read" => {
            (R1..=R5, Some("resources"))
        }
        "resources/subscribe" | "resources/unsubscribe" => (R1..=R4, Some("resources")),
        "logging/setLevel" => (R1..=R4, Some("logging")),
        "completion/complete" => (R1..=R5, (revision >= R2).then_some("completions")),
        "tasks/get" | "tasks/cancel" | "tasks/update" if revision == R5 => {
            (R5..=R5, Some(TASKS_EXTENSION))
        }
        "tasks/get" | "tasks/cancel" | "tasks/result" | "tasks/list" => (R4..=R4, Some("tasks")),
        _ => return Some(SentInput::UnknownMethod),
    };
    if revisions.contains(&revision) {
        capability
            .filter(|name| session.lacks(name))
            .map(SentInput::Undeclared)
    } else if revision == R5 && !method.starts_with("tasks/") {
        Some(SentInput::RemovedMethod)
    } else {
        Some(SentInput::UnknownMethod)
    }
}

fn parameters(method: &str, params: &Json, session: &ConversationState) -> Option<SentInput> {
    let is_level = |level: &Json| level.as_str().is_some_and(|l| LOG_LEVELS.contains(&l));
    let level = params.meta(LOG_LEVEL);
    if session.revision == Some(R5) && !level.is_null() && !is_level(level) {
        return Some(SentInput::BadLogLevel);
    }
    if let Some(list) = WatchedList::of(method) {
        return match params.get("cursor")? {
            cursor @ Json::String(_) => {
                let is_new = session.catalog.listing(list).cursors.never_had(cursor);
                is_new.then_some(SentInput::MadeUpCursor)
            }
            _ => Some(SentInput::BadParams),
        };
    }
    let unless = |is_fine: bool| (!is_fine).then_some(SentInput::BadParams);
    match method {
        "initialize" => unless(
            params.str_at("protocolVersion").is_some()
                && params.has("capabilities")
                && params.has("clientInfo"),
        ),
        "tools/call" => tool_call(params, session),
        "prompts/get" => prompt(params, session),
        "resources/read" | "resources/subscribe" | "resources/unsubscribe" => {
            match params.str_at("uri") {
                Some(uri) => (!is_uri(uri)).then_some(SentInput::BadUri),
                None => Some(SentInput::BadParams),
            }
        }
        "logging/setLevel" => (!is_level(params.member("level"))).then_some(SentInput::BadLogLevel),
        "completion/complete" => {
            let (target, argument) = (params.member("ref"), params.member("argument"));
            let is_unlisted = |name| session.catalog.listing(WatchedList::Prompts).lacks(name);
            let is_unlisted = target.str_at("name").is_some_and(is_unlisted);
            unless(target.has("type") && argument.has("name") && argument.has("value"))
                .or(is_unlisted.then_some(SentInput::UnlistedPrompt))
        }
        "subscriptions/listen" => unless(params.has("notifications")),
        "tasks/get" | "tasks/cancel" | "tasks/result" | "tasks/update" => {
            unless(params.str_at("taskId").is_some())
        }
        _ => None,
    }
}

fn name_and_arguments(params: &Json) -> Option<(&str, Option<&Json>)> {
    let arguments = params.get("arguments");
    let fit = matches!(arguments, None | Some(Json::Object(_)));
    Some((params.str_at("name").filter(|_| fit)?, arguments))
}

fn tool_call(params: &Json, session: &ConversationState) -> Option<SentInput> {
    let Some((name, arguments)) = name_and_arguments(params) else {
        return Some(SentInput::BadParams);
    };
    let tools = session.catalog.listing(WatchedList::Tools);
    if tools.lacks(name) {
        return Some(SentInput::UnlistedTool);
    }
    let none = Json::Object(Default::default());
    let schema = tools
        .get(name)?
        .input_schema(&session.limits)
        .as_ref()
        .ok()?;
    match schema.fit(arguments.unwrap_or(&none))? {
        Fit::Fits => None,
        Fit::HasExtras(_) | Fit::Unexplained => Some(SentInput::ExtraArguments),
        Fit::Breaks(how) => Some(SentInput::BadArguments(how)),
    }
}

fn prompt(params: &Json, session: &ConversationState) -> Option<SentInput> {
    let all_text = params
        .entries("arguments")
        .all(|(_, v)| v.as_str().is_some());
    let Some((name, _)) = name_and_arguments(params).filter(|_| all_text) else {
        return Some(SentInput::BadParams);
    };
    let prompts = session.catalog.listing(WatchedList::Prompts);
    if prompts.lacks(name) {
        return Some(SentInput::UnlistedPrompt);
    }
    let declared = prompts.get(name)?.definition.items_at("arguments").iter();
    let mut required = declared
        .filter(|a| a.is_true("required"))
        .filter_map(|a| a.str_at("name"));
    required
        .any(|name| !params.member("arguments").has(name))
        .then_some(SentInput::MissingPromptArgument)
}
