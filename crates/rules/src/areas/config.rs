//! What the config expects of a server's tools.

use mcp_parity_model::{Json, Level, counted};

use crate::judge::RuleContext;
use crate::ledger::FindingList;
use crate::rule::rules;
use crate::text::quote;
use crate::{Rule, Watched};

rules! {
    TOOL_COUNT = "config/tool-count", Error, R1..=R5, "2026-07-28/server/tools#listing-tools",
        "The server lists as many tools as its `expectedToolCount`.",
        "Restore the missing tools, or update `expectedToolCount`.",
        own();
    CATEGORY_TOOLS = "config/category-tools", Error, R1..=R5, "2026-07-28/server/tools#listing-tools",
        "The server lists each tool that has a spec in one of its `expectedCategories`. A category \
         that no spec has is a warning.",
        "Add the tool, map its name with `rename`, or correct `expectedCategories`.",
        own();
}

fn watched(
    implementation: &str,
    rule: &'static Rule,
    check: impl FnOnce(&mut RuleContext),
) -> Watched {
    let mut ledger = FindingList::new(implementation);
    check(&mut RuleContext::new(&mut ledger, None));
    ledger.close([rule].into_iter(), &[], |_| true)
}

/// Holds the listed `tools` against `expectedToolCount`. The coverage is of that rule alone.
pub fn check_tool_count(implementation: &str, expected: usize, tools: &[Json]) -> Watched {
    watched(implementation, TOOL_COUNT, |judge| {
        let count = tools.len();
        judge.require(TOOL_COUNT, count == expected, || {
            let listed = counted(count, "tool");
            format!("the server lists {listed}, but `expectedToolCount` is {expected}")
        });
    })
}

/// Holds the listed `tools` against those that the specs of one category call. The coverage is of
/// that rule alone.
pub fn check_category(
    implementation: &str,
    category: &str,
    expected_tools: &[&str],
    tools: &[Json],
) -> Watched {
    watched(implementation, CATEGORY_TOOLS, |judge| {
        let category = quote(category);
        if expected_tools.is_empty() {
            let message = format!("no spec has the category {category}, so its tools are unknown");
            judge.fail_at(Level::Warning, CATEGORY_TOOLS, message);
        }
        for &name in expected_tools {
            judge.tool = Some(name.to_owned());
            let is_listed = tools.iter().any(|tool| tool.str_at("name") == Some(name));
            judge.require(CATEGORY_TOOLS, is_listed, || {
                format!(
                    "the server does not list {}, a tool of the category {category}",
                    quote(name)
                )
            });
        }
    })
}
