//! Shapes that several messages share.

use super::MessageShape::{self, *};
use super::{Field, optional, required};
use crate::areas::{content, meta, resources, schema, tools};
use crate::rule::{R2, R3, R4, R5};

pub(super) const OBJECT: MessageShape = Object(&[]);
pub(super) const TEXTS: MessageShape = List(&Text);
pub(super) const ROLE: MessageShape = Word(&["user", "assistant"]);
pub(super) const META: MessageShape = Checked(&OBJECT, meta::check_keys);
pub(super) const ITEM_META: Field = optional("_meta", META).since(R3);
pub(super) const NAME: Field = required("name", Text);
pub(super) const TITLE: Field = optional("title", Text).since(R3);
pub(super) const DESCRIPTION: Field = optional("description", Text);
pub(super) const MIME_TYPE: Field = optional("mimeType", Text);
const URI: Field = required("uri", Checked(&Text, resources::check_uri));

const ICON: MessageShape = Object(&[
    required("src", Checked(&Text, content::check_icon_source)),
    MIME_TYPE,
    optional("sizes", TEXTS),
    optional("theme", Word(&["dark", "light"])),
]);
pub(super) const ICONS: Field = optional("icons", List(&ICON)).since(R4);

const ANNOTATION_FIELDS: MessageShape = Object(&[
    optional("audience", List(&ROLE)),
    optional("priority", Fraction),
    optional("lastModified", Text).since(R3),
]);
pub(super) const ANNOTATIONS: Field = optional(
    "annotations",
    Ruled(content::ANNOTATIONS_VALID, &ANNOTATION_FIELDS),
);

pub(super) const IMPLEMENTATION: MessageShape = Object(&[
    NAME,
    required("version", Text),
    TITLE,
    DESCRIPTION.since(R4),
    ICONS,
    optional("websiteUrl", Text).since(R4),
]);

pub(super) const RESOURCE: MessageShape = Object(&[
    URI,
    NAME,
    TITLE,
    DESCRIPTION,
    MIME_TYPE,
    optional("size", Integer),
    ANNOTATIONS,
    ICONS,
    ITEM_META,
]);

pub(super) const RESOURCE_CONTENTS: MessageShape = All(&[
    Object(&[URI, MIME_TYPE, ITEM_META]),
    AnyOf(
        &[
            Object(&[required("text", Text)]),
            Object(&[required("blob", Checked(&Text, resources::check_blob))]),
        ],
        "one with a string in `text` or `blob`",
    ),
]);

const MEDIA: MessageShape = Object(&[
    required("data", Checked(&Text, content::check_data)),
    required("mimeType", Checked(&Text, content::check_mime_type)),
    ANNOTATIONS,
    ITEM_META,
]);
pub(super) const TEXT_BLOCK: Field = required(
    "text",
    Object(&[required("text", Text), ANNOTATIONS, ITEM_META]),
);
pub(super) const IMAGE_BLOCK: Field = required("image", MEDIA);
pub(super) const AUDIO_BLOCK: Field = required("audio", MEDIA).since(R2);
const EMBEDDED: MessageShape = Object(&[
    required("resource", RESOURCE_CONTENTS),
    ANNOTATIONS,
    ITEM_META,
]);

pub(super) const CONTENT_BLOCK: MessageShape = Tagged(&[
    TEXT_BLOCK,
    IMAGE_BLOCK,
    AUDIO_BLOCK,
    required("resource", EMBEDDED),
    required("resource_link", RESOURCE).since(R3),
]);

const DIALECT: Field = optional("$schema", Text).since(R4);
const OBJECT_SCHEMA: MessageShape = Object(&[
    required("type", Word(&["object"])),
    optional("properties", Map(&OBJECT)).until(R4),
    optional("required", TEXTS).until(R4),
    DIALECT,
]);
const INPUT_SCHEMA: MessageShape = Ruled(tools::INPUT_SCHEMA_OBJECT, &OBJECT_SCHEMA);
const OUTPUT_SCHEMA: MessageShape = Ruled(tools::OUTPUT_SCHEMA_OBJECT, &OBJECT_SCHEMA);
const TOOL_ANNOTATIONS: MessageShape = Object(&[
    optional("title", Text),
    optional("readOnlyHint", Bool),
    optional("destructiveHint", Bool),
    optional("idempotentHint", Bool),
    optional("openWorldHint", Bool),
]);
const EXECUTION: MessageShape = Object(&[optional(
    "taskSupport",
    Word(&["forbidden", "optional", "required"]),
)]);

pub(super) const TOOL: MessageShape = Object(&[
    NAME,
    TITLE,
    DESCRIPTION,
    required(
        "inputSchema",
        Checked(&INPUT_SCHEMA, schema::check_embedded),
    ),
    optional(
        "outputSchema",
        Checked(&OUTPUT_SCHEMA, schema::check_embedded),
    )
    .since(R3)
    .until(R4),
    optional(
        "outputSchema",
        Checked(&Object(&[DIALECT]), schema::check_embedded),
    )
    .since(R5),
    optional("annotations", TOOL_ANNOTATIONS).since(R2),
    optional("execution", EXECUTION).since(R4).until(R4),
    ICONS,
    ITEM_META,
]);
