//! Binary content, annotations and icons, wherever they appear.

use mcp_parity_model::Json;

use crate::formats::{is_base64, is_mime_type};
use crate::judge::RuleContext;
use crate::rule::rules;
use crate::shapes::ValueLocation;

rules! {
    BINARY_BASE64 = "content/binary-base64", Error, R1..=R5, "2026-07-28/server/prompts#image-content",
        "An image or audio block has Base64 in `data`, and a MIME type.",
        "Send padded standard Base64 with no `data:` prefix, and a type such as `image/png`.";
    ANNOTATIONS_VALID = "content/annotations-valid", Error, R1..=R5, "2026-07-28/server/resources#annotations",
        "`audience` lists only `user` and `assistant`, and `priority` is from 0 to 1.",
        "Use those roles, and scale the priority.";
    ICON_SOURCE = "content/icon-source", Note, R4..=R5, "2026-07-28/basic#icons",
        "An icon's `src` is an `https:` or `data:` URI.",
        "Serve the icon over HTTPS or inline it; hosts refuse other schemes.";
}

pub(crate) fn check_data(data: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    place.require_format(BINARY_BASE64, data, is_base64, "Base64", judge);
}

pub(crate) fn check_mime_type(mime_type: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    // Only a prompt's MUST be valid.
    judge.error_if(judge.tool.is_none(), |judge| {
        place.require_format(BINARY_BASE64, mime_type, is_mime_type, "a MIME type", judge)
    });
}

pub(crate) fn check_icon_source(source: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    let is_safe = |uri: &str| {
        let scheme = uri
            .split_once(':')
            .map(|(scheme, _)| scheme.to_ascii_lowercase());
        matches!(scheme.as_deref(), Some("https" | "data"))
    };
    place.require_format(
        ICON_SOURCE,
        source,
        is_safe,
        "an `https:` or `data:` URI",
        judge,
    );
}
