//! `_meta`: its keys, and what stateless requests and results carry in it.

use mcp_parity_model::{Json, Level};

use crate::call::WatchedRequest;
use crate::formats::{has_meta_key_outline, is_meta_key, is_pair_list, is_traceparent};
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{
    CLIENT_CAPABILITIES, CLIENT_INFO, HEADER_MISMATCH, INVALID_PARAMS, Lenient, PROTOCOL_VERSION,
    SERVER_INFO,
};
use crate::rule::rules;
use crate::shapes::ValueLocation;
use crate::text::quote;

rules! {
    KEY_FORMAT = "meta/key-format", Error, R3..=R5, "2026-07-28/basic#_meta",
        "A `_meta` key is a name with an optional prefix of dotted labels and a slash. An odd \
         character inside the name is a warning, and a note in ChatGPT's `openai/…` keys.",
        "Write keys like `com.example/my-key`, with a letter or digit at both ends of the name.";
    TRACE_CONTEXT = "meta/trace-context-format", Error, R5..=R5, "2026-07-28/basic#_meta",
        "`traceparent`, `tracestate` and `baggage` are in their W3C formats.",
        "Let a tracing library's propagator write them.";
    REQUIRED_FIELDS = "meta/required-fields", Error, R5..=R5, "2026-07-28/basic#_meta",
        "A request whose `_meta` lacks the version or the client's capabilities gets error -32602. \
         One that lacks both may be served as a request of the older era.",
        "Read both from each request, and never from an earlier one.";
    CLIENT_INFO_OPTIONAL = "meta/client-info-optional", Note, R5..=R5, "2026-07-28/basic#_meta",
        "`server/discover` is served without `clientInfo`.",
        "Treat `clientInfo` as optional.";
    SERVER_INFO_PRESENT = "meta/server-info", Warning, R5..=R5, "2026-07-28/basic#_meta",
        "Each result names the server in `_meta`.",
        "Add `io.modelcontextprotocol/serverInfo`, with `name` and `version`, to every result.";
}

pub(crate) fn check_keys(meta: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    for (key, value) in meta.as_object().into_iter().flatten() {
        if is_meta_key(key) {
            judge.pass(KEY_FORMAT);
        } else {
            let level = match has_meta_key_outline(key) {
                // ChatGPT documents these, and an app that renamed them would break.
                true if key.starts_with("openai/") => Level::Note,
                true => Level::Warning,
                false => KEY_FORMAT.level,
            };
            judge.fail_at(
                level,
                KEY_FORMAT,
                format!("{} is not a valid `_meta` key", quote(key)),
            );
        }
        let format = match key.as_str() {
            "traceparent" => is_traceparent,
            "tracestate" | "baggage" => is_pair_list,
            _ => continue,
        };
        ValueLocation::Key(place, key).require_format(
            TRACE_CONTEXT,
            value,
            format,
            "in its W3C format",
            judge,
        );
    }
}

pub(crate) fn check_server_info(result: &Json, judge: &mut RuleContext) {
    judge.require(
        SERVER_INFO_PRESENT,
        result.member("_meta").get(SERVER_INFO).is_some(),
        || format!("results lack `{SERVER_INFO}` in `_meta`"),
    );
}

pub(crate) fn missing(call: &WatchedRequest, judge: &mut RuleContext) {
    let meta = call.params.member("_meta");
    let lacking = match (meta.has(PROTOCOL_VERSION), meta.has(CLIENT_CAPABILITIES)) {
        (true, _) => CLIENT_CAPABILITIES,
        // Over HTTP, the version's header then matches nothing.
        (false, true) if call.code() == Some(HEADER_MISMATCH) => return,
        (false, true) => PROTOCOL_VERSION,
        (false, false) if call.code() == Some(INVALID_PARAMS) => {
            return judge.pass(REQUIRED_FIELDS);
        }
        (false, false) => return,
    };
    let what = format!("a request without `{lacking}`");
    judge.expect_code(REQUIRED_FIELDS, call, INVALID_PARAMS, &what);
}

pub(crate) fn served_without_client_info(call: &WatchedRequest, judge: &mut RuleContext) {
    if call.method == "server/discover"
        && call.input == SentInput::Valid
        && call.params.meta(CLIENT_INFO).is_null()
    {
        judge.expect_result(
            CLIENT_INFO_OPTIONAL,
            call,
            "`server/discover` without `clientInfo`",
        );
    }
}
