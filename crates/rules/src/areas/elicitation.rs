//! Elicitation: asking the user, through a form or a URL.

use fluent_uri::Uri;
use mcp_parity_model::Json;

use crate::call::{Notice, WatchedRequest};
use crate::formats::{is_loopback, is_uri};
use crate::judge::RuleContext;
use crate::message::{ELICITATION_REQUIRED, Lenient};
use crate::recent::Recent;
use crate::rule::rules;
use crate::shapes::ValueLocation;
use crate::shapes::requests::URL_ELICITATION;
use crate::text::{looks_secret, quote};

rules! {
    FORM_SHAPE = "elicitation/form-shape", Error, R3..=R5, "2026-07-28/client/elicitation#form-mode-elicitation-requests",
        "A form has a `message`, and a flat `requestedSchema` of strings, numbers, booleans and choices.",
        "Flatten nested objects, and give each field one `type`.";
    MODE_DECLARED = "elicitation/mode-declared", Error, R4..=R5, "2026-07-28/client/elicitation#capabilities",
        "Only a mode that the client declared is used.",
        "Check for `form` or `url` in the client's capability; an empty one means forms only.";
    URL_SHAPE = "elicitation/url-shape", Error, R4..=R5, "2026-07-28/client/elicitation#url-mode-elicitation-requests",
        "A URL elicitation has a `message` and a valid `url`, and in 2025-11-25 an `elicitationId`.",
        "Send each of these, with an absolute URL.";
    NO_SECRETS_IN_FORM = "elicitation/no-secrets-in-form", Warning, R3..=R5, "2026-07-28/client/elicitation#user-interaction-model",
        "A form does not ask for a password, key or card number. This is judged by the field's \
         name, so it is only a warning.",
        "Collect secrets on a page of your own, through a URL elicitation.";
    URL_NO_SECRETS = "elicitation/url-no-secrets", Error, R4..=R5, "2026-07-28/client/elicitation#safe-url-handling",
        "The URL has no user name or password in it.",
        "Let the user sign in on the page.";
    URL_HYGIENE = "elicitation/url-hygiene", Warning, R4..=R5, "2026-07-28/client/elicitation#safe-url-handling",
        "The URL uses HTTPS, unless it is on this machine, and a form holds no links.",
        "Use HTTPS, and send links as URL elicitations.";
    COMPLETE_NOTIFICATION = "elicitation/complete-notification", Error, R4..=R4, "2025-11-25/client/elicitation#completion-notifications-for-url-mode-elicitation",
        "A notice of completion names an elicitation that this client was sent.",
        "Keep each `elicitationId` with its session, and notify only that one.";
    REQUIRED_ERROR = "elicitation/required-error", Error, R4..=R4, "2025-11-25/client/elicitation#url-elicitation-required-error",
        "Error -32042 lists the URL elicitations that are needed.",
        "Put them in `data.elicitations`, or use another code.";
}

pub(crate) fn check_url(url: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    let Some(Ok(uri)) = url.as_str().map(Uri::parse) else {
        return place.require_format(URL_SHAPE, url, is_uri, "a URL", judge);
    };
    let authority = uri.authority();
    judge.require(
        URL_NO_SECRETS,
        !authority.is_some_and(|authority| authority.has_userinfo()),
        || "an elicitation's URL has credentials in it",
    );
    judge.require(
        URL_HYGIENE,
        is_loopback(uri.as_str()) || uri.scheme().as_str().eq_ignore_ascii_case("https"),
        || "an elicitation's URL does not use HTTPS",
    );
}

/// A well-formed request, to a client that `declared` these capabilities.
pub(crate) fn asked(request: &Notice, declared: &Json, judge: &mut RuleContext) {
    if request.method != "elicitation/create" {
        return;
    }
    let (mode, modes) = (
        request.params.str_at("mode").unwrap_or("form"),
        declared.member("elicitation"),
    );
    if !modes.is_null() {
        judge.require(
            MODE_DECLARED,
            modes.has(mode) || (mode == "form" && !modes.has("url")),
            || {
                format!(
                    "the server used the elicitation mode {}, which the client did not declare",
                    quote(mode)
                )
            },
        );
    }
    for (name, field) in request
        .params
        .member("requestedSchema")
        .entries("properties")
    {
        let is_secret = field.str_at("type") == Some("string") && looks_secret(name);
        judge.require(NO_SECRETS_IN_FORM, !is_secret, || {
            format!("a form asks for {}, which looks like a secret", quote(name))
        });
        let mut texts = ["title", "description"]
            .into_iter()
            .filter_map(|key| field.str_at(key));
        let has_link = texts.any(|text| text.contains("https://") || text.contains("http://"));
        // For a field that takes a URL, one in its description is an example.
        judge.require(
            URL_HYGIENE,
            !has_link || field.str_at("format") == Some("uri"),
            || format!("the form field {} has a link in it", quote(name)),
        );
    }
}

/// The `elicitationId`s that the client was given.
#[derive(Default)]
pub(crate) struct UrlElicitations(Recent<()>);

impl UrlElicitations {
    pub(crate) fn note(&mut self, params: &Json) {
        if let Some(id) = params.get("elicitationId") {
            self.0.insert(id, ());
        }
    }

    pub(crate) fn answered(&mut self, call: &WatchedRequest, judge: &mut RuleContext) {
        if call.code() != Some(ELICITATION_REQUIRED) || !judge.applies(REQUIRED_ERROR) {
            return;
        }
        let elicitations = call.error_data().items_at("elicitations");
        judge.require(
            REQUIRED_ERROR,
            !elicitations.is_empty(),
            || "error -32042 lists nothing in `data.elicitations`",
        );
        for elicitation in elicitations {
            URL_ELICITATION.check(elicitation, "an elicitation of error -32042", judge);
            self.note(elicitation);
        }
    }

    pub(crate) fn heard(&self, notice: &Notice, judge: &mut RuleContext) {
        if notice.method == "notifications/elicitation/complete" {
            judge.require(
                COMPLETE_NOTIFICATION,
                !self.0.never_had(notice.params.member("elicitationId")),
                || "the server told of the completion of an elicitation that it never sent",
            );
        }
    }
}
