//! Resources: listing, reading, missing ones, and subscriptions up to 2025-11-25.

use std::collections::HashSet;

use mcp_parity_model::{Json, Revision};

use crate::call::{Notice, WatchedRequest};
use crate::catalog::WatchedList;
use crate::formats::{is_base64, is_uri, is_uri_template};
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{INVALID_PARAMS, Lenient, RESOURCE_NOT_FOUND};
use crate::rule::{R5, rules};
use crate::session::ConversationState;
use crate::shapes::ValueLocation;
use crate::text::{looks_made_up, quote};

rules! {
    CAPABILITY_DECLARED = "resources/capability-declared", Error, R1..=R5, "2026-07-28/server/resources#capabilities",
        "A server that has resources declares `resources`.",
        "Add `\"resources\": {}` to the capabilities.";
    LIST_WORKS = "resources/list-works", Error, R1..=R5, "2026-07-28/server/resources#capabilities",
        "`resources/list` gives an array of well-formed resources, each with `uri` and `name`.",
        "Return `[]` for no resources, and leave optional members out instead of sending null.",
        needs("resources");
    URI_VALID = "resources/uri-valid", Error, R1..=R5, "2026-07-28/server/resources#custom-uri-schemes",
        "The URI of a resource follows RFC 3986.",
        "Start with a scheme, and percent-encode spaces and characters beyond ASCII.";
    TEMPLATE_VALID = "resources/template-valid", Note, R1..=R5, "2026-07-28/server/resources#resource-templates",
        "`uriTemplate` follows RFC 6570.",
        "Close each `{`, and name variables with letters, digits and `_`.",
        needs("resources");
    READ_SHAPE = "resources/read-shape", Error, R1..=R5, "2026-07-28/server/resources#resource-contents",
        "`resources/read` gives `contents`, each item with `uri`, and `text` or `blob`.",
        "Send `text` even when it is empty, and repeat the URI in each item.",
        needs("resources");
    BLOB_BASE64 = "resources/blob-base64", Error, R1..=R5, "2026-07-28/server/resources#security-considerations",
        "`blob` is Base64.",
        "Encode the bytes as padded standard Base64, on one line.";
    NOT_FOUND_LEGACY = "resources/not-found-legacy", Warning, R1..=R4, "2025-11-25/server/resources#error-handling",
        "Reading a resource that does not exist gets error -32002.",
        "Answer -32002 in the revisions with a handshake.",
        needs("resources");
    NOT_FOUND = "resources/not-found", Error, R5..=R5, "2026-07-28/server/resources#error-handling",
        "Reading a resource that does not exist gets error -32602.",
        "Answer -32602, with the URI in `data`.",
        needs("resources");
    NOT_FOUND_NOT_EMPTY = "resources/not-found-not-empty", Error, R5..=R5, "2026-07-28/server/resources#error-handling",
        "A resource that does not exist is not answered with empty `contents`.",
        "Answer -32602 instead.",
        needs("resources");
    URI_VALIDATED = "resources/uri-validated", Warning, R1..=R5, "2026-07-28/server/resources#security-considerations",
        "Reading something that is not a URI fails.",
        "Parse the URI before using it, and answer -32602 if that fails.",
        needs("resources");
    SUBSCRIBE = "resources/subscribe", Note, R1..=R4, "2025-11-25/server/resources#subscriptions",
        "With `subscribe` declared, a listed resource can be subscribed to and unsubscribed from.",
        "Implement both methods, or do not declare `subscribe`.",
        needs("resources");
    UPDATED = "resources/updated", Note, R1..=R4, "2026-07-28/server/resources#subscriptions",
        "Updates come only for a resource that the client subscribed to, or one beneath it.",
        "Keep each client's subscriptions, and check them before notifying.",
        needs("resources");
}

pub(crate) fn check_uri(uri: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    // The MUST came with 2025-06-18, and is for custom schemes.
    let is_standard = uri.as_str().is_some_and(|uri| {
        ["file:", "https:", "git:"]
            .iter()
            .any(|scheme| uri.starts_with(scheme))
    });
    let is_must =
        uri.as_str().is_none() || (judge.revision() >= Revision::V2025_06_18 && !is_standard);
    judge.error_if(is_must, |judge| {
        place.require_format(URI_VALID, uri, is_uri, "a URI", judge)
    });
}

pub(crate) fn check_template(template: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    place.require_format(
        TEMPLATE_VALID,
        template,
        is_uri_template,
        "a URI template",
        judge,
    );
}

pub(crate) fn check_blob(blob: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    place.require_format(BLOB_BASE64, blob, is_base64, "Base64", judge);
}

pub(crate) fn answered(
    call: &WatchedRequest,
    session: &ConversationState,
    judge: &mut RuleContext,
) {
    let uri = call.params.str_at("uri").unwrap_or_default();
    let is_listed = || {
        session
            .catalog
            .listing(WatchedList::Resources)
            .get(uri)
            .is_some()
    };
    match (call.method, &call.input) {
        ("resources/list", SentInput::Valid) if !call.params.has("cursor") => {
            judge.expect_list(LIST_WORKS, call);
        }
        ("resources/read", SentInput::BadUri) if !is_listed() => {
            judge.require(URI_VALIDATED, call.error.is_some(), || {
                format!("reading {}, which is not a URI, succeeded", quote(uri))
            });
        }
        ("resources/read", SentInput::Valid) if !is_listed() => {
            read_unlisted(call, uri, session, judge)
        }
        _ => {}
    }
}

/// A server may serve what it does not list, so a result with contents is never a fault.
fn read_unlisted(
    call: &WatchedRequest,
    uri: &str,
    session: &ConversationState,
    judge: &mut RuleContext,
) {
    let (resources, templates) = (
        session.catalog.listing(WatchedList::Resources),
        session.catalog.listing(WatchedList::Templates),
    );
    let may_match =
        |template: &str| uri.starts_with(template.split('{').next().unwrap_or_default());
    let is_absent = looks_made_up(uri) || (resources.lacks(uri) && templates.lacks(uri));
    let is_empty = call
        .complete()
        .is_some_and(|result| result.member("contents").as_array() == Some(&[]));
    if !is_absent || templates.names().any(may_match) || (call.error.is_none() && !is_empty) {
        return;
    }
    let what = "reading a resource that does not exist";
    if judge.revision() < R5 {
        judge.expect_code(NOT_FOUND_LEGACY, call, RESOURCE_NOT_FOUND, what);
    } else if judge.require(NOT_FOUND_NOT_EMPTY, !is_empty, || {
        format!("{what} gave empty `contents`")
    }) {
        judge.expect_code(NOT_FOUND, call, INVALID_PARAMS, what);
    }
}

/// The URIs that the client subscribed to.
#[derive(Default)]
pub(crate) struct Subscribed(HashSet<String>);

impl Subscribed {
    pub(crate) fn sent(&mut self, message: &Json) {
        if message.str_at("method") == Some("resources/subscribe") {
            self.0
                .extend(message.member("params").str_at("uri").map(str::to_owned));
        }
    }

    pub(crate) fn answered(
        &mut self,
        call: &WatchedRequest,
        session: &ConversationState,
        judge: &mut RuleContext,
    ) {
        let ("resources/subscribe" | "resources/unsubscribe", Some(uri)) =
            (call.method, call.params.str_at("uri"))
        else {
            return;
        };
        if (call.method == "resources/subscribe") == call.error.is_some() {
            self.0.remove(uri);
        }
        let is_listed = session
            .catalog
            .listing(WatchedList::Resources)
            .get(uri)
            .is_some();
        if is_listed && session.capability("resources").is_true("subscribe") {
            judge.expect_result(
                SUBSCRIBE,
                call,
                &format!("`{}` of a listed resource", call.method),
            );
        }
    }

    pub(crate) fn heard(&self, notice: &Notice, judge: &mut RuleContext) {
        if let ("notifications/resources/updated", Some(uri)) =
            (notice.method, notice.params.str_at("uri"))
        {
            judge.require(UPDATED, self.0.iter().any(|wanted| uri.starts_with(wanted)), || {
                "the server told of an update to a resource that the client is not subscribed to"
            });
        }
    }
}
