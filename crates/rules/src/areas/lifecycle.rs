//! The handshake of the revisions up to 2025-11-25, and keeping to what it settled.

use mcp_parity_model::{Json, Level, Revision};

use super::{discover, jsonrpc, malformed, sampling};
use crate::call::{Notice, WatchedRequest};
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{Lenient, METHOD_NOT_FOUND, UNSUPPORTED_VERSION};
use crate::rule::{R4, R5, rules};
use crate::session::{ConversationState, SentFrame};
use crate::shapes::results;
use crate::text::{mentions, quote};

rules! {
    INITIALIZE_RESULT = "lifecycle/initialize-result", Error, R1..=R4, "2025-11-25/basic/lifecycle#initialization",
        "`initialize` is answered with `protocolVersion`, `capabilities` and `serverInfo`.",
        "Return all three, with `name` and `version` in `serverInfo`.";
    VERSION_ECHO = "lifecycle/version-echo", Error, R1..=R4, "2025-11-25/basic/lifecycle#version-negotiation",
        "Asked for a revision that it advertises, the server answers with that one.",
        "Return the client's version whenever it is supported.";
    COUNTER_OFFER = "lifecycle/version-counter-offer", Error, R1..=R4, "2025-11-25/basic/lifecycle#version-negotiation",
        "Asked for a version that it lacks, the server offers a real one that it has. Refusing \
         with an error is a warning.",
        "Look the client's version up in a list, and answer with your newest if it is not there.";
    VERSION_LATEST = "lifecycle/version-latest", Warning, R1..=R4, "2025-11-25/basic/lifecycle#version-negotiation",
        "The version offered instead is the newest with a handshake that the server advertises.",
        "Fall back on the newest version, not the oldest.";
    NO_EARLY_REQUESTS = "lifecycle/no-early-requests", Warning, R1..=R4, "2025-11-25/basic/lifecycle#initialization",
        "Until `notifications/initialized`, the server sends no request but `ping`.",
        "Ask for roots and the like from the handler of that notification.";
    RESPECT_VERSION = "lifecycle/respect-version", Error, R3..=R4, "2025-11-25/basic/lifecycle#operation",
        "The server uses no method or content type of a later revision.",
        "Check the negotiated revision before using a newer feature.";
    RESPECT_CAPABILITIES = "lifecycle/respect-capabilities", Error, R3..=R4, "2025-11-25/basic/lifecycle#operation",
        "The server asks for sampling or elicitation only if the client declared it.",
        "Check the client's capabilities first, and fail the call if one is missing.";
    RESPECT_EARLY = "lifecycle/respect-negotiation-early", Warning, R1..=R2, "2025-03-26/basic/lifecycle#operation",
        "The server uses no later revision's method or content type, and no undeclared capability.",
        "Check the negotiated revision and the client's capabilities before using a feature.";
    PING = "lifecycle/ping", Error, R1..=R4, "2025-11-25/basic/utilities/ping#behavior-requirements",
        "`ping` gets an empty result.",
        "Answer `ping` with `{}`.";
}

pub(crate) fn handshake(
    call: &WatchedRequest,
    session: &mut ConversationState,
    opening: &discover::FirstDiscover,
    judge: &mut RuleContext,
) {
    if call.input == SentInput::BadParams {
        return malformed::bad_params(call, judge);
    }
    let Some(result) = call.result else {
        return refused(call, opening, judge);
    };
    // A server of both eras may take a handshake after stateless requests.
    if judge.settled == Some(R5) {
        return;
    }
    session.has_shaken_hands = true;
    session.learn(result);
    let subject = "the `initialize` result";
    for shape in results::of(call.method)
        .into_iter()
        .chain([&results::ANY_RESULT])
    {
        shape.check(result, subject, judge);
    }
    if let (Some(asked), Some(answered)) = (
        call.params.str_at("protocolVersion"),
        result.str_at("protocolVersion"),
    ) {
        check_version(asked, answered, session, judge);
    }
}

fn check_version(
    asked: &str,
    answered: &str,
    session: &ConversationState,
    judge: &mut RuleContext,
) {
    let revision = match answered.parse::<Revision>() {
        Ok(R5) => {
            let message = format!("`initialize` was answered with {R5}, which has no handshake");
            return judge.fail_at(Level::Warning, COUNTER_OFFER, message);
        }
        Ok(revision) => revision,
        Err(_) => {
            let how = if asked == answered {
                "echoed"
            } else {
                "answered with"
            };
            let message = format!(
                "`initialize` {how} {}: it claimed a revision that does not exist",
                quote(answered)
            );
            // It may support a revision that parity does not know, but not the one made up here.
            return judge.error_if(asked == answered, |judge| {
                judge.fail(COUNTER_OFFER, message)
            });
        }
    };
    if asked == answered {
        return judge.pass(VERSION_ECHO);
    }
    let advertised = session.advertised_versions.iter().filter_map(Json::as_str);
    let advertised = advertised.filter_map(|version| version.parse::<Revision>().ok());
    let advertised: Vec<_> = advertised.filter(|revision| *revision <= R4).collect();
    if advertised.iter().any(|revision| revision.as_str() == asked) {
        let message = format!("the server advertises {asked}, but answered it with {revision}");
        return judge.fail(VERSION_ECHO, message);
    }
    judge.pass(COUNTER_OFFER);
    if let Some(newest) = advertised
        .into_iter()
        .max()
        .or((revision == R4).then_some(R4))
    {
        judge.require(VERSION_LATEST, revision >= newest, || {
            format!("the server offered {revision}, though it advertises {newest}")
        });
    }
}

fn refused(call: &WatchedRequest, opening: &discover::FirstDiscover, judge: &mut RuleContext) {
    let error = call.error.map(Json::to_string).unwrap_or_default();
    let is_stateless = matches!(call.code(), Some(METHOD_NOT_FOUND | UNSUPPORTED_VERSION));
    if judge.settled == Some(R5)
        || (!opening.was_tried && (is_stateless || error.contains(R5.as_str())))
    {
        judge.settled = Some(R5);
        judge.require(
            discover::INITIALIZE_NAMES_VERSIONS,
            error.contains(R5.as_str()),
            || "`initialize` was refused without naming the revisions that the server speaks",
        );
    } else if opening.was_tried {
        // The `server/discover` before it may be the cause; a fresh process will tell.
    } else if mentions(&error, &["version", "supported"]) {
        let message = "`initialize` was refused for its version, in place of an offer of another";
        judge.fail_at(Level::Warning, COUNTER_OFFER, message);
    } else {
        judge.fail(
            INITIALIZE_RESULT,
            format!("`initialize` {}", call.outcome()),
        );
    }
}

pub(crate) fn ping(call: &WatchedRequest, judge: &mut RuleContext) {
    if call.method != "ping" || call.input != SentInput::Valid {
        return;
    }
    // Some servers give every result the members of the newest revision.
    let is_own = |key: &&String| !matches!(key.as_str(), "_meta" | "resultType");
    let members = call.result.and_then(Json::as_object);
    match members.and_then(|members| members.keys().find(is_own)) {
        Some(key) => judge.fail(
            PING,
            format!("the `ping` result is not empty: it has {}", quote(key)),
        ),
        None => judge.expect_result(PING, call, "`ping`"),
    }
}

/// Tells of something, named by `what`, that came only with the revision `since`.
pub(crate) fn too_new(what: &str, since: Revision, judge: &mut RuleContext) {
    let message = format!("the server sent {what}, which came only with {since}");
    judge.fail(RESPECT_VERSION, message.as_str());
    judge.fail(RESPECT_EARLY, message);
}

/// Whatever the server answers shows that it can keep to these, unless it is caught out.
pub(crate) fn kept_so_far(session: &ConversationState, judge: &mut RuleContext) {
    let has_read = |sent: &SentFrame| sent.number < session.survived;
    if session
        .others
        .iter()
        .any(|sent| has_read(sent) && sent.json().has("method"))
    {
        judge.pass(jsonrpc::NOTIFICATION_NO_REPLY);
    }
    for rule in [RESPECT_VERSION, RESPECT_EARLY, jsonrpc::NO_SERVER_REQUESTS] {
        judge.pass(rule);
    }
}

pub(crate) fn asked(request: &Notice, session: &ConversationState, judge: &mut RuleContext) {
    let Some(capability) = sampling::capability_for(request.method) else {
        return;
    };
    let method = quote(request.method);
    judge.require(NO_EARLY_REQUESTS, session.is_initialized, || {
        format!("the server sent {method} before `notifications/initialized`")
    });
    let rules = match capability {
        "roots" => &[sampling::ROOTS_CHECKED][..],
        _ => &[RESPECT_CAPABILITIES, RESPECT_EARLY],
    };
    for rule in rules {
        judge.require(rule, session.client_capabilities.has(capability), || {
            format!("the server sent {method}, though the client did not declare `{capability}`")
        });
    }
}
