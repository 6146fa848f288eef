//! The shapes of what a server sends unasked: the params of its notifications and requests.

use mcp_parity_model::{Json, Revision};

use super::MessageShape::{self, *};
use super::common::*;
use super::results::{CORE_TASK, TASK};
use super::{Field, optional, required};
use crate::areas::{elicitation, logging, sampling};
use crate::message::{LOG_LEVELS, SUBSCRIPTION_ID};
use crate::rule::{R1, R2, R3, R4, R5};

/// The revision that brought a method, and the shape of its params.
pub(crate) fn of(method: &str) -> Option<(Revision, &'static MessageShape)> {
    Some(match method {
        "ping"
        | "roots/list"
        | "notifications/tools/list_changed"
        | "notifications/prompts/list_changed"
        | "notifications/resources/list_changed" => (R1, &OBJECT),
        "notifications/resources/updated" => (R1, &UPDATED),
        "notifications/message" => (R1, &Ruled(logging::MESSAGE_SHAPE, &LOG)),
        "notifications/progress" => (R1, &PROGRESS),
        "notifications/cancelled" => (R1, &CANCELLED),
        "sampling/createMessage" => (R1, &Ruled(sampling::REQUEST_SHAPE, &SAMPLING)),
        "elicitation/create" => (R3, &Chosen(elicitation_by_mode)),
        "notifications/elicitation/complete" => (R4, &ELICITATION_COMPLETE),
        "notifications/tasks/status" => (R4, &CORE_TASK),
        "notifications/tasks" => (R5, &TASK),
        "notifications/subscriptions/acknowledged" => (R5, &ACKNOWLEDGED),
        _ => return None,
    })
}

const PARAMS_META: MessageShape = All(&[META, Object(&[optional(SUBSCRIPTION_ID, Id).since(R5)])]);
pub(crate) const ANY_PARAMS: MessageShape = Object(&[optional("_meta", PARAMS_META)]);

const UPDATED: MessageShape = Object(&[required("uri", Text)]);
const ELICITATION_COMPLETE: MessageShape = Object(&[required("elicitationId", Text)]);

const LOG: MessageShape = Object(&[
    required("level", Word(LOG_LEVELS)),
    required("data", Any),
    optional("logger", Text),
]);

const PROGRESS: MessageShape = Object(&[
    required("progressToken", Id),
    required("progress", Number),
    optional("total", Number),
    optional("message", Text).since(R2),
]);

const CANCELLED: MessageShape = Object(&[
    required("requestId", Id).until(R3),
    optional("requestId", Id).since(R4).until(R4),
    required("requestId", Id).since(R5),
    optional("reason", Text),
]);

const ACKNOWLEDGED: MessageShape = Object(&[required(
    "notifications",
    Object(&[
        optional("toolsListChanged", Bool),
        optional("promptsListChanged", Bool),
        optional("resourcesListChanged", Bool),
        optional("resourceSubscriptions", TEXTS),
    ]),
)]);

const AS_TASK: Field = optional("task", Object(&[optional("ttl", Integer)]))
    .since(R4)
    .until(R4);

const TOOL_USE: MessageShape = Object(&[
    required("id", Text),
    NAME,
    required("input", OBJECT),
    ITEM_META,
]);
const TOOL_RESULT: MessageShape = Object(&[
    required("toolUseId", Text),
    required("content", List(&CONTENT_BLOCK)),
    optional("isError", Bool),
    optional("structuredContent", OBJECT).until(R4),
    ITEM_META,
]);
const SAMPLING_BLOCK: MessageShape = Tagged(&[
    TEXT_BLOCK,
    IMAGE_BLOCK,
    AUDIO_BLOCK,
    required("tool_use", TOOL_USE).since(R4),
    required("tool_result", TOOL_RESULT).since(R4),
]);

fn one_block_or_many(content: &Json) -> &'static MessageShape {
    match content {
        Json::Array(_) => &List(&SAMPLING_BLOCK),
        _ => &SAMPLING_BLOCK,
    }
}

const SAMPLING_MESSAGE: MessageShape = Object(&[
    required("role", ROLE),
    required("content", SAMPLING_BLOCK).until(R3),
    required("content", Chosen(one_block_or_many)).since(R4),
    ITEM_META.since(R4),
]);
const PREFERENCES: MessageShape = Object(&[
    optional("hints", List(&Object(&[optional("name", Text)]))),
    optional("costPriority", Fraction),
    optional("speedPriority", Fraction),
    optional("intelligencePriority", Fraction),
]);
const TOOL_CHOICE: MessageShape = Object(&[optional("mode", Word(&["auto", "none", "required"]))]);
const SAMPLING: MessageShape = Object(&[
    required("messages", List(&SAMPLING_MESSAGE)),
    required("maxTokens", Integer),
    optional("systemPrompt", Text),
    optional("temperature", Number),
    optional("stopSequences", TEXTS),
    optional("metadata", OBJECT),
    optional("modelPreferences", PREFERENCES),
    optional(
        "includeContext",
        Word(&["none", "thisServer", "allServers"]),
    ),
    optional("tools", List(&TOOL)).since(R4),
    optional("toolChoice", TOOL_CHOICE).since(R4),
    AS_TASK,
]);

fn elicitation_by_mode(params: &Json) -> &'static MessageShape {
    match params.str_at("mode") {
        Some("url") => &URL_ELICITATION,
        _ => &Ruled(elicitation::FORM_SHAPE, &FORM),
    }
}

pub(crate) const URL_ELICITATION: MessageShape = Ruled(
    elicitation::URL_SHAPE,
    &Object(&[
        required("mode", Word(&["url"])),
        required("message", Text),
        required("url", Checked(&Text, elicitation::check_url)),
        required("elicitationId", Text).until(R4),
        AS_TASK,
    ]),
);

const TITLED_OPTIONS: MessageShape =
    List(&Object(&[required("const", Text), required("title", Text)]));
const STRING_FIELD: MessageShape = All(&[
    Object(&[optional("default", Text).since(R4)]),
    AnyOf(
        &[
            Object(&[
                optional("format", Word(&["date", "date-time", "email", "uri"])),
                optional("minLength", Integer),
                optional("maxLength", Integer),
            ]),
            Object(&[required("enum", TEXTS)]),
            Object(&[required("oneOf", TITLED_OPTIONS)]),
        ],
        "a choice, or a string with whole-number lengths and a known `format`",
    ),
]);
const NUMBER_FIELD: MessageShape = Object(&[
    optional("minimum", Number),
    optional("maximum", Number),
    optional("default", Number).since(R4),
]);
const CHOICES: MessageShape = AnyOf(
    &[
        Object(&[required("type", Word(&["string"])), required("enum", TEXTS)]),
        Object(&[required("anyOf", TITLED_OPTIONS)]),
    ],
    "one with the choices in `enum` or `anyOf`",
);
const MULTIPLE_CHOICE_FIELD: MessageShape = Object(&[
    required("items", CHOICES),
    optional("minItems", Integer),
    optional("maxItems", Integer),
    optional("default", TEXTS),
]);
const FORM_FIELD: MessageShape = All(&[
    Object(&[TITLE, DESCRIPTION]),
    Tagged(&[
        required("string", STRING_FIELD),
        required("number", NUMBER_FIELD),
        required("integer", NUMBER_FIELD),
        required("boolean", Object(&[optional("default", Bool)])),
        required("array", MULTIPLE_CHOICE_FIELD).since(R4),
    ]),
]);
const FORM: MessageShape = Object(&[
    optional("mode", Word(&["form"])).since(R4),
    required("message", Text),
    required(
        "requestedSchema",
        Object(&[
            required("type", Word(&["object"])),
            required("properties", Map(&FORM_FIELD)),
            optional("required", TEXTS),
            optional("$schema", Text).since(R4),
        ]),
    ),
    AS_TASK,
]);
