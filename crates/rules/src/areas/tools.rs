//! The list of tools, and their definitions.

use std::collections::HashSet;

use mcp_parity_model::Json;

use super::headers;
use crate::call::WatchedRequest;
use crate::catalog::WatchedList;
use crate::input::SentInput;
use crate::judge::RuleContext;
use crate::message::Lenient;
use crate::rule::rules;
use crate::shapes::ValueLocation;
use crate::text::quote;

rules! {
    CAPABILITY_DECLARED = "tools/capability-declared", Error, R1..=R5, "2026-07-28/server/tools#capabilities",
        "A server that has tools declares `tools`.",
        "Add `\"tools\": {}` to the capabilities; hosts do not ask for the list without it.";
    LIST_WORKS = "tools/list-works", Error, R1..=R5, "2026-07-28/server/tools#capabilities",
        "`tools/list` gives an array of well-formed tools, each with `name` and `inputSchema`.",
        "Return `[]` for no tools, and leave optional members out instead of sending null.",
        needs("tools");
    LIST_ORDER = "tools/list-order", Warning, R5..=R5, "2026-07-28/server/tools#capabilities",
        "The same tools are listed in the same order each time.",
        "Sort them, or keep them in an ordered collection.",
        needs("tools");
    INPUT_SCHEMA_OBJECT = "tools/input-schema-object", Error, R1..=R5, "2026-07-28/server/tools#tool",
        "`inputSchema` is an object with `\"type\": \"object\"`. Up to 2025-11-25, each of its \
         properties is an object too.",
        "Use `{\"type\": \"object\"}` for no arguments, and `{}` for a property of any type.",
        needs("tools");
    OUTPUT_SCHEMA_OBJECT = "tools/output-schema-object", Error, R3..=R4, "2025-11-25/schema#tool",
        "`outputSchema` has `\"type\": \"object\"`, and `structuredContent` is an object.",
        "Wrap an array or a scalar in an object.",
        needs("tools");
    NAME_FORMAT = "tools/name-format", Warning, R4..=R5, "2026-07-28/server/tools#tool-names",
        "A tool's name has 1 to 128 ASCII letters, digits, `_`, `-` and `.`.",
        "Rename the tool, and put the readable name in `title`.",
        needs("tools");
    NAME_UNIQUE = "tools/name-unique", Warning, R1..=R5, "2026-07-28/server/tools#tool-names",
        "No two tools have one name. This is stated from 2025-11-25, but in any revision only one \
         of them can be called.",
        "Rename or remove one of them.",
        needs("tools");
    CALL_RESULT_SHAPE = "tools/call-result-shape", Error, R1..=R5, "2026-07-28/server/tools#tool-result",
        "A tool's result has a `content` array of well-formed blocks.",
        "Always send `content`, even if empty, and give each block the members of its `type`.",
        needs("tools");
}

pub(crate) fn check_definition(tool: &Json, _: &ValueLocation, judge: &mut RuleContext) {
    let name = tool.str_at("name").unwrap_or_default();
    let is_plain = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    judge.require(
        NAME_FORMAT,
        is_plain && (1..=128).contains(&name.len()),
        || {
            format!(
                "the tool name {} is not 1 to 128 letters, digits, `_`, `-` and `.`",
                quote(name)
            )
        },
    );
    headers::check_annotations(name, tool.member("inputSchema"), judge);
}

pub(crate) fn listed(call: &WatchedRequest, judge: &mut RuleContext) {
    if call.method != "tools/list" {
        return;
    }
    if call.input == SentInput::Valid && !call.params.has("cursor") {
        judge.expect_list(LIST_WORKS, call);
    }
    let mut names = HashSet::new();
    for (name, _) in call
        .complete()
        .into_iter()
        .flat_map(|page| WatchedList::Tools.items(page))
    {
        if names.insert(name) {
            judge.pass(NAME_UNIQUE);
        } else {
            name_repeats(name, judge);
        }
    }
}

pub(crate) fn name_repeats(name: &str, judge: &mut RuleContext) {
    judge.tool = Some(name.to_owned());
    judge.fail(
        NAME_UNIQUE,
        format!("more than one tool is named {}", quote(name)),
    );
    judge.tool = None;
}
