//! What the config says that a server has.

use mcp_parity_model::Json;
use mcp_parity_rules::{check_category, check_tool_count};
use mcp_parity_runner::Server;
use mcp_parity_spec::Spec;

pub(crate) fn check(server: &Server, specs: &[Spec], tools: &[Json]) {
    let implementation = server.implementation();
    if let Some(count) = implementation.expected_tool_count {
        server.add_watched(check_tool_count(server.id(), count, tools));
    }
    for category in implementation.expected_categories.iter().flatten() {
        let in_category: Vec<_> = specs
            .iter()
            .filter(|spec| spec.category == *category)
            .collect();
        let cases = in_category.iter().flat_map(|spec| &spec.cases);
        let runnable = cases.filter(|case| case.skip.is_none() && case.applies_to(server.id()));
        let mut called: Vec<_> = runnable
            .flat_map(|case| case.listed_tools())
            .map(|(tool, _)| tool)
            .collect();
        called.sort_unstable();
        called.dedup();
        // A category of resources or prompts has no tool to miss.
        if !called.is_empty() || in_category.is_empty() {
            server.add_watched(check_category(server.id(), category, &called, tools));
        }
    }
}
