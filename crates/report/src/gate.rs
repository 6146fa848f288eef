//! What every rendering of the gate says alike.

use std::cmp::Reverse;
use std::collections::HashSet;

use mcp_parity_model::{Access, Assessment, Objection, Reception};

use crate::marks::identity;
use crate::text::{clip, count, duration};

/// "files 1.2.0, MCP 2025-11-25 over stdio, 18 tools, about 900 tokens, answers in 2ms".
pub(crate) fn facts(assessment: &Assessment) -> Option<String> {
    let inventory = assessment.inventory.as_ref()?;
    let some = |items: &[_], noun| (!items.is_empty()).then(|| count(items.len(), noun));
    let is_protected = inventory.authorization.access == Access::Protected;
    let facts = [
        identity(inventory.server_info.as_ref()),
        Some(format!(
            "MCP {} over {}",
            inventory.revision, inventory.transport
        )),
        is_protected.then(|| "protected".to_owned()),
        Some(count(inventory.tools.len(), "tool")),
        some(&inventory.prompts, "prompt"),
        some(&inventory.resources, "resource"),
        some(&inventory.resource_templates, "template"),
        assessment
            .context_tokens
            .map(|tokens| format!("about {}", count(tokens, "token"))),
        inventory
            .latency
            .map(|time| format!("answers in {}", duration(time))),
    ];
    Some(Vec::from_iter(facts.into_iter().flatten()).join(", "))
}

pub(crate) const LEGEND: &str =
    "✓ breaks no known rule, ~ is altered, – is out of reach, ✗ is refused";

pub(crate) fn mark(reception: Reception) -> &'static str {
    match reception {
        Reception::Fits => "✓",
        Reception::Altered => "~",
        Reception::Unreachable => "–",
        _ => "✗",
    }
}

/// Each tool's name once, in the server's order.
pub(crate) fn tool_names(assessment: &Assessment) -> Vec<&str> {
    let tools = assessment
        .inventory
        .iter()
        .flat_map(|inventory| &inventory.tools);
    let mut seen = HashSet::new();
    let names = tools.filter_map(|tool| tool.str_at("name"));
    names.filter(|name| seen.insert(*name)).collect()
}

/// The tool-by-host table: the server as a whole, then the tools, the most refused first.
pub(crate) fn host_rows(assessment: &Assessment) -> Vec<(String, Vec<Reception>)> {
    let hosts = || assessment.hosts.iter();
    let tools = tool_names(assessment).into_iter().map(|name| {
        let cells =
            hosts().map(|host| Objection::worst(host.tools.get(name).into_iter().flatten()));
        (clip(name, 48), Vec::from_iter(cells))
    });
    let mut rows: Vec<_> = tools.collect();
    rows.sort_by_key(|(_, cells)| {
        Reverse(
            cells
                .iter()
                .filter(|cell| **cell == Reception::Refused)
                .count(),
        )
    });
    let server = hosts().map(|host| Objection::worst(&host.server));
    rows.insert(0, ("(the server)".to_owned(), server.collect()));
    rows
}

/// Whether any host would refuse or alter something of the server.
pub(crate) fn has_objections(assessment: &Assessment) -> bool {
    assessment
        .hosts
        .iter()
        .any(|host| host.reception() > Reception::Fits)
}
