//! What a call of a tool gives, against what the tool's definition promised.

use mcp_parity_model::{Json, Level};
use mcp_parity_schema::Fit;

use super::schema::check_usable;
use crate::call::WatchedRequest;
use crate::catalog::WatchedList;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::{INTERNAL_ERROR, INVALID_PARAMS, Lenient};
use crate::rule::rules;
use crate::session::ConversationState;
use crate::text::quote;

rules! {
    STRUCTURED_CONFORMS = "tools/structured-conforms", Error, R3..=R5, "2026-07-28/server/tools#output-schema",
        "A tool with an `outputSchema` returns `structuredContent` that fits it.",
        "Return the value in `structuredContent`, and correct the value or the schema.",
        needs("tools");
    ERROR_CONFORMS = "tools/error-structured-conforms", Warning, R3..=R5, "2026-07-28/server/tools#output-schema",
        "A result with `isError` has no `structuredContent` that breaks the `outputSchema`. Some \
         clients check it there too, and then hide the error.",
        "Leave `structuredContent` out of an error, or let the schema allow it.",
        needs("tools"), own();
    STRUCTURED_AS_TEXT = "tools/structured-as-text", Warning, R3..=R5, "2026-07-28/server/tools#structured-content",
        "`structuredContent` comes with content for hosts that do not read it. Content that is not \
         the same value as JSON is a note.",
        "Add a text block with the value as JSON.",
        needs("tools");
    UNKNOWN_TOOL = "tools/unknown-tool", Note, R1..=R5, "2026-07-28/server/tools#error-handling",
        "A call of a tool that is not listed gets error -32602. Its success is a warning.",
        "Look the name up before dispatching, and answer -32602 if it is not there.",
        needs("tools");
    NAME_CASE_SENSITIVE = "tools/name-case-sensitive", Warning, R4..=R5, "2026-07-28/server/tools#tool-names",
        "A tool cannot be called by its name in another case.",
        "Compare names exactly.",
        needs("tools");
    MALFORMED_CALL = "tools/malformed-call", Note, R1..=R5, "2026-07-28/server/tools#error-handling",
        "A call with no `name`, or whose `arguments` is not an object, gets a JSON-RPC error. Its \
         success is a warning.",
        "Check both members before dispatching, and answer -32602.",
        needs("tools");
    INPUTS_VALIDATED = "tools/inputs-validated", Warning, R1..=R5, "2026-07-28/server/tools#security-considerations",
        "A call whose arguments break the `inputSchema` fails. Undeclared extra arguments may be \
         ignored.",
        "Validate the arguments without coercing them, or widen the schema to what is accepted.",
        needs("tools");
    VALIDATION_IN_RESULT = "tools/validation-error-in-result", Note, R4..=R5, "2026-07-28/server/tools#error-handling",
        "Wrong arguments are reported in a result with `isError`.",
        "Return the complaint as a tool error, so that the model sees it and can try again.",
        needs("tools");
    FAILURE_IN_RESULT = "tools/failure-in-result", Warning, R1..=R5, "2026-07-28/schema#calltoolresult",
        "A tool that fails gives a result with `isError`, not error -32603.",
        "Catch the failure in the tool, and return its cause as a tool error.",
        needs("tools");
    EMBEDDED_NEEDS_RESOURCES = "tools/embedded-needs-resources", Warning, R3..=R5, "2026-07-28/server/tools#embedded-resources",
        "A server whose tools embed resources declares `resources`.",
        "Implement resources, or return the data as text or an image.",
        needs("tools");
}

/// `fits` tells whether the result has the right shape.
pub(crate) fn answered(
    call: &WatchedRequest,
    fits: bool,
    session: &ConversationState,
    judge: &mut RuleContext,
) {
    if call.method != "tools/call" {
        return;
    }
    let name = call.params.str_at("name").unwrap_or_default();
    if let Some(tool) = session.catalog.listing(WatchedList::Tools).get(name) {
        let schema = tool.input_schema(&session.limits);
        let obstacle = match (schema, call.params.get("arguments")) {
            (Ok(schema), Some(arguments)) => schema.obstacle_for(arguments),
            (schema, _) => schema.as_ref().err().cloned(),
        };
        check_usable(name, "inputSchema", obstacle.as_ref(), judge);
    }
    match &call.input {
        SentInput::BadParams => {
            let level = if call.succeeded() {
                Level::Warning
            } else {
                MALFORMED_CALL.level
            };
            match call.error {
                Some(_) => judge.pass(MALFORMED_CALL),
                None => judge.fail_at(
                    level,
                    MALFORMED_CALL,
                    format!("a malformed `tools/call` {}", call.outcome()),
                ),
            }
        }
        SentInput::UnlistedTool => unlisted(call, name, session, judge),
        SentInput::BadArguments(how) => bad_arguments(call, name, how, judge),
        SentInput::Valid if call.is_tool_error() => judge.pass(FAILURE_IN_RESULT),
        SentInput::Valid if call.code() == Some(INTERNAL_ERROR) => {
            let message = format!(
                "{} failed with error -32603, which the model does not see",
                quote(name)
            );
            judge.fail(FAILURE_IN_RESULT, message);
        }
        _ => {}
    }
    if let Some(result) = call.complete().filter(|_| fits && call.succeeded()) {
        check_output(result, name, session, judge);
    } else if let Some(result) = call.complete().filter(|_| call.is_tool_error()) {
        check_error_output(result, name, session, judge);
    }
}

fn check_error_output(
    result: &Json,
    name: &str,
    session: &ConversationState,
    judge: &mut RuleContext,
) {
    let tool = session.catalog.listing(WatchedList::Tools).get(name);
    let Some(tool) = tool.filter(|tool| tool.definition.has("outputSchema")) else {
        return;
    };
    let schema = tool.output_schema(&session.limits).as_ref().ok();
    let how = schema
        .zip(result.get("structuredContent"))
        .and_then(|(schema, value)| schema.objection(value));
    judge.tool = Some(name.to_owned());
    judge.verdict(
        ERROR_CONFORMS,
        how.map(|how| {
            format!(
                "the `structuredContent` of an error of {} breaks its outputSchema {how}",
                quote(name)
            )
        }),
    );
}

fn unlisted(
    call: &WatchedRequest,
    name: &str,
    session: &ConversationState,
    judge: &mut RuleContext,
) {
    let mut listed = session.catalog.listing(WatchedList::Tools).names();
    if judge.applies(NAME_CASE_SENSITIVE) && listed.any(|listed| listed.eq_ignore_ascii_case(name))
    {
        if session.takes_any_tool.get() {
            return;
        }
        judge.require(NAME_CASE_SENSITIVE, !call.succeeded(), || {
            format!(
                "a call of {} succeeded, though the tool is listed in another case",
                quote(name)
            )
        });
    } else if call.succeeded() {
        session.takes_any_tool.set(true);
        let message = format!(
            "a call of {}, which does not exist, succeeded: failures arrive as successes",
            quote(name)
        );
        judge.fail_at(Level::Warning, UNKNOWN_TOOL, message);
    } else {
        judge.tool = None;
        judge.expect_code(
            UNKNOWN_TOOL,
            call,
            INVALID_PARAMS,
            "a call of an unknown tool",
        );
    }
}

fn bad_arguments(call: &WatchedRequest, name: &str, how: &str, judge: &mut RuleContext) {
    if call.complete().is_some() || call.error.is_some() {
        judge.require(INPUTS_VALIDATED, !call.succeeded(), || {
            format!(
                "{} accepted arguments that break its inputSchema {how}",
                quote(name)
            )
        });
    }
    if !call.succeeded() {
        judge.tool = None;
        judge.require(VALIDATION_IN_RESULT, call.error.is_none(), || {
            format!(
                "wrong arguments {}, which the model does not see",
                call.outcome()
            )
        });
    }
}

fn check_output(result: &Json, name: &str, session: &ConversationState, judge: &mut RuleContext) {
    let blocks = result.items_at("content");
    if blocks
        .iter()
        .any(|block| block.str_at("type") == Some("resource"))
    {
        judge.require(
            EMBEDDED_NEEDS_RESOURCES,
            !session.lacks("resources"),
            || {
                format!(
                    "{} embeds a resource, but the server does not declare `resources`",
                    quote(name)
                )
            },
        );
    }
    if !judge.applies(STRUCTURED_CONFORMS) {
        return;
    }
    let tool = session.catalog.listing(WatchedList::Tools).get(name);
    let tool = tool.filter(|tool| tool.definition.has("outputSchema"));
    let Some(structured) = result.get("structuredContent") else {
        if tool.is_some() {
            let message = format!(
                "{} declares an outputSchema, but `structuredContent` is missing",
                quote(name)
            );
            judge.fail(STRUCTURED_CONFORMS, message);
        }
        return;
    };
    let fit = tool.map(|tool| {
        tool.output_schema(&session.limits)
            .as_ref()
            .map_err(Clone::clone)?
            .decide(structured)
    });
    if let Some(fit) = &fit {
        check_usable(name, "outputSchema", fit.as_ref().err(), judge);
    }
    if let Some(Ok(fit)) = fit {
        let how = match &fit {
            Fit::HasExtras(how) | Fit::Breaks(how) => how,
            _ => "somewhere",
        };
        let conforms = judge.require(STRUCTURED_CONFORMS, matches!(fit, Fit::Fits), || {
            format!(
                "the `structuredContent` of {} breaks its outputSchema {how}",
                quote(name)
            )
        });
        if !conforms {
            return;
        }
    }
    check_text_copy(structured, blocks, name, judge);
}

fn check_text_copy(structured: &Json, blocks: &[Json], name: &str, judge: &mut RuleContext) {
    // SDKs wrap a plain value in an object of one member, and write the bare value as text.
    let members = structured.as_object().filter(|members| members.len() == 1);
    let bare = members
        .and_then(|members| members.values().next())
        .unwrap_or(structured);
    let is_copy = |text: &str| {
        bare.as_str() == Some(text)
            || Json::parse(text).is_ok_and(|json| json == *structured || json == *bare)
    };
    let is_spread = bare
        .as_array()
        .is_some_and(|items| items.len() == blocks.len());
    let is_nothing = bare.is_null() && blocks.is_empty();
    if is_spread
        || is_nothing
        || blocks
            .iter()
            .filter_map(|block| block.str_at("text"))
            .any(is_copy)
    {
        judge.pass(STRUCTURED_AS_TEXT);
    } else if blocks.is_empty() {
        judge.fail(
            STRUCTURED_AS_TEXT,
            format!("{} returns `structuredContent` and no content", quote(name)),
        );
    } else {
        let message = format!(
            "no text block of {} repeats its `structuredContent`",
            quote(name)
        );
        judge.fail_at(Level::Note, STRUCTURED_AS_TEXT, message);
    }
}
