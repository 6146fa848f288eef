//! Sampling and roots: asking the client's model, and asking for its folders.

use std::collections::BTreeSet;

use mcp_parity_model::Json;

use crate::call::Notice;
use crate::judge::RuleContext;
use crate::message::{Lenient, one_or_many};
use crate::rule::rules;

rules! {
    REQUEST_SHAPE = "sampling/request-shape", Error, R1..=R5, "2026-07-28/client/sampling#messages",
        "A sampling request has `maxTokens`, and `messages` that each have a role and content.",
        "Always set `maxTokens`, and put a system message in `systemPrompt`.";
    TOOLS_DECLARED = "sampling/tools-declared", Error, R4..=R5, "2026-07-28/client/sampling#tools-in-sampling",
        "Tools are offered to the model only if the client declared `sampling.tools`.",
        "Check that capability before adding `tools` or `toolChoice`.";
    CONTEXT_DECLARED = "sampling/context-declared", Warning, R4..=R5, "2026-07-28/client/sampling#capabilities",
        "Context is asked for only if the client declared `sampling.context`.",
        "Leave `includeContext` out.";
    TOOL_RESULTS_BALANCED = "sampling/tool-results-balanced", Error, R4..=R5, "2026-07-28/client/sampling#tool-use-and-result-balance",
        "A message with tool uses is followed by a user message with just their results.",
        "Send one `tool_result` for each `tool_use`, together and with no other content.";
    ROOTS_CHECKED = "roots/capability-checked", Warning, R1..=R4, "2026-07-28/client/roots#implementation-guidelines",
        "Roots are asked for only if the client declared `roots`.",
        "Check the client's capabilities before sending `roots/list`.";
}

/// The client capability that a server's request needs.
pub(crate) fn capability_for(method: &str) -> Option<&'static str> {
    match method {
        "sampling/createMessage" => Some("sampling"),
        "elicitation/create" => Some("elicitation"),
        "roots/list" => Some("roots"),
        _ => None,
    }
}

/// A well-formed request, to a client that `declared` these capabilities.
pub(crate) fn asked(request: &Notice, declared: &Json, judge: &mut RuleContext) {
    let (params, sampling) = (request.params, declared.member("sampling"));
    if request.method != "sampling/createMessage" || sampling.is_null() {
        return;
    }
    let offers_tools = params.has("tools") || params.has("toolChoice");
    judge.require(
        TOOLS_DECLARED,
        !offers_tools || sampling.has("tools"),
        || "a sampling request offers tools, though the client did not declare `sampling.tools`",
    );
    let wants_context = params
        .str_at("includeContext")
        .is_some_and(|which| which != "none");
    judge.require(CONTEXT_DECLARED, !wants_context || sampling.has("context"), || {
        "a sampling request asks for context, though the client did not declare `sampling.context`"
    });
    if let Some(is_balanced) = is_balanced(params.items_at("messages")) {
        judge.require(
            TOOL_RESULTS_BALANCED,
            is_balanced,
            || "in a sampling request, tool uses are not followed by exactly their results",
        );
    }
}

/// `None` if no message uses a tool or holds a result.
fn is_balanced(messages: &[Json]) -> Option<bool> {
    let (mut open, mut has_tools) = (BTreeSet::new(), false);
    for message in messages {
        let blocks = one_or_many(message.member("content"));
        let ids = |kind, key| -> BTreeSet<_> {
            let of_kind = blocks
                .iter()
                .filter(|block| block.str_at("type") == Some(kind));
            of_kind.filter_map(|block| block.str_at(key)).collect()
        };
        let results = ids("tool_result", "toolUseId");
        let is_pure = results.len() == blocks.len() && message.str_at("role") == Some("user");
        if results != open || !(results.is_empty() || is_pure) {
            return Some(false);
        }
        open = ids("tool_use", "id");
        has_tools |= !open.is_empty();
    }
    has_tools.then_some(open.is_empty())
}
