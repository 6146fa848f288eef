//! The headers in which a stateless request repeats parts of its body.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mcp_parity_model::Json;
use mcp_parity_schema::visit;

use super::response::WatchedResponse;
use crate::Rule;
use crate::call::tool_of;
use crate::catalog::WatchedList;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{HEADER_MISMATCH, Lenient, PROTOCOL_VERSION, UNSUPPORTED_VERSION};
use crate::rule::{R5, rules};
use crate::session::ConversationState;

rules! {
    VERSION_REQUIRED = "headers/version-required", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#protocol-version-header",
        "On a server that refuses the handshake, a request without `MCP-Protocol-Version` gets \
         400 and error -32020.",
        "Require the header.",
        http();
    VERSION_MATCHES = "headers/version-matches", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#protocol-version-header",
        "An `MCP-Protocol-Version` unlike the version in `_meta` gets 400 and error -32020.",
        "Compare the two before dispatching.",
        http();
    METHOD_REQUIRED = "headers/method-required", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#server-validation",
        "A request without `Mcp-Method` gets 400 and error -32020.",
        "Require the header.",
        http();
    METHOD_MATCHES = "headers/method-matches", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#server-validation",
        "An `Mcp-Method` unlike the method, if only by case, gets 400 and error -32020.",
        "Compare the two exactly: a gateway may have let the request in for its header.",
        http();
    NAME_REQUIRED = "headers/name-required", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#server-validation",
        "`tools/call`, `prompts/get` or `resources/read` without `Mcp-Name` gets 400 and error -32020.",
        "Require the header for these methods.",
        http();
    NAME_MATCHES = "headers/name-matches", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#server-validation",
        "An `Mcp-Name` unlike the name or URI in the body gets 400 and error -32020.",
        "Compare the two exactly: a gateway may have let the request in for its header.",
        http();
    NAME_DECODED = "headers/name-decoded", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#value-encoding",
        "An `Mcp-Name` in Base64 is decoded before it is compared.",
        "Decode a value of the form `=?base64?…?=`.",
        http();
    IGNORE_CASE = "headers/names-ignore-case", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#case-sensitivity",
        "A request with the right headers gets no error -32020, though parity sends their names \
         in lower case.",
        "Look headers up without regard to case.",
        http();
    WHITESPACE = "headers/outer-whitespace", Note, R5..=R5, "2026-07-28/basic/transports/streamable-http#value-encoding",
        "Spaces around a header's value do not count.",
        "Trim the value before comparing it.",
        http();
    PARAM_REQUIRED = "headers/param-required", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#server-behavior-for-custom-headers",
        "An `x-mcp-header` argument without its header gets 400 and error -32020.",
        "Require the header whenever the argument is there.",
        http(), needs("tools");
    PARAM_MATCHES = "headers/param-matches", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#server-behavior-for-custom-headers",
        "An `Mcp-Param` header unlike its argument gets 400 and error -32020.",
        "Compare the two before running the tool.",
        http(), needs("tools");
    PARAM_INVALID = "headers/param-invalid", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#server-behavior-for-custom-headers",
        "An `Mcp-Param` header with broken Base64, or with other than ASCII, gets 400 and error -32020.",
        "Decode strictly, and refuse what fails.",
        http(), needs("tools");
    PARAM_NOT_EXPECTED = "headers/param-not-expected", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#server-behavior-for-custom-headers",
        "No header is demanded for an argument that is absent or null.",
        "Skip the check for such an argument.",
        http(), needs("tools");
    PARAM_DECODED = "headers/param-decoded", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#value-encoding",
        "An `Mcp-Param` header in Base64 is decoded before it is compared.",
        "Decode a value of the form `=?base64?…?=`.",
        http(), needs("tools");
    PARAM_NUMERIC = "headers/param-numeric", Warning, R5..=R5, "2026-07-28/basic/transports/streamable-http#server-validation",
        "An integer argument and its header are compared as numbers.",
        "Parse the header, so that `42.0` equals `42`.",
        http(), needs("tools");
}

/// How a header stands to the part of the body that it repeats.
#[derive(Clone, Copy, PartialEq)]
enum Echo {
    Exact,
    Missing,
    Different,
    Invalid,
    Encoded,
    Padded,
    SameNumber,
    NotDue,
}

impl Echo {
    fn of(header: Option<&str>, value: &Json) -> Self {
        let text = match (value, header) {
            (Json::Null, None) => return Self::NotDue,
            (Json::Null, Some(_)) => return Self::Different,
            (Json::String(text), _) => text.clone(),
            (Json::Number(_) | Json::Bool(_), _) => value.to_string(),
            _ => return Self::Exact,
        };
        let Some(header) = header else {
            return Self::Missing;
        };
        let wrapped = header.strip_prefix("=?base64?");
        let wrapped = wrapped.and_then(|rest| rest.strip_suffix("?="));
        match wrapped.map(|encoded| STANDARD.decode(encoded)) {
            Some(Ok(bytes)) if bytes == text.as_bytes() => Self::Encoded,
            Some(Ok(_)) => Self::Different,
            Some(Err(_)) => Self::Invalid,
            None if !header.is_ascii() => Self::Invalid,
            None if header == text => Self::Exact,
            None if header.trim() == text => Self::Padded,
            None if value.as_number().is_some()
                && Json::parse(header).is_ok_and(|n| n == *value) =>
            {
                Self::SameNumber
            }
            None => Self::Different,
        }
    }

    fn is_wrong(self) -> bool {
        matches!(self, Self::Missing | Self::Different | Self::Invalid)
    }

    /// Completes "a request …".
    fn describe(self, header: &str) -> String {
        let how = match self {
            Self::Missing => return format!("without `{header}`"),
            Self::NotDue => return format!("with neither `{header}` nor its argument"),
            Self::Exact => return "with the right headers, named in lower case,".to_owned(),
            Self::Different => "unlike the body",
            Self::Invalid => "wrongly encoded",
            Self::Encoded => "in Base64",
            Self::Padded => "between spaces",
            Self::SameNumber => "spelling the number otherwise",
        };
        format!("with `{header}` {how}")
    }
}

/// The headers that the request should have, each with what it repeats.
fn due<'a>(response: &WatchedResponse<'a>, session: &ConversationState) -> Vec<(String, &'a Json)> {
    let params = response.params();
    let mut due = vec![
        (
            "MCP-Protocol-Version".to_owned(),
            params.meta(PROTOCOL_VERSION),
        ),
        ("Mcp-Method".to_owned(), response.message.member("method")),
    ];
    let name = match response.method() {
        Some("tools/call" | "prompts/get") => params.get("name"),
        Some("resources/read") => params.get("uri"),
        _ => None,
    };
    let name = name.filter(|name| name.as_str().is_some());
    due.extend(name.map(|name| ("Mcp-Name".to_owned(), name)));
    let tools = session.catalog.listing(WatchedList::Tools);
    if let Some(tool) = tool_of(response.message).and_then(|name| tools.get(name)) {
        visit(
            tool.definition.member("inputSchema"),
            &mut |path, schema| {
                let is_reached = path.iter().step_by(2).all(|key| key == "properties");
                if let Some(header) = schema.str_at("x-mcp-header").filter(|_| is_reached) {
                    let keys = path.iter().skip(1).step_by(2);
                    let value =
                        keys.fold(params.member("arguments"), |value, key| value.member(key));
                    due.push((format!("Mcp-Param-{header}"), value));
                }
            },
        );
    }
    due
}

fn rule_for(header: &str, echo: Echo) -> &'static Rule {
    match (header, echo) {
        (_, Echo::Exact) => IGNORE_CASE,
        (_, Echo::Padded) => WHITESPACE,
        ("MCP-Protocol-Version", Echo::Missing) => VERSION_REQUIRED,
        ("MCP-Protocol-Version", _) => VERSION_MATCHES,
        ("Mcp-Method", Echo::Missing) => METHOD_REQUIRED,
        ("Mcp-Method", _) => METHOD_MATCHES,
        ("Mcp-Name", Echo::Missing) => NAME_REQUIRED,
        ("Mcp-Name", Echo::Encoded) => NAME_DECODED,
        ("Mcp-Name", _) => NAME_MATCHES,
        (_, Echo::Missing) => PARAM_REQUIRED,
        (_, Echo::Different) => PARAM_MATCHES,
        (_, Echo::Invalid) => PARAM_INVALID,
        (_, Echo::Encoded) => PARAM_DECODED,
        (_, Echo::SameNumber) => PARAM_NUMERIC,
        (_, Echo::NotDue) => PARAM_NOT_EXPECTED,
    }
}

/// Tells whether the request's headers were wrong.
pub(super) fn responded(
    response: &WatchedResponse,
    is_stateless_only: bool,
    session: &ConversationState,
    judge: &mut RuleContext,
) -> bool {
    let Some(request) = response.http.request.as_ref() else {
        return false;
    };
    if !response.is_to_request() || response.params().meta(PROTOCOL_VERSION).is_null() {
        return false;
    }
    let echoes = due(response, session).into_iter().map(|(header, value)| {
        let echo = Echo::of(response.http.request_header(&header), value);
        (header, echo)
    });
    let is_mismatch = response.code() == Some(HEADER_MISMATCH);
    let is_valid = || SentInput::of(request, session) == SentInput::Valid;
    // The most unusual header is what the response is about.
    let rank = |echo: Echo| (echo.is_wrong(), echo != Echo::Exact, echo != Echo::NotDue);
    let Some((header, echo)) = echoes.max_by_key(|(_, echo)| rank(*echo)) else {
        return false;
    };
    let rule = rule_for(&header, echo);
    let told = || {
        let (request, how) = (response.request(), echo.describe(&header));
        format!("{request} {how} {}", response.outcome())
    };
    if !echo.is_wrong() {
        if !is_mismatch {
            judge.pass(rule);
        } else if is_valid() && (echo != Echo::Exact || knows_tool(response, session)) {
            judge.fail(rule, told());
        }
        return false;
    }
    // The order of checks is the server's choice, so another fault may have been found first.
    let is_served = response
        .reply
        .is_some_and(|reply| reply.has("result") && !reply.member("result").is_true("isError"));
    let is_unsupported = rule == VERSION_MATCHES && response.code() == Some(UNSUPPORTED_VERSION);
    let is_telling = is_mismatch || is_served || (is_valid() && !is_unsupported);
    if response.http.tampered && is_telling && (rule != VERSION_REQUIRED || is_stateless_only) {
        judge.require(rule, is_mismatch && response.status == 400, || {
            format!("{}; 400 and error -32020 are required", told())
        });
    }
    true
}

/// Of a tool that was not listed, the client cannot know the headers.
fn knows_tool(response: &WatchedResponse, session: &ConversationState) -> bool {
    let tools = session.catalog.listing(WatchedList::Tools);
    tool_of(response.message).is_none_or(|name| tools.get(name).is_some())
}

/// Only a stateless server has this error, so its refusal of `server/discover` is no detection.
pub(super) fn opening_refused(response: &WatchedResponse, judge: &mut RuleContext) {
    if response.code() == Some(HEADER_MISMATCH) && !response.http.tampered {
        judge.settled = Some(R5);
        let (how, outcome) = (Echo::Exact.describe(""), response.outcome());
        judge.fail(IGNORE_CASE, format!("`server/discover` {how} {outcome}"));
    }
}
