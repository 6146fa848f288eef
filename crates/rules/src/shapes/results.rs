//! The shape of each method's result.

use super::MessageShape::{self, *};
use super::common::*;
use super::{Field, optional, required};
use crate::areas::{
    caching, capabilities, completion, discover, lifecycle, prompts, resources, tasks, tools,
};
use crate::message::SERVER_INFO;
use crate::rule::{R2, R3, R4, R5};

/// The shape of a complete result, apart from [`ANY_RESULT`] and [`CACHE_HINTS`].
pub(crate) fn of(method: &str) -> Option<&'static MessageShape> {
    Some(match method {
        "initialize" => &Ruled(lifecycle::INITIALIZE_RESULT, &INITIALIZE),
        "server/discover" => &Ruled(discover::IMPLEMENTED, &DISCOVER),
        "tools/list" => &Ruled(tools::LIST_WORKS, &TOOLS),
        "tools/call" => &Ruled(tools::CALL_RESULT_SHAPE, &CALL),
        "resources/list" => &Ruled(resources::LIST_WORKS, &RESOURCES),
        "resources/templates/list" => &TEMPLATES,
        "resources/read" => &Ruled(resources::READ_SHAPE, &READ),
        "prompts/list" => &Ruled(prompts::LIST_WORKS, &PROMPTS),
        "prompts/get" => &Ruled(prompts::GET_SHAPE, &GET_PROMPT),
        "completion/complete" => &Ruled(completion::RESULT_SHAPE, &COMPLETION),
        _ => return None,
    })
}

const RESULT_META: MessageShape = All(&[
    META,
    Object(&[optional(SERVER_INFO, IMPLEMENTATION).since(R5)]),
]);
pub(crate) const ANY_RESULT: MessageShape = Object(&[optional("_meta", RESULT_META)]);

pub(crate) const CACHE_HINTS: MessageShape = Ruled(
    caching::HINTS_PRESENT,
    &Object(&[
        required("ttlMs", Ruled(caching::HINTS_VALID, &Count)),
        required(
            "cacheScope",
            Ruled(caching::HINTS_VALID, &Word(&["public", "private"])),
        ),
    ]),
);

const LIST_CHANGED: Field = optional("listChanged", Bool);
const TASK_CAPABILITY: MessageShape = Object(&[
    optional("list", OBJECT),
    optional("cancel", OBJECT),
    optional(
        "requests",
        Object(&[optional("tools", Object(&[optional("call", OBJECT)]))]),
    ),
]);
const CAPABILITIES: MessageShape = Object(&[
    optional("tools", Object(&[LIST_CHANGED])),
    optional("prompts", Object(&[LIST_CHANGED])),
    optional(
        "resources",
        Object(&[LIST_CHANGED, optional("subscribe", Bool)]),
    ),
    optional("logging", OBJECT),
    optional("completions", OBJECT).since(R2),
    optional("experimental", Map(&OBJECT)),
    optional("tasks", TASK_CAPABILITY).since(R4).until(R4),
    optional(
        "extensions",
        Checked(&Map(&OBJECT), capabilities::check_extension_ids),
    )
    .since(R5),
]);

const INITIALIZE: MessageShape = Object(&[
    required("protocolVersion", Text),
    required("capabilities", CAPABILITIES),
    required("serverInfo", IMPLEMENTATION),
    optional("instructions", Text),
]);

const DISCOVER: MessageShape = Object(&[
    required("supportedVersions", TEXTS),
    required("capabilities", CAPABILITIES),
    optional("instructions", Text),
]);

const NEXT_CURSOR: Field = optional("nextCursor", Text);

const TOOLS: MessageShape = Object(&[
    required(
        "tools",
        List(&Tool(&Checked(&TOOL, tools::check_definition))),
    ),
    NEXT_CURSOR,
]);

const CALL: MessageShape = Object(&[
    required("content", List(&CONTENT_BLOCK)),
    optional("isError", Bool),
    optional(
        "structuredContent",
        Ruled(tools::OUTPUT_SCHEMA_OBJECT, &OBJECT),
    )
    .since(R3)
    .until(R4),
]);

const RESOURCES: MessageShape = Object(&[required("resources", List(&RESOURCE)), NEXT_CURSOR]);

const TEMPLATE: MessageShape = Object(&[
    required("uriTemplate", Checked(&Text, resources::check_template)),
    NAME,
    TITLE,
    DESCRIPTION,
    MIME_TYPE,
    ANNOTATIONS,
    ICONS,
    ITEM_META,
]);
const TEMPLATES: MessageShape =
    Object(&[required("resourceTemplates", List(&TEMPLATE)), NEXT_CURSOR]);

const READ: MessageShape = Object(&[required("contents", List(&RESOURCE_CONTENTS))]);

const ARGUMENT: MessageShape = Object(&[NAME, TITLE, DESCRIPTION, optional("required", Bool)]);
const PROMPT: MessageShape = Object(&[
    NAME,
    TITLE,
    DESCRIPTION,
    optional("arguments", List(&ARGUMENT)),
    ICONS,
    ITEM_META,
]);
const PROMPTS: MessageShape = Object(&[required("prompts", List(&PROMPT)), NEXT_CURSOR]);

const PROMPT_MESSAGE: MessageShape = Object(&[
    required("role", ROLE),
    required("content", Checked(&CONTENT_BLOCK, prompts::check_embedded)),
]);
const GET_PROMPT: MessageShape =
    Object(&[required("messages", List(&PROMPT_MESSAGE)), DESCRIPTION]);

const COMPLETION: MessageShape = Object(&[required(
    "completion",
    Object(&[
        required("values", Checked(&TEXTS, completion::check_count)),
        optional("total", Integer),
        optional("hasMore", Bool),
    ]),
)]);

const LIFETIME: MessageShape = AnyOf(&[Integer, Null], "an integer or null");
/// A task of either design.
pub(crate) const TASK: MessageShape = Object(&[
    required("taskId", Text),
    required(
        "status",
        Word(&[
            "working",
            "input_required",
            "completed",
            "failed",
            "cancelled",
        ]),
    ),
    optional("statusMessage", Text),
    required("createdAt", Checked(&Text, tasks::check_timestamp)),
    required("lastUpdatedAt", Checked(&Text, tasks::check_timestamp)),
    required("ttl", LIFETIME).until(R4),
    optional("pollInterval", Integer).until(R4),
    required("ttlMs", LIFETIME).since(R5),
    optional("pollIntervalMs", Integer).since(R5),
]);
pub(crate) const CORE_TASK: MessageShape = Ruled(tasks::FIELDS, &TASK);
pub(crate) const CREATED_TASK: MessageShape = Object(&[required("task", CORE_TASK)]);
pub(crate) const TASKS: MessageShape = Object(&[required("tasks", List(&CORE_TASK)), NEXT_CURSOR]);

pub(crate) const INPUT_REQUIRED: MessageShape = Object(&[
    optional("inputRequests", OBJECT),
    optional("requestState", Text),
]);
